"""Training time from 1 to 200 million words, beside KenLM.

python benchmarks/scale.py KENLM_FOLDER TEXT... [--millions N...]

Beyond the given text, more is made from it by a random walk, so that n-grams and words keep being
new as they do in real text. Both programs get the same, tokenised, file.
"""

import argparse
import itertools
import tempfile
from collections import defaultdict
from pathlib import Path

import numba
import numpy as np
from common import FORETYPE, kenlm_training, table, timed, tokenised

from foretype.ngram.model import Model
from foretype.text.tokens import is_word

KENLM_UP_TO = 100  # million words
SAME_WORD, ANYWHERE = 0.25, 0.05  # chances of going on from another use of the word, or from any
NEW_WORD = 0.6  # chance that a word seen only once is respelled as a new one
STEP = 1_000_000


@numba.njit
def walk(ids, by_word, firsts, size):
    at, made = np.random.randint(len(ids)), np.empty(size, np.int32)
    for step in range(size):
        made[step] = word = ids[at]
        chance = np.random.random()
        if chance < SAME_WORD:
            at = by_word[np.random.randint(firsts[word], firsts[word + 1])]
        elif chance < SAME_WORD + ANYWHERE:
            at = np.random.randint(len(ids))
        at = (at + 1) % len(ids)
    return made


@numba.njit
def seed():
    np.random.seed(0)


def stretches(path):
    """Arrays of tokens, and how many of them are words: the real text, then made-up text."""
    numbers = defaultdict(itertools.count().__next__)
    with path.open(encoding="utf-8") as file:
        ids = np.fromiter((numbers[t] for line in file for t in [*line.split(), "\n"]), np.int32)
    tokens, wordy = np.array([*numbers], object), np.array([*map(is_word, numbers)])
    for at in range(0, len(ids), STEP // 10):
        yield tokens[ids[at : at + STEP // 10]], wordy[ids[at : at + STEP // 10]].sum()
    counts, rng = np.bincount(ids), np.random.default_rng(0)
    by_word, firsts = np.argsort(ids, kind="stable"), np.append(0, np.cumsum(counts))
    seed()
    for letters in itertools.product("aeiousnrt", repeat=4):
        made = walk(ids, by_word, firsts, STEP)
        text = tokens[made]
        text[(counts[made] == 1) & wordy[made] & (rng.random(STEP) < NEW_WORD)] += "".join(letters)
        yield text, wordy[made].sum()


def rows(args, folder):
    source, words = stretches(tokenised(args.texts, folder / "real.txt")), 0
    for millions in sorted(args.millions):
        with (text := folder / "text.txt").open("a", encoding="utf-8") as file:
            while words < millions * 1e6:
                tokens, count = next(source)
                file.write(" ".join(tokens.tolist()) + "\n")
                words += count
        ours = timed(*FORETYPE, "train", text, "-o", folder / "m", "--max-size", "none")
        info = Model(folder / "m").info()
        (folder / "m").unlink()
        peer = kenlm_training(args.kenlm, text) if millions <= KENLM_UP_TO else None
        yield (
            millions,
            f"{info['vocabulary']:,}",
            f"{sum(info['ngrams']) / 1e6:.0f} M",
            ours,
            f"{ours.seconds / words * 1e9:.0f} ns",
            peer or "",
            f"{peer.seconds / ours.seconds:.1f}" if peer else "",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kenlm", type=Path)
    parser.add_argument("texts", nargs="+", type=Path)
    parser.add_argument("--millions", nargs="+", type=int, default=[1, 10, 20, 100, 200])
    columns = [
        "million words",
        "distinct",
        "n-grams",
        "Foretype",
        "a word",
        "KenLM",
        "times as fast",
    ]
    with tempfile.TemporaryDirectory() as folder:
        table(columns, rows(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
