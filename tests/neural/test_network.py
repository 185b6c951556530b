import numpy as np
import pytest
from neural.llama_oracle import oracle_logits, softmax

pytest.importorskip("tokenizers", reason="needs the neural extra")

from foretype.neural.checkpoint import read_shape
from foretype.neural.download import download
from foretype.neural.network import Network
from foretype.neural.store import DEFAULT, locate, prepare
from foretype.neural.weights import quantise
from foretype.progress import silent

TEXT = "The ferry left at dawn, and by noon we could see the island. Nobody said a word about it."


def network_of(folder):
    origin = locate(folder)
    shape = prepare(origin, silent)
    return Network(origin.converted, shape, 200)


def test_real_logits_agree_with_the_numpy_oracle(neural):
    tokens = [0, *neural.top.language.pieces.encode(TEXT)]
    expected = softmax(oracle_logits(download(DEFAULT, silent), tokens))
    network = network_of(True)
    found = softmax(np.array([network.read([token], at) for at, token in enumerate(tokens)]))
    divergences = (expected * np.log(expected / found)).sum(1)[
        1:
    ]  # the prompt always follows token 0
    assert divergences.mean() < 0.02
    assert divergences.max() < 0.1
    assert expected[np.arange(len(tokens)), found.argmax(1)].sum() > 0.97 * expected.max(1).sum()


@pytest.mark.parametrize(("files", "tied"), [(1, False), (3, True)])
def test_other_llamas_agree_with_the_oracle_in_one_read_or_several(tiny, files, tied):
    folder = tiny(files, tie_word_embeddings=tied)
    tokens = np.random.default_rng(1).integers(257, size=150).tolist()
    expected, network = oracle_logits(folder, tokens), network_of(folder)
    assert expected.std() > 1
    for start, end in [(0, 150), (0, 1), (1, 3), (3, 90), (40, 41)]:
        assert network.read(tokens[start:end], start) == pytest.approx(expected[end - 1], abs=0.3)


def test_keys_moved_back_are_those_that_their_new_positions_would_have(tiny):
    network, tokens = network_of(tiny()), [*range(100)]
    network.read(tokens[30:], 0)
    expected = network.cache[0, :, :, :70].copy()  # the first layer's depend on no other token
    network.read(tokens, 0)
    network.move_back(30, 100, 30)
    assert network.cache[0, :, :, :70] == pytest.approx(expected, abs=1e-4)


def test_saved_entries_come_back_within_rounding(tiny):
    network = network_of(tiny())
    network.read([*range(50)], 0)
    expected, saved = network.cache.copy(), network.save(10, 50)
    network.read([*range(100, 130)], 10)
    network.restore(saved, 10, 30)
    assert network.cache == pytest.approx(expected, rel=2**-8)


def test_rounding_is_within_half_a_step_and_copes_with_zeros():
    rows = np.random.default_rng(2).normal(size=(5, 200)).astype(np.float32)
    rows[0] = 0
    blocks, scales = quantise(rows)
    restored = ((blocks - 128.0) * scales[..., None]).reshape(5, -1)
    assert np.abs(restored[:, :200] - rows).max() <= scales.max() / 2 + 1e-6
    assert not restored[:, 200:].any()


def test_stretched_models_slow_their_rotary_pairs(tiny):
    def frequencies(**config):
        return np.array(read_shape(tiny(**config) / "config.json", "tiny").frequencies)

    plain = frequencies()
    assert frequencies(rope_scaling={"type": "linear", "factor": 4}) == pytest.approx(plain / 4)
    assert frequencies(rope_parameters={"rope_theta": 100}) == pytest.approx(plain**0.5)
    llama3 = {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1, "high_freq_factor": 4}
    slowing = plain / frequencies(rope_scaling=llama3 | {"original_max_position_embeddings": 128})
    assert slowing[:2] == pytest.approx(1)
    assert 1 < slowing[2] < 8
    assert slowing[3:] == pytest.approx(8)
