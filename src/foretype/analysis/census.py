"""Counting the words and n-grams of some of a corpus's blocks, with the stages of training."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from foretype.corpus.encode import LEAD, Block
from foretype.ngram.count import Ints, Level, count_levels
from foretype.progress import Progress
from foretype.text.tokens import LINE_START, is_word
from foretype.training.shards import SHARD, Shard, deal
from foretype.training.words import Words
from foretype.work.crew import Crew

ORDER = 4
Top = list[tuple[int, tuple[int, ...]]]  # counts and word ids, most frequent first


class Frequencies(NamedTuple):
    """Distinct values, ascending, and how often each occurs."""

    values: NDArray[np.int64]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, values: NDArray[np.integer]) -> "Frequencies":
        distinct, counts = np.unique(values, return_counts=True)
        return cls(distinct.astype(np.int64), counts)

    @classmethod
    def merged(cls, parts: Iterable["Frequencies"]) -> "Frequencies":
        values, counts = np.concatenate([np.empty((2, 0), np.int64), *parts], axis=1)
        distinct, inverse = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(inverse, counts).astype(np.int64))


class Ngrams(NamedTuple):
    """The n-grams of one order that are all words: punctuation and line breaks end one."""

    total: int
    distinct: int
    once: int
    top: Top
    top_without_stopwords: Top


class Census:
    def __init__(self, words: Words, stopwords: Iterable[str], top: int, crew: Crew) -> None:
        self._words, self._top, self._crew = words, top, crew
        vocabulary = words.vocabulary
        self._break = vocabulary.id(LINE_START)
        self._is_word = np.fromiter(map(is_word, vocabulary.words), bool, len(vocabulary))
        self._is_content = self._is_word.copy()
        self._is_content[[id for id in map(vocabulary.id, stopwords) if id >= 0]] = False
        self._word_or_break = np.where(self._is_word, np.arange(len(vocabulary)), self._break)
        self._word_or_break = self._word_or_break.astype(np.int32)

    def words(self, blocks: Sequence[Block]) -> tuple[Frequencies, Frequencies]:
        """The frequencies of one source's word ids, and of its lines' lengths in words."""
        ids, lengths, carried = [], [], 0
        for block in blocks:
            tokens = self._tokens(block)[LEAD:]
            real = self._is_word.take(tokens)
            ids.append(Frequencies.of(tokens[real]))
            passed = np.cumsum(real, dtype=np.int32)
            ends = np.append(-carried, passed[tokens == self._break])  # a line may span blocks
            lengths.append(Frequencies.of(np.diff(ends)))
            carried = int(passed[-1] - ends[-1])
        return Frequencies.merged(ids), Frequencies.merged(lengths)

    def ngrams(self, blocks: list[Block], words: Frequencies, progress: Progress) -> list[Ngrams]:
        """Each order from 1 to ORDER. `words` are those of `blocks`."""
        ids, counts = words
        tops: list[Top] = [
            [(int(counts[at]), (int(ids[at]),)) for at in self._highest(counts * mask)]
            for mask in (True, self._is_content[ids])
        ]
        unigrams = Ngrams(int(counts.sum()), len(ids), int((counts == 1).sum()), *tops)
        if sum(block.size for block in blocks) <= SHARD:  # dealing would cost more than counting
            tokens = np.concatenate([np.full(ORDER, self._break), *map(self._tokens, blocks)])
            return [unigrams, *self._count(sliding_window_view(tokens, ORDER)[:, ::-1])]
        shards, parts = deal(blocks, self._words, ORDER, self._crew, progress), []
        for part in self._crew.map(self._count_shard, shards, lambda one: one.records * 150):
            parts.append(part)
            progress("Counting", len(parts) / len(shards))
        for pile in {pile for shard in shards for pile, _, _ in shard.parts}:
            self._crew.shelf.drop(pile)
        return [unigrams, *(functools.reduce(self._add, own) for own in zip(*parts, strict=True))]

    def _tokens(self, block: Block) -> Ints:
        return self._words.ids.take(block.codes(self._crew.shelf) >> 1)

    def _count_shard(self, shard: Shard) -> list[Ngrams]:
        return self._count(shard.gather(self._crew.shelf, ORDER))

    def _count(self, records: Ints) -> list[Ngrams]:
        """Each order from 2. Whatever is no word becomes a line break, which no n-gram crosses."""
        pairs = self._is_word.take(records[:, 0]) & self._is_word.take(records[:, 1])
        records = self._word_or_break.take(records.compress(pairs, axis=0))
        levels, content, found = list[Level](), self._is_content, []
        for level in count_levels(records, self._break):
            levels.append(level)
            earliest = np.repeat(level.context_word, np.diff(level.first))
            content = content.take(level.lower) & self._is_content.take(earliest)
            seen = level.seen * (earliest != self._break)
            tops = [
                [(int(seen[at]), _ids(levels, at)) for at in self._highest(counts)]
                for counts in (seen, seen * content)
            ]
            distinct, once = int(np.count_nonzero(seen)), int(np.count_nonzero(seen == 1))
            found.append(Ngrams(int(seen.sum()), distinct, once, *tops))
        return found

    def _highest(self, counts: NDArray[np.integer]) -> list[int]:
        """Where the highest counts above 0 are. Ties go to the earlier."""
        bar = np.sort(counts)[-self._top] if len(counts) > self._top else 0
        above = np.flatnonzero(counts > bar)
        level = np.flatnonzero(counts == bar)[: self._top - len(above)] if bar else above[:0]
        return [*above[np.argsort(-counts[above], kind="stable")].tolist(), *level.tolist()]

    def _add(self, one: Ngrams, other: Ngrams) -> Ngrams:
        """No n-gram is in two shards."""
        tops = [
            sorted(mine + theirs, key=lambda entry: -entry[0])[: self._top]
            for mine, theirs in zip(one[3:], other[3:], strict=True)
        ]
        return Ngrams(
            one.total + other.total, one.distinct + other.distinct, one.once + other.once, *tops
        )


def _ids(levels: Sequence[Level], ngram: int) -> tuple[int, ...]:
    """The words of an n-gram of the last level, earliest first."""
    ids = []
    for level in reversed(levels):
        ids.append(int(level.context_word[level.first.searchsorted(np.int32(ngram), "right") - 1]))
        ngram = int(level.lower[ngram])
    return (*ids, ngram)
