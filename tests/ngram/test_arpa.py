import gzip
import random
import re

import numpy as np
import pytest

import foretype
from foretype import Error
from foretype.corpus import streams
from foretype.ngram.arpa_export import export_arpa
from foretype.ngram.arpa_import import import_arpa
from foretype.ngram.arpa_scan import scan
from foretype.ngram.model import Model

WORDS = ["Oslo", "café", "don't", *(a + b + "x" for a in "bcdfghjk" for b in "aeiou")]
ARPA = """\
\\data\\
ngram 1=7
ngram 2=4
ngram 3=2

\\1-grams:
-2\t<unk>\t0
-99\t<s>\t-0.5
-1\t</s>\t0
-0.5\tone\t-0.25
-0.7\ttwo\t-0.125
-0.9\tthree\t0
-1.2\tcafé\t0

\\2-grams:
-0.2\t<s> one\t-0.1
-0.3\tone two\t-0.2
-0.6\tone café\t0
-0.4\ttwo three\t0

\\3-grams:
-0.1\t<s> one two
-0.05\tone two three

\\end\\
"""


def lines(count, seed):
    chance, weights = random.Random(seed), [1 / (n + 1) for n in range(len(WORDS))]
    return [" ".join(chance.choices(WORDS, weights, k=chance.randint(1, 9))) for _ in range(count)]


class SlowArpa:
    """The format's definition of a probability."""

    def __init__(self, text):
        self.logs, self.backoffs = {}, {}
        for order, body in re.findall(r"\\(\d)-grams:\n(.*?)\n(?=\\)", text, re.DOTALL):
            for fields in map(str.split, body.splitlines()):
                ngram, rest = tuple(fields[1 : int(order) + 1]), fields[int(order) + 1 :]
                assert ngram not in self.logs
                self.logs[ngram], self.backoffs[ngram] = float(fields[0]), float(*rest or [0])

    def log(self, ngram):
        if ngram in self.logs:
            return self.logs[ngram]
        return self.backoffs.get(ngram[:-1], 0) + self.log(ngram[1:])

    def assert_scores_like(self, model, texts, words):
        predictor = plain(model)
        for text in texts:
            for one in predictor.rank(text, words):
                ngram = ("<s>", *text.lower().split(), one.word.lower())
                assert one.probability == pytest.approx(10 ** self.log(ngram), rel=2e-5)


def plain(model):
    return foretype.load(model, document=False, forgiving=False)


@pytest.fixture
def imported(tmp_path):
    def run(text, **options):
        (tmp_path / "in.arpa").write_bytes(text.encode() if isinstance(text, str) else text)
        import_arpa(tmp_path / "in.arpa", tmp_path / "imported", **options)
        return tmp_path / "imported"

    return run


@pytest.fixture
def exported(tmp_path):
    def run(model):
        export_arpa(Model(model), tmp_path / "out.arpa")
        return (tmp_path / "out.arpa").read_text(encoding="utf-8")

    return run


def arpa_of(*sections):
    counts = [f"ngram {n}={len(rows)}" for n, rows in enumerate(sections, 1)]
    bodies = [f"\n\\{n}-grams:\n" + "\n".join(rows) for n, rows in enumerate(sections, 1)]
    return "\n".join(["\\data\\", *counts, *bodies, "\n\\end\\\n"])


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"order": 1},
        {"order": 6, "method": "katz"},
        {"min_count": "1,9,2"},
        {"orders": "4,1"},
        {"line_markers": False},
        {"max_size": "8kB"},
    ],
    ids=str,
)
def test_export_is_closed_and_scores_as_we_do_both_ways(model_of, exported, imported, settings):
    model = model_of(lines(1500, 1), **settings)
    text = exported(model)
    slow = SlowArpa(text)
    counts = [int(count) for count in re.findall(r"^ngram \d=(\d+)", text, re.MULTILINE)]
    assert counts == [sum(len(n) == order + 1 for n in slow.logs) for order in range(len(counts))]
    assert {("<s>",), ("</s>",), ("<unk>",)} <= slow.logs.keys()
    assert all(n[1:] in slow.logs and n[:-1] in slow.logs for n in slow.logs if len(n) > 1)
    known = [word for word in WORDS if (word.lower(),) in slow.logs]
    back = imported(text)
    for one in (model, back):
        slow.assert_scores_like(one, ["", *lines(30, 1), *lines(30, 2)], known)
    assert Model(back).vocabulary.written(Model(back).vocabulary.id("oslo")) == "Oslo"


def test_a_round_trip_keeps_the_cleaning(model_of, exported, imported):
    model = model_of(["red of the fox"] * 3 + ["the hen"] * 9, stopwords="en", lowercase=True)
    assert plain(imported(exported(model))).predict("red and")[0].word == "fox"


@pytest.mark.parametrize("method", ["stupid-backoff", "longest-match"])
def test_methods_without_probabilities_refuse_export(model_of, exported, method, tmp_path):
    with pytest.raises(Error, match=f"probabilities, but {method}"):
        exported(model_of(lines(9, 1), method=method))
    assert not (tmp_path / "out.arpa").exists()


@pytest.mark.parametrize(
    "text",
    [
        ARPA.replace("\t", "  "),
        ARPA.replace("\t0\n", "\n"),
        ARPA.replace("-99", "0"),
        ARPA.replace("-99", "-inf"),
        ARPA.replace("\n", " \r\n"),
        ARPA.replace("\n\n", "\n").rstrip(),
        ARPA.replace("\n", "\n\n"),
        ARPA.replace("=", " =   "),
        ARPA.replace("-0.05", "-5E-2").replace("-0.7", "-.7"),
        ARPA.replace("<unk>", "<UNK>"),
        "\ufeff" + ARPA,
        "Made by a toolkit.\nngram 1=2 and \\data\\ follow\n" + ARPA,
        gzip.compress(ARPA.encode()),
    ],
    ids=range(13),
)
def test_dialects_give_the_same_model(imported, text):
    expected = imported(ARPA).read_bytes()
    assert imported(text).read_bytes() == expected


def test_a_file_without_unk_is_imported(imported):
    model = imported(ARPA.replace("-2\t<unk>\t0\n", "").replace("1=7", "1=6"))
    assert [one.word for one in plain(model).predict("zebra")] == ["one", "two", "three"]


@pytest.mark.parametrize("seed", range(3))
def test_any_pruning_in_any_sequence_scores_by_the_definition(imported, seed, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 200)
    chance, words = random.Random(seed), WORDS[3:8]
    sections = [[(word,) for word in ["<s>", *words]]]
    sections += [
        sorted({tuple(chance.choices(words, k=n)) for _ in range(n**4)}) for n in (2, 3, 4)
    ]
    text = arpa_of(
        *(
            [
                f"{-chance.random():.5f} {' '.join(ngram)} {chance.uniform(-1, 0.2) * (n < 4):.5f}"
                for ngram in chance.sample(section, len(section))
            ]
            for n, section in enumerate(sections, 1)
        )
    )
    texts = [" ".join(chance.choices(words, k=chance.randint(0, 5))) for _ in range(200)]
    SlowArpa(text).assert_scores_like(imported(text), texts, words)


def test_spellings_of_a_word_become_one(imported):
    model = imported(
        arpa_of(
            ["-99 <s>", "-0.5 The -1", "-1 the -0.5", "-1 cat", "-1.5 saw", "-2 Oslo"],
            [
                *["-0.1 <s> The", "-0.2 The Oslo"],
                *["-1 cat the", "-0.5 saw the", "-1 saw The", "-0.3 Oslo the"],
                *["-0.3 the cat", "-0.9 the saw"],
            ],
        )
    )
    after_saw, after_the = (plain(model).predict(text, 9) for text in ("saw", "The"))
    assert [one.word for one in after_saw] == ["the", "cat", "saw", "Oslo"]
    assert after_saw[0].probability == pytest.approx(10**-0.5 + 10**-1)
    assert (after_the[0].word, after_the[0].probability) == ("cat", pytest.approx(10**-0.3))
    assert after_the[-1].probability == pytest.approx(10**-2.5)


def test_a_model_of_raw_text_offers_no_marks_links_or_long_numbers(imported):
    words = [
        "dog",
        "dog,",
        '"dog."',
        "U.S.",
        "[noise]",
        "http://a.example/b",
        "555-123-4567",
        "x" * 99,
    ]
    model = imported(arpa_of([f"-1 {word}" for word in words]))
    assert [one.word for one in plain(model).predict("a", 9)] == ["dog", "U.S."]
    assert b"example" not in "".join(Model(model).vocabulary.words).encode()


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_english_in_one_case_gets_its_capitals(imported, case):
    words = ["i", "london", "the", "and", "of"]
    model = imported(arpa_of([f"-1.{n} {case(word)}" for n, word in enumerate(words)]))
    assert [one.word for one in plain(model).predict("and")] == ["I", "London", "the"]


def test_marks_are_context_only_if_the_file_has_them(imported):
    assert plain(imported(ARPA)).predict("two three. One,")[0].word == "two"
    assert plain(imported(ARPA.replace("two", ","))).predict("one,")[0].word == "three"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.3\tone two", "x\tone two", "line 17: expected a log probability"),
        ("-0.3\tone two", "0.3\tone two", "line 17"),
        ("-0.3\tone two", "nan\tone two", "line 17"),
        ("-0.3\tone two\t-0.2", "-0.3\tone", "line 17"),
        ("one two\t-0.2", "one two three", "line 17"),
        ("one two\t-0.2", "one two -0.2 -0.2", "line 17"),
        ("two three\t0", "two four\t0", "line 19: word 2 .* not among"),
        ("2=4", "2=5", "line 21: read 4 2-grams of the 5"),
        ("2=4", "2=four", "line 3"),
        ("\\2-grams:", "\\3-grams:", r"line 15: expected \\2-grams"),
        ("-0.05\tone two three\n\n\\end\\\n", "", "cut short"),
        ("\\end\\", "", "cut short"),
        ("\\data\\", "", "not an ARPA file"),
        ("3=2", "3=2\nngram 4=0\nngram 5=0\nngram 6=0\nngram 7=0", "7 orders"),
        ("1=7", "1=99999999999", "words. Up to 16,000,000"),
        ("3=2", "3=99999999999", "n-grams. Up to"),
        ("\\data\\", "# foretype recipe {\n\\data\\", "damaged"),
    ],
)
def test_a_malformed_file_is_refused_by_its_line(
    imported, tmp_path, old, new, message, monkeypatch
):
    monkeypatch.setattr(streams, "BLOCK", 50)
    with pytest.raises(Error, match=message):
        imported(ARPA.replace(old, new))
    assert not (tmp_path / "imported").exists()


def test_any_damage_is_refused_or_gives_a_working_model(imported):
    chance, refused = random.Random(1), 0
    for _ in range(300):
        data = bytearray(ARPA.encode())
        data[chance.randrange(len(data))] = chance.choice(b"\0\n\t \\-e9<\xff")
        try:
            assert plain(imported(bytes(data))).predict("one")
        except Error:
            refused += 1
    assert 100 < refused < 300


def test_another_encoding_is_asked_for(imported):
    expected = imported(ARPA).read_bytes()
    with pytest.raises(Error, match=r"line 13: .* --encoding"):
        imported(ARPA.encode("latin-1"))
    assert imported(ARPA.encode("latin-1"), encoding="latin-1").read_bytes() == expected


def test_numbers_are_parsed_as_python_does():
    chance = random.Random(1)
    forms = ["{:.7g}", "{:f}", "{:+.3E}", "{:.25f}", "{:.0f}."]
    numbers = [chance.choice(forms).format(chance.gauss(0, 9) ** 3 / 1e3) for _ in range(999)]
    text = "".join(f"0 word {number}\n" for number in numbers).encode()
    logs = scan(np.frombuffer(text, np.uint8), 1)[1]
    assert logs[:, 1].tolist() == pytest.approx([*map(float, numbers)], rel=1e-13)
