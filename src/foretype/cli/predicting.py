"""`foretype predict`, `suggest` and `rank`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foretype.cli.loading import ModelPath, load_options, open_predictor
from foretype.cli.shared import Json, print_json, print_table

if TYPE_CHECKING:
    from foretype.predictor.predictor import Predictor, Suggestion

Text = Annotated[
    str | None, typer.Argument(help="Without it, each line of standard input is answered.")
]
K = Annotated[int | None, typer.Option("-k", help="How many words. Default: the recipe's.")]


@load_options
def predict(
    text: Text = None, k: K = None, model: ModelPath = None, json: Json = False, *, loading: Any
) -> None:
    """Offer the word that follows a finished phrase."""
    predictor = open_predictor(model, loading, compile=text is None)
    for line in _texts(text):
        _show(predictor, line + " ", predictor.predict(line, k), json)


@load_options
def suggest(
    text: Text = None, k: K = None, model: ModelPath = None, json: Json = False, *, loading: Any
) -> None:
    """Finish the word that is begun, or else offer the next."""
    predictor = open_predictor(model, loading, compile=text is None)
    for line in _texts(text):
        _show(predictor, line, predictor.suggest(line, k), json)


@load_options
def rank(
    text: Annotated[str, typer.Argument(help="A finished phrase.")],
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help="Words that might follow it.")
    ],
    model: ModelPath = None,
    json: Json = False,
    *,
    loading: Any,
) -> None:
    """Order the given words: which of them comes next?"""
    predictor = open_predictor(model, loading, compile=False)
    _show(predictor, text + " ", predictor.rank(text, words), json)


def _texts(text: str | None) -> Iterable[str]:
    if text is not None:
        return [text]
    return (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in sys.stdin.buffer)


def _show(predictor: "Predictor", text: str, found: "list[Suggestion]", json: bool) -> None:
    if json:
        print_json([suggestion._asdict() for suggestion in found])
        return
    score = ">probability" if predictor.recipe.has_probabilities else ">score"
    print_table(
        ["word", score, "source", ">order", "n-gram", ">count"],
        [
            (
                one.word,
                f"{one.probability:#.3g}",
                one.source,
                one.order,
                predictor.matched(text, one),
                "-" if one.count is None else f"{one.count:,}",
            )
            for one in found
        ],
    )
