"""Writes matrices, and finds the processes that a run left behind."""

import json
import time
from pathlib import Path

import pytest


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Sweep:
    """Cases default to a quick mock. JSON is YAML, so a matrix is written as that."""

    def __init__(self, folder):
        self.folder = folder

    def matrix(self, *cases):
        defaults = {"backend": "mock", "isl": 16, "osl": 8, "concurrency": 2, "benchmark": {"request_count": 4}}
        named = [{"name": f"case{number}"} | case for number, case in enumerate(cases, 1)]
        path = self.folder / "matrix.yaml"
        path.write_text(json.dumps({"defaults": defaults, "models": {"m": {"suites": {"s": named}}}}, indent=1))
        return path

    def processes(self):
        """All that wattmark starts inherits its working folder, whatever its name, parent or session."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cwd").readlink() == self.folder:
                    found.append((process / "cmdline").read_text())
            except OSError:
                continue
        return found

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("wattmark-logs/*/server.log"))


@pytest.fixture
def sweep(wattmark):
    return Sweep(wattmark.folder.resolve())
