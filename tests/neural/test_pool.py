"""The pool's bookkeeping, on a network whose cache simply holds the tokens that it has read."""

import random

import numpy as np
import pytest

pytest.importorskip("tokenizers", reason="needs the neural extra")

from foretype.neural.pool import CAPACITY, KEPT, LEAST, POOLED, WINDOW, Pool

PROMPT = [-1, -2, -3]


class Echo:
    def __init__(self):
        self.cache = np.zeros((1, 2, 1, len(PROMPT) + CAPACITY, 1))
        self.costs, self.broken = [], False

    def read(self, tokens, position):
        self.cache[0, :, 0, position : position + len(tokens), 0] = tokens
        if self.broken:
            raise KeyboardInterrupt
        self.costs.append(len(tokens))
        return self.cache[0, 0, 0, : position + len(tokens), 0].tolist()

    def move_back(self, start, end, distance):
        self.cache[..., start - distance : end - distance, :] = self.cache[..., start:end, :].copy()

    def save(self, start, end):
        return self.cache[..., start:end, :].copy()

    def restore(self, saved, start, length):
        self.cache[..., start : start + length, :] = saved[..., :length, :]


@pytest.fixture
def pool():
    return Pool(Echo(), PROMPT)


def cost(pool, text):
    """Tokens read to answer for `text`, having checked what the network had in view."""
    seen = pool.logits(text)
    window = seen[len(PROMPT) :]
    assert seen[: len(PROMPT)] == PROMPT
    assert window == (text if len(text) <= WINDOW else text[-len(window) :])
    assert min(len(text), LEAST) <= len(window) <= CAPACITY
    return pool._network.costs[-1]


def prose(length, seed=0):
    return random.Random(seed).choices(range(40), k=length)


def test_typing_on_costs_only_the_new_token_however_long_the_text(pool):
    text = prose(1500)
    assert {cost(pool, text[:end]) for end in range(1, 1500)} == {1}


def test_a_tail_whose_beginning_moves_costs_no_more(pool):
    text = prose(1500)
    assert cost(pool, text[:700]) == KEPT
    assert {cost(pool, text[end - 700 : end]) for end in range(701, 1500)} == {1}


def test_a_text_that_repeats_itself_costs_no_more(pool):
    assert max(cost(pool, ([1, 2] * 400)[:end]) for end in range(1, 800)) == 1


def test_an_edit_costs_only_what_follows_it(pool):
    text = prose(200)
    cost(pool, text)
    assert cost(pool, [*text[:150], 99, *text[150:]]) == 51
    assert cost(pool, text[:80]) == 1


def test_deleting_just_after_the_window_slid_reads_nothing_again(pool):
    text = prose(CAPACITY + 1)
    for end in range(1, CAPACITY + 2):
        cost(pool, text[:end])
    assert {cost(pool, text[:end]) for end in range(CAPACITY, 0, -1)} == {1}


@pytest.mark.parametrize(("typists", "length"), [(8, 600), (12, 60)])
def test_typists_who_take_turns_each_keep_their_cache(pool, typists, length):
    texts = [[100 + seed, *prose(length, seed)] for seed in range(typists)]
    costs = [cost(pool, text[:end]) for end in range(1, length) for text in texts]
    assert max(costs) == 1


def test_looking_ahead_never_costs_the_typist_their_cache(pool):
    text = prose(700)
    for end in range(1, 700):
        assert cost(pool, text[:end]) == 1
        for ahead in range(1, 9):
            cost(pool, [*text[:end], *range(50, 50 + ahead)])


def test_any_edits_by_many_typists_leave_the_right_text_in_view_and_the_pool_bounded(pool):
    rng = random.Random(3)
    texts = [prose(rng.randrange(1, 600), seed % 5) for seed in range(25)]
    for step in range(3000):
        text = rng.choice(texts)
        at = rng.choice([len(text), rng.randrange(len(text))])
        text[at : at + rng.choice([0, 1, 30])] = prose(rng.choice([1, 2, 20]), step)
        cost(pool, text[: rng.choice([len(text), at + 1])])
        assert sum(cache.entries.shape[-2] for cache in pool._aside) <= POOLED


def test_an_interrupted_pass_leaves_nothing_wrong_behind(pool):
    text = prose(50)
    cost(pool, text)
    pool._network.broken = True
    with pytest.raises(KeyboardInterrupt):
        pool.logits([*text[:45], 77, 78])
    pool._network.broken = False
    cost(pool, [*text, 1])
