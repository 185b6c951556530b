"""`foretype lsp`."""

import signal
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from foretype.cli.loading import ModelPath, load_options, open_predictor
from foretype.cli.predicting import K
from foretype.errors import missing_extra


@load_options
def lsp(
    model: ModelPath = None,
    k: K = None,
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False,  # some clients add it
    *,
    loading: Any,
) -> None:
    """Complete prose in an editor: a language server on standard input and output."""
    if not find_spec("pygls"):
        raise missing_extra("The language server", "editor")
    from foretype.editor.server import serve

    predictor = open_predictor(model, loading)
    # An orderly exit would wait for the thread that reads standard input, which may never end.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    raise typer.Exit(serve(predictor, k))
