"""What the benchmarks share: timing a process, asking a predictor, printing a table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import foretype
from foretype.corpus.sources import find_sources
from foretype.recipe import Recipe
from foretype.text.tokeniser import Tokeniser

FORETYPE = [sys.executable, "-m", "foretype"]
WORDS = 8000  # of each held-out file
# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_MEASURE = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    peak: float  # resident bytes

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.peak / 1e9:.2f} GB"


def timed(*command):
    os.sync()  # so that it does not wait for what the last one wrote
    done = subprocess.run([sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return Cost(*map(float, done.stdout.split()))


def table(columns, rows):
    """Markdown, a row at a time."""
    print(f"\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def triple(scores):
    return " / ".join(f"{scores[name]:.1f}" for name in ("top1", "top3", "keystrokes_saved"))


def accuracy(model, held_out, **settings):
    return foretype.evaluate(foretype.load(model, **settings), held_out, words=WORDS)


def latency(predictor, texts):
    """The median and the 99th centile of `suggest`, in seconds."""
    seconds = []
    for text in texts:
        began = time.perf_counter()
        predictor.suggest(text, 5)
        seconds.append(time.perf_counter() - began)
    centiles = statistics.quantiles(seconds, n=100)
    return centiles[49], centiles[98]


def lines_of(paths):
    return (line for source in find_sources(paths).found for line in source.documents())


def tokenised(paths, output):
    """The text as Foretype counts it, for KenLM, which has no tokeniser."""
    words = Tokeniser(Recipe()).tokens
    with Path(output).open("w", encoding="utf-8") as file:
        for line in lines_of(paths):
            if tokens := [token.word for token in words(line)]:
                file.write(" ".join(tokens) + "\n")
    return output


def lmplz(kenlm, text, arpa, *options):
    folder = Path(arpa).parent
    return timed(
        kenlm / "lmplz",
        "-o",
        5,
        "-S",
        "40%",
        "-T",
        folder,
        "--text",
        text,
        "--arpa",
        arpa,
        *options,
    )


def kenlm_training(kenlm, text):
    """`lmplz -o 5` and then `build_binary probing`."""
    with tempfile.TemporaryDirectory() as folder:
        first = lmplz(kenlm, text, arpa := Path(folder, "m.arpa"))
        second = timed(kenlm / "build_binary", "probing", arpa, Path(folder, "m.bin"))
    return Cost(
        first.seconds + second.seconds, first.cpu + second.cpu, max(first.peak, second.peak)
    )
