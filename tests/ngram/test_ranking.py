import numpy as np
import pytest

from foretype.ngram import ranking


@pytest.mark.parametrize("length", [0, 1, 3000])
@pytest.mark.parametrize("width", [1, 2, 6])
@pytest.mark.parametrize("highest", [0, 5, 2**31 - 1])
def test_ranks_agree_with_numpy(length, width, highest, monkeypatch):
    monkeypatch.setattr(ranking, "_BUCKET", 500)
    values = np.array([0, highest // 3, highest // 2, highest], np.int32)
    rows = np.random.default_rng(1).choice(values, (length, width))
    distinct, ranks = ranking.rank_rows(rows[:7], rows[7:])
    assert np.array_equal(distinct, np.unique(rows, axis=0))
    assert np.array_equal(distinct[ranks], rows)
