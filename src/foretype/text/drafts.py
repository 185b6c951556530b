"""Which sentences of a draft are newly written, and not old ones touched up."""

from collections import Counter

import regex

from foretype.text.sentences import finished_sentences

REMEMBERED = 20_000  # sentences that have left the draft: an undo may bring them back
COMPARED = 100  # the latest of those, of which a sentence may be an edit


def new_sentences(before: str, after: str, known: list[str]) -> tuple[list[str], list[str]]:
    """The new sentences before the caret, and what to pass as `known` next time.

    `before` and `after` are the draft on each side of the caret. The sentence that the caret is in
    may be half typed, so it waits. Learning an edit would give a typo or a password in it the
    second occasion that gets it offered.
    """
    present = Counter(finished_sentences(before + after))
    kept = present & Counter(known)
    gone = list((Counter(known) - present).elements())
    changed = (Counter(finished_sentences(before)) & present) - kept
    originals = {one: _words(one) for one in gone[:COMPARED]}
    new = []
    for sentence in changed.elements():
        words = _words(sentence)
        original = next((one for one, its in originals.items() if _alike(words, its)), None)
        if original is None:
            new.append(sentence)
        else:
            del originals[original]
    return new, [*changed.elements(), *kept.elements(), *gone[:REMEMBERED]]


def _words(sentence: str) -> set[str]:
    return set(regex.findall(r"\p{Han}|\w+", sentence.lower()))


def _alike(words: set[str], others: set[str]) -> bool:
    return 2 * len(words & others) >= min(len(words), len(others)) > 0
