"""What the point page and the run explorer are told."""

import json

import pytest
from point_stores import get, ingest_job, replace_requests, sql
from rig_sweep import QUICK

SHORT = ("--isl", 8, "--osl", 2, "--request-count", 2)
RERUNS = {
    "lengths": "--isl 20 --isl-stddev 3 --osl-min 2 --osl-max 6 --prefix-tokens 8 --prefix-pool 2 --turns 2"
    " --turn-delay 0.001 --concurrency 2 --threads 2 --warmup-request-count 1 --conversation-count 2",
    "open loop": "--isl 8 --osl 2 --request-rate 500 --gamma-shape 0.5 --max-in-flight 4 --duration 0.05"
    " --grace-period 9 --goodput ttft_ms=500,e2e_ms=900 --no-calibrate --metrics-interval 0.5",
    "wording": "--isl 8 --osl 2 --request-count 2 --endpoint-type completions --no-stream --no-ignore-eos"
    " --extra-body temperature=0.5 --omit-field stream_options --no-server-metrics --max-total-tokens 9000"
    " --hardware h100 --prefill-gpus 1 --decode-gpus 2 --setting=--max-num-seqs=4 --tag team=a",
    "trace": "--trace trace.jsonl --speedup 50 --block-tokens 8 --trace-entries 2",
}


@pytest.fixture
def mock(wattmark):
    return wattmark.mock("--ttft-ms", 1, "--itl-ms", 0)


def asked_of(wattmark, point):
    """All that was stored before a request went, and the lengths that were then asked for."""
    query = "SELECT plan, deployment, workload, pressure, tags FROM points WHERE id = ?"
    lengths = "SELECT conversation, turn, asked_input_tokens, asked_output_tokens FROM requests WHERE point_id = ?"
    return [*map(json.loads, sql(wattmark, query, point)[0]), sorted(sql(wattmark, lengths, point))[:2]]


@pytest.mark.parametrize("flags", RERUNS.values(), ids=RERUNS)
def test_a_rerun_command_runs_the_same_plan(wattmark, mock, flags):
    rows = [{"timestamp": 10 * i, "input_length": 16, "output_length": 2, "hash_ids": [1, i + 2]} for i in range(3)]
    (wattmark.folder / "trace.jsonl").write_text("\n".join(map(json.dumps, rows)))
    wattmark.run("load", "--url", mock, *flags.split(), status=None)
    rerun = get(wattmark.listen("serve"), "/points/1")["rerun"]
    assert (rerun["caveats"], rerun["without_flag"], rerun["run_argv"]) == ([], [], None)
    wattmark.run(*rerun["load_argv"][1:], status=None)
    assert asked_of(wattmark, 2) == asked_of(wattmark, 1)


def test_a_case_is_rerun_with_its_overrides_and_the_points_own_seed(wattmark, sweep):
    wattmark.run("run", sweep.matrix(QUICK, QUICK | {"isl": [8, 16]}), "--case", "case2", "--set", "osl=3", status=None)
    rerun = get(wattmark.listen("serve"), "/points/2")["rerun"]
    if rerun["caveats"] == ["seed_too_large"]:
        pytest.skip("one fresh seed in a thousand is above a matrix's limit")
    wattmark.run(*rerun["run_argv"][1:], status=None)

    def lasting(point):
        plan, *rest = asked_of(wattmark, point)
        del plan["target"]["url"], plan["metrics_urls"]
        return plan.pop("case")["roles"], plan, rest

    assert lasting(4) == lasting(2)
    assert lasting(2)[1]["workload"]["output"]["mean"] == 3


def test_a_rerun_command_holds_no_secret(wattmark, sweep, mock):
    wattmark.run("load", "--url", mock, *SHORT, "--api-key", "sk-first", "-H", "X-Team: second", status=None)
    wattmark.run("run", sweep.matrix(QUICK), "--set", "env.common.HF_TOKEN=zq9", status=None)
    root = wattmark.listen("serve")
    for point in (1, 2):
        page = get(root, f"/points/{point}")
        assert "hidden_values" in page["rerun"]["caveats"]
        assert not any(secret in json.dumps(page) for secret in ("sk-first", ": second", "zq9"))


def test_power_is_rerun_on_the_same_gpus_and_shares_the_requests_axis(wattmark, machine, scripted):
    machine.nvml(120, 55, 300)
    scripted(lambda call: call.answer(gap=0.02)).load("--request-count 2 --power-gpus 0,2 --power-interval 0.02")
    root = wattmark.listen("serve")
    assert "--power-gpus 0,2 --power-collector nvml" in " ".join(get(root, "/points/1")["rerun"]["load_argv"])
    answer = get(root, "/points/1/requests")
    assert {watts for _, watts in answer["power_w"]} == {210}
    assert min(abs(at - answer["start_s"]) for at, _ in answer["power_w"]) <= 1


def test_failures_are_filed_under_their_check_and_drawn(wattmark):
    url = wattmark.mock("--ttft-ms", 0, "--itl-ms", 0, "--fault", "refuse", "--fault-every", 2)
    wattmark.run("load", "--url", url, "--isl", 8, "--osl", 2, "--request-count", 6, "--no-calibrate", status=1)
    root = wattmark.listen("serve")
    page = get(root, "/points/1")
    assert page["trust"]["checks"]["failures"]["state"] == "bad"
    assert page["trust"]["checks"]["throttling"]["state"] == "unknown"
    assert not page["point"]["on_frontier"]
    lost = [request for request in get(root, "/points/1/requests")["drawn"] if request["outcome"] != "completed"]
    assert [request["ttft_ms"] for request in lost] == [None] * 3


def test_thinning_keeps_the_slowest_requests_and_the_peak_of_the_queue(wattmark, mock):
    wattmark.run("load", "--url", mock, *SHORT, status=None)
    replace_requests(wattmark, 1, 20_000)
    root = wattmark.listen("serve")
    whole = get(root, "/points/1/requests")
    assert (whole["count"], whole["thinned"]) == (20_000, True)
    assert len(whole["drawn"]) <= 2200
    assert whole["slowest"][:20] == list(range(19_999, 0, -1000))
    assert set(whole["slowest"]) <= {request["index"] for request in whole["drawn"]}
    assert max(depth for _, depth in whole["in_flight"]) == 21
    assert max(depth for _, depth in whole["awaiting_first_token"]) == 11
    part = get(root, "/points/1/requests?from_s=4.9995&to_s=5.0995")
    assert [request["index"] for request in part["drawn"]] == list(range(5000, 5100))
    assert get(root, "/points/1/requests?from_s=1e300")["count"] == 0
    assert "before" in get(root, "/points/1/requests?from_s=2&to_s=1", 400)["error"]["problem"]


def test_clocks_show_throttling_and_idle_time_does_not_count(wattmark):
    steady, slowed = (ingest_job(wattmark, run, f"2026-03-0{run}", slow_seconds=5 * run - 5) for run in (1, 2))
    root = wattmark.listen("serve")
    assert get(root, f"/points/{steady}")["trust"]["checks"]["throttling"]["state"] == "good"
    trust = get(root, f"/points/{slowed}")["trust"]
    assert trust["checks"]["throttling"]["state"] == "caution"
    assert [(gpu["dip_share"], gpu["lowest_mhz"]) for gpu in trust["clocks"]] == [(0, 1980), (0.25, 1200)]


def test_a_diff_names_what_changed_and_warns_of_other_questions(wattmark, mock):
    first = ingest_job(wattmark, 1, "2026-03-01")
    second = ingest_job(wattmark, 2, "2026-03-02", image="server:2", tput_per_gpu=900.0)
    for seqs, driver, concurrency in ((4, 550, 1), (8, 570, 2)):
        labels = (f"--setting=--max-num-seqs={seqs}", "--tag", f"driver={driver}", "--concurrency", concurrency)
        wattmark.run("load", "--url", mock, *SHORT, *labels, status=None)
    root = wattmark.listen("serve")

    def diff(point, baseline):
        answer = get(root, f"/points/{point}/diff?baseline={baseline}")
        return answer, {part["section"]: [list(one.values()) for one in part["changes"]] for part in answer["sections"]}

    assert get(root, f"/points/{second}")["previous_id"] == first
    answer, changes = diff(second, first)
    assert (answer["not_comparable"], changes["image"][0][2], changes["workload"]) == ([], "server:2", [])
    assert (answer["figures"][0]["change_pct"], answer["figures"][0]["better"]) == (pytest.approx(-10), False)
    answer, changes = diff(4, 3)
    assert (changes["flags"], changes["driver"]) == ([["--max-num-seqs", "4", "8"]], [["driver", "550", "570"]])
    assert "load" in answer["not_comparable"]
    assert {"simulated", "model", "workload", "client"} <= set(diff(3, first)[0]["not_comparable"])
    get(root, "/points/1/diff?baseline=99", 404)


def test_a_logs_pages_hold_all_of_it_without_colours(wattmark):
    lines = [f"line {number}" for number in range(15_000)]
    ingest_job(wattmark, 1, "2026-03-01", log="\x1b[31mred\x1b[0m\r\n" + "\n".join(lines))
    root = wattmark.listen("serve")
    (log,) = get(root, "/points/1")["logs"]
    target = f"/logs/{log['file_id']}?run={log['run_id']}&page="
    assert "".join(get(root, f"{target}{page}")["text"] for page in (2, 1, 0)).split("\n") == ["red", *lines]
    get(root, f"{target}3", 404)
    source = get(root, "/run?id=1")["sources"][0]
    get(root, f"/logs/{source['file_id']}?run=1", 404)


def test_an_alias_expires_and_never_touches_the_data(wattmark):
    ingest_job(wattmark, 1, "2026-03-01")
    before = wattmark.json("report")
    wattmark.run("db", "alias", "--run", 1, "--name", "Launch day", "--until", "2200-01-01")
    root = wattmark.listen("serve")
    assert [alias["name"] for alias in get(root, "/run-aliases")["aliases"]] == ["Launch day"]
    wattmark.run("ingest", "run_1")
    wattmark.run("db", "verify")
    assert wattmark.json("report") == before

    sql(wattmark, "UPDATE ledger SET document = replace(document, '2200-', '2020-')")
    assert get(root, "/run-aliases")["aliases"] == []
    assert wattmark.json("db", "alias", "--run", 1, "--name", "Again")["aliases"][0]["expires_at"] is None
    assert wattmark.json("db", "alias", "--run", 1, "--remove")["aliases"] == []
    for flags, cause in [
        (("--run", 9, "--name", "a"), "no run '9'"),
        (("--run", 1), "set or removed"),
        (("--run", 1, "--name", "a", "--until", "2020-01-01"), "has passed"),
        (("--run", 1, "--name", "a", "--until", "soon"), "cannot be 'soon'"),
    ]:
        assert cause in wattmark.run("db", "alias", *flags, status=2).stderr


def test_the_cached_share_leaves_out_requests_that_the_run_cut_off(wattmark, mock):
    load = ["--endpoint-type", "completions", "--isl", 100, "--osl", 2, "--request-count", 4]
    assert wattmark.json("load", "--url", mock, *load, status=None)["input_tokens"] == 400
    counts = "'$.cached_tokens', 200, '$.input_tokens', 800, '$.requests.unfinished', 4"
    sql(wattmark, f"UPDATE points SET summary = json_set(summary, {counts})")
    assert get(wattmark.listen("serve"), "/points/1")["trust"]["cached_share"] == 0.5
