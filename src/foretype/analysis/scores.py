"""From the tallies of lines to scores, with 95% intervals bootstrapped over the lines."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.analysis.typist import Answers, Tally

RESAMPLES = 1000
_DIGITS = {"mrr": 4}  # other overall scores have two
Floats = NDArray[np.float64]
# Each score's value on the lines as they are, then on each resample of them; NaN where it has none.
Samples = dict[str, Floats]


class Run(NamedTuple):
    """One predictor on one file."""

    samples: Samples
    answers: Answers


def resampled(tallies: Floats, seed: int) -> Samples:
    """Efron's bootstrap. With one seed all predictors draw the same lines, which pairs them."""
    random, lines = np.random.default_rng(seed), len(tallies)
    sums = [tallies.sum(axis=0)]
    for _ in range(RESAMPLES):
        sums.append(np.bincount(random.integers(lines, size=lines), minlength=lines) @ tallies)
    total = Tally(*np.array(sums).T)
    with np.errstate(invalid="ignore"):
        scores = {
            "top1": 100 * total.top1 / total.words,
            "top3": 100 * total.top3 / total.words,
            "topk": 100 * total.topk / total.words,
            "mrr": total.reciprocal_ranks / total.words,
            "keystrokes_saved": 100 * (1 - total.keys / total.unaided),
            "unknown": 100 * total.unknown / total.words,
            "perplexity": np.exp(total.surprise / total.scored),
        }
    return {name: np.asarray(values) for name, values in scores.items()}


def describe(runs: Mapping[str, Run]) -> dict[str, Any]:
    """One predictor's scores: overall, where each file weighs the same, and for each file."""
    result = _overall({name: run.samples for name, run in runs.items()})
    files = result.pop("files")
    return {
        **result,
        **_observed(list(runs.values())),
        "files": {name: files[name] | _observed([run]) for name, run in runs.items()},
    }


def difference(runs: Mapping[str, Run], baseline: Mapping[str, Run]) -> dict[str, Any]:
    """By how much one predictor's scores exceed another's on the same lines."""
    return _overall(
        {
            name: {key: values - baseline[name].samples[key] for key, values in run.samples.items()}
            for name, run in runs.items()
        }
    )


def _overall(files: Mapping[str, Samples]) -> dict[str, Any]:
    means = {}
    for name in next(iter(files.values())):
        values = np.array([samples[name] for samples in files.values()])
        means[name] = values.mean(axis=0)
        if not np.isnan(means[name][0]):  # summed exactly, so that the last digit is certain
            means[name][0] = round(statistics.mean(values[:, 0].tolist()), _DIGITS.get(name, 2))
    return {**_estimates(means), "files": {name: _estimates(one) for name, one in files.items()}}


def _estimates(samples: Samples) -> dict[str, Any]:
    known = {name: values for name, values in samples.items() if not np.isnan(values[0])}
    intervals = {
        name: np.nanpercentile(values[1:], [2.5, 97.5]).round(_DIGITS.get(name, 2)).tolist()
        for name, values in known.items()
    }
    return {
        **{name: float(known[name][0]) if name in known else None for name in samples},
        "intervals": intervals,
    }


def _observed(runs: Sequence[Run]) -> dict[str, Any]:
    """Which orders answered, and how quickly, over all the words of `runs`."""
    answers = Answers.merged(run.answers for run in runs)
    words = answers.asked.total()
    seconds = {order: np.array(one) for order, one in sorted(answers.seconds.items(), reverse=True)}
    orders = []
    for order, times in seconds.items():
        asked, right = answers.asked[order], answers.right[order]
        share, top1 = 100 * asked / words, 100 * right / asked if asked else None
        orders.append({"order": order, "share": share, "top1": top1, **_latency(times)})
    return {"words": words, **_latency(np.concatenate(list(seconds.values()))), "orders": orders}


def _latency(seconds: Floats) -> dict[str, float]:
    median, slow = (np.percentile(seconds, [50, 99]) * 1e6).round(1).tolist()
    return {"median_us": median, "p99_us": slow}
