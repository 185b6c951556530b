"""Which words a model holds. Each mask is indexed by the model's word ids."""

import numpy as np
from numpy.typing import NDArray

from foretype.ngram.model import Model
from foretype.ngram.tables import ngrams_of


def known_words(model: Model) -> NDArray[np.bool_]:
    """All of the vocabulary, unless `coverage` has left words in it that no n-gram has."""
    recipe = model.recipe
    if recipe.has_probabilities or recipe.coverage == 1:
        return np.ones(len(model.vocabulary), bool)
    masks = [_among(model, order, slice(None)) for order in range(1, recipe.order + 1)]
    return np.asarray(np.any(masks, axis=0))


def first_words(model: Model, order: int) -> NDArray[np.bool_]:
    """The words that begin a kept n-gram of `order`."""
    return _among(model, order, slice(1))


def _among(model: Model, order: int, places: slice) -> NDArray[np.bool_]:
    ngrams, mask = ngrams_of(model, order), np.zeros(len(model.vocabulary), bool)
    mask[ngrams.words[:, places][ngrams.score > 0]] = True
    return mask
