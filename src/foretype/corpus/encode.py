"""The first step of training: sources are read, sampled, tokenised and shelved as codes."""

import functools
import itertools
import queue
import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.corpus.lexicon import BREAK, Encoder, Lexicon
from foretype.corpus.sampling import select
from foretype.corpus.sources import Source
from foretype.progress import Progress, silent
from foretype.recipe import MAX_ORDER, Recipe
from foretype.work.crew import Crew, cores
from foretype.work.shelf import Shelf

LEAD = MAX_ORDER - 1
BLOCK = 1 << 20  # codes
_PARCEL = 1 << 24  # bytes of text for each task of a cluster
# Memory, as measured: for each distinct piece beyond a modest number, and for each byte of a line.
_PIECE_BYTES, _MODEST, _LINE_COPIES = 600, 300_000, 4

# Recipes that agree on these give the same `Encoded`.
READING_SETTINGS = (
    *("sample", "seed", "holdout", "lowercase", "remove_numbers", "remove_punctuation"),
    *("alphanumeric", "remove_links", "tweet_tokens", "placeholders", "split_sentences"),
    "stopwords",
)


class Block(NamedTuple):
    """Shelved codes (see `Encoder`). The first LEAD are only context for the rest."""

    source: int
    name: str
    size: int  # without the LEAD
    piece_ids: str | None = None  # shelved map from a worker's piece ids to the lexicon's

    def codes(self, shelf: Shelf) -> NDArray[np.int32]:
        codes: NDArray[np.int32] = shelf.get(self.name)
        if self.piece_ids:
            codes = shelf.get(self.piece_ids)[codes >> 1] << 1 | codes & 1
        return codes


class Encoded(NamedTuple):
    """A corpus as codes. To leave a source out, leave out its blocks."""

    lexicon: Lexicon
    blocks: list[Block]  # each source's are in order
    held_out: list[str]


def encode(
    sources: Sequence[Source], recipe: Recipe, crew: Crew, progress: Progress = silent
) -> Encoded:
    total, done = max(sum(source.size for source in sources), 1), 0
    held_out: list[list[str]] = [[] for _ in sources]

    def advance(size: int) -> None:
        nonlocal done
        done += size
        progress("Reading", min(done / total, 1))

    streams = [select(one, recipe, held_out[at], advance) for at, one in enumerate(sources)]
    texts, lexicon = _interleaved(sources, streams), Lexicon(recipe)

    def affordable() -> Iterator[tuple[int, bytes]]:
        for source, text in texts:
            need = _PIECE_BYTES * (len(lexicon.words) - _MODEST) + _LINE_COPIES * len(text)
            crew.require(need, "for its vocabulary and its longest line")
            yield source, text

    try:
        if crew.remote:
            blocks = []
            task = functools.partial(_encode_parcel, recipe, crew.shelf)
            for pieces, made in crew.map(task, _parcels(texts, crew)):
                crew.shelf.put(name := crew.name("pieces"), lexicon.number(pieces))
                blocks += [block._replace(piece_ids=name) for block in made]
        else:
            blocks = _encode(affordable(), lexicon, crew.shelf, crew.name("codes"))
    finally:
        texts.close()
    lexicon.ids.clear()  # no longer needed, and the largest part
    return Encoded(lexicon, blocks, [line for lines in held_out for line in lines])


def _encode(
    texts: Iterable[tuple[int, bytes]], lexicon: Lexicon, shelf: Shelf, name: str
) -> list[Block]:
    encoder, blocks = Encoder(lexicon), list[Block]()
    for source, text in texts:
        codes, lead = encoder.encode(text), np.full(LEAD, BREAK, np.int32)
        for start in range(0, len(codes), BLOCK):
            part = np.concatenate([lead, codes[start : start + BLOCK]])
            blocks.append(Block(source, f"{name}-{len(blocks)}", len(part) - LEAD))
            shelf.put(blocks[-1].name, part)
            lead = part[-LEAD:]
    return blocks


def _parcels(texts: Iterable[tuple[int, bytes]], crew: Crew) -> Iterator[list[tuple[int, str]]]:
    """Shelves the text, in batches of (source, name)."""
    parcel, size = [], 0
    for source, text in texts:
        parcel.append((source, crew.name("text")))
        crew.shelf.put(parcel[-1][1], np.frombuffer(text, np.uint8))
        if (size := size + len(text)) >= _PARCEL:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel


def _encode_parcel(
    recipe: Recipe, shelf: Shelf, parcel: list[tuple[int, str]]
) -> tuple[list[str], list[Block]]:
    lexicon = Lexicon(recipe)
    texts = ((source, shelf.get(name, np.uint8).tobytes()) for source, name in parcel)
    blocks = _encode(texts, lexicon, shelf, f"codes-{parcel[0][1]}")
    return list(lexicon.ids), blocks


def _interleaved(
    sources: Sequence[Source], streams: Sequence[Iterator[bytes]]
) -> Generator[tuple[int, bytes]]:
    """(stream's index, block) pairs. Threads read files ahead, to decompress meanwhile.

    The caller's thread reads the rest: a pipe may block for ever, and an iterable may belong to it.
    """
    files = [(index, streams[index]) for index, source in enumerate(sources) if source.path]
    ready: queue.Queue[Any] = queue.Queue(4)
    waiting, stop = iter(files), threading.Event()

    def read() -> None:
        try:
            for index, stream in waiting:
                for block in stream:
                    if stop.is_set():
                        return
                    ready.put((index, block))
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    readers = min(cores(), len(files), 3)
    for _ in range(readers):
        threading.Thread(target=read, daemon=True).start()
    try:
        for index, source in enumerate(sources):
            if not source.path:
                yield from zip(itertools.repeat(index), streams[index])
        while readers:
            if (item := ready.get()) is None:
                readers -= 1
            elif isinstance(item, BaseException):
                raise item
            else:
                yield item
    finally:
        stop.set()
        while not ready.empty():  # frees the readers that wait to put
            ready.get()
