"""What people type, and the right answer to it."""

import unicodedata

import pytest

import foretype
from foretype.text.sentences import finished_sentences
from foretype.text.tokeniser import is_unspaced

LINES = [
    "The garden is green. The sky is blue. The end.",
    "I don't know, and then I don't care, and then I left.",
    "We saw my garden on eBird and went to Oslo.",
    'Then he said "hello there" to a well-known café owner.',
    "Wir sind in der Straße in İstanbul.",
    "मैं हिन्दी बोलता हूँ",
    "من می\u200cخواهم بروم",
    "我们喜欢学习中文。",
    "ฉันรักเธอ",
    "Ο κόσμος είναι μικρός",
]


@pytest.fixture(scope="module")
def predictor(tmp_path_factory):
    path = tmp_path_factory.mktemp("typing") / "m.foretype"
    foretype.train(output=path, texts=LINES * 2)
    return foretype.load(path)


def words(found):
    return [one.word for one in found]


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("I don’", "I don’t"),
        ("I don'", "I don't"),
        ("my gar", "my garden"),
        ("my Gar", "my Garden"),
        ("my GAR", "my GARDEN"),
        ("to os", "to Oslo"),
        ("on ebi", "on eBird"),
        ("Ebi", "eBird"),
        ("and then ", "and then I"),
        ("went to th", "went to the"),
        ("The sky is blue. ", "The sky is blue. The"),
        ('he said "hel', 'he said "hello'),
        ("(hel", "(hello"),
        ("'hel", "'hello"),
        ("well-kno", "well-known"),
        ("a well-", "a well-known"),
        ("known cafe\u0301", "known café"),
        ("मैं हि", "मैं हिन्दी"),
        ("من می\u200c", "من می\u200cخواهم"),
        ("in İs", "in İstanbul"),
        ("İİ in der Straß", "İİ in der Straße"),
        ("Ο κόσ", "Ο κόσμος"),
        ("我们喜", "我们喜欢"),
        ("我们喜欢学习中文。" * 300 + "我们喜欢学", "我们喜欢学习中文。" * 300 + "我们喜欢学习"),
        ("我们喜欢学习中文的gar", "我们喜欢学习中文的garden"),
        ("ฉัน", "ฉันรั"),
        ("😀 my gar", "😀 my garden"),
        ("😀gar", "😀garden"),
        ("\ud83d gar", "\ud83d garden"),
        ("x\udc00gar", "x\udc00garden"),
    ],
    ids=lambda text: ascii(text[-12:]),
)
def test_accepting_the_best_suggestion_gives(predictor, text, accepted):
    best = predictor.suggest(text)[0]
    assert text[: best.start] + best.word == accepted


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("I don’t ", "I don't "),
        ("went\tto\u00a0", "went to "),
        ("went   to  ", "went to "),
        (unicodedata.normalize("NFD", "known café "), "known café "),
    ],
)
def test_what_looks_alike_predicts_alike(predictor, text, same):
    assert [one[:1] + one[2:] for one in predictor.suggest(text)] == [
        one[:1] + one[2:] for one in predictor.suggest(same)
    ]


@pytest.mark.parametrize("text", ["", "It rained. ", "Really?! ", 'He left. "', "first line\n"])
def test_a_sentence_opens_with_a_capital(english, text):
    assert all(word[0].isupper() for word in words(english.suggest(text, 10)))


@pytest.mark.parametrize("text", ["in the U.S. ", "Well, ", "about 3.5 ", "wait... "])
def test_not_every_stop_ends_a_sentence(english, text):
    assert any(word.islower() for word in words(english.suggest(text, 10)))


def test_a_word_seen_only_as_an_opener_keeps_a_capital_only_if_english_has_one(model_of):
    predictor = foretype.load(model_of(["The cat sat.", "Oslo is cold.", "I sat."]))
    best = [predictor.suggest(f"cat {typed}")[0].word for typed in ("th", "os")]
    assert best == ["the", "Oslo"]
    assert "I" in words(predictor.suggest("cat i"))


def test_an_unseen_context_still_gives_k_words_and_no_punctuation(predictor):
    found = words(predictor.predict("zzz qqq", 20))
    assert len(set(found)) == 20
    assert all(word[0].isalnum() for word in found)


def test_only_the_end_of_a_long_text_matters(predictor):
    text = "x" * 10**6 + " my gar"
    assert predictor.suggest(text)[0][:2] == ("garden", len(text) - 3)
    assert predictor.suggest("x" * 10**6) == []


@pytest.mark.parametrize("k", [0, -1, 10**6, 2.5, "3", True])
def test_k_out_of_range_states_the_range(predictor, k):
    with pytest.raises(foretype.Error, match="1 to 1,000"):
        predictor.suggest("my", k)


@pytest.mark.parametrize("word", ["fucking", "shit", "bitches", "asshole", "nigger", "faggot"])
def test_offensive_words_are_offered_only_when_allowed(model_of, word):
    path, text = model_of([f"you {word}"] * 3), f"{word} you {word[:3]}"
    assert word not in words(foretype.load(path).suggest(text, 100))
    assert word in words(foretype.load(path, allow_offensive=True).suggest(text))


@pytest.mark.parametrize("word", ["gay", "class", "Scunthorpe", "lesbian", "snigger", "cocktail"])
def test_ordinary_words_are_not_mistaken_for_offensive(model_of, word):
    assert words(foretype.load(model_of([f"a {word}"])).predict("a", 1)) == [word]


@pytest.mark.parametrize(
    "secret",
    [
        "jane.qux@corp-mail.example.org",
        "<jane_qux@corp.de>",
        "https://secret.example/path?token=abc",
        "(www.secretsite.com/page)",
        "secretsite.com",
        "@jane_qux",
        "555-867-5309",
        "(555) 867 5309",
        "+44 20 7946 0958",
        "555.867.5309",
        "4111 1111 1111 1111",
        "4111111111111111",
        "DE89 3704 0044 0532",
        "10.0.0.7",
    ],
)
def test_private_strings_are_neither_stored_nor_offered(model_of, secret):
    predictor = foretype.load(model_of([f"reach me at {secret} today"] * 3))
    plain = {"reach", "me", "at", "today"}
    assert {word for word in predictor.model.vocabulary.words if word[0].isalnum()} == plain
    assert set(words(predictor.predict(f"reach me at {secret} or at", 100))) == plain | {"or"}
    assert predictor.rank(f"me at {secret}", ["today"])[0].order >= 2


def test_years_and_prices_are_ordinary(model_of):
    predictor = foretype.load(model_of(["in 2012 it cost 1,250,000 euros"]))
    assert words(predictor.predict("in", 1)) == ["2012"]


def test_only_unspaced_scripts_take_no_space():
    assert [is_unspaced(word) for word in ("欢", "รั", "の", "cat", "한국")] == [1, 1, 1, 0, 0]


def test_an_unfinished_sentence_is_left_out():
    text = "Dr. Who paid 3.50 today. Really?\nNo stop\nAnd then"
    assert finished_sentences(text) == ["Dr. Who paid 3.50 today.", "Really?", "No stop"]
