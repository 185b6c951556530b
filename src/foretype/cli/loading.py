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

load_options = group(
    "loading",
    [
        option("neural", bool, False, "--neural", help="Add a neural model."),
        option("allow_offensive", bool, False, "--allow-offensive", help="Offer any word."),
    ],
)


def open_predictor(model: Path | None, loading: dict[str, Any], **more: Any) -> "Predictor":
    from foretype.predictor.loading import load

    with progress_bar() as progress:
        return load(model, progress=progress, **loading, **more)
