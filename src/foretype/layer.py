"""What the predictor asks of a layer. Each layer refines the answers of the one under it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from foretype.text.typed import Context


class Candidate(NamedTuple):
    probability: float
    word: str  # folded: the word's identity in every layer
    written: str  # as it is written in mid-sentence
    source: str  # the layer that gave most of the probability
    order: int  # length of the longest n-gram that matched; 0 if the word is unknown
    count: int | None  # type: ignore[assignment]


class Distribution(NamedTuple):
    known: NDArray[np.float32]  # by the n-gram model's word id; 0 for what is never offered
    others: dict[str, float]  # folded words that the n-gram model lacks


class Layer(Protocol):
    def best(self, context: Context, prefixes: tuple[str, ...], k: int) -> list[Candidate]:
        """Up to `k` words that may be offered and begin with one of `prefixes`, best first.

        The prefixes are folded, and none begins another. `("",)` asks for any word.
        """

    def score(self, context: Context, words: Sequence[str]) -> list[Candidate]:
        """One candidate for each folded word, in their order. An unknown word scores 0."""

    def distribution(self, context: Context) -> Distribution:
        """The probability of every word that may be offered. The caller may not change it."""
