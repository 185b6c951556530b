"""Accuracy, training time, latency and start-up, beside KenLM and Presage.

python benchmarks/engine.py --train FILE... --dev FILE... --kit FOLDER [--only PART...]

The kit holds the independent scorer (score.py), the unit of latency (yardsticks.py) and the
peers' drivers (peers/get-kenlm, peers/presage.py). Presage must be installed.
"""

import argparse
import itertools
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from common import (
    FORETYPE,
    WORDS,
    accuracy,
    kenlm_training,
    latency,
    lines_of,
    lmplz,
    table,
    timed,
    tokenised,
    triple,
)

import foretype
from foretype.text.typed import Context

PRESAGE_LINES, PRESAGE_WORDS = 100_000, 1000  # it is too slow for more


def typed(args, model):
    """Each text that the scorer asks about."""
    predictor, texts = foretype.load(model), []

    def suggest(text):
        texts.append(text)
        return [one.word for one in predictor.suggest(text, 5)]

    import_module("score").report(suggest, args.dev, WORDS)
    return texts


def scores(args, folder, model):
    plain = {"document": False, "forgiving": False}
    rows = [
        (name, triple(accuracy(path, args.dev)), triple(accuracy(path, args.dev, **plain)))
        for name, path in [("built-in English", None), ("trained", model)]
    ]
    table(["model", "defaults", "n-grams alone"], rows)


def presage(args, folder, model):
    lines = random.Random(0).sample(
        every := [*lines_of(args.train)], min(PRESAGE_LINES, len(every))
    )
    (sample := folder / "sample.txt").write_text("\n".join(lines), encoding="utf-8")
    driver = [sys.executable, args.kit / "peers" / "presage.py"]
    subprocess.run([*driver, "train", sample, folder / "presage"], check=True)
    foretype.train(sample, folder / "sample.foretype")

    def row(name, ask):
        seconds = []

        def suggest(text):
            began = time.perf_counter()
            words = ask(text)
            seconds.append(time.perf_counter() - began)
            return words

        result = import_module("score").report(suggest, args.dev, PRESAGE_WORDS)
        return name, triple(result), f"{statistics.median(seconds) * 1e6:,.0f} µs"

    def theirs(name, database):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*driver, "predict", database, "5"], **pipes) as peer:

            def ask(text):
                print(json.dumps(text), file=peer.stdin, flush=True)
                return json.loads(peer.stdout.readline())

            return row(name, ask)

    def ours(name, path):
        predictor = foretype.load(path)
        return row(name, lambda text: [one.word for one in predictor.suggest(text, 5)])

    rows = [
        theirs("Presage as Debian ships it", "stock"),
        ours("Foretype's built-in English", None),
        theirs(f"Presage, trained on {len(lines):,} lines", folder / "presage"),
        ours("Foretype, on the same lines", folder / "sample.foretype"),
    ]
    table(["predictor", "accuracy", "median answer"], rows)


def training(args, folder, model):
    peer = kenlm_training(args.kenlm, tokenised(args.train, folder / "tokens.txt"))
    rows = [("KenLM: `lmplz -o 5`, `build_binary probing`", peer, "1.0")]
    for flags in ("--max-size none", "", "--memory 600MB", "--cluster local"):
        cost = timed(*FORETYPE, "train", *args.train, "-o", folder / "m", *flags.split())
        rows.append(
            (f"`{f'foretype train {flags}'.strip()}`", cost, f"{peer.seconds / cost.seconds:.1f}")
        )
    table(["command", "time, peak memory", "times as fast"], rows)


def agreement(args, folder, model):
    """Each n-gram of lmplz's, on the first training file, against our probability for it."""
    lmplz(args.kenlm, tokenised(args.train[:1], folder / "tokens.txt"), folder / "m.arpa")
    foretype.train(args.train[0], folder / "m", max_size=None)
    layer, gaps = foretype.load(folder / "m", document=False, forgiving=False).top, []
    with (folder / "m.arpa").open(encoding="utf-8") as arpa:
        for line in itertools.islice(arpa, 0, None, 7):
            if "\t" in line and (words := line.rstrip("\n").split("\t")[1].split(" ")) != ["<s>"]:
                (ours,) = layer.score(Context("", 0, tuple(words[:-1]), False), words[-1:])
                gaps.append(abs(math.log10(ours.probability) - float(line.split("\t")[0])))
    table(
        ["n-grams compared with lmplz", "largest difference in log10"],
        [(f"{len(gaps):,}", f"{max(gaps):.1e}")],
    )


def speed(args, folder, model):
    unit, texts = import_module("yardsticks").lookup_seconds(), typed(args, model)
    long = " ".join(itertools.islice(lines_of(args.train[:1]), 500)) + "\n"
    foretype.train(args.train, small := folder / "small", max_size="5MB")
    cases = [
        ("trained", foretype.load(model), texts),
        ("trained, n-grams alone", foretype.load(model, document=False, forgiving=False), texts),
        (
            f"trained, after {len(long):,} characters",
            foretype.load(model),
            (long + t for t in texts),
        ),
        (
            "trained, the texts shuffled",
            foretype.load(model),
            random.Random(0).sample(texts, len(texts)),
        ),
        ("trained to 5MB", foretype.load(small), texts),
        ("built-in English", foretype.load(), texts),
    ]
    rows = [
        (name, *(f"{one * 1e6:.0f} µs ({one / unit:.1f})" for one in latency(predictor, asked)))
        for name, predictor, asked in cases
    ]
    table([f"`suggest` (in look-ups of {unit * 1e6:.1f} µs)", "median", "99th centile"], rows)


def start(args, folder, model):
    commands = {
        '`python -c "import numba"`': [sys.executable, "-c", "import numba"],
        "`foretype predict`": [*FORETYPE, "predict", "I can't wait to"],
        "`foretype predict -m`, trained": [*FORETYPE, "predict", "I can't wait to", "-m", model],
    }
    seconds = {name: min(timed(*line).seconds for _ in range(7)) for name, line in commands.items()}
    unit = next(iter(seconds.values()))
    table(
        ["start to answer", "time", "ratio"],
        [(n, f"{s:.2f} s", f"{s / unit:.1f}") for n, s in seconds.items()],
    )


def main():
    parts = {part.__name__: part for part in (scores, presage, training, agreement, speed, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", nargs="+", type=Path, required=True)
    parser.add_argument("--dev", nargs="+", type=Path, required=True)
    parser.add_argument("--kit", type=Path, required=True)
    parser.add_argument(
        "--kenlm", type=Path, help="a folder of KenLM's programs; else they are built"
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=[*parts])
    args = parser.parse_args()
    sys.path.append(str(args.kit))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not args.kenlm and {"training", "agreement"} & {*args.only}:
            args.kenlm = folder / "kenlm"
            subprocess.run(
                [args.kit / "peers" / "get-kenlm", args.kenlm], check=True, stdout=sys.stderr
            )
        timed(*FORETYPE, "train", *args.train, "-o", model := folder / "trained.foretype")
        for part in args.only:
            parts[part](args, folder, model)


if __name__ == "__main__":
    main()
