"""Listening on a port, and running the app there in one process or several."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from foretype.errors import Error
from foretype.server.app import create_app
from foretype.server.settings import Settings

_UVICORN: dict[str, Any] = {
    "access_log": False,
    "log_level": "warning",
    "server_header": False,
    "proxy_headers": False,  # nothing here depends on the visitor's address
    "ws": "none",
    "timeout_keep_alive": 120,  # a typist's pause should not cost a new connection
    "timeout_graceful_shutdown": 3,
    "timeout_worker_healthcheck": 60,  # loading a model can hold a worker for seconds
}


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        if os.name == "posix":  # on Windows this would let two servers share a port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen()
    except (OSError, TypeError) as error:  # TypeError: a name that can't be a host's
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Error(
                f"Port {port} is already in use. Stop what is using it, or choose another "
                "with --port (0 takes any free one)."
            ) from error
        why = getattr(error, "strerror", error)
        raise Error(f"Can't listen on {host}, port {port}: {why}.") from error
    return listener


def address(host: str, listener: socket.socket) -> str:
    """Where a browser on this computer finds the page."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"


def open_browser(url: str) -> None:
    """Only where there is a screen: otherwise a text browser would take over the terminal."""
    if sys.platform in ("darwin", "win32"):
        has_screen = "SSH_CONNECTION" not in os.environ
    else:
        has_screen = bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    if has_screen:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until Ctrl-C."""
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, **_UVICORN)).run([listener])


def run_workers(settings: Settings, listener: socket.socket, workers: int) -> None:
    """The same in several processes. Each maps the model files, so they share that memory."""
    factory = partial(create_app, settings)
    Multiprocess(
        uvicorn.Config(factory, factory=True, workers=workers, **_UVICORN), [listener]
    ).run()
