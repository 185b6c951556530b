"""Opening a model file: checked, then memory-mapped. See docs/formats.md."""

import json
import mmap
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from foretype.errors import Error
from foretype.files import PathLike
from foretype.ngram.layout import Precision, Shape, lay_out
from foretype.ngram.vocabulary import Vocabulary
from foretype.recipe import Recipe, make_recipe

BUILT_IN = Path(__file__).parents[1] / "data" / "english.foretype"
MAGIC, VERSION = b"FORETYPE", 1
# Magic, version, the checksum of all that follows it, and the bytes of header and of vocabulary.
PREAMBLE = struct.Struct("<8sQQQQ")
CHECKED_FROM = 24


def tables_start(header: int, vocabulary: int) -> int:
    return (PREAMBLE.size + header + vocabulary + 7) // 8 * 8


def checksum(path: Path) -> int:
    """Read in pieces, not through the map, so that a large model does not become resident."""
    digest, buffer = xxhash.xxh3_64(), memoryview(bytearray(1 << 19))
    with path.open("rb", buffering=0) as file:
        file.seek(CHECKED_FROM)
        while size := file.readinto(buffer):
            digest.update(buffer[:size])
    return digest.intdigest()


class Model:
    def __init__(self, path: PathLike) -> None:
        try:
            self.path = Path(path)
        except TypeError:
            raise Error(f"model must be a file's path, not {type(path).__name__}.") from None
        try:
            self._open()
        except OSError as error:
            raise Error(f"Can't read the model {path}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError, OverflowError, struct.error, zlib.error) as error:
            raise Error(
                f"The model {path} is damaged or cut short. Copy it again, or train it anew."
            ) from error

    def _open(self) -> None:
        with self.path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise Error(f"{self.path} is not a Foretype model. `foretype train` makes one.")
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        _, self.version, expected, header_bytes, vocabulary_bytes = PREAMBLE.unpack_from(mapped)
        if self.version > VERSION:
            raise Error(
                f"{self.path} has format {self.version}, from a newer release of Foretype, and "
                f"this one reads up to format {VERSION}. Upgrade Foretype."
            )
        if self.version < 1 or checksum(self.path) != expected:
            raise ValueError
        middle = PREAMBLE.size + header_bytes
        header = json.loads(mapped[PREAMBLE.size : middle])
        self.recipe: Recipe = make_recipe(**header["recipe"])
        self.facts: dict[str, Any] = header["facts"]
        self.vocabulary = Vocabulary.from_bytes(mapped[middle : middle + vocabulary_bytes])
        shape = Shape(**header["shape"])
        self.shape = shape._replace(precision=Precision(*shape.precision))
        self._check_shape()
        self.layout, size = lay_out(self.shape)
        start = tables_start(header_bytes, vocabulary_bytes)
        self.bytes = len(mapped)
        if start + size != self.bytes:
            raise ValueError
        self.data = np.frombuffer(mapped, np.uint32, offset=start)

    def _check_shape(self) -> None:
        """Kernels check no bounds, so nothing in the header may lead them astray."""
        shape, vocabulary = self.shape, self.vocabulary
        lists = shape.contexts, shape.ngrams, shape.count_bits
        if not (
            all(len(one) == self.recipe.order for one in lists)
            and all(type(n) is int and 0 <= n < 2**32 for one in lists for n in one)
            and max(shape.count_bits) <= 32
            and shape.ngrams[0] == len(vocabulary) == len(vocabulary.spellings)
            and 1 <= shape.precision.exponent <= 8
            and 0 <= shape.precision.mantissa <= 23
            and type(shape.has_backoffs) is bool
        ):
            raise ValueError

    def info(self) -> dict[str, Any]:
        """What `foretype info` prints."""
        return {
            "format": self.version,
            "bytes": self.bytes,
            "vocabulary": self.facts["vocabulary"],
            "ngrams": [self.facts["unigrams"], *self.shape.ngrams[1:]],
            "lines": self.facts.get("lines"),
            "words": self.facts.get("words"),
            "recipe": self.recipe.to_dict(),
        }
