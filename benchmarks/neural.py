"""Accuracy, time, memory and phrases, with and without each neural model.

python benchmarks/neural.py TEXT... [--model FILE] [--neural NAME...] [--words N] [--table WHICH...]
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from common import table, triple

import foretype
from foretype.analysis.exam import read_exam
from foretype.analysis.typist import SHOWN, WORD
from foretype.corpus.sources import find_sources
from foretype.predictor.predictor import Predictor
from foretype.text.tokens import fold

SIZES = ["HuggingFaceTB/SmolLM2-135M", "HuggingFaceTB/SmolLM2-360M"]
TIMED_WORDS = 700  # of each file
TAIL = 4000  # characters that a caller sends


def first_lines(texts: list[Path], words: int) -> list[str]:
    return [line for own in read_exam(find_sources(texts).found, words).values() for line in own]


def keystrokes(line: str) -> Iterator[tuple[int, int]]:
    """Where each word starts, with the cursor before each of its letters."""
    for word in WORD.finditer(line):
        for cursor in range(*word.span()):
            yield word.start(), cursor


def accuracy(predictor: Predictor, texts: list[Path], words: int) -> list[str]:
    return [triple(foretype.evaluate(predictor, texts, words=words))]


def speed(predictor: Predictor, texts: list[Path], words: int) -> list[str]:
    """Line by line, and then with the same lines as one long text, whose window slides."""

    def timed(lines: list[str]) -> tuple[list[float], list[float]]:
        starts, letters = [], []
        for line in lines:
            for start, cursor in keystrokes(line):
                text, began = line[max(cursor - TAIL, 0) : cursor], time.perf_counter()
                predictor.suggest(text, SHOWN)
                (starts if cursor == start else letters).append(1e3 * (time.perf_counter() - began))
        return starts, letters

    lines = first_lines(texts, min(words, TIMED_WORDS))
    (starts, letters), (long, _) = timed(lines), timed([" ".join(lines)])
    resident = psutil.Process().memory_info().rss / 1e6
    start = statistics.median(starts)
    return [
        f"{start:.2f}",
        f"{start / weights_read_ms():.2f}",
        f"{statistics.median(letters):.3f}",
        f"{statistics.median(long):.2f}",
        f"{np.percentile(long, 99):.1f}",
        f"{resident:.0f}",
    ]


def weights_read_ms() -> float:
    """One thread's pass over 150 MB, the size of a 135M-parameter model at 8 bits."""
    weights, times = np.ones(150_000_000 // 8, np.uint64), []
    for _ in range(5):
        began = time.perf_counter()
        weights.sum()
        times.append(time.perf_counter() - began)
    return 1e3 * min(times)


def phrases(predictor: Predictor, texts: list[Path], words: int) -> list[str]:
    """A phrase is right if the line goes on with exactly its words, whatever their capitals."""
    at_starts, at_all = [], []
    for line in first_lines(texts, words):
        for start, cursor in keystrokes(line):
            right = None
            if phrase := predictor.phrase(line[:cursor]):
                end = phrase.start + len(phrase.word)
                ends_a_word = any(word.end() == end for word in WORD.finditer(line))
                right = ends_a_word and fold(line[phrase.start : end]) == fold(phrase.word)
            at_all.append(right)
            if cursor == start:
                at_starts.append(right)
    cells = []
    for asked in (at_all, at_starts):
        offered = [right for right in asked if right is not None]
        cells.append(f"{100 * len(offered) / len(asked):.2f}% ({len(offered)})")
        cells.append(f"{100 * statistics.mean(offered):.0f}%" if offered else "")
    return cells


TABLES = {
    "accuracy": (accuracy, ["top-1 / top-3 / keystrokes saved"]),
    "speed": (
        speed,
        [
            "word's start, ms",
            "in reads of 150 MB",
            "letter, ms",
            "word's start in a long text, ms",
            "its 99th centile",
            "resident MB",
        ],
    ),
    "phrases": (phrases, ["offered, any letter", "right", "offered, word's start", "right"]),
}


def row(which: str, model: str | None, neural: str, texts: list[Path], words: int) -> list[str]:
    predictor = foretype.load(model, neural=neural != "none" and neural)
    names = ["trained" if model else "built-in English", neural.rpartition("/")[2]]
    return names + TABLES[which][0](predictor, texts, words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="+", type=Path, help="held-out text")
    parser.add_argument("--model", help="a trained model, to measure beside built-in English")
    parser.add_argument("--neural", nargs="+", default=["none", *SIZES])
    parser.add_argument("--words", type=int, default=4000, help="to take from each file")
    parser.add_argument("--table", nargs="+", choices=TABLES, default=[*TABLES])
    args = parser.parse_args()
    # A process for each row, so that the memory is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for which in args.table:
            rows = (
                pool.submit(row, which, model, neural, args.texts, args.words).result()
                for model in dict.fromkeys([None, args.model])
                for neural in args.neural
            )
            table(["n-grams", "neural", *TABLES[which][1]], rows)


if __name__ == "__main__":
    main()
