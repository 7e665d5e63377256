"""`wattmark search`, on servers whose limit does not depend on the speed of this machine."""

import asyncio
import json
import resource
import signal
import sys
from pathlib import Path

import pytest
from rig_sweep import wait_until

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from search_limits.simulator import Simulator

SMALL = ["--isl", 8, "--osl", 2, "--no-calibrate", "--no-server-metrics"]
BRIEF = [*SMALL, "--request-count", 12]
# Each request keeps its place long enough for the others to arrive.
THREE_PLACES = ["--ttft-ms", 30, "--max-running", 3, "--max-waiting", 0]


def search(wattmark, url, *flags, status=0, expected=None, **options):
    done = wattmark.run("search", "--url", url, *flags, "--json", status=None, **options)
    result = json.loads(done.stdout)
    if result["status"] == "client_saturated" != expected:
        pytest.skip("the machine is too busy for the client to keep up")
    assert done.returncode == status, done.stderr
    return result | {"stderr": done.stderr}


def test_it_finds_where_requests_are_turned_away_and_stores_each_probe(wattmark, worker):
    server = worker(*THREE_PLACES)
    result = search(wattmark, server.url, *BRIEF, "--slo", "error_share<1%", "--slo", "e2e_ms.p50<60000")
    best = result["best"]
    assert (result["status"], best["concurrency"], best["low"], best["high"]) == ("found", 3, 3, 3)
    assert (best["role"], best["point"]["requests"]["failed"], result["simulated"]) == ("trial", 0, True)
    assert result["limited_by"] == "error_share<0.01"
    stored = {point["point_id"]: point for point in wattmark.json("report")["points"]}
    assert [(probe["point_id"], probe["concurrency"]) for probe in result["probes"]] == [
        (number, stored[number]["concurrency"]) for number in sorted(stored)
    ]
    assert len({point["run"]["id"] for point in stored.values()}) == 1
    assert {probe["role"] for probe in result["probes"] if probe["concurrency"] > 4} <= {"scout"}


@pytest.mark.parametrize(("share", "limit"), [("99.9%", "0.999"), ("100%", "1")])
def test_a_share_of_good_requests_ends_where_they_are_turned_away(wattmark, worker, share, limit):
    url = worker(*THREE_PLACES).url
    result = search(wattmark, url, *BRIEF, "--goodput", "ttft:60000", "--slo", f"goodput_share>={share}")
    best = result["best"]
    assert (result["status"], best["concurrency"], best["low"], best["high"]) == ("found", 3, 3, 3)
    assert result["limited_by"] == f"goodput_share>={limit}"
    assert best["limits"][0]["value"] == 1


def test_slow_replies_break_a_share_of_good_requests_with_no_failure(wattmark, scripted):
    running = set()

    async def slow_past_three(call):
        """A reply of one token has no pace to fall short in, however busy this machine is."""
        running.add(call.number)
        call.body["max_tokens"] = 2 if len(running) > 3 else 1
        await asyncio.sleep(0.03)
        running.remove(call.number)
        await call.answer(gap=0.02 * (call.body["max_tokens"] - 1))

    flags = ["--isl", 8, "--osl", 1, "--no-calibrate", "--no-server-metrics", "--request-count", 12]
    limit = ["--goodput", "tpot:0.001", "--slo", "goodput_share>=1"]
    result = search(wattmark, scripted(slow_past_three).url, *flags, *limit)
    assert (result["status"], result["best"]["concurrency"], result["limited_by"]) == ("found", 3, "goodput_share>=1")
    assert {probe["failed"] for probe in result["probes"]} == {0}


def test_a_trace_is_played_at_each_load_and_not_on_its_schedule(wattmark, worker):
    hour_ms = 3_600_000
    rows = [
        {"timestamp": row * hour_ms, "input_length": 40, "output_length": 3, "hash_ids": [0, 1 + row]}
        for row in range(5)
    ]
    (wattmark.folder / "trace.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = ["--trace", "trace.jsonl", "--block-tokens", 32, "--no-server-metrics", "--slo", "error_share<1%"]
    result = search(wattmark, worker(*THREE_PLACES).url, *flags, "--request-count", 12)
    best, point = result["best"], result["best"]["point"]
    assert (result["status"], best["concurrency"], best["low"], best["high"]) == ("found", 3, 3, 3)
    assert (point["workload"]["kind"], point["pressure"]["loop"]) == ("mooncake", "closed")
    assert (point["requests"]["completed"], point["input_tokens"], point["output_tokens"]) == (12, 12 * 40, 12 * 3)


def test_refusals_are_a_cause_unless_a_limit_counts_them(wattmark, worker):
    result = search(wattmark, worker(*THREE_PLACES).url, *BRIEF, "--slo", "e2e_ms.p50<60000", status=1)
    assert (result["status"], result["best"], result["held_up_to"]) == ("server_failed", None, 3)
    assert "http_503" in result["cause"]
    assert "add the limit 'error_share<0.01'" in result["stderr"]


def test_a_limit_below_the_refusals_is_still_found(wattmark, worker):
    result = search(wattmark, worker(*THREE_PLACES).url, *BRIEF, "--slo", "concurrency<=2", "--concurrency", 1)
    assert result["best"]["concurrency"] == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (["--fault", "refuse", "--fault-status", 429], "throttled"),
        (["--fault", "refuse", "--fault-status", 500, "--fault-every", 2], "http_500"),
        (["--fault", "die", "--fault-every", 3], "cut_off"),
    ],
)
def test_a_failing_server_gives_its_cause_and_no_limit(wattmark, worker, fault, cause):
    result = search(wattmark, worker(*fault).url, *BRIEF, "--slo", "error_share<0.01", status=1)
    assert (result["status"], result["best"], result["limited_by"]) == ("server_failed", None, None)
    assert cause in result["cause"]


def test_faults_that_break_a_share_of_good_requests_are_a_cause_too(wattmark, worker):
    url = worker("--fault", "refuse", "--fault-status", 500, "--fault-every", 4).url
    flags = ["--goodput", "ttft:60000", "--slo", "goodput_share>=0.99", "--max-failure-share", 0.9]
    result = search(wattmark, url, *BRIEF, *flags, status=1)
    assert (result["status"], result["limited_by"]) == ("server_failed", None)


def test_a_server_that_ends_or_was_never_there(wattmark, worker):
    server = worker("--ttft-ms", 20)
    running = wattmark.start("search", "--url", server.url, *SMALL, "--slo", "e2e_ms.p99<60000", "--json")
    wait_until(lambda: server.stats("running_requests")[0] > 1)
    server.process.kill()
    result = json.loads(running.communicate(timeout=60)[0])
    assert (running.returncode, result["status"], result["best"]) == (1, "server_failed", None)
    result = search(wattmark, server.url, *SMALL, "--slo", "e2e_ms.p99<60000", status=1)
    assert (result["status"], result["probes"]) == ("server_failed", [])


def test_a_client_out_of_files_is_not_the_servers_limit(wattmark, worker):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    flags = [*SMALL, "--slo", "e2e_ms.p99<60000"]
    result = search(wattmark, worker().url, *flags, status=1, expected="client_saturated", preexec_fn=few_files)
    assert (result["status"], result["best"]) == ("client_saturated", None)
    assert result["held_up_to"] is None or result["held_up_to"] < 32


def test_nothing_holds_or_everything_does(wattmark, worker):
    url = worker("--ttft-ms", 5).url
    nothing = search(wattmark, url, *SMALL, "--slo", "ttft_ms.p99<1", status=1)
    assert (nothing["status"], nothing["best"]) == ("nothing_holds", None)
    assert {probe["role"] for probe in nothing["probes"]} == {"scout"}
    everything = search(wattmark, url, *BRIEF, "--slo", "ttft_ms.p99<60000", "--max-concurrency", 10)
    assert (everything["status"], everything["best"]["concurrency"], everything["best"]["high"]) == ("at_max", 10, None)
    assert everything["best"]["completed"] == 20  # Twelve requests would not have loaded ten lanes.


def test_a_floor_under_throughput_is_climbed_past(wattmark, worker):
    flags = ["--slo", "concurrency>=3,concurrency<=5"]
    assert search(wattmark, worker().url, *BRIEF, *flags)["best"]["concurrency"] == 5


def test_watts_are_read_through_the_power_flags(wattmark, machine, scripted):
    machine.nvml(300, 400)
    url = scripted(lambda call: call.answer(gap=0.02)).url
    result = search(wattmark, url, *BRIEF, "--power-gpus", "0,1", "--power-interval", 0.02, "--duration", 0.2,
                    "--slo", "watts<500", status=1)  # fmt: skip
    assert (result["status"], result["limited_by"]) == ("nothing_holds", "power.avg_total_gpu_power_w<500")
    assert result["probes"][-1]["limits"][0]["value"] == pytest.approx(700)


def test_a_rate_search_names_its_answer_a_rate(wattmark, worker):
    flags = ["--request-rate", 200, "--max-request-rate", 400, "--arrivals", "constant", "--slo", "error_share<=0"]
    result = search(wattmark, worker().url, *BRIEF, *flags)
    assert (result["over"], result["best"]["point"]["pressure"]["loop"]) == ("request_rate", "open")
    assert result["best"]["request_rate"] == result["best"]["point"]["asked_requests_per_s"]


@pytest.mark.parametrize("own_prompts", [False, True])
def test_no_probe_or_repeat_finds_anothers_prompts_in_the_cache(wattmark, worker, own_prompts):
    lines = [json.dumps({"text": f"{row} " + "word " * 64}) for row in range(40)]
    (wattmark.folder / "prompts.jsonl").write_text("\n".join(lines))
    prompts = ["--prompts", "prompts.jsonl"] if own_prompts else ["--isl", 64]
    flags = [*prompts, "--osl", 2, "--seed", 7, "--request-count", 8]
    search(wattmark, worker("--cache-tokens", 10**6).url, *flags, "--slo", "concurrency<=2")
    wattmark.run("load", "--url", worker("--cache-tokens", 10**6).url, *flags, "--repeats", 3, status=None)
    points = wattmark.json("report")["points"]
    assert len(points) > 6
    assert {point["cached_tokens"] for point in points} == {0}


def test_ctrl_c_keeps_the_probes(wattmark, worker):
    server = worker("--ttft-ms", 20)
    running = wattmark.start("search", "--url", server.url, *SMALL, "--slo", "e2e_ms.p99<60000", "--json")
    wait_until(lambda: server.stats("running_requests")[0] > 1)
    running.send_signal(signal.SIGINT)
    result = json.loads(running.communicate(timeout=60)[0])
    assert (running.returncode, result["status"], result["best"]) == (1, "interrupted", None)
    assert len(wattmark.json("report")["points"]) == len(result["probes"]) > 1


def test_the_cap_on_tokens_is_for_the_whole_search(wattmark, worker):
    flags = [*SMALL, "--slo", "e2e_ms.p99<60000", "--max-total-tokens", 1500]
    result = search(wattmark, worker().url, *flags, status=1)
    assert result["status"] == "token_cap"
    points = wattmark.json("report")["points"]
    assert 0 < sum((point["input_tokens"] or 0) + (point["output_tokens"] or 0) for point in points) <= 1500


def test_the_frontier_spans_from_one_lane_to_the_limit(wattmark, worker):
    flags = ["--slo", "concurrency<=8", "--frontier", "--frontier-points", 3]
    result = search(wattmark, worker("--itl-ms", 2, "--itl-ms-per-request", 2).url, *BRIEF, *flags)
    loads = [point["concurrency"] for point in result["frontier"]]
    assert (loads[0], loads[-1], loads) == (1, 8, sorted(set(loads)))
    assert sum(probe["role"] == "curve" and probe["holds"] for probe in result["probes"]) == 3


@pytest.mark.parametrize(
    ("limit", "marked", "words"),
    [
        ("ttft_ms.p99<5s", "s", "goes on after its number"),
        ("ttft_ms.p99<<5", "<5", "needs a number"),
        ("ttft_ms.p99=5", "=", "lacks <, <=, > or >="),
        ("e2e_ms.p50<1, ttft.p99 <5", "ttft.p99", "the nearest is 'ttft_ms.p99'"),
        ("error_share<5", "5", "0.01 or 1%"),
        ("ttft_ms.p99<", "", "needs a number"),
        ("goodput_share>0.9", None, "add --goodput"),
        ("watts<500", None, "add --power-gpus"),
        ("output_tokens_per_s_per_gpu>5", None, "add --gpus"),
    ],
)
def test_a_bad_limit_is_shown_before_anything_is_sent(wattmark, worker, limit, marked, words):
    url = worker().url
    message = wattmark.run("search", "--url", url, *SMALL, "--slo", limit, status=2).stderr
    assert words in message
    assert not list(wattmark.folder.iterdir())
    if marked is not None:
        _, text, marks, _ = message.splitlines()
        assert (text.strip(), text[marks.index("^") : len(marks)]) == (limit, marked)


def test_a_real_llama_server_holds_the_answer_in_a_fresh_run(wattmark, llama_server):
    flags = ["--isl", 80, "--osl", 4, "--request-count", 12]
    limits = ["--slo", "concurrency<=6", "--slo", "error_share<=0", "--slo", "ttft_ms.p90<60000"]
    result = search(wattmark, llama_server.url, *flags, *limits)
    assert (result["simulated"], result["best"]["concurrency"]) == (False, 6)
    fresh = wattmark.json("load", "--url", llama_server.url, *flags, "--concurrency", 6, status=None)
    assert (fresh["requests"]["failed"], fresh["output_tokens"]) == (0, result["best"]["point"]["output_tokens"])
    assert fresh["ttft_ms"]["p90"] < 60000


def test_on_simulated_time_it_is_within_its_precision():
    """A sample of bench/search: cliffs, a knee, a gentle slope, and a rate that only its queue limits."""
    attempts = []
    with Simulator() as simulator:
        for scenario in (0, 2, 3, 6, 13):
            simulator.build(scenario, 1)
            attempts += [simulator.search(seed) for seed in range(6)]
    assert sum(attempt.right for attempt in attempts) >= 28
