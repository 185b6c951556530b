"""The one definition of a word.

No token spans white space, so training runs this once for each distinct chunk between spaces,
and typing remembers the chunks that it has seen.
"""

import functools
import unicodedata
from collections.abc import Iterator, Sequence
from operator import itemgetter

import regex

from foretype.recipe import Recipe
from foretype.text import tokens as t
from foretype.text.memo import Memo
from foretype.text.tokens import Token, fold, plain
from foretype.text.wordlists import stopwords

LONGEST_WORD = 64  # characters; anything longer is junk, and is never offered

# Scripts written without spaces. Each character, with its marks, is a token.
_UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ]&&\p{L}]"
_LETTER = rf"[\p{{L}}--{_UNSPACED}]"
_START = rf"[{_LETTER}\p{{N}}]"
# Marks belong to their letter: Hindi's vowel signs are marks.
_RUN = rf"{_START}[{_LETTER}\p{{N}}\p{{M}}]*+"
# Persian spells with the zero-width non-joiner, Indic scripts with the joiner.
_INVISIBLE = r"\u200c\u200d\xad"
_SPELLING = rf"{_RUN}(?:(?:['’](?={_LETTER})|[{_INVISIBLE}]++){_RUN})*+"

_DOMAINS = (
    "com|org|net|edu|gov|mil|info|biz|io|co|ly|tv|fm|uk|de|fi|fr|nl|ru|ca|au|eu|ch|se|dev|app"
)
_REST = rf"(?:[^\s\x00-\x20<>\"“”]*[{_LETTER}\p{{N}}/=])?"  # leaves the sentence its punctuation
_ADDRESS = (
    rf"(?<![a-zA-Z0-9])(?:(?i:[a-z]{{2,10}}://|www\.(?=[a-z0-9])|mailto:(?=\w)){_REST}"
    rf"|{_START}[{_START}\p{{M}}_.%+'’\-]{{0,63}}+@[\w\-]++(?:\.[\w\-]++)*+"
    rf"|(?:[a-zA-Z0-9][a-zA-Z0-9\-]{{0,62}}+\.){{1,6}}"
    rf"(?:(?:{_DOMAINS}|COM|ORG|NET)(?!\w)(?:[/?#:]{_REST})?|[a-z]{{2,12}}/{_REST})"
    r"|\d{1,3}(?:\.\d{1,3}){3}(?!\w))"
)
_HANDLE = rf"(?<!\w)@{_RUN}(?:_++(?:{_RUN})?)*+"
_HASHTAG = rf"(?<!\w)#{_RUN}(?:_++{_RUN})*+"
_EMOTICON = r"(?:[:;=][\-']?(?:[)(\]\[|*]|[DPpOo/](?![\w/]))|<3(?!\d)|\^_*\^|-_+-)"
# Marks that say more when the next word touches them: well-known, "Hello, 3.5, U.S.
_GLUED = rf"(?:[\-/\"“‘']{_START}|(?<=\d)[.,:]\d|(?<=(?<![\w'’])\p{{L}})\.\p{{L}})"
# The full stop of an abbreviation ends no sentence.
_ABBREVIATED = r"(?<=(?<![\w'’])(?:Mr|Mrs|Ms|Dr|St|vs|\p{L}\.\p{L}))\.(?!\.)"

_WORD = regex.compile(rf"[\p{{L}}\p{{N}}][\p{{L}}\p{{M}}\p{{N}}'’{_INVISIBLE}]*+")
_ENDS_UNSPACED = regex.compile(rf"{_UNSPACED}\p{{M}}*$", regex.V1)
_EIGHT_UNSPACED = regex.compile(rf"(?r)(?:{_UNSPACED}[^{_UNSPACED}]*+){{8}}$", regex.V1)
_IS_EMOTICON = regex.compile(_EMOTICON)
_digits = itemgetter(Token._fields.index("digits"))
_SAME_MARKS = str.maketrans("“”„«»‘–。！？，", '"""""\'—.!?,')
_KINDS = (
    dict.fromkeys(".!?؟।", t.ENDER)
    | dict.fromkeys("\"'([)]*¿¡", t.OPENER)
    | dict.fromkeys(["-", "—", "/", "‐", "‑", "‒", "+", "." + t.GLUE], t.JOINER)
)


class Tokeniser:
    """Splits and cleans text as a recipe says."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._stopwords = frozenset(stopwords(recipe.stopwords))
        self._no_marks = recipe.remove_punctuation or recipe.alphanumeric
        self._find = _pattern(
            recipe.placeholders or recipe.remove_links, recipe.tweet_tokens, recipe.alphanumeric
        ).findall
        self._known = Memo(self.token, 1 << 15, LONGEST_WORD).__getitem__
        self.chunk = Memo(self._chunk, 1 << 15, 32).__getitem__

    def split(self, text: str) -> list[str]:
        """The pieces of `text` that `token` takes, and a "\\n" for each line break."""
        return self._find(text, concurrent=False)  # else it gives up the GIL for each piece

    def token(self, piece: str) -> Token:
        if piece.isalpha() or _WORD.fullmatch(piece):
            return self._word(piece)
        recipe = self.recipe
        if piece[1:] == "." and piece[0].isalpha():  # an abbreviation's last letter and its stop
            return Token("" if self._no_marks else ".", ".", t.MARK, 0)
        if piece[0] == "#" and piece[1:2].isalnum():
            return self._word(piece)
        if recipe.tweet_tokens and _IS_EMOTICON.fullmatch(piece):
            return Token(piece.lower(), piece, t.MARK, 0)
        if piece[0].isalnum() or (piece[0] == "@" and piece[1:2].isalnum()):
            if piece[0] == "@" and recipe.tweet_tokens and not recipe.remove_links:
                return self._word(piece)
            return _placeholder("" if recipe.remove_links else t.LINK)
        return self._mark(piece)

    def tokens(self, line: str) -> list[Token]:
        """All of a line's tokens, those that cleaning drops (`word == ""`) included."""
        return self.mask_numbers([token for chunk in line.split() for token in self.chunk(chunk)])

    def words(self, line: str) -> Iterator[tuple[Token, bool]]:
        """Each token that cleaning keeps, and whether it stands where a sentence opens."""
        opens = True
        for token in self.tokens(line):
            if token.word:
                yield token, opens
            opens = t.opens_after(opens, token.kind)

    def mask_numbers(self, tokens: list[Token]) -> list[Token]:
        """`tokens` with a placeholder for each phone or card number."""
        if sum(map(_digits, tokens)) < t.LONG_NUMBER:
            return tokens
        digits = [*map(_digits, tokens)]
        kinds, ids = [token.kind for token in tokens], range(len(tokens))
        masked, at = [], 0
        while at < len(tokens):
            end = t.long_number_end(ids, at, len(ids), kinds, digits) if digits[at] else at
            masked.append(self.number if end > at else tokens[at])
            at = max(end, at + 1)
        return masked

    @property
    def number(self) -> Token:
        """What stands for a long digit string."""
        return _placeholder("" if self.recipe.remove_numbers else t.NUMBER)

    def _chunk(self, chunk: str) -> Sequence[Token]:
        return tuple(map(self._known, self.split(chunk)))

    def _word(self, piece: str) -> Token:
        if len(piece) > LONGEST_WORD:
            return _placeholder(t.JUNK)
        recipe, word = self.recipe, fold(piece)
        digits = 0 if piece.isalpha() else sum(map(str.isdigit, piece))
        dropped = word in self._stopwords or (digits and recipe.remove_numbers)
        written = plain(piece.lower() if recipe.lowercase else piece)
        fields = "" if dropped else word, written, t.WORD, digits * recipe.placeholders
        return tuple.__new__(Token, fields)

    def _mark(self, piece: str) -> Token:
        mark = piece[0].translate(_SAME_MARKS)
        if piece[1:2].isalnum():
            word = mark + t.GLUE
            kind = _KINDS.get(word, _KINDS.get(mark, t.MARK))
        elif piece.startswith(".."):
            word, kind = "…", t.MARK
        else:
            word = unicodedata.normalize("NFC", mark.replace("’", "'").lower())
            kind = _KINDS.get(word, t.MARK)
        return Token("" if self._no_marks else word, word, kind, 0)


def is_unspaced(word: str) -> bool:
    """Whether `word` ends in a script that puts no space after a word."""
    return bool(_ENDS_UNSPACED.search(word))


def last_tokens(text: str) -> str:
    """`text` from its eighth-last token, if it ends in a script that has no spaces to go by."""
    if text.isascii() or max(text[-8:]) < "\u0e00":  # Thai is the first such script
        return text
    found = _EIGHT_UNSPACED.search(text, len(text) - 48 if len(text) > 48 else 0)
    return text[found.start() :] if found else text


def _placeholder(word: str) -> Token:
    return Token(word, word, t.PLACEHOLDER, 0)


@functools.cache
def _pattern(links: bool, tweets: bool, alphanumeric: bool) -> "regex.Pattern[str]":
    """Each alternative captures the piece that stands for its token."""
    pieces = [
        # Most chunks are a plain word and a plain mark, for which the rest need not be tried.
        r'(\n|[A-Za-z]++(?=[,.!?;:")]*+(?:\s|$))|(?:[,!?")]|(?<=[a-z]{3})\.)(?=\n))',
        f"({_ADDRESS})" if links else "",
        f"({_HANDLE})" if links or tweets else "",
        f"({_HASHTAG}|{_EMOTICON})" if tweets else "",
        f"({_RUN})" if alphanumeric else f"({_SPELLING})",
        rf"({_UNSPACED}\p{{M}}*+)",
        rf"(?=({_GLUED})).",  # the mark and the letter after it, of which only the mark is used up
        rf"(?={_ABBREVIATED}).(?<=(..))",
        r"(\.{2,}+|!++|\?++|-++|\*++|(?=[\p{P}\p{S}])\X)",
    ]
    return regex.compile(f"(?|{'|'.join(filter(None, pieces))})", regex.V1)
