"""Jobs that the page starts: training on dropped files, and getting the neural model."""

import os
import shutil
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

from fastapi import Form, HTTPException, UploadFile
from fastapi.responses import FileResponse

import foretype
from foretype.errors import Error
from foretype.progress import Progress
from foretype.recipe import recipe_names
from foretype.server.jobs import INPUTS, MODEL_FILE, REPORT_FILE, Job
from foretype.server.owner import TheShelf, owner_router
from foretype.server.schemas import MAX_UPLOAD

MAX_FILES = 5000
# The report is made from the corpus. Sandboxed, it could not call the API even if text got out.
_REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"

router = owner_router()


@router.post(
    "/train", status_code=202, max_body_size=MAX_UPLOAD, form_limits={"max_files": MAX_FILES}
)
def train(
    shelf: TheShelf,
    files: list[UploadFile],
    recipe: Annotated[str, Form()] = "default",
    encoding: Annotated[str, Form()] = "utf-8",
    column: Annotated[str | None, Form()] = None,
) -> Job:
    if recipe not in recipe_names():  # `train` would take any other name as a path
        raise Error(f"recipe must be one of {', '.join(recipe_names())}.")
    if shelf.jobs.running(training=True):
        raise HTTPException(409, "Another model is being trained. Wait for it, or stop it.")
    job = shelf.jobs.create()
    folder = shelf.jobs.folder(job.id)
    names = [_keep(file, folder / INPUTS, number) for number, file in enumerate(files, 1)]
    title = Path(names[0]).name.partition(".")[0] if len(names) == 1 else ""
    job.model = shelf.unused_name(title or "your text")
    return shelf.jobs.start(job, partial(_train, folder, names, recipe, encoding, column))


@router.post("/neural", status_code=202)
def get_neural_model(shelf: TheShelf) -> Job:
    jobs = shelf.jobs
    return jobs.running(training=False) or jobs.start(jobs.create(), _get_neural_model)


@router.get("/jobs/{id}")
def job_status(shelf: TheShelf, id: str) -> Job:
    return shelf.jobs.find(id)


@router.post("/jobs/{id}/stop", status_code=204)
def stop_job(shelf: TheShelf, id: str) -> None:
    shelf.jobs.stop(id)


@router.get("/jobs/{id}/model")
def trained_model(shelf: TheShelf, id: str) -> FileResponse:
    job = _trained(shelf, id)
    return FileResponse(shelf.jobs.folder(job.id) / MODEL_FILE, filename=f"{job.model}.foretype")


@router.get("/jobs/{id}/report")
def corpus_report(shelf: TheShelf, id: str) -> FileResponse:
    path = shelf.jobs.folder(_trained(shelf, id).id) / REPORT_FILE
    if not path.exists():
        raise HTTPException(404, "The report could not be made.")
    return FileResponse(path, headers={"Content-Security-Policy": _REPORT_POLICY})


def _trained(shelf: TheShelf, id: str) -> Job:
    job = shelf.jobs.find(id)
    if not job.model or job.state != "done":
        raise HTTPException(404, "That job has made no model.")
    return job


def _keep(file: UploadFile, folder: Path, number: int) -> str:
    """Save an upload in `folder`, under its own name if that is free, and say where."""
    name = PureWindowsPath(file.filename or "").name  # knows both kinds of slash
    if name in ("", "..", "-") or "\0" in name:
        name = f"{number}.txt"
    try:
        if (folder / name).exists():
            name = f"{number}/{name}"
            (folder / name).parent.mkdir()
        with (folder / name).open("wb") as kept:
            shutil.copyfileobj(file.file, kept)
    except OSError as error:
        shutil.rmtree(folder)
        raise Error(f"Can't take in {name}: {error.strerror}.") from error
    return name


def _train(
    folder: Path,
    names: list[str],
    recipe: str,
    encoding: str,
    column: str | None,
    progress: Progress,
) -> list[str]:
    os.chdir(folder / INPUTS)  # so that messages name the files as the user knows them
    # Several files are read as a folder is: a picture among them is skipped, not an error.
    inputs = names if len(names) == 1 else ["."]
    shared: dict[str, Any] = {"encoding": encoding, "column": column, "progress": progress}
    skipped = list(foretype.train(inputs, folder / MODEL_FILE, recipe=recipe, **shared).skipped)
    shared["progress"] = lambda stage, done: progress("Writing the corpus report", done)
    try:
        foretype.explore(inputs, folder / REPORT_FILE, **shared)
    except Error as error:  # no reason to lose the model
        skipped.append(f"the report ({error})")
    return skipped


def _get_neural_model(progress: Progress) -> list[str]:
    foretype.load(neural=True, progress=progress)
    return []
