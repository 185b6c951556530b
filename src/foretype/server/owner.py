"""Routes that are only for the user of the computer that the server runs on."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute

from foretype.server.shelf import Shelf


class _OwnerRoute(APIRoute):
    """Not a dependency, since FastAPI would take in a whole upload before it ran one."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_for_owner(request: Request) -> Response:
            if not request.scope["owner"]():
                raise HTTPException(
                    403, "Training and learning are off on a shared server, and for other accounts."
                )
            return await handle(request)

        return handle_for_owner


def owner_router() -> APIRouter:
    """Its routes serve the page, and are no part of the documented API."""
    return APIRouter(prefix="/api", route_class=_OwnerRoute, include_in_schema=False)


async def _shelf(request: Request) -> Any:
    return request.app.state.shelf


TheShelf = Annotated[Shelf, Depends(_shelf)]
