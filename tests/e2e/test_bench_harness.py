"""The benchmarks' own accounting. No speed is asserted."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from speed.clients import Tools
from speed.figures import figures_of, targets_of
from speed.markdown import BEGIN, END, markdown, publish
from speed.measure import Cores, Run, measure
from speed.processes import descendants, run_counted
from speed.scenarios import Scenario

CORE = min(os.sched_getaffinity(0))
SMALL = Scenario((), concurrency=4, requests=10, output_tokens=5, ttft_ms=1, gap_ms=1, tokenizer=False)


def counted(script, folder, timeout_s=60):
    command = [sys.executable, "-c", script]
    return run_counted(command, core=CORE, folder=folder, env=os.environ, timeout_s=timeout_s, sample_memory=True)


def test_an_orphan_is_counted_and_ended(tmp_path):
    before = descendants()
    script = """
import os, signal, time
done, tell = os.pipe()
if os.fork() == 0:
    os.setsid()
    while time.process_time() < 0.3: pass
    os.write(tell, b"!")
    signal.pause()
os.read(done, 1)
"""
    usage = counted(script, tmp_path)
    assert usage.status == 0 and usage.cpu_s >= 0.3
    assert descendants() == before


def test_a_command_that_never_ends_has_no_status_and_no_peak(tmp_path):
    usage = counted("import signal; signal.pause()", tmp_path, timeout_s=0.1)
    assert (usage.status, usage.peak_memory_mb) == (None, None)


@pytest.mark.parametrize("client", ["floor", "wattmark"])
def test_a_client_reads_every_chunk_of_the_mock(wattmark, tmp_path, client):
    tools = Tools(wattmark.binary, wattmark.binary.with_name("bench_floor"), tmp_path, None)
    run = measure("small", SMALL, client, tools=tools, cores=Cores(CORE, CORE), folder=tmp_path / "run")
    assert run.problem is None
    assert (run.figures["completed"], run.figures["chunks"]) == (10, 50)


def test_only_native_clients_get_the_longer_run():
    longer = replace(SMALL, native_requests=500)
    assert [longer.for_client(name).requests for name in ("wattmark", "floor", "aiperf")] == [500, 500, 10]
    assert SMALL.for_client("wattmark") == SMALL


def chunk_runs(client, start_cpu_s, cpu_s):
    return [
        Run("start", client, figures={"chunks": 2, "cpu_s": start_cpu_s}),
        Run("paced", client, figures={"chunks": 1002, "cpu_s": cpu_s}),
    ]


def test_start_up_is_no_cost_of_a_chunk_and_a_failed_peer_gives_no_ratio():
    runs = [*chunk_runs("wattmark", 0.5, 1), *chunk_runs("aiperf", 90, 95), Run("paced", "guidellm", "timed out")]
    figures = figures_of(runs)
    assert figures["paced_chunks_per_cpu_s"] == {"wattmark": 2000, "aiperf": 200}
    text = markdown("", runs, figures, targets_of(runs, figures))
    assert "against AIPerf | 10.0× | ≥ 20× | **no** |" in text
    assert "| Paced: the same, against the better peer | not measured |" in text
    assert "GuideLLM in `paced`: timed out" in text


def test_publishing_replaces_only_the_figures(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"before\n{BEGIN}stale\n{END}after\n")
    publish(page, "fresh\n", "<svg/>")
    text = page.read_text()
    assert text.startswith(f"before\n{BEGIN}") and text.endswith(f"fresh\n\n{END}after\n") and "stale" not in text
    assert (tmp_path / "page.svg").read_text() == "<svg/>"
