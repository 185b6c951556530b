"""--neural [NAME] and --personal [PATH]. Typer has no options whose value is optional."""

import os
import re
from pathlib import Path

BARE = "\0"  # the value of one that was given none; no real argument can hold it
_INPUTS = (
    ".txt",
    ".md",
    ".csv",
    ".tsv",
    ".jsonl",
    ".zip",
    ".gz",
    ".bz2",
    ".xz",
    ".zst",
    ".foretype",
)
_OPTIONAL_VALUE = ("--neural", "--personal")


def fill_in(arguments: list[str]) -> list[str]:
    """`arguments`, with a value for each bare --neural and --personal."""
    filled = list(arguments)
    # Once these have their text or input, what follows --personal can only be its path.
    settled = arguments[:1] in (["predict"], ["suggest"], ["learn"]) and not _is_option(
        *arguments[1:2]
    )
    for at, argument in enumerate(arguments):
        if argument == "--":
            break
        if argument == "--personal" and settled and not _is_option(*arguments[at + 1 : at + 2]):
            continue
        if argument in _OPTIONAL_VALUE and not _is_value(argument, *arguments[at + 1 : at + 2]):
            filled[at] = f"{argument}={BARE}"
    return filled


def _is_option(word: str = "-") -> bool:
    return word.startswith("-")


def _is_value(flag: str, word: str = "-") -> bool:
    """Whether the word after a flag belongs to it, and is not an option, a text or an input."""
    path = Path(word)
    if _is_option(word):
        return False
    if flag == "--neural":  # a Hugging Face name, or a model's folder
        if os.path.exists(path):  # noqa: PTH110 (Path's raises on a long text)
            return (path / "config.json").exists()
        return bool(re.fullmatch(r"[./]*[\w.-]+(/[\w.-]+)+/?", word))
    if os.path.isdir(path) or path.suffix.lower() in _INPUTS:  # noqa: PTH112
        return False
    in_folder = path.name != word and os.path.isdir(path.parent)  # noqa: PTH112
    return in_folder or os.path.exists(path) or bool(re.fullmatch(r"\S+\.\w+", word))  # noqa: PTH110
