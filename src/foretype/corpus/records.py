"""The text field of JSON Lines, or of one JSON document that holds a list of records."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from foretype.corpus.columns import SAMPLE, TEXT_NAMES, Column, choose_column, simplified
from foretype.corpus.kinds import NoText
from foretype.corpus.streams import read_whole
from foretype.errors import Error

LARGEST_DOCUMENT = 250 * 10**6  # characters; unlike JSON Lines, it must be held whole
Keys = tuple[str, ...]  # the way to a field, through nested objects

_DECODER = json.JSONDecoder(strict=False, parse_int=lambda _: 0)  # numbers are never read
_BETWEEN = re.compile(r"(?:[\0- ,]|//.*)*+")  # what may stand between records


def looks_like_records(head: str) -> bool:
    return bool(re.match(r'\ufeff?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:', head))


def record_texts(lines: Iterator[str], name: str, column: str | None) -> Iterator[str]:
    """Each string in the text field, whose name has dots if it is nested: `messages.content`."""
    try:
        records = _records(lines, name)
        head = list(itertools.islice(records, SAMPLE))
        fields: dict[Keys, list[str]] = {}
        spellings: dict[Keys, Keys] = {}
        for keys, text in _strings(head, ()):
            first = spellings.setdefault(tuple(map(simplified, keys)), keys)
            fields.setdefault(first, []).append(text)
        if not head:
            return
        if len(head) == 1 and column is None and not _holds_text(fields):
            raise NoText(name, "JSON with no list of texts", "Name its text with --column.")
        columns = [Column(".".join(keys), texts) for keys, texts in fields.items()]
        chosen = list(fields)[choose_column(columns, column, name)]
        for record in itertools.chain(head, records):
            yield from _follow(record, chosen)
    except RecursionError:
        raise Error(f"{name}: its JSON is nested too deeply to be text.") from None


def _holds_text(fields: dict[Keys, list[str]]) -> bool:
    """Whether a lone record is a text or a list of them, rather than some program's settings."""
    return any(
        not keys
        or simplified(keys[-1]) in TEXT_NAMES
        or sum(len(text.split()) > 2 for text in texts) > 1
        for keys, texts in fields.items()
    )


def _records(lines: Iterator[str], name: str) -> Iterator[Any]:
    one_a_line = False  # whether some line has been a record by itself
    for number, line in enumerate(lines, 1):
        try:
            try:
                values = list(_values(line))
                one_a_line = one_a_line or bool(values)
            except json.JSONDecodeError:
                if one_a_line or not line.lstrip().startswith(("[", "{")):
                    raise
                values = list(_values(_rest(itertools.chain([line], lines), name)))
        except json.JSONDecodeError as error:
            raise Error(
                f"{name}, line {number + error.lineno - 1}, column {error.colno}: "
                f"this is not JSON ({error.msg.removesuffix(' at')}). Mend or delete it."
            ) from error
        yield from values


def _values(text: str) -> Iterator[Any]:
    at = 0
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = _DECODER.raw_decode(text, at)
        yield from value if isinstance(value, list) else [value]


def _rest(lines: Iterable[str], name: str) -> str:
    return read_whole(lines, name, LARGEST_DOCUMENT, "Save it as JSON Lines, one record a line.")


def _strings(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    if isinstance(value, str):
        yield keys, value
    elif isinstance(value, list):
        for item in value[:SAMPLE]:
            yield from _strings(item, keys)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _strings(item, (*keys, key))


def _follow(value: Any, keys: Keys) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _follow(item, keys)
    elif not keys:
        if isinstance(value, str):
            yield value
    elif isinstance(value, dict):
        alike = (key for key in value if simplified(key) == simplified(keys[0]))
        yield from _follow(value.get(keys[0] if keys[0] in value else next(alike, "")), keys[1:])
