"""What learning and forgiving completion gain, and what they cost.

python benchmarks/personal.py NOVEL.txt --text FILE... [--neural]

NOVEL is hard-wrapped prose. --text holds a million words or more. Needs `codespell`.
"""

import argparse
import itertools
import random
import tempfile
import time
from importlib import resources
from pathlib import Path
from pydoc_data.topics import topics

from common import FORETYPE, latency, lines_of, table, timed, triple

import foretype
from foretype.analysis.typist import WORD

TEST_WORDS = 4000


def paragraphs(text):
    return [" ".join(part.split()) for part in text.split("\n\n")]


def first(lines, words):
    """The lines that hold the first `words` words."""
    for line in lines:
        if words <= 0:
            return
        words -= len(WORD.findall(line))
        yield line


def learning(name, lines, folder, neural):
    """Learn a writer's first words; score on a sample of the paragraphs after the 20,000th."""
    later = lines[len([*first(lines, 20_000)]) :]
    unseen = [*first(random.Random(0).sample(later, len(later)), TEST_WORDS)]
    for words in (2000, 20_000):
        learned = [*first(lines, words)]
        plain = foretype.load(neural=neural, document=False, forgiving=False)
        taught = foretype.load(neural=neural, personal=folder / f"{name}{words}.db")
        taught.personal.learn(learned)
        before, after = (foretype.evaluate(one, texts=unseen) for one in (plain, taught))
        yield (
            name,
            f"{words:,}",
            triple(before),
            triple(after),
            f"{after['top3'] / before['top3']:.2f}",
        )


def one_edit_apart(a, b):
    at = next(
        (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b))
    )
    a, b = a[at:], b[at:]
    return a[1:] in (b[1:], b) or a == b[1:] or a == b[1::-1] + b[2:]


def misspellings():
    predictor = foretype.load()
    lines = (resources.files("codespell_lib") / "data/dictionary.txt").read_text("utf-8")
    found = [
        right in [one.word.lower() for one in predictor.suggest(wrong, 3)]
        for wrong, right in (line.split("->") for line in lines.splitlines())
        if predictor.model.vocabulary.id(right) >= 0 and one_edit_apart(wrong, right)
    ]
    return f"{100 * sum(found) / len(found):.1f}% of {len(found):,}"


def costs(texts, folder):
    lines = lines_of(texts)
    (million := folder / "million.txt").write_text("\n".join(first(lines, 10**6)), encoding="utf-8")
    asked = [line[:end] for line in itertools.islice(lines, 150) for end in range(len(line))]
    store = folder / "million.db"
    for name, flags in ("train", ["-o", folder / "m"]), ("learn", [f"--personal={store}"]):
        yield (
            f"`foretype {name}`, a million words",
            f"{timed(*FORETYPE, name, million, *flags).seconds:.1f} s",
        )
    foretype.load(personal=folder / "empty.db").learn("To load the kernels")
    for name, personal in ("no store", None), ("that store", store):
        began = time.perf_counter()
        predictor = foretype.load(personal=personal)
        yield f"`load`, {name}", f"{time.perf_counter() - began:.2f} s"
        yield (
            f"`suggest`, {name}: median, 99th centile",
            ", ".join(f"{one * 1e6:.0f} µs" for one in latency(predictor, asked)),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novel", type=Path)
    parser.add_argument("--text", nargs="+", type=Path, required=True)
    parser.add_argument("--neural", action="store_true", help="only learning, with a neural model")
    args = parser.parse_args()
    writers = {
        "Python's reference": (reference := paragraphs("\n\n".join(topics.values()))),
        "the same, each paragraph once": [*dict.fromkeys(reference)],
        "novel": paragraphs(args.novel.read_text(encoding="utf-8")),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = (row for one in writers.items() for row in learning(*one, folder, args.neural))
        table(["text", "words learned", "before", "after", "top-3 ratio"], rows)
        if not args.neural:
            table(
                ["what", "figure"],
                [("misspellings put right", misspellings()), *costs(args.text, folder)],
            )


if __name__ == "__main__":
    main()
