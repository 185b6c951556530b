"""What is done to each shard: count it, rate its n-grams, weigh those that stay.

Threads and a cluster's workers run these same functions. All that they return for summing is
integers, so the model does not depend on how the work was shared out.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.ngram import prune
from foretype.ngram.count import Ints, Level, continuations, count_levels
from foretype.ngram.methods import TALLIED, Floats, Method, Successors
from foretype.ngram.prune import MERITS, Cut, Mask, Merits
from foretype.ngram.writer import Rows
from foretype.recipe import Recipe
from foretype.training.shards import Shard
from foretype.work.shelf import Shelf


class Job(NamedTuple):
    """What every step needs to know."""

    recipe: Recipe
    shelf: Shelf
    line_start: int  # word ids
    line_end: int
    unknown: int


class Counted(NamedTuple):
    """One level of one shard, in numbers."""

    contexts: int
    ngrams: int
    highest: int  # count
    total: int  # see `methods.Order`
    tally: NDArray[np.int64]
    frequencies: Counter[int]  # of the raw counts of allowed n-grams, if coverage needs them


class Weighing(NamedTuple):
    method: Method
    unigrams: str  # their scores, on the shelf


def count_shard(job: Job, shard: Shard) -> tuple[list[Counted], tuple[Ints, Ints]]:
    """Shelve the shard's levels. Also give what the unigrams need of it: (word ids, amounts)."""
    recipe, levels = job.recipe, list[Level]()
    for level in count_levels(shard.gather(job.shelf, recipe.order), job.line_start):
        packed = level.packed()
        job.shelf.put(f"{shard.name}-{len(levels)}", packed)
        levels.append(Level.unpack(packed))
    counted = []
    for level, counts, real, allowed in zip(
        levels, _counts(job, levels), *_masks(job, levels), strict=True
    ):
        seen = level.seen
        frequencies = np.unique(seen[allowed], return_counts=True) if recipe.coverage < 1 else ()
        counted.append(
            Counted(
                contexts=len(level.parent),
                ngrams=len(seen),
                highest=int(seen.max(initial=0)),
                total=int((seen * real).sum()),
                tally=np.array([np.count_nonzero(counts == c) for c in range(TALLIED)]),
                frequencies=Counter(dict(zip(*map(np.ndarray.tolist, frequencies), strict=True))),
            )
        )
    if recipe.falls_back_on_ngrams:
        return counted, ([*_words(levels)][-1][allowed], levels[-1].seen[allowed])
    return counted, (levels[0].lower.copy(), np.empty(0, np.int32))


def rate_shard(
    job: Job, weighing: Weighing | None, work: tuple[Shard, list[Cut]]
) -> NDArray[np.int64]:
    """Shelve each n-gram's merit; without `weighing`, all that the recipe keeps are equal.

    Returns how many have each merit, indexed [level, 0 for contexts or 1 for n-grams, merit].
    """
    shard, cuts = work
    levels = _levels(job, shard)
    kept = [
        cut.keeps(level.seen, allowed & job.recipe.keeps(order))
        for order, (level, cut, allowed) in enumerate(
            zip(levels, cuts, _masks(job, levels)[1], strict=True), 2
        )
    ]
    merits = [mask.astype(np.int16) for mask in kept]
    if weighing:
        for at, (level, weights) in enumerate(
            zip(levels, _weights(job, weighing, levels, kept), strict=True)
        ):
            if job.recipe.has_probabilities:
                lift = prune.lifts(level, *weights)
            else:  # the rarest go first; the shorter n-gram's score only breaks ties
                lift = (1 + weights[2] ** 0.125 / level.seen).astype(np.float32)
            merits[at] *= prune.merits(level, lift)
    for at, own in enumerate(merits):
        job.shelf.put(f"{shard.name}-{at}-merit", own)
    pairs = zip(prune.context_merits(levels, merits), merits, strict=True)
    return np.array([[np.bincount(one, minlength=MERITS) for one in pair] for pair in pairs])


def weigh_shard(job: Job, weighing: Weighing, least: int, shard: Shard) -> list[Rows]:
    """The rows of the n-grams with a merit of at least `least`; with 0, of all of them."""
    levels = _levels(job, shard)
    if least:
        merits: list[Merits] = [
            job.shelf.get(f"{shard.name}-{at}-merit", np.int16) for at in range(len(levels))
        ]
        kept = [own >= least for own in merits]
        needed = [own >= least for own in prune.context_merits(levels, merits)]
    else:
        kept = [np.ones(len(level.seen), bool) for level in levels]
    runs, weights = [], _weights(job, weighing, levels, kept)
    for at, (level, word, (score, backoff, _)) in enumerate(
        zip(levels, _words(levels), weights, strict=True)
    ):
        contexts: Any = np.flatnonzero(needed[at]) if least else slice(None)
        ngrams: Any = np.flatnonzero(kept[at]) if least else slice(None)
        first = np.append(level.first[:-1][contexts], level.first[-1])
        parents = np.empty(0, np.int32)
        if at + 1 < len(levels):
            parents = levels[at + 1].parent[needed[at + 1]] if least else levels[at + 1].parent
        rows = Rows(
            context_word=level.context_word[contexts],
            backoff=backoff[contexts],
            successors=np.diff(np.searchsorted(ngrams, first) if least else first).astype(np.int32),
            children=np.bincount(parents, minlength=len(backoff))[contexts].astype(np.int32),
            word=word[ngrams],
            score=score[ngrams],
            counts=level.seen[ngrams],
        )
        runs.append(rows)
    return runs


def clear_shard(job: Job, shard: Shard) -> None:
    for at in range(job.recipe.order - 1):
        job.shelf.drop(f"{shard.name}-{at}")
        job.shelf.drop(f"{shard.name}-{at}-merit")


def _levels(job: Job, shard: Shard) -> list[Level]:
    return [Level.unpack(job.shelf.get(f"{shard.name}-{at}")) for at in range(job.recipe.order - 1)]


def _words(levels: list[Level]) -> Iterator[Ints]:
    """The last word of each level's n-grams."""
    words = levels[0].lower
    yield words
    for level in levels[1:]:
        yield (words := words.take(level.lower))


def _counts(job: Job, levels: list[Level]) -> Iterator[Ints]:
    """Each level's counts, as the method counts."""
    for level, longer in zip(levels, [*levels[1:], None], strict=True):
        yield continuations(level, longer) if job.recipe.method == "kneser-ney" else level.seen


def _masks(job: Job, levels: list[Level]) -> tuple[list[Any], list[Any]]:
    """For each level, which n-grams count as n-grams, and which of those may be stored.

    Without line markers, n-grams are of words alone. Nor is UNKNOWN a word that can match.
    """
    if job.recipe.line_markers:
        return [np.ones(len(level.seen), bool) for level in levels], [
            np.ones(len(level.seen), bool) for level in levels
        ]
    return (
        _free_of(levels, (job.line_start, job.line_end)),
        _free_of(levels, (job.line_start, job.line_end, job.unknown)),
    )


def _free_of(levels: list[Level], ids: tuple[int, ...]) -> list[Mask]:
    def free(words: Ints) -> Mask:
        mask: Mask = np.logical_and.reduce([words != id for id in ids])
        return mask

    masks: list[Mask] = []
    for level in levels:
        shorter = masks[-1].take(level.lower) if masks else free(level.lower)
        masks.append(shorter & np.repeat(free(level.context_word), np.diff(level.first)))
    return masks


def _weights(
    job: Job, weighing: Weighing, levels: list[Level], kept: list[Mask]
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Each level's scores and back-off weights, and its words' scores one level up."""
    scores = job.shelf.get(weighing.unigrams, np.float32)
    for at, (level, counts) in enumerate(zip(levels, _counts(job, levels), strict=True)):
        successors = Successors(level.first, counts, kept[at], scores.take(level.lower))
        scores, backoffs = weighing.method.weigh(at + 2, successors)
        yield scores, backoffs, successors.below
