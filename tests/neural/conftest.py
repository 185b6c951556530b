import itertools
import json

import numpy as np
import pytest

import foretype
from foretype.neural import status


@pytest.fixture(scope="session")
def neural():
    """Built-in English with the real SmolLM2-135M, and no layer above it."""
    try:
        return foretype.load(neural=True, document=False, forgiving=False)
    except foretype.Error as error:
        if status().ready:
            raise
        pytest.skip(str(error))


@pytest.fixture
def passes(neural, monkeypatch):
    """How many tokens each of the real network's passes has read."""
    network, counts = neural.top.language.network, []
    read = network.read

    def counting(tokens, position):
        counts.append(len(tokens))
        return read(tokens, position)

    monkeypatch.setattr(network, "read", counting)
    return counts


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """tiny(files=1, **config) writes a random Llama with a token for each byte; gives its folder.

    Conversions go to a cache of the test's own.
    """
    pytest.importorskip("tokenizers", reason="needs the neural extra")
    monkeypatch.setenv("FORETYPE_CACHE", str(tmp_path / "cache"))
    numbers = itertools.count()

    def write(files=1, **changes):
        folder = tmp_path / f"tiny-{next(numbers)}"
        folder.mkdir()
        (folder / "config.json").write_text(json.dumps(CONFIG | changes))
        (folder / "tokenizer.json").write_text(json.dumps(byte_tokeniser()))
        tensors = [*random_weights().items()]
        names = {
            n: f"model-{n}.safetensors" if files > 1 else "model.safetensors" for n in range(files)
        }
        for n, name in names.items():
            save(folder / name, tensors[n::files])
        if files > 1:
            index = {name: names[at % files] for at, (name, _) in enumerate(tensors)}
            (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": index}))
        return folder

    return write


CONFIG = {
    "model_type": "llama",
    "hidden_size": 64,
    "intermediate_size": 160,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "vocab_size": 257,
    "bos_token_id": 256,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10_000,
    "tie_word_embeddings": False,
}


def random_weights():
    shapes = {"model.embed_tokens": (257, 64), "lm_head": (257, 64), "model.norm": (64,)}
    for layer in ("model.layers.0", "model.layers.1"):
        for norm in ("input", "post_attention"):
            shapes[f"{layer}.{norm}_layernorm"] = (64,)
        for part, rows in {"q": 64, "k": 32, "v": 32, "o": 64}.items():
            shapes[f"{layer}.self_attn.{part}_proj"] = (rows, 64)
        for part, shape in {"gate": (160, 64), "up": (160, 64), "down": (64, 160)}.items():
            shapes[f"{layer}.mlp.{part}_proj"] = shape
    normal = np.random.default_rng(0).normal
    return {
        f"{name}.weight": normal(len(shape) == 1, 0.15, shape).astype(f"<f{2 * len(shape)}")
        for name, shape in shapes.items()
    }


def save(path, tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, array in tensors:
        offsets = [len(data), len(data) + array.nbytes]
        kind = f"F{8 * array.itemsize}"
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    encoded = json.dumps(header).encode()
    path.write_bytes(len(encoded).to_bytes(8, "little") + encoded + data)


def byte_tokeniser():
    """In the manner of Llama 2's, which puts a space before any text."""
    vocabulary = {f"<0x{byte:02X}>": byte for byte in range(256)}
    space = {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Prepend", "prepend": " "},
        "decoder": {"type": "Sequence", "decoders": [space, {"type": "ByteFallback"}]},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": [], "byte_fallback": True},
    }
