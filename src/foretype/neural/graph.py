"""Builds the ONNX graph of a Llama model, with its matrices rounded to 8 bits.

Inputs: `embedded` (the new tokens), `last` (position of the last), `total` (that plus one), the
rotary tables `cos` and `sin`, and `past.N`: layer N // 2's keys if N is even, its values if odd.
Outputs: `logits`, for the last token alone, and `present.N`, to be bound to `past.N`'s memory.
The data file begins with the embedding, as float16, for the caller to read row by row.
"""

import itertools
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from foretype.neural.checkpoint import Shape, Tensors
from foretype.neural.weights import BLOCK, Matrix, Weights, quantise

_ALIGNMENT = 64
_CONTRIB = "com.microsoft"


def build(
    shape: Shape, tensors: Tensors, data: BinaryIO, data_name: str, done: Callable[[float], None]
) -> bytes:
    """The serialised graph. Weights go to `data` one by one, so that few are ever in memory."""
    graph = _Graph(shape, tensors, data, data_name)
    for slab in graph.weights.embedding():
        data.write(slab.astype("<f2").data)
    stream, update = "embedded", ""
    for layer in range(shape.layers):
        done(layer / shape.layers)
        normed, stream = graph.norm(stream, update)
        update = graph.attention(normed, layer)
        if layer == shape.layers - 1:  # no later layer attends to the earlier tokens
            stream, update = graph.last(stream), graph.last(update)
        normed, stream = graph.norm(stream, update)
        update = graph.feed_forward(normed, layer)
    graph.multiply(graph.norm(stream, update)[0], graph.weights.head(), ["logits"])
    return graph.serialised()


class _Graph:
    def __init__(self, shape: Shape, tensors: Tensors, data: BinaryIO, data_name: str) -> None:
        self.shape, self.data, self.data_name = shape, data, data_name
        self.weights = Weights(shape, tensors)
        self.nodes: list[Any] = []
        self.constants: list[TensorProto] = []

    def norm(self, stream: str, update: str) -> tuple[str, str]:
        """The normalised sum of the residual stream and an update to it, and the plain sum."""
        gain, epsilon = self.small(np.ones(self.shape.width, np.float32)), self.shape.epsilon
        if not update:
            kind = "SimplifiedLayerNormalization"
            return self.node(kind, [stream, gain], domain="", epsilon=epsilon), stream
        kind, outputs = "SkipSimplifiedLayerNormalization", [f"{update}.n", "", "", f"{update}.sum"]
        return self.node(kind, [stream, update, gain], outputs, epsilon=epsilon), outputs[3]

    def attention(self, x: str, layer: int) -> str:
        into, out_of = self.weights.attention(layer)
        pair = (2 * layer, 2 * layer + 1)
        past = [f"past.{n}" for n in pair]
        attended = self.node(
            "GroupQueryAttention",
            [self.multiply(x, into), "", "", *past, "last", "total", "cos", "sin"],
            [f"{x}.attended", *(f"present.{n}" for n in pair)],
            num_heads=self.shape.heads,
            kv_num_heads=self.shape.kv_heads,
            do_rotary=1,
        )
        return self.multiply(attended, out_of)

    def feed_forward(self, x: str, layer: int) -> str:
        into, out_of = self.weights.feed_forward(layer)
        gate, up = f"{x}.gate", f"{x}.up"
        self.node("Split", [self.multiply(x, into)], [gate, up], domain="", axis=2, num_outputs=2)
        silu = self.node("QuickGelu", [gate], alpha=1.0)  # x * sigmoid(alpha * x)
        return self.multiply(self.node("Mul", [silu, up], domain=""), out_of)

    def last(self, x: str) -> str:
        start, end, axis = (self.small(np.array([n], np.int64)) for n in (-1, 2**31, 1))
        return self.node("Slice", [x, start, end, axis], domain="")

    def multiply(self, x: str, matrix: Matrix, outputs: list[str] | None = None) -> str:
        first = next(matrix)
        slabs = map(quantise, itertools.chain([first], matrix))
        blocks, scales = map(np.concatenate, zip(*slabs, strict=True))
        inputs = [x, self.large(blocks), self.large(scales)]
        sizes = {"N": len(blocks), "K": first.shape[1], "bits": 8, "block_size": BLOCK}
        # Accuracy level 4 rounds x to 8 bits as well, block by block, and multiplies integers.
        return self.node("MatMulNBits", inputs, outputs, **sizes, accuracy_level=4)

    def node(
        self,
        kind: str,
        inputs: list[str],
        outputs: list[str] | None = None,
        /,
        *,
        domain: str = _CONTRIB,
        **attributes: Any,
    ) -> str:
        outputs = outputs or [f"value.{len(self.nodes)}"]
        self.nodes.append(helper.make_node(kind, inputs, outputs, domain=domain, **attributes))
        return outputs[0]

    def large(self, array: NDArray[Any]) -> str:
        """A constant that is kept in the data file."""
        self.data.write(bytes(-self.data.tell() % _ALIGNMENT))
        place = {"location": self.data_name, "offset": self.data.tell(), "length": array.nbytes}
        self.data.write(array.data)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return self.constant(tensor)

    def small(self, array: NDArray[Any]) -> str:
        return self.constant(numpy_helper.from_array(array))

    def constant(self, tensor: TensorProto) -> str:
        tensor.name = f"constant.{len(self.constants)}"
        self.constants.append(tensor)
        return tensor.name

    def serialised(self) -> bytes:
        shape, declare = self.shape, helper.make_tensor_value_info
        floats, caches = TensorProto.FLOAT, range(2 * shape.layers)
        cache: list[int | str] = [1, shape.kv_heads, "capacity", shape.head_size]
        inputs = [
            declare("embedded", floats, [1, "new", shape.width]),
            declare("last", TensorProto.INT32, [1]),
            declare("total", TensorProto.INT32, [1]),
            *(declare(name, floats, ["capacity", shape.head_size // 2]) for name in ("cos", "sin")),
            *(declare(f"past.{n}", floats, cache) for n in caches),
        ]
        outputs = [
            declare("logits", floats, [1, 1, shape.vocabulary]),
            *(declare(f"present.{n}", floats, cache) for n in caches),
        ]
        graph = helper.make_graph(self.nodes, "llama", inputs, outputs, self.constants)
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=10)
        return bytes(model.SerializeToString())
