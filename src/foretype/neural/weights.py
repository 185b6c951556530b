"""A model's matrices, rearranged so that rounding them to 8 bits loses little.

A few channels of a Llama's residual stream are far larger than the rest, and spoil the rounding of
any block that holds one. Turning the stream by a random rotation spreads them out and changes no
result, once each norm's gain has moved into the matrices that follow it (QuaRot: Ashkboos et al.
2024). That halves the error, which pays for blocks large enough to multiply quickly.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from foretype.neural.checkpoint import Floats, Shape, Tensors

BLOCK = 128  # weights that share a scale
Matrix = Iterator[Floats]  # in slabs of rows, with a row for each output


class Weights:
    def __init__(self, shape: Shape, tensors: Tensors) -> None:
        self._shape, self._tensors = shape, tensors
        noise = np.random.default_rng(0).normal(size=(shape.width, shape.width))
        self._rotation: Floats = np.linalg.qr(noise).Q.astype(np.float32)

    def embedding(self) -> Matrix:
        size = self._shape.vocabulary, self._shape.width
        for slab in self._tensors.slabs("model.embed_tokens.weight", *size):
            yield slab @ self._rotation

    def attention(self, layer: int) -> tuple[Matrix, Matrix]:
        """From the stream to queries, keys and values; and from the heads back to the stream."""
        shape, name = self._shape, f"model.layers.{layer}"
        queries, keys = shape.heads * shape.head_size, shape.kv_heads * shape.head_size
        parts = {"q": queries, "k": keys, "v": keys}
        into = {f"{name}.self_attn.{part}_proj": rows for part, rows in parts.items()}
        return (
            self._reading(f"{name}.input_layernorm", into),
            self._writing(f"{name}.self_attn.o_proj", queries),
        )

    def feed_forward(self, layer: int) -> tuple[Matrix, Matrix]:
        """From the stream to the gate and its input; and from their product back to the stream."""
        inner, name = self._shape.inner, f"model.layers.{layer}"
        into = {f"{name}.mlp.{part}_proj": inner for part in ("gate", "up")}
        return (
            self._reading(f"{name}.post_attention_layernorm", into),
            self._writing(f"{name}.mlp.down_proj", inner),
        )

    def head(self) -> Matrix:
        name = "model.embed_tokens" if self._shape.tied else "lm_head"
        return self._reading("model.norm", {name: self._shape.vocabulary})

    def _reading(self, norm: str, parts: dict[str, int]) -> Matrix:
        """The matrices that follow `norm`, stacked. `parts` gives the name and the rows of each."""
        width = self._shape.width
        undo = self._tensors.read(f"{norm}.weight", width)[:, None] * self._rotation
        for name, rows in parts.items():
            for slab in self._tensors.slabs(f"{name}.weight", rows, width):
                yield slab @ undo

    def _writing(self, name: str, columns: int) -> Matrix:
        yield self._rotation.T @ self._tensors.read(f"{name}.weight", self._shape.width, columns)


def quantise(rows: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Each row as blocks of bytes, and each block's scale: a weight is (byte - 128) * scale."""
    blocks = np.pad(rows, ((0, 0), (0, -rows.shape[1] % BLOCK))).reshape(len(rows), -1, BLOCK)
    scales = np.maximum(np.abs(blocks).max(2), 1e-20) / np.float32(127)
    return np.rint(blocks / scales[..., None] + 128).astype(np.uint8), scales
