"""A model as plain lists of n-grams, and back: for ARPA files, CSV tables and built-in English."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.files import PathLike
from foretype.jit import helper, kernel
from foretype.ngram import layout as at
from foretype.ngram import search
from foretype.ngram.layout import EXACT, Precision, Shape, read, read_score
from foretype.ngram.model import Model
from foretype.ngram.ranking import rank_rows
from foretype.ngram.vocabulary import Vocabulary
from foretype.ngram.writer import Header, Ints, Rows, write_model
from foretype.recipe import Recipe
from foretype.text.tokens import is_word

_follow, _look_up = helper(search.follow), helper(search.look_up)


class Ngrams(NamedTuple):
    """The n-grams of one order."""

    words: Ints  # a row of word ids for each, earliest first
    score: NDArray[np.float32]
    counts: Ints | None = None


class Contexts(NamedTuple):
    """The contexts of one length."""

    words: Ints
    backoff: NDArray[np.float32]


def contexts_of(model: Model, length: int) -> Contexts:
    words = np.empty((1, 0), np.int32)
    for depth in range(1, length + 1):
        parents = np.repeat(words, np.diff(_column(model, depth - 1, at.FIRST_CHILD)), axis=0)
        words = np.column_stack(
            [_column(model, depth, at.CONTEXT_WORD)[:-1].view(np.int32), parents]
        )
    return Contexts(words, _column(model, length, at.BACKOFF)[:-1])


def ngrams_of(model: Model, order: int) -> Ngrams:
    """Order 1 has every token, also those that score 0."""
    depth = order - 1
    sizes = np.diff(_column(model, depth, at.FIRST_SUCCESSOR))
    last = _column(model, depth, at.WORD) if depth else np.arange(sizes[0], dtype=np.uint32)
    contexts = np.repeat(contexts_of(model, depth).words, sizes, axis=0)
    counts = (
        _column(model, depth, at.COUNT).view(np.int32) if model.shape.count_bits[depth] else None
    )
    scores = _column(model, depth, at.SCORE)
    return Ngrams(np.column_stack([contexts, last.view(np.int32)]), scores, counts)


def scores_of(model: Model, words: Ints) -> NDArray[np.float32]:
    """The probability of each row's last word after the others, backing off where it must."""
    steps = words.shape[1]
    room = np.ones(steps), np.empty(steps, search.PATH), np.empty(1, search.HIT)
    return _look_up_rows(model.data, model.layout, np.ascontiguousarray(words, np.int32), *room)


def write_ngrams(
    path: PathLike,
    recipe: Recipe,
    vocabulary: Vocabulary,
    ngrams: Sequence[Ngrams],
    contexts: Sequence[Contexts],
    precision: Precision = EXACT,
) -> None:
    """Write a back-off model from n-grams of each order from 1, in any sequence.

    The scores of an n-gram that is given twice add up. `contexts` gives back-off weights for each
    length from 1; those that it leaves out are 1.
    """
    size = len(vocabulary)
    # From the longest contexts down: each needs a parent, itself less its earliest word.
    runs: list[Rows] = []
    longer = np.empty((0, len(ngrams)), np.int32)
    for depth in range(len(ngrams) - 1, 0, -1):
        table, weights = ngrams[depth], contexts[depth - 1]
        longer, ranks = rank_rows(table.words[:, -2::-1], weights.words[:, ::-1], longer[:, :-1])
        nodes = np.split(ranks, np.cumsum([len(table.words), len(weights.words)]))
        runs.insert(0, _rows(longer[:, -1].copy(), table, weights, *nodes))
    ids, one = np.arange(size, dtype=np.int32), np.ones(1, np.int32)
    unigrams = _summed(ngrams[0].words[:, 0], ngrams[0].score, size)
    children, backoff = one * len(longer), np.ones(1, np.float32)
    runs.insert(0, Rows(one * 0, backoff, one * size, children, ids, unigrams, ids))
    sizes = [len(rows.backoff) for rows in runs], [len(rows.word) for rows in runs]
    shape = Shape(*sizes, [0] * len(runs), precision, has_backoffs=True)
    facts = {"vocabulary": sum(map(is_word, vocabulary.words)), "unigrams": size}
    write_model(path, Header(recipe, vocabulary, shape, facts), enumerate(runs))


def _rows(
    earliest: Ints, table: Ngrams, weights: Contexts, owners: Ints, weighed: Ints, parents: Ints
) -> Rows:
    """One depth of the trie. The last three are the contexts that each list's rows belong to."""
    backoff = np.ones(len(earliest), np.float32)
    backoff[weighed] = weights.backoff
    pairs, ranks = rank_rows(np.column_stack([owners, table.words[:, -1]]))
    successors, children = _tally(pairs[:, 0], len(earliest)), _tally(parents, len(earliest))
    word, score = pairs[:, 1].copy(), _summed(ranks, table.score, len(pairs))
    return Rows(earliest, backoff, successors, children, word, score, word)


@kernel
def _summed(rows: Any, scores: Any, size: int) -> NDArray[np.float32]:
    sums = np.zeros(size, np.float32)
    for given in range(len(rows)):
        sums[rows[given]] = min(sums[rows[given]] + scores[given], 1)
    return sums


@kernel
def _tally(rows: Any, size: int) -> Ints:
    """`np.bincount`, without its copies in 64 bits."""
    counts = np.zeros(size, np.int32)
    for row in rows:
        counts[row] += 1
    return counts


def _column(model: Model, depth: int, field: int) -> NDArray[Any]:
    is_score = field in (at.SCORE, at.BACKOFF)
    values = np.empty(model.layout[depth, field, at.ROWS], np.float32 if is_score else np.uint32)
    _unpack(model.data, model.layout, depth, field, is_score, values)
    return values


@kernel
def _unpack(data: Any, layout: Any, depth: int, field: int, is_score: bool, values: Any) -> None:
    for row in range(len(values)):
        if is_score:
            values[row] = read_score(data, layout, depth, field, row)
        else:
            values[row] = read(data, layout, depth, field, row)


@kernel
def _look_up_rows(
    data: Any, layout: Any, words: Any, penalties: Any, path: Any, hit: Any
) -> NDArray[np.float32]:
    scores = np.empty(len(words), np.float32)
    for row in range(len(words)):
        for step in path:
            step["first"] = step["end"] = 0
        hit[0]["score"] = 0
        _follow(data, layout, penalties, path, words[row, :-1][::-1])
        _look_up(data, layout, path, words[row, -1:], hit)
        scores[row] = hit[0]["score"]
    return scores
