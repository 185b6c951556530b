import pytest
import reference
from reference import WORDS, bare, last, random_contexts, random_lines


def assert_agrees(predictor, expected, lines, seed, start=("<s>",)):
    for words in random_contexts(seed, lines):
        context = last([*start, *words], predictor.recipe.order)
        for found in predictor.rank(" ".join(words), {*" ".join(lines).split()}):
            assert found.probability == pytest.approx(expected(context, found.word), rel=2e-4)


@pytest.mark.parametrize("order", range(1, 7))
@pytest.mark.parametrize("size", [4, 400])
def test_kneser_ney_agrees_with_the_reference(model_of, order, size):
    lines = random_lines(order, size)
    predictor = bare(model_of(lines, order=order))
    assert_agrees(predictor, reference.kneser_ney(lines, order), lines, order)


@pytest.mark.parametrize(
    ("settings", "keep"),
    [
        ({"min_count": [1, 2, 3]}, lambda ngram, count: count >= min(len(ngram), 3)),
        ({"orders": [4, 1]}, lambda ngram, count: len(ngram) == 4),
    ],
)
def test_pruned_kneser_ney_gives_the_dropped_mass_to_the_backoff(model_of, settings, keep):
    lines = random_lines(7, 300)
    predictor = bare(model_of(lines, order=4, **settings))
    assert_agrees(predictor, reference.kneser_ney(lines, 4, keep), lines, 7)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_katz_agrees_with_the_reference(model_of, order):
    lines = random_lines(order, 400)
    predictor = bare(model_of(lines, order=order, method="katz"))
    assert_agrees(predictor, reference.katz(lines, order), lines, order)


@pytest.mark.parametrize(("order", "factor"), [(1, 0.4), (3, 0.4), (5, 0.25)])
def test_stupid_backoff_agrees_with_the_reference(model_of, order, factor):
    lines = random_lines(order)
    settings = {"method": "stupid-backoff", "backoff_factor": factor, "line_markers": False}
    predictor = bare(model_of(lines, order=order, **settings))
    assert_agrees(predictor, reference.stupid_backoff(lines, order, factor), lines, order, ())


@pytest.mark.parametrize("prefix", ["", "b", "fo"])
def test_longest_match_agrees_with_the_reference(model_of, prefix):
    lines = random_lines(3)
    predictor = bare(model_of(lines, recipe="quadgram-backoff"))
    for words in random_contexts(3, lines):
        found = predictor.suggest(" ".join([*words, prefix]), k=len(WORDS))
        expected = reference.longest_match(lines, 4, words, prefix)
        assert [(s.word, s.probability, s.order) for s in found] == [
            (word, pytest.approx(share), order) for word, share, order in expected
        ]


@pytest.mark.parametrize("method", ["kneser-ney", "katz"])
@pytest.mark.parametrize(
    ("settings", "tolerance"),
    [
        ({}, 1e-4),
        ({"min_count": 2}, 1e-4),
        ({"min_count": 9}, 1e-4),
        ({"coverage": 0.7}, 1e-4),
        ({"orders": [1, 3]}, 1e-4),
        ({"line_markers": False}, 1e-4),
        ({"max_size": "8kB"}, 0.06),
    ],
)
def test_each_contexts_probabilities_sum_to_one(model_of, method, settings, tolerance):
    lines = random_lines(11, 300)
    predictor = bare(model_of(lines, method=method, **settings))
    for words in random_contexts(11, lines):
        everything = predictor.top.probabilities(predictor.context_after(" ".join(words)))
        assert everything.sum() == pytest.approx(1, abs=tolerance)
