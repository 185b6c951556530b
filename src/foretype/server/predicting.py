"""The public API: suggest, predict, rank, health and models."""

import json
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool

from foretype.predictor.predictor import Predictor, Suggestion
from foretype.server import schemas
from foretype.server.shelf import Shelf
from foretype.text.tokeniser import is_unspaced

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    400: {"model": schemas.Problem, "description": "The request can't be met"},
    403: {"model": schemas.Problem, "description": "Not allowed on this server"},
    404: {"model": schemas.Problem, "description": "No such model"},
    413: {"description": f"The body is over {schemas.MAX_BODY:,} bytes"},
    422: {"model": schemas.Problem, "description": "A field is missing or out of range"},
}
_QUICK = 50  # words: an answer up to this long takes less time than a change of threads

router = APIRouter(prefix="/api")


@router.post("/suggest", response_model=schemas.Suggestions, responses=_PROBLEMS)
async def suggest(asked: schemas.SuggestRequest, request: Request) -> Response:
    """As someone types: finish the word that is begun, or else offer the next."""

    def offer(predictor: Predictor, text: str) -> dict[str, Any]:
        found = {"suggestions": _placed(text, predictor.suggest(text, asked.k))}
        if not asked.phrase:
            return found
        phrase = predictor.phrase(text)
        return found | {"phrase": phrase and _placed(text, [phrase])[0]}

    def answer(predictor: Predictor) -> dict[str, Any]:
        predictor = _adjusted(predictor, asked, request)
        found = offer(predictor, asked.text)
        if asked.ahead:
            found["ahead"] = {key: offer(predictor, asked.text + key) for key in asked.ahead}
        return found

    if asked.ahead:
        _check_ahead(asked, request)
    return await _respond(request, asked, answer, (asked.k or 1) * (1 + len(asked.ahead)))


@router.post("/predict", response_model=schemas.Predictions, responses=_PROBLEMS)
async def predict(asked: schemas.PredictRequest, request: Request) -> Response:
    """The word after a finished phrase, whether or not a space ends it."""

    def answer(predictor: Predictor) -> dict[str, Any]:
        found = _adjusted(predictor, asked, request).predict(asked.text, asked.k)
        return _explained(predictor, asked.text, found)

    return await _respond(request, asked, answer, asked.k or 0)


@router.post("/rank", response_model=schemas.Predictions, responses=_PROBLEMS)
async def rank(asked: schemas.RankRequest, request: Request) -> Response:
    """The given words, with the likeliest to follow the text first."""

    def answer(predictor: Predictor) -> dict[str, Any]:
        return _explained(predictor, asked.text, predictor.rank(asked.text, asked.candidates))

    return await _respond(request, asked, answer, len(asked.candidates))


@router.get("/health")
async def health() -> schemas.Health:
    """Answers once the models are loaded and warm."""
    return schemas.Health()


@router.get("/models")
def models(request: Request) -> schemas.Models:
    """The served models. The first is the default."""
    shelf: Shelf = request.app.state.shelf
    return schemas.Models(models=shelf.describe(request.scope["owner"]()))


def json_response(content: object, status: int = 200) -> Response:
    """Escapes all but ASCII, so that a lone surrogate in a request can be sent back."""
    return Response(json.dumps(content, separators=(",", ":")), status, None, "application/json")


async def _respond(
    request: Request, asked: schemas.Question, answer: Callable[[Predictor], object], words: int
) -> Response:
    shelf: Shelf = request.app.state.shelf
    choice = shelf.choose(asked.model, asked.neural, asked.personal, request.scope["owner"])
    predictor = shelf.opened.get(choice)
    may_wait = choice.neural or choice.personal  # for a forward pass, or for the store's lock
    if predictor and not may_wait and words <= _QUICK:
        return json_response(answer(predictor))
    return json_response(await run_in_threadpool(lambda: answer(shelf.open(choice))))


def _check_ahead(asked: schemas.SuggestRequest, request: Request) -> None:
    """`ahead` multiplies the work, so it is only for work that is small."""
    shelf: Shelf = request.app.state.shelf
    if (
        len(asked.ahead) > schemas.MAX_AHEAD
        or len(asked.text) > schemas.MAX_TEXT_AHEAD
        or (asked.k or 0) > _QUICK
        or shelf.choose(asked.model, asked.neural, asked.personal, request.scope["owner"]).neural
    ):
        raise HTTPException(
            422,
            f"ahead takes up to {schemas.MAX_AHEAD} characters, with a text of up to "
            f"{schemas.MAX_TEXT_AHEAD:,}, a k of up to {_QUICK}, and no neural model.",
        )


def _adjusted(predictor: Predictor, asked: schemas.PredictRequest, request: Request) -> Predictor:
    if asked.min_probability is None and asked.repeat is None:
        return predictor
    given = asked.model_dump(include={"min_probability", "repeat"}, exclude_none=True)
    return predictor.adjusted(**request.app.state.shelf.settings.thinning | given)


def _placed(text: str, found: list[Suggestion]) -> list[dict[str, Any]]:
    units = {
        start: len(text[:start].encode("utf-16-le", "surrogatepass")) // 2
        for start in {one.start for one in found}
    }
    return [
        dict(one._asdict(), start_utf16=units[one.start], space=not is_unspaced(one.word))
        for one in found
    ]


def _explained(predictor: Predictor, text: str, found: list[Suggestion]) -> dict[str, Any]:
    finished, placed = text + " ", _placed(text, found)
    for fields, one in zip(placed, found, strict=True):
        fields["ngram"] = predictor.matched(finished, one)
    return {"suggestions": placed}
