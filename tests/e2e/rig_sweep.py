"""Writes matrices, and finds the processes that a run left behind."""

import json
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest

QUICK = {"server": {"common_args": {"ttft_ms": 1, "itl_ms": 1}}}
SCORED = {"run_eval": True, "accuracy": {"max_gen_toks": 2}}
AWKWARD = "a 'b' \"c\" $(touch expanded) `d` $HOME \\ * ; #\n e "


def wait_until(condition, what="the condition", seconds=60):
    """Returns what the condition gave."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.005)
    return value


def flag(role, name):
    """The value that counts, which is the last; None without the flag."""
    values = [value for word, value in pairwise(role["argv"]) if word == name]
    return values[-1] if values else None


def recording_server(wattmark, *words):
    """A case whose workers tell `seen_by_servers` what they were started with."""
    program = [sys.executable, "-IS", Path(__file__).with_name("recording_server.py")]
    command = [*program, wattmark.folder / "seen.jsonl", wattmark.binary, "${ROLE}", "${PORT}", *words]
    return {"backend": "own", "server": {"command": list(map(str, command))}}


def seen_by_servers(sweep):
    return [json.loads(line) for line in (sweep.folder / "seen.jsonl").read_text().splitlines()]


def gated_server(wattmark, at_start=None):
    """A case whose workers add a line to `starts`, then wait for a file `gate`: always, or at one start only."""
    wait = 'touch "at-gate-$2"; until [ -e gate ]; do sleep 0.05; done'
    if at_start:
        wait = f'if [ "$(wc -l <starts)" = {at_start} ]; then {wait}; fi'
    script = f'echo >>starts; {wait}; exec "$0" mock --port "$1" --role "$2" --ttft-ms 1 --itl-ms 1'
    return {"server": {"command": ["sh", "-c", script, str(wattmark.binary), "${PORT}", "${ROLE}"]}}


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

    def weka_trace(self):
        turns = [
            {"t": turn / 100, "type": "n", "model": "m", "in": 64 * turn, "out": 4, "hash_ids": list(range(turn))}
            for turn in range(2, 22)
        ]
        path = self.folder / "trace.json"
        trace = {"id": "t", "models": ["m"], "block_size": 64, "hash_id_scope": "local", "requests": turns}
        path.write_text(json.dumps(trace))
        return path

    def files_with(self, text):
        return [path for path in self.folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]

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


@pytest.fixture
def single_runs(wattmark, sweep):
    """For tests that count starts or jobs, which a second try would add to."""
    del wattmark.run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except AssertionError:
        if "single_runs" in item.fixturenames:
            report = item.funcargs["wattmark"].run("report", "--json", status=None).stdout
            if '"client_bound": true' in report:
                pytest.skip("the machine is too busy for the client to keep up")
        raise
