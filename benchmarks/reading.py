"""How fast each format is read, on one core.

python benchmarks/reading.py TEXT
"""

import csv
import gzip
import io
import json
import lzma
import sys
import tempfile
import time
from pathlib import Path

from foretype.corpus.sampling import select
from foretype.corpus.sources import find_sources
from foretype.recipe import make_recipe


def seconds(path, **settings):
    began = time.process_time()
    for _ in select(find_sources(path).found[0], make_recipe(**settings), []):
        pass
    return time.process_time() - began


def main():
    lines = list(find_sources(sys.argv[1]).found[0].documents())
    text, table = "\n".join(lines).encode(), io.StringIO()
    csv.writer(table).writerows([("id", "text"), *enumerate(lines)])
    files = {
        ".txt": text,
        ".txt.gz": gzip.compress(text),
        ".txt.xz": lzma.compress(text),
        ".csv": table.getvalue().encode(),
        ".jsonl": "\n".join(json.dumps({"text": line}) for line in lines).encode(),
        ".md": "\n\n".join(lines).encode(),
    }
    runs = [(suffix, {}) for suffix in files]
    runs += [(".txt", settings) for settings in ({"sample": 0.1}, {"holdout": 0.01})]
    print("| file | MB of text a second |\n|---|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, settings in runs:
            path = Path(folder, f"text{suffix}")
            path.write_bytes(files[suffix])
            best = min(seconds(path, **settings) for _ in range(2))
            flags = "".join(f" --{name} {value}" for name, value in settings.items())
            print(f"| `{suffix}{flags}` | {len(text) / 1e6 / best:,.0f} |")


if __name__ == "__main__":
    main()
