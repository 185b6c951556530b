"""Choosing a corpus's vocabulary: which words it has, their final ids, and their capitals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.corpus.encode import LEAD, Encoded
from foretype.corpus.lexicon import BREAK, Lexicon
from foretype.errors import Error
from foretype.jit import kernel
from foretype.ngram.vocabulary import Vocabulary
from foretype.recipe import Recipe
from foretype.text import tokens as t
from foretype.text.case import english_capitals, uncapitalise
from foretype.work.shelf import Shelf

# Each distinct word brings `order` n-grams, which take more room than this. So the limit that it
# sets on the vocabulary never touches a corpus that fits whole.
_BYTES_FOR_A_WORD = 16


class Words(NamedTuple):
    vocabulary: Vocabulary
    ids: NDArray[np.int32]  # by piece id; a line break has LINE_START's
    counts: NDArray[np.int64]  # by word id; LINE_END has the line breaks
    lines: int
    total: int  # words in the text, without marks and placeholders
    distinct: int  # words in the vocabulary, likewise


def choose_words(encoded: Encoded, recipe: Recipe, shelf: Shelf) -> Words:
    lexicon = encoded.lexicon
    uses = np.zeros((len(lexicon.words), 2), np.int64)  # by piece id: in mid-sentence, as opener
    for block in encoded.blocks:
        _tally(block.codes(shelf)[LEAD:], uses.reshape(-1))
    totals = uses.sum(axis=1)
    is_word = lexicon.kinds == t.WORD
    if not totals[is_word].any():
        raise Error(
            "There are no words to learn from: the text is empty, holds only punctuation, or "
            "has none left after sampling and cleaning."
        )

    # Sort the pieces by their folded word; each run of equal words is one word.
    seen = np.flatnonzero(totals).tolist()
    seen.sort(key=lexicon.words.__getitem__)
    pieces, folded = np.array(seen), np.array(lexicon.words, object)[seen]
    firsts = np.flatnonzero(np.append(True, folded[1:] != folded[:-1]))
    run = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(pieces)))
    counts = np.add.reduceat(totals[pieces], firsts)
    kept = _commonest(counts, pieces[firsts] == BREAK, recipe)

    words = folded[firsts[kept]].tolist()
    spellings = _spellings(lexicon, pieces, folded, run, uses)[kept].tolist()
    vocabulary, ids = Vocabulary(words, spellings), np.cumsum(kept) - 1
    for special in (t.LINE_START, t.UNKNOWN):
        at = vocabulary.span(special)[0]
        words.insert(at, special)
        spellings.insert(at, "")
        ids += ids >= at
    ids[~kept] = vocabulary.id(t.UNKNOWN)
    by_piece = np.zeros(len(totals), np.int32)
    by_piece[pieces] = ids[run]
    by_piece[BREAK] = vocabulary.id(t.LINE_START)
    return Words(
        vocabulary,
        by_piece,
        np.bincount(ids, counts, len(words)).astype(np.int64),
        lines=int(totals[BREAK]),
        total=int(totals[is_word].sum()),
        distinct=int(is_word[pieces[firsts[kept]]].sum()),
    )


def _commonest(counts: NDArray[np.int64], marker: Any, recipe: Recipe) -> NDArray[np.bool_]:
    """Which words the recipe keeps. The others become UNKNOWN."""
    real = np.where(marker, 0, counts)
    most = int((real >= recipe.least_count(1)).sum())
    if not most:
        raise Error(f"No word is seen {recipe.least_count(1):,} times. Lower min_count.")
    if recipe.max_size is not None:
        most = min(most, max(recipe.max_size // (_BYTES_FOR_A_WORD * recipe.order), 1))
    # Ties go by a scramble of the rank, so that no part of the alphabet is favoured.
    ranked = np.argsort(-(real << 24 | np.arange(len(real)) * 0x9E3779 & 0xFFFFFF))
    if recipe.has_probabilities:  # the other methods can give a word no score of its own instead
        covered = np.cumsum(real[ranked])
        most = min(most, int(np.searchsorted(covered, recipe.coverage * covered[-1] - 1e-6)) + 1)
    kept: NDArray[np.bool_] = marker.copy()
    kept[ranked[:most]] = True
    return kept


def _spellings(lexicon: Lexicon, pieces: Any, folded: Any, run: Any, uses: Any) -> NDArray[Any]:
    """Each word's commonest spelling in mid-sentence; "" if that is the folded one."""
    written = np.array(lexicon.written, object)[pieces]
    plain, middle = written == folded, uses[pieces, 0]
    plain_middle, any_middle = np.bincount(run, middle * plain), np.bincount(run, middle)
    only_opens = (any_middle == 0) & (np.bincount(run, plain) == 0)
    rivals = np.flatnonzero(~plain & ((middle > plain_middle[run]) | only_opens[run]))
    votes = np.where(only_opens[run], uses[pieces, 1], middle)
    spellings = np.full(len(only_opens), "", object)
    ranked = sorted(zip(votes[rivals].tolist(), written[rivals], run[rivals].tolist(), strict=True))
    for _, spelling, word in ranked:
        spellings[word] = spelling
    # Where a word has only ever opened a sentence, its capital says nothing, unless English
    # writes it so anyway.
    for word in np.flatnonzero(only_opens).tolist():
        if spellings[word] not in english_capitals():
            spellings[word] = uncapitalise(spellings[word])
    spellings[spellings == folded[np.flatnonzero(np.diff(run, prepend=-1))]] = ""
    return spellings


@kernel
def _tally(codes: Any, counts: Any) -> None:
    for code in codes:
        counts[code] += 1
