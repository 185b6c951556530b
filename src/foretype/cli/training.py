"""`foretype train`, `recipes` and `info`."""

import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from foretype.cli.reading import Inputs, reading_options
from foretype.cli.shared import Command, Json, group, option, print_json, print_table, progress_bar
from foretype.recipe import SETTINGS, Recipe, format_size, make_recipe, recipe_names


def _flag(name: str) -> Any:
    flag, default, setting = name.replace("_", "-"), getattr(Recipe(), name), SETTINGS[name]
    kind: Any
    if isinstance(default, bool):
        kind, flag, about = bool | None, f"--{flag}/--no-{flag}", setting["help"]
    else:
        kind, flag = str | None, "-k" if name == "k" else f"--{flag}"
        about = f"{setting['help']} Takes {setting['takes']}."
    return option(name, kind, None, flag, help=about, rich_help_panel="Recipe")


def recipe_group(names: Iterable[str]) -> Callable[[Command], Command]:
    """--recipe, and a flag for each of these settings."""
    about = "A name from `foretype recipes`, or a TOML file. Flags override it."
    recipe = option("recipe", str | None, None, help=about, rich_help_panel="Recipe")
    return group("settings", [recipe, *map(_flag, names)])


recipe_options = recipe_group(SETTINGS)


@recipe_options
@reading_options
def train(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    memory: Annotated[
        str | None, typer.Option(help="A budget, such as 600MB. Default: 60% of what is free.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(help="A Dask scheduler's address, or local.")
    ] = None,
    temp_dir: Annotated[
        Path | None, typer.Option(help="For temporary files. A cluster's workers must share it.")
    ] = None,
    json: Json = False,
    *,
    reading: dict[str, Any],
    settings: dict[str, Any],
) -> None:
    """Learn a model from text."""
    import foretype

    with progress_bar() as progress:
        settings |= {"memory": memory, "cluster": cluster, "temp_dir": temp_dir}
        summary = foretype.train(inputs, output, progress=progress, **reading, **settings)
    result = {**vars(summary), "path": str(summary.path), "held_out": len(summary.held_out)}
    if not json:
        print(
            f"Read {summary.words:,} words in {summary.lines:,} lines; "
            f"the vocabulary is {summary.vocabulary:,}.",
            *(f"Skipped {skipped}." for skipped in summary.skipped),
            f"Wrote {summary.path}: {sum(summary.ngrams):,} n-grams, {format_size(summary.bytes)}, "
            f"in {summary.seconds:.1f} s.",
            sep="\n",
        )
    if summary.held_out:
        from foretype.cli.analysis import print_evaluation

        with progress_bar() as progress:
            predictor = foretype.load(output)
            scores = foretype.evaluate(predictor, texts=summary.held_out, progress=progress)
        result["evaluation"] = scores
        if not json:
            print(f"\nOn the {len(summary.held_out):,} lines that were held out:")
            print_evaluation(scores)
    elif not json and settings.get("holdout"):
        print("No line was held out, so there is no score. Raise --holdout.")
    if json:
        print_json(result)


def recipes(
    name: Annotated[str | None, typer.Argument(help="Print this one, to copy and edit.")] = None,
    json: Json = False,
) -> None:
    """List the recipes that come with Foretype, or print one."""
    shipped = [make_recipe(one) for one in recipe_names()]
    if json:
        print_json(make_recipe(name).to_dict() if name else [one.to_dict() for one in shipped])
    elif name:
        print(make_recipe(name).to_toml(), end="")
    else:
        print_table(["recipe", "what it does"], [(one.name, one.about) for one in shipped])


def info(
    model: Annotated[Path | None, typer.Argument(help="Default: built-in English.")] = None,
    json: Json = False,
) -> None:
    """Describe a model file."""
    from foretype.ngram.model import BUILT_IN, Model

    opened = Model(model or BUILT_IN)
    facts = opened.info()
    if json:
        print_json(facts)
        return
    recipe, default = opened.recipe, dataclasses.asdict(Recipe())
    rows = [("size", format_size(facts["bytes"])), ("format", facts["format"])]
    rows += [(name, f"{facts[name]:,}") for name in ("lines", "words", "vocabulary") if facts[name]]
    rows += [(f"{order}-grams", f"{count:,}") for order, count in enumerate(facts["ngrams"], 1)]
    for name, value in facts["recipe"].items():
        if name in SETTINGS and (name in ("order", "method") or value != default[name]):
            listed = name in ("stopwords", "offensive") and isinstance(value, tuple)
            rows.append((name, f"{len(value):,} words" if listed else value))
    print_table(["recipe", recipe.name], rows)
