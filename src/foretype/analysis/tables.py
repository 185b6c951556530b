"""Results as tables of text, the same for a terminal and for a page."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from foretype.recipe import format_size

Result = Mapping[str, Any]
LABELS = {
    "top1": "top-1 %",
    "top3": "top-3 %",
    "topk": "top-{k} %",
    "mrr": "mean reciprocal rank",
    "keystrokes_saved": "keystrokes saved %",
    "unknown": "unknown words %",
    "perplexity": "perplexity",
}
_DECIMALS = {"mrr": 3, "perplexity": 0}
_FILES_ACROSS = 4  # more get a row each
MOST_TEST_FILES = 8  # a sweep with more shows their mean alone; its JSON has each


class Table(NamedTuple):
    columns: list[str]  # one that begins with ">" holds numbers
    rows: list[list[str]]
    title: str = ""


def evaluation_tables(result: Result) -> list[Table]:
    if "models" not in result:
        return _one_model(result, "")
    models, baseline = result["models"], result["baseline"]
    k, tables = models[baseline]["k"], []
    for name, model in models.items():
        tables += _one_model(model, f"{name}: ")
    gains = result["differences"]
    rows = [
        [label.format(k=k), *(_estimate(gain, name, "+") for gain in gains.values())]
        for name, label in _shown(k).items()
    ]
    title = f"paired gain on {baseline}"
    return [*tables, Table(["", *(f">{name}" for name in gains)], rows, title)]


def _one_model(result: Result, heading: str) -> list[Table]:
    files, k = result["files"], result["k"]
    parts = [*files.items(), ("overall", result)] if len(files) > 1 else list(files.items())
    labels = ["words", *(label.format(k=k) for label in _shown(k).values()), "median µs", "p99 µs"]
    cells = [
        [
            f"{part['words']:,}",
            *(_estimate(part, name) for name in _shown(k)),
            *_latency(part),
        ]
        for _, part in parts
    ]
    title = f"{heading}scores [95% interval]"
    if len(parts) <= _FILES_ACROSS:
        rows = [list(row) for row in zip(labels, *cells, strict=True)]
        scores = Table(["", *(f">{name}" for name, _ in parts)], rows, title)
    else:
        rows = [[name, *row] for (name, _), row in zip(parts, cells, strict=True)]
        scores = Table(["file", *(f">{label}" for label in labels)], rows, title)
    orders = [
        [str(one["order"] or "none"), f"{one['share']:.1f}", _number(one["top1"]), *_latency(one)]
        for one in result["orders"]
    ]
    columns = ["order", ">% of words", ">top-1 %", ">median µs", ">p99 µs"]
    return [scores, Table(columns, orders, f"{heading}which order answered")]


def _shown(k: int) -> dict[str, str]:
    return {name: label for name, label in LABELS.items() if name != "topk" or k not in (1, 3)}


def _number(value: float | None, decimals: int = 1, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}.{decimals}f}"


def _estimate(scores: Result, name: str, sign: str = "") -> str:
    if scores[name] is None:
        return "-"
    decimals = _DECIMALS.get(name, 2)
    low, high = (_number(end, _DECIMALS.get(name, 1), sign) for end in scores["intervals"][name])
    return f"{_number(scores[name], decimals, sign)} [{low}, {high}]"


def _latency(scores: Result) -> list[str]:
    return [f"{scores['median_us']:,.0f}", f"{scores['p99_us']:,.0f}"]


def corpus_table(result: Result) -> Table:
    sources, shares = result["sources"], result["all"]["words_needed"]
    columns = ["source", ">size", ">lines", ">words", ">distinct"]
    columns += [f">words for {share}%" for share in shares]
    columns += [">known to the model %"] * bool(result["model"])
    rows = []
    for part in [*sources, result["all"]] if len(sources) > 1 else sources:
        counts = [part["lines"], part["words"], part["distinct_words"]]
        counts += part["words_needed"].values()
        known = [_number(part["model"]["vocabulary"]["occurrences"])] if result["model"] else []
        rows.append([part["name"], format_size(part["bytes"]), *(f"{n:,}" for n in counts), *known])
    return Table(columns, rows)


def factors(models: Sequence[Result]) -> list[dict[str, str]]:
    """What sets each model of a sweep apart, in words."""
    leaves_out = any(model["left_out"] for model in models)
    return [
        {name: "none" if value is None else str(value) for name, value in model["settings"].items()}
        | ({"left out": model["left_out"] or "nothing"} if leaves_out else {})
        for model in models
    ]


def sweep_tables(result: Result) -> list[Table]:
    """The models that could be made: their scores overall, and then on each test file."""
    models = result["models"]
    made = [pair for pair in zip(factors(models), models, strict=True) if "error" not in pair[1]]
    names, files = list(made[0][0]), made[0][1]["files"]
    columns = [">words", ">size", ">train s", ">top-1 %", ">top-3 %", ">keys saved %"]
    rows = [
        [
            *own.values(),
            f"{model['training_words']:,}",
            format_size(model["bytes"]),
            _number(model["seconds"], 2),
            *(_number(model[name]) for name in ("top1", "top3", "keystrokes_saved")),
            _estimate(model["gain"], "top3", "+") if at else "",
        ]
        for at, (own, model) in enumerate(made)
    ]
    title = "scores, and the gain on the first row with its 95% interval"
    tables = [Table([*names, *columns, ">top-3 gain"], rows, title)]
    if 1 < len(files) <= MOST_TEST_FILES:
        rows = [
            [
                *own.values(),
                *(
                    _estimate(model["gain"]["files"][name], "top3", "+")
                    if at
                    else _number(model["files"][name]["top3"], 2)
                    for name in files
                ),
            ]
            for at, (own, model) in enumerate(made)
        ]
        title = "top-3 % on each test text, and the gain on the first row"
        tables.append(Table([*names, *(f">{name}" for name in files)], rows, title))
    return tables


def sweep_failures(result: Result) -> list[str]:
    return [
        f"No model for {', '.join(map(' '.join, own.items()))}: {model['error']}"
        for own, model in zip(factors(result["models"]), result["models"], strict=True)
        if "error" in model
    ]
