"""A method turns counts into a score for each n-gram and a back-off weight for each context.

To add one, write a `Method` and name it here in `METHODS` and in `recipe.METHODS`.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from foretype.jit import kernel
from foretype.ngram.count import Ints
from foretype.recipe import Recipe

Floats = NDArray[np.float32]
TALLIED = 7  # the discounts need to know how many n-grams have each count below this


class Order(NamedTuple):
    """What the whole corpus says about one order."""

    tally: NDArray[np.int64]  # tally[c]: the n-grams whose count, as the method counts, is c
    total: int  # occurrences, without those of line markers that the recipe leaves out


class Successors(NamedTuple):
    """N-grams grouped by context."""

    first: Ints  # context c has first[c] : first[c + 1]
    counts: Ints  # as the method counts
    kept: NDArray[np.bool_]  # whether it is to be stored
    below: Floats  # the score that its word has after the next shorter context


class Method(Protocol):
    def unigrams(self, counts: Ints) -> Floats:
        """Each token's score. Those that are never predicted have the count 0."""

    def weigh(self, order: int, successors: Successors) -> tuple[Floats, Floats]:
        """Each n-gram's score (if not kept, what backing off gives), each context's weight."""


class KneserNey:
    """Interpolated modified Kneser-Ney (Chen and Goodman 1998), as KenLM's lmplz estimates it."""

    def __init__(self, recipe: Recipe, orders: list[Order]) -> None:
        self.discounts = [_kneser_ney_discounts(order.tally) for order in orders]

    def unigrams(self, counts: Ints) -> Floats:
        uniform = np.full(len(counts), 1 / (len(counts) - 1), np.float32)  # all but LINE_START
        first = np.array([0, len(counts)], np.int32)
        return self.weigh(1, Successors(first, counts, np.ones(len(counts), bool), uniform))[0]

    def weigh(self, order: int, successors: Successors) -> tuple[Floats, Floats]:
        return _interpolate(successors, self.discounts[order - 1])


def _kneser_ney_discounts(n: NDArray[np.int64]) -> NDArray[np.float64]:
    """For the counts 0, 1, 2 and 3 or more."""
    counts = np.arange(1, 4)
    if n[1:4].all():
        discounts = counts - (counts + 1) * n[1] / (n[1] + 2 * n[2]) * n[2:5] / n[1:4]
        # On a tiny corpus the formula can put a commoner word below a rarer one.
        if (discounts > 0).all() and (np.diff(counts - discounts, prepend=0) > 0).all():
            return np.append(0.0, discounts)
    return np.array([0, 0.5, 1, 1.5])


@kernel
def _interpolate(successors: Successors, discounts: Any) -> tuple[Floats, Floats]:
    """What is discounted, and all the mass of what is not kept, goes to the shorter context."""
    first, counts, kept, below = successors
    scores, backoffs = np.empty(len(counts), np.float32), np.empty(len(first) - 1, np.float32)
    for context in range(len(backoffs)):
        start, end = np.uint32(first[context]), np.uint32(first[context + 1])
        total, held = 0.0, 0.0
        for at in range(start, end):
            total += counts[at]
            held += kept[at] * (counts[at] - discounts[np.uint32(min(counts[at], 3))])
        share = 1 / total
        backoffs[context] = backoff = (total - held) * share
        for at in range(start, end):
            own = kept[at] * (counts[at] - discounts[np.uint32(min(counts[at], 3))])
            scores[at] = own * share + backoff * below[at]
    return scores, backoffs


class _Counted:
    """Methods whose unigram score is a word's share of all words."""

    def __init__(self, recipe: Recipe, orders: list[Order]) -> None:
        self.recipe, self.orders = recipe, orders

    def unigrams(self, counts: Ints) -> Floats:
        return (counts / self.orders[0].total).astype(np.float32)


class Katz(_Counted):
    """Back-off with Good-Turing discounts on counts up to 5 (Katz 1987)."""

    def weigh(self, order: int, successors: Successors) -> tuple[Floats, Floats]:
        return _back_off(successors, _good_turing_ratios(self.orders[order - 1].tally))


def _good_turing_ratios(n: NDArray[np.int64]) -> NDArray[np.float64]:
    """The share of each count that it keeps; all of it, where the estimate makes no sense."""
    counts, ratios = np.arange(1, TALLIED - 1), np.ones(TALLIED)
    with np.errstate(all="ignore"):
        cut = (TALLIED - 1) * n[TALLIED - 1] / n[1]
        estimate = ((counts + 1) * n[counts + 1] / (counts * n[counts]) - cut) / (1 - cut)
    ratios[counts] = np.where((estimate > 0) & (estimate <= 1), estimate, 1)
    return ratios


@kernel
def _back_off(successors: Successors, ratios: Any) -> tuple[Floats, Floats]:
    first, counts, kept, below = successors
    scores, backoffs = np.empty(len(counts), np.float32), np.empty(len(first) - 1, np.float32)
    for context in range(len(backoffs)):
        total, held, unseen = 0.0, 0.0, 1.0
        for at in range(first[context], first[context + 1]):
            total += counts[at]
            held += kept[at] * counts[at] * ratios[min(counts[at], TALLIED - 1)]
            unseen -= kept[at] * below[at]
        if unseen < 1e-5:  # no word is left to give mass to
            total, unseen = held, 1.0
        elif total - held < 1e-9:  # nothing was discounted, and other words must stay possible
            total += 1
        backoffs[context] = backoff = (total - held) / total / unseen
        for at in range(first[context], first[context + 1]):
            own = counts[at] * ratios[min(counts[at], TALLIED - 1)] / total
            scores[at] = own if kept[at] else backoff * below[at]
    return scores, backoffs


class StupidBackoff(_Counted):
    """Relative frequencies (Brants et al. 2007). The search applies the constant penalty."""

    def weigh(self, order: int, successors: Successors) -> tuple[Floats, Floats]:
        first, counts = successors[:2]
        totals = np.add.reduceat(counts, first[:-1], dtype=np.int64)
        scores = counts / np.repeat(totals, np.diff(first))
        return scores.astype(np.float32), np.ones(len(totals), np.float32)


class LongestMatch(_Counted):
    """An n-gram's share of all n-grams of its order. The search lets only one order answer."""

    def weigh(self, order: int, successors: Successors) -> tuple[Floats, Floats]:
        scores = successors.counts / max(self.orders[order - 1].total, 1)
        return scores.astype(np.float32), np.ones(len(successors.first) - 1, np.float32)


METHODS: dict[str, type[KneserNey | Katz | StupidBackoff | LongestMatch]] = {
    "kneser-ney": KneserNey,
    "katz": Katz,
    "stupid-backoff": StupidBackoff,
    "longest-match": LongestMatch,
}
