"""`foretype evaluate`, `explore` and `sweep`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import foretype
from foretype.analysis import tables
from foretype.cli.loading import load_options, open_predictor
from foretype.cli.reading import Inputs, reading_options
from foretype.cli.shared import Json, print_json, print_table, printable, progress_bar
from foretype.cli.training import recipe_group, recipe_options
from foretype.errors import Error

BUILT_IN = "built-in"
_CLEANING = (  # the settings that change a corpus report
    *("sample", "seed", "remove_numbers", "remove_punctuation", "alphanumeric"),
    *("remove_links", "tweet_tokens", "placeholders", "stopwords"),
)


@load_options
@reading_options
def evaluate(
    inputs: Inputs,
    model: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            help=f"A model file, or {BUILT_IN} (the default). Give several to compare them.",
        ),
    ] = None,
    words: Annotated[
        int | None, typer.Option(help="Score only this many words from the top of each file.")
    ] = None,
    k: Annotated[int, typer.Option("-k", help="The depth of top-k and of reciprocal rank.")] = 5,
    processes: Annotated[
        int | None,
        typer.Option(help="How many share the work. Default: one a core, up to 8."),
    ] = None,
    json: Json = False,
    *,
    reading: dict[str, Any],
    loading: dict[str, Any],
) -> None:
    """Score a model, or compare several, on text that they were not trained on."""
    from foretype.work.crew import cores

    if loading.get("neural") or loading.get("personal"):
        processes = 1  # ONNX Runtime's threads and SQLite's locks do not survive a fork
    how: Any = {
        "words": words,
        "k": k,
        "processes": min(cores(), 8) if processes is None else processes,
    }
    predictors = {}
    for at, name in enumerate(model or [BUILT_IN], 1):
        label = f"{name} ({at})" if name in predictors else name
        predictors[label] = open_predictor(None if name == BUILT_IN else Path(name), loading)
    chosen = predictors if len(predictors) > 1 else predictors.popitem()[1]
    with progress_bar() as progress:
        result = foretype.evaluate(chosen, inputs, progress=progress, **how, **reading)
    (print_json if json else print_evaluation)(result)


def print_evaluation(result: Mapping[str, Any]) -> None:
    _print(tables.evaluation_tables(result))


@recipe_group(_CLEANING)
@reading_options
def explore(
    inputs: Inputs,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The HTML report to write.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            "--model", "-m", help=f"Show how much of the text this model, or {BUILT_IN}, covers."
        ),
    ] = None,
    top: Annotated[int, typer.Option(help="How many of the commonest n-grams to list.")] = 15,
    json: Json = False,
    *,
    reading: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    """Describe a corpus: sizes, frequent n-grams and coverage, in a report with charts.

    Here --stopwords (default: en) only chooses what the second list of n-grams leaves out.
    """
    from foretype.ngram import model as models

    path = models.BUILT_IN if model == BUILT_IN else model
    with progress_bar() as progress:
        result = foretype.explore(
            inputs, output, model=path, top=top, progress=progress, **reading, **settings
        )
    if json:
        print_json(result)
    else:
        _print([tables.corpus_table(result)], _closing(result, output))


@recipe_options
@reading_options
def sweep(
    inputs: Inputs,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SETTING=A,B",
            help="A setting, or recipe, and its values: order=2,3,4. Inside one value, + stands "
            "for a comma: orders=4+1,4+2+1. Give several to try every combination.",
        ),
    ] = None,
    leave_one_out: Annotated[
        bool, typer.Option("--leave-one-out", help="Also train without each source in turn.")
    ] = False,
    test: Annotated[
        list[Path] | None,
        typer.Option(help="A file or folder to score on. Default: 5% of each source, held out."),
    ] = None,
    words: Annotated[int, typer.Option(help="Words to score of each test file.")] = 10_000,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The report (.html) or its chart (.svg, .png)."),
    ] = None,
    json: Json = False,
    *,
    reading: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    """Train and score a model for each value of some settings: accuracy, size and time."""
    values: dict[str, list[str]] = {}
    for one in vary or []:
        name, _, listed = one.partition("=")
        if not listed:
            raise Error(f"--vary takes a setting and its values, such as order=2,3,4, not {one!r}.")
        values.setdefault(name.strip(), []).extend(value.strip() for value in listed.split(","))
    plan: Any = {"vary": values, "leave_one_out": leave_one_out, "test": test or (), "words": words}
    with progress_bar() as progress:
        result = foretype.sweep(inputs, output, **plan, progress=progress, **reading, **settings)
    if json:
        print_json(result)
    else:
        _print(
            tables.sweep_tables(result), tables.sweep_failures(result) + _closing(result, output)
        )


def _closing(result: Mapping[str, Any], output: Path | None) -> list[str]:
    last = f"Wrote {output}." if output else "For a report with charts, add -o REPORT.html."
    return [*(f"Skipped {reason}." for reason in result["skipped"]), last]


def _print(shown: Iterable[tables.Table], notes: Iterable[str] = ()) -> None:
    for at, (columns, rows, title) in enumerate(shown):
        print(end="\n" * bool(at))
        print_table([*map(printable, columns)], rows, printable(title))
    for note in notes:
        print(printable(note))
