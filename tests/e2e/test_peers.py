"""`profile` and `bench serve`: other tools' command lines, files and figures."""

import json
import os
import re
import shlex
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

AIPERF = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wattmark/venv-aiperf/bin/python"
NO_HUB = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "no-hub"}


@pytest.fixture
def run(wattmark):
    def run_line(line, status=0):
        done = wattmark.run(*shlex.split(line), env=NO_HUB, status=None)
        # A busy machine can make any run client-bound, and rightly so.
        only_late = re.findall(r"reason: (\w+)", done.stderr) == ["client_bound"]
        assert done.returncode == (1 if only_late and status == 0 else status), done.stderr
        return done

    return run_line


@pytest.fixture
def mock(wattmark):
    return wattmark.mock("--ttft-ms", 4, "--itl-ms", 0.5)


@pytest.fixture
def recorder():
    """A server that keeps what it is sent, and refuses all of it."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.seen.append((self.path, self.headers, body))
            self.send_error(400)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def records_in(folder):
    return [json.loads(line) for line in (folder / "profile_export.jsonl").read_text().splitlines()]


def test_profile_has_aiperfs_defaults(run, mock, tmp_path):
    done = run(f"profile -m org/name --url {mock}")
    folder = tmp_path / "artifacts/org_name-openai-chat-concurrency1"
    summary = json.loads((folder / "profile_export_aiperf.json").read_text())
    assert (summary["request_count"]["avg"], summary["input_sequence_length"]["avg"]) == (10, 550)
    assert "time_to_first_token" not in summary
    assert summary["wattmark"]["simulated"]
    assert "LLM Metrics (simulated)" in done.stdout
    assert (folder / "profile_export_aiperf.csv").read_text().startswith("Metric,avg,min,max,sum,p1,")
    assert len(json.loads(run("report --json").stdout)["points"]) == 1


def test_profile_takes_a_command_line_that_aiperf_ran(run, mock, tmp_path):
    done = run(f"""profile --model "Qwen/Qwen3-0.6B" --endpoint-type "chat" --endpoint "/v1/chat/completions"
        --streaming --url {mock.removeprefix("http://")} --synthetic-input-tokens-mean 100
        --synthetic-input-tokens-stddev 0 --output-tokens-mean 20 --output-tokens-stddev 0
        --extra-inputs "min_tokens:20" --extra-inputs "ignore_eos:true" --concurrency 4 --request-count 16
        --warmup-request-count 1 --random-seed 100 --ui simple --artifact-dir out
        --goodput "time_to_first_token:60000 request_latency:60000" --json""")
    summary = json.loads(done.stdout)
    assert (summary["total_isl"]["avg"], summary["total_osl"]["avg"]) == (1600, 320)
    assert summary["good_request_count"]["avg"] == 16
    assert summary["inter_chunk_latency"]["count"] == 16 * 19
    phases = [record["metadata"]["benchmark_phase"] for record in records_in(tmp_path / "out")]
    assert phases == ["warmup"] + ["profiling"] * 16


def test_profile_sends_what_aiperf_would_and_keeps_secrets_out_of_its_files(run, recorder, tmp_path):
    done = run(
        f"""profile -m m -u {recorder.url} --osl 7 --request-count 1 --api-key sk-one -H X-Team:sk-two
        --extra-inputs top_p:0.9,user:me '{{"stop": ["a,b"]}}' --artifact-dir out""",
        status=1,
    )
    path, headers, body = recorder.seen[-1]
    assert (path, headers["Authorization"], headers["X-Team"]) == ("/v1/chat/completions", "Bearer sk-one", "sk-two")
    del body["messages"]
    assert body == {
        "model": "m",
        "max_completion_tokens": 7,
        "stream": False,
        "top_p": 0.9,
        "user": "me",
        "stop": ["a,b"],
    }
    assert "INVALID" in done.stderr
    assert records_in(tmp_path / "out")[0]["error"]["code"] == 400
    assert not [path for path in tmp_path.rglob("*.*") if b"sk-" in path.read_bytes()]


@pytest.mark.parametrize(
    ("flag", "kind", "requests"), [("", "fixed_schedule", 3), ("--no-fixed-schedule", "concurrency", 10)]
)
def test_profile_keeps_to_a_traces_times_unless_told_not_to(run, mock, tmp_path, flag, kind, requests):
    rows = [{"timestamp": 10 * row, "input_length": 20, "output_length": 3, "hash_ids": [row]} for row in range(3)]
    (tmp_path / "trace.jsonl").write_text("\n".join(map(json.dumps, rows)))
    line = f"profile -m m -u {mock} --input-file trace.jsonl --custom-dataset-type mooncake_trace --json {flag}"
    summary = json.loads(run(line).stdout)
    assert (summary["input_config"]["phases"][0]["type"], summary["request_count"]["avg"]) == (kind, requests)


def test_profile_takes_atoms_agentic_command_line(run, mock, tmp_path):
    turns = [
        {"type": "s", "t": turn, "in": 64 * turn, "out": 4, "hash_ids": list(range(turn)), "think_time": 0.01}
        for turn in range(1, 9)
    ]
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/a.json").write_text(json.dumps({"id": "a", "block_size": 64, "requests": turns}))
    line = f"""profile --scenario inferencex-agentx-mvp --url {mock} --endpoint /v1/chat/completions
        --endpoint-type chat --streaming --model m --concurrency 2 --benchmark-duration 0.3 --stats-interval 30
        --random-seed 42 --failed-request-threshold 0.10 --trajectory-start-min-ratio 0.25
        --trajectory-start-max-ratio 0.75 --warmup-requests-per-lane 1 --trace-idle-gap-cap-seconds 300
        --warmup-grace-period 1800 --use-server-token-count --no-gpu-telemetry --tokenizer-trust-remote-code
        --apply-chat-template --num-dataset-entries 393 --slice-duration 0.1 --output-artifact-dir out
        --input-file traces --server-metrics {mock}/metrics"""
    assert "900 s" in run(line, status=2).stderr
    tables = run(line + " --unsafe-override").stdout
    assert all(row in tables for row in ("Tokens In Flight", "Effective Latency (CO-aware)", "Active Total Throughput"))
    assert sum(record["metadata"]["benchmark_phase"] == "warmup" for record in records_in(tmp_path / "out")) == 2
    assert (tmp_path / "out/profile_export_aiperf_timeslices.csv").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("profile --public-dataset sharegpt", ["--public-dataset is not supported", "--input-file"]),
        ("profile --gpu-telemetry --image-width-mean=5", ["--gpu-telemetry is not", "--image-width-mean is not"]),
        ("profile --request-cancellation-rate 10", ["--request-cancellation-rate is not supported"]),
        ("profile --connection-reuse-strategy never", ["--connection-reuse-strategy never is not supported"]),
        ("profile --endpoint-type embeddings", ["--endpoint-type cannot be 'embeddings'"]),
        ("profile --concurrency 1,2", ["--concurrency cannot be '1,2'"]),
        ("profile -m a,b", ["--model with several values"]),
        ("profile --concurency 2", ["unknown flag '--concurency'"]),
        ("profile --goodput ttft:5", ["time_to_first_token"]),
        ("profile --arrival-smoothness 2", ["gamma"]),
        ("bench serve --dataset-name sonnet", ["--dataset-name cannot be 'sonnet'"]),
        ("bench serve --lora-modules a b --insecure", ["--lora-modules is not", "--ca-file"]),
        ("bench serve --endpoint /v1/chat/completions", ["--backend openai-chat"]),
        ("bench serve --request-rate 0", ["--request-rate cannot be '0'"]),
        ("bench serve --random-range-ratio 1 --range-ratio-style vllm", ["below 1"]),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name_before_anything_is_sent(run, recorder, tmp_path, line, words):
    done = run(f"{line} {'--url' if line.startswith('profile') else '--base-url'} {recorder.url}", status=2)
    assert [word for word in words if word not in done.stderr] == []
    assert (recorder.seen, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize(
    "line",
    ["profile -m m --artifact-dir /dev/null/x --url", "bench serve --save-result --result-dir /dev/null --base-url"],
)
def test_a_place_that_cannot_take_the_results_is_refused_before_the_run(run, recorder, line):
    assert "not a writable folder" in run(f"{line} {recorder.url}", status=2).stderr
    assert recorder.seen == []


def test_aiperf_reads_our_export_and_gets_the_same_time_weighted_figures(run, mock, recorder, tmp_path):
    if not AIPERF.exists():
        pytest.skip("AIPerf is not installed; scripts/test does that in CI")
    load = "-m m --streaming --isl 40 --isl-stddev 9 --osl 12 --osl-stddev 3 --concurrency 5 --request-count 30"
    summary = json.loads(run(f"profile -u {mock} {load} --slice-duration 0.02 --artifact-dir good --json").stdout)
    run(f"profile -u {recorder.url} -m m --request-rate 500 --request-count 2 --artifact-dir bad", status=1)

    reader = [AIPERF, "-B", Path(__file__).with_name("aiperf_reader.py"), tmp_path / "good", tmp_path / "bad"]
    good, bad = json.loads(subprocess.run(reader, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])
    assert (good["model"], good["concurrency"], good["slices"], bad["errors"]) == ("m", 5, True, 2)
    assert len(good["time_weighted"]) == 14
    for tag, theirs in good["time_weighted"].items():
        assert {stat: summary[tag][stat] for stat in theirs} == pytest.approx(theirs, rel=1e-4), tag


@pytest.mark.parametrize(("flag", "least", "most"), [("", 20, 180), ("--range-ratio-style inferencex", 80, 100)])
def test_bench_takes_inferencexs_command_line_and_says_how_it_reads_the_ratio(run, mock, tmp_path, flag, least, most):
    done = run(f"""bench serve --model org/name --backend vllm --base-url {mock} --dataset-name random
        --random-input-len 100 --random-output-len 10 --random-range-ratio 0.8 --num-prompts 40 --max-concurrency 4
        --request-rate inf --ignore-eos --save-result --num-warmups 8 --percentile-metrics 'ttft,tpot,itl,e2el'
        --result-dir out --result-filename r.json --trust-remote-code --save-detailed --metadata tp=8 {flag}""")
    result = json.loads((tmp_path / "out/r.json").read_text())
    assert (result["completed"], result["request_rate"], result["max_concurrency"], result["tp"]) == (40, "inf", 4, "8")
    assert least <= min(result["input_lens"]) < max(result["input_lens"]) <= most
    assert f"to {most} tokens" in done.stderr
    assert result["output_throughput"] == pytest.approx(sum(result["output_lens"]) / result["duration"])
    assert result["mean_ttft_ms"] == pytest.approx(sum(result["ttfts"]) / 40 * 1000)
    assert f"{'P99 E2EL (ms):':<40} {result['p99_e2el_ms']:.2f}" in done.stdout


def test_bench_has_vllms_defaults(run, mock, tmp_path):
    result = json.loads(run(f"bench serve --port {mock.split(':')[-1]} --num-prompts 6 --save-result --json").stdout)
    assert (result["total_input_tokens"], result["total_output_tokens"]) == (6 * 1024, 6 * 128)
    assert (result["max_concurrency"], result["request_goodput"]) == (None, None)
    assert [key for key in result if key.startswith("p99")] == ["p99_ttft_ms", "p99_tpot_ms", "p99_itl_ms"]
    (saved,) = tmp_path.glob(f"openai-infqps-{result['model_id']}-*.json")
    assert json.loads(saved.read_text()) == result


def test_bench_sends_what_vllm_would_and_appends_an_invalid_result(run, recorder, tmp_path):
    line = f"""bench serve --base-url {recorder.url} --model org/name --served-model-name served --num-prompts 1
        --temperature 0 --top-k 5 --extra-body '{{"top_k": 6}}' --header X-A=b=c --append-result --result-filename r"""
    for _ in range(2):
        assert "N/A" in run(line, status=1).stdout
    path, headers, body = recorder.seen[-1]
    assert (path, headers["X-A"]) == ("/v1/completions", "b=c")
    assert (
        body.items() >= {"model": "served", "max_tokens": 128, "ignore_eos": True, "temperature": 0, "top_k": 6}.items()
    )
    results = [json.loads(line) for line in (tmp_path / "r").read_text().split("\n")]
    assert [(result["failed"], result["mean_ttft_ms"]) for result in results] == [(1, None)] * 2


def test_waiting_for_a_server_ends_with_its_last_answer(run, recorder):
    done = run(f"profile -m m -u {recorder.url} --wait-for-model-timeout 0.5 --wait-for-model-interval 0.01", status=1)
    assert "not ready within 0.5 s" in done.stderr
    assert "400" in done.stderr
