"""`foretype export` and `import`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from foretype.cli.shared import progress_bar
from foretype.errors import Error


def export(
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="A .arpa or .csv file. Add .gz, .xz, .bz2 or .zst."),
    ],
    model: Annotated[Path | None, typer.Argument(help="Default: built-in English.")] = None,
) -> None:
    """Write a model as an ARPA file, or as a CSV table of its n-grams."""
    from foretype.ngram.arpa_export import export_arpa
    from foretype.ngram.frequencies import export_frequencies
    from foretype.ngram.model import BUILT_IN, Model

    kind = re.search(r"\.(?:(csv)|arpa|lm)(?:\.(?:gz|xz|bz2|zst))?$", output.name.lower())
    if not kind:
        raise Error(f"Can't tell which format {output} should have. End its name in .arpa or .csv.")
    with progress_bar() as progress:
        (export_frequencies if kind[1] else export_arpa)(Model(model or BUILT_IN), output, progress)
    print(f"Wrote {output}.")


def import_(
    file: Annotated[Path, typer.Argument(help="An ARPA file, which may be compressed.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    encoding: Annotated[str, typer.Option(metavar="NAME", help="That of its words.")] = "utf-8",
) -> None:
    """Turn an ARPA file from KenLM or SRILM into a model."""
    from foretype.ngram.arpa_import import import_arpa

    with progress_bar() as progress:
        import_arpa(file, output, encoding=encoding, progress=progress)
    print(f"Wrote {output}.")
