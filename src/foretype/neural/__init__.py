"""A small language model that refines the n-gram's answers. Importing this needs no extra."""

from importlib.util import find_spec
from typing import NamedTuple

from foretype.errors import missing_extra
from foretype.files import PathLike
from foretype.layer import Layer
from foretype.neural.store import DEFAULT, locate
from foretype.ngram.layer import NgramLayer
from foretype.progress import Progress
from foretype.text.tokeniser import Tokeniser

__all__ = ["Status", "neural_layer", "status"]

_LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "tokenizers")
_DOWNLOADS = {DEFAULT: 271_165_812, "HuggingFaceTB/SmolLM2-360M": 725_780_157}  # bytes


class Status(NamedTuple):
    installed: bool  # whether the neural extra is
    ready: bool  # whether the model loads with no download
    download_bytes: int | None  # what its first use fetches; None if that isn't known


def status(name: bool | PathLike = True) -> Status:
    """What `load(neural=name)` would have to do. Never touches the network."""
    origin, installed = locate(name), _installed()
    if origin.folder:
        return Status(installed, installed, 0)
    return Status(installed, installed and origin.ready, _DOWNLOADS.get(origin.name))


def neural_layer(
    ngram: NgramLayer, tokeniser: Tokeniser, neural: bool | PathLike, progress: Progress
) -> Layer:
    """The layer for `load`'s `neural`. On first use it downloads and converts the model."""
    origin = locate(neural)
    if not _installed():
        raise missing_extra("A neural model", "neural")
    from foretype.neural.language import language_model
    from foretype.neural.layer import NeuralLayer

    return NeuralLayer(ngram, tokeniser, language_model(origin, progress))


def _installed() -> bool:
    return all(map(find_spec, _LIBRARIES))
