"""The argument and options of every command that reads text."""

from pathlib import Path
from typing import Annotated

import typer

from foretype.cli.shared import group, option

Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Files (compressed too), folders or zip archives. - is standard input.",
    ),
]

_OPTIONS = [
    ("encoding", str | None, "NAME", "Such as cp1252 or utf-16. Default: UTF-8."),
    ("column", str | None, "NAME", "The text column of CSV, TSV or JSON Lines: name or number."),
    ("include", list[str] | None, "GLOB", "Read only these files of folders and archives."),
    ("join_lines", bool | None, None, "Join hard-wrapped lines into paragraphs."),
]

reading_options = group(
    "reading",
    [
        option(
            name,
            kind,
            None,
            f"--{name.replace('_', '-')}",
            metavar=metavar,
            help=about,
            rich_help_panel="Reading",
        )
        for name, kind, metavar, about in _OPTIONS
    ],
)
