"""A real llama-server with a generated tiny model: a prompt token is a byte, plus 1 (chat adds 50 more)."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wattmark"


@dataclass(frozen=True)
class LlamaServer:
    url: str
    model: str
    slots: int
    context_tokens: int  # Of one slot: prompt and reply together.


def free_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]


def is_healthy(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def serving(program, model, log, slots, context_tokens):
    port = free_port()
    command = [program, "--model", model, "--alias", "tiny", "--host", "127.0.0.1", "--port", port, "--threads", 1]
    command += ["--ctx-size", slots * context_tokens, "--parallel", slots, "--metrics", "--cache-ram", 0]
    with log.open("w") as output, subprocess.Popen(list(map(str, command)), stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 60
            while not is_healthy(port):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield LlamaServer(f"http://127.0.0.1:{port}", "tiny", slots, context_tokens)
        finally:
            server.kill()


@pytest.fixture(scope="session")
def llama_program():
    """The path of llama-server. CI must have one; elsewhere its absence is a visible skip."""
    named = os.environ.get("WATTMARK_LLAMA_SERVER")
    found = shutil.which(named or "llama-server") or (not named and shutil.which(CACHE / "llama/bin/llama-server"))
    if found:
        return Path(found)
    absent = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
    return absent("llama-server is not on PATH, in WATTMARK_LLAMA_SERVER or in the cache folder")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    subprocess.run([sys.executable, "-B", ROOT / "scripts/models/tiny.py", path], check=True)
    return path


@pytest.fixture
def start_llama_server(llama_program, tiny_model, tmp_path):
    """Starts a fresh server of any size, which ends with the test."""
    with ExitStack() as servers:

        def start(slots=4, context_tokens=2048):
            log = tmp_path / "llama-server.log"
            return servers.enter_context(serving(llama_program, tiny_model, log, slots, context_tokens))

        yield start


@pytest.fixture
def llama_server(start_llama_server):
    return start_llama_server()
