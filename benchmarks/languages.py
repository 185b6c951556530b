"""Other kinds of text than the one that Foretype was tuned on.

python benchmarks/languages.py FILE...

Each file's last 300 lines are typed, after a model is trained on the rest: line by line, and
then as one long document.
"""

import sys
import tempfile
from pathlib import Path

from common import FORETYPE, latency, lines_of, table, timed, triple

import foretype

HELD_OUT, KEYS = 300, 15_000


def row(path, folder):
    lines = [line for line in lines_of(path) if line.strip()]
    (text := folder / "text.txt").write_text("\n".join(lines[:-HELD_OUT]), encoding="utf-8")
    cost = timed(*FORETYPE, "train", text, "-o", model := folder / "m")
    held_out, info = lines[-HELD_OUT:], foretype.load(model).model.info()
    document = "\n".join(held_out)[:KEYS]
    short = (line[:end] for line in document.split("\n") for end in range(len(line)))
    long = (document[:end] for end in range(len(document)))
    times = [latency(foretype.load(model), texts) for texts in (short, long)]
    return (
        path.name,
        f"{info['words']:,}",
        f"{info['vocabulary']:,}",
        f"{cost.seconds:.1f} s",
        triple(foretype.evaluate(foretype.load(model), texts=held_out)),
        *(f"{median * 1e6:.0f}, {worst * 1e6:.0f} µs" for median, worst in times),
    )


if __name__ == "__main__":
    columns = ["text", "words", "distinct", "`train`", "accuracy", "`suggest`", "in one document"]
    with tempfile.TemporaryDirectory() as folder:
        table(columns, (row(Path(path), Path(folder)) for path in sys.argv[1:]))
