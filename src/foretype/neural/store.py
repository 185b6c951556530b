"""The converted models in the user's cache. Each is made once, and then needs no network."""

import hashlib
import json
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import platformdirs
import xxhash

from foretype.errors import Error
from foretype.files import PathLike, replacing
from foretype.neural.checkpoint import CONFIG, TOKENISER, WEIGHTS, Shape, Tensors, read_shape
from foretype.progress import Progress

DEFAULT = "HuggingFaceTB/SmolLM2-135M"
GRAPH, DATA = "graph.onnx", "weights.bin"
_MANIFEST = "checksums.json"  # written last: without it, the other files count for nothing
_FORMAT = 2  # raise it whenever a conversion would come out differently
_HUB_NAME = re.compile(r"\w[\w.\-]*/\w[\w.\-]*", re.ASCII)


class Origin(NamedTuple):
    """Where a model comes from, and where its conversion is kept."""

    name: str
    folder: Path | None  # None for a model on Hugging Face
    converted: Path

    @property
    def ready(self) -> bool:
        return (self.converted / _MANIFEST).is_file()


def locate(neural: bool | PathLike) -> Origin:
    """What `load`'s `neural` stands for."""
    if neural is True:
        return Origin(DEFAULT, None, _place(DEFAULT, DEFAULT))
    if not isinstance(neural, str | os.PathLike):
        raise Error(f"neural takes True, a Hugging Face name or a folder, not {neural!r}.")
    name = os.fspath(neural)
    if os.path.isdir(name):  # noqa: PTH112  (Path's raises if the name is too long)
        folder = Path(name).resolve()
        files = [folder / CONFIG, folder / TOKENISER, *sorted(folder.glob(WEIGHTS))]
        stamps = [(f, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
        return Origin(name, folder, _place(folder.name, repr(stamps)))
    if isinstance(neural, str) and _HUB_NAME.fullmatch(name):
        return Origin(name, None, _place(name, name))
    raise Error(f"{name} is neither a folder nor a Hugging Face name, such as {DEFAULT}.")


def prepare(origin: Origin, progress: Progress) -> Shape:
    """Download and convert the model, unless the cache holds it whole."""
    if not _is_whole(origin.converted):
        from foretype.neural.download import download

        _convert(origin, origin.folder or download(origin.name, progress), progress)
    return read_shape(origin.converted / CONFIG, origin.name)


def _place(name: str, identity: str) -> Path:
    cache = os.environ.get("FORETYPE_CACHE") or platformdirs.user_cache_dir("foretype")
    digest = xxhash.xxh32_hexdigest(ascii((_FORMAT, identity)).encode())
    return Path(cache).absolute() / "neural" / f"{name.rpartition('/')[2][:100]}-{digest}"


def _convert(origin: Origin, source: Path, progress: Progress) -> None:
    from foretype.neural.graph import build
    from foretype.neural.pieces import Pieces

    shape, tensors = read_shape(source / CONFIG, origin.name), Tensors(source)
    Pieces(source / TOKENISER, shape.vocabulary)  # refuse a bad one before the long work
    target, stage = origin.converted, f"Converting {origin.name}"
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(
            f"Can't write {target}: {error.strerror}. Set FORETYPE_CACHE to another folder."
        ) from error
    with replacing(target / DATA) as draft, draft.open("wb") as data:
        graph = build(shape, tensors, data, DATA, lambda done: progress(stage, done))
    with replacing(target / GRAPH) as draft:
        draft.write_bytes(graph)
    for name in (CONFIG, TOKENISER):
        with replacing(target / name) as draft:
            shutil.copyfile(source / name, draft)
    with replacing(target / _MANIFEST) as draft:
        draft.write_text(json.dumps(_checksums(target)))
    progress(stage, 1.0)


def _is_whole(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / _MANIFEST).read_bytes()) == _checksums(folder))
    except (OSError, ValueError):
        return False


def _checksums(folder: Path) -> dict[str, str]:
    sums = {}
    for name in (GRAPH, DATA, TOKENISER, CONFIG):
        with (folder / name).open("rb") as file:
            sums[name] = hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
    return sums
