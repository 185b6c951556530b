"""What commands have in common: groups of options, tables, JSON and progress bars."""

import functools
import inspect
import json
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any

import typer

from foretype.cli.optional import BARE
from foretype.progress import Progress, silent

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Command = Callable[..., None]


def option(name: str, kind: Any, default: Any, *flags: str, **details: Any) -> inspect.Parameter:
    """One option of a group."""
    annotation = Annotated[kind, typer.Option(*flags, **details)]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def group(name: str, options: Sequence[inspect.Parameter]) -> Callable[[Command], Command]:
    """Give a command `options`. Its parameter `name` gets a dict of those that are not None."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            values = {one.name: given.pop(one.name) for one in options}
            chosen = {
                key: value == BARE or value for key, value in values.items() if value is not None
            }
            command(**given, **{name: chosen})

        own = [one for one in inspect.signature(command).parameters.values() if one.name != name]
        parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *options)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        return run

    return decorate


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """A column whose name begins with ">" is set to the right. Cells stay text."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, title=Text(title) or None, title_justify="left")
    for name in columns:
        table.add_column(
            Text(name.lstrip(">")), justify="right" if name[:1] == ">" else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    console.print(table)


def printable(text: str) -> str:
    """`text` without what a terminal would obey or could not encode."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else "\ufffd" for c in text)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `Progress` that draws on standard error, if that is a terminal, once it is called."""
    lock, stack = threading.Lock(), ExitStack()

    @functools.cache
    def bar() -> Any:
        from rich import progress
        from rich.console import Console

        made = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        made.add_task("", total=1.001)  # never reached, so the clock runs on between stages
        return stack.enter_context(made)

    def report(stage: str, done: float) -> None:
        with lock:
            bar().update(0, description=printable(stage), completed=done)

    with stack:
        yield report if sys.stderr.isatty() else silent
