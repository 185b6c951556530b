"""Accuracy against file size, beside KenLM's pruned and quantised tries.

python benchmarks/sizes.py KENLM_FOLDER --train FILE... --dev FILE... --chart FILE.png

KenLM has no top-k search, so each of its ARPA files is imported to be scored. The size is that
of its trie with 8-bit weights and compressed pointers; the score is from before quantising.
"""

import argparse
import tempfile
from pathlib import Path

import altair as alt
from common import FORETYPE, accuracy, lmplz, table, timed, tokenised, triple

import foretype
from foretype.analysis.charts import chart, to_png

SIZES = ["1MB", "2MB", "5MB", "20MB", "100MB", "none"]
PRUNINGS = ["9 19", "3 5", "0 2 3", "0 0 1"]  # lmplz drops n-grams seen this often or less
PLAIN = {"document": False, "forgiving": False}


def measure(args, folder):
    model, arpa, trie = folder / "m", folder / "m.arpa", folder / "m.trie"
    for size in SIZES:
        summary = foretype.train(args.train, model, max_size=size)
        yield "Foretype", f"--max-size {size}", summary.bytes, model
    text = tokenised(args.train, folder / "tokens.txt")
    for pruning in PRUNINGS:
        lmplz(args.kenlm, text, arpa, "--prune", *pruning.split())
        timed(args.kenlm / "build_binary", "-q", 8, "-b", 8, "-a", 22, "trie", arpa, trie)
        timed(*FORETYPE, "import", arpa, "-o", model)
        yield "KenLM", f"--prune {pruning}", trie.stat().st_size, model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kenlm", type=Path)
    parser.add_argument("--train", nargs="+", type=Path, required=True)
    parser.add_argument("--dev", nargs="+", type=Path, required=True)
    parser.add_argument("--chart", type=Path, required=True)
    args, points, rows = parser.parse_args(), [], []
    with tempfile.TemporaryDirectory() as folder:
        for tool, flag, size, model in measure(args, Path(folder)):
            plain = accuracy(model, args.dev, **PLAIN)
            points.append({"tool": tool, "MB": size / 1e6, "top3": plain["top3"]})
            defaults = triple(accuracy(model, args.dev)) if tool == "Foretype" else ""
            rows.append((f"{tool} `{flag}`", f"{size / 1e6:.1f}", triple(plain), defaults))
    table(["model", "MB", "n-grams alone", "defaults"], rows)
    ticks = alt.Axis(values=[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000])
    drawing = (
        chart(points, "Accuracy against file size")
        .mark_line(point=True)
        .encode(
            alt.X(
                "MB:Q", scale=alt.Scale(type="log", nice=False), axis=ticks, title="file size (MB)"
            ),
            alt.Y("top3:Q", scale=alt.Scale(zero=False), title="top-3 (%), n-grams alone"),
            alt.Color("tool:N", title=None),
        )
    )
    args.chart.write_bytes(to_png(drawing))


if __name__ == "__main__":
    main()
