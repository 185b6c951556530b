import gzip
import json
import random
import re
import statistics
from collections import Counter
from html.parser import HTMLParser
from itertools import accumulate

import pytest

import foretype
from foretype.analysis import census
from foretype.corpus import encode
from foretype.training import shards

WORDS = ["the", "of", "cat", "dog", "tea", "café", "runs", "sleeps", "red", "old", ",", "."]


def random_lines(seed):
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]
    return [" ".join(rng.choices(WORDS, weights, k=rng.randint(1, 30))) for _ in range(150)]


def count_ngrams(lines, order):
    runs = [run.split() for line in lines for run in re.split("[,.]", line)]
    return Counter(
        " ".join(run[at : at + order]) for run in runs for at in range(len(run) - order + 1)
    )


@pytest.mark.parametrize("sharded", [False, True])
def test_every_figure_equals_a_plain_count(tmp_path, monkeypatch, sharded):
    if sharded:  # and lines then span blocks
        for module, name in ((census, "SHARD"), (shards, "SHARD"), (encode, "BLOCK")):
            monkeypatch.setattr(module, name, 300)
    one, other = random_lines(1), random_lines(2)
    (tmp_path / "a.txt").write_text("\n".join(one) + "\n", encoding="utf-8")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(("\n".join(other) + "\n").encode()))
    result = foretype.explore(tmp_path, top=7)

    parts = [*result["sources"], result["all"]]
    for part, lines in zip(parts, [one, other, one + other], strict=True):
        assert (part["lines"], part["bytes"]) == (len(lines), len("\n".join(lines).encode()) + 1)
        words = [len(re.findall(r"\w+", line)) for line in lines]
        for unit, lengths in {"words": words, "characters": [*map(len, lines)]}.items():
            spread = part["line_lengths"][unit]
            assert dict(spread["histogram"]) == Counter(lengths)
            assert (spread["median"], spread["longest"]) == (
                statistics.median(lengths),
                max(lengths),
            )
        for order, found in enumerate(part["ngrams"], 1):
            counts = count_ngrams(lines, order)
            assert (found["total"], found["distinct"]) == (counts.total(), len(counts))
            assert found["seen_once"] == round(100 * [*counts.values()].count(1) / len(counts), 2)
            content = {text: n for text, n in counts.items() if not {"the", "of"} & {*text.split()}}
            for key, among in {"top": counts, "top_without_stopwords": content}.items():
                assert [row["count"] for row in found[key]] == sorted(among.values())[::-1][:7]
                assert all(among[row["ngram"]] == row["count"] for row in found[key])
        passed = [*accumulate(sorted(count_ngrams(lines, 1).values())[::-1])]
        for share, needed in part["words_needed"].items():
            assert needed == 1 + sum(100 * n < int(share) * passed[-1] for n in passed)
        assert part["ranks"][-1]["coverage"] == 100


def test_a_models_coverage_is_as_vocabulary_and_as_first_word_of_each_order(model_of):
    model = model_of(["a b c"], recipe="quadgram-backoff")
    covered = foretype.explore(texts=["a a a a b b c z"], model=model)["all"]["model"]
    assert covered["vocabulary"] == {"distinct_words": 75, "occurrences": 87.5}
    shares = [(one["distinct_words"], one["occurrences"]) for one in covered["first_word"]]
    assert shares == [(75, 87.5), (50, 75), (25, 50), (0, 0)]


def test_the_recipe_samples_and_cleans_but_its_stopwords_are_still_counted():
    lines = ["der 3 hund, der"] * 50
    found = foretype.explore(texts=lines, recipe="stupid-backoff", stopwords="de", sample=10)["all"]
    assert (found["lines"], found["words"]) == (10, 30)
    assert found["ngrams"][2]["top"] == [{"ngram": "der hund der", "count": 10}]
    assert found["ngrams"][0]["top_without_stopwords"] == [{"ngram": "hund", "count": 10}]


def test_the_report_is_self_contained_and_names_and_text_stay_text(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    name = "<img src=x onerror=a()>&'{{7}}.txt"
    (corpus / name).write_text("<script>alert(1)</script> it's </table>")
    (corpus / "marks.txt").write_text("?!")
    (corpus / "blank.txt").write_text("\n")
    foretype.explore(corpus, report := tmp_path / "report.html")

    tags, attributes, texts = Counter(), set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, own: (tags.update([tag]), attributes.update(dict(own)))
    parser.handle_data = texts.append
    parser.feed(report.read_text(encoding="utf-8"))
    assert tags["svg"] == 4
    assert not {"script", "img", "link"} & tags.keys()
    assert not {"src", "href", "onerror"} & attributes
    assert texts.count(name) >= 4  # in tables and in the charts' legends


def test_the_command_reads_a_pipe_and_prints_json(command):
    done = command("explore", "-", "--json", "-m", "built-in", input="to be or not to be\n")
    found = json.loads(done.stdout)["all"]
    assert found["ngrams"][1]["top"][0] == {"ngram": "to be", "count": 2}
    assert found["model"]["vocabulary"]["occurrences"] == 100


def test_one_word_is_enough_for_a_report(tmp_path):
    result = foretype.explore(texts=["hello"], output=tmp_path / "report.html")
    assert [one["distinct"] for one in result["all"]["ngrams"]] == [1, 0, 0, 0]
    assert "hello" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_report_never_replaces_an_input(tmp_path):
    (path := tmp_path / "a.txt").write_text("some words")
    with pytest.raises(foretype.Error, match="one of the inputs"):
        foretype.explore(path, path)
    assert path.read_text() == "some words"


def test_words_that_coverage_dropped_are_unknown_to_the_model(model_of):
    model = model_of(["a"] * 9 + ["b"], method="stupid-backoff", order=1, coverage=0.9)
    covered = foretype.explore(texts=["a b"], model=model)["all"]["model"]
    assert covered["vocabulary"]["occurrences"] == 50
    assert foretype.evaluate(foretype.load(model), texts=["a b"])["unknown"] == 50
