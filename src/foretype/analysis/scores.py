"""From the tallies of lines to scores, with 95% intervals bootstrapped over the lines."""

import statistics
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.analysis.typist import Answers, Tally

RESAMPLES = 1000
_DRAWS = 1 << 17  # lines drawn at a time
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
    batch = _DRAWS // lines + 1
    for done in range(0, RESAMPLES, batch):
        rows = min(batch, RESAMPLES - done)
        drawn = random.integers(lines, size=(rows, lines)) + np.arange(rows)[:, None] * lines
        sums.append(np.bincount(drawn.ravel(), minlength=drawn.size).reshape(rows, -1) @ tallies)
    total = Tally(*np.vstack(sums).T)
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
    return {
        **_estimates(_mean(runs), rounded=True),
        **_observed(list(runs.values())),
        "files": {name: _estimates(run.samples) | _observed([run]) for name, run in runs.items()},
    }


def difference(runs: Mapping[str, Run], baseline: Mapping[str, Run]) -> dict[str, Any]:
    """By how much one predictor's scores exceed another's on the same lines."""
    files = {name: _minus(run.samples, baseline[name].samples) for name, run in runs.items()}
    return {
        **_estimates(_minus(_mean(runs), _mean(baseline)), rounded=True),
        "files": {name: _estimates(samples) for name, samples in files.items()},
    }


def _minus(samples: Samples, others: Samples) -> Samples:
    return {name: values - others[name] for name, values in samples.items()}


def _mean(runs: Mapping[str, Run]) -> Samples:
    means = {}
    for name in next(iter(runs.values())).samples:
        values = np.array([run.samples[name] for run in runs.values()])
        if name == "perplexity":  # geometric, over the files that have one
            means[name] = np.exp(np.ma.masked_invalid(np.log(values)).mean(axis=0).filled(np.nan))
        else:
            means[name] = values.mean(axis=0)
            means[name][0] = statistics.mean(values[:, 0].tolist())  # exact, to the last digit
    return means


def _estimates(samples: Samples, rounded: bool = False) -> dict[str, Any]:
    scores, intervals = dict.fromkeys(samples), {}
    for name, values in samples.items():
        if not np.isnan(score := float(values[0])):
            digits = _DIGITS.get(name, 2)
            scores[name] = round(score, digits) if rounded else score
            intervals[name] = np.nanpercentile(values[1:], [2.5, 97.5]).round(digits).tolist()
    return {**scores, "intervals": intervals}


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
