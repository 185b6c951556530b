"""Capitals: giving a word those that its place, or the typed letters, call for."""

import functools
from collections.abc import Callable
from pathlib import Path


@functools.cache
def english_capitals() -> frozenset[str]:
    """The words that built-in English writes with capitals, so written."""
    path = Path(__file__).parents[1] / "data" / "capitals.txt"
    return frozenset(path.read_text(encoding="utf-8").split())


def capitalise(word: str) -> str:
    """`word` as it opens a sentence. One with capitals of its own (eBird) keeps them."""
    return word[0].title() + word[1:] if word.islower() else word


def uncapitalise(word: str) -> str:
    """`word` without the capital that opening a sentence would explain."""
    lower = word.lower()
    return lower if capitalise(lower) == word else word


def styler(typed: str) -> Callable[[str], str] | None:
    """How to write a word that completes `typed`; None if it stays as the model writes it."""
    case: Callable[[str], str] | None = None
    if typed.isupper() and sum(map(str.isupper, typed)) > 1:
        case = str.upper
    elif any(map(str.isupper, typed[1:])):  # the typist means these: McD, iPh

        def case(word: str) -> str:
            matches = word[: len(typed)].lower() == typed.lower()
            return typed + word[len(typed) :] if matches else word

    elif typed[:1].isupper():
        case = capitalise
    if "’" not in typed:
        return case
    return lambda word: case(word.replace("'", "’")) if case else word.replace("'", "’")
