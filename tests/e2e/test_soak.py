"""A few seconds of the soak, and that each of its checks can fail."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench"


@pytest.fixture
def checks(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    from soak_run import checks

    return checks


def test_every_request_is_accounted_for_while_workers_are_lost(wattmark, tmp_path, checks):
    command = [BENCH / "soak", "--duration", "3", "--mishap-gap", "0.2", "--out", tmp_path / "soak"]
    done = subprocess.run(command, env=wattmark.env | {"WATTMARK": str(wattmark.binary)}, capture_output=True)
    # Three seconds say nothing of memory, so the exit status is not asserted.
    assert b"| regular |" in done.stdout, done.stderr.decode()
    accounts = json.loads((tmp_path / "soak/results.json").read_text())["accounts"]
    assert {name: checks.account_faults(checks.Account(**it)) for name, it in accounts.items()} == {
        name: [] for name in ("regular", "sglang", "vllm", "atom")
    }
    assert sum(it["workers_lost"] for it in accounts.values()) > 0


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({}, ""),
        ({"stored": {"completed": 8, "failed": 1}}, "the store has"),
        ({"stored_twice": 1}, "stored twice"),
        ({"failures": {"cut_off": 1}}, "causes do not add up"),
        ({"router": {"sent": 10, "completed": 9, "failed": 1}}, "the router counted"),
        ({"output_tokens": {"asked": 32, "client": 32, "stored": 31}}, "tokens differ"),
        ({"still_open": 1}, "in flight"),
        ({"sockets_left": 1}, "never closed"),
        ({"router_status": -11}, "exited"),
    ],
)
def test_one_request_or_socket_astray_is_a_fault(checks, change, fault):
    sound = checks.Account(
        client={"sent": 10, "completed": 8, "failed": 2, "unfinished": 0},
        failures={"cut_off": 2},
        stored={"completed": 8, "failed": 2},
        stored_twice=0,
        output_tokens={"asked": 32, "client": 32, "stored": 32},
        router={"sent": 10, "completed": 8, "failed": 2},
        retries=0,
        workers_lost=1,
        still_open=0,
        sockets_left=0,
        router_status=0,
    )
    assert [fault in found for found in checks.account_faults(replace(sound, **change))] == [True] * len(change)


def test_growth_is_a_fault(checks):
    def faults(kib_per_s=0, descriptors_per_s=0, lasts_s=1800, requests=414_000):
        seconds = range(0, lasts_s, 2)
        readings = [checks.Reading(at, 9000 + at * kib_per_s, 10 + int(at * descriptors_per_s)) for at in seconds]
        return "".join(checks.process_faults(readings, 1800, checks.exact_samples_kib(requests), 64))

    assert faults() == ""
    assert "memory grew" in faults(kib_per_s=2)  # 9 bytes a request.
    assert faults(kib_per_s=2, requests=27_000) == ""  # It still keeps each request's figures.
    assert "descriptors" in faults(descriptors_per_s=0.1)
    assert "not running" in faults(lasts_s=1000)
