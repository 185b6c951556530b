"""Each shipped recipe on a corpus that is small enough to work out by hand."""

from pathlib import Path

import pytest
from pytest import approx

import foretype
from foretype.recipe import SETTINGS, make_recipe, recipe_names


def answers(found):
    return [(one.word, one.probability, one.order) for one in found]


def test_stupid_backoff(model_of):
    # Cleaned: "red fox runs" twice, "red fox sleeps", "blue fox", "owl": 12 words.
    lines = ["The red fox runs!", "A red fox, 2 runs", "Red fox sleeps.", "blue fox", "the owl"]
    predictor = foretype.load(model_of(lines, recipe="stupid-backoff"))
    assert answers(predictor.predict("The RED, 7 fox")) == [
        ("runs", approx(2 / 3), 3),
        ("sleeps", approx(1 / 3), 3),
        ("fox", approx(0.16 * 4 / 12), 1),
        ("red", approx(0.16 * 3 / 12), 1),
        ("blue", approx(0.16 / 12), 1),
        ("owl", approx(0.16 / 12), 1),
    ]
    assert answers(predictor.predict("blue fox", 1)) == [("runs", approx(0.4 * 2 / 4), 2)]


def test_quadgram_backoff(model_of):
    lines = ["a b c d", "x b c e", "y b c e", "c f, c f. c f c 9"]
    predictor = foretype.load(model_of(lines, recipe="quadgram-backoff"))
    found = [predictor.predict(text) for text in ("A b, c", "z b c", "z z c", "z", "")]
    assert [[(one.word, one.order) for one in each] for each in found] == [
        [("d", 4)], [("e", 3)], [("f", 2)], [("c", 1)], [("c", 1)],
    ]  # fmt: skip


def test_sampled_quadgrams(model_of):
    lines = ["a b c d", "a b c d!", "a b c 7", "x b c e"]
    predictor = foretype.load(model_of(lines, recipe="sampled-quadgrams"))
    assert answers(predictor.predict("a b c")) == [("d", 2 / 4, 4), ("7", 1 / 4, 4)]
    assert answers(predictor.predict("b c")) == [("d", 2 / 8, 3), ("7", 1 / 8, 3), ("e", 1 / 8, 3)]
    assert len(predictor.predict("z")) == 4
    many = foretype.load(
        model_of([f"w{n % 9} b" for n in range(20_500)], recipe="sampled-quadgrams")
    )
    assert many.model.info()["lines"] == 20_000


def test_pruned_trigrams(model_of):
    lines = [*["a b-c"] * 3, *["@bob x y http://a.b/c z"] * 2, "a b q", "q a", "q a", "a a a"]
    predictor = foretype.load(model_of(lines, recipe="pruned-trigrams"))
    found = [predictor.predict(text) for text in ("A b", "x @al y", "new q", "new")]
    assert [[(one.word, one.order, one.count) for one in each] for each in found] == [
        [("c", 3, 3)], [("z", 3, 2)], [("a", 2, 2)], [("c", 1, 3), ("z", 1, 2)],
    ]  # fmt: skip


@pytest.mark.parametrize("settings", [{"recipe": "quadgram-backoff"}, {"method": "longest-match"}])
def test_a_classic_predictor_neither_mixes_nor_forgives(model_of, settings):
    predictor = foretype.load(model_of(["green garden"], **settings))
    assert predictor.suggest("grden") == predictor.suggest("zebra zeb") == []


def test_the_word_being_typed_is_not_cleaned(model_of):
    predictor = foretype.load(model_of(["big theatre", "big cat"], recipe="stupid-backoff"))
    assert [one.word for one in predictor.suggest("big the")] == ["theatre"]


def test_an_apostrophe_inside_a_word_is_not_punctuation(model_of):
    predictor = foretype.load(model_of(["I don't, 'really'"], recipe="quadgram-backoff"))
    assert [predictor.predict(text)[0].word for text in ("I", "don’t")] == ["don't", "really"]


def test_tweet_tokens_stay_whole(model_of):
    predictor = foretype.load(model_of(["so :-) #happy_day @Ann_B"], tweet_tokens=True))
    assert ":-)" in predictor.model.vocabulary.words
    assert predictor.suggest("so :-) #ha")[0][:2] == ("#happy_day", 7)
    assert predictor.suggest("so :-) #")[0][:2] == ("#happy_day", 7)
    assert predictor.predict("#happy_day")[0].word == "@Ann_B"


def test_a_model_keeps_its_word_lists_when_their_files_are_gone(model_of, tmp_path):
    (stop := tmp_path / "stop.txt").write_text("Big\r\n", encoding="utf-8-sig")
    (rude := tmp_path / "rude.txt").write_text("dog\n")
    path = model_of(["a big cat", "a dog", "a dog", "a shit"], stopwords=stop, offensive=rude)
    stop.unlink(), rude.unlink()
    assert {one.word for one in foretype.load(path).predict("a big", 9)} == {"a", "cat", "shit"}


def test_stopwords_by_language(model_of):
    predictor = foretype.load(model_of(["und der Hund"], stopwords="de"))
    assert [one.word for one in predictor.predict("und")] == ["Hund"]


@pytest.mark.parametrize("name", recipe_names())
def test_a_printed_recipe_reads_back_the_same(tmp_path, name):
    (path := tmp_path / "copy.toml").write_text(make_recipe(name).to_toml(), encoding="utf-8-sig")
    assert make_recipe(path) == make_recipe(name)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"order": 7}, "1 to 6"),
        ({"order": 2.5}, "1 to 6"),
        ({"method": "magic"}, "kneser-ney"),
        ({"max_size": "big"}, "20MB"),
        ({"sample": 0}, "fraction"),
        ({"coverage": "nan"}, "fraction"),
        ({"min_cuont": 2}, "Did you mean min_count"),
        ({"orders": [3, 2]}, "include 1"),
        ({"stopwords": "klingon"}, "neither a file nor"),
        ({"recipe": "nonesuch"}, "stupid-backoff"),
    ],
)
def test_a_bad_setting_says_what_it_takes(model_of, settings, message):
    with pytest.raises(foretype.Error, match=message):
        model_of(["some text"], **settings)


def test_the_docs_describe_every_setting():
    page = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text(encoding="utf-8")
    assert [name for name in SETTINGS if f"`{name}`" not in page] == []
