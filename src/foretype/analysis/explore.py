"""`foretype.explore`: what a corpus holds, for each source and in all."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foretype.analysis.census import Census, Frequencies, Ngrams, Top
from foretype.analysis.coverage import first_words, known_words
from foretype.corpus.encode import Block, encode
from foretype.corpus.sampling import select
from foretype.corpus.sources import Source, find_sources
from foretype.corpus.streams import Advance, unwatched
from foretype.errors import Error
from foretype.files import PathLike, check_output
from foretype.ngram.model import Model
from foretype.ngram.vocabulary import Vocabulary
from foretype.progress import Progress, silent
from foretype.recipe import Recipe, make_recipe
from foretype.text.wordlists import stopwords
from foretype.training.train import READING
from foretype.training.words import choose_words
from foretype.work.crew import hire

MAX_TOP = 1000
COVERAGE = (50, 90, 95)  # percent
_CURVE_POINTS = 100
# Every word is counted, stopwords too, and a line is a line.
_WHOLE = {"stopwords": None, "split_sentences": False, "holdout": None}
_UNPRUNED = {"min_count": 1, "coverage": 1, "max_size": None}


def explore(
    inputs: PathLike | Iterable[PathLike] = (),
    output: PathLike | None = None,
    *,
    texts: Iterable[str] | None = None,
    model: PathLike | None = None,
    recipe: Recipe | PathLike | None = None,
    top: int = 15,
    progress: Progress = silent,
    **settings: Any,
) -> dict[str, Any]:
    """Describe a corpus, and write the report, if `output` is given, as one HTML file.

    The text is sampled and cleaned as `recipe` and `settings` say, except that `stopwords`
    (English by default) only chooses what the second set of `top` n-grams leaves out. With a
    `model`, the result also says how much of the text that covers.
    """
    if not isinstance(top, int) or not 1 <= top <= MAX_TOP:
        raise Error(f"top must be a whole number from 1 to {MAX_TOP:,}, not {top!r}.")
    reading = {name: settings.pop(name) for name in READING if name in settings}
    chosen = make_recipe(recipe, **settings)
    dull, chosen = stopwords(chosen.stopwords or "en"), chosen.changed(**_WHOLE, **_UNPRUNED)
    opened = None if model is None else Model(model)
    found, skipped = find_sources(inputs, texts, **reading)
    if output is not None:
        check_output(output, filter(None, [model, *(source.path for source in found)]))

    sources = [_Measured(name=one.name, size=one.size, whole=one, recipe=chosen) for one in found]
    with hire() as crew:
        encoded = encode(sources, chosen.changed(sample=None), crew, progress)
        words = choose_words(encoded, chosen, crew.shelf)
        census, vocabulary = Census(words, dull, top, crew), words.vocabulary
        covered = None if opened is None else _covered(opened, vocabulary)
        blocks: list[list[Block]] = [[] for _ in sources]
        for block in encoded.blocks:
            blocks[block.source].append(block)
        tallies = [
            _Tallies(sum(source.sizes), Frequencies.merged(source.lengths), *own)
            for source, own in zip(sources, crew.map(census.words, blocks), strict=True)
        ]
        parts = [*zip([source.name for source in sources], tallies, blocks, strict=True)]
        if len(parts) > 1:
            parts.append(("all", _Tallies.merged(tallies), encoded.blocks))
        described = [
            _describe(name, own, census.ngrams(its, own.words, progress), vocabulary, covered)
            for name, own, its in parts
        ]

    result = {
        "all": {**described[-1], "name": "all"},
        "sources": described[: len(sources)],
        "skipped": skipped,
        "model": opened and opened.path.name,
        "sample": chosen.sample,
    }
    if output is not None:
        from foretype.analysis.explore_report import write_report

        progress("Drawing", 0)
        write_report(result, output)
    return result


@dataclass(frozen=True, kw_only=True)
class _Measured(Source):
    """The recipe's sample of a source, which notes its size and line lengths as it is read."""

    whole: Source
    recipe: Recipe
    sizes: list[int] = field(default_factory=list)
    lengths: list[Frequencies] = field(default_factory=list)  # in characters

    def blocks(self, advance: Advance = unwatched) -> Iterator[bytes]:
        for block in select(self.whole, self.recipe, [], advance):
            text = np.frombuffer(block, np.int8)
            ends, trailing = np.flatnonzero(text == 10), np.flatnonzero(text < -64)  # UTF-8's
            lengths = np.diff(ends - trailing.searchsorted(ends), prepend=-1) - 1
            self.sizes.append(len(block))
            self.lengths.append(Frequencies.of(lengths[lengths > 0]))
            yield block


@dataclass(frozen=True)
class _Tallies:
    bytes: int
    line_characters: Frequencies
    words: Frequencies
    line_words: Frequencies

    @classmethod
    def merged(cls, parts: list["_Tallies"]) -> "_Tallies":
        return cls(
            sum(part.bytes for part in parts),
            Frequencies.merged(part.line_characters for part in parts),
            Frequencies.merged(part.words for part in parts),
            Frequencies.merged(part.line_words for part in parts),
        )


def _covered(model: Model, vocabulary: Vocabulary) -> list[NDArray[np.bool_]]:
    """By the corpus's word id: whether the model knows it; then, whether it opens each order."""
    own = {word: id for id, word in enumerate(model.vocabulary.words)}
    ids = np.array([own.get(word, -1) for word in vocabulary.words])
    orders = range(1, model.recipe.order + 1)
    masks = [known_words(model), *(first_words(model, order) for order in orders)]
    return [mask[ids] & (ids >= 0) for mask in masks]


def _describe(
    name: str,
    tallies: _Tallies,
    ngrams: list[Ngrams],
    vocabulary: Vocabulary,
    covered: list[NDArray[np.bool_]] | None,
) -> dict[str, Any]:
    def listed(top: Top) -> list[dict[str, Any]]:
        # Not the folded words, which lack Greek's final sigma; nor capitals, as in "new York".
        spelt = ((" ".join(map(vocabulary.written, ids)).lower(), count) for count, ids in top)
        return [{"ngram": ngram, "count": count} for ngram, count in spelt]

    described = {
        "name": name,
        "bytes": tallies.bytes,
        "lines": int(tallies.line_characters.counts.sum()),
        "words": ngrams[0].total,
        "distinct_words": ngrams[0].distinct,
        "line_lengths": {
            "words": _spread(tallies.line_words),
            "characters": _spread(tallies.line_characters),
        },
        "ngrams": [
            {
                "order": order,
                "total": own.total,
                "distinct": own.distinct,
                "seen_once": _percent(own.once, own.distinct),
                "top": listed(own.top),
                "top_without_stopwords": listed(own.top_without_stopwords),
            }
            for order, own in enumerate(ngrams, 1)
        ],
        **_curves(tallies.words.counts),
    }
    if covered is not None:
        ids, counts = tallies.words
        known, *orders = (
            {
                "distinct_words": _percent(mask[ids].sum(), len(ids)),
                "occurrences": _percent(counts[mask[ids]].sum(), counts.sum()),
            }
            for mask in covered
        )
        first_word = [{"order": order, **own} for order, own in enumerate(orders, 1)]
        described["model"] = {"vocabulary": known, "first_word": first_word}
    return described


def _spread(lengths: Frequencies) -> dict[str, Any]:
    values, counts = lengths
    if not len(values):
        return {"mean": 0, "median": 0, "longest": 0, "histogram": []}
    lines = int(counts.sum())
    middle = values[np.cumsum(counts).searchsorted([(lines + 1) // 2, lines // 2 + 1])]
    return {
        "mean": round(float(values @ counts) / lines, 2),
        "median": float(middle.mean()),
        "longest": int(values[-1]),
        "histogram": np.column_stack(lengths).tolist(),
    }


def _curves(counts: NDArray[np.int64]) -> dict[str, Any]:
    """Frequency and coverage by rank, at ranks that are evenly spread on a logarithmic axis."""
    ranked = np.sort(counts)[::-1]
    passed, total = np.cumsum(ranked), int(ranked.sum())
    ranks = np.unique(np.geomspace(1, len(ranked) or 1, _CURVE_POINTS * bool(total)).round())
    return {
        "words_needed": {
            str(share): int(passed.searchsorted(-(-total * share // 100))) + bool(total)
            for share in COVERAGE
        },
        "ranks": [
            {"rank": n, "count": int(ranked[n - 1]), "coverage": _percent(passed[n - 1], total)}
            for n in map(int, ranks)
        ],
    }


def _percent(part: Any, whole: Any) -> float:
    return round(100 * int(part) / int(whole), 2) if whole else 0.0
