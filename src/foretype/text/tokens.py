"""What a token is, and the two rules that look across several of them."""

import unicodedata
from typing import Any, NamedTuple

from foretype.jit import helper

# The tokeniser splits "<" from what follows, so no text can be mistaken for one of these.
LINE_START, LINE_END, UNKNOWN = "<s>", "</s>", "<unk>"
LINK, NUMBER, JUNK = "<link>", "<number>", "<junk>"
# Ends a mark that the next word touches: the hyphen of "well-known", an opening quote.
GLUE = "‿"

# Kinds of token. A JOINER is a mark that may stand inside a phone number; an ENDER ends a
# sentence; an OPENER (a quote, a bracket) leaves it open whether a sentence is about to begin.
WORD, PLACEHOLDER, MARK, JOINER, OPENER, ENDER = range(6)

LONG_NUMBER = 7  # digits: the shortest phone numbers; years, prices and postcodes have fewer


class Token(NamedTuple):
    word: str  # folded, as models count it; empty if cleaning drops it
    written: str  # with its capitals
    kind: int
    digits: int


def plain(text: str) -> str:
    """One spelling for what looks alike: composed accents, straight apostrophes."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.replace("’", "'").replace("\xad", ""))


def fold(text: str) -> str:
    """The form that words are counted and matched by.

    Not `casefold`, which would make one word of "Maße" and "Masse". Greek's final sigma becomes
    the ordinary one, so that a typed prefix folds to a prefix of the folded word.
    """
    if text.isascii():
        return text.lower()
    return plain(plain(text).replace("İ", "i").lower().replace("ς", "σ"))


def is_word(token: str) -> bool:
    """Whether a folded token is a word, and not a mark or a placeholder."""
    return token[:1].isalnum() or (token[:1] in ("#", "@") and token[1:2].isalnum())


def spell(tokens: list[str] | tuple[str, ...]) -> str:
    """Folded tokens as a readable n-gram."""
    return " ".join(tokens).replace(f"{GLUE} ", "").replace(GLUE, "")


@helper
def opens_after(opens: bool, kind: int) -> bool:
    """Whether a word would open a sentence after a token of `kind`, given `opens` before it."""
    return kind == ENDER or (opens and kind >= JOINER)


@helper
def long_number_end(ids: Any, start: int, stop: int, kinds: Any, digits: Any) -> int:
    """Where the phone or card number that begins at `start` ends; `start` if none does.

    Such a number is a run of tokens with digits, spaced or joined by marks: `(555) 123-4567`.
    `ids[:stop]` index `kinds` and `digits`.
    """
    total, end = 0, start
    for at in range(start, stop):
        token = ids[at]
        if digits[token]:
            total += int(digits[token])
            end = at + 1
        elif at - end >= 2 or not (kinds[token] == JOINER or kinds[token] == OPENER):
            break
    return end if total >= LONG_NUMBER else start
