"""Kernels: plain Python functions that Numba compiles when they are first asked for.

Nothing here imports Numba until `compiled` is called. So a process that answers one question
runs the very same functions in the interpreter, and is done before Numba would have loaded.
"""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_unregistered: list[Callable[..., Any]] = []
_lock = threading.Lock()
_announce: Callable[[], None] | None = None


def helper(function: F) -> F:
    """Let kernels call `function`. It may not allocate arrays. From Python it runs as it is."""
    _unregistered.append(function)
    return function


@functools.cache
def _dispatcher(function: Callable[..., Any], allocates: bool, nogil: bool = True) -> Any:
    import numba
    from numba.extending import register_jitable

    with _lock:
        while _unregistered:
            register_jitable(_nrt=False, forceinline=True, error_model="numpy")(_unregistered.pop())
    # Without its runtime (NRT), Numba counts no references: passing arrays about costs nothing.
    options = {"nogil": nogil, "error_model": "numpy", "_nrt": allocates}
    try:
        dispatcher = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install nor the user's cache folder can be written to
        dispatcher = numba.njit(**options)(function)
    _listen()
    return dispatcher


def compiled(function: F, *, allocates: bool = False) -> F:
    """`function` as machine code that releases the GIL, cached on disk between runs."""
    return cast(F, _dispatcher(function, allocates))


def kernel(function: F) -> F:
    """Decorate a function that always runs compiled. It may allocate arrays."""

    @functools.wraps(function)
    def run(*arguments: Any) -> Any:
        return _dispatcher(function, True)(*arguments)

    return cast(F, run)


def specialised(function: F, *examples: Any) -> F:
    """`function` compiled now for arguments like `examples`, to be called with no type checks.

    It keeps the GIL: for a call of microseconds, getting it back would take longer than the work.
    """
    import numba

    types = tuple(map(numba.typeof, examples))
    return cast(F, _dispatcher(function, False, False).compile(types))


@contextmanager
def announcing(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce`, once, if a kernel is not in the cache and has to be compiled."""
    global _announce
    _announce = announce
    try:
        yield
    finally:
        _announce = None


@functools.cache
def _listen() -> None:
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            global _announce
            if announce := _announce:
                _announce = None
                announce()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
