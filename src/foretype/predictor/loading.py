"""`foretype.load`: opens a model and stacks the layers that were asked for."""

from foretype.files import PathLike
from foretype.layer import Layer
from foretype.ngram.layer import NgramLayer
from foretype.ngram.model import BUILT_IN, Model
from foretype.predictor.predictor import Predictor
from foretype.progress import Progress, silent
from foretype.text.tokeniser import Tokeniser
from foretype.text.wordlists import Offensive


def load(
    model: PathLike | None = None,
    *,
    neural: bool | PathLike = False,
    allow_offensive: bool = False,
    compile: bool = True,
    progress: Progress = silent,
) -> Predictor:
    """A predictor for a model file, or for built-in English.

    With `compile=False` it is ready at once, without Numba, and each answer takes milliseconds
    instead of microseconds: right for a process that asks one question.
    """
    opened = Model(BUILT_IN if model is None else model)
    tokeniser = Tokeniser(opened.recipe)
    offensive = Offensive(None if allow_offensive else opened.recipe.offensive)
    ngram = NgramLayer(opened, offensive, compile=compile)
    top: Layer = ngram
    if neural:
        from foretype.neural import neural_layer

        top = neural_layer(ngram, tokeniser, neural, progress)
    return Predictor(opened, tokeniser, top)
