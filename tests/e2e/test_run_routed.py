"""`wattmark run` with workers behind a router."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from rig_sweep import QUICK, wait_until

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CI = {"GITHUB_SHA": "abc123", "GITHUB_REPOSITORY": "team/repo", "GITHUB_RUN_ID": "7", "GITHUB_SERVER_URL": ""}
RUN_URL = "https://github.com/team/repo/actions/runs/7"


def test_each_protocol_runs_and_roles_key_and_label_the_curves(wattmark, sweep):
    roles = {"prefill": {"workers": 2, "tp": 4}, "decode": {"tp": 8}, "router": {"policy": "round_robin"}}
    case = QUICK | roles | {"sweep": {"router.backend": ["atom", "vllm", "sglang"]}}
    result = wattmark.json("run", sweep.matrix(case))

    assert [curve["label"] for curve in result["curves"]] == [
        f"16 GPUs (8 prefill, 8 decode) mock, {differences}"
        for differences in (
            "--protocol=atom, router --backend=atom",
            "--protocol=sglang, router --backend=sglang",
            "--protocol=vllm, router --backend=vllm",
        )
    ]
    workers = ["prefill-0", "prefill-1", "decode-0"]
    for point in result["points"]:
        assert (point["output_tokens"], point["simulated"]) == (4 * 8, True)
        assert point["total_tokens_per_s_per_gpu"] == pytest.approx(point["total_tokens_per_s"] / 16)
        assert (point["settings"]["topology"], point["settings"]["router --policy"]) == ("2P1D", "round_robin")
        served = [point["server_metrics"][f"{worker} finished_requests"] for worker in workers]
        assert served == [2, 2, 4]
    assert sweep.processes() == []


def test_llama_replicas_serve_behind_a_router_that_has_their_key(wattmark, sweep, llama_program, tiny_model):
    server = {"command": [str(llama_program)], "common_args": {"threads": 1, "extra_args": "--api-key replica-key"}}
    case = {"backend": "llama.cpp", "model_path": str(tiny_model), "isl": 99, "server": server}
    case |= {"decode": {"workers": 2}, "router": {"policy": "round_robin"}}
    done = wattmark.run("run", sweep.matrix(case), "--json")

    (point,) = json.loads(done.stdout)["points"]
    assert (point["simulated"], point["settings"]["topology"], point["output_tokens"]) == (False, "2 replicas", 32)
    assert [point["server_metrics"][f"replica-{index} generated_tokens"] for index in (0, 1)] == [16, 16]
    assert "replica-key" not in done.stdout + done.stderr + sweep.logs()
    assert sweep.processes() == []


def test_the_only_worker_that_gives_metrics_does_not_speak_for_the_others(wattmark, sweep):
    silent = shlex.join(map(str, [sys.executable, Path(__file__).with_name("faulty_server.py")])) + ' --port "$1"'
    script = f'[ "$2" = 0 ] || exec {silent}; exec "$0" mock --port "$1" --ttft-ms 1 --itl-ms 1'
    command = ["sh", "-c", script, str(wattmark.binary), "${PORT}", "${WORKER_INDEX}"]
    case = {"server": {"command": command}, "decode": {"workers": 2}, "router": {"policy": "round_robin"}}
    (point,) = wattmark.json("run", sweep.matrix(case), status=None)["points"]
    assert {name.split()[0] for name in point["server_metrics"]} == {"replica-0"}


def test_own_commands_get_their_role_ports_and_text_unharmed(wattmark, sweep):
    text = "a 'b' $(c)\n\"d\""
    script = 'printf "%s|%s|%s" "$TEXT" "$ONLY" "$CUDA_VISIBLE_DEVICES" > "$0.seen"; exec "$@"'
    mock = [str(wattmark.binary), "mock", "--port", "${PORT}", "--role", "${ROLE}"]
    command = ["sh", "-c", script, "${ROLE}${WORKER_INDEX}", *mock]
    router = [str(wattmark.binary), "mesh", "--port", "${PORT}", "--prometheus-port", "0", "${WORKER_ARGS}"]
    case = {"backend": "own", "server": {"command": command}, "router": {"command": router}}
    case |= {"prefill": {"tp": 1, "extra_args": "--bootstrap-port ${BOOTSTRAP_PORT}"}}
    case |= {"decode": {"tp": 2}, "env": {"common": {"TEXT": text}, "prefill": {"ONLY": "p"}}}

    assert "needs the GPUs of 2 nodes" in wattmark.run("run", sweep.matrix(case), status=2).stderr
    matrix = sweep.matrix(case | {"pd_worker_layout": "single_node"})
    assert "needs 3 GPUs" in wattmark.run("run", matrix, status=2, env={"CUDA_VISIBLE_DEVICES": "5,6"}).stderr
    (point,) = wattmark.json("run", matrix, env={"CUDA_VISIBLE_DEVICES": "5,6,7"})["points"]
    assert (point["gpus"], point["prefill_gpus"], point["decode_gpus"]) == (3, 1, 2)
    assert (wattmark.folder / "prefill0.seen").read_text() == text + "|p|5"
    assert (wattmark.folder / "decode0.seen").read_text() == text + "||6,7"


@pytest.mark.parametrize(
    ("role", "title"), [("prefill", "worker prefill-0"), ("decode", "worker decode-0"), ("router", "the router")]
)
def test_a_role_that_cannot_start_fails_the_case_with_its_own_log(wattmark, sweep, role, title):
    broken = {"prefill": {}} | {role: {"extra_args": "--no-such-flag"}}
    done = wattmark.run("run", sweep.matrix(broken), "--json", status=1)
    (case,) = json.loads(done.stdout)["cases"]
    assert case["error"] == f"during start-up, {title} exited with code 2"
    assert Path(case["log"]).name.startswith(role)
    assert "no-such-flag" in done.stderr
    assert sweep.processes() == []


def test_a_worker_that_never_gets_healthy_is_named_and_no_router_starts(wattmark, sweep):
    sick = {"prefill": {}, "decode": {"extra_args": "--fault refuse --fault-health"}}
    (case,) = wattmark.json("run", sweep.matrix(sick | {"benchmark": {"wait_server_timeout": 1.5}}), status=1)["cases"]
    assert case["error"] == "worker decode-0 was not ready after 1.5 s: its /health answered HTTP 503"
    assert not Path(case["log"]).with_name("router.log").exists()
    assert sweep.processes() == []


@pytest.mark.parametrize(("victim", "title"), [("mock", "worker replica-"), ("mesh", "the router"), ("run", None)])
def test_a_process_killed_under_load_ends_the_case_though_the_router_could_retry(wattmark, sweep, victim, title):
    endless = QUICK | {"decode": {"workers": 2}, "router": {}, "benchmark": {"request_count": 10**8}}
    run = wattmark.start("run", sweep.matrix(endless), "--json", stderr=subprocess.PIPE)
    next(line for line in run.stderr if "measuring" in line)
    found = [pid for pid, command in sweep.commands_by_pid().items() if command.split("\0")[1:2] == [victim]]
    os.kill(run.pid if victim == "run" else found[0], signal.SIGKILL)

    stdout, _ = run.communicate(timeout=60)
    if title is None:
        wait_until(lambda: not sweep.processes())
        return
    result = json.loads(stdout)
    assert (run.returncode, sweep.processes()) == (1, [])
    assert result["cases"][0]["error"].startswith(f"during the run, {title}")
    assert result["points"][0]["verdict"]["reasons"][0].startswith(f"server_ended: {title}")


def test_the_mesh_benchmark_gives_its_15_cells_in_every_format(wattmark):
    # A busy machine may make a cell invalid, which must then have no figures.
    done = wattmark.run("run", EXAMPLES / "mesh-benchmark.yaml", "--duration", 0.25, env=CI, status=None)
    report = wattmark.json("report")
    cells, points = report["cells"], {point["point_id"]: point for point in report["points"]}
    names = [f"pd-chat-{prefill}p1d-conc{level}" for prefill in (1, 2, 3) for level in (1, 2, 4, 8, 16)]
    assert [cell["benchmark_name"] for cell in cells] == names
    assert "Avg Latency" in done.stdout

    markdown = wattmark.run("report", "--format", "markdown").stdout
    entries = {
        entry["name"]: entry for entry in json.loads(wattmark.run("report", "--format", "benchmark-action").stdout)
    }
    valid = [cell for cell in cells if cell["valid"]]
    assert valid
    assert len(entries) == 5 * len(valid)
    for cell in valid:
        latency = points[cell["point_id"]]["e2e_ms"]
        assert (cell["failed"], cell["total"], cell["duration_seconds"]) == (0, latency["count"], 0.25)
        assert (cell["policy"], cell["commit"], cell["ci_run"]) == ("round_robin", "abc123", RUN_URL)
        assert (cell["request_throughput"], cell["avg_latency_ms"]) == (4 * cell["completed"], latency["mean"])
        for key in ("p99", "p999"):
            assert -1e-6 < cell[f"{key}_latency_ms"] - latency[key] < 0.01
        row = f"| {cell['prefill_workers']}P1D | {cell['consumer_threads']} | 0.25 | {cell['completed']} | 0 | "
        assert f"{row}{cell['request_throughput']:.2f} | {cell['avg_latency_ms']:.3f} |" in markdown

        name = f"Atomesh-Mocker::{cell['benchmark_name']}"
        throughput = entries[f"{name} request throughput"]
        assert (throughput["unit"], throughput["value"]) == ("req/s", cell["request_throughput"])
        assert throughput["extra"].endswith(f"request_number={cell['completed']} commit=abc123 Run: {RUN_URL}")
        assert entries[f"{name} p999 latency"]["value"] == cell["p999_latency_ms"]
        assert entries[f"{name} failed requests"]["unit"] == "count"
    bigger = json.loads(wattmark.run("report", "--format", "benchmark-action", "--better", "bigger").stdout)
    assert [entry["unit"] for entry in bigger] == ["req/s"] * len(valid)


def test_a_failing_cell_outside_ci_has_its_failures_and_no_figure_or_commit(wattmark):
    wattmark.env = {"PATH": os.defpath}
    one_cell = [EXAMPLES / "mesh-benchmark.yaml", "--case", "*1p1d", "--set", "concurrency=1", "--duration", 0.3]
    wattmark.run("run", *one_cell, status=None)
    wattmark.run("run", *one_cell, "--set", "decode.extra_args=--fault refuse --fault-every 5", status=1)

    (cell,) = wattmark.json("report")["cells"]
    assert [cell[key] for key in ("valid", "request_throughput", "p99_latency_ms", "commit", "ci_run")] == [False] + [
        None
    ] * 4
    (entry,) = json.loads(wattmark.run("report", "--format", "benchmark-action").stdout)
    assert (entry["name"], entry["value"]) == ("Atomesh-Mocker::pd-chat-1p1d-conc1 failed requests", cell["failed"])
    assert "Run:" not in entry["extra"]
    assert "| -- | -- | -- | -- |" in wattmark.run("report", "--format", "markdown").stdout


def test_a_failing_variant_leaves_the_rest_and_their_history_names_differ(wattmark, sweep):
    varied = QUICK | {"sweep": {"decode.extra_args": ["--block-size 8", "--broken", "--block-size 32"]}}
    result = wattmark.json("run", sweep.matrix(varied), status=1)
    assert [case["status"] for case in result["cases"]] == ["done", "failed", "done"]

    entries = json.loads(wattmark.run("report", "--format", "benchmark-action", "--better", "smaller").stdout)
    assert {entry["name"]: entry["value"] for entry in entries} == {
        f"mock::m {point['case']} 16/8 c=2 {title} (ms)": pytest.approx(point[key]["mean"], abs=0.006)
        for point in result["points"]
        for title, key in (("TTFT", "ttft_ms"), ("TPOT", "tpot_ms"))
    }
