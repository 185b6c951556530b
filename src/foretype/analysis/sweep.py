"""`foretype.sweep`: train a model for each combination of settings, and score them all alike."""

import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from foretype.analysis.exam import Exam, read_exam, sit
from foretype.analysis.scores import Run, describe, difference
from foretype.analysis.typist import SHOWN
from foretype.corpus.encode import READING_SETTINGS, Encoded, encode
from foretype.corpus.sampling import select
from foretype.corpus.source import Texts
from foretype.corpus.sources import Source, find_sources
from foretype.corpus.streams import Advance, unwatched
from foretype.errors import Error
from foretype.files import PathLike, check_output
from foretype.predictor.loading import load
from foretype.progress import Progress, silent
from foretype.recipe import Recipe, make_recipe
from foretype.text.wordlists import with_lists
from foretype.training.build import build
from foretype.training.train import READING
from foretype.work.crew import Crew, hire
from foretype.work.shelf import Shelf

MAX_MODELS = 500
HOLDOUT = 0.05
WORDS = 10_000
FORMATS = (".html", ".svg", ".png")


class _Variant(NamedTuple):
    settings: dict[str, Any]  # those that vary, as they were given
    recipe: Recipe
    left_out: int | None  # a source's index


def sweep(
    inputs: PathLike | Iterable[PathLike] = (),
    output: PathLike | None = None,
    *,
    texts: Iterable[str] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    leave_one_out: bool = False,
    test: PathLike | Iterable[PathLike] = (),
    words: int | None = WORDS,
    recipe: Recipe | PathLike | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> dict[str, Any]:
    """Accuracy against size and training time, for each combination of the values in `vary`.

    `vary` maps settings, or "recipe", to their values. `leave_one_out` adds a model without each
    source. Models are scored on the first `words` of each `test` file, or else of the lines held
    out of each source. `output` gets the report (.html) or its chart (.svg, .png).
    """
    reading = {name: settings.pop(name) for name in READING if name in settings}
    sources, skipped = find_sources(inputs, texts, **reading)
    variants = _variants(recipe, settings, vary or {}, len(sources) if leave_one_out else None)
    tests = find_sources(test, **{**reading, "include": ()}).found if test else []
    paths = [source.path for source in sources if source.path]
    if both := {path.resolve() for path in paths} & {t.path.resolve() for t in tests if t.path}:
        raise Error(f"{min(both).name} is both an input and a test: its score would mean nothing.")
    if output is not None:
        if Path(output).suffix.lower() not in FORMATS:
            raise Error(f"Can't write {output}: its name must end in {', '.join(FORMATS)}.")
        check_output(output, paths + [one.path for one in tests if one.path])

    base = make_recipe(recipe, **settings)
    if tests and settings.get("holdout"):
        raise Error("Give test files or holdout, not both.")
    exam = read_exam(tests, words) if tests else None
    split = Recipe(seed=base.seed, holdout=None if tests else base.holdout or HOLDOUT)
    with hire() as crew:
        shelved, held_out = _read_once(sources, split, crew, progress)
        if not tests and not any(one.texts for one in held_out):
            raise Error("The text is too short to hold lines out. Raise holdout, or give a test.")
        trials = _try_all(variants, shelved, exam or read_exam(held_out, words), crew, progress)

    scored = [runs for _, runs in trials if runs]
    if not scored:
        raise Error(trials[0][0]["error"])
    models = [
        {
            "settings": variant.settings,
            "left_out": None if variant.left_out is None else sources[variant.left_out].name,
            **facts,
            **({**describe(runs), "gain": difference(runs, scored[0])} if runs else {}),
        }
        for variant, (facts, runs) in zip(variants, trials, strict=True)
    ]
    result = {"models": models, "held_out": not tests, "skipped": skipped}
    if output is not None:
        from foretype.analysis.sweep_report import write_report

        write_report(result, output)
    return result


def _variants(
    recipe: Recipe | PathLike | None,
    settings: dict[str, Any],
    vary: Mapping[str, Iterable[Any]],
    sources: int | None,
) -> list[_Variant]:
    """Every model to make, validated before any is. `sources` is how many to leave out in turn."""
    lists = isinstance(vary, Mapping) and all(
        isinstance(one, Iterable) and not isinstance(one, str) for one in vary.values()
    )
    values = {name.replace("-", "_"): list(one) for name, one in vary.items()} if lists else {}
    if not lists or not all(values.values()):
        raise Error("vary takes a list of values for each setting, such as {'order': [2, 3]}.")
    if not values and not sources:
        raise Error("There is nothing to sweep. Give --vary SETTING=A,B or --leave-one-out.")
    if "holdout" in values:
        raise Error("holdout can't vary: all the models must be scored on the same lines.")
    if sources == 1:
        raise Error("Leaving one source out needs at least two.")
    left_out = [None, *range(sources or 0)]
    if (count := math.prod(map(len, values.values())) * len(left_out)) > MAX_MODELS:
        raise Error(f"That makes {count:,} models, and a sweep takes up to {MAX_MODELS}.")
    variants = []
    for combination in itertools.product(*values.values()):
        given = dict(zip(values, combination, strict=True))
        own = {"recipe": recipe, **settings, **given, "holdout": None}
        chosen = with_lists(make_recipe(own.pop("recipe"), **own))
        named = {name: _plain(value) for name, value in given.items()}
        variants += [_Variant(named, chosen, source) for source in left_out]
    return variants


def _plain(value: Any) -> Any:
    """A setting's value as JSON can hold it."""
    if isinstance(value, list | tuple | set):
        return "+".join(map(str, value))
    return value if isinstance(value, str | int | float | None) else str(value)


@dataclass(frozen=True, kw_only=True)
class _Shelved(Source):
    """A source that has been read, unpacked and decoded. Even a pipe can then be read again."""

    shelf: Shelf
    names: list[str]

    def blocks(self, advance: Advance = unwatched) -> Iterator[bytes]:
        for name in self.names:
            advance(1)
            yield self.shelf.get(name, np.uint8).tobytes()


def _read_once(
    sources: Sequence[Source], split: Recipe, crew: Crew, progress: Progress
) -> tuple[list[Source], list[Texts]]:
    """Each source's lines to train on, and those held out: the same whatever is sampled later."""

    def shelve(source: Source) -> tuple[Source, Texts]:
        names, aside = [], list[str]()
        for block in select(source, split, aside):
            names.append(crew.name("text"))
            crew.shelf.put(names[-1], np.frombuffer(block, np.uint8))
        kept = _Shelved(name=source.name, size=len(names), shelf=crew.shelf, names=names)
        return kept, Texts(name=source.name, texts=aside)

    pairs = []
    for pair in crew.map(shelve, sources):
        pairs.append(pair)
        progress("Reading", len(pairs) / len(sources))
    return [kept for kept, _ in pairs], [aside for _, aside in pairs]


def _try_all(
    variants: Sequence[_Variant], sources: list[Source], exam: Exam, crew: Crew, progress: Progress
) -> list[tuple[dict[str, Any], dict[str, Run]]]:
    """Each variant's facts and scores. Those that sample and clean alike share one tokenising."""
    alike = defaultdict(list)
    for at, variant in enumerate(variants):
        alike[tuple(getattr(variant.recipe, name) for name in READING_SETTINGS)].append(at)
    # Load the kernels now, or the first model's time would include that.
    warm = encode([Texts(name="", texts=["Warm up."])], Recipe(sample=1.0), crew)
    build(warm, Recipe(), crew.shelf.folder / crew.name("model"), crew)

    trials: dict[int, tuple[dict[str, Any], dict[str, Run]]] = {}

    def report(stage: str, done: float) -> None:
        progress(f"Model {len(trials) + 1} of {len(variants)}: {stage}", done)

    for group in alike.values():
        began = time.perf_counter()
        encoded = encode(sources, variants[group[0]].recipe, crew, report)
        rate = (time.perf_counter() - began) / max(sum(one.size for one in encoded.blocks), 1)
        for at in group:
            blocks = [one for one in encoded.blocks if one.source != variants[at].left_out]
            own, spent = encoded._replace(blocks=blocks), rate * sum(one.size for one in blocks)
            try:
                trials[at] = _try(own, variants[at].recipe, spent, exam, crew, report)
            except Error as error:  # a sample with no words, a size too small: the rest still tell
                trials[at] = {"error": str(error)}, {}
        for block in encoded.blocks:
            crew.shelf.drop(block.name)
    return [trials[at] for at in range(len(variants))]


def _try(
    encoded: Encoded, recipe: Recipe, tokenising: float, exam: Exam, crew: Crew, progress: Progress
) -> tuple[dict[str, Any], dict[str, Run]]:
    path, began = crew.shelf.folder / crew.name("model"), time.perf_counter()
    header = build(encoded, recipe, path, crew, progress)
    facts = {
        "training_words": header.facts["words"],
        "bytes": header.file_size(),
        "seconds": round(tokenising + time.perf_counter() - began, 4),
    }
    (runs,) = sit([load(path)], exam, SHOWN, progress)
    with suppress(PermissionError):  # Windows keeps a file that is still mapped
        path.unlink()
    return facts, runs
