"""`foretype serve` as a process: starting, stopping, workers, fuzzing and a proxy."""

import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from concurrent.futures import Future
from pathlib import Path

import httpx2
import psutil
import pytest
from playwright.sync_api import expect

from foretype.server import running

WEB_DOCS = Path(__file__).parents[2] / "docs" / "web.md"


def refusal(*arguments):
    command = [sys.executable, "-m", "foretype", "serve", "--no-browser", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_port_in_use_gets_a_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("--port", taken.getsockname()[1])


def test_a_missing_model_gets_a_clear_message(tmp_path):
    assert "no.foretype" in refusal(tmp_path / "no.foretype", "--port", 0, "--workers", 2)


def test_the_browser_opens_only_where_there_is_a_screen(monkeypatch):
    opened = Future()
    monkeypatch.setattr(webbrowser, "open", opened.set_result)
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    running.open_browser("with no screen")
    monkeypatch.setenv("DISPLAY", ":0")
    running.open_browser("with one")
    assert opened.result(30) == "with one"


@pytest.mark.parametrize(("workers", "stop"), [(1, signal.SIGTERM), (2, signal.SIGINT)])
def test_workers_map_one_model_and_leave_nothing_behind(serving, garden_models, workers, stop):
    with serving(garden_models[0], "--workers", workers) as server:
        for body in ({"text": "my secret"}, {"text": "my secret", "k": 0}):
            assert httpx2.post(server.url + "api/suggest", json=body, timeout=60).status_code < 500
        parent = psutil.Process(server.process.pid)

        def mappers():
            answering = parent.children() if workers > 1 else [parent]
            maps = [part for process in answering for part in process.memory_maps()]
            return sum(part.path == str(garden_models[0]) for part in maps)

        deadline = time.monotonic() + 60
        while mappers() < workers and time.monotonic() < deadline:
            time.sleep(0.1)
        assert mappers() == workers
        parent.send_signal(stop)
        printed = server.process.stdout.read() + (server.home / "log").read_text()
    assert "secret" not in printed
    assert "Traceback" not in printed
    assert not list((server.home / "tmp").iterdir())


def test_schemathesis_finds_no_5xx_and_no_undocumented_answer(site, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", site.url + "openapi.json"]
    command += ["--url", site.url, "--checks", checks, "--max-examples", "40", "--seed", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx on PATH")
def test_the_documented_nginx_steps_serve_the_page_under_a_prefix(serving, visit, tmp_path):
    docs = WEB_DOCS.read_text(encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as free:
        outside = f"127.0.0.1:{free.getsockname()[1]}"
    flags = re.search(r"^foretype serve (--public .*)$", docs, re.MULTILINE)[1]
    with serving(*flags.replace("https://example.org", f"http://{outside}").split()) as server:
        locations = re.search(r"```nginx\n(.*?)```", docs, re.DOTALL)[1]
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (tmp_path / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;"
            + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
            + f"server {{ listen {outside};"
            + locations.replace("http://127.0.0.1:8000/", server.url)
            + "} }"
        )
        command = ["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
        with subprocess.Popen(command) as nginx:
            try:
                while not (tmp_path / "nginx.pid").exists():
                    assert nginx.poll() is None
                    time.sleep(0.05)
                writer = visit(f"http://{outside}/foretype")
                writer.type("See you tomo", "tomorrow")
                expect(writer.page.get_by_role("link", name="Your text")).to_have_count(0)
                assert httpx2.post(f"http://{outside}/foretype/api/train").status_code == 403
                writer.page.get_by_role("link", name="HTTP API").click()
                expect(writer.page.locator("form").first).to_contain_text("/api/suggest")
            finally:
                nginx.terminate()
