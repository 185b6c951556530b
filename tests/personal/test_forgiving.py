import random
from importlib import resources

import pytest
from reference import bare

import foretype
from foretype.ngram.vocabulary import Vocabulary
from foretype.personal.typos import Speller


def words(found):
    return [one.word for one in found]


@pytest.mark.parametrize(
    ("typed", "word"),
    [("dont", "don't"), ("tommo", "tomorrow"), ("recie", "receive"), ("im", "I'm"), ("Teh", "The")],
)
def test_a_slip_still_finds_the_word(english, typed, word):
    assert word in words(english.suggest(f"and {typed}"))


def test_missing_accents_are_forgiven_however_many(model_of):
    predictor = foretype.load(model_of(["un café à l'été", "hyvää päivää"]))
    found = [predictor.suggest(f"un {typed}")[0].word for typed in ("cafe", "lete", "paivaa")]
    assert found == ["café", "l'été", "päivää"]


def test_strong_exact_matches_keep_their_places(english):
    assert words(english.suggest("thanks for the com")) == words(
        bare(None).suggest("thanks for the com")
    )


def test_a_correction_is_never_offensive(english):
    assert "fucking" not in words(english.suggest("fukcing", 50))


def edits(word, letters):
    for at in range(len(word)):
        head, rest = word[:at], word[at:]
        yield head + rest[1:]
        yield head + rest[1:2] + rest[0] + rest[2:]
        for letter in letters:
            yield from (head + letter + rest, head + letter + rest[1:])


def test_edits_equal_brute_force():
    rng = random.Random(0)
    known = sorted({"".join(rng.choices("abcd", k=rng.randint(1, 7))) for _ in range(150)})
    speller = Speller(Vocabulary(known, []))
    for _ in range(300):
        typed = "".join(rng.choices("abcde", k=rng.randint(3, 6)))
        near = tuple(edits(typed, "abcd"))
        _, whole, begun = (
            {word for low, high in spans for word in known[low:high]}
            for spans in speller.edited(typed)
        )
        assert whole - {typed} == set(known) & set(near) - {typed}
        assert begun == {word for word in known if word.startswith(near)}


def test_real_misspellings_find_their_word(english):
    lines = (
        (resources.files("codespell_lib") / "data/dictionary.txt").read_text("utf-8").split("\n")
    )
    pairs = [line.split("->") for line in lines[:-1:40]]
    pairs = [
        (wrong, right)
        for wrong, right in pairs
        if english.model.vocabulary.id(right) >= 0
        and wrong.isalpha()
        and right in edits(wrong, right)
    ]
    found = [right in map(str.lower, words(english.suggest(wrong))) for wrong, right in pairs]
    assert sum(found) > 0.85 * len(pairs) > 300
