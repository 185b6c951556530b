"""`foretype.load`: opens a model and stacks the layers that were asked for."""

from foretype.files import PathLike
from foretype.layer import Layer
from foretype.ngram.layer import NgramLayer
from foretype.ngram.model import BUILT_IN, Model
from foretype.personal.document import DocumentLayer
from foretype.personal.forgiving import ForgivingLayer
from foretype.predictor.predictor import Predictor
from foretype.predictor.wishes import Controls
from foretype.progress import Progress, silent
from foretype.text.tokeniser import Tokeniser
from foretype.text.wordlists import Offensive


def load(
    model: PathLike | None = None,
    *,
    neural: bool | PathLike = False,
    personal: bool | PathLike | None = None,
    allow_offensive: bool = False,
    document: bool | None = None,
    forgiving: bool | None = None,
    min_probability: float = 0,
    repeat: bool = True,
    compile: bool = True,
    progress: Progress = silent,
) -> Predictor:
    """A predictor for a model file, or for built-in English. docs/python.md has each keyword.

    `document` and `forgiving` are on unless the model's recipe or method rules them out.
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
    store = learned = None
    if personal:
        from foretype.personal.layer import OVER_NEURAL, OVER_NGRAMS, PersonalLayer
        from foretype.personal.store import Store

        store = Store(personal)
        top = learned = PersonalLayer(top, ngram, store, OVER_NEURAL if neural else OVER_NGRAMS)
    assist = opened.recipe.assist and opened.recipe.has_probabilities  # mere scores don't mix
    if assist if document is None else document:
        # A neural model reads the text itself, which leaves less for this layer to add.
        top = DocumentLayer(top, ngram, tokeniser, weight=0.3 if neural else 1)
    if assist if forgiving is None else forgiving:
        top = ForgivingLayer(top, ngram, learned.speller if learned else None)
    if learned:
        top = Controls(top, learned, opened.vocabulary)
    predictor = Predictor(opened, tokeniser, top, store)
    return predictor.adjusted(min_probability=min_probability, repeat=repeat)
