"""A model as plain lists of n-grams, and back: for ARPA files, CSV tables and built-in English."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.files import PathLike
from foretype.jit import kernel
from foretype.ngram import layout as at
from foretype.ngram.layout import EXACT, Precision, Shape, read, read_score
from foretype.ngram.model import Model
from foretype.ngram.vocabulary import Vocabulary
from foretype.ngram.writer import Header, Ints, Rows, write_model
from foretype.recipe import Recipe
from foretype.text.tokens import is_word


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
    return Contexts(words, _scores(model.data, model.layout, length, at.BACKOFF)[:-1])


def ngrams_of(model: Model, order: int) -> Ngrams:
    """Order 1 has every token, also those that score 0."""
    depth = order - 1
    sizes = np.diff(_column(model, depth, at.FIRST_SUCCESSOR))
    last = _column(model, depth, at.WORD) if depth else np.arange(sizes[0], dtype=np.uint32)
    contexts = np.repeat(contexts_of(model, depth).words, sizes, axis=0)
    counts = (
        _column(model, depth, at.COUNT).view(np.int32) if model.shape.count_bits[depth] else None
    )
    scores = _scores(model.data, model.layout, depth, at.SCORE)
    return Ngrams(np.column_stack([contexts, last.view(np.int32)]), scores, counts)


def write_ngrams(
    path: PathLike,
    recipe: Recipe,
    vocabulary: Vocabulary,
    ngrams: Sequence[Ngrams],
    contexts: Sequence[Contexts],
    precision: Precision = EXACT,
) -> None:
    """Write a back-off model from distinct n-grams of each order from 1, in any sequence.

    `contexts` gives back-off weights for each length from 1; those that it leaves out are 1.
    """
    size = len(vocabulary)
    # Walk all lists down the trie together. A row's node is its context's row at this depth.
    lists = [one.words[:, :-1] for one in ngrams[1:]] + [one.words for one in contexts]
    nodes = [np.zeros(len(words), np.int64) for words in lists]
    unigrams = np.zeros(size, np.float32)
    unigrams[ngrams[0].words[:, 0]] = ngrams[0].score
    ids, one = np.arange(size, dtype=np.int32), np.zeros(1, np.int32)
    runs = [Rows(one, np.ones(1, np.float32), one + size, one, ids, unigrams, ids)]
    for depth in range(1, len(ngrams)):
        deep = [which for which, words in enumerate(lists) if words.shape[1] >= depth]
        keys = [nodes[which] * size + lists[which][:, -depth] for which in deep]
        distinct, inverse = np.unique(np.concatenate(keys), return_inverse=True)
        for which, part in zip(deep, np.split(inverse, np.cumsum([*map(len, keys)])), strict=False):
            nodes[which] = part
        children = np.bincount(distinct // size, minlength=len(runs[-1].backoff))
        runs[-1] = runs[-1]._replace(children=children.astype(np.int32))
        backoff = np.ones(len(distinct), np.float32)
        backoff[nodes[len(ngrams) - 2 + depth]] = contexts[depth - 1].backoff
        node, word = nodes[depth - 1], ngrams[depth].words[:, -1]
        order = np.argsort(node * size + word)
        successors = np.bincount(node, minlength=len(distinct)).astype(np.int32)
        first, word = (distinct % size).astype(np.int32), word[order]
        runs.append(
            Rows(first, backoff, successors, successors * 0, word, ngrams[depth].score[order], word)
        )
    sizes = [len(rows.backoff) for rows in runs], [len(rows.word) for rows in runs]
    shape = Shape(*sizes, [0] * len(runs), precision, has_backoffs=True)
    facts = {"vocabulary": sum(map(is_word, vocabulary.words)), "unigrams": size}
    write_model(path, Header(recipe, vocabulary, shape, facts), enumerate(runs))


def _column(model: Model, depth: int, field: int) -> NDArray[np.uint32]:
    return _integers(model.data, model.layout, depth, field)


@kernel
def _integers(data: Any, layout: Any, depth: int, field: int) -> NDArray[np.uint32]:
    values = np.empty(layout[depth, field, at.ROWS], np.uint32)
    for row in range(len(values)):
        values[row] = read(data, layout, depth, field, row)
    return values


@kernel
def _scores(data: Any, layout: Any, depth: int, field: int) -> NDArray[np.float32]:
    values = np.empty(layout[depth, field, at.ROWS], np.float32)
    for row in range(len(values)):
        values[row] = read_score(data, layout, depth, field, row)
    return values
