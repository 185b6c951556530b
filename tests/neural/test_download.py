"""Downloads, from a stand-in for Hugging Face on this machine."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import foretype
from foretype.neural import status
from foretype.neural.store import locate, prepare


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """Serves each of `tiny`'s folders as `someone/FOLDER`, and lists the paths asked for."""
    from huggingface_hub import constants

    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            _, _, model, *_, name = self.path.split("/")
            path = tmp_path / model / name
            body = path.read_bytes() if path.exists() else b""
            self.send_response(200 if path.exists() else 404)
            if not path.exists():
                missing = "Entry" if path.parent.exists() else "Repo"
                self.send_header("X-Error-Code", f"{missing}NotFound")
            self.send_header("X-Repo-Commit", "c" * 40)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield asked
        server.shutdown()


def fetch(name):
    seen = []
    prepare(locate(name), lambda stage, done: seen.append((stage.split()[0], done)))
    return seen


@pytest.mark.parametrize("files", [1, 2])
def test_first_use_downloads_with_progress_and_later_ones_ask_nothing(hub, tiny, files, capfd):
    folder = tiny(files)
    (folder / "modelling.py").write_text("raise SystemExit")
    name = f"someone/{folder.name}"
    assert not status(name).ready
    assert not hub
    seen = fetch(name)
    assert seen[0] == ("Downloading", 0)
    assert seen.count(("Downloading", 1)) > files
    assert seen[-1] == ("Converting", 1)
    assert all(path.endswith((".json", ".safetensors")) for path in hub)
    assert capfd.readouterr() == ("", "")
    hub.clear()
    assert status(name).ready
    assert fetch(name) == hub == []


def test_an_unsupported_model_is_refused_before_its_weights_are_fetched(hub, tiny):
    with pytest.raises(foretype.Error, match="Choose a Llama"):
        fetch(f"someone/{tiny(model_type='bert').name}")
    assert all(path.endswith("config.json") for path in hub)


def test_a_model_without_safetensors_is_refused(hub, tiny):
    folder = tiny()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(foretype.Error, match=r"has no model\.safetensors"):
        fetch(f"someone/{folder.name}")


def test_a_misspelt_name_says_so(hub):
    with pytest.raises(foretype.Error, match="Check its spelling"):
        fetch("someone/nothing")


def test_with_no_network_the_command_says_what_to_do(tiny, command, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = command("predict", "hello", "--neural", env=offline)
    assert done.returncode
    assert "connection" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("module", "library", "switch"),
    [
        ("network", "onnxruntime", "ORT_DISABLE_TELEMETRY"),
        ("download", "huggingface_hub", "HF_HUB_DISABLE_TELEMETRY"),
    ],
)
def test_telemetry_is_off_before_a_library_starts(module, library, switch):
    code = f"""
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "{library}":
        print(os.environ.get("{switch}"), flush=True)
        os._exit(0)
os.environ.pop("{switch}", None)
sys.addaudithook(watch)
import foretype.neural.{module}
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "1"
