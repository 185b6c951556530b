"""The command line: parse, call, print."""

import io
import os
import signal
import sys
from importlib import import_module

import typer

from foretype import jit
from foretype.cli.optional import fill_in
from foretype.errors import Error

# Each command is the function of that name in its module. Only the one that runs is imported.
COMMANDS = {
    "serve": "serve",
    "predict": "predicting",
    "suggest": "predicting",
    "rank": "predicting",
    "train": "training",
    "recipes": "training",
    "info": "training",
    "evaluate": "analysis",
    "explore": "analysis",
    "sweep": "analysis",
    "learn": "personal",
    "words": "personal",
    "export": "exchange",
    "import": "exchange",
    "lsp": "editor",
}


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Predictive text: the next word, or the rest of this one.")(lambda: None)
    for name in names:
        module = import_module(f"foretype.cli.{COMMANDS[name]}")
        command = getattr(module, "import_" if name == "import" else name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    # No command multiplies large matrices in NumPy, and starting the threads takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so clean-ups run
    if isinstance(sys.stdout, io.TextIOWrapper):  # a word that the terminal can't show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    notice = "First use: compiling for this machine. This takes a few seconds, once."
    try:
        with jit.announcing(lambda: print(notice, file=sys.stderr)):
            build(asked or list(COMMANDS))(fill_in(sys.argv[1:]), prog_name="foretype")
    except Error as error:
        sys.exit(f"foretype: {error}")
