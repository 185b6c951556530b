import gzip
import io
import os
import pickle
import random
import subprocess
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from foretype import Error
from foretype.corpus import streams
from foretype.corpus.sources import find_sources

NOISE = random.Random(1).randbytes(3000)
CLUTTERED = {
    "notes.txt": b"some notes",
    "mail/1": b"a letter",
    "old/diary.md.gz": gzip.compress(b"a *diary*"),
    "photo.JPG": NOISE,
    "blob": NOISE,
    "earlier.model": b'FORETYPE\1\0\0\0\0\0\0\0\xff{"recipe": {}}',
    "report.html": b"<p>markup</p>",
    "package.json": b'{"name": "x", "description": "a program of some kind"}',
    "prices.csv": b"day,price\n1,2.5\n2,3.5\n",
    "empty.txt": b"",
    ".DS_Store": NOISE,
    ".git/HEAD": b"ref: main",
    ".git/config": b"[core]",
    "__MACOSX/._notes.txt": NOISE,
}


def folder(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


def zipped(path, files):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path.with_suffix(".zip")


def read(*inputs, **reading):
    return {one.name: list(one.documents()) for one in find_sources(*inputs, **reading).found}


@pytest.fixture(params=[folder, zipped])
def pack(request, tmp_path):
    return lambda files: request.param(tmp_path / "in", files)


def test_text_is_read_and_clutter_is_reported(pack):
    path = pack(CLUTTERED)
    assert read(path) == {
        "1": ["a letter"],
        "notes.txt": ["some notes"],
        "diary.md.gz": ["a diary"],
    }
    assert sorted(find_sources(path).skipped) == [
        ".DS_Store, .git, __MACOSX (hidden)",
        "blob, earlier.model, photo.JPG (not plain text)",
        "empty.txt (empty)",
        "package.json (JSON with no list of texts)",
        "prices.csv (a table with no clear text column)",
        "report.html (code or markup)",
    ]


@pytest.mark.parametrize(
    "glob",
    ["*en_US*", "en_US/*", "final/en_US/*.txt", "**/en_US.*", "en_US", "EN_us.*.txt", "en_US\\*"],
)
def test_include_picks_one_language(pack, glob):
    names = [f"final/{code}/{code}.{kind}.txt" for code in ("de_DE", "en_US") for kind in "ab"]
    path = pack(dict.fromkeys(names, b"text"))
    assert list(read(path, include=glob)) == ["en_US.a.txt", "en_US.b.txt"]


def test_include_that_matches_nothing_shows_what_there_is(pack):
    with pytest.raises(Error, match=r"no text.*a\.txt \(not matched by --include\)"):
        find_sources(pack({"a.txt": b"text"}), include=["*.md"])


def test_names_are_short_distinct_and_printable(pack):
    path = pack(dict.fromkeys(["a/x.txt", "b/x.txt", "b/y\x1b.txt"], b"text"))
    assert list(read(path)) == ["a/x.txt", "b/x.txt", "y\ufffd.txt"]


def test_sources_can_be_pickled_and_read_at_once(pack):
    files = {f"{n:02}.txt": f"line {n}\n".encode() * 5000 for n in range(20)}
    sources = pickle.loads(pickle.dumps(find_sources(pack(files)).found))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda one: b"".join(one.blocks()), sources)) == list(files.values())


def test_a_zip_in_a_folder_is_read_and_one_in_a_zip_is_reported(tmp_path):
    zipped(tmp_path / "outer", {"a.txt": b"text", "inner.zip": b"PK\x03\x04"})
    found, skipped = find_sources(tmp_path)
    assert [(one.name, one.path.name) for one in found] == [("a.txt", "outer.zip")]
    assert skipped == ["outer.zip/inner.zip (an archive that must be unpacked first)"]


def test_a_file_is_read_once_despite_links_and_repeats(tmp_path):
    folder(tmp_path, {"a.txt": b"text"})
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "broken").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe")
    assert read([tmp_path, tmp_path / "a.txt"]) == {"a.txt": ["text"]}


def test_a_hidden_file_is_read_if_named(tmp_path):
    assert read(folder(tmp_path, {".notes": b"text"}) / ".notes") == {".notes": ["text"]}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.docx", b"PK\x03\x04", "not plain text. Save its text"),
        ("a.txt", b"%PDF-1.7 stream", "not plain text"),
        ("blob", NOISE, "not plain text"),
        ("a.zip", b"no zip", "damaged"),
    ],
    ids=range(4),
)
def test_a_named_file_that_is_not_text_is_refused(tmp_path, name, data, message):
    with pytest.raises(Error, match=message):
        read(folder(tmp_path, {name: data}) / name)


def test_a_tar_archive_is_not_mistaken_for_text(tmp_path):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(folder(tmp_path, {"a.txt": b"text " * 9000}) / "a.txt", "a")
    with pytest.raises(Error, match="unpacked first"):
        read(tmp_path / "a.tar.gz")


def test_a_zip_with_a_password_says_so(tmp_path):
    path = zipped(tmp_path / "a", {"a.txt": b"text"})
    data = bytearray(path.read_bytes())
    data[data.index(b"PK\x01\x02") + 8] |= 1
    path.write_bytes(data)
    with pytest.raises(Error, match="password"):
        read(path)


def test_a_zip_with_any_byte_flipped_is_read_or_refused(tmp_path):
    whole = zipped(tmp_path / "a", {"é.txt": b"some text " * 9}).read_bytes()
    for at in range(len(whole)):
        path = tmp_path / f"{at}.zip"
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x8C]) + whole[at + 1 :])
        try:
            assert list(read(path).values()) == [["some text " * 9]]
        except Error as error:
            assert "text" in str(error) or "Can't read" in str(error) or "unpacks" in str(error)


def test_zip_bombs_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "UNPACK_ALLOWANCE", 10**6)
    with pytest.raises(Error, match="unpacks to more than"):
        find_sources(zipped(tmp_path / "a", {"a.txt": b"a\n" * 10**6}))
    layered = {f"{n}.txt.gz": gzip.compress(b"a\n" * 400_000) for n in range(10)}
    with pytest.raises(Error, match="unpacks to more than"):
        read(zipped(tmp_path / "b", layered))


@pytest.mark.parametrize("inputs", ["nowhere.txt", "", "long " * 999])
def test_a_missing_path_is_refused(inputs):
    with pytest.raises(Error, match="no file or folder"):
        find_sources(inputs)


@pytest.mark.parametrize("inputs", [[], [1], "a\0b", None])
def test_inputs_that_are_not_paths_are_refused(inputs):
    with pytest.raises(Error, match=r"no text|Inputs are paths"):
        find_sources(inputs)


@pytest.mark.parametrize(
    ("data", "column"),
    [
        (b"one\ntwo", None),
        (gzip.compress(b"one\ntwo", mtime=0), None),
        (b'{"text": "one"}\n{"text": "two"}', None),
        (b"id,said\n1,one\n2,two", "said"),
    ],
)
def test_standard_input_takes_any_format(monkeypatch, data, column):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert read("-", column=column) == {"stdin": ["one", "two"]}


def test_texts_are_read_like_the_lines_of_a_file():
    texts = iter(["one\r\ntwo\n", "", "\ufeffthree\ud83d"])
    assert read(texts=texts) == {"texts": ["one", "two", "three"]}
    assert read(texts="a whole string") == {"texts": ["a whole string"]}
    assert read(texts=["one\ntwo", "three"], join_lines=True) == {"texts": ["one two", "three"]}


def test_texts_must_be_strings():
    with pytest.raises(Error, match="item 2 is float"):
        read(texts=["one", float("nan")])


def test_finding_sources_does_not_load_numba():
    code = "import sys, foretype.corpus.sources; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
