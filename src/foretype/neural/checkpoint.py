"""A Llama-architecture model as Hugging Face publishes it: config.json and safetensors files."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foretype.errors import Error

WEIGHTS, TOKENISER, CONFIG = "model*.safetensors", "tokenizer.json", "config.json"
_ADVICE = "Choose a Llama-architecture model, such as HuggingFaceTB/SmolLM2-360M."
_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_LONGEST_HEADER = 100_000_000  # bytes: the format's own limit
_SLAB = 2048  # rows

Floats = NDArray[np.float32]


class Shape(NamedTuple):
    layers: int
    width: int
    inner: int  # width of the feed-forward layer
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    first_token: int  # what begins a document
    tied: bool  # whether the output layer is the embedding
    epsilon: float
    frequencies: list[float]  # radians that each rotary pair turns from one position to the next


def read_shape(path: Path, name: str) -> Shape:
    """What the config.json at `path` describes. `name` is the model's, for messages."""
    try:
        config = json.loads(path.read_bytes())
        rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
        supported: dict[str, tuple[Any, list[Any]]] = {
            "model_type": (config.get("model_type"), ["llama"]),
            "hidden_act": (config.get("hidden_act", "silu"), ["silu"]),
            "attention_bias": (config.get("attention_bias"), [None, False]),
            "mlp_bias": (config.get("mlp_bias"), [None, False]),
            "quantization_config": (config.get("quantization_config"), [None]),
            "rope_type": (_rope_type(rope), ["default", "linear", "llama3"]),
        }
        for setting, (value, allowed) in supported.items():
            if value not in allowed:
                raise Error(f"{name} is not supported: its {setting} is {value!r}. {_ADVICE}")
        width, heads = int(config["hidden_size"]), int(config["num_attention_heads"])
        head_size = int(config.get("head_dim") or width // heads)
        if head_size % 16:
            raise Error(f"{name} is not supported: its head size is {head_size}. {_ADVICE}")
        theta = float(rope.get("rope_theta") or config.get("rope_theta", 10_000))
        shape = Shape(
            layers=int(config["num_hidden_layers"]),
            width=width,
            inner=int(config["intermediate_size"]),
            heads=heads,
            kv_heads=int(config.get("num_key_value_heads") or heads),
            head_size=head_size,
            vocabulary=int(config["vocab_size"]),
            first_token=int(config.get("bos_token_id") or 0),
            tied=bool(config.get("tie_word_embeddings")),
            epsilon=float(config.get("rms_norm_eps", 1e-6)),
            frequencies=_frequencies(theta, head_size, rope).tolist(),
        )
        sizes = shape.layers, width, shape.inner, heads, shape.kv_heads, head_size
        if (
            min(sizes) < 1
            or heads % shape.kv_heads
            or not 0 <= shape.first_token < shape.vocabulary
        ):
            raise ValueError("its sizes don't fit together")
        return shape
    except OSError as error:
        raise Error(f"Can't read {path}: {error.strerror}. {_ADVICE}") from error
    except (ValueError, KeyError, TypeError, AttributeError, ZeroDivisionError) as error:
        raise Error(f"{path} does not describe a model ({error!r}). {_ADVICE}") from error


def _rope_type(rope: dict[str, Any]) -> Any:
    return rope.get("rope_type", rope.get("type", "default"))


def _frequencies(theta: float, head_size: int, rope: dict[str, Any]) -> NDArray[np.float64]:
    """Rotary embedding (Su et al. 2021), slowed for models that were stretched to longer texts."""
    plain = theta ** -(np.arange(0, head_size, 2) / head_size)
    if _rope_type(rope) == "default":
        return plain
    kept = np.zeros_like(plain)
    if _rope_type(rope) == "llama3":  # leaves the fast pairs as they are
        turns = rope["original_max_position_embeddings"] * plain / (2 * math.pi)
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        kept = np.clip((turns - low) / (high - low), 0, 1)
    return plain * (kept + (1 - kept) / float(rope["factor"]))


class Tensors:
    """The weights in a folder. The safetensors library can't give NumPy their usual bfloat16."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._places: dict[str, tuple[Path, int, dict[str, Any]]] = {}
        for path in sorted(folder.glob(WEIGHTS)):
            try:
                with path.open("rb") as file:
                    size = int.from_bytes(file.read(8), "little")
                    header = json.loads(file.read(min(size, _LONGEST_HEADER)))
                self._places |= {name: (path, 8 + size, entry) for name, entry in header.items()}
            except (OSError, ValueError, AttributeError) as error:
                raise _damaged(path) from error
        if not self._places:
            raise Error(f"{folder} has no model.safetensors, the only kind of weights we read.")

    def read(self, name: str, *shape: int) -> Floats:
        return np.concatenate([*self.slabs(name, *shape)])

    def slabs(self, name: str, *shape: int) -> Iterator[Floats]:
        """A tensor's rows, a few thousand at a time: the largest tensors would fill the memory."""
        if name not in self._places:
            raise Error(f"The weights in {self._folder} lack {name}. {_ADVICE}")
        path, base, entry = self._places[name]
        try:
            kind = entry["dtype"]
            if tuple(entry["shape"]) != shape or kind not in _STORED_AS:
                raise Error(
                    f"In {path}, {name} is {kind} {entry['shape']}, "
                    f"and config.json calls for floats {list(shape)}. {_ADVICE}"
                )
            with path.open("rb") as file:
                file.seek(base + entry["data_offsets"][0])
                for row in range(0, shape[0], _SLAB):
                    size = min(_SLAB, shape[0] - row), *shape[1:]
                    slab = np.fromfile(file, _STORED_AS[kind], math.prod(size)).reshape(size)
                    if kind == "BF16":  # the upper half of a float32
                        slab = np.left_shift(slab, 16, dtype=np.uint32).view(np.float32)
                    yield slab.astype(np.float32, copy=False)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise _damaged(path) from error


def _damaged(path: Path) -> Error:
    return Error(f"{path} is damaged or cut short. Delete it and download it again.")
