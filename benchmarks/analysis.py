"""The recipes side by side, the answers to the sweep questions, and the speed of the tools.

python benchmarks/analysis.py --train FILE... --dev FILE... [--scorer SCORE.PY] [--only PART...]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import foretype
from foretype.analysis.tables import Table, sweep_tables
from foretype.recipe import format_size

WORDS = 8000  # of each dev file
MODELS = {
    "default": [],
    "`--method katz`": ["--method", "katz"],
    **{
        f"`{name}`": ["--recipe", name]
        for name in ("stupid-backoff", "quadgram-backoff", "sampled-quadgrams", "pruned-trigrams")
    },
}
SWEEPS = {
    "How small a sample is enough?": {
        "vary": {"sample": ["100%", "50%", "25%", "10%", "3%", "1%"]}
    },
    "What does leaving out a source do?": {"leave_one_out": True},
    "What does each longer order add?": {"vary": {"order": [5, 4, 3, 2, 1]}},
    "What do the lower orders add?": {
        "vary": {"orders": ["4+3+2+1", "4+3+1", "4+1", "4"]},
        "recipe": "quadgram-backoff",
    },
    "Which method?": {
        "vary": {"method": ["kneser-ney", "katz", "stupid-backoff", "longest-match"]}
    },
    "Which pruning? By size": {"vary": {"max_size": ["none", "100MB", "20MB", "5MB"]}},
    "Which pruning? By count": {
        "vary": {"min_count": ["1", "1+1+2", "2", "4", "16"]},
        "max_size": None,
    },
    "Which pruning? By coverage": {"vary": {"coverage": [1, 0.95, 0.9]}, "max_size": None},
}


def seconds(*arguments: object) -> float:
    """Of a whole Python process: the better of two runs."""
    times = []
    for _ in range(2):
        began = time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return min(times)


def show(table: Table) -> None:
    rule = ["---:" if name[0] == ">" else "---" for name in table.columns]
    for row in ([name.removeprefix(">") for name in table.columns], rule, *table.rows):
        print("|", " | ".join(row), "|")
    print(flush=True)


def recipes(args: argparse.Namespace, folder: Path) -> None:
    rows, path = [], folder / "model"
    for name, options in MODELS.items():
        spent = seconds("-m", "foretype", "train", *args.train, "-o", path, *options)
        scores = foretype.evaluate(foretype.load(path), args.dev, words=WORDS)
        shown = [f"{scores[key]:.1f}" for key in ("top1", "top3", "keystrokes_saved")]
        rows.append([name, *shown, format_size(path.stat().st_size), f"{spent:.1f}"])
    show(Table(["recipe", ">top-1 %", ">top-3 %", ">keys saved %", ">size", ">train s"], rows))


def sweeps(args: argparse.Namespace, folder: Path) -> None:
    for question, plan in SWEEPS.items():
        overall, *by_file = sweep_tables(
            foretype.sweep(args.train, test=args.dev, words=WORDS, **plan)
        )
        print(f"### {question}\n")
        for table in [overall, *by_file] if plan.get("leave_one_out") else [overall]:
            show(table)


def speed(args: argparse.Namespace, folder: Path) -> None:
    model, command = folder / "model", ("-m", "foretype")
    jobs = {
        "`train`": (*command, "train", *args.train, "-o", model),
        "`explore`": (*command, "explore", *args.train, "-o", folder / "report.html"),
        "`evaluate`, all the dev text": (*command, "evaluate", *args.dev, "-m", model),
    }
    jobs["the same, `--processes 1`"] = (*[*jobs.values()][-1], "--processes", 1)
    if args.scorer:
        jobs["the independent scorer"] = (args.scorer, "--model", model, *args.dev)
    rows = [[name, f"{seconds(*line):.1f}"] for name, line in jobs.items()]
    show(Table(["whole process", ">seconds"], rows))


def main() -> None:
    parts = {part.__name__: part for part in (recipes, sweeps, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", nargs="+", type=Path, required=True)
    parser.add_argument("--dev", nargs="+", type=Path, required=True)
    parser.add_argument("--scorer", type=Path, help="another scorer, to time beside evaluate")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in args.only:
            parts[name](args, Path(folder))


if __name__ == "__main__":
    main()
