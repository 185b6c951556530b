"""Writing a file so that it is either whole or not there."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from foretype.errors import Error

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds.

    Its name ends as `path` does, for libraries that choose a format by the extension.
    """
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(4).hex()}.{target.name}")
    try:
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                draft.chmod(target.stat().st_mode)  # a private file stays private
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Error(f"Can't write {path}: {error.strerror or error}.") from error


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a path that can't be written or that is one of `inputs`."""
    target = Path(path)
    if not target.resolve().parent.is_dir():
        raise Error(f"Can't write {path}: there is no folder {target.parent}.")
    if target.exists():
        if not target.is_file():
            raise Error(f"Can't write {path}: it is not a file. Give a file's name.")
        if any(Path(other).exists() and target.samefile(other) for other in inputs):
            raise Error(f"{path} is one of the inputs. Choose another name for the output.")
