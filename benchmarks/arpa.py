"""Import beside KenLM's `build_binary trie`, and KenLM's scores beside ours.

    python benchmarks/arpa.py KENLM_FOLDER HELD_OUT.txt FILE...

A FILE is an ARPA file, or a model, which is exported first. Scores are expected to agree only if
an ARPA file is of tokenised text in lower case: import merges the spellings of a word.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import FORETYPE, timed

from foretype.ngram.model import Model
from foretype.ngram.tables import scores_of
from foretype.text.tokeniser import Tokeniser
from foretype.text.tokens import LINE_END, LINE_START, PLACEHOLDER


def largest_difference(kenlm, binary, model, lines):
    """In log10 probability, over the known words and marks of `lines`."""
    tokeniser, id = Tokeniser(model.recipe), model.vocabulary.id
    known = [
        [t.word for t in tokeniser.tokens(line) if t.kind != PLACEHOLDER and id(t.word) >= 0]
        for line in lines
    ]
    text = "".join(" ".join(words) + "\n" for words in known)
    answer = subprocess.run(
        [kenlm / "query", "-v", "word", binary],
        input=text.encode(),
        capture_output=True,
        check=True,
    )
    theirs = [float(cell.split()[-1]) for cell in answer.stdout.split(b"\t") if cell.strip()]
    ours = []
    for words in known:
        ids = np.array([[*map(id, [LINE_START, *words, LINE_END])]])
        for end in range(2, ids.shape[1] + 1):
            ours.append(scores_of(model, ids[:, max(end - model.recipe.order, 0) : end])[0])
    possible = np.flatnonzero(ours)
    return np.abs(np.log10(np.take(ours, possible)) - np.take(theirs, possible)).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kenlm", type=Path)
    parser.add_argument("held_out", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    given = parser.parse_args()
    lines = given.held_out.read_text(encoding="utf-8").splitlines()
    print("| file | n-grams | export | import | `build_binary trie` | largest difference |")
    print("|---|--:|--:|--:|--:|--:|")
    for file in given.files:
        with tempfile.TemporaryDirectory() as folder:
            arpa, imported, trie = (Path(folder, name) for name in ("a.arpa", "model", "trie"))
            if file.suffix == ".arpa":
                arpa, model, export = file, imported, ""
            else:
                model, export = file, timed(*FORETYPE, "export", file, "-o", arpa)
            ours = timed(*FORETYPE, "import", arpa, "-o", imported)
            theirs = timed(given.kenlm / "build_binary", "-T", f"{folder}/", "trie", arpa, trie)
            difference = largest_difference(given.kenlm, trie, Model(model), lines)
            ngrams = sum(Model(imported).shape.ngrams)
        print(f"| {file.name} | {ngrams:,} | {export} | {ours} | {theirs} | {difference:.1e} |")


if __name__ == "__main__":
    main()
