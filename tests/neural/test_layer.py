"""The real SmolLM2-135M, through the predictor."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import foretype
from foretype.progress import silent

STORY = (
    "We took the early train to the coast, because my sister wanted to see the lighthouse before "
    "the weather turned. The man at the ticket office told us that the path was closed, but we "
    "went anyway and had our lunch on the rocks. "
)


def words(suggestions):
    return [suggestion.word for suggestion in suggestions]


def test_it_uses_context_that_no_ngram_reaches(neural, english):
    text = "She poured the boiling water over the leaves and made herself a nice "
    best = neural.suggest(text + "cup of ")[0]
    assert (best.word, best.source, best.order) == ("tea", "neural", 3)
    text, choices = "The dog saw the postman and at once began to", ["work", "bark", "see"]
    assert neural.rank(text, choices)[0].word == "bark" != english.rank(text, choices)[0].word


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The President spoke at the White ", "House"),
        ("They live in a little white h", "house"),
        ("my gar", "garden"),
        ("my GAR", "GARDEN"),
        ("lol and then ", "I"),
        ("I don’", "don’t"),
        ("It is a well-kno", "known"),
        ('He said "than', "thank"),
        ("Mr Zorblatt came in. I said hello to Mr ", "Zorblatt"),
        ("Bitcoin is the best known cryptoc", "cryptocurrency"),
    ],
)
def test_words_come_whole_and_with_their_capitals(neural, text, word):
    assert word in words(neural.suggest(text, 2))


def test_the_start_of_a_word_is_not_offered_as_a_word(neural):
    assert "recomm" not in words(neural.suggest("I would highly recom", 1000))


@pytest.mark.parametrize("text", ["I\tdon’t\xa0  ", "  I  don't "])
def test_what_looks_alike_predicts_alike(neural, text):
    assert words(neural.suggest(text)) == words(neural.suggest("I don't "))


@pytest.mark.parametrize(
    "text",
    ["", "\n\n", "a\ud800 ", "😀 ", "<|endoftext|> ", "\0 ", "\r\n", "x" * 9000 + " ", "-" * 9000],
    ids=lambda text: ascii(text[:15]),
)
def test_odd_text_still_gets_suggestions(neural, text):
    assert len(neural.suggest(text, 5)) == 5


def test_a_typed_special_token_is_ordinary_text(neural):
    assert 0 not in neural.top.language.pieces.encode("a <|endoftext|> b")


def test_offensive_words_are_not_offered_even_from_the_text(neural):
    text = "fuck this zzfuckzz, what the "
    for begun in ("", "f", "fuc", "zz"):
        assert not [word for word in words(neural.suggest(text + begun, 1000)) if "fuck" in word]
    assert neural.next_letters(text + "zz").get("f", 0) == 0
    allowing = foretype.load(neural=True, allow_offensive=True)
    assert "fuck" in words(allowing.suggest(text + "fu"))


def test_pieces_of_addresses_and_numbers_are_not_offered(neural):
    text = "Write to qzjane@qzmail.com or ring 555 86753 09. Again, that is "
    assert not neural.suggest(text + "qz") + neural.suggest(text + "867")


def test_best_score_and_distribution_agree(neural):
    context = neural.context_after("Mr Zorblatt said that")
    known, others = neural.top.distribution(context)
    everything = dict(zip(neural.model.vocabulary.words, known.tolist(), strict=True)) | others
    assert 0.7 < sum(everything.values()) <= 1
    for prefixes in [("",), ("zo",), ("w", "th", "crypto")]:
        fitting = [word for word in everything if word.startswith(prefixes)]
        found = neural.top.best(context, prefixes, 20)
        assert [one.word for one in found] == sorted(fitting, key=lambda w: -everything[w])[:20]
        assert neural.top.score(context, [one.word for one in found]) == found
    assert neural.top.score(context, ["qqqq"])[0].probability == 0


def test_next_letters_follow_the_network(neural):
    assert neural.next_letters("The dog saw the postman and began to ba")["r"] > 0.5


def test_a_word_costs_one_pass_and_its_letters_none(neural, passes):
    predictor, text = foretype.load(neural=True, repeat=False), "Nobody in the village knew why "
    for end in range(1, len(text) + 1):
        predictor.suggest(text[:end])
        predictor.next_letters(text[:end])
    assert len(passes) == text.count(" ")
    assert max(passes) <= 2


def test_phrases_leave_the_typists_cache_alone(neural, passes):
    text = "He is the President of the United Sta"
    assert neural.phrase("I pledge allegiance to the flag of the Uni").word.startswith("United Sta")
    neural.suggest(text)
    neural.phrase(text)
    passes.clear()
    neural.suggest(text + "t")
    assert passes == []
    neural.suggest(text + "tes, ")
    assert sum(passes) <= 2


def test_a_long_text_slides_without_reading_anything_twice(neural, passes):
    text = "".join(f"Day {day}. {STORY}" for day in range(20))
    ends = [end for end in range(3900, 4400) if text[end - 1] == " "]
    for end in ends:
        neural.suggest(text[end - 3500 : end])
    assert len(passes) == len(ends)
    assert max(passes[1:]) <= 5
    assert sum(passes[1:]) > 100  # so the window has slid
    end = text.index("lighthouse", ends[-1])
    assert words(neural.suggest(text[:end], 1)) == ["lighthouse"]


def test_after_any_edits_the_suggestions_are_those_of_a_cold_start(neural):
    from foretype.neural.language import PROMPT, LanguageModel
    from foretype.neural.layer import NeuralLayer
    from foretype.neural.pool import Pool
    from foretype.neural.store import locate, prepare

    cold = LanguageModel(locate(True).converted, prepare(locate(True), silent))
    layer = NeuralLayer(neural.top._ngram, neural.tokeniser, cold)
    prompt = [0, *cold.pieces.encode(PROMPT)]
    rng, stock = random.Random(0), STORY.split()
    texts = [stock[:12], stock[:5], stock[20:30]]
    for step in range(60):
        text = rng.choice(texts)
        at = rng.choice([len(text), len(text), rng.randrange(len(text))])
        text[at - rng.randrange(2) : at] = rng.sample(stock, rng.choice([0, 1, 1, 3]))
        context = neural.context_after(" ".join(text))
        warm = neural.top.distribution(context).known
        if step % 6 == 5:
            cold._pool = Pool(cold.network, prompt)
            assert np.abs(warm - layer.distribution(context).known).sum() < 0.15


def test_threads_get_the_answers_that_each_would_alone(neural):
    texts = {"Thank you very ": "much", "Once upon a ": "time", "They flew to Los ": "Angeles"}
    asked = [(f"{n}. {text}", word) for n in range(6) for text, word in texts.items()]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda one: neural.suggest(one[0])[0].word, asked)
    assert [*found] == [word for _, word in asked]


@pytest.mark.parametrize("method", ["kneser-ney", "katz", "stupid-backoff", "longest-match"])
def test_a_small_model_keeps_its_words_and_gains_english(neural, model_of, method):
    model = model_of(["our flurbo is ready", "send the flurbo"] * 3, method=method)
    predictor = foretype.load(model, neural=True, document=False, forgiving=False)
    assert predictor.top.language is neural.top.language
    assert words(predictor.suggest("send the fl", 1)) == ["flurbo"]
    assert "much" in words(predictor.suggest("Thank you so very "))
    assert words(predictor.suggest("I really do", 1)) == ["don't"]
    assert sum(one.probability for one in predictor.suggest("send the ", 1000)) <= 1


def test_the_recipes_cleaning_applies_to_the_networks_words(neural, model_of):
    model = model_of(["the cat sat"], stopwords="en", lowercase=True)
    found = words(foretype.load(model, neural=True).suggest("We flew from London to ", 200))
    assert "paris" in found
    assert not {"the", "a"} & set(found)


def test_the_ngram_counts_for_more_in_a_language_that_the_network_spells_out(neural, model_of):
    from foretype.neural.mixing import _ngram_odds

    def odds(line):
        ngram = foretype.load(model_of([line]), document=False, forgiving=False).top
        return _ngram_odds(ngram, neural.top.language.pieces)

    assert odds("huomenna menemme yhdessä kirjastoon") > 1 > odds("we go to the library tomorrow")


def test_a_learned_phrase_counts_but_a_learned_pair_does_not_displace_a_better_guess(
    neural, tmp_path
):
    me = foretype.load(neural=True, personal=tmp_path / "me.db")
    me.personal.learn(["See you at the lighthouse", "a bag of nails"] * 3)
    assert me.predict("Good night, and see you at the")[0].word == "lighthouse"
    text = "She poured the boiling water over the leaves and drank a nice cup of"
    assert me.predict(text)[0].word == neural.predict(text)[0].word == "tea"
    assert me.rank(text, ["nails"])[0].probability < 0.05
