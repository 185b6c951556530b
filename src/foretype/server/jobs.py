"""Long work, done in another process so that suggestions keep coming.

A job is a folder with its status in it. So any of the server's workers can report on a job, stop
it and serve what it made.
"""

import multiprocessing
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Literal

from fastapi import HTTPException
from pydantic import BaseModel

from foretype.errors import Error
from foretype.files import replacing
from foretype.progress import Progress

MODEL_FILE, REPORT_FILE, INPUTS = "model.foretype", "report.html", "inputs"
_STATUS, _STOP = "status.json", "stop"
_TICK = 0.1  # seconds

Work = Callable[[Progress], list[str]]
"""Must pickle. Returns what it skipped."""


class Job(BaseModel):
    id: str
    model: str | None  # the name of the model that it trains, if it does
    state: Literal["running", "done", "failed"] = "running"
    stage: str = "Starting"
    done: float = 0
    error: str | None = None
    skipped: list[str] = []


class Jobs:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._watchers: dict[str, threading.Thread] = {}

    def folder(self, id: str) -> Path:
        return self.root / id

    def create(self, model: str | None = None) -> Job:
        """A job that has a folder for its inputs, and is yet to be started."""
        job = Job(id=f"{time.time_ns():x}", model=model)  # so ids sort by age
        (self.folder(job.id) / INPUTS).mkdir(parents=True)
        return job

    def start(self, job: Job, work: Work) -> Job:
        folder = self.folder(job.id)
        _write(folder, job)
        process = multiprocessing.get_context("spawn").Process(target=_run, args=(folder, work))
        process.start()
        self._watchers[job.id] = threading.Thread(target=_watch, args=(folder, process))
        self._watchers[job.id].start()
        return job

    def all(self) -> list[Job]:
        return [_read(status.parent) for status in sorted(self.root.glob(f"*/{_STATUS}"))]

    def running(self, *, training: bool) -> Job | None:
        running = (job for job in self.all() if job.state == "running")
        return next((job for job in running if bool(job.model) == training), None)

    def find(self, id: str) -> Job:
        for job in self.all():
            if job.id == id:
                return job
        raise HTTPException(404, "The server has no such job. It may have been restarted.")

    def stop(self, id: str) -> None:
        (self.folder(self.find(id).id) / _STOP).touch()

    def close(self) -> None:
        """Stop the jobs that this worker started, and wait until they are gone."""
        for id, watcher in self._watchers.items():
            self.stop(id)
            watcher.join()


def _read(folder: Path) -> Job:
    return Job.model_validate_json((folder / _STATUS).read_bytes())


def _write(folder: Path, job: Job) -> None:
    with replacing(folder / _STATUS) as draft:
        draft.write_text(job.model_dump_json(), encoding="utf-8")


def _watch(folder: Path, process: BaseProcess) -> None:
    while process.is_alive() and not (folder / _STOP).exists():
        process.join(_TICK)
    process.terminate()
    process.join(2)  # time to remove its temporary files, unless it is deep in a kernel
    process.kill()
    process.join()
    shutil.rmtree(folder / INPUTS, ignore_errors=True)
    if (job := _read(folder)).state == "running":
        job.state, job.error = "failed", "The work broke off. Memory may have run out."
        if (folder / _STOP).exists():
            job.error = "Stopped."
        _write(folder, job)


def _run(folder: Path, work: Work) -> None:
    """The job's own process."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which stops its jobs
    signal.signal(signal.SIGTERM, _exit)
    if hasattr(os, "nice"):
        os.nice(10)  # typing comes first
    job, lock, written = _read(folder), threading.Lock(), 0.0

    def progress(stage: str, done: float) -> None:
        nonlocal written
        with lock, suppress(Error):  # Windows can't replace a file while it is being read
            if stage != job.stage or time.monotonic() > written + _TICK:
                job.stage, job.done, written = stage, done, time.monotonic()
                _write(folder, job)

    try:
        job.skipped, job.state = work(progress), "done"
    except Error as error:
        job.state, job.error = "failed", str(error)
    _write(folder, job)


def _exit(number: int, _: object) -> None:
    raise SystemExit(128 + number)
