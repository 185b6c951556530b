"""A loaded language model: text in, the next token's probabilities out."""

import functools
import re
import threading
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from foretype.neural.checkpoint import TOKENISER, Floats, Shape
from foretype.neural.network import Network
from foretype.neural.pieces import Pieces
from foretype.neural.pool import CAPACITY, Pool
from foretype.neural.store import Origin, prepare
from foretype.progress import Progress
from foretype.text.tokens import plain

# Left to itself, the model expects a text to open like a web page, with a title. These made-up
# lines lead it to expect everyday writing of any register.
PROMPT = """\
Random excerpts from news, blogs and tweets
The mayor said Tuesday that the city would wait for the report.
lol i know right? can't wait to see you guys tonight!
I've been meaning to write about this for a while, but life got in the way.
"""
_FORECASTS = 16  # to remember: those of several typists, and of the phrases they are offered
_LINE_BREAK = re.compile(r"\r\n?|\n")

_loaded: "WeakValueDictionary[Path, LanguageModel]" = WeakValueDictionary()
_loading = threading.Lock()


class Forecast(NamedTuple):
    probabilities: Floats  # by token; the caller may not change them
    spaced: bool  # whether the next word's first token carries a space
    seen: int  # tokens of text that it rests on


class LanguageModel:
    """Threads may share one."""

    def __init__(self, folder: Path, shape: Shape) -> None:
        self.pieces = Pieces(folder / TOKENISER, shape.vocabulary)
        prompt = [shape.first_token, *self.pieces.encode(PROMPT)]
        self.network = Network(folder, shape, len(prompt) + CAPACITY)
        self._pool = Pool(self.network, prompt)
        self.forecast = functools.lru_cache(_FORECASTS)(self._forecast)

    def _forecast(self, text: str) -> Forecast:
        """What follows `text`, which ends where a word may begin."""
        text = tidy(text)
        tokens = self.pieces.encode(text.removesuffix(" "))
        logits = self._pool.logits(tokens)
        probabilities = np.exp(logits - logits.max())
        probabilities /= probabilities.sum()
        return Forecast(probabilities, text.endswith(" "), min(len(tokens), CAPACITY))


def language_model(origin: Origin, progress: Progress) -> LanguageModel:
    """One for each model in a process, for as long as some predictor uses it."""
    with _loading:
        if (model := _loaded.get(origin.converted)) is None:
            shape = prepare(origin, progress)
            model = _loaded[origin.converted] = LanguageModel(origin.converted, shape)
        return model


def tidy(text: str) -> str:
    """`text` with one spelling for what looks alike, and nothing that UTF-8 can't hold."""
    lines = _LINE_BREAK.split(plain(text.encode(errors="replace").decode()).lstrip())
    space = " " if lines[-1].strip() and lines[-1][-1].isspace() else ""
    return "\n".join(" ".join(line.split()) for line in lines) + space
