"""Writes matrices, and finds the processes that a run left behind."""

import json
import time
from itertools import pairwise
from pathlib import Path

import pytest


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def flag(role, name):
    """The value that counts, which is the last; None without the flag."""
    values = [value for word, value in pairwise(role["argv"]) if word == name]
    return values[-1] if values else None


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
        return list(self.commands_by_pid().values())

    def commands_by_pid(self):
        """All that wattmark starts inherits its working folder, whatever its name, parent or session."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cwd").readlink() == self.folder:
                    found[int(process.name)] = (process / "cmdline").read_text()
            except OSError:
                continue
        return found

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("wattmark-logs/*/*.log"))


def until_the_client_keeps_up(run, folder):
    """A busy machine rightly makes a point invalid, and these tests are not about that. Such a run is undone."""

    def patiently(*args, status=0, **options):
        for _ in range(8):
            stores = {path: path.read_bytes() for path in folder.glob("*.db*")}
            done = run(*args, status=None, **options)
            if status is None or "invalid: client_bound" not in done.stderr:
                assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
                return done
            for path in folder.glob("*.db*"):
                path.unlink()
            for path, content in stores.items():
                path.write_bytes(content)
        return pytest.skip("the machine is too busy for the client to keep up")

    return patiently


@pytest.fixture
def sweep(wattmark):
    wattmark.run = until_the_client_keeps_up(wattmark.run, wattmark.folder)
    return Sweep(wattmark.folder.resolve())
