"""How learned text is written down: its tokens, with spaces between them."""

import functools

from foretype.recipe import Recipe
from foretype.text.tokeniser import Tokeniser
from foretype.text.tokens import LINE_START, UNKNOWN, WORD, fold

OPENS = "^"  # before a word that opens a sentence, whose capital may mean nothing


@functools.cache
def tokeniser() -> Tokeniser:
    """A store serves any model, so it does not clean text by any one model's recipe."""
    return Tokeniser(Recipe())


def passage(text: str) -> str:
    """Links, addresses and long numbers are placeholders here. It is "" if there is no word."""
    pieces, any_word = [], False
    for line in text.splitlines():
        if tokens := [*tokeniser().words(line)]:
            any_word = any_word or any(token.kind == WORD for token, _ in tokens)
            pieces.append(LINE_START)
            pieces += [
                OPENS + t.written if opens and t.kind == WORD else t.written for t, opens in tokens
            ]
    return " ".join(pieces) if any_word else ""


def parse(piece: str) -> tuple[str, bool]:
    """A passage's piece as it was written, and whether it opened a sentence."""
    opens = piece[0] == OPENS and piece[1:2].isalnum()
    return piece[opens:], opens


def without(word: str, passage: str) -> str:
    """`passage` with a gap wherever it had a folded word, or its possessive."""
    if word not in fold(passage):
        return passage
    forms = word, f"{word}'s"
    return " ".join(UNKNOWN if fold(parse(one)[0]) in forms else one for one in passage.split())
