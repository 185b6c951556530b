"""Predictive text: the next word, or the rest of this one."""

from importlib import import_module
from typing import TYPE_CHECKING

from foretype.errors import Error

if TYPE_CHECKING:
    from foretype.analysis.evaluate import evaluate
    from foretype.analysis.explore import explore
    from foretype.analysis.sweep import sweep
    from foretype.predictor.loading import load
    from foretype.predictor.predictor import Predictor, Suggestion
    from foretype.training.train import train

__all__ = ["Error", "Predictor", "Suggestion", "evaluate", "explore", "load", "sweep", "train"]

# Each name is imported on first use, so that a program pays only for the libraries it needs.
_HOMES = {
    "Predictor": "predictor.predictor",
    "Suggestion": "predictor.predictor",
    "evaluate": "analysis.evaluate",
    "explore": "analysis.explore",
    "load": "predictor.loading",
    "sweep": "analysis.sweep",
    "train": "training.train",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'foretype' has no attribute {name!r}")
    return getattr(import_module(f"foretype.{_HOMES[name]}"), name)
