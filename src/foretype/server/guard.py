"""What every request passes through: who may ask, and what the browser may do with the answer."""

import logging
import traceback
from functools import lru_cache

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foretype.server import accounts
from foretype.server.settings import Settings, hostname, is_loopback

_EVERY_ADDRESS = ("0.0.0.0", "::")
_FROM_A_PROXY = (b"forwarded", b"x-forwarded-for", b"x-forwarded-host", b"x-real-ip")
_POLICY = b"default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
_API_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_PAGE_HEADERS = [
    (b"cache-control", b"no-cache"),  # so that an upgrade never mixes old and new scripts
    (b"x-content-type-options", b"nosniff"),
    (b"content-security-policy", _POLICY),
]


class Guard:
    """Refuses foreign hosts and origins, and lets `scope["owner"]()` tell who is asking."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app = app
        self.settings = settings
        self.private = settings.private
        self.refusal = lru_cache(64)(self._refusal)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = dict(scope["headers"])
        host, origin = (headers.get(name, b"").decode("latin-1") for name in (b"host", b"origin"))
        if refusal := self.refusal(host.lower(), origin.lower()):
            return await JSONResponse({"detail": refusal}, 403)(scope, receive, send)
        direct = self.private and headers.keys().isdisjoint(_FROM_A_PROXY)
        scope["owner"] = lambda: direct and accounts.is_ours(scope)
        added = _API_HEADERS if scope["path"].startswith("/api/") else _PAGE_HEADERS
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = [*message.get("headers", ()), *added]
            await send(message)

        try:
            await self.app(scope, receive, send_with_headers)
        except Exception as error:
            # An exception's message may quote typed text, so only its place is logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            logging.getLogger("uvicorn.error").error("%s\n%s", type(error).__name__, place)
            if not started:
                detail = "Foretype failed. Its terminal says where."
                await JSONResponse({"detail": detail}, 500)(scope, receive, send)

    def _refusal(self, host: str, origin: str) -> str | None:
        # Checking the host stops a site that points its own name at 127.0.0.1 (DNS rebinding).
        name, ours, origins = hostname(f"//{host}"), self.settings.host, self.settings.origins
        names = {ours.lower(), *map(hostname, origins)} - {""}
        if not (is_loopback(name) or name in names or ours in _EVERY_ADDRESS):
            return "This server doesn't answer to that Host. See --host and --allow-origin."
        if origin and origin.partition("://")[2] != host and {origin, "*"}.isdisjoint(origins):
            return "This server doesn't answer pages of that Origin. See --allow-origin."
        return None
