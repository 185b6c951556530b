import csv
from collections import Counter

import pytest

from foretype.ngram.arpa_export import export_arpa
from foretype.ngram.arpa_import import import_arpa
from foretype.ngram.frequencies import export_frequencies
from foretype.ngram.model import Model

LINES = ["the cat sat"] * 12 + ["the café shut"] * 3 + ["a cat sat down"]


@pytest.fixture
def table(tmp_path):
    def export(model):
        export_frequencies(Model(model), tmp_path / "a.csv")
        with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return export


@pytest.mark.parametrize("method", ["kneser-ney", "stupid-backoff"])
def test_rows_are_the_counts_most_frequent_first(model_of, table, method):
    rows = table(model_of(LINES, order=3, method=method, line_markers=False))
    counts = Counter(
        (" ".join(words[at : at + order]), order)
        for words in map(str.split, LINES)
        for order in (1, 2, 3)
        for at in range(len(words) - order + 1)
    )
    expected = sorted((-count, order, ngram) for (ngram, order), count in counts.items())
    assert [(-int(row["count"]), int(row["order"]), row["ngram"]) for row in rows] == expected


def test_scores_are_those_of_the_last_word(model_of, table):
    rows = table(model_of(LINES, method="stupid-backoff"))
    scores = {row["ngram"]: float(row["score"]) for row in rows}
    assert (scores["the cat"], scores["cat sat"]) == pytest.approx((12 / 15, 1), rel=1e-3)


def test_only_the_orders_that_are_kept_are_listed(model_of, table):
    assert {row["order"] for row in table(model_of(LINES, orders="3,1"))} == {"1", "3"}


def test_no_cell_is_a_formula(model_of, table):
    lines = ['=SUM(A1) + 2, "x" - @ann ＝ well-known'] * 2
    ngrams = [row["ngram"] for row in table(model_of(lines, tweet_tokens=True))]
    assert not [ngram for ngram in ngrams if ngram[0] in "=+-@＝"]
    assert {"'@ann", "'= SUM", ', "x "', "well -known"} <= set(ngrams)


def test_a_model_without_counts_lists_its_likeliest_first(model_of, table, tmp_path):
    export_arpa(Model(model_of(LINES, method="katz")), tmp_path / "a.arpa")
    import_arpa(tmp_path / "a.arpa", tmp_path / "imported")
    rows = table(tmp_path / "imported")
    ngrams = [row["ngram"] for row in rows]
    assert ngrams.index("<s> the cat") < ngrams.index("café shut") < ngrams.index("sat down")
    assert {row["count"] for row in rows} == {""}
