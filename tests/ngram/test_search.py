import itertools
import random

import pytest
from reference import bare, random_contexts, random_lines

# Enough words for two tiers of peaks, and for many ties.
WORDS = ["".join(letters) for letters in itertools.product("bdgk", "aeou", "lmnrv", "aeioyzxwh")]
random.Random(0).shuffle(WORDS)
LINES = random_lines(5, 1500, WORDS)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"min_count": [1, 2]},
        {"max_size": "70kB"},
        {"method": "katz"},
        {"method": "stupid-backoff", "orders": [1, 3]},
    ],
)
def test_top_k_equals_brute_force(model_of, settings):
    predictor, rng = bare(model_of(LINES, lowercase=True, **settings)), random.Random(1)
    for words in random_contexts(5, LINES, 40):
        text = "".join(f"{word} " for word in words)
        everything = [one for one in predictor.rank(text, sorted(WORDS)) if one.probability]
        for prefix in ("", rng.choice(WORDS)[:1], rng.choice(WORDS)[:3], "z"):
            k = rng.choice([1, 3, 40, 1000])
            expected = [one for one in everything if one.word.startswith(prefix)][:k]
            assert predictor.suggest(text + prefix, k) == expected


def test_interpreted_search_equals_compiled(model_of):
    path = model_of(LINES)
    compiled, interpreted = bare(path), bare(path, compile=False)
    for words in random_contexts(2, LINES):
        text = " ".join(words)
        assert interpreted.predict(text, 5) == compiled.predict(text, 5)
        assert interpreted.suggest(text[:-2], 5) == compiled.suggest(text[:-2], 5)
        assert interpreted.rank(text, [*WORDS[:5], "x"]) == compiled.rank(text, [*WORDS[:5], "x"])


def test_whole_distribution_equals_the_look_ups(model_of):
    predictor = bare(model_of(LINES, min_count=[1, 1, 2]))
    vocabulary = predictor.model.vocabulary
    for words in random_contexts(3, LINES, 5):
        context = predictor.context_after(" ".join(words))
        scores = [one.probability for one in predictor.top.score(context, vocabulary.words)]
        assert predictor.top.probabilities(context) == pytest.approx(scores, rel=1e-5)
