"""What `ingest` makes of each format."""

import json
import urllib.parse

import pytest
from point_stores import get
from pytest import approx
from rig_ingest import START, bench, row, sha256, split_row

RATES = ["gpus", "total_tokens_per_s", "input_tokens_per_s", "output_tokens_per_s"]


def pick(record, *keys):
    return [record[key] for key in keys]


def published(source, run="7/attempts/2", **changes):
    """The row as the API gives it."""
    figures = {key: value for key, value in source.items() if isinstance(value, float)}
    names = {"hardware": source["hw"], "model": "dsr1", "spec_method": "none", "date": "2026-05-01"}
    engine = {
        f"{role}_{key}": source[key]
        for role in ["prefill", "decode"]
        for key in ["tp", "ep", "dp_attention"]
        if key in source
    }
    gone = {*figures, "hw", "infmax_model_prefix", "spec_decoding", "tp", "ep", "dp_attention"}
    link = {"run_url": f"https://ci.example/actions/runs/{run}", "metrics": figures}
    return {key: value for key, value in source.items() if key not in gone} | names | engine | link | changes


def test_an_aggregate_row_becomes_whole_deployment_rates_and_milliseconds(ingest):
    point = ingest.point(row(queue_depth=3), "--tag", "rack=a7")
    assert pick(point, *RATES) == [4, 4000, 3200, 800]
    assert pick(point["ttft_ms"], "p50", "p999", "mean") == [250, 500, None]
    assert pick(point, "interactivity_tokens_per_s", "interactivity_basis") == [approx(50), "median_tpot"]
    assert point["other_metrics"] == {"queue_depth": 3}
    assert pick(point, "image", "tags", "power") == ["registry.example/team/server:1", {"rack": "a7"}, None]
    assert point["requests"]["failed"] is None
    assert point["run"]["id"] == sha256(row(queue_depth=3))


def test_each_rate_is_multiplied_by_its_own_gpus_or_left_out(ingest):
    both = {"num_prefill_gpu": 10, "num_decode_gpu": 10, "is_multinode": False}
    cases = [
        (row(pp=2, pcp_size=2, dcp_size=4), [16, 16000, 12800, 3200]),
        (row(num_gpus=2, is_multinode="False"), [2, 2000, 1600, 400]),
        (split_row(), [10, 10000, 8000, 2000]),
        (split_row(input_tput_per_gpu=800.0, output_tput_per_gpu=200.0), [10, 10000, 8000, 2000]),
        (split_row(num_decode_gpu=0, input_tput_per_gpu=750.0), [2, 2000, 1500, 500]),
        (published(row(ep=4), num_prefill_gpu=16, num_decode_gpu=16), [4, 4000, 3200, 800]),
        (published(split_row(), **both), [10, 10000, None, None]),
        (row(tp=...), [None, None, None, None]),
    ]
    ingest.files({"a.json": [source | {"conc": number} for number, (source, _) in enumerate(cases, 1)]})
    points = sorted(ingest.points(), key=lambda point: point["concurrency"])
    assert [pick(point, *RATES) for point in points] == [expected for _, expected in cases]
    assert [point["topology"]["disaggregated"] for point in points[2:5]] == [True, True, False]
    assert [point["decode_gpus"] for point in points[3:7]] == [8, None, None, None]
    assert points[6]["other_metrics"]["output_tput_per_gpu"] == 250
    assert points[7]["other_metrics"]["tput_per_gpu"] == 1000


def test_names_are_brought_to_one_spelling_and_unknown_ones_reported(ingest):
    cases = [
        ({"hw": "cluster:H100-dgxc"}, "hardware", "h100"),
        ({"hw": "AMD Instinct MI355X"}, "hardware", "mi355x"),
        ({"hw": "Z9-turbo"}, "hardware", "z9-turbo"),
        ({"framework": "dynamo-TRTLLM"}, "engine", "dynamo-trt"),
        ({"framework": "sglang-disagg"}, "engine", "mori-sglang"),
        ({"framework": "atom-disagg"}, "engine", "mooncake-atom"),
        ({"precision": "NVFP4"}, "precision", "fp4"),
        ({"spec_decoding": ""}, "speculation", "none"),
        ({"infmax_model_prefix": "gptoss"}, "model", "gptoss120b"),
        ({"infmax_model_prefix": ...}, "model", "dsr1"),
        ({"infmax_model_prefix": ..., "model": "Lab/New-7B"}, "model", "lab/new-7b"),
        ({"infmax_model_prefix": ..., "model": "Lab/Ours"}, "model", "ours"),
    ]
    ingest.write({"names.yaml": "lab/OURS: Ours\n"})
    rows = [row(conc=number, **change) for number, (change, _, _) in enumerate(cases, 1)]
    outcome = ingest.files({"a.json": rows}, "--model-table", "names.yaml")
    points = ingest.points()
    assert [point[field] for point, (_, field, _) in zip(points, cases, strict=True)] == [case[2] for case in cases]
    assert points[0]["original_names"]["hardware"] == "cluster:H100-dgxc"
    assert outcome["unknown_names"] == {"hardware": ["z9-turbo"], "model": ["lab/new-7b"]}


def test_failed_and_bad_rows_are_counted_and_never_replace_a_point(ingest):
    failed = [row(output_tput_per_gpu=0), row(num_requests_successful=0), row(benchmark_outcome={"status": "failed"})]
    bad = [row(conc="many"), row(median_ttft=-1), row(conc=...), {"note": 1}, 7]
    outcome = ingest.files({"a.json": [row(tput_per_gpu=1.0), row(), *failed, *bad]})
    assert outcome["failed_rows"] == {"no_output": 1, "no_request_completed": 1, "status_failed": 1}
    assert outcome["skipped_rows"] == {
        "invalid_conc": 1,
        "invalid_median_ttft": 1,
        "no_concurrency": 1,
        "unknown_shape": 2,
        "same_key_as_a_later_row": 1,
    }
    assert "same key" in outcome["warnings"][0]["problem"]
    assert [point["total_tokens_per_s"] for point in ingest.points()] == [4000]


def test_agentic_rows_of_both_layouts_recompute_interactivity(ingest):
    agentic = {"scenario_type": "agentic-coding", "isl": None, "osl": None}
    latency = {"ttft": {"p90": 3.0}, "itl": {"p90": 0.04}, "full_response_itl": {"p90": 0.05}, "intvty": {"p90": 99}}
    nested = row(**agentic, tput_per_gpu=..., input_tput_per_gpu=..., output_tput_per_gpu=..., kv_offloading="dram")
    nested["request_metrics"] = {
        "latency": latency,
        "throughput": {"per_gpu": {"total_tput_tps": 500, "input_tput_tps": 490, "output_tput_tps": 10}},
        "cache": {"theoretical_cache_hit_rate": 0.9},
    }
    nested["server_metrics"] = {"cache": {"gpu_cache_hit_rate": 0.4, "cpu_cache_hit_rate": None}}
    ingest.files({"a.json": [nested, row(**agentic, conc=..., users=3, p90_itl=0.1, p90_intvty=99.0)]})
    new, old = ingest.points()
    assert pick(new, *RATES, "offload") == [4, 2000, 1960, 40, "on"]
    assert pick(new, "interactivity_tokens_per_s", "interactivity_basis") == [approx(20), "p90_itl"]
    assert pick(new["workload"], "kind", "isl") + [new["ttft_ms"]["p90"]] == ["agentic", None, 3000]
    assert new["cache_hit_rates"] == {"gpu": 0.4, "cpu": None, "external": None, "theoretical": 0.9}
    assert pick(old, "concurrency", "offload", "interactivity_tokens_per_s") == [3, "off", approx(10)]
    assert old["other_metrics"]["p90_intvty"] == approx(10)


def test_verdicts_withhold_their_own_figures_only(ingest):
    figures = {"avg_power_w": 600, "avg_temp_c": 70, "total_cpu_energy_j": 50, "workers": [{"role": "decode"}]}
    figures |= {"power_invalid_reasons": ["why"], "power_audit": {"cpu": {"source": "acpi"}}}
    # The GPU's verdict as given and as stored, and the CPU's.
    cases = [(1, 1, 0), ("1", 1, "1"), (0, 0, 1), (True, 0, True), ("yes", 0, ...), (..., None, 1)]
    rows = [
        row(conc=number, power_valid=given, cpu_power_valid=cpu, power_metric_schema_version=number / 2, **figures)
        for number, (given, _, cpu) in enumerate(cases, 1)
    ]
    assert ingest.files({"a.json": rows})["power"] == {"valid": 2, "invalid": 3, "unvalidated": 1}
    points = ingest.points()
    for point, (_, verdict, _) in zip(points, cases, strict=True):
        power, shown = point["power"], verdict != 0
        assert repr(power["power_valid"]) == repr(verdict)  # Python takes True for 1.
        assert [power["avg_power_w"] == 600, len(power["workers"]), "avg_temp_c" in point["other_metrics"]] == [
            shown
        ] * 3
        assert pick(power, "power_invalid_reasons", "power_audit") == [["why"], figures["power_audit"]]
        assert "total_cpu_energy_j" not in point["other_metrics"]
    assert [point["power"]["total_cpu_energy_j"] for point in points] == [None, 50, 50, None, None, 50]
    assert [point["power"]["power_metric_schema_version"] for point in points] == [None, 1, None, 2, None, 3]


def test_history_rows_add_to_a_point_and_erase_nothing(ingest):
    ingest.files({"run_7/agg_bmk.json": [row(mean_ttft=0.3)]}, "--attempt", 2)
    outcome = ingest.files({"history.json": [published(row(median_ttft=..., p99_itl=0.1))]})
    (point,) = ingest.points()
    assert outcome["points"]["replaced"] == 1
    assert [point["ttft_ms"]["mean"], point["ttft_ms"]["p50"], point["itl_ms"]["p99"]] == [300, 250, 100]
    assert pick(point["run"], "id", "attempt") == ["7", 2]


def test_a_raw_result_takes_its_deployment_from_flags_then_its_name(ingest):
    name = "sglang_mxfp4_mtp_tp4_isl512_osl128_h200.json"
    point = ingest.point(bench(completed=15), "--hardware", "B200", "--tp", 2, name=name)
    assert pick(point, "model", "hardware", "engine", "precision") == ["gptoss120b", "b200", "sglang", "fp4"]
    assert pick(point, *RATES, "speculation") == [2, 1000, 800, 200, "mtp"]
    assert pick(point["workload"], "isl", "osl") == [512, 128]
    assert point["requests"] == {"sent": 20, "completed": 15, "failed": 5, "unfinished": None}
    assert point["verdict"]["warnings"][0].startswith("failed_requests: 5 of 20")


def test_the_benchs_backend_is_no_engine_and_the_variant_is_in_seconds(ingest):
    seconds = {"median_ttft_ms": ..., "median_ttft": 0.5, "total_token_throughput": ..., "input_throughput": 700}
    point = ingest.point(bench(**seconds, request_rate=2.5), name="vllm-2.5qps-concurrency4-model.json")
    assert pick(point, "engine", "gpus", "total_tokens_per_s") == [None, None, 900]
    assert [point["ttft_ms"]["p50"], *pick(point["pressure"], "loop", "requests_per_s")] == [500, "open", 2.5]


def test_our_own_exports_in_the_peers_formats_come_back_whole_and_simulated(ingest, wattmark):
    load = ["--url", wattmark.mock("--ttft-ms", 2, "--itl-ms", 1), "--model", "m", "--db", "own.db"]
    load += ["--isl", 16, "--osl", 6, "--concurrency", 2, "--request-count", 6]
    wattmark.run("profile", *load, "--streaming", "--artifact-dir", "out", status=None)
    (own,) = wattmark.json("report", "--db", "own.db")["points"]
    exports = ["out", "out/profile_export.jsonl", "out/profile_export_aiperf.csv"]
    for number, path in enumerate(exports):
        ingest(path, "--run", number)
    whole, from_records, from_table = ingest.points()
    assert [point["simulated"] for point in (whole, from_table)] == [True, True]
    assert pick(whole, "model", "concurrency") + pick(whole["workload"], "isl", "osl") == ["m", 2, 16, 6]
    for point in whole, from_records, from_table:
        assert point["output_tokens_per_s"] == approx(own["output_tokens_per_s"], abs=0.02)
        assert point["tpot_ms"]["p50"] == approx(own["tpot_ms"]["p50"], abs=0.01)
    assert ingest.sql("SELECT count(*), sum(output_tokens) FROM requests GROUP BY point_id") == [(6, 36)] * 2


def test_an_early_aiperf_summary_is_read_by_its_units(ingest):
    metrics = {
        "request_count": {"unit": "requests", "avg": 9},
        "ttft": {"unit": "sec", "avg": 0.5, "p99": 0.75},
        "inter_token_latency": {"unit": "ms", "avg": 11, "p50": 10},
        "inter_chunk_latency": {"unit": "us", "avg": 30000},
        "output_token_throughput": {"unit": "tokens/sec", "avg": 90},
        "total_isl": {"unit": "tokens", "avg": 1800},
        "benchmark_duration": {"unit": "sec", "avg": 2},
    }
    config = {"endpoint": {"model_names": ["M"]}, "loadgen": {"concurrency": 3}}
    config["cli_command"] = "aiperf profile --api-key sk-sesame"
    point = ingest.point({"records": metrics, "input_config": config})
    assert [point["ttft_ms"]["p99"], point["tpot_ms"]["p50"], point["itl_ms"]["mean"]] == [750, 10, approx(30)]
    assert pick(point, "total_tokens_per_s", "concurrency", "model") == [990, 3, "m"]


def test_guidellms_inter_token_latency_is_tpot(ingest):
    def figures(mean, **more):
        return {"successful": {"mean": mean, "median": mean, "percentiles": {"p99": 2 * mean}} | more}

    metrics = {
        "request_totals": {"successful": 10, "errored": 0, "incomplete": 2, "total": 12},
        "time_to_first_token_ms": figures(40),
        "time_per_output_token_ms": figures(9),
        "inter_token_latency_ms": figures(5),
        "request_latency": figures(0.25),
        "prompt_token_count": figures(30, total_sum=300),
        "prompt_tokens_per_second": figures(150),
        "output_tokens_per_second": figures(80) | {"incomplete": {"mean": 5}},
    }
    strategies = [{"type_": "synchronous"}, {"type_": "concurrent", "streams": 4}, {"type_": "poisson", "rate": 2.5}]
    data = [{"kind": "synthetic_text", "prompt_tokens": 32, "output_tokens": 16}]
    report = {"metadata": {"guidellm_version": "0.8.1"}, "config": {"spec": {"data": data}}}
    report["benchmarks"] = [
        {"config": {"strategy": strategy, "backend": {"model": "m"}}, "metrics": metrics, "start_time": START}
        for strategy in strategies
    ]
    ingest.files({"benchmarks.json": report}, "--gpus", 2)
    points = ingest.points()
    assert [pick(point["pressure"], "concurrency", "requests_per_s") for point in points] == [
        [1, None],
        [4, None],
        [None, 2.5],
    ]
    assert pick(points[0], *RATES, "input_tokens", "interactivity_tokens_per_s") == [2, 235, 150, 85, 300, 200]
    assert [points[0]["e2e_ms"]["p99"], points[0]["workload"]["isl"], points[0]["requests"]["sent"]] == [500, 32, 12]


def test_a_history_gives_points_accuracy_and_named_figures(ingest):
    extra = "Run: https://ci.example/runs/5 | GPU: AMD Instinct MI355X | ROCm: 7.2.3 | Docker: server:2"
    prefix = "ATOM::Big Model MTP3 1024/256 c=8 "

    def point(output):
        figures = {"throughput (tok/s)": output, "Total Tput (tok/s)": 5 * output, "TPOT (ms)": 20, "_gpu_count": 8}
        return [{"name": prefix + name, "value": value, "unit": "", "extra": extra} for name, value in figures.items()]

    encoded = {"model": "Split", "hardware": "mi355x", "completed": 5, "num_prefill_gpu": 4, "num_decode_gpu": 8}
    encoded |= {"output_tput": 80, "total_tput": 400, "ttft_ms": 30, "ttft_p99": 60, "median_tpot_ms": 10}
    part = "perf_point=" + urllib.parse.quote(json.dumps(encoded))
    benches = [
        *point(100),
        *point(200),
        *point(0),
        {"name": "Atomesh::Split 1p1d 1024/256 c=4 perf point", "value": 10, "unit": "point", "extra": part},
        {"name": "ATOM::Big Model accuracy (GSM8K)", "value": 0.9, "unit": "score", "extra": "strict-match: 0.8"},
        {"name": "Atomesh-Mocker::cell request throughput", "value": 7000, "unit": "req/s"},
    ]
    data = {"entries": {"Benchmark": [{"commit": {"id": "abc"}, "date": START * 1000, "benches": benches}]}}
    outcome = ingest.files({"data.js": f"window.BENCHMARK_DATA = {json.dumps(data)};\n"})
    split, first, repeat = ingest.points()
    assert outcome["failed_rows"] == {"no_output": 1}
    assert pick(first, *RATES, "model", "hardware") == [8, 500, 400, 100, "big model mtp3", "mi355x"]
    assert pick(first, "interactivity_tokens_per_s", "interactivity_basis") == [50, "mean_tpot"]
    assert pick(first["run"], "id", "commit", "url") == [str(START * 1000), "abc", "https://ci.example/runs/5"]
    assert first["tags"] == {"driver": "ROCm 7.2.3"}
    assert pick(repeat, "output_tokens_per_s", "fingerprint") == [200, "repeat-2"]
    assert pick(split, *RATES, "decode_gpus") + pick(split["ttft_ms"], "mean", "p99") == [12, 400, 320, 80, 8, 30, 60]
    assert [pick(one, "task", "score", "strict_score") for one in ingest.evaluations()] == [["gsm8k", 0.9, 0.8]]
    assert ingest.sql("SELECT value, simulated FROM figures") == [(7000, 1)]


def test_a_run_of_named_figures_alone_is_listed_with_their_count(ingest, wattmark):
    benches = [{"name": f"Atomesh-Mocker::cell {name}", "value": 7, "unit": "ms"} for name in ("p50", "p99")]
    data = {"entries": {"Benchmark": [{"date": START * 1000, "benches": benches}]}}
    ingest.files({"data.js": f"window.BENCHMARK_DATA = {json.dumps(data)};\n"})
    (run,) = get(wattmark.listen("serve"), "/runs")["runs"]
    assert pick(run, "points", "figures", "simulated") == [0, 2, True]
    assert wattmark.json("db", "runs")["runs"][0]["figures"] == 2
    assert wattmark.run("db", "runs").stdout.splitlines()[-1].split()[3:6] == ["0", "0", "2"]


def test_a_secret_in_a_tag_is_not_stored(ingest):
    tags = ["api_key=s3cr3t", "db_passwd=x", "pass=2", "db=postgresql://u:pw@db/x", "args=--api-key k --tp 8"]
    point = ingest.point(row(), *(f"--tag={tag}" for tag in tags))
    hidden = dict.fromkeys(["api_key", "db_passwd"], "(hidden)")
    assert point["tags"] == hidden | {"pass": "2", "db": "postgresql://***@db/x", "args": "--api-key *** --tp 8"}


def test_accuracy_rows_and_lm_eval_files(ingest):
    scores = {"task": "gsm8k", "em_strict": 0.9, "em_flexible": 0.95, "n_eff": 100, "disagg": True}
    results = {"exact_match,strict-match": 0.5, "exact_match,flexible-extract": 0.6}
    lm_eval = {"results": {"gsm8k": results}, "n-samples": {"gsm8k": {"effective": 50}}, "n-shot": {"gsm8k": 3}}
    lm_eval["config"] = {"model_args": "model=Lab/M,num_concurrent=16"}
    files = {
        "in/a.json": [row(**scores, source="x"), row(**scores, source="y"), row(**scores | {"em_strict": 90})],
        "in/eval_job/results_1.json": lm_eval,
        "in/eval_job/meta_env.json": row(conc=64),
        "in/results_2.json": lm_eval,
    }
    assert ingest.files(files, "--run", 1)["skipped_rows"] == {"invalid_em_strict": 1}
    found = ingest.evaluations()
    assert [
        pick(one, "score", "strict_score", "total", "concurrency") + [one["deployment"]["model"]] for one in found
    ] == [
        [0.95, 0.9, 100, 8, "dsr1"],
        [0.95, 0.9, 100, 8, "dsr1"],
        [0.6, 0.5, 50, 64, "dsr1"],
        [0.6, 0.5, 50, 16, "lab/m"],
    ]
    assert [found[0]["deployment"]["topology"]["disaggregated"], found[0]["deployment"]["gpus"]] == [False, 4]


def test_reliability_rows_repeat_but_two_downloads_do_not_add_up(ingest):
    day = {"hardware": "h200", "date": "2026-05-01", "n_success": 3, "total": 4}
    ingest.files({"a.json": [day, day]})
    ingest.files({"b.json": [day, day, day | {"date": "2026-05-02", "n_success": 0, "total": 0}]})
    assert ingest.sql("SELECT count(*), sum(n_success), sum(total) FROM reliability") == [(3, 6, 8)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace('"conc"', '"p99_itl": NaN, "p90_itl": -Infinity, "p99_e2el": 1e999, "conc"'),
        lambda text: "\n".join(json.dumps(one) for one in json.loads(text)),
    ],
)
def test_a_file_gives_the_same_points_however_it_was_saved(ingest, saved):
    text = json.dumps([row(), row(conc=16)], indent=1)
    ingest.files({"a.json": text}, "--run", 1)
    assert ingest.files({"b.txt": saved(text)}, "--run", 1)["points"]["unchanged"] == 2


def test_an_aiperf_table_and_records_survive_a_spreadsheet_and_other_tools(ingest):
    table = "Note;avg;Metric;p50\nx;12,5;Inter\u00a0Token Latency (ms);NaN\n\nMetric;Value\nRequest Count;4\n"
    metrics = {"request_latency": {"value": 500, "unit": "ms"}, "output_sequence_length": {"value": "10"}}
    record = {"metadata": {"request_start_ns": START * 1e9}, "metrics": metrics | {"other": float("nan")}}
    files = {
        "a/t.csv": table + "Output Token Throughput (tokens/sec);80,5\n",
        "b/r.jsonl": json.dumps(record) + "\n{cut",
    }
    assert ingest.files(files)["skipped_rows"] == {"unreadable_request_record": 1}
    records, summary = sorted(ingest.points(), key=lambda point: point["output_tokens_per_s"])
    assert [summary["output_tokens_per_s"], summary["tpot_ms"]["mean"], records["output_tokens_per_s"]] == [
        80.5,
        12.5,
        20,
    ]
    assert records["verdict"]["warnings"][0].startswith("partial_records")


def test_our_own_accuracy_result_comes_back_whole(ingest):
    own = {"task": "gsm8k", "deployment": {"model": "M", "simulated": True}, "score": 0.5, "robust_score": 0.75}
    ingest.files({"a.json": own, "b.json": {"results": {"gsm8k": {"exact_match,x": 1}}, "wattmark": own}})
    assert [[one["robust_score"], one["deployment"]["simulated"]] for one in ingest.evaluations()] == [[0.75, True]] * 2
