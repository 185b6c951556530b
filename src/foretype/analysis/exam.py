"""Held-out lines, and having predictors type them, in one process or in several."""

import math
import multiprocessing
import signal
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

import numpy as np

from foretype.analysis.scores import Floats, Run, resampled
from foretype.analysis.typist import WORD, Answers, Typist
from foretype.corpus.sources import Source
from foretype.errors import Error
from foretype.predictor.predictor import Predictor
from foretype.progress import Progress

Exam = Mapping[str, Sequence[str]]  # the lines of each held-out file, by its name
_Task = tuple[int, str, Sequence[str]]  # which predictor, which file, and some of its lines
_LINES = 64  # in a task
_typists: list[Typist] = []  # in a worker process: those that it inherited


def read_exam(sources: Iterable[Source], words: int | None) -> Exam:
    """The lines to score on. A source with no words has no score, and is left out."""
    if words is not None and (not isinstance(words, int) or words < 1):
        raise Error(f"words must be a whole number above 0, not {words!r}.")
    exam = {one.name: lines for one in sources if (lines := list(_first_lines(one, words)))}
    if not exam:
        raise Error("There are no words to score in the held-out text.")
    return exam


def _first_lines(source: Source, words: int | None) -> Iterator[str]:
    """The lines that have words, from the top until they hold `words` of them."""
    left = math.inf if words is None else words
    for line in filter(WORD.search, source.documents()):
        yield line
        if words is not None and (left := left - len(WORD.findall(line))) <= 0:
            return


def sit(
    predictors: Sequence[Predictor], exam: Exam, k: int, progress: Progress, processes: int = 1
) -> list[dict[str, Run]]:
    """For each predictor, its run on each file."""
    tasks = [
        (who, name, lines[start : start + _LINES])
        for who in range(len(predictors))
        for name, lines in exam.items()
        for start in range(0, len(lines), _LINES)
    ]
    parts: list[dict[str, list[tuple[Floats, Answers]]]] = [{} for _ in predictors]
    typists = [Typist(predictor, k) for predictor in predictors]
    with closing(_typed(typists, tasks, min(processes, len(tasks)))) as results:
        for done, ((who, name, _), result) in enumerate(zip(tasks, results, strict=True), 1):
            parts[who].setdefault(name, []).append(result)
            progress(f"Scoring on {name}", done / len(tasks))
    return [{name: _run(own[name], seed) for seed, name in enumerate(exam)} for own in parts]


def _run(parts: list[tuple[Floats, Answers]], seed: int) -> Run:
    tallies, answers = zip(*parts, strict=True)
    return Run(resampled(np.concatenate(tallies), seed), Answers.merged(answers))


def _typed(
    typists: list[Typist], tasks: list[_Task], processes: int
) -> Generator[tuple[Floats, Answers]]:
    if processes == 1:
        yield from (_type(task, typists) for task in tasks)
        return
    # Forked, so that they share the mapped models and the compiled kernels, and start at once.
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _begin, (typists,))
    try:
        yield from pool.map(_type, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(typists: list[Typist]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    _typists[:] = typists


def _type(task: _Task, typists: list[Typist] = _typists) -> tuple[Floats, Answers]:
    (who, _, lines), answers = task, Answers()
    return np.array([typists[who].type(line, answers) for line in lines], float), answers
