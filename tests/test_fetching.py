"""The first run of a recipe with a network, against a hub of our own."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from running import salbow
from salbow.configuration import Config


@pytest.fixture
def hub(tmp_path):
    """The environment of a user with an empty cache, and the requests. For all but ours/tiny, it hangs up."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            if "/tiny/" not in self.path:
                return None
            body = bytes(2_000_000) if self.path.endswith("safetensors") else b"{}"
            self.send_response(200)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD() or b"")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    ours = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    there = {"HF_HOME": str(tmp_path / "hub"), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
    yield ours | there | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}, asked
    server.shutdown()
    server.server_close()


def test_the_first_run_says_what_it_fetches(hub, make_photos, tmp_path):
    command = ["train", make_photos(tmp_path / "photos", count=2, split=False), "--out", tmp_path / "run"]
    said = salbow(*command, "--set", "network=ours/tiny", "--cores", 1, env=hub[0], fails=True).stderr
    assert f"Fetching the network ours/tiny (2 MB) from the Hugging Face hub into {tmp_path}" in said
    assert "Fetching ours/tiny: 100 %" in said and "not a DINOv2 model" in said


def test_with_no_answer_it_stops_at_once_and_names_both_remedies(hub, make_photos, tmp_path):
    command = ["train", make_photos(tmp_path / "photos", count=2, split=False), "--out", tmp_path / "run"]
    said = salbow(*command, "--cores", 1, env=hub[0], fails=True).stderr
    assert "--set network=FOLDER" in said and "--recipe classic" in said
    assert len([path for path in hub[1] if "dinov2" in path]) == 1
    assert not list(tmp_path.glob("run/artifacts/pictures/*/*.h5"))


def test_experiments_that_need_no_weights_run_without_them(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("salbow.configuration.present", lambda name, _: name == "scene15")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    names = Config().runnable()
    assert {"demo", "scene15-recipes"} <= set(names) and "scene15-pretrained" not in names
    assert "Not run: scene15-pretrained" in capsys.readouterr().err
