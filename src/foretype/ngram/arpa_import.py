"""From an ARPA file to a model. docs/exchange.md gives the rules in full."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from foretype.corpus import streams
from foretype.errors import Error
from foretype.files import PathLike, check_output
from foretype.ngram.arpa_parse import Arpa, parse_arpa
from foretype.ngram.model import BUILT_IN
from foretype.ngram.ranking import rank_rows
from foretype.ngram.tables import Contexts, Ngrams, write_ngrams
from foretype.ngram.vocabulary import Vocabulary
from foretype.ngram.writer import Ints
from foretype.progress import Progress, silent
from foretype.recipe import Recipe, make_recipe
from foretype.text import tokens as t
from foretype.text.tokeniser import LONGEST_WORD, Tokeniser

_EDGE_MARKS = '.,!?;:"“”()[]*_…\ufeff'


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

        blocks: Iterator[bytes] = streams.unpacked(file, str(path), advance)
        blocks = streams.whole_lines(blocks, str(path))
        arpa = parse_arpa(blocks, str(path), streams.check_encoding(encoding))
    progress("Writing", 0)
    recipe, vocabulary, ids = _own_words(arpa, path) if arpa.notes else _foreign_words(arpa, path)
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
    spellings = [word for note in arpa.notes[1:] for word in note.split()[1:]]
    return _Words(recipe, *_number([*map(t.fold, arpa.words)], spellings))


def _foreign_words(arpa: Arpa, path: PathLike) -> _Words:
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
    alone = sum(p for word, p in zip(written, probability, strict=True) if word in (".", ","))
    stuck = [word[-1] in ".," and len(word) > 1 for word in arpa.words]
    if alone <= probability[stuck].sum():
        recipe = recipe.changed(remove_punctuation=True, split_sentences=True)

    tokens = [*map(t.fold, written)]
    letters = "".join(word for word in written if word[0] != "<")
    if letters.isupper() or letters.islower():
        capitals = BUILT_IN.with_name("capitals.txt").read_text(encoding="utf-8").split()
        spellings = capitals if {"the", "and", "of"} <= set(tokens) else []
        return _Words(recipe, *_number(tokens, [*map(str.lower, written), *spellings]))
    # A capital that only opens sentences follows few words, however often it is seen.
    seconds = arpa.ngrams[1].words[:, 1] if len(arpa.ngrams) > 1 else np.empty(0, np.int32)
    best_last = np.lexsort([probability, np.bincount(seconds, minlength=len(written))])
    return _Words(recipe, *_number(tokens, [written[word] for word in best_last.tolist()]))


def _cleaned(word: str, tokeniser: Tokeniser) -> str:
    """A word without the marks that cling to it. A link or a long number is a placeholder."""
    if not word.replace("'", "").isalpha():
        for token in tokeniser.tokens(word):
            if token.kind == t.PLACEHOLDER:
                return token.word
    bare = word.strip(_EDGE_MARKS)
    if "." in bare and word.endswith("."):  # U.S.
        bare += "."
    return bare if bare[:1].isalnum() and word[0] + word[-1] != "[]" else word


def _number(tokens: list[str], spellings: list[str]) -> tuple[Vocabulary, Ints]:
    """Of two spellings of a token, the later stands."""
    written = {t.fold(spelling): t.plain(spelling) for spelling in spellings}
    tokens = [token or t.JUNK for token in tokens]
    words = sorted(set(tokens))
    ids = {word: id for id, word in enumerate(words)}
    forms = ["" if written.get(word, word) == word else written[word] for word in words]
    return Vocabulary(words, forms), np.array([ids[token] for token in tokens], np.int32)


def _fold(arpa: Arpa, ids: Ints) -> None:
    """Put the vocabulary's ids in place of the file's.

    Where several spellings of a context become one, the one with the most successors stands.
    """
    listed = ids[: len(arpa.ngrams[0].score)]
    shared = np.bincount(listed, minlength=len(ids))[ids] > 1
    arpa.ngrams[0] = arpa.ngrams[0]._replace(words=ids[arpa.ngrams[0].words])
    for length in range(1, len(arpa.ngrams)):
        (words, score, _), (contexts, backoff) = arpa.ngrams[length], arpa.contexts[length - 1]
        if shared.any():
            kept = _standing(np.concatenate([words[:, :-1], contexts]), shared, ids)
            rows, given = map(np.flatnonzero, np.split(kept, [len(words)]))
            words, score = words.take(rows, axis=0), score[rows]
            contexts, backoff = contexts.take(given, axis=0), backoff[given]
        arpa.ngrams[length] = Ngrams(ids.take(words), score)
        arpa.contexts[length - 1] = Contexts(ids.take(contexts), backoff)


def _standing(contexts: Ints, shared: np.ndarray, ids: Ints) -> np.ndarray:
    """Whether each row is the commonest spelling of its context."""
    rows = np.flatnonzero(shared.take(contexts).any(axis=1))
    spellings, spelling = rank_rows(contexts.take(rows, axis=0))
    folded, context = rank_rows(ids.take(spellings))
    merit = np.bincount(spelling) << 32 | np.arange(len(spellings))[::-1]  # ties go to the first
    best = np.zeros(len(folded), np.int64)
    np.maximum.at(best, context, merit)
    kept = np.ones(len(contexts), bool)
    kept[rows] = (merit == best[context])[spelling]
    return kept
