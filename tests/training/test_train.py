import errno
import gzip
import lzma
import random
import signal
import subprocess
import sys
from collections import Counter

import pytest
from reference import bare, count_ngrams, random_lines

import foretype
from foretype.corpus import encode, lexicon
from foretype.ngram import writer
from foretype.ngram.tables import ngrams_of
from foretype.recipe import make_recipe
from foretype.text.tokeniser import Tokeniser
from foretype.training import shards
from foretype.work import crew

TEXT = "The café is open.\nWe like the café, don't we?\n"


def trained(tmp_path, data, name="in.txt", **settings):
    (tmp_path / name).write_bytes(data)
    foretype.train([tmp_path / name], tmp_path / "out.foretype", **settings)
    return (tmp_path / "out.foretype").read_bytes()


def stored_counts(path):
    model = bare(path).model
    found = Counter()
    for order in range(1, model.recipe.order + 1):
        table = ngrams_of(model, order)
        for ids, count in zip(table.words.tolist(), table.counts.tolist(), strict=True):
            found[tuple(model.vocabulary.words[id] for id in ids)] = count
    return +found


@pytest.mark.parametrize(
    ("name", "data", "settings"),
    [
        ("in.txt", TEXT.encode("utf-8-sig"), {}),
        ("in.txt", TEXT.replace("\n", "\r\n").encode(), {}),
        ("in.txt", TEXT.replace("\n", "\r").encode(), {}),
        ("in.txt", TEXT.strip().encode(), {}),
        ("in.txt", TEXT.replace("\n", "\n\n \n").encode(), {}),
        ("in.txt", TEXT.replace(" is ", "\0is\x1a").encode(), {}),
        ("in.txt", TEXT.replace("'", "’").replace(" ", "\u00a0").encode(), {}),
        ("in.txt", TEXT.encode("cp1252"), {"encoding": "cp1252"}),
        ("in.txt.gz", gzip.compress(TEXT.encode()), {}),
        ("in.txt.xz", lzma.compress(TEXT.encode()), {}),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_gives_the_same_bytes(tmp_path, name, data, settings):
    assert trained(tmp_path, data, name, **settings) == trained(tmp_path, TEXT.encode())


@pytest.mark.parametrize("lines", [["one two three"], ["one two three"] * 1000])
def test_a_degenerate_corpus_gives_a_working_model(model_of, lines):
    assert bare(model_of(lines)).predict("one two")[0].word == "three"


def test_one_word_gives_a_working_model(model_of):
    assert bare(model_of(["one"], order=6)).predict("any")[0].word == "one"


@pytest.mark.parametrize("data", [b"", b"\n\n", b"?! ... --\n"])
def test_no_words_gives_a_message_and_no_file(tmp_path, data):
    with pytest.raises(foretype.Error, match=r"empty|no words"):
        trained(tmp_path, data)
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_literal_markers_are_ordinary_text(model_of):
    counts = stored_counts(model_of(["a <s> </s> <unk> b"]))
    assert (counts["s",], counts["unk",], counts["</s>",], counts["<unk>",]) == (2, 1, 1, 0)


def test_a_megabyte_word_is_not_offered(model_of):
    predictor = bare(model_of(["a " + "x" * 10**6 + " b"]))
    assert {one.word for one in predictor.predict("a", 10)} == {"a", "b"}


@pytest.mark.parametrize(
    "settings",
    [{}, {"tweet_tokens": True}, {"alphanumeric": True, "remove_links": True, "stopwords": "en"}],
)
def test_training_counts_the_tokens_that_typing_sees(model_of, monkeypatch, settings):
    monkeypatch.setattr(lexicon, "_SLICE", 50)
    monkeypatch.setattr(encode, "BLOCK", 100)
    parts = [*"   \t\u00a0\u2009\0.,-'’\"():;/@#!😀我é", "\u0301", "\u200c", "\xad"]
    parts += ["the", "Cat", "U", "Mr", "555", "12", "www.", ".com", "unpronounceable", "D"]
    rng = random.Random(0)
    lines = ["".join(rng.choices(parts, k=rng.randint(0, 25))) for _ in range(2000)]
    tokeniser = Tokeniser(make_recipe(**settings))
    slow = [" ".join(token.word for token, _ in tokeniser.words(line)) for line in lines]
    assert stored_counts(model_of(lines, order=3, **settings)) == count_ngrams(
        filter(None, slow), 3
    )


@pytest.mark.parametrize("settings", [{}, {"max_size": "20kB"}, {"coverage": 0.8}])
def test_sharding_and_spilling_do_not_change_the_bytes(model_of, monkeypatch, settings):
    lines = random_lines(1, 800)
    whole = model_of(lines, **settings).read_bytes()
    monkeypatch.setattr(shards, "SHARD", 150)
    monkeypatch.setattr(shards, "BLOCK", 500)
    monkeypatch.setattr(encode, "BLOCK", 300)
    assert model_of(lines[::-1], memory=crew.LEAST_MEMORY, **settings).read_bytes() == whole


@pytest.mark.parametrize("limit", [5_000, 12_000, 30_000])
@pytest.mark.parametrize("method", ["kneser-ney", "longest-match"])
def test_a_model_fits_its_size_and_keeps_the_commonest_ngram(model_of, limit, method):
    lines = [*random_lines(2, 1500), *["fox fee dab"] * 200]
    path = model_of(lines, max_size=limit, method=method)
    assert 0.8 * limit < path.stat().st_size <= limit
    assert bare(path).predict("fox fee")[0].word == "dab"


def test_an_impossible_size_is_refused(model_of):
    with pytest.raises(foretype.Error, match="too small"):
        model_of(random_lines(2), max_size=200)


def test_coverage_keeps_the_fewest_commonest_ngrams_that_reach_it(model_of):
    lines = random_lines(3, 400)
    kept = stored_counts(model_of(lines, recipe="quadgram-backoff", coverage=0.6))
    counts = count_ngrams(lines, 4, markers=False)
    for order in (1, 2, 3, 4):
        total = sum(count for ngram, count in counts.items() if len(ngram) == order)
        own = [
            count for ngram, count in kept.items() if len(ngram) == order and "<" not in ngram[0]
        ]
        assert sum(own) - min(own) < 0.6 * total <= sum(own)


def test_a_budget_that_cant_be_kept_is_refused_with_one_that_can(model_of):
    with pytest.raises(foretype.Error, match=r"needs at least \d+MB of memory"):
        model_of(["the " * 10**6], memory=crew.LEAST_MEMORY)


def test_the_output_may_not_be_an_input(tmp_path):
    (path := tmp_path / "in.txt").write_text(TEXT, encoding="utf-8")
    (link := tmp_path / "link").symlink_to(path)
    with pytest.raises(foretype.Error, match="one of the inputs"):
        foretype.train([path], link)
    assert path.read_text(encoding="utf-8") == TEXT


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failure_while_writing_leaves_the_old_model_and_no_litter(tmp_path, monkeypatch, failure):
    def fail(*_):
        raise failure

    before = trained(tmp_path, TEXT.encode())
    monkeypatch.setattr(writer._Depth, "close", fail)
    with pytest.raises((KeyboardInterrupt, foretype.Error)):
        trained(tmp_path, b"other text", memory=crew.LEAST_MEMORY, temp_dir=tmp_path)
    assert (tmp_path / "out.foretype").read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "out.foretype"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_interrupting_the_command_removes_its_temporary_files(tmp_path, number):
    line = [sys.executable, "-m", "foretype", "train", "-", "-o", tmp_path / "m", "--memory=400MB"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*line, "--temp-dir", tmp_path], **pipes) as process:
        while not any(tmp_path.glob("*/*")):
            process.stdin.write(b"more and more text\n" * 50_000)
        process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode == 128 + number
    assert list(tmp_path.iterdir()) == []
