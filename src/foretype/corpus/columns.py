"""Which column of a table, or field of a record, holds the text."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex

from foretype.corpus.kinds import NoText
from foretype.errors import Error

SAMPLE = 1000  # records that the choice rests on
TEXT_NAMES = frozenset(
    ["text", "fulltext", "body", "message", "content", "tweet", "comment", "review", "sentence"]
)
# Letters between spaces, or two characters of a script that is written without spaces.
_WORD = regex.compile(
    r"[\p{Line_Break=Ideographic}\p{Line_Break=Complex_Context}]{2}"
    r"|(?<!\S)\p{P}*+\p{L}[\p{L}\p{M}'’\-]{0,30}+\p{P}*+(?!\S)"
)


class Column(NamedTuple):
    name: str  # "" in a table without a header
    values: list[str]  # in the first records


@functools.lru_cache(1024)
def simplified(name: str) -> str:
    """A column's name, however it is cased and spaced: `Full Text` is `full_text`."""
    return regex.sub(r"[\s_\-\0]|\p{M}", "", unicodedata.normalize("NFKD", name).casefold())


def choose_column(columns: Sequence[Column], wanted: str | None, source: str) -> int:
    """The index of the `wanted` column (a name, or a number from 1), or else the obvious one."""
    names = [simplified(column.name) for column in columns]
    if wanted is None:
        return _obvious(columns, names, source)
    exact = [at for at, column in enumerate(columns) if column.name == wanted]
    found = exact or [at for at, name in enumerate(names) if name == simplified(wanted)]
    if not found and wanted.isdecimal() and len(wanted) < 9 and 0 < int(wanted) <= len(columns):
        found = [int(wanted) - 1]
    if len(found) == 1:
        return found[0]
    problem = f"{len(found)} columns named" if found else "no column"
    raise Error(f"{source} has {problem} {wanted!r}. {_advice(columns)}")


def _obvious(columns: Sequence[Column], names: list[str], source: str) -> int:
    if len(columns) == 1:
        return 0
    if names.count("text") == 1:
        return names.index("text")
    named = {at for at, name in enumerate(names) if name.rpartition(".")[2] in TEXT_NAMES}
    words = {}  # of each column that may be the text
    for at, column in enumerate(columns):
        values = [value[:300] for value in column.values[:200] if value.strip()]
        joined = " ".join(values)
        count = len(_WORD.findall(joined))
        # People's names have fewer words than this, and dates have more numbers.
        if count > max(2.5 * len(values), 0.6 * len(joined.split())) or (count and at in named):
            words[at] = count
    if not words:
        raise NoText(source, "a table with no clear text column", _advice(columns))
    rivals = sorted(words, key=lambda at: -words[at])
    # A message's body is the text, although its subject is prose too.
    if len(rivals) == 1 or (rivals[0] in named and words[rivals[0]] >= 4 * words[rivals[1]]):
        return rivals[0]
    raise Error(f"{source}: more than one column may hold the text. {_advice(columns)}")


def _advice(columns: Sequence[Column]) -> str:
    shown = [
        repr(column.name[:40]) if column.name else f"{at} ({''.join(column.values[:1])[:20]!r})"
        for at, column in enumerate(columns[:50], 1)
    ]
    return f"Choose one with --column, by name or number: {', '.join(shown)}."
