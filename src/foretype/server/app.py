"""The FastAPI app: the routes, the page, and how mistakes are answered."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware

from foretype import neural
from foretype.errors import Error
from foretype.progress import Progress, silent
from foretype.recipe import MAX_K, make_recipe, recipe_names
from foretype.server import learning, predicting, training
from foretype.server.guard import Guard
from foretype.server.jobs import Jobs
from foretype.server.owner import TheShelf
from foretype.server.predicting import json_response
from foretype.server.schemas import MAX_BODY, MAX_UPLOAD
from foretype.server.settings import Settings
from foretype.server.shelf import Shelf

PAGE = Path(__file__).with_name("page")


def create_app(settings: Settings, progress: Progress = silent) -> FastAPI:
    """An app whose models are loaded and warm."""
    jobs = Jobs(settings.folder)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        jobs.close()

    app = FastAPI(
        title="Foretype",
        summary="Predictive text: the next word, or the rest of this one.",
        version="1",
        servers=[{"url": "."}],  # right under any path prefix
        docs_url=None,  # these two load from a CDN; page/docs takes their place
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # Left on, these would report requests to any OpenTelemetry set-up in the environment.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=MAX_BODY,
        exception_handlers={Error: _refuse, RequestValidationError: _refuse_fields},
        lifespan=lifespan,
    )
    app.state.shelf = Shelf(settings, jobs, progress)
    for module in (predicting, training, learning):
        app.include_router(module.router)
    app.get("/api/features", include_in_schema=False)(_features)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain
    app.frontend("/", directory=PAGE, fallback=None)
    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["GET", "POST"],
            allow_private_network=True,
            max_age=7200,
        )
    app.add_middleware(Guard, settings=settings)
    return app


def _features(request: Request, shelf: TheShelf) -> dict[str, Any]:
    """What the page may offer this caller, and the settings that it starts with."""
    owner = request.scope["owner"]()
    default = shelf.choose(None, None, None, lambda: owner)
    status = neural.status(shelf.neural_model)
    return {
        "private": owner,
        "neural": status._asdict() | {"ready": default.neural or (owner and status.ready)},
        "defaults": {
            "neural": default.neural,
            "personal": default.personal,
            **shelf.settings.thinning,
        },
        "recipes": [{"name": name, "about": make_recipe(name).about} for name in recipe_names()],
        "max_upload_bytes": MAX_UPLOAD,
    }


async def _refuse(_: Request, error: Error) -> Response:
    return json_response({"detail": str(error)}, 400)


async def _refuse_fields(_: Request, error: RequestValidationError) -> Response:
    """One sentence, where FastAPI would send all of the request back."""
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"][1:]))
    if field == "k":
        detail = f"k must be a whole number from 1 to {MAX_K:,}."
    elif not field or first["type"] == "json_invalid":
        detail = "The body must be a JSON object, sent as Content-Type: application/json."
    else:
        detail = f"{field}: {first['msg']}."
    return json_response({"detail": detail}, 422)
