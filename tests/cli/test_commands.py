import json
import os
import subprocess
import sys

import pytest

from foretype.cli.optional import BARE, fill_in


def test_predict_prints_a_table(command):
    lines = command("predict", "I can't wait to").stdout.splitlines()
    assert lines[0].split()[:2] == ["word", "probability"]
    assert lines[1].startswith("see") and "wait to see" in lines[1]


def test_train_then_suggest_rank_and_info(command, tmp_path):
    (text := tmp_path / "in.txt").write_text("thanks for the follow\nthanks for the food\n" * 2)
    model = tmp_path / "m.foretype"
    assert "16 words" in command("train", text, "-o", model, "--order", 3, "--lowercase").stdout
    (best,) = json.loads(command("suggest", "for the fol", "-m", model, "-k", 1, "--json").stdout)
    assert best.pop("probability") > 0.3
    assert best == {"word": "follow", "start": 8, "source": "ngram", "order": 3, "count": 2}
    ranked = json.loads(command("rank", "thanks", "the", "for", "-m", model, "--json").stdout)
    assert [one["word"] for one in ranked] == ["for", "the"]
    info = json.loads(command("info", model, "--json").stdout)
    assert (info["ngrams"], info["vocabulary"], info["bytes"]) == (
        [8, 7, 6],
        5,
        model.stat().st_size,
    )
    assert info["recipe"]["lowercase"] is True


def test_holdout_prints_scores(command, tmp_path):
    (text := tmp_path / "in.txt").write_text("".join(f"this is line w{n}\n" for n in range(200)))
    done = command("train", text, "-o", tmp_path / "m", "--holdout", 0.1, "--json")
    result = json.loads(done.stdout)
    assert result["lines"] + result["held_out"] == 200
    assert result["evaluation"]["top1"] == 75


def test_standard_input_is_answered_line_by_line():
    line = [sys.executable, "-m", "foretype", "suggest", "--json"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for text, word in [(b"thank y\r\n", "you"), (b"United Sta\n", "States")]:
            process.stdin.write(text)
            process.stdin.flush()
            assert json.loads(process.stdout.readline())[0]["word"] == word


def test_learning_and_words_use_the_default_store(command, tmp_path):
    (text := tmp_path / "in.txt").write_text("I met Zorblax\nZorblax left\n")
    command("learn", text, check=True)
    command("words", "block", "left", check=True)
    listed = json.loads(command("words", "list", "zorb", "--json").stdout)
    assert listed["words"] == [{"word": "Zorblax", "count": 2, "occasions": 2}]
    assert "Zorblax" in command("suggest", "--personal", "I met zo").stdout
    assert "Zorblax" not in command("suggest", "I met zo").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "a", "-k", "0"], "1 to 1,000"),
        (["predict", "a", "-m", "missing"], "missing"),
        (["train", "missing.txt", "-o", "m"], "missing.txt"),
        (["train", __file__, "-o", "no/such/m"], "no folder"),
        (["train", __file__, "-o", "m", "--memory", "1MB"], "at least"),
        (["words", "add", "two words"], "not one word"),
    ],
)
def test_a_mistake_is_one_line_and_a_failure(command, tmp_path, arguments, message):
    done = command(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert message in done.stderr


@pytest.mark.parametrize(
    ("flag", "word", "belongs"),
    [
        ("--neural", "HuggingFaceTB/SmolLM2-360M", True),
        ("--neural", "I can't wait and/or", False),
        ("--neural", "hello", False),
        ("--neural", __file__, False),
        ("--personal", "me.db", True),
        ("--personal", "notes.txt", False),
        ("--personal", "this and/or that.", False),
        ("--personal", "--json", False),
    ],
)
def test_an_optional_value_is_told_from_a_text_or_an_input(flag, word, belongs):
    assert fill_in([flag, word]) == [flag if belongs else f"{flag}={BARE}", word]


def test_after_the_inputs_any_word_is_the_stores_path():
    arguments = ["learn", "a.txt", "--personal", "store.txt"]
    assert fill_in(arguments) == arguments


def test_a_word_that_the_terminal_cant_show_is_escaped(command):
    done = command("rank", "a", "我", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "\\u6211" in done.stdout
