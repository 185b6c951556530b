"""A model's matrices, rearranged so that rounding them to 8 bits loses little.

A few channels of a Llama's residual stream are far larger than the rest, and spoil the rounding of
any block that holds one. Turning the stream by a random rotation spreads them out and changes no
result, once each norm's gain has moved into the matrices that follow it (QuaRot: Ashkboos et al.
2024). That halves the error, which pays for blocks large enough to multiply quickly.
"""

import numpy as np
from numpy.typing import NDArray

from foretype.neural.checkpoint import Shape, Tensors

BLOCK = 128  # weights that share a scale
Matrix = NDArray[np.float32]  # a row for each output


class Weights:
    def __init__(self, shape: Shape, tensors: Tensors) -> None:
        self._shape, self._read = shape, tensors.read
        noise = np.random.default_rng(0).normal(size=(shape.width, shape.width))
        self._rotation: Matrix = np.linalg.qr(noise).Q.astype(np.float32)

    def embedding(self) -> Matrix:
        shape = self._shape
        return (
            self._read("model.embed_tokens.weight", shape.vocabulary, shape.width) @ self._rotation
        )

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
        stack = np.vstack([self._read(f"{name}.weight", n, width) for name, n in parts.items()])
        return stack @ (self._read(f"{norm}.weight", width)[:, None] * self._rotation)

    def _writing(self, name: str, columns: int) -> Matrix:
        return self._rotation.T @ self._read(f"{name}.weight", self._shape.width, columns)


def quantise(matrix: Matrix) -> tuple[NDArray[np.uint8], Matrix]:
    """Each row as blocks of bytes, and each block's scale: a weight is (byte - 128) * scale."""
    blocks = np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % BLOCK))).reshape(len(matrix), -1, BLOCK)
    scales = np.maximum(np.maximum(blocks.max(2), -blocks.min(2)), 1e-20) / np.float32(127)
    blocks /= scales[..., None]
    blocks += 128.5
    return blocks.astype(np.uint8), scales
