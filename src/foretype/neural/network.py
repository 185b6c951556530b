"""Runs a converted model under ONNX Runtime, on one key-value cache that it updates in place."""

import mmap
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray

from foretype.neural.checkpoint import Floats, Shape
from foretype.neural.store import DATA, GRAPH

# ONNX Runtime reports to Microsoft unless this is set before it starts.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

_MOST_THREADS = 4  # a pass waits on memory, and a few cores use up its bandwidth
_BATCH = 32  # tokens in a pass: more are no quicker, and need more scratch memory

Saved = NDArray[np.uint16]  # cache entries as bfloat16, the precision that models are trained at


class Network:
    """Not for several threads at once."""

    def __init__(self, folder: Path, shape: Shape, capacity: int) -> None:
        onnxruntime.disable_telemetry_events()  # if the host program had already started it
        options = onnxruntime.SessionOptions()
        options.enable_mem_pattern = (
            False  # it would plan, and keep, memory for each length of pass
        )
        options.intra_op_num_threads = _threads()
        # Threads that spin for long burn the battery, and on a busy machine hold each other up.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "30")
        options.add_session_config_entry("session.force_spinning_stop", "1")
        providers = ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, providers)
        with (folder / DATA).open("rb") as file:
            size = 2 * shape.vocabulary * shape.width
            self._mapped = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
        self._embedding = np.frombuffer(self._mapped, "<f2").reshape(-1, shape.width)

        # By layer, keys or values, head and position.
        self.cache = np.zeros((shape.layers, 2, shape.kv_heads, capacity, shape.head_size), "f4")
        angles = np.outer(np.arange(capacity), shape.frequencies)
        self._cos, self._sin = np.cos(angles).astype("f4"), np.sin(angles).astype("f4")
        self._logits = np.zeros((1, 1, shape.vocabulary), "f4")

        self._binding = binding = self._session.io_binding()
        binding.bind_cpu_input("cos", self._cos)
        binding.bind_cpu_input("sin", self._sin)
        binding.bind_output("logits", *_memory(self._logits))
        for n, half in enumerate(self.cache.reshape(-1, 1, *self.cache.shape[2:])):
            binding.bind_input(f"past.{n}", *_memory(half))
            binding.bind_output(f"present.{n}", *_memory(half))

    def read(self, tokens: Sequence[int], position: int) -> Floats:
        """The logits after `tokens`, which follow the first `position` tokens in the cache."""
        for at in range(0, len(tokens), _BATCH):
            batch = self._embed(tokens[at : at + _BATCH])[None]
            total = np.array([position + at + batch.shape[1]], np.int32)
            inputs = {"embedded": batch, "total": total, "last": total - 1}
            for name, array in inputs.items():
                self._binding.bind_cpu_input(name, array)
            self._session.run_with_iobinding(self._binding)
        logits: Floats = self._logits[0, 0].copy()
        return logits

    def move_back(self, start: int, end: int, distance: int) -> None:
        """Move the cache's entries from `start` to `end` back, over the `distance` before them.

        A key holds its position as a rotation, so turning it back moves it (Xiao et al. 2024).
        """
        cos, sin = self._cos[distance], self._sin[distance]
        source, target = slice(start, end), slice(start - distance, end - distance)
        for keys, values in self.cache:
            a, b = np.split(keys[:, source], 2, axis=-1)
            keys[:, target] = np.concatenate([a * cos + b * sin, b * cos - a * sin], axis=-1)
            values[:, target] = values[:, source]

    def save(self, start: int, end: int) -> Saved:
        """A copy of some of the cache's entries."""
        entries = self.cache[..., start:end, :].view(np.uint32)
        # Mapped by itself, so that its memory goes back to the system as soon as it is dropped.
        saved = np.frombuffer(mmap.mmap(-1, entries.nbytes // 2, access=mmap.ACCESS_COPY), "u2")
        saved = saved.reshape(entries.shape)
        for layer, copy in zip(entries, saved, strict=True):
            copy[:] = (layer + 0x8000) >> 16
        return saved

    def restore(self, saved: Saved, start: int, length: int) -> None:
        """Put the first `length` of the `saved` entries into the cache, from `start` on."""
        entries = self.cache[..., start : start + length, :].view(np.uint32)
        np.left_shift(saved[..., :length, :], 16, out=entries, dtype=np.uint32)

    def _embed(self, tokens: Sequence[int]) -> Floats:
        rows = self._embedding.take(tokens, axis=0).astype(np.float32)
        if hasattr(mmap, "MADV_DONTNEED"):  # or all of the table would soon count as our memory
            self._mapped.madvise(mmap.MADV_DONTNEED)
        return rows


def _memory(array: Floats) -> tuple[object, ...]:
    return "cpu", 0, array.dtype, array.shape, array.ctypes.data


def _threads() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else _MOST_THREADS
    return min(allowed, psutil.cpu_count(logical=False) or 1, _MOST_THREADS)
