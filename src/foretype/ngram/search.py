"""Exact search in a model's tables. These functions run compiled, or in the interpreter."""

from typing import Any

import numpy as np

from foretype.jit import helper
from foretype.ngram.layout import (
    BACKOFF,
    CONTEXT_WORD,
    COUNT,
    FIRST_CHILD,
    FIRST_SUCCESSOR,
    PEAK,
    ROWS,
    SCORE,
    TIER_BITS,
    TIERS,
    WORD,
    read,
    read_score,
    read_word,
)

# A path has one entry for each depth: the rows of the matching context's successors (none, if
# no context matches), and the product of the back-off weights of the longer contexts.
PATH = np.dtype([("first", np.int64), ("end", np.int64), ("weight", np.float64)])
HIT = np.dtype(
    [("score", np.float64), ("word", np.int64), ("order", np.int64), ("count", np.int64)]
)


@helper
def _seek(data: Any, layout: Any, depth: int, field: int, low: int, high: int, word: int) -> int:
    """The first row from `low` to `high` whose word is `word` or later."""
    if depth == 0:
        return min(max(word, low), high)
    while low < high:
        middle = (low + high) >> 1
        if read(data, layout, depth, field, middle) < word:
            low = middle + 1
        else:
            high = middle
    return low


def follow(data: Any, layout: Any, penalties: Any, path: Any, context: Any) -> None:
    """Fill a zeroed `path` for `context`: word ids, the latest first, -1 for an unknown word.

    `penalties[depth]` is what backing off from that depth costs, whether or not it matches.
    """
    node, length = 0, min(len(context) + 1, len(path))
    for depth in range(length):
        if depth and node >= 0:
            low = read(data, layout, depth - 1, FIRST_CHILD, node)
            high = read(data, layout, depth - 1, FIRST_CHILD, node + 1)
            word = context[depth - 1]
            node = _seek(data, layout, depth, CONTEXT_WORD, low, high, word)
            if node >= high or read(data, layout, depth, CONTEXT_WORD, node) != word:
                node = -1
        step = path[depth]
        step["weight"] = penalties[depth]
        if node >= 0:
            end = read(data, layout, depth, FIRST_SUCCESSOR, node + 1)
            step["end"] = min(end, layout[depth, WORD, ROWS])
            step["first"] = read(data, layout, depth, FIRST_SUCCESSOR, node)
            step["weight"] *= read_score(data, layout, depth, BACKOFF, node)
    product = 1.0
    for depth in range(length - 1, -1, -1):
        own = path[depth]["weight"]
        path[depth]["weight"] = product
        product *= own


@helper
def _longest(data: Any, layout: Any, path: Any, word: int, shortest: int) -> tuple[int, int]:
    """The depth and row of the longest context, down to `shortest`, that has `word`; or -1."""
    for depth in range(len(path) - 1, shortest - 1, -1):
        end = path[depth]["end"]
        row = _seek(data, layout, depth, WORD, path[depth]["first"], end, word)
        if row < end and read_word(data, layout, depth, row) == word:
            return depth, row
    return -1, 0


@helper
def _insert(hits: Any, found: int, score: float, word: int, order: int, count: int) -> int:
    """Put a hit in its place among the `found` best. Ties go to the lower word id."""
    at = min(found, len(hits) - 1)
    while at and (
        score > hits[at - 1]["score"]
        or (score == hits[at - 1]["score"] and word < hits[at - 1]["word"])
    ):
        hits[at] = hits[at - 1]
        at -= 1
    hit = hits[at]
    hit["score"], hit["word"], hit["order"], hit["count"] = score, word, order, count
    return min(found + 1, len(hits))


def top(data: Any, layout: Any, hidden: Any, path: Any, spans: Any, hits: Any, alone: bool) -> int:
    """Fill `hits` with the best words whose ids lie in `spans`; return how many there are.

    Branch and bound, longest context first: a run of successors is skipped if its peak can't
    beat the worst hit so far. With `alone`, only the longest context that has a hit answers.
    """
    found, floor, floor_word = 0, 0.0, -1
    for depth in range(len(path) - 1, -1, -1):
        first, last, weight = path[depth]["first"], path[depth]["end"], path[depth]["weight"]
        for span in range(len(spans)):
            row = _seek(data, layout, depth, WORD, first, last, spans[span, 0])
            end = _seek(data, layout, depth, WORD, row, last, spans[span, 1])
            while row < end:
                tier = 0
                while tier < TIERS and row & ((1 << TIER_BITS * (tier + 1)) - 1) == 0:
                    tier += 1
                while tier >= 0:  # from the longest run that starts here, down to this one row
                    field = PEAK + tier - 1 if tier else SCORE
                    score = weight * read_score(data, layout, depth, field, row >> TIER_BITS * tier)
                    if score < floor or (
                        score == floor and read_word(data, layout, depth, row) > floor_word
                    ):
                        break
                    tier -= 1
                if tier >= 0:
                    row += 1 << TIER_BITS * tier
                    continue
                word = read_word(data, layout, depth, row)
                # A longer context's score for the word stands, even where it is lower.
                if not hidden[word] and _longest(data, layout, path, word, depth + 1)[0] < 0:
                    count = read(data, layout, depth, COUNT, row)
                    found = _insert(hits, found, score, word, depth + 1, count)
                    if found == len(hits):
                        floor, floor_word = hits[found - 1]["score"], hits[found - 1]["word"]
                row += 1
        if alone and found:
            break
    return found


def look_up(data: Any, layout: Any, path: Any, words: Any, hits: Any) -> None:
    """Fill zeroed `hits` for the given word ids; those of unknown words (-1) stay zero."""
    for at in range(len(words)):
        depth, row = _longest(data, layout, path, words[at], 0)
        if depth >= 0:
            hit = hits[at]
            hit["score"] = path[depth]["weight"] * read_score(data, layout, depth, SCORE, row)
            hit["word"], hit["order"] = words[at], depth + 1
            hit["count"] = read(data, layout, depth, COUNT, row)


def overlay(data: Any, layout: Any, path: Any, scores: Any, low: int, high: int) -> None:
    """Write the scores that depths `low` to `high` give into an array indexed by word id."""
    for depth in range(low, high):
        weight = path[depth]["weight"]
        for row in range(path[depth]["first"], path[depth]["end"]):
            score = weight * read_score(data, layout, depth, SCORE, row)
            scores[read_word(data, layout, depth, row)] = score
