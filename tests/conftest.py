"""Fixtures that run the real binary. WATTMARK names it; the default is the release build."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("WATTMARK", ROOT / "build/release/wattmark")).resolve()
AMBIENT = {"http_proxy", "https_proxy", "no_proxy", "openai_api_key", "github_step_summary"}

pytest_plugins = [path.stem for path in sorted((ROOT / "tests/e2e").glob("rig_*.py"))]
pytest.register_assert_rewrite(*pytest_plugins)  # One may import another before its turn.


class Wattmark:
    """Runs the binary in the test's own folder, so the default store lands there."""

    def __init__(self, folder):
        self.folder = folder
        self.binary = BINARY
        self.env = {name: value for name, value in os.environ.items() if name.lower() not in AMBIENT}
        self.started = []

    def run(self, *args, status=0, env=None, timeout=120, **options):
        done = subprocess.run(
            [BINARY, *map(str, args)],
            cwd=self.folder,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
            **options,
        )
        assert status is None or done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def start(self, *args, **options):
        options = {"stdout": subprocess.PIPE, "text": True, "env": self.env} | options
        process = subprocess.Popen([BINARY, *map(str, args)], cwd=self.folder, **options)
        self.started.append(process)
        return process

    def listen(self, command, *args):
        """Starts `mock` or `serve` on a free port and returns its URL, the last word of its first line."""
        line = self.start(command, "--port", 0, *args).stdout.readline()
        assert "http://" in line, f"{command} did not start"
        return line.split()[-1].rstrip("/")

    def mock(self, *args):
        return self.listen("mock", *args)


@pytest.fixture
def wattmark(tmp_path):
    program = Wattmark(tmp_path)
    yield program
    for process in program.started:
        process.terminate()
        process.communicate(timeout=30)


@pytest.fixture
def shared_data():
    """Finds a file of the real data that may lie beside the checkout, or skips the test."""

    def find(name):
        path = ROOT.parent / "shared/data" / name
        if not path.exists():
            pytest.skip(f"conformance data is not beside the checkout: {name}")
        return path

    return find
