"""Starts, watches and ends the soak's own processes."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

PATIENCE_S = 60


@dataclass(frozen=True)
class Reading:
    at_s: float
    memory_kib: int  # Anonymous pages only: those of the binary and the store come and go with the kernel's cache.
    descriptors: int


class Programs(ExitStack):
    """Whatever it started is killed on leaving."""

    def __init__(self, binary: Path, folder: Path) -> None:
        super().__init__()
        self.binary, self.folder = binary, folder
        self.started: list[subprocess.Popen[str]] = []
        self.callback(self.kill_all)  # Last of all, when no thread can start another.

    def kill_all(self) -> None:
        for process in self.started:
            with process:
                process.kill()

    def start(self, name: str, *arguments: object) -> subprocess.Popen[str]:
        env = {key: value for key, value in os.environ.items() if key not in ("OPENAI_API_KEY", "GITHUB_STEP_SUMMARY")}
        with (self.folder / f"{name}.log").open("a") as log:
            command = [str(self.binary), *map(str, arguments)]
            process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True)
        self.started.append(process)
        return process

    def listen(self, name: str, *arguments: object) -> tuple[subprocess.Popen[str], str]:
        process = self.start(name, *arguments)
        assert process.stdout is not None
        line = process.stdout.readline()
        if "http://" not in line:
            raise RuntimeError(f"{name} did not start:\n{(self.folder / f'{name}.log').read_text()[-2000:]}")
        return process, line.split()[-1].rstrip("/")

    def reserve_port(self) -> int:
        """Bound but not listening: a worker can take it again and again, and no other program is given it meanwhile."""
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return int(holder.getsockname()[1])


def ask(url: str, method: str = "GET", body: object = None) -> tuple[int, str]:
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc, timeout=PATIENCE_S)) as connection:
        connection.request(method, parts.path, None if body is None else json.dumps(body))
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def ask_json(url: str, method: str = "GET", body: object = None) -> Any:
    status, text = ask(url, method, body)
    if status >= 300:
        raise RuntimeError(f"{method} {url} gave {status}: {text[:500]}")
    return json.loads(text)


def comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def count_sockets(pid: int) -> int:
    count = 0
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += os.readlink(descriptor).startswith("socket:")
    return count


def read_process(pid: int, at_s: float) -> Reading | None:
    """None once it has ended."""
    try:
        descriptors = len(os.listdir(f"/proc/{pid}/fd"))
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except OSError:
        return None
    return next((Reading(at_s, int(line.split()[1]), descriptors) for line in lines if line[:8] == "RssAnon:"), None)
