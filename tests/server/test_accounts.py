import os
import socket
import sys

import httpx2
import pytest

NOBODY = 65534


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root, on Linux")
def test_another_account_gets_suggestions_but_not_the_personal_store(site):
    def status(account, path, body):
        os.seteuid(account)  # a socket belongs to whoever made it
        try:
            connection = socket.create_connection(("127.0.0.1", httpx2.URL(site.url).port))
        finally:
            os.seteuid(0)
        head = f"POST /api/{path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json"
        with connection:
            connection.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            return int(connection.recv(100).split()[1])

    personal = '{"text": "a", "personal": true}'
    assert status(NOBODY, "suggest", '{"text": "a"}') == status(0, "suggest", personal) == 200
    assert status(NOBODY, "suggest", personal) == status(NOBODY, "words", "{}") == 403
