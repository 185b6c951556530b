import pytest

import foretype
from foretype.predictor.phrase import CONFIDENCE, LONGEST

LINES = [f"Please find attached the report {end}." for end in ("for May", "in full", "by Ann")]


@pytest.fixture
def predictor(model_of):
    return foretype.load(model_of(LINES * 50))


def test_a_phrase_runs_until_the_model_is_in_doubt(predictor):
    phrase = predictor.phrase("Please ")
    assert (phrase.word, phrase.start, phrase.source) == ("find attached the report", 7, "ngram")
    assert CONFIDENCE < phrase.probability < predictor.suggest("Please ")[0].probability


def test_a_phrase_finishes_the_begun_word_first(predictor):
    assert predictor.phrase("Hello.\nPlea")[:2] == ("Please find attached the report", 7)


def test_one_sure_word_is_no_phrase(predictor):
    assert predictor.phrase("Please find attached the ") is None


@pytest.mark.parametrize("text", ["", "and then ", "I saw a", "qqqzzz", "see http://exam"])
def test_nothing_is_offered_where_much_could_follow(english, text):
    assert english.phrase(text) is None


def test_built_in_english_knows_set_phrases(english):
    assert english.phrase("I'm looking forwa").word == "forward to"


def test_start_is_right_after_a_long_text(predictor):
    text = "x " * 500_000 + "\nPlease fi"
    phrase = predictor.phrase(text)
    assert text[: phrase.start] + phrase.word == text + "nd attached the report"


def test_a_model_that_goes_round_in_circles_is_cut_short(model_of):
    assert (
        foretype.load(model_of(["la " * 5000])).phrase("la la la ").word.split() == ["la"] * LONGEST
    )


def test_scripts_without_spaces_get_none(model_of):
    assert foretype.load(model_of(["今天天气很好"] * 50)).phrase("今天").word == "天气很好"


@pytest.mark.parametrize("method", ["stupid-backoff", "longest-match"])
def test_a_method_without_probabilities_needs_to_have_seen_the_phrase_often(model_of, method):
    lines = ["we met once upon a hill"] + ["thanks for all your help"] * 50
    predictor = foretype.load(model_of(lines, method=method))
    assert predictor.phrase("we met ") is None
    assert predictor.phrase("thanks for ").word == "all your help"


def test_a_blocked_word_is_in_no_phrase(model_of, tmp_path):
    predictor = foretype.load(model_of(LINES * 50), personal=tmp_path / "me.db")
    predictor.block("report")
    assert predictor.phrase("Please ").word == "find attached the"
