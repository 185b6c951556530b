"""Who does the steps of a long job: threads within a memory budget, or a cluster's workers."""

import itertools
import os
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from foretype.errors import Error
from foretype.files import PathLike
from foretype.recipe import parse_size
from foretype.work.shelf import Shelf

T = TypeVar("T")
R = TypeVar("R")

RESERVED = 330_000_000  # Python, NumPy, Numba and a modest vocabulary
LEAST_MEMORY = 400_000_000
_ROOMY = 1_000_000_000  # working memory beyond this is of more use on the shelf


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Crew:
    def __init__(
        self, submit: Callable[..., Any], size: int, shelf: Shelf, working: int, remote: bool
    ) -> None:
        self.size = size  # how many tasks can run at once
        self.shelf = shelf
        self.working = working  # bytes that the tasks under way may take together
        self.remote = remote  # whether tasks run in other processes
        self._submit = submit
        self._numbers = itertools.count()

    def name(self, kind: str) -> str:
        """A new name for the shelf."""
        return f"{kind}-{next(self._numbers)}"

    def require(self, need: int, purpose: str) -> None:
        """Refuse work that can't be split, and needs more than the budget leaves."""
        if need > self.working:
            raise Error(
                f"This text needs at least {(need + RESERVED) // 10**6 + 1}MB of memory, "
                f"{purpose}. Raise --memory, or take part of the text with --sample."
            )

    def map(
        self, task: Callable[[T], R], items: Iterable[T], cost: Callable[[T], int] = lambda _: 0
    ) -> Iterator[R]:
        """Each item's result, in order. `cost` is the memory that an item's task needs."""
        pending: deque[tuple[Any, int]] = deque()
        try:
            for item in items:
                need = cost(item)
                while pending and (
                    len(pending) > 2 * self.size
                    or need + sum(bytes for _, bytes in pending) > self.working
                ):
                    yield pending.popleft()[0].result()
                pending.append((self._submit(task, item), need))
            while pending:
                yield pending.popleft()[0].result()
        finally:
            for future, _ in pending:
                future.cancel()


@contextmanager
def hire(
    memory: int | str | None = None, cluster: str | None = None, temp_dir: PathLike | None = None
) -> Iterator[Crew]:
    """A crew, and its temporary folder, which goes away however the block ends."""
    spare = _budget(memory) - RESERVED
    with ExitStack() as stack:
        try:
            temporary = tempfile.TemporaryDirectory(prefix="foretype-", dir=temp_dir)
        except OSError as error:
            raise Error(f"Can't make a folder in {temp_dir}: {error.strerror}.") from error
        folder = Path(stack.enter_context(temporary)).resolve()
        if cluster:
            from foretype.work.cluster import connect

            submit, size = stack.enter_context(connect(cluster, folder))
            yield Crew(submit, size, Shelf(folder, 0), 1 << 62, remote=True)
        else:
            pool = stack.enter_context(ThreadPoolExecutor(cores(), "foretype"))
            room = max(spare - max(_ROOMY, spare // 3), 0)
            yield Crew(pool.submit, cores(), Shelf(folder, room), spare - room, remote=False)


def _budget(memory: int | str | None) -> int:
    if memory is None:
        import psutil

        free = psutil.virtual_memory().available
        limit = Path("/sys/fs/cgroup/memory.max")  # a container's, which psutil does not see
        if limit.exists() and (text := limit.read_text().strip()).isdigit():
            free = min(free, int(text))
        return max(free * 6 // 10, LEAST_MEMORY)
    try:
        budget = parse_size(memory)
    except ValueError:
        raise Error(f"memory takes a size such as 600MB, not {memory!r}.") from None
    if budget < LEAST_MEMORY:
        raise Error(f"memory must be at least {LEAST_MEMORY // 10**6}MB.")
    return budget
