import os
import subprocess
import sys

import pytest

import foretype
from foretype import neural
from foretype.neural.store import DATA, locate, prepare
from foretype.progress import silent


def stages(folder):
    seen = []
    prepare(locate(folder), lambda stage, done: seen.append((stage, done)))
    return seen


def test_a_folder_is_converted_once_with_progress_and_then_suggests(tiny):
    folder = tiny()
    assert stages(folder) == [(f"Converting {folder}", done) for done in (0, 0.5, 1)]
    assert stages(folder) == []
    assert all(s.word.startswith("th") for s in foretype.load(neural=folder).suggest("in th", 5))


def test_changed_weights_are_converted_again(tiny):
    folder = tiny()
    stages(folder)
    os.utime(folder / "model.safetensors", (1, 1))
    assert stages(folder)


def test_a_damaged_conversion_is_made_again(tiny):
    folder = tiny()
    stages(folder)
    path = locate(folder).converted / DATA
    whole = path.read_bytes()
    path.write_bytes(whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:])
    assert stages(folder)
    assert path.read_bytes() == whole


def test_an_interrupted_conversion_leaves_nothing(tiny):
    def interrupt(stage, done):
        if done:
            raise KeyboardInterrupt

    origin = locate(tiny())
    with pytest.raises(KeyboardInterrupt):
        prepare(origin, interrupt)
    assert not [*origin.converted.iterdir()]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "gpt2"}, "its model_type is 'gpt2'. Choose a Llama"),
        ({"attention_bias": True}, "attention_bias"),
        ({"rope_scaling": {"type": "yarn"}}, "yarn"),
        ({"head_dim": 8}, "head size"),
        ({"num_hidden_layers": 3}, "lack model.layers.2"),
        ({"num_hidden_layers": 0}, "does not describe a model"),
        ({"bos_token_id": 999}, "does not describe a model"),
        ({"intermediate_size": 99}, "config.json calls for"),
        ({"hidden_size": "wide"}, "does not describe a model"),
        ({"vocab_size": 200, "bos_token_id": 0}, "more tokens than the model"),
    ],
)
def test_an_unsupported_model_is_refused_with_the_reason(tiny, config, message):
    with pytest.raises(foretype.Error, match=message):
        prepare(locate(tiny(**config)), silent)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("kept", [None, 0, 0.01, 0.9])
def test_a_file_that_is_missing_or_cut_short_is_named(tiny, name, kept):
    path = tiny() / name
    whole = path.read_bytes()
    path.unlink()
    if kept is not None:
        path.write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(foretype.Error, match=name):
        prepare(locate(path.parent), silent)


def test_a_cache_that_cannot_be_written_says_how_to_move_it(tiny, monkeypatch):
    folder = tiny()
    monkeypatch.setenv("FORETYPE_CACHE", str(folder / "config.json"))
    with pytest.raises(foretype.Error, match="FORETYPE_CACHE"):
        foretype.load(neural=folder)


@pytest.mark.parametrize("name", ["./nowhere", "no such/thing", "a" * 5000, "a\0", 3])
def test_what_is_neither_a_name_nor_a_folder_is_refused(name):
    with pytest.raises(foretype.Error, match="Hugging Face name"):
        foretype.load(neural=name)


def test_status_tells_what_loading_would_take(tiny):
    assert neural.status() == (True, False, 271_165_812)
    assert neural.status("someone/other") == (True, False, None)
    assert neural.status(tiny()) == (True, True, 0)


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert not neural.status().installed
    with pytest.raises(foretype.Error, match=r'pip install "\.\[neural\]"'):
        foretype.load(neural=True)


def test_asking_for_the_status_imports_no_heavy_library():
    code = "import sys, foretype.neural as n; n.status(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"huggingface_hub", "numba", "onnx", "onnxruntime", "tokenizers"} & set(loaded)
