"""A model's n-grams as one CSV table, most frequent first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from foretype.files import PathLike, check_output
from foretype.jit import helper, kernel
from foretype.ngram.model import Model
from foretype.ngram.printing import (
    Texts,
    printed,
    put_byte,
    put_decimal,
    put_integer,
    put_words,
    writing,
)
from foretype.ngram.ranking import rank_rows
from foretype.ngram.tables import Ngrams, ngrams_of, scores_of
from foretype.progress import Progress, silent
from foretype.text.tokens import GLUE, LINE_END, LINE_START

_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # a spreadsheet runs a cell that starts so
_QUOTE, _COMMA, _SPACE, _LF, _E, _MINUS = b'", \ne-'


def export_frequencies(model: Model, output: PathLike, progress: Progress = silent) -> None:
    check_output(output, [model.path])
    size, top = len(model.vocabulary), model.recipe.order
    # Ids of `texts`: each word, then each word as it opens a cell, then nothing, to pad rows.
    cells = [_cell(model.vocabulary.written(word)) for word in range(size)]
    texts = Texts.of([*cells, *("'" * cell.startswith(_FORMULA) + cell for cell in cells), ""])
    tables = []
    for order in filter(model.recipe.keeps, range(1, top + 1)):
        progress("Sorting", (order - 1) / top)
        words, score, counts = table = _alphabetical(ngrams_of(model, order))
        counts = np.zeros(len(words), np.int32) if counts is None else counts
        frequency = counts if any(model.shape.count_bits) else _joint_scores(model, table)
        if not model.recipe.line_markers:  # a line's end still has its place in the vocabulary
            frequency = frequency * (words[:, 0] != model.vocabulary.id(LINE_END))
        padded = np.pad(words, [(0, 0), (0, top - order)], constant_values=2 * size)
        padded[:, 0] += size
        tables.append((frequency, padded, np.full(len(words), order, np.int8), counts, score))
    frequency, *columns = map(np.concatenate, zip(*tables, strict=True))
    del tables
    rows = np.argsort(-frequency, kind="stable")[: np.count_nonzero(frequency)]
    columns = [column.take(rows, axis=0) for column in columns]
    progress("Writing", 0)
    with writing(output) as file:
        # Excel reads UTF-8 only after a byte-order mark.
        score_name = "probability" if model.recipe.has_probabilities else "score"
        file.write(f"ngram,order,count,{score_name}\n".encode("utf-8-sig"))
        file.writelines(printed(_print_rows, texts, *columns))


def _cell(token: str) -> str:
    return (token.removesuffix(GLUE) if token[1:].endswith(GLUE) else f"{token} ").replace(
        '"', '""'
    )


def _alphabetical(table: Ngrams) -> Ngrams:
    words, ranks = rank_rows(table.words)
    rows = np.empty(len(ranks), np.intp)
    rows[ranks] = np.arange(len(ranks))
    return Ngrams(words, table.score[rows], None if table.counts is None else table.counts[rows])


def _joint_scores(model: Model, table: Ngrams) -> NDArray[np.float64]:
    """How likely each whole n-gram is, by the chain rule: the guide where counts weren't kept."""
    joint = table.score.astype(np.float64)
    for length in range(1, table.words.shape[1]):
        words = table.words[:, :length]
        if length == 1:  # no model predicts a line's start, but there is one for each end
            start, end = map(model.vocabulary.id, (LINE_START, LINE_END))
            words = np.where(words == start, end, words)
        joint *= scores_of(model, words)
    joint[(joint == 0) & (table.score > 0)] = 1e-300  # last, but still listed
    return joint


@helper
def _put_scientific(out: Any, at: int, value: float) -> int:
    power = 0
    while 0 < value < 1:
        value, power = value * 10, power + 1
    at = put_decimal(out, at, value)
    return put_integer(out, put_byte(out, put_byte(out, at, _E), _MINUS), power, 2) if power else at


@kernel
def _print_rows(
    out: Any, text: Any, starts: Any, words: Any, orders: Any, counts: Any, score: Any
) -> int:
    at = 0
    for row in range(len(words)):
        at = put_words(out, put_byte(out, at, _QUOTE), text, starts, words[row])
        at = put_byte(out, put_byte(out, at - (out[at - 1] == _SPACE), _QUOTE), _COMMA)
        at = put_byte(out, put_integer(out, at, int(orders[row]), 1), _COMMA)
        if counts[row]:
            at = put_integer(out, at, int(counts[row]), 1)
        at = _put_scientific(out, put_byte(out, at, _COMMA), np.float64(score[row]))
        at = put_byte(out, at, _LF)
    return at
