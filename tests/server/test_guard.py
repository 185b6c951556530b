"""Who may ask. The app runs in this process: no request here leaves it."""

import pytest

import foretype
from foretype.server.settings import Settings, parse_origin

SITE = "https://example.org"
SHARED = [{"host": "0.0.0.0"}, {"public": True}, {"origins": (SITE,)}, {"origins": ("*",)}]
PRIVATE_ROUTES = ["train", "neural", "learn", "words", "words/block", "shortcuts", "jobs/1/stop"]


@pytest.mark.parametrize(
    ("settings", "headers", "status"),
    [
        ({}, {"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({}, {"Host": "[::1]:8000"}, 200),
        ({}, {"Host": "example.org", "Origin": "http://example.org"}, 403),
        ({}, {"Host": "127.0.0.1.example.org"}, 403),
        ({}, {"Host": "[::1"}, 403),
        ({}, {"Origin": SITE}, 403),
        ({}, {"Origin": "http://127.0.0.1:9000"}, 403),
        ({}, {"Origin": "null"}, 403),
        ({"origins": (SITE,)}, {"Host": "example.org", "Origin": SITE}, 200),
        ({"origins": (SITE,)}, {"Origin": SITE + ".example.com"}, 403),
        ({"origins": ("*",)}, {"Origin": SITE}, 200),
        ({"host": "desk.example"}, {"Host": "desk.example:8000"}, 200),
        ({"host": "0.0.0.0"}, {"Host": "desk.example", "Origin": "http://desk.example"}, 200),
        ({"host": "0.0.0.0"}, {"Host": "desk.example", "Origin": SITE}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused_unless_allowed(
    make_client, settings, headers, status
):
    response = make_client(**settings).post("/api/suggest", json={"text": "a"}, headers=headers)
    assert response.status_code == status


@pytest.mark.parametrize("settings", SHARED)
def test_a_shared_server_neither_trains_nor_learns(make_client, settings, tmp_path):
    client = make_client(**settings)
    for route in PRIVATE_ROUTES:
        assert client.post(f"/api/{route}", json={"text": "I met Zorblat. "}).status_code == 403
    for layer in ("personal", "neural"):
        assert client.post("/api/suggest", json={"text": "a", layer: True}).status_code == 403
    assert not client.get("/api/features").json()["private"]
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("settings", SHARED)
def test_a_shared_server_refuses_a_personal_store(settings, tmp_path):
    with pytest.raises(foretype.Error, match="--personal"):
        Settings(tmp_path, loading={"personal": True}, **settings)


def test_a_proxy_does_not_pass_on_the_owners_words(make_client, tmp_path):
    client = make_client(loading={"personal": tmp_path / "me.db"})
    client.post("/api/words/add", json={"word": "Zorblat"})
    proxied = {"X-Forwarded-For": "127.0.0.1"}
    assert "Zorblat" in client.post("/api/suggest", json={"text": "Zorb"}).text
    assert "Zorblat" not in client.post("/api/suggest", json={"text": "Zorb"}, headers=proxied).text
    assert client.post("/api/words", json={}, headers=proxied).status_code == 403


def test_an_origin_may_be_given_as_a_pages_address():
    assert parse_origin("HTTPS://Example.org:443/foretype/") == SITE
    with pytest.raises(foretype.Error, match="such as https://"):
        parse_origin("example.org")
