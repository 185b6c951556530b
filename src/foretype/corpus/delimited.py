"""The text column of CSV and TSV, as spreadsheets, R and people's own scripts write them."""

import contextlib
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from foretype.corpus.columns import SAMPLE, TEXT_NAMES, Column, choose_column, simplified
from foretype.corpus.streams import LONGEST_LINE
from foretype.errors import Error

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas are text
_HEADER_WITHIN = 30  # rows
_HEAD_SIZE = 1 << 21  # characters
# No heading is this long, or a sentence, a number or a date.
_DATA = re.compile(r".{60,}|(?:\S+ +){5}.*|[\W\d_]*\d[\W\d_TZ]*", re.DOTALL)


class _Row(NamedTuple):
    number: int  # of its first line
    line: str
    cells: list[str]


class _Layout(NamedTuple):
    separator: str
    width: int  # cells in a row
    header: list[str]  # empty if there is none
    first: int  # the line after the header
    rows: list[list[str]]  # the first ones below the header
    merit: tuple[float, ...]  # the separator with the greatest is taken


def table_texts(lines: Iterator[str], name: str, column: str | None, tabs: bool) -> Iterator[str]:
    """Each cell of the text column. `tabs` says that the file's name promises them."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    head = _head(lines)
    separators = "\t" * tabs + _SEPARATORS + _NO_SEPARATOR
    if head and (declared := re.fullmatch(r'"?sep=([^"])"?\1*', head[0], re.IGNORECASE)):
        head[0], separators = "", declared[1]
    wanted = TEXT_NAMES if column is None else frozenset([simplified(column)])
    layouts = [_layout(head, separator, wanted) for separator in dict.fromkeys(separators)]
    layout = max(layouts, key=lambda layout: layout.merit)
    if not layout.rows:
        return
    names = [*layout.header, *[""] * layout.width][: layout.width]
    columns = [
        Column(heading.strip(), [row[at] for row in layout.rows if at < len(row)])
        for at, heading in enumerate(names)
    ]
    at = choose_column(columns, column, name)
    last = at == layout.width - 1
    below = itertools.chain([""] * (layout.first - 1), head[layout.first - 1 :], lines)
    for number, line, cells in _rows(below, layout.separator, layout.width):
        if any(cells[layout.width :]):
            if not last:
                raise Error(
                    f"{name}, line {number}: {len(cells)} cells in a table of {layout.width}. "
                    f"Put quotes around text that holds {layout.separator!r}."
                )
            # The text's own separators, which nobody quoted.
            before = at + "".join(cells[:at]).count(layout.separator)
            yield line.split(layout.separator, before)[-1]
        elif at < len(cells) and cells != layout.header:  # files are often joined end to end
            yield cells[at]


def has_column(text: str, column: str) -> bool:
    """Whether `text` starts as a table with that column would."""
    lines = text.lstrip("\ufeff").splitlines()[:_HEADER_WITHIN]
    if column.isdecimal():
        return sum("\t" in line for line in lines) > len(lines) / 2
    rows = (re.split(f"[{_SEPARATORS}]", line.replace('"', "")) for line in lines)
    return any(len(cells) > 1 and simplified(column) in map(simplified, cells) for cells in rows)


def _head(lines: Iterator[str]) -> list[str]:
    """The lines of the first rows. It stops outside quotes, unless that is very far on."""
    head, rows, size, quotes = [], 0, 0, 0
    for line in lines:
        head.append(line)
        size, quotes = size + len(line) + 1, quotes + line.count('"')
        whole = quotes % 2 == 0
        rows += whole
        if rows == SAMPLE or size > _HEAD_SIZE * (1 if whole else 8):
            break
    return head


def _rows(lines: Iterable[str], separator: str, width: int = 0) -> Iterator[_Row]:
    """The rows that aren't empty.

    Many files quote nothing, and there a cell that opens with a quotation mark would swallow the
    lines after it. So where quoting makes no row of the table's `width`, lines are read singly.
    """
    taken: list[str] = []

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line + "\n"

    reader, number = _reader(feed(), separator), 1
    careless = False  # whether the file has shown that it quotes nothing
    while True:
        try:
            rows = [next(reader)]
            if len(taken) > 1 and width:
                each_fits = careless and all(line.count(separator) >= width - 1 for line in taken)
                if each_fits or any(rows[0][width:]):
                    raise csv.Error
        except StopIteration:
            return
        except csv.Error:
            rows, careless = [_single(line, separator) for line in taken], True
        for at, cells in enumerate(rows):
            if any(cells):
                yield _Row(number + at, taken[at], cells)
        number += len(taken)
        taken.clear()


def _reader(lines: Iterable[str], separator: str, **dialect: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True, **dialect)  # type: ignore[arg-type]


def _single(line: str, separator: str) -> list[str]:
    for dialect in ({}, {"escapechar": "\\"}):  # databases write a quote inside quotes as \"
        with contextlib.suppress(csv.Error):
            return next(_reader([line], separator, **dialect))
    # Cells that are quoted in full still count as quoted.
    mark = re.escape(separator)
    in_quotes = rf'"((?:(?!{mark} *+").)*?)" *+(?={mark}|$)'
    cells = re.findall(rf"(?:^|{mark}) *+(?:{in_quotes}|([^{mark}]*))", line)
    return [quoted or bare for quoted, bare in cells]


def _layout(head: list[str], separator: str, wanted: frozenset[str]) -> _Layout:
    """How the table looks if `separator` is the right one."""
    numbered = list(_rows(head, separator))
    rows = [row.cells for row in numbered]
    if not rows:
        return _Layout(separator, 0, [], 1, [], ())
    at = _header(numbered, wanted)
    header = [] if at is None else rows[at]
    body = rows if at is None else rows[at + 1 :]
    widths = Counter(map(len, body or rows))
    width, alike = max(widths.items(), key=lambda item: (item[1], item[0]))
    if header and alike == len(body) and width == len(header) + 1 and _numbered(body):
        header = ["", *header]  # R gives its row names no heading
    width = len(header) or width
    fitting = widths[width] / widths.total()
    named = any(simplified(cell) in wanted for cell in header)
    # Sentences have commas too, but not the same number each, unless a header says so.
    credible = width > 1 and (fitting > 0.8 or (header != [] and not any(map(_is_long, header))))
    merit = (named and width > 1, separator == _NO_SEPARATOR and named, credible, fitting)
    if width == 1 and separator != _NO_SEPARATOR:
        merit = (False, False, False, -1)
    first = 1 if at is None else numbered[at + 1].number if body else len(head) + 1
    return _Layout(separator, width, header, first, body, merit)


def _is_long(heading: str) -> bool:
    return len(heading.split()) > 2


def _numbered(rows: list[list[str]]) -> bool:
    return all(cells[0].isdigit() for cells in rows)


def _header(numbered: list[_Row], wanted: frozenset[str]) -> int | None:
    """Which row is the header. Titles and export details may stand above it."""
    rows = [row.cells for row in numbered]
    uses = Counter(item for cells in set(map(tuple, rows)) for item in enumerate(cells))
    # pandas leaves the heading of its index empty
    filled = [1 + sum(1 for cell in cells[1:] if cell.strip()) for cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    top = range(min(len(rows), _HEADER_WITHIN))

    def own_cells(at: int) -> list[str]:
        """Headings don't come again below."""
        return [cell.strip() for to, cell in enumerate(rows[at]) if uses[to, cell] == 1]

    def all_headings(at: int) -> bool:
        cells = [cell.strip() for cell in rows[at] if cell.strip()]
        return set(cells) <= set(own_cells(at)) and not any(map(_DATA.fullmatch, cells))

    full = next((at for at in top if filled[at] >= usual), 0)
    if full and numbered[full].number > numbered[full - 1].number + 1 and all_headings(full):
        return full  # an empty row parts the table from what is above
    named = [
        at
        for at in top
        if wanted.intersection(map(simplified, own_cells(at))) and (at == 0 or all_headings(at))
    ]
    if named:
        return max(named, key=lambda at: min(filled[at], usual))
    if usual == 1:  # a lone column's first cell is as likely to be text, unless it is one word
        return 0 if rows[0][0].strip().isidentifier() and len(rows) > 1 else None
    return full if all_headings(full) else None
