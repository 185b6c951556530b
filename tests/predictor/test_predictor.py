import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import pytest
from reference import bare

import foretype


def words(found):
    return [one.word for one in found]


def test_predict_takes_the_phrase_as_finished(english):
    found = english.predict("I can't wait to")
    assert words(found) == words(english.suggest("I can't wait to ")) == ["see", "get", "go"]
    assert {one.start for one in found} == {15}


@pytest.mark.parametrize(
    ("text", "word"),
    [("and then ", "I"), ("on mond", "Monday"), ("in lond", "London"), ("think i'", "I'm")],
)
def test_built_in_english_has_capitals(english, text, word):
    assert word in words(english.suggest(text, 5))


def test_built_in_english_skips_commas_and_starts_afresh_after_a_stop():
    predictor = bare(None)
    assert words(predictor.predict("well, you")) == words(predictor.predict("well you"))
    assert words(predictor.predict("It rained.")) == words(predictor.predict(""))


def test_built_in_english_has_the_probabilities_of_its_source():
    pocketsphinx = pytest.importorskip("pocketsphinx")
    path = "pocketsphinx/model/en-us/en-us.lm.bin"
    source = pocketsphinx.NGramModel.readfile(
        str(metadata.distribution("pocketsphinx").locate_file(path))
    )
    predictor, rng = bare(None), random.Random(0)
    pool = ["i", "the", "of", "to", "want", "you", "in", "a", "new", "york", "zebra", "don't"]
    for _ in range(300):
        one, two, three = rng.choices(pool, k=3)
        found = predictor.rank(f"{one} {two}", [three])[0]
        assert found.probability == pytest.approx(
            1.0001 ** source.prob([three, two, one]), rel=3e-3
        )


def test_rank_orders_the_given_words_and_puts_unknown_ones_last(english):
    found = english.rank("a cup of", ["qqqq", "Running", "coffee"])
    assert words(found) == ["coffee", "Running", "qqqq"]
    assert found[-1].probability == 0


def test_next_letters_sum_the_words_that_go_on_so(model_of):
    predictor = bare(model_of(["a cat", "a cat", "a car", "a ca", "a dog"]))
    p = {one.word: one.probability for one in predictor.rank("a", ["cat", "car", "ca"])}
    total = sum(p.values())
    expected = {"t": p["cat"] / total, "r": p["car"] / total, " ": p["ca"] / total}
    assert predictor.next_letters("a ca") == pytest.approx(expected)
    assert predictor.next_letters("a zz") == {}


def test_a_suggestion_names_its_ngram_and_count(model_of):
    predictor = bare(model_of(["so, a well-known fact"] * 2))
    best = predictor.suggest("a well-kn")[0]
    assert (best.order, best.count) == (4, 2)
    assert predictor.matched("a well-kn", best) == "a well -known"


def test_threads_can_share_a_predictor(english):
    text = "It was the best of times, and tommorow I don’t think that we shall see it agian."
    texts = [text[:end] for end in range(len(text))] * 20
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(english.suggest, texts)) == [english.suggest(one) for one in texts]


def test_nothing_below_the_minimum_probability_is_shown(english):
    expected = [one for one in english.predict("I can't wait to", 9) if one.probability >= 0.1]
    assert foretype.load(min_probability=0.1).predict("I can't wait to", 9) == expected != []


def test_a_word_that_was_typed_past_is_not_offered_again():
    predictor = foretype.load(repeat=False)
    shown = [
        word for end in range(4) for word in words(predictor.suggest("I want to " + "sta"[:end]))
    ]
    assert len(set(shown)) == 12


@pytest.mark.parametrize(
    "mistake",
    [
        lambda p: p.suggest(None),
        lambda p: p.predict(b"bytes"),
        lambda p: p.rank("a", "word"),
        lambda p: p.rank("a", None),
        lambda p: p.learn("no store"),
        lambda p: foretype.load(min_probability=2),
    ],
)
def test_a_mistake_is_a_foretype_error(english, mistake):
    with pytest.raises(foretype.Error):
        mistake(english)


def test_one_question_needs_no_numba():
    code = "import sys, foretype; foretype.load(compile=False).predict('a')"
    code += "; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
