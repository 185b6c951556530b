"""What a server was started with, and who may therefore use it."""

import ipaddress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from foretype.errors import Error


@dataclass(frozen=True)
class Settings:
    """Each worker process builds its app from these."""

    folder: Path  # for the work of jobs; it lasts as long as the server
    models: tuple[Path, ...] = ()  # none: built-in English
    loading: dict[str, Any] = field(default_factory=dict)  # keywords of `foretype.load`
    host: str = "127.0.0.1"
    origins: tuple[str, ...] = ()  # other sites whose pages may call, as `parse_origin` gives them
    public: bool = False

    def __post_init__(self) -> None:
        if self.loading.get("personal") and not self.private:
            raise Error(
                "--personal would show your words to everyone who can reach this server. "
                "Use it on loopback only, without --public or another site's --allow-origin."
            )

    @property
    def thinning(self) -> dict[str, Any]:
        """The keywords of `Predictor.adjusted`, for a request that gives none."""
        defaults = {"min_probability": 0, "repeat": True}
        return {name: self.loading.get(name, value) for name, value in defaults.items()}

    @property
    def private(self) -> bool:
        """Whether only this computer's user can reach the server, and so may train and teach it.

        A proxy's visitors arrive by loopback too, but their browsers are refused until the
        proxy's site is an allowed origin.
        """
        hosts = [self.host, *map(hostname, self.origins)]
        return not self.public and all(map(is_loopback, hosts))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def hostname(url: str) -> str:
    """The host in `url`, in lower case; empty if it has none."""
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def parse_origin(text: str) -> str:
    """A site's address as a browser's Origin header gives it: no path, and no default port."""
    if text in ("*", "null"):
        return text
    if not hostname(text) or not text.lower().startswith(("http://", "https://")):
        raise Error(f"--allow-origin takes a site such as https://example.org, or *, not {text!r}.")
    scheme, site, *_ = urlsplit(text.lower())
    return f"{scheme}://{site.removesuffix(':80' if scheme == 'http' else ':443')}"
