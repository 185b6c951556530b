"""Stopwords and offensive words: ours, or the user's."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from foretype.errors import Error
from foretype.recipe import Recipe
from foretype.text.tokens import fold

WordList = str | tuple[str, ...] | None
_HERE = Path(__file__).parent


def stopwords(setting: WordList) -> tuple[str, ...]:
    """The folded words that a recipe's `stopwords` stands for."""
    if not isinstance(setting, str):
        return _folded(setting or ())
    if setting.lower() in ("en", "english"):  # stopwordsiso's has "good", "home" and "world"
        return _read(_HERE / "stopwords-en.txt")
    if Path(setting).exists():
        return _read(Path(setting))
    import stopwordsiso

    if not stopwordsiso.has_lang(setting.lower()):
        raise Error(
            f"stopwords: {setting!r} is neither a file nor one of the languages "
            f"{', '.join(sorted(stopwordsiso.langs()))}."
        )
    return _folded(stopwordsiso.stopwords(setting.lower()))


def with_lists(recipe: Recipe) -> Recipe:
    """`recipe` with words in place of its languages and files, so that a model stands alone."""
    offensive = recipe.offensive
    if isinstance(offensive, str) and offensive != "default":
        offensive = _read(Path(offensive))
    return recipe.changed(stopwords=stopwords(recipe.stopwords) or None, offensive=offensive)


class Offensive:
    """Words never to offer. An entry such as `*word*` stands for all words that contain it."""

    def __init__(self, setting: WordList) -> None:
        if isinstance(setting, str):
            entries = _read(_HERE / "offensive.txt" if setting == "default" else Path(setting))
        else:
            entries = _folded(setting or ())
        self.parts = [entry[1:-1] for entry in entries if entry[0] == entry[-1] == "*"]
        self.parts = [part for part in self.parts if part.strip("*")]
        self.words = frozenset(form for entry in entries for form in (entry, f"{entry}'s"))

    def __contains__(self, word: str) -> bool:
        """Whether a folded word is one of them."""
        return word.lstrip("#@") in self.words or any(map(word.__contains__, self.parts))

    def among(self, lines: str) -> Iterator[str]:
        """The listed words, and those of `lines` (a word a line) that contain a listed part."""
        yield from self.words
        lines = f"\n{lines}\n"
        for part in self.parts:
            end = 0
            while (at := lines.find(part, end)) >= 0:
                end = lines.index("\n", at + 1)
                yield lines[lines.rindex("\n", 0, at + 1) + 1 : end]


def _folded(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({fold(word) for word in words if word}))


def _read(path: Path) -> tuple[str, ...]:
    """Words between spaces, commas or line breaks. A line that begins "# " is a comment."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise Error(f"Can't read the word list {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise Error(f"The word list {path} is not UTF-8. Save it as UTF-8.") from error
    text = " ".join(line for line in lines if not line.startswith("# "))
    return _folded(word.strip('"') for word in text.replace(",", " ").replace(";", " ").split())
