"""From a model to an ARPA file that KenLM and SRILM score as we do."""

import json
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.errors import Error
from foretype.files import PathLike, check_output
from foretype.jit import kernel
from foretype.ngram.arpa_parse import NEVER, NOTE
from foretype.ngram.model import Model
from foretype.ngram.printing import Texts, printed, put_byte, put_decimal, put_words, writing
from foretype.ngram.ranking import rank_rows
from foretype.ngram.tables import contexts_of, ngrams_of, scores_of
from foretype.ngram.writer import Ints
from foretype.progress import Progress, silent
from foretype.text.tokens import LINE_END, LINE_START, UNKNOWN

_TAB, _LF = b"\t\n"
_PER_NOTE = 100  # spellings


class _Section(NamedTuple):
    words: Ints  # a row for each n-gram, in alphabetical order
    score: NDArray[np.float32]
    backoff: NDArray[np.float32]


def export_arpa(model: Model, output: PathLike, progress: Progress = silent) -> None:
    if not model.recipe.has_probabilities:
        raise Error(
            f"An ARPA file holds probabilities, but {model.recipe.method} gives scores that don't "
            "add up to 1. Train with --method kneser-ney or katz, or export a .csv file."
        )
    check_output(output, [model.path])
    vocabulary = model.vocabulary
    lacking = [word for word in (LINE_START, LINE_END, UNKNOWN) if vocabulary.id(word) < 0]
    sections = _sections(model, progress)
    counts = [len(section.score) for section in sections]
    counts[0] += len(lacking)
    texts = Texts.of([f"{word} " for word in vocabulary.words])
    header = [*_notes(model), "", "\\data\\", *(f"ngram {n}={c}" for n, c in enumerate(counts, 1))]
    with writing(output) as file:
        file.write("\n".join([*header, ""]).encode())
        for order, (words, score, backoff) in enumerate(sections, 1):
            progress("Writing", sum(counts[: order - 1]) / sum(counts))
            file.write(f"\n\\{order}-grams:\n".encode())
            if order == 1:
                file.write("".join(f"{NEVER}\t{word}\n" for word in lacking).encode())
            # Rounded weights can lift a certainty just past 1, which KenLM refuses.
            columns = _log(score).clip(max=0), _log(backoff)
            file.writelines(printed(_print_lines, texts, words, *columns))
        file.write(b"\n\\end\\\n")


def _notes(model: Model) -> list[str]:
    """Comments, which other programs skip, that let `foretype import` restore the whole model."""
    spellings = [*filter(None, model.vocabulary.spellings)]
    return [f"{NOTE}recipe {json.dumps(model.recipe.to_dict())}"] + [
        f"{NOTE}spellings {' '.join(spellings[at : at + _PER_NOTE])}"
        for at in range(0, len(spellings), _PER_NOTE)
    ]


def _sections(model: Model, progress: Progress) -> list[_Section]:
    """The n-grams to write, for each order.

    The format wants each n-gram's first words, and its last words, to be n-grams too, and a
    back-off weight needs an n-gram to stand beside. Those that pruning dropped come back with
    the probability that backing off gives them, so no score changes.
    """
    top = model.recipe.order
    sections: list[_Section] = []
    longer = np.empty((0, top + 1), np.int32)
    for order in range(top, 0, -1):
        progress("Sorting", 1 - order / top)
        stored = ngrams_of(model, order)
        contexts, weights = np.empty((0, order), np.int32), np.empty(0, np.float32)
        if order < top:
            contexts, weights = contexts_of(model, order)
            contexts, weights = contexts[weights != 1], weights[weights != 1]
        words, ranks = rank_rows(stored.words, contexts, longer[:, :-1], longer[:, 1:])
        score, backoff = np.full(len(words), -1, np.float32), np.ones(len(words), np.float32)
        score[ranks[: len(stored.score)]] = stored.score
        backoff[ranks[len(stored.score) :][: len(weights)]] = weights
        score[score < 0] = scores_of(model, words[score < 0])
        longer = words.copy()  # frees the room that the repeats took
        sections.insert(0, _Section(longer, score, backoff))
    if top == 1:  # KenLM takes no model without a section of 2-grams
        sections.append(_Section(np.empty((0, 2), np.int32), score[:0], backoff[:0]))
    return sections


def _log(values: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.log10(values, out=np.full(len(values), float(NEVER)), where=values > 0, dtype=float)


@kernel
def _print_lines(out: Any, text: Any, starts: Any, words: Any, score: Any, backoff: Any) -> int:
    at = 0
    for row in range(len(words)):
        at = put_byte(out, put_decimal(out, at, score[row]), _TAB)
        at = put_words(out, at, text, starts, words[row]) - 1  # less the last word's space
        if backoff[row]:
            at = put_decimal(out, put_byte(out, at, _TAB), backoff[row])
        at = put_byte(out, at, _LF)
    return at
