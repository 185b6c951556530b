import random
import struct
from pathlib import Path

import pytest
from reference import bare, random_lines

import foretype
from foretype.ngram import model


@pytest.fixture
def path(model_of):
    return model_of(random_lines(1, 30))


def test_a_file_cut_short_is_refused(path):
    whole = path.read_bytes()
    for length in (0, 5, 8, 30, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(foretype.Error, match=path.name):
            foretype.load(path)


def test_any_flipped_byte_is_refused(path):
    whole = path.read_bytes()
    for at in [*range(48), *random.Random(0).sample(range(len(whole)), 100)]:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with pytest.raises(foretype.Error, match=path.name):
            foretype.load(path)


def test_a_newer_format_asks_for_an_upgrade(path):
    whole = path.read_bytes()
    path.write_bytes(whole[:8] + struct.pack("<Q", model.VERSION + 1) + whole[16:])
    with pytest.raises(foretype.Error, match="newer release"):
        foretype.load(path)


def test_nonsense_with_a_right_checksum_stays_inside_the_tables(path, tmp_path):
    """The interpreter checks the bounds that compiled kernels don't."""
    whole, rng = path.read_bytes(), random.Random(0)
    tables = bare(path).model.data.nbytes
    for trial in range(10):
        other = tmp_path / f"{trial}.foretype"
        other.write_bytes(data := whole[:-tables] + rng.randbytes(tables))
        other.write_bytes(data[:16] + struct.pack("<Q", model.checksum(other)) + data[24:])
        predictor = bare(other, compile=False, allow_offensive=True)
        found = predictor.predict("ba bab ba", 5) + predictor.rank("ba", ["ba"])
        assert {one.word for one in found} <= set(predictor.model.vocabulary.words)


@pytest.mark.parametrize("bad", ["missing.foretype", ".", __file__, 7])
def test_what_is_not_a_model_gets_a_message(bad):
    with pytest.raises(foretype.Error, match="model"):
        foretype.load(bad)


def test_a_loaded_model_outlives_retraining_at_its_path(path):
    predictor = bare(path)
    before = predictor.predict("bab")
    foretype.train(output=path, texts=["something else"])
    assert predictor.predict("bab") == before


def test_format_1_still_opens():
    predictor = bare(Path(__file__).parents[1] / "fixtures" / "format-1.foretype")
    best = predictor.predict("we walked to the", 1)[0]
    assert (best.word, best.order, best.count) == ("harbour", 5, 2)
    assert best.probability == pytest.approx(0.5553820)
    assert predictor.suggest("a boat from os", 1)[0].word == "Oslo"
