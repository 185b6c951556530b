import json
import math
import random
import statistics

import pytest
import regex

import foretype

WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['’][\p{L}\p{M}]+)*")
AWKWARD = ["I DON’T know: “well-known” Zorblat, Zorblat!", "", "?!", "Straße 😀 at 10.30 #tag 語"]


def by_the_rules(predictor, lines, k=5):
    """The scoring rules, one obvious step at a time."""

    def offered(text, k):
        return [one.word.lower().replace("’", "'") for one in predictor.suggest(text, k)]

    ranks, keys, unaided = [], 0, 0
    for line in lines:
        for match in WORD.finditer(line):
            word, start, size = match[0].lower().replace("’", "'"), match.start(), len(match[0])
            first = offered(line[:start], max(k, 5))
            ranks.append(first.index(word) + 1 if word in first else math.inf)
            shown = [n for n in range(size) if word in offered(line[: start + n], 5)]
            keys += min(shown, default=size) + 1
            unaided += size + 1
    return {
        "words": len(ranks),
        "top1": 100 * sum(rank <= 1 for rank in ranks) / len(ranks),
        "top3": 100 * sum(rank <= 3 for rank in ranks) / len(ranks),
        "topk": 100 * sum(rank <= k for rank in ranks) / len(ranks),
        "mrr": pytest.approx(statistics.mean(1 / rank if rank <= k else 0 for rank in ranks)),
        "keystrokes_saved": 100 * (1 - keys / unaided),
    }


def lines_of(path):
    return path.read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("k", [2, 5, 20])
def test_scores_follow_the_rules_to_the_last_digit(english, sample, k):
    result = foretype.evaluate(english, sample[:2], texts=AWKWARD, k=k)
    files = {path.name: lines_of(path) for path in sample[:2]} | {"texts": AWKWARD}
    expected = {name: by_the_rules(english, lines, k) for name, lines in files.items()}
    for name, scores in expected.items():
        assert {key: result["files"][name][key] for key in scores} == scores
    for key in ("top1", "top3", "keystrokes_saved"):
        assert result[key] == round(statistics.mean(one[key] for one in expected.values()), 2)


def test_words_takes_whole_lines_from_the_top(english):
    lines = ["one two", "three four five", "six"]
    taken = [foretype.evaluate(english, texts=lines, words=n)["words"] for n in (1, 2, 3, 99)]
    assert taken == [2, 2, 5, 6]


def test_perplexity_is_over_the_known_words_and_the_rest_are_counted(model_of, sample):
    predictor = foretype.load(model_of(lines_of(sample[0])))
    lines = [" ".join(regex.findall(r"[a-z]+", line)) for line in lines_of(sample[2])]
    known, logs = set(predictor.model.vocabulary.words), []
    words = [(line, match) for line in lines for match in WORD.finditer(line)]
    for line, match in words:
        if match[0] in known:
            logs.append(math.log(predictor.rank(line[: match.start()], [match[0]])[0].probability))
    scores = foretype.evaluate(predictor, texts=lines)["files"]["texts"]
    assert scores["perplexity"] == pytest.approx(math.exp(-statistics.mean(logs)), rel=1e-5)
    assert scores["unknown"] == pytest.approx(100 * (1 - len(logs) / len(words)))


def test_a_method_without_probabilities_has_no_perplexity_and_says_which_order_answered(model_of):
    predictor = foretype.load(model_of(["a b c d"], recipe="quadgram-backoff"))
    result = foretype.evaluate(predictor, texts=["a b c d"])
    assert result["perplexity"] is None
    assert {one["order"]: one["share"] for one in result["orders"]} == {4: 25, 3: 25, 2: 25, 1: 25}
    assert all(0 < one["median_us"] <= one["p99_us"] for one in result["orders"])
    json.dumps(result, allow_nan=False)


def test_the_interval_is_as_wide_as_the_number_of_lines_warrants_not_of_words(model_of):
    predictor, rng = foretype.load(model_of(["yes " * 50]), document=False), random.Random(0)
    lines = [rng.choice(["yes ", "qqq "]) * 10 for _ in range(400)]
    result = foretype.evaluate(predictor, texts=[line.replace("qqq", "q") for line in lines])
    low, high = result["intervals"]["top1"]
    assert low < result["top1"] < high
    assert high - low == pytest.approx(2 * 1.96 * 50 / math.sqrt(400), rel=0.25)


def test_differences_are_paired_so_a_model_differs_from_itself_by_exactly_nothing(
    english, model_of, sample
):
    small = foretype.load(model_of(lines_of(sample[0])))
    result = foretype.evaluate({"small": small, "same": small, "english": english}, sample[1:])
    same, gain = result["differences"]["same"], result["differences"]["english"]
    assert same["intervals"]["top3"] == [0, 0]
    apart = [result["models"][name]["keystrokes_saved"] for name in ("english", "small")]
    assert gain["keystrokes_saved"] == pytest.approx(apart[0] - apart[1], abs=0.011)
    assert gain["intervals"]["keystrokes_saved"][0] > 0


def test_a_very_long_line_scores_as_if_all_of_it_were_shown(english):
    line = "thank you very much " + "." * 140_000 + " and thank you very much"
    scores = foretype.evaluate(english, texts=[line])["files"]["texts"]
    assert scores["keystrokes_saved"] == by_the_rules(english, [line])["keystrokes_saved"]


def test_the_command_gives_the_same_scores_from_several_processes(english, sample, command):
    printed = json.loads(command("evaluate", *sample, "--processes", 2, "--json").stdout)
    alone = foretype.evaluate(english, sample)
    for key in ("top1", "top3", "keystrokes_saved", "perplexity", "intervals", "words"):
        assert printed[key] == alone[key]


@pytest.mark.parametrize(
    "keywords, message",
    [
        ({"texts": ["?!"]}, "no words"),
        ({"texts": ["a"], "words": 0}, "words must"),
        ({"texts": ["a"], "k": 0}, "1 to 1,000"),
        ({"texts": ["a"], "processes": 0}, "processes"),
        ({"inputs": "missing.txt"}, "missing.txt"),
    ],
)
def test_mistakes_get_a_message(english, keywords, message):
    with pytest.raises(foretype.Error, match=message):
        foretype.evaluate(english, **keywords)


def test_a_path_is_not_a_predictor():
    with pytest.raises(foretype.Error, match=r"foretype\.load"):
        foretype.evaluate("mine.foretype", texts=["a"])
