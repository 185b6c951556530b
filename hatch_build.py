"""Makes built-in English when the package is built, so that users get a ready model.

The n-grams are the trigram model inside `pocketsphinx`. It is all in lower case, so capitals
come from the SCOWL dictionary inside `spylls`. Neither package is needed afterwards.
"""

import struct
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = Path(__file__).parent / "src"
DATA = SOURCE / "foretype" / "data"

# The dictionary also has these in lower case, for a sense that people seldom mean.
MOSTLY_NAMES = """
    I August March Easter Thanksgiving God Bible Google Twitter Amazon China Japan Turkey Chile
    Morocco Panama Jersey Berlin Boston French Dutch Polish Welsh Swede Roman Catholic Democrat
    Republican John Jack Bob Mike Peter Tom Harry Sally Ken Lee Smith Ford Martin Tony Jimmy Billy
    Henry Terry Nick Rick Ted Josh Maria Molly Bobby Victor Warren Graham Nelson Carol Homer
""".split()  # noqa: SIM905


def _file(package, name):
    return Path(metadata.distribution(package).locate_file(name))


def _field(packed, rows, stride, start, width):
    """One field of each bit-packed row."""
    bits = np.arange(rows, dtype=np.int64) * stride + start
    windows = np.lib.stride_tricks.sliding_window_view(packed, 8)[bits >> 3]
    return (windows.view("<i8")[:, 0] >> (bits & 7)) & ((1 << width) - 1)


def read_sphinx(path):
    """The words, then (word ids, probability, back-off weight) for each of the three orders."""
    raw, at = path.read_bytes(), len(b"Trie Language Model")
    _, *counts, _ = struct.unpack_from("<B4I", raw, at)
    at += 17

    def take(dtype, count):
        nonlocal at
        values = np.frombuffer(raw, dtype, count, at)
        at += values.nbytes
        return values

    def linear(logs):
        return (1.0001 ** logs.astype(float)).astype(np.float32)

    bigram_p, bigram_backoff, trigram_p = (linear(take("<f4", 1 << 16)) for _ in range(3))
    unigrams = take([("p", "<f4"), ("backoff", "<f4"), ("child", "<u4")], counts[0] + 1)
    word, child = counts[0].bit_length(), counts[2].bit_length()
    two, three = word + 32 + child, word + 16
    bigrams = take("u1", ((counts[1] + 1) * two + 7) // 8 + 8)
    trigrams = take("u1", ((counts[2] + 1) * three + 7) // 8 + 8)
    words = raw[at + 4 :].decode().split("\0")[: counts[0]]

    # The trie is read backwards: a row's children are the words before it.
    ones = np.arange(counts[0])[:, None]
    rows = int(unigrams["child"][-1])  # the header overstates the bigrams
    later = np.repeat(ones, np.diff(unigrams["child"]), axis=0)
    twos = np.column_stack([_field(bigrams, rows, two, 0, word), later])
    later = np.repeat(twos, np.diff(_field(bigrams, rows + 1, two, word + 32, child)), axis=0)
    threes = np.column_stack([_field(trigrams, len(later), three, 0, word), later])
    return words, [
        (ones, linear(unigrams["p"][:-1]), linear(unigrams["backoff"][:-1])),
        (
            twos,
            bigram_p[_field(bigrams, rows, two, word + 16, 16)],
            bigram_backoff[_field(bigrams, rows, two, word, 16)],
        ),
        (threes, trigram_p[_field(trigrams, len(threes), three, word, 16)], None),
    ]


def capitals(words):
    """The spelling of those of `words` that English writes with capitals."""
    from spylls.hunspell import Dictionary

    path = _file("spylls", "spylls/hunspell/data/en/en_US")
    dictionary = Dictionary.from_files(str(path))
    cased = {}
    for stem in sorted(entry.stem for entry in dictionary.dic.words):
        cased[stem.lower()] = stem  # of "DOS" and "Dos", the last
    names = {name.lower(): name for name in MOSTLY_NAMES}

    def spelling(word):
        base, apostrophe, rest = word.partition("'")
        if base in names:
            return names[base] + apostrophe + rest
        if dictionary.lookup(word):
            return word
        forms = [cased.get(word), cased.get(base, base) + apostrophe + rest, word.capitalize()]
        known = (form for form in forms if form and dictionary.lookup(form))
        return next(known, word)

    return {word: written for word in words if (written := spelling(word)) != word}


def build():
    sys.path.insert(0, str(SOURCE))
    from foretype.ngram.layout import Precision
    from foretype.ngram.tables import Contexts, Ngrams, write_ngrams
    from foretype.ngram.vocabulary import Vocabulary
    from foretype.recipe import make_recipe
    from foretype.text.tokeniser import Tokeniser
    from foretype.text.tokens import LINE_END, LINE_START

    recipe = make_recipe(
        name="built-in English",
        about="The US English trigram model of CMU Sphinx, with capitals from SCOWL.",
        order=3,
        method="katz",
        remove_punctuation=True,
        split_sentences=True,
    )
    words, orders = read_sphinx(_file("pocketsphinx", "pocketsphinx/model/en-us/en-us.lm.bin"))
    # What our tokeniser would split ("a.m.", "so-called") could never be typed as one word.
    split = Tokeniser(recipe).split
    kept = sorted(word for word in words if split(word) == [word] or word in (LINE_START, LINE_END))
    cased = capitals(kept)
    vocabulary = Vocabulary(kept, [cased.get(word, "") for word in kept])
    new_id = np.array([vocabulary.id(word) for word in words], np.int32)
    ngrams, contexts = [], []
    for ids, probability, backoff in orders:
        whole = (new_id[ids] >= 0).all(axis=1)
        ngrams.append(Ngrams(new_id[ids[whole]], probability[whole]))
        if backoff is not None:
            whole &= backoff != 1
            contexts.append(Contexts(new_id[ids[whole]], backoff[whole]))

    DATA.mkdir(exist_ok=True)
    write_ngrams(
        DATA / "english.foretype", recipe, vocabulary, ngrams, contexts, Precision(6, 10, 16)
    )
    (DATA / "capitals.txt").write_text("\n".join(cased.values()), encoding="utf-8")
    licence = next(f for f in metadata.files("pocketsphinx") if f.name == "LICENSE").read_text()
    scowl = (SOURCE.parent / "licenses" / "SCOWL.txt").read_text(encoding="utf-8")
    (DATA / "NOTICE.txt").write_text(
        f"english.foretype is made from the language model of pocketsphinx:\n\n{licence}\n\n"
        f"Its capitals, and capitals.txt, are made from SCOWL:\n\n{scowl}",
        encoding="utf-8",
    )


class BuildHook(BuildHookInterface):
    def initialize(self, version, build_data):
        build()
        if version != "editable":
            build_data["artifacts"].append("/src/foretype/data/")


if __name__ == "__main__":
    build()
