"""`foretype.evaluate`: how well predictors foresee text that they were not trained on."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from foretype.analysis.exam import read_exam, sit
from foretype.analysis.scores import describe, difference
from foretype.analysis.typist import SHOWN
from foretype.corpus.sources import find_sources
from foretype.errors import Error
from foretype.files import PathLike
from foretype.predictor.predictor import Predictor
from foretype.progress import Progress, silent

MAX_PROCESSES = 64


def evaluate(
    predictor: Predictor | Sequence[Predictor] | Mapping[str, Predictor],
    inputs: PathLike | Iterable[PathLike] = (),
    *,
    texts: Iterable[str] | None = None,
    words: int | None = None,
    k: int = SHOWN,
    processes: int = 1,
    progress: Progress = silent,
    **reading: Any,
) -> dict[str, Any]:
    """Score a predictor on held-out text, for each file and overall.

    `words` takes only so many from the top of each file, and `k` is the depth of top-k accuracy
    and of the reciprocal rank. Given several predictors, in a list or by name, the result has
    `models`, the scores of each, and `differences`, each later one's gain on the first.

    More `processes` than one are forked (on Linux alone), which suits neither neural nor
    personal layers, nor a program that runs other threads.
    """
    predictors = _named(predictor)
    if not isinstance(processes, int) or not 1 <= processes <= MAX_PROCESSES:
        raise Error(f"processes must be from 1 to {MAX_PROCESSES}, not {processes!r}.")
    for one in predictors.values():
        one.suggest("", k)  # refuses a wrong k before anything is read
    exam = read_exam(find_sources(inputs, texts=texts, **reading).found, words)
    sat = sit(
        [*predictors.values()], exam, k, progress, processes if sys.platform == "linux" else 1
    )
    runs = dict(zip(predictors, sat, strict=True))
    models = {name: {**describe(run), "k": k} for name, run in runs.items()}
    first, *others = runs
    if isinstance(predictor, Predictor):
        return models[first]
    differences = {name: difference(runs[name], runs[first]) for name in others}
    return {"models": models, "baseline": first, "differences": differences}


def _named(given: Any) -> dict[str, Predictor]:
    several = given if isinstance(given, list | tuple) else [given]
    named = given if isinstance(given, Mapping) else dict(enumerate(several, 1))
    if not named or not all(isinstance(one, Predictor) for one in named.values()):
        raise Error("evaluate takes a predictor from foretype.load, or a list or dict of them.")
    return {str(name): one for name, one in named.items()}
