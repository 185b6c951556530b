"""What is being typed: the word that is begun, and the context before it."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from foretype.recipe import MAX_ORDER
from foretype.text import tokens as t
from foretype.text.case import styler
from foretype.text.memo import Memo
from foretype.text.tokeniser import LONGEST_WORD, Tokeniser, last_tokens

REACH = 400  # characters before the word in which its n-gram context is sought
# Tokenised with one more letter, a text ends in the word that is being typed, even if that is
# empty or stops at an apostrophe. So typing needs no second definition of a word.
_NEXT = "q"


class Context(NamedTuple):
    """All that comes before a word."""

    text: str  # text[:start] is what comes before. It may be megabytes: slice only its end
    start: int
    words: tuple[str, ...]  # the line's last tokens, cleaned and folded; LINE_START may be first
    opens: bool  # whether the word opens a sentence


NOWHERE = Context("", 0, (), False)  # nothing is known of what comes before


class Begun(NamedTuple):
    """The part of a word that has been typed; it may be empty."""

    typed: str
    prefixes: tuple[str, ...]  # `typed`, folded; none in a link or junk, which nothing completes
    style: Callable[[str], str] | None  # gives a word the capitals and apostrophe of `typed`


class Reader:
    """Reads the end of a text, in a time that does not depend on its length."""

    def __init__(self, tokeniser: Tokeniser) -> None:
        self.tokeniser = tokeniser
        self._begun = Memo(self._read_begun, 1 << 15, LONGEST_WORD).__getitem__
        self._before = functools.lru_cache(256)(self._read_before)

    def read(self, text: str) -> tuple[Context, Begun]:
        begun = self._begun((text[-2 * LONGEST_WORD :] + _NEXT).rsplit(None, 1)[-1])
        start = len(text) - len(begun.typed)
        words, opens = self._before(text[start - REACH if start > REACH else 0 : start])
        return tuple.__new__(Context, (text, start, words, opens)), begun

    def _read_begun(self, chunk: str) -> Begun:
        piece = self.tokeniser.split(last_tokens(chunk))[-1]
        if self.tokeniser.token(piece).kind != t.WORD:
            return Begun("", (), None)
        typed = piece[: -len(_NEXT)]
        return Begun(typed, (t.fold(typed),), styler(typed))

    def _read_before(self, text: str) -> tuple[tuple[str, ...], bool]:
        tokeniser = self.tokeniser
        line = text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]
        chunks = (last_tokens(line) + _NEXT).split()
        tokens, kept = [*tokeniser.chunk(chunks.pop())[:-1]], 0
        # Go back until there is a whole context, not counting what may be part of a number.
        while chunks and kept < MAX_ORDER - 1:
            if earlier := tokeniser.chunk(chunks.pop()):
                tokens[:0] = earlier
                word, _, kind, digits = earlier[0]
                if word and kind <= t.MARK and not digits:
                    kept += 1
        opens = not chunks and len(line) < REACH
        fresh = [t.LINE_START] if tokeniser.recipe.line_markers else []
        words = fresh.copy() if opens else []
        restarts = tokeniser.recipe.split_sentences
        for word, _, kind, _ in tokeniser.mask_numbers(tokens):
            if word:
                words.append(word)
            opens = kind != t.WORD and t.opens_after(opens, kind)
            if restarts and kind == t.ENDER:
                words = fresh.copy()
        return tuple(words[1 - MAX_ORDER :]), opens
