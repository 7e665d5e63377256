"""Tokenizers by hub name, against a hub on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

TOKENIZER = json.dumps({"model": {"type": "BPE", "vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]}}).encode()
ANSWER = [{"ids": [2, 0], "text": "ab a"}]
PATH = "/acme/model/resolve/main/tokenizer.json"


class Hub(ThreadingHTTPServer):
    """`replies` maps a path to its status, headers and body; `seen` lists each path with its Authorization."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = {PATH: (200, {}, TOKENIZER)}
        self.seen = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        status, headers, body = self.server.replies.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with Hub() as server:
        yield server


@pytest.fixture
def load(tokenize, hub, tmp_path):
    def run(name="acme/model", status=0, **env):
        return tokenize(name, ["aba"], status, {"HOME": str(tmp_path), "HF_ENDPOINT": hub.url + "/"} | env)

    return run


def test_it_is_downloaded_once_and_then_works_offline(load, hub):
    assert "HF_HUB_OFFLINE" in load(status=2, HF_HUB_OFFLINE="1")
    assert hub.seen == []
    assert load() == load() == load(HF_HUB_OFFLINE="1") == ANSWER
    assert hub.seen == [(PATH, None)]


def test_a_revision_is_cached_apart(load, hub):
    hub.replies[PATH.replace("main", "v2")] = (200, {}, TOKENIZER.replace(b'"a b"', b""))
    assert load() == ANSWER
    assert load("acme/model@v2")[0]["ids"] == [0, 1, 0]


@pytest.mark.parametrize(
    ("variable", "below"), [("HOME", ".cache/huggingface/hub"), ("HF_HOME", "hub"), ("HF_HUB_CACHE", "")]
)
def test_hugging_faces_own_cache_is_used(load, hub, tmp_path, variable, below):
    model = tmp_path / "elsewhere" / below / "models--acme--model"
    for name, content in {"refs/main": b"0123abc", "snapshots/0123abc/tokenizer.json": TOKENIZER}.items():
        (model / name).parent.mkdir(parents=True)
        (model / name).write_bytes(content)
    assert load(**{variable: str(tmp_path / "elsewhere")}) == ANSWER
    assert hub.seen == []


def test_the_token_follows_a_redirect_only_within_the_hub(load, hub):
    with Hub() as storage:
        hub.replies = {
            PATH: (307, {"Location": "/moved"}, b"moved"),
            "/moved": (302, {"Location": storage.url + PATH}, b""),
        }
        assert load(HF_TOKEN="hf_secret\n") == ANSWER
    assert hub.seen == [(PATH, "Bearer hf_secret"), ("/moved", "Bearer hf_secret")]
    assert storage.seen == [(PATH, None)]


def test_a_token_cannot_add_a_header(load, hub):
    message = load(status=2, HF_TOKEN="hf_secret\r\nX-Other: 1")
    assert "HF_TOKEN" in message and "hf_secret" not in message
    assert hub.seen == []


def test_a_redirect_cannot_read_a_local_file(load, hub, tmp_path):
    (tmp_path / "local.json").write_bytes(TOKENIZER)
    hub.replies[PATH] = (302, {"Location": f"file://{tmp_path}/local.json"}, b"")
    assert "cannot download" in load(status=2)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {}, b""), "HF_TOKEN"),
        ((404, {}, b""), "HTTP 404"),
        ((503, {}, b""), "HTTP 503"),
        ((200, {}, b"<html>Sign in to this network</html>"), "<html>"),
        ((200, {"Content-Length": 9999}, TOKENIZER), "cannot download"),
        ((200, {"Content-Length": 2**40}, b""), "larger than 256 MiB"),
        ((302, {"Location": PATH}, b""), "redirects"),
    ],
)
def test_a_failed_download_names_its_cause_and_is_not_cached(load, hub, reply, cause):
    good = hub.replies[PATH]
    hub.replies[PATH] = reply
    message = load(status=2, HF_ENDPOINT=hub.url.replace("//", "//user:password@"))
    assert cause in message and "password" not in message
    hub.replies[PATH] = good
    assert load() == ANSWER


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(load, tmp_path):
    (tmp_path / "file").touch()
    assert load(XDG_CACHE_HOME=str(tmp_path / "file")) == ANSWER


@pytest.mark.parametrize("name", ["./acme", "acme/tokenizer.json", "a/b/c", "acme/..", "acme/model?x", "acme/m@", ""])
def test_what_is_no_hub_name_is_not_sent_there(load, hub, name):
    assert "No such file" in load(name, status=2)
    assert hub.seen == []
