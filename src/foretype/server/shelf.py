"""The served models, by name, and the predictors that are open on them."""

import threading
from collections.abc import Callable, Collection
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import HTTPException

from foretype import neural
from foretype.errors import Error
from foretype.predictor.loading import load
from foretype.predictor.predictor import Predictor
from foretype.progress import Progress, silent
from foretype.server.jobs import MODEL_FILE, Jobs
from foretype.server.schemas import ServedModel
from foretype.server.settings import Settings

BUILT_IN = "built-in English"


class Choice(NamedTuple):
    """A model, and the layers that a request wants on it."""

    name: str
    neural: bool = False
    personal: bool = False


class Shelf:
    def __init__(self, settings: Settings, jobs: Jobs, progress: Progress = silent) -> None:
        self.settings = settings
        self.jobs = jobs
        self.opened: dict[Choice, Predictor] = {}
        self._locks: dict[Choice, threading.Lock] = {}
        self._given: dict[str, Path | None] = {} if settings.models else {BUILT_IN: None}
        for path in settings.models:
            self._given[_unused(path.stem, self._given)] = path
        self.first = next(iter(self._given))
        # A bare flag, or the page's switch, means the default neural model or personal store.
        self.neural_model = settings.loading.get("neural") or True
        self.store = settings.loading.get("personal") or True
        for name in self._given:
            self.open(self.choose(name, None, None, lambda: True), progress)
            self.open(self.choose(name, False, None, lambda: True))

    def choose(
        self,
        name: str | None,
        neural: bool | None,
        personal: bool | None,
        owner: Callable[[], bool],
    ) -> Choice:
        """What a request asks for, with the server's defaults, if this caller may have it."""
        name = self.first if name is None else name
        flags = self.settings.loading
        if (personal or (neural and not flags.get("neural"))) and not owner():
            wanted = "personal store" if personal else "neural model"
            raise HTTPException(403, f"This server offers its visitors no {wanted}.")
        if name not in self._given and not owner():
            raise _unknown()
        return Choice(
            name,
            bool(flags.get("neural")) if neural is None else neural,
            bool(flags.get("personal")) and owner() if personal is None else personal,
        )

    def open(self, choice: Choice, progress: Progress = silent) -> Predictor:
        """The predictor for `choice`, loaded and warmed if this is its first use."""
        if predictor := self.opened.get(choice):
            return predictor
        paths = self._paths()
        if choice.name not in paths:
            raise _unknown()
        if choice.neural and not self.settings.loading.get("neural") and not neural.status().ready:
            raise Error("The neural model isn't here yet. Start the server with --neural.")
        with self._locks.setdefault(choice, threading.Lock()):
            if choice not in self.opened:
                layers: dict[str, Any] = {
                    "neural": choice.neural and self.neural_model,
                    "personal": self.store if choice.personal else None,
                }
                keywords = self.settings.loading | layers
                predictor = load(paths[choice.name], progress=progress, **keywords)
                for text in ("", "Warming the model up befroe"):  # so no typist waits for Numba
                    predictor.suggest(text)
                    predictor.rank(text, ["it"])
                    predictor.phrase(text)
                self.opened[choice] = predictor
        return self.opened[choice]

    def describe(self, owner: bool) -> list[ServedModel]:
        described = []
        for name, path in (self._paths() if owner else self._given).items():
            model = self.open(Choice(name)).model
            job = path.parent.name if path and name not in self._given else None
            chances = model.recipe.has_probabilities
            described.append(
                ServedModel(name=name, job=job, has_probabilities=chances, **model.info())
            )
        return described

    def unused_name(self, wanted: str) -> str:
        return _unused(wanted, self._paths())

    def _paths(self) -> dict[str, Path | None]:
        """The given models, then those trained in the page, perhaps through another worker."""
        trained = {
            job.model: self.jobs.folder(job.id) / MODEL_FILE
            for job in self.jobs.all()
            if job.model and job.state == "done"
        }
        return self._given | trained


def _unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(one for one in numbered if one not in taken)


def _unknown() -> HTTPException:
    return HTTPException(404, "No served model has that name. /api/models lists them.")
