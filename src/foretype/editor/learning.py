"""Learning a document's new sentences when it is saved."""

import re
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait

from foretype.text.drafts import new_sentences
from foretype.text.sentences import finished_sentences

PATIENCE = 2.0  # seconds after a save, for which suggestions wait for what it teaches
_BLANK_LINE = re.compile(r"\n\s*\n")


class Learner:
    """Hands `learn` each sentence that is written into a document, once.

    What a document held when it was opened is not new: it was learned when it was written, or it
    is somebody else's. All is done on `thread`, in the order that it was asked for.
    """

    def __init__(self, learn: Callable[[str], object], thread: Executor) -> None:
        self._learn, self._thread = learn, thread
        self._known: dict[str, list[str]] = {}  # by document
        self._latest: tuple[list[Future[None]], float] = [], 0.0  # a save, and its deadline

    def opened(self, uri: str, text: str) -> None:
        self._thread.submit(lambda: self._known.update({uri: _sentences(text)}))

    def closed(self, uri: str) -> None:
        self._thread.submit(self._known.pop, uri, None)

    def saved(self, uri: str, text: str) -> Future[None]:
        """Learn what is new in `text`, as one occasion. If that fails, the next save retries."""
        job = self._thread.submit(self._learn_new, uri, text)
        self._latest = [job], time.monotonic() + PATIENCE
        return job

    def catch_up(self) -> None:
        """Let the last save count at the next key, unless a locked store is holding it up."""
        jobs, deadline = self._latest
        if (left := deadline - time.monotonic()) > 0:
            wait(jobs, left)

    def _learn_new(self, uri: str, text: str) -> None:
        new, known = new_sentences("\n".join([*_sentences(text), ""]), "", self._known[uri])
        if new:
            self._learn("\n".join(new))
        self._known[uri] = known


def _sentences(text: str) -> list[str]:
    """Each once. In an editor a line break finishes none: people wrap, and save, anywhere."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in _BLANK_LINE.split(text))
    return [*dict.fromkeys(one for part in paragraphs for one in finished_sentences(part))]
