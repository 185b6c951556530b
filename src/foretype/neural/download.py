"""Fetches a model's settings, tokeniser and weights from Hugging Face, and never its code."""

import io
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Left on, the client describes the environment that it runs in with each request.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
from huggingface_hub import errors, hf_hub_download
from huggingface_hub.utils.tqdm import tqdm

from foretype.errors import Error
from foretype.neural.checkpoint import CONFIG, TOKENISER, read_shape
from foretype.progress import Progress, silent

_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"


def download(name: str, progress: Progress) -> Path:
    """The folder, in Hugging Face's own cache, that now holds the model."""
    stage = f"Downloading {name}"
    progress(stage, 0.0)
    config = _fetch(name, CONFIG)
    read_shape(config, name)  # refuse an unsupported model before its gigabytes
    _fetch(name, TOKENISER)
    try:
        _fetch(name, _WHOLE, stage, progress)
    except _Missing:
        try:
            parts = sorted(
                set(json.loads(_fetch(name, _INDEX).read_bytes())["weight_map"].values())
            )
        except (_Missing, ValueError, LookupError, TypeError, AttributeError):
            raise Error(f"{name} has no {_WHOLE}, the only kind of weights we read.") from None
        for n, part in enumerate(parts, 1):
            _fetch(name, part, f"{stage}, part {n} of {len(parts)}", progress)
    progress(stage, 1.0)
    return config.parent


class _Missing(Error):
    """The model is there, but one of its files is not."""


def _fetch(name: str, file: str, stage: str = "", progress: Progress = silent) -> Path:
    try:
        bar = _bar(lambda done: progress(stage, done))
        return Path(hf_hub_download(name, file, tqdm_class=bar))
    except errors.RemoteEntryNotFoundError as error:
        raise _Missing(f"{name} is not supported: it has no {file}.") from error
    except errors.GatedRepoError as error:
        raise Error(
            f"{name} is gated. Ask for access on its Hugging Face page, then run `hf auth login`."
        ) from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise Error(
            f"{name} is neither a folder nor a model on Hugging Face. Check its spelling; "
            "if it is private, run `hf auth login`."
        ) from error
    except Exception as error:  # the client has several transports, each with errors of its own
        reason = getattr(error, "strerror", None) or "Hugging Face can't be reached, or refused"
        raise Error(
            f"Can't download {name}: {reason}. Check the name and the connection, and try again. "
            f"Or copy its {CONFIG}, {TOKENISER} and {_WHOLE} into a folder, and give that."
        ) from error


def _bar(report: Callable[[float], None]) -> type[tqdm]:
    """A progress bar for the client, that draws nothing and calls `report`."""

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            self._received = 0.0
            options |= {"file": io.StringIO(), "disable": False}
            super().__init__(**options)  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total:
                report(min(max(self.n, self._received) / self.total, 1.0))

        def update_transfer(self, n: float) -> None:
            """Bytes received, which may run well ahead of the bytes written."""
            self._received += n
            self.update(0)

    return Bar
