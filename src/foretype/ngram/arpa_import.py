"""From an ARPA file to a model. docs/exchange.md gives the rules in full."""

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.corpus import streams
from foretype.errors import Error
from foretype.files import PathLike, check_output
from foretype.jit import kernel
from foretype.ngram.arpa_parse import Arpa, parse_arpa
from foretype.ngram.ranking import rank_rows
from foretype.ngram.tables import Contexts, Ngrams, write_ngrams
from foretype.ngram.vocabulary import Vocabulary
from foretype.ngram.writer import Ints
from foretype.progress import Progress, silent
from foretype.recipe import Recipe, make_recipe
from foretype.text import tokens as t
from foretype.text.case import english_capitals
from foretype.text.tokeniser import LONGEST_WORD, Tokeniser

_EDGE_MARKS = '.,!?;:"“”()[]*_…\ufeff'
_MAY_BE_PRIVATE = re.compile(r"[@.:/]|\d\d")  # spares the tokeniser most words


class _Words(NamedTuple):
    recipe: Recipe
    vocabulary: Vocabulary
    ids: Ints  # in the vocabulary, for each of the file's words


def import_arpa(
    path: PathLike, output: PathLike, *, encoding: str = "utf-8", progress: Progress = silent
) -> None:
    """Write the model that an ARPA file holds. The file may be compressed."""
    check_output(output, [path])
    with streams.reading(path), Path(path).open("rb") as file:
        size, done = Path(path).stat().st_size, 0

        def advance(stored: int) -> None:
            nonlocal done
            done += stored
            progress("Reading", done / max(size, done, 1))

        blocks: Iterator[bytes] = streams.unpacked(file, str(path), advance, size=streams.BLOCK)
        blocks = streams.whole_lines(blocks, str(path))
        arpa = parse_arpa(blocks, str(path), streams.check_encoding(encoding))
    progress("Writing", 0)
    recipe, vocabulary, ids = _own_words(arpa, path) if arpa.notes else _foreign_words(arpa)
    _fold(arpa, ids)
    unigrams = arpa.ngrams[0]
    unigrams.score[unigrams.words[:, 0] == vocabulary.id(t.LINE_START)] = 0  # KenLM writes 1
    write_ngrams(output, recipe, vocabulary, arpa.ngrams, arpa.contexts)


def _own_words(arpa: Arpa, path: PathLike) -> _Words:
    """Our export notes what the format has no place for: the recipe, and capitals."""
    try:
        recipe = make_recipe(**json.loads(arpa.notes[0].removeprefix("recipe")))
        recipe = recipe.changed(order=len(arpa.ngrams))
    except (ValueError, TypeError, RecursionError, Error) as error:
        raise Error(
            f'{path}: the "# foretype" lines at its top are damaged ({error}). Delete them.'
        ) from error
    spellings = {t.fold(word): word for note in arpa.notes[1:] for word in note.split()[1:]}
    return _Words(recipe, *_number([*map(t.fold, arpa.words)], spellings))


def _foreign_words(arpa: Arpa) -> _Words:
    recipe = make_recipe(
        name="imported",
        about="Imported from an ARPA file.",
        order=len(arpa.ngrams),
        method="katz",  # the format doesn't say; all that matters is that it has probabilities
        max_size=None,
    )
    tokeniser = Tokeniser(recipe)
    written = [word if word.isalpha() else _cleaned(word, tokeniser) for word in arpa.words]
    written = [word if len(word) <= LONGEST_WORD else t.JUNK for word in written]
    probability = np.zeros(len(written))
    probability[: len(arpa.ngrams[0].score)] = arpa.ngrams[0].score

    # A model of raw text has a stray "," too, but most of its marks are stuck to words.
    alone = [word in (".", ",") for word in arpa.words]
    stuck = [word[-1] in ".," and len(word) > 1 for word in arpa.words]
    if probability[alone].sum() <= probability[stuck].sum():
        recipe = recipe.changed(remove_punctuation=True, split_sentences=True)

    tokens = [*map(t.fold, written)]
    letters = "".join(word for word in written if word[0] != "<")
    if letters.isupper() or letters.islower():
        spellings = dict(zip(tokens, map(str.lower, written), strict=True))
        if {"the", "and", "of"} <= spellings.keys():
            spellings |= {word.lower(): word for word in english_capitals()}
    else:
        # A capital that only opens sentences follows few words, however often it is seen.
        seconds = arpa.ngrams[1].words[:, 1] if len(arpa.ngrams) > 1 else np.empty(0, np.int32)
        best_last = np.lexsort([probability, np.bincount(seconds, minlength=len(written))])
        spellings = {tokens[word]: written[word] for word in best_last.tolist()}
    return _Words(recipe, *_number(tokens, spellings))


def _cleaned(word: str, tokeniser: Tokeniser) -> str:
    """A word without the marks that cling to it. A link or a long number is a placeholder."""
    bare = word.strip(_EDGE_MARKS)
    if _MAY_BE_PRIVATE.search(bare):
        for token in tokeniser.tokens(word):
            if token.kind == t.PLACEHOLDER:
                return token.word
    if "." in bare and word.endswith("."):  # U.S.
        bare += "."
    return bare if bare[:1].isalnum() and word[0] + word[-1] != "[]" else word


def _number(tokens: list[str], spellings: dict[str, str]) -> tuple[Vocabulary, Ints]:
    tokens = [token or t.JUNK for token in tokens]
    words = sorted(set(tokens))
    ids = dict(zip(words, range(len(words)), strict=True))
    forms = ["" if (form := spellings.get(word, word)) == word else t.plain(form) for word in words]
    return Vocabulary(words, forms), np.fromiter(map(ids.get, tokens), np.int32)


def _fold(arpa: Arpa, ids: Ints) -> None:
    """Put the vocabulary's ids in place of the file's.

    Where several spellings of a context become one, the one with the most successors stands.
    """
    listed = ids[: len(arpa.ngrams[0].score)]
    shared = np.bincount(listed, minlength=len(ids))[ids] > 1

    def fold(length: int) -> None:
        (words, score, _), (contexts, backoff) = arpa.ngrams[length], arpa.contexts[length - 1]
        lists = words[:, :-1], contexts
        kept = [~_any_of(rows, shared) for rows in lists]
        doubtful = [rows[~sure] for rows, sure in zip(lists, kept, strict=True)]
        stands = _commonest_spelling(doubtful, ids)
        for sure, part in zip(kept, np.split(stands, [len(doubtful[0])]), strict=True):
            sure[~sure] = part
        arpa.ngrams[length] = Ngrams(_renumber(words, kept[0], ids), score[kept[0]])
        arpa.contexts[length - 1] = Contexts(_renumber(contexts, kept[1], ids), backoff[kept[1]])

    arpa.ngrams[0] = arpa.ngrams[0]._replace(words=listed[:, None])
    with ThreadPoolExecutor(2) as pool:  # more threads would need more memory
        list(pool.map(fold, reversed(range(1, len(arpa.ngrams)))))


def _commonest_spelling(lists: list[Ints], ids: Ints) -> NDArray[np.bool_]:
    """Whether each row is the commonest of those that are alike in the vocabulary's `ids`."""
    spellings, spelling = rank_rows(*lists)
    folded, context = rank_rows(_renumber(spellings, np.ones(len(spellings), bool), ids))
    merit = np.bincount(spelling) << 32 | np.arange(len(spellings))[::-1]  # ties go to the first
    best = np.zeros(len(folded), np.int64)
    np.maximum.at(best, context, merit)
    stands: NDArray[np.bool_] = (merit == best[context])[spelling]
    return stands


@kernel
def _any_of(rows: Any, marked: Any) -> NDArray[np.bool_]:
    found = np.zeros(len(rows), np.bool_)
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            found[row] |= marked[rows[row, column]]
    return found


@kernel
def _renumber(rows: Any, kept: Any, ids: Any) -> Any:
    """The `kept` rows with new ids, in the place of `rows`."""
    count = 0
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            rows[count, column] = ids[rows[row, column]]
        count += kept[row]
    return rows[:count]
