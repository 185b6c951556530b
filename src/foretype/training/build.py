"""From an encoded corpus to a model file: sums what the shards report, and decides what stays."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foretype.corpus.encode import Encoded
from foretype.files import PathLike
from foretype.ngram.count import Ints
from foretype.ngram.methods import METHODS, TALLIED, Order
from foretype.ngram.prune import MERITS, Cut, cut_for
from foretype.ngram.writer import Header, Rows, write_model
from foretype.progress import Progress, silent
from foretype.recipe import Recipe
from foretype.text.tokens import LINE_END, LINE_START, UNKNOWN
from foretype.training import steps
from foretype.training.shards import Shard, deal
from foretype.training.sizing import Sizer
from foretype.training.words import Words, choose_words
from foretype.work.crew import Crew


def build(
    encoded: Encoded, recipe: Recipe, output: PathLike, crew: Crew, progress: Progress = silent
) -> Header:
    """Write the model. `encoded` can be used again, with any recipe that reads text alike."""
    progress("Choosing words", 0)
    words = choose_words(encoded, recipe, crew.shelf)
    shards = deal(encoded.blocks, words, recipe.order, crew, progress) if recipe.order > 1 else []
    return _Builder(recipe, words, shards, crew, progress).write(output)


class _Builder:
    def __init__(
        self, recipe: Recipe, words: Words, shards: list[Shard], crew: Crew, progress: Progress
    ) -> None:
        self.recipe, self.words, self.shards = recipe, words, shards
        self.crew, self.progress = crew, progress
        ids = map(words.vocabulary.id, (LINE_START, LINE_END, UNKNOWN))
        self.job = steps.Job(recipe, crew.shelf, *ids)
        self.counted: list[list[steps.Counted]] = [[] for _ in range(recipe.order - 1)]  # by shard

    def write(self, output: PathLike) -> Header:
        weighing, unigrams = self._estimate(self._count())
        header, least = self._prune(weighing, unigrams)
        roots = np.array([sum(header.shape.contexts[1:2])], np.int32)
        task = functools.partial(steps.weigh_shard, self.job, weighing, least)
        runs = (run for rows in self._each("Writing", task) for run in enumerate(rows, 1))
        write_model(output, header, itertools.chain([(0, unigrams._replace(children=roots))], runs))
        for shard in self.shards:
            steps.clear_shard(self.job, shard)
        return header

    def _each(self, stage: str, task: Callable[[Any], Any], *extra: Any) -> Iterator[Any]:
        """`task` on each shard, or on a tuple of it and its entry in each of `extra`."""
        items: Any = zip(self.shards, *extra, strict=True) if extra else self.shards
        total, done = sum(shard.records for shard in self.shards), 0
        results = self.crew.map(task, items, lambda item: self._cost(item[0] if extra else item))
        for shard, result in zip(self.shards, results, strict=True):
            self.progress(stage, (done := done + shard.records) / total)
            yield result

    def _cost(self, shard: Shard) -> int:
        """The most memory that a step on a shard takes, as measured."""
        return shard.records * (40 + 24 * self.recipe.order)

    def _count(self) -> NDArray[np.int64]:
        """Count every shard; return the unigram counts, as the method counts."""
        recipe, job = self.recipe, self.job
        need = max(map(self._cost, self.shards), default=0)
        self.crew.require(need, "to count what follows its commonest word")
        gathered = np.zeros(len(self.words.counts), np.int64)
        for counted, (ids, amounts) in self._each(
            "Counting", functools.partial(steps.count_shard, job)
        ):
            for level, own in zip(self.counted, counted, strict=True):
                level.append(own)
            if len(amounts):
                np.maximum.at(gathered, ids, amounts.astype(np.int64))
            else:
                np.add.at(gathered, ids, 1)
        for pile in {pile for shard in self.shards for pile, _, _ in shard.parts}:
            job.shelf.drop(pile)
        return (
            gathered
            if self.shards and (recipe.method == "kneser-ney" or recipe.falls_back_on_ngrams)
            else self.words.counts.copy()
        )

    def _estimate(self, counts: NDArray[np.int64]) -> tuple[steps.Weighing, Rows]:
        """The method, with the whole corpus's discounts, and the unigrams."""
        recipe, job = self.recipe, self.job
        total = int(self.words.counts.sum())
        if not recipe.has_probabilities:
            total -= self.words.lines
            counts[[job.line_end, job.unknown]] = 0
        orders = [Order(np.bincount(counts.clip(max=TALLIED), minlength=TALLIED), total)]
        for level in self.counted:
            tally = np.sum([own.tally for own in level], axis=0)
            orders.append(Order(tally, sum(own.total for own in level)))
        seen: Ints = self.words.counts.astype(np.int32)
        if recipe.falls_back_on_ngrams:
            counts[counts < recipe.least_count(recipe.order)] = 0
            orders[0], seen = orders[-1], counts.astype(np.int32)
        elif not recipe.has_probabilities and recipe.coverage < 1:
            cut = cut_for(Counter(counts.tolist()), 1, recipe.coverage * total)
            seen *= (kept := cut.keeps(seen, counts > 0))
            counts *= kept
        method = METHODS[recipe.method](recipe, orders)
        scores = method.unigrams(counts.astype(np.int32) * recipe.keeps(1))
        scores[job.line_start] = 0
        job.shelf.put(name := self.crew.name("unigrams"), scores)
        zero, size = np.zeros(1, np.int32), len(scores)
        rows = Rows(zero, np.ones(1, np.float32), zero + size, zero, seen, scores, seen)
        return steps.Weighing(method, name), rows

    def _prune(self, weighing: steps.Weighing, unigrams: Rows) -> tuple[Header, int]:
        """The header of the model, and the least merit that it keeps (0: all, unrated)."""
        recipe, words = self.recipe, self.words
        scored = int(np.count_nonzero(unigrams.score))
        facts = {
            "lines": words.lines,
            "words": words.total,
            "vocabulary": words.distinct,
            "unigrams": len(words.vocabulary) if recipe.has_probabilities else scored,
        }
        highest = [max(own.highest for own in level) for level in self.counted]
        sizer = Sizer(recipe, words.vocabulary, [int(unigrams.counts.max()), *highest], facts)
        sizes = [[(own.contexts, own.ngrams) for own in level] for level in self.counted]
        whole = sizer.header(np.array([np.sum(level, axis=0) for level in sizes]))
        if sizer.fits(whole) and not recipe.filters_ngrams:
            return whole, 0
        task = functools.partial(
            steps.rate_shard, self.job, None if sizer.fits(whole) else weighing
        )
        histogram = np.zeros((recipe.order - 1, 2, MERITS), np.int64)
        for own in self._each("Pruning", task, self._cuts()):
            histogram += own
        return sizer.largest(histogram)

    def _cuts(self) -> list[list[Cut]]:
        """For each shard and level, where min_count and coverage cut."""
        cuts: list[list[Cut]] = [[] for _ in self.shards]
        for order, level in enumerate(self.counted, 2):
            frequencies = Counter[int]()
            for own in level:
                frequencies.update(own.frequencies)
            wanted = self.recipe.coverage * sum(own.total for own in level)
            cut = cut_for(frequencies, self.recipe.least_count(order), wanted)
            for shard, own in zip(cuts, level, strict=True):
                shard.append(cut)
                cut = cut._replace(earlier=cut.earlier + own.frequencies[cut.times])
        return cuts
