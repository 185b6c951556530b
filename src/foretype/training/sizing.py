"""Deciding a model's shape: how precisely it is stored, and how much of it fits."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.errors import Error
from foretype.ngram.layout import EXACT, Precision, Shape
from foretype.ngram.prune import MERITS
from foretype.ngram.vocabulary import Vocabulary
from foretype.ngram.writer import Header
from foretype.recipe import Recipe

ROOMY = 50_000_000  # a model that is pruned to fewer bytes has coarse scores, and no counts


class Sizer(NamedTuple):
    recipe: Recipe
    vocabulary: Vocabulary
    highest: list[int]  # count, for each order
    facts: dict[str, Any]

    def header(self, sizes: NDArray[np.int64], exact: bool = True) -> Header:
        """`sizes[level]` is its numbers of contexts and of n-grams."""
        recipe = self.recipe
        contexts, ngrams = sizes.reshape(-1, 2).T.tolist()
        if max(ngrams, default=0) >= 2**32:
            raise Error("One order has over four billion n-grams. Take part of it with --sample.")
        roomy = exact or (recipe.max_size or 0) >= ROOMY
        exponent, top = (6, 24) if recipe.method == "katz" else (5, 1)  # Katz's weights pass 1
        shape = Shape(
            contexts=[1, *contexts],
            ngrams=[len(self.vocabulary), *ngrams],
            count_bits=[count.bit_length() * roomy for count in self.highest],
            precision=EXACT if exact else Precision(exponent, 11 if roomy else 4, top),
            has_backoffs=recipe.has_probabilities,
        )
        return Header(recipe, self.vocabulary, shape, self.facts)

    def fits(self, header: Header) -> bool:
        return self.recipe.max_size is None or header.file_size() <= self.recipe.max_size

    def largest(self, histogram: NDArray[np.int64]) -> tuple[Header, int]:
        """The largest model that fits, and its least merit. See `steps.rate_shard`."""
        at_least = np.zeros((*histogram.shape[:2], MERITS + 1), np.int64)
        at_least[:, :, :MERITS] = np.cumsum(histogram[:, :, ::-1], axis=2)[:, :, ::-1]
        if self.fits(header := self.header(at_least[:, :, 1])):
            return header, 1

        def pruned(least: int) -> Header:
            return self.header(at_least[:, :, least], exact=False)

        least = bisect_left(range(MERITS + 1), True, 1, key=lambda n: self.fits(pruned(n)))
        if least > MERITS:
            size = pruned(MERITS).file_size()
            raise Error(f"max_size is too small: the words alone take {size:,} bytes.")
        return pruned(least), least
