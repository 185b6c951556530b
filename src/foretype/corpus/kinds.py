"""What kind of file this is, by its name and its first bytes."""

import re
from pathlib import PurePosixPath

from foretype.corpus.streams import COMPRESSED, wrong_encoding
from foretype.errors import Error

_FORMATS = {
    "text": ".txt .text",
    "markdown": ".md .markdown .mdown .mkd",
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "json": ".json .jsonl .ndjson",
    "zip": ".zip",
    # These would decode, but they aren't prose.
    "code": ".html .htm .xhtml .xml .svg .css .js .ts .py .r .c .h .cpp .java .go .rs .sh .bat "
    ".ipynb .toml .yaml .yml .ini .cfg .lock .sql .arpa .lm .eps",
    "binary": ".png .jpg .jpeg .gif .webp .heic .bmp .tif .tiff .ico .mp3 .mp4 .mov .wav .pdf .rtf "
    ".doc .docx .odt .xls .xlsx .ods .ppt .pptx .epub .parquet .rds .rdata .foretype .db .exe",
}
_BY_SUFFIX = {suffix: kind for kind, suffixes in _FORMATS.items() for suffix in suffixes.split()}

NOT_TEXT = "not plain text"
ARCHIVE = "an archive that must be unpacked first"
_SIGNATURES = {
    rb"PK\x03\x04|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": ARCHIVE,
    rb"%PDF-|\{\\rtf|\x89PNG|\xff\xd8\xff|SQLite format 3\0|FORETYPE.\0": NOT_TEXT,
}
# These only word the refusal. The last two are valid UTF-8, but would be read letter by letter.
_WIDE = {
    rb"\xff\xfe\0\0|\0\0\xfe\xff": "utf-32",
    rb"\xff\xfe|\xfe\xff": "utf-16",
    rb"(?:[^\0]\0){4}": "utf-16-le",
    rb"(?:\0[^\0]){4}": "utf-16-be",
}
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19\x1c-\x1f]")
HEAD = 8192  # bytes that these checks look at


class NoText(Error):
    """A file holds nothing to read: a mistake if the user named it, but usual in a folder."""

    def __init__(self, name: str, why: str, remedy: str = "") -> None:
        super().__init__(name, why, remedy)
        self.why = why

    def __str__(self) -> str:
        return "Can't read {}: it is {}. {}".format(*self.args).strip()


def kind_of(name: str) -> str:
    """A key of `_FORMATS`, or "" if the name doesn't tell."""
    path = PurePosixPath(name.lower())
    if path.suffix in COMPRESSED:
        path = PurePosixPath(path.stem)
    return _BY_SUFFIX.get(path.suffix, "")


def check_text(head: bytes, name: str, encoding: str, *, doubted: bool) -> None:
    """Refuse a file that starts with `head`, if decoding it would give nonsense.

    Text may hold some control characters, so those alone condemn only a `doubted` file.
    """
    if not encoding.startswith(("utf-16", "utf-32")):
        for pattern, wide in _WIDE.items():
            if re.match(pattern, head) and not (doubted and _is_noise(head, wide)):
                raise wrong_encoding(name, 1, encoding, wide)
    for pattern, why in _SIGNATURES.items():
        if re.match(pattern, head, re.DOTALL):
            raise NoText(name, why)
    if doubted and _is_noise(head, encoding):
        raise NoText(name, NOT_TEXT)


def _is_noise(head: bytes, encoding: str) -> bool:
    text = head.decode(encoding, "replace")
    controls = len(_CONTROL.findall(text))
    undecoded = text[:-1].count("\ufffd")
    return controls > 4 + len(text) / 50 or (controls > 0 and undecoded > len(text) / 10)
