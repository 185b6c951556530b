"""Which account is at the other end of a loopback connection. Any account can reach the port."""

import functools
import os
from pathlib import Path

from starlette.types import Scope

_TABLES = Path("/proc/net/tcp"), Path("/proc/net/tcp6")  # Linux's; see proc_net(5)
_ESTABLISHED = "01"


def is_ours(scope: Scope) -> bool:
    """Whether the caller is our own account, or root; True where the system doesn't say."""
    # uvicorn makes one tuple for each connection: its identity tells a port's users apart.
    client = scope["client"]
    return _ours(id(client), client, scope["server"][1])


@functools.lru_cache(256)  # reading the tables takes milliseconds
def _ours(identity: int, client: tuple[str, int], port: int) -> bool:
    lines = [
        line for path in _TABLES if path.exists() for line in path.read_text().splitlines()[1:]
    ]
    ends = f":{client[1]:04X}", f":{port:04X}"
    accounts = {
        int(row[7])
        for row in map(str.split, lines)
        if (row[1][-5:], row[2][-5:]) == ends and row[3] == _ESTABLISHED
    }
    return not lines or (bool(accounts) and accounts <= {0, os.geteuid()})
