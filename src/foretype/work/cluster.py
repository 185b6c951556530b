"""Dask distributed as the workers of a crew."""

import functools
import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from foretype.errors import Error, missing_extra

WAIT = 30  # seconds, for the scheduler to answer and for its first worker


@contextmanager
def connect(address: str, folder: Path) -> Iterator[tuple[Callable[..., Any], int]]:
    """A function that submits a task, and how many can run at once. "local" starts a cluster."""
    try:
        import distributed
    except ImportError:
        raise missing_extra("A cluster", "cluster") from None
    dask: Any = distributed

    with ExitStack() as stack:
        if address == "local":
            local = dask.LocalCluster(
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                local_directory=str(folder),
                silence_logs=logging.ERROR,
            )
            address = stack.enter_context(local).scheduler_address
        try:
            client = stack.enter_context(dask.Client(address, timeout=WAIT, set_as_default=False))
            client.wait_for_workers(1, timeout=WAIT)
        except (OSError, ValueError) as error:
            raise Error(f"No Dask scheduler with a worker answers at {address}: {error}") from error
        try:
            yield functools.partial(client.submit, pure=False), sum(client.nthreads().values())
        except (dask.KilledWorker, dask.client.FutureCancelledError) as error:
            raise Error(f"The cluster could not finish: {error}") from error
