"""A recipe: every choice that decides what a model holds, as one validated record."""

import dataclasses
import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from foretype.errors import Error
from foretype.files import PathLike

MAX_ORDER = 6
MAX_K = 1000
METHODS = ("kneser-ney", "katz", "stupid-backoff", "longest-match")
SHIPPED = Path(__file__).with_name("recipes")
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}

# Each parser takes a setting as Python, TOML or a command line gives it, or raises ValueError.


def _is_none(value: Any) -> bool:
    return value is None or str(value).lower() == "none"


def _switch(value: Any) -> bool:
    return {"true": True, "on": True, "false": False, "off": False}[str(value).lower()]


def _whole(low: int, high: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not low <= int(str(value)) <= high:
            raise ValueError
        return int(value)

    return parse


def _share(value: Any) -> float:
    text = str(value)
    share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 < share <= 1:
        raise ValueError
    return share


def _several(parse: Callable[[Any], int], value: Any) -> tuple[int, ...]:
    items = value if isinstance(value, list | tuple | set) else re.split("[,+]", str(value))
    if not 0 < len(items) <= MAX_ORDER:
        raise ValueError
    return tuple(map(parse, items))


def _orders(value: Any) -> tuple[int, ...]:
    return tuple(sorted(set(_several(_whole(1, MAX_ORDER), value))))


def _sample(value: Any) -> int | float:
    return _whole(1, 10**12)(value) if str(value).isdigit() else _share(value)


def _one_of(*choices: str) -> Callable[[Any], str]:
    return lambda value: choices[choices.index(str(value).lower())]


def _optional(parse: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: None if _is_none(value) else parse(value)


def _word_list(value: Any) -> str | tuple[str, ...]:
    return tuple(sorted(map(str, value))) if isinstance(value, list | tuple | set) else str(value)


def parse_size(value: Any) -> int:
    """Bytes, from a number or from text such as `20MB` (20,000,000) or `1.5GiB`."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([kmg]i?|)b?", str(value).strip().lower())
    if not match:
        raise ValueError
    return int(float(match[1]) * _UNITS[match[2]])


def format_size(size: int) -> str:
    if size < 1000:
        return f"{size} bytes"
    return f"{size / 1e3:.1f} kB" if size < 10**6 else f"{size / 1e6:,.1f} MB"


def _setting(default: Any, parse: Callable[[Any], Any], takes: str, about: str) -> Any:
    metadata = {"parse": parse, "takes": takes, "help": about}
    return dataclasses.field(default=default, metadata=metadata)


def _step(default: bool, about: str) -> Any:
    return _setting(default, _switch, "true or false", about)


_ORDER_RANGE = f"a number from 1 to {MAX_ORDER}"
_SHARE = "a fraction above 0 and up to 1"


@dataclass(frozen=True)
class Recipe:
    """Make one with `make_recipe` or `Recipe.changed`, which validate it."""

    name: str = "default"
    about: str = "Interpolated modified Kneser-Ney, with punctuation as context."

    sample: int | float | None = _setting(
        None, _optional(_sample), "a fraction (0.1) or a number of lines (20000)",
        "How much to take, at random, from each source.",
    )  # fmt: skip
    seed: int = _setting(0, _whole(0, 2**32 - 1), "a whole number", "Seeds sample and holdout.")
    holdout: float | None = _setting(
        None, _optional(_share), _SHARE, "The share of lines to set aside and score the model on."
    )

    lowercase: bool = _step(False, "Offer words in lower case, instead of restoring capitals.")
    remove_numbers: bool = _step(False, "Drop words that hold a digit.")
    remove_punctuation: bool = _step(False, "Drop punctuation and symbols.")
    alphanumeric: bool = _step(False, "Replace all but letters and digits by a space.")
    remove_links: bool = _step(False, "Drop links, addresses and @mentions.")
    tweet_tokens: bool = _step(False, "Keep hashtags, @mentions and emoticons whole.")
    placeholders: bool = _step(True, "Mask links, addresses and long digit strings.")
    split_sentences: bool = _step(False, "Start afresh after each sentence.")
    stopwords: str | tuple[str, ...] | None = _setting(
        None, _optional(_word_list), "a language code or a file", "Words to drop."
    )
    offensive: str | tuple[str, ...] | None = _setting(
        "default", _optional(_word_list), "default, none or a file", "Words never to offer."
    )

    order: int = _setting(5, _whole(1, MAX_ORDER), _ORDER_RANGE, "The longest n-gram.")
    orders: tuple[int, ...] | None = _setting(
        None, _optional(_orders), f"numbers from 1 to {MAX_ORDER}, such as 4,1",
        "Keep these orders alone.",
    )  # fmt: skip
    line_markers: bool = _step(True, "Count a line's start and end as tokens.")
    method: str = _setting(
        METHODS[0], _one_of(*METHODS), ", ".join(METHODS), "How counts become scores."
    )
    backoff_factor: float = _setting(0.4, _share, _SHARE, "Stupid Backoff's penalty.")
    fallback: str = _setting(
        "words", _one_of("words", "ngrams"), "words or ngrams",
        "With no match, longest-match offers the commonest words, or the last words of the "
        "commonest n-grams of the highest order.",
    )  # fmt: skip

    min_count: tuple[int, ...] = _setting(
        (1,), lambda value: _several(_whole(1, 2**31 - 1), value),
        "a count, or one for each order, such as 1,2,2",
        "Drop n-grams seen less often. The last count serves the higher orders too.",
    )  # fmt: skip
    coverage: float = _setting(
        1.0, _share, _SHARE, "Keep the commonest n-grams that make up this share of each order."
    )
    max_size: int | None = _setting(
        100_000_000, _optional(parse_size), "a size such as 20MB, or none",
        "Prune the model to fit.",
    )  # fmt: skip

    k: int = _setting(
        3, _whole(1, MAX_K), f"a number from 1 to {MAX_K:,}", "Suggestions to give by default."
    )
    assist: bool = _step(True, "By default, favour the text at hand and forgive typos.")

    @property
    def has_probabilities(self) -> bool:
        return self.method in ("kneser-ney", "katz")

    @property
    def falls_back_on_ngrams(self) -> bool:
        return self.method == "longest-match" and self.fallback == "ngrams" and self.order > 1

    @property
    def filters_ngrams(self) -> bool:
        """Whether some n-grams are dropped whatever the model's size."""
        return bool(
            self.orders or max(self.min_count) > 1 or self.coverage < 1 or not self.line_markers
        )

    def keeps(self, order: int) -> bool:
        return self.orders is None or order in self.orders

    def least_count(self, order: int) -> int:
        return self.min_count[min(order, len(self.min_count)) - 1]

    def changed(self, **settings: Any) -> "Recipe":
        """This recipe with other settings, each as Python, TOML or a command line gives it."""
        values = {name: _parse(name, value) for name, value in settings.items()}
        if orders := values.get("orders"):
            if values.setdefault("order", orders[-1]) != orders[-1]:
                raise Error("order must be the highest of orders. Give only one of the two.")
        elif "order" in values:
            values["orders"] = None
        recipe = dataclasses.replace(self, **values)
        if recipe.has_probabilities and not recipe.keeps(1):
            raise Error(f"{recipe.method} backs off to single words, so orders must include 1.")
        if recipe.holdout == 1:
            raise Error("holdout must be below 1, to leave some lines to train on.")
        return recipe

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def to_toml(self) -> str:
        """Every setting, with its meaning, as a file to copy and edit."""
        lines = []
        for name, value in self.to_dict().items():
            if name in SETTINGS:
                lines += ["", f"# {SETTINGS[name]['help']} Takes {SETTINGS[name]['takes']}."]
            written = json.dumps("none" if value is None else value, ensure_ascii=False)
            lines.append(f"{name} = {written}")
        return "\n".join(lines) + "\n"


SETTINGS: dict[str, Mapping[str, Any]] = {
    field.name: field.metadata for field in dataclasses.fields(Recipe) if field.metadata
}


def _parse(name: str, value: Any) -> Any:
    if name in ("name", "about"):
        return str(value)
    if name not in SETTINGS:
        near = "".join(f" Did you mean {other}?" for other in get_close_matches(name, SETTINGS, 1))
        raise Error(f"There is no setting {name!r}.{near} `foretype recipes default` lists them.")
    try:
        return SETTINGS[name]["parse"](value)
    except (ValueError, KeyError, TypeError):
        raise Error(f"{name} takes {SETTINGS[name]['takes']}, not {value!r}.") from None


def recipe_names() -> list[str]:
    return ["default", *sorted(path.stem for path in SHIPPED.glob("*.toml"))]


def make_recipe(recipe: Recipe | PathLike | None = None, /, **settings: Any) -> Recipe:
    """A shipped recipe's name, a TOML file or a `Recipe`, with `settings` laid over it."""
    if recipe is None or recipe == "default":
        recipe = Recipe()
    elif not isinstance(recipe, Recipe):
        recipe = _read(SHIPPED / f"{recipe}.toml" if recipe in recipe_names() else Path(recipe))
    return recipe.changed(**settings)


def _read(path: Path) -> Recipe:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        settings = {name.replace("-", "_"): value for name, value in table.items()}
        for name in ("stopwords", "offensive"):  # a list's file is named from the recipe's folder
            if isinstance(value := settings.get(name), str) and (path.parent / value).is_file():
                settings[name] = path.parent / value
        return Recipe(name=path.stem, about="").changed(**settings)
    except OSError as error:
        raise Error(
            f"Can't read the recipe {path}: {error.strerror}. "
            f"Give a TOML file, or one of {', '.join(recipe_names())}."
        ) from error
    except UnicodeError as error:
        raise Error(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, Error) as error:
        raise Error(f"{path}: {error}") from error
