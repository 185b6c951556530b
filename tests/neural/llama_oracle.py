"""A Llama model, slowly and plainly: 32-bit weights, no cache, no ONNX."""

import json

import numpy as np

from foretype.neural.checkpoint import Tensors


def oracle_logits(folder, tokens):
    """The logits after each of `tokens`."""
    config = json.loads((folder / "config.json").read_text())
    width, inner, vocabulary = (config[f"{n}_size"] for n in ("hidden", "intermediate", "vocab"))
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    size, length, read = width // heads, len(tokens), Tensors(folder).read
    angles = np.outer(range(length), config["rope_theta"] ** -(np.arange(0, size, 2) / size))
    cos, sin = np.cos(angles, dtype=np.float32), np.sin(angles, dtype=np.float32)
    future = np.triu(np.ones((length, length), bool), 1)

    def norm(x, name):
        scale = np.sqrt((x * x).mean(-1, keepdims=True) + config["rms_norm_eps"])
        return x / scale * read(f"{name}.weight", width)

    def linear(x, name, rows):
        return x @ read(f"{name}.weight", rows, x.shape[-1]).T

    def per_head(x, name, count):
        split = linear(x, name, count * size).reshape(length, count, size).swapaxes(0, 1)
        return np.repeat(split, heads // count, axis=0)

    def rotate(x):
        a, b = np.split(x, 2, axis=-1)
        return np.concatenate([a * cos - b * sin, b * cos + a * sin], axis=-1)

    x = read("model.embed_tokens.weight", vocabulary, width)[tokens]
    for layer in (f"model.layers.{n}" for n in range(config["num_hidden_layers"])):
        h = norm(x, f"{layer}.input_layernorm")
        queries = rotate(per_head(h, f"{layer}.self_attn.q_proj", heads))
        keys = rotate(per_head(h, f"{layer}.self_attn.k_proj", kv_heads))
        values = per_head(h, f"{layer}.self_attn.v_proj", kv_heads)
        attention = softmax(np.where(future, -np.inf, queries @ keys.swapaxes(1, 2) / size**0.5))
        attended = (attention @ values).swapaxes(0, 1).reshape(length, width)
        x = x + linear(attended, f"{layer}.self_attn.o_proj", width)
        h = norm(x, f"{layer}.post_attention_layernorm")
        gate, up = (linear(h, f"{layer}.mlp.{name}_proj", inner) for name in ("gate", "up"))
        x = x + linear(gate * (1 + np.tanh(gate / 2)) / 2 * up, f"{layer}.mlp.down_proj", width)
    head = "model.embed_tokens" if config["tie_word_embeddings"] else "lm_head"
    return linear(norm(x, "model.norm"), head, vocabulary)


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)
