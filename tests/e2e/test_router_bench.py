"""The router's benchmark harness: that it runs, and how it judges. No speed is asserted."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="the benchmark needs two cores")
def test_a_run_without_peers_gives_figures_and_meets_no_target(wattmark, tmp_path):
    flags = ["--scenarios", "latency", "--routers", "wattmark", "--repeats", "1", "--out", tmp_path]
    subprocess.run([BENCH / "mesh", *flags], env=wattmark.env | {"WATTMARK": str(wattmark.binary)}, check=True)
    results = json.loads((tmp_path / "results.json").read_text())
    direct, ours = results["runs"]
    assert direct["figures"]["requests"] == ours["figures"]["requests"] == 20000
    assert "cpu_s" not in direct["figures"]
    assert ours["figures"]["cpu_s"] > 0
    assert {target["met"] for target in results["targets"]} == {None}


def test_targets_are_judged_against_the_better_peer(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    from mesh_speed.measure import Run
    from mesh_speed.results import targets_of

    rates = {"wattmark": 50, "sglang-router": 10, "vllm-router": 20}
    latencies = {"direct": 1, "wattmark": 2, "sglang-router": 5, "vllm-router": 9}
    runs = [Run("small", router, figures={"requests_per_cpu_s": rate}) for router, rate in rates.items()]
    runs += [Run("latency", router, figures={"e2e_p99_ms": ms}) for router, ms in latencies.items()]
    assert [(it.measured, it.met) for it in targets_of(runs) if it.measured] == [("2.50×", False), ("0.250×", True)]
    assert not any(it.measured for it in targets_of([run for run in runs if run.router != "vllm-router"]))
