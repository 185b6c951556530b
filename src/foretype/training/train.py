"""`foretype.train`."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from foretype.corpus.encode import encode
from foretype.corpus.sources import find_sources
from foretype.errors import Error
from foretype.files import PathLike, check_output
from foretype.progress import Progress, silent
from foretype.recipe import Recipe, make_recipe
from foretype.text.wordlists import with_lists
from foretype.training.build import build
from foretype.work.crew import hire

READING = ("encoding", "column", "include", "join_lines")


@dataclass(frozen=True)
class Summary:
    path: Path
    sources: int
    lines: int
    words: int
    vocabulary: int
    ngrams: list[int]  # for each order
    bytes: int
    seconds: float
    skipped: list[str]  # files that were not read, and why
    held_out: list[str] = field(repr=False)  # the lines that `holdout` set aside


def train(
    inputs: PathLike | Iterable[PathLike] = (),
    output: PathLike | None = None,
    *,
    texts: Iterable[str] | None = None,
    recipe: Recipe | PathLike | None = None,
    memory: int | str | None = None,
    cluster: str | None = None,
    temp_dir: PathLike | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Summary:
    """Learn from files, folders, archives and `texts`, and write the model to `output`.

    `settings` are those of a recipe (docs/recipes.md) and of reading (docs/inputs.md).
    """
    began = time.perf_counter()
    if output is None:
        raise Error("train needs an output: the path of the model file to write.")
    reading = {name: settings.pop(name) for name in READING if name in settings}
    chosen = with_lists(make_recipe(recipe, **settings))
    sources, skipped = find_sources(inputs, texts, **reading)
    check_output(output, [source.path for source in sources if source.path])
    with hire(memory, cluster, temp_dir) as crew:
        encoded = encode(sources, chosen, crew, progress)
        header = build(encoded, chosen, output, crew, progress)
    return Summary(
        path=Path(output),
        sources=len(sources),
        lines=header.facts["lines"],
        words=header.facts["words"],
        vocabulary=header.facts["vocabulary"],
        ngrams=[header.facts["unigrams"], *header.shape.ngrams[1:]],
        bytes=header.file_size(),
        seconds=time.perf_counter() - began,
        skipped=skipped,
        held_out=encoded.held_out,
    )
