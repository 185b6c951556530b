"""Where training keeps its arrays between steps: in memory while there is room, then in files."""

import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foretype.errors import Error


class Shelf:
    """Flat arrays by name. Processes that share `folder` share the shelf, if `room` is 0."""

    def __init__(self, folder: Path, room: int) -> None:
        self.folder = folder
        self.room = room  # bytes that may still be kept in memory
        self._held: dict[str, NDArray[Any]] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Shelf, (self.folder, 0)

    def put(self, name: str, array: NDArray[Any]) -> None:
        with self._lock:
            if array.nbytes < self.room:
                self.room -= array.nbytes
                self._held[name] = array.reshape(-1)
                return
        # A cluster may run a task twice, even at once, so a file appears only when it is whole.
        draft = self.folder / f"{name}.{os.urandom(4).hex()}"
        try:
            draft.write_bytes(array.reshape(-1).data)
            draft.replace(self.folder / name)
        except OSError as error:
            raise Error(
                f"Can't write a temporary file in {self.folder.parent}: {error.strerror}. "
                "Choose another folder with --temp-dir; a cluster's workers must all share it."
            ) from error

    def get(
        self, name: str, dtype: Any = np.int32, start: int = 0, stop: int | None = None
    ) -> NDArray[Any]:
        if name in self._held:
            return self._held[name][start:stop]
        count, offset = -1 if stop is None else stop - start, start * np.dtype(dtype).itemsize
        try:
            return np.fromfile(f"{self.folder}/{name}", dtype, count, offset=offset)
        except OSError as error:
            raise Error(
                f"Can't read a temporary file in {self.folder.parent}: {error.strerror}. "
                "A cluster's workers must all share that folder, which --temp-dir chooses."
            ) from error

    def drop(self, name: str) -> None:
        with self._lock:
            if name in self._held:
                self.room += self._held.pop(name).nbytes
                return
        (self.folder / name).unlink(missing_ok=True)
