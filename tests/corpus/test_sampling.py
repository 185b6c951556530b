import pytest

from foretype.corpus import streams
from foretype.corpus.sampling import select
from foretype.corpus.sources import find_sources
from foretype.recipe import make_recipe

LINES = [f"line number {n}" for n in range(5000)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 1000)


def split(lines, **settings):
    held_out, source = [], find_sources(texts=iter(lines)).found[0]
    kept = b"".join(select(source, make_recipe(**settings), held_out)).decode()
    return [line for line in kept.split("\n") if line.strip()], held_out


def test_without_settings_every_line_is_kept():
    assert split(LINES) == split(LINES, sample=1.0) == split(LINES, sample=9999) == (LINES, [])


@pytest.mark.parametrize("count", [1, 7, 1000, 4999, 5000])
def test_a_count_gives_exactly_that_many_lines_in_their_order(count):
    kept, _ = split(LINES, sample=count)
    chosen = set(kept)
    assert len(kept) == count
    assert kept == [line for line in LINES if line in chosen]


@pytest.mark.parametrize("sample", [0.2, 1000])
def test_a_sample_is_spread_over_the_source(sample):
    kept = set(split(LINES, sample=sample)[0])
    for start in range(0, 5000, 1000):
        assert 150 < len(kept.intersection(LINES[start : start + 1000])) < 250


def test_the_seed_decides_and_a_smaller_sample_is_part_of_a_larger():
    assert split(LINES, sample=0.1, seed=1) != split(LINES, sample=0.1, seed=2)
    assert split(LINES, holdout=0.1, seed=1) != split(LINES, holdout=0.1, seed=2)
    assert set(split(LINES, sample=0.1)[0]) < set(split(LINES, sample=0.2)[0])


def test_repeats_of_a_line_are_sampled_one_by_one():
    assert 60 < len(split(["the same"] * 1000, sample=0.1)[0]) < 140


@pytest.mark.parametrize("sample", [0.3, 300, None])
def test_blocks_blank_lines_and_line_ends_do_not_change_the_choice(sample, monkeypatch):
    clean = split(LINES, sample=sample, holdout=0.1)
    monkeypatch.setattr(streams, "BLOCK", 333)
    assert split([f"\r\n{line}\r\n \t" for line in LINES], sample=sample, holdout=0.1) == clean


def test_holdout_sets_its_share_aside_and_loses_nothing():
    kept, held_out = split(LINES, holdout=0.1)
    assert 430 < len(held_out) < 570
    assert sorted(kept + held_out) == sorted(LINES)


def test_a_repeated_line_never_lands_on_both_sides():
    _, held_out = split(LINES, holdout=0.3)
    kept, _ = split([f" {line.upper()} " for line in reversed(LINES * 2)], holdout=0.3)
    assert {line.strip().lower() for line in kept} == set(LINES) - set(held_out)


def test_holdout_comes_out_of_the_sample():
    kept, held_out = split(LINES, sample=500, holdout=0.1)
    assert sorted(kept + held_out) == sorted(split(LINES, sample=500)[0])
