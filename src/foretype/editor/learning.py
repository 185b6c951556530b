"""Which sentences of a saved document are new."""

import re
from collections.abc import Callable
from itertools import pairwise

from foretype.text.sentences import finished_sentences

_BLANK_LINE = re.compile(r"\n\s*\n")


class NewSentences:
    """Hands `learn` each sentence that is written into one document, once.

    What the document held when it was opened is not new: it was learned when it was written, or
    it is somebody else's.
    """

    def __init__(self, opened: str, learn: Callable[[str], object]) -> None:
        self._learn = learn
        self._last = _sentences(opened)
        self._seen = set(self._last)

    def saved(self, text: str) -> None:
        """Learn what is new in `text`, as one occasion. If that fails, the next save retries."""
        now = _sentences(text)
        gone = {pair for sentence in self._last.keys() - now for pair in _pairs(sentence)}
        new = [one for one in now if one not in self._seen and not _is_rewording(one, gone)]
        if new:
            self._learn("\n".join(new))
        self._last = now
        self._seen.update(now)


def _sentences(text: str) -> dict[str, None]:
    """In their order. In an editor a line break finishes none: people wrap, and save, anywhere."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in _BLANK_LINE.split(text))
    return dict.fromkeys(one for paragraph in paragraphs for one in finished_sentences(paragraph))


def _pairs(sentence: str) -> list[tuple[str, str]]:
    return list(pairwise(sentence.lower().split()))


def _is_rewording(sentence: str, gone: set[tuple[str, str]]) -> bool:
    """Touching up a sentence must not give a typo or a password in it a second occasion."""
    pairs = _pairs(sentence)
    return 2 * sum(pair in gone for pair in pairs) > len(pairs)
