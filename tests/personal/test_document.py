import pytest
from reference import WORDS, bare, random_lines

import foretype


def test_an_unknown_name_in_the_text_is_offered_as_written(english):
    best = english.suggest('I met ("Zorblax") today, and then zor')[0]
    assert (best.word, best.source) == ("Zorblax", "document")


def test_the_text_at_hand_is_not_remembered(english):
    english.suggest("I met Zorblax and Zor")
    assert "Zorblax" not in [one.word for one in english.suggest("and Zor", 50)]


def test_the_window_is_bounded(english):
    text = "Zorblax " + "and so on " * 300 + "Zorb"
    assert "Zorblax" not in [one.word for one in english.suggest(text, 50)]


def test_a_used_word_is_favoured(english):
    text = "The walrus slept. We watched the wal"
    assert english.suggest(text)[0].word == "walrus" != bare(None).suggest(text)[0].word


@pytest.mark.parametrize("seed", range(3))
def test_the_mixtures_top_k_equals_brute_force(model_of, seed):
    predictor = foretype.load(model_of(random_lines(seed), lowercase=True), forgiving=False)
    typed = " ".join(random_lines(seed + 9, 12, ["zed", *WORDS[::-1]])).split()
    for end in range(len(typed)):
        text = " ".join(typed[:end]) + " "
        everything = [one for one in predictor.rank(text, ["zed", *WORDS]) if one.probability]
        for prefix in ("", "b"):
            expected = [one.probability for one in everything if one.word.startswith(prefix)][:3]
            assert [one.probability for one in predictor.suggest(text + prefix)] == expected


def test_the_mixture_is_a_distribution(english):
    context = english.context_after("The zorb saw the zorb and the")
    known, others = english.top.distribution(context)
    plain = bare(None).top.distribution(context).known.sum()
    assert plain < known.sum() + sum(others.values()) <= 1
    assert english.next_letters("The zorb saw the zor")["b"] > 0.9
