"""`foretype learn` and `foretype words`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from foretype.cli.loading import personal_option
from foretype.cli.reading import Inputs, reading_options
from foretype.cli.shared import Json, group, print_json, print_table

if TYPE_CHECKING:
    from foretype.personal.store import Store

store_options = group("where", [personal_option("The store. Default: in your data folder.")])
Words = Annotated[list[str], typer.Argument(metavar="WORD...")]
words = typer.Typer(help="List and change what was learned.")


def _open(where: dict[str, Any], context: typer.Context | None = None) -> "Store":
    """--personal may stand before or after a subcommand of `words`."""
    from foretype.personal.store import Store

    return Store({"personal": True, **(context.obj if context else {}), **where}["personal"])


@store_options
@reading_options
def learn(inputs: Inputs, json: Json = False, *, reading: Any, where: Any) -> None:
    """Teach the personal store. Each line, or row, is one occasion."""
    from foretype.corpus.sources import find_sources
    from foretype.errors import Error

    sources, skipped = find_sources(inputs, **reading)
    store = _open(where)
    documents = store.learn(text for source in sources for text in source.documents())
    if not documents:
        raise Error("There are no words to learn: the text is empty, or only punctuation.")
    if json:
        print_json({"documents": documents, "store": str(store.path), "skipped": skipped})
    else:
        print(*(f"Skipped {one}.\n" for one in skipped), sep="", end="")
        print(f"Learned from {documents:,} documents, into {store.path}.")


@words.callback(invoke_without_command=True)
@store_options
def _words(context: typer.Context, json: Json = False, *, where: Any) -> None:
    context.obj = where
    if context.invoked_subcommand is None:
        _show(_open(where), "", None, json)


@words.command("search")
@words.command("list")
@store_options
def _list(
    context: typer.Context,
    search: Annotated[str, typer.Argument(help="Only words that contain this.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, help="Only the commonest.")] = None,
    json: Json = False,
    *,
    where: Any,
) -> None:
    """Show learned words, commonest first, then shortcuts and blocked words."""
    _show(_open(where, context), search, limit, json)


def _show(store: "Store", search: str, limit: int | None, json: bool) -> None:
    found, part = store.words(search, limit), search.lower()
    shortcuts = {short: text for short, text in store.shortcuts().items() if part in short}
    blocked = [word for word in store.blocked() if part in word]
    if json:
        listed = [word._asdict() for word in found]
        print_json({"words": listed, "shortcuts": shortcuts, "blocked": blocked})
        return
    print_table(["word", ">uses", ">occasions"], found)
    for columns, rows in (
        (["shortcut", "text"], [*shortcuts.items()]),
        (["blocked"], [*zip(blocked)]),
    ):
        if rows:
            print()
            print_table(columns, rows)


def _for_each_word(name: str, about: str) -> Callable[..., None]:
    @words.command(name, help=about)
    @store_options
    def change(context: typer.Context, given: Words, *, where: Any) -> None:
        store = _open(where, context)
        for word in given:
            getattr(store, name)(word)

    return change


_for_each_word("add", "Offer these words from now on, as they are written here.")
_for_each_word("forget", "Erase all that was learned of these words.")
_for_each_word("block", "Never offer these words.")
_for_each_word("unblock", "Let these words be offered again.")


@words.command()
@store_options
def shortcut(
    context: typer.Context,
    short: str,
    text: Annotated[list[str] | None, typer.Argument(help="Without it, remove SHORT.")] = None,
    *,
    where: Any,
) -> None:
    """Offer TEXT when SHORT is typed."""
    _open(where, context).set_shortcut(short, " ".join(text or ()))


@words.command()
@store_options
def export(context: typer.Context, file: Path, *, where: Any) -> None:
    """Write the whole store as plain text."""
    from foretype.personal.exchange import export_words

    export_words(_open(where, context), file)


@words.command("import")
@store_options
def _import(context: typer.Context, file: Path, *, where: Any) -> None:
    """Merge in an export, or a list of words, one a line."""
    from foretype.personal.exchange import import_words

    import_words(_open(where, context), file)
