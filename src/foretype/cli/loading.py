"""The options of every command that predicts: one for each keyword of `foretype.load`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foretype.cli.shared import group, option, progress_bar

if TYPE_CHECKING:
    from foretype.predictor.predictor import Predictor

ModelPath = Annotated[
    Path | None, typer.Option("--model", "-m", help="A model file. Default: built-in English.")
]


def _option(name: str, kind: Any, about: str, flags: str = "", **details: Any) -> Any:
    flags = flags or f"--{name.replace('_', '-')}"
    return option(name, kind, None, flags, help=about, rich_help_panel="Predictor", **details)


def personal_option(about: str, **details: Any) -> Any:
    return option(
        "personal", str | None, None, "--personal", help=about, metavar="[PATH]", **details
    )


load_options = group(
    "loading",
    [
        _option(
            "neural",
            str | None,
            "Add a neural model: SmolLM2-135M, or a Hugging Face name or a folder.",
            metavar="[NAME]",
        ),
        personal_option(
            "Use what was learned: the default personal store, or this one.",
            rich_help_panel="Predictor",
        ),
        _option("allow_offensive", bool | None, "Offer slurs and obscenities too."),
        _option(
            "document", bool | None, "Favour words of the text at hand.", "--document/--no-document"
        ),
        _option("forgiving", bool | None, "Complete despite a typo.", "--forgiving/--no-forgiving"),
        _option("min_probability", float | None, "Show nothing that is less likely than this."),
        _option(
            "repeat", bool | None, "Offer again a word that was typed past.", "--repeat/--no-repeat"
        ),
    ],
)


def open_predictor(model: Path | None, loading: dict[str, Any], **more: Any) -> "Predictor":
    from foretype.predictor.loading import load

    with progress_bar() as progress:
        return load(model, progress=progress, **loading, **more)
