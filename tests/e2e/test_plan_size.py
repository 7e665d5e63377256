"""`plan size`: the cheapest measured fleet for a demand."""

import json
import random
import shlex

import pytest
from fleet_by_hand import fleet, most_replicas
from plan_rows import agentic, ingest, row, sheet, study, watts
from point_stores import sql
from pytest import approx

# Eight b200 at 20, 40 and 80 tokens/s per user give 6400, 4000 and 1600 output tokens/s.
CURVE = [row(20, 8000, ttft=4), row(40, 5000, ttft=1), row(80, 2000, ttft=0.2)]
DEMAND = ("--output-tokens-per-s", "50k")


def sized(wattmark, *words):
    return study(wattmark, "size", *words)


def offers(answer):
    return [answer["best"], *answer["others"]] if answer["best"] else answer["others"]


def outcomes(answer, key="concurrency"):
    return {offer[key]: offer["outcome"] for offer in offers(answer)}


def codes(answer):
    return {each["code"] for each in answer["assumptions"]}


def test_the_answer_is_a_measured_point_in_whole_replicas(wattmark):
    ingest(wattmark, [*CURVE, row(50, 3000, hw="mi355x", conc=30)])
    answer = sized(wattmark, *DEMAND, "--floor", 30)
    best = answer["best"]
    assert [best[key] for key in ("concurrency", "replicas", "gpus", "hosts", "racks")] == [40, 13, 104, 13, 4]
    assert best["usd_per_hour"] == approx(104 * 1.73)
    assert best["provisioned_kw"] == approx(104 * 1.71)
    assert best["headroom_pct"] == approx(4)
    assert best["usd_per_million_tokens"] == approx(104 * 1.73 / 180)
    assert best["full_load_usd_per_million_tokens"] == approx(1.73 / 1.8)
    assert outcomes(answer) == {40: "best", 30: "costs-more", 20: "costs-more", 80: "misses-limit"}
    assert answer["others"][0]["extra_cost_pct"] == approx(100 * (168 * 1.5 / (104 * 1.73) - 1))
    assert codes(answer) == {"steady-demand", "linear-scaling", "closed-loop", "single-run", "whole-hosts", "rack-size"}

    assert sized(wattmark, *DEMAND, "--floor", 30, "--headroom", 4)["best"]["replicas"] == 13
    assert sized(wattmark, *DEMAND, "--floor", 30, "--headroom", 4.1)["best"]["replicas"] == 14
    assert sized(wattmark, *DEMAND, "--floor", 30, "--gpu-price", "b200=3")["best"]["hardware"] == "mi355x"
    assert "no-limits" in codes(sized(wattmark, *DEMAND))
    for limit, load in (("ttft_ms.p50<=1000", 40), ("ttft_ms.p50<1000", 20)):
        assert sized(wattmark, *DEMAND, "--hardware", "b200", "--slo", limit)["best"]["concurrency"] == load
    lacking = sized(wattmark, *DEMAND, "--slo", "ttft_ms.p99<1e6")
    assert (lacking["best"], lacking["reason"]) == (None, "limit-not-measured")
    assert lacking["next_point"]["kind"] == "missing-figure"

    for flag, amount, replicas in (
        ("--total-tokens-per-s", "2M", 50),
        ("--input-tokens-per-s", "0.36M", 10),
        ("--requests-per-s", 100, 26),
        ("--users", "1,000,001", 25001),
    ):
        answer = sized(wattmark, flag, amount, "--floor", 30, "--hardware", "b200")
        assert answer["best"]["replicas"] == replicas
        assert ("requests-from-lengths" in codes(answer)) == (flag == "--requests-per-s")


def test_fleets_are_those_of_placing_replicas_one_by_one(wattmark):
    sizes = (1, 2, 3, 4, 6, 8, 12, 20, 28, 36, 40, 72, 80)
    ingest(wattmark, [row(40, 1000, hw=hw, gpus=gpus) for hw in ("b200", "gb200") for gpus in sizes])
    for demand in (1, 72_000, 72_001, *random.Random(1).sample(range(2, 900_000), 4)):
        found = offers(sized(wattmark, "--total-tokens-per-s", demand))
        assert len(found) == 2 * len(sizes)
        for offer in found:
            gpus, nvl72 = offer["gpus_per_replica"], offer["hardware"] == "gb200"
            replicas, paid, racks = fleet(demand, 1000 * gpus, gpus, nvl72)
            assert (offer["replicas"], offer["gpus"], offer["racks"]) == (replicas, paid, racks)
            room = (replicas + offer["spare_replicas"]) * 1000 * gpus
            assert fleet(room, 1000 * gpus, gpus, nvl72)[1] == paid < fleet(room + 1, 1000 * gpus, gpus, nvl72)[1]
        assert [offer["usd_per_hour"] for offer in found] == sorted(offer["usd_per_hour"] for offer in found)

    for lot, paid in (("gpu", (18, 18)), ("host", (24, 24)), ("rack", (48, 72))):
        found = offers(sized(wattmark, "--total-tokens-per-s", "18k", "--buy", lot, "--gpus-per-rack", 48))
        by_hardware = {offer["hardware"]: offer["gpus"] for offer in found if offer["gpus_per_replica"] == 6}
        assert (by_hardware["b200"], by_hardware["gb200"]) == paid


def test_a_power_budget_is_held_on_provisioned_or_modelled_power(wattmark):
    ingest(wattmark, [row(40, 5000, **watts(5600)), row(40, 5000, hw="mi355x", conc=41)])
    assert outcomes(sized(wattmark, *DEMAND), "hardware") == {"mi355x": "best", "b200": "costs-more"}
    exact = sized(wattmark, *DEMAND, "--power-budget", "177.84kW")
    assert outcomes(exact, "hardware") == {"b200": "best", "mi355x": "over-budget"}
    assert exact["best"]["budget_left_kw"] == approx(0)
    short = sized(wattmark, *DEMAND, "--power-budget", "177839W")
    assert (short["best"], short["reason"], short["others"][0]["hardware"]) == (None, "over-budget", "b200")
    modelled = sized(wattmark, *DEMAND, "--power-budget", "150kW", "--power", "modelled")
    assert outcomes(modelled, "hardware") == {"b200": "best", "mi355x": "no-power"}
    assert modelled["best"]["modelled_kw"] == approx(13 * 10.2227 * 1.1)


def test_nothing_unofficial_unpriced_replaced_or_of_another_study_is_recommended(wattmark):
    ingest(wattmark, [row(40, 90_000)], 1, "2026-02-01")
    others = [row(40, 90_000, hw="lab"), row(40, 90_000, isl=1024), row(40, 90_000, infmax_model_prefix="small")]
    ingest(wattmark, [row(40, 5000), agentic(200, 900), *others], 2)
    ingest(wattmark, [row(40, 90_000, hw="h200")], 3, "2026-03-02", "--unofficial")
    ingest(wattmark, [row(40, 90_000, hw="h100")], 4, "2026-03-02", "--simulated")
    chosen = (*DEMAND, "--model", "dsr1", "--workload", "8192/1024")
    measured, simulated = wattmark.json("plan", "size", *chosen)["studies"]
    assert outcomes(measured, "hardware") == {"b200": "best", "lab": "no-cost", "h200": "unofficial-run"}
    assert measured["best"]["replicas"] == 13
    assert simulated["simulated"] and outcomes(simulated, "hardware") == {"h100": "best"}
    assert wattmark.run("plan", "size", *chosen).stdout.count("say nothing about real hardware") == 1
    assert sized(wattmark, "--requests-per-s", 5, "--workload", "agentic")["reason"] == "no-capacity"

    own = "hardware: {lab: {name: Lab, vendor: Us}}\nprices: {tables: {late_2026: {rows: {lab: {hyperscaler: 2}}}}}"
    (wattmark.folder / "own.yaml").write_text(own)
    answer = wattmark.json("plan", "size", *chosen, "--hardware-file", "own.yaml")["studies"][0]
    assert [answer["best"][key] for key in ("hardware", "usd_per_hour", "racks", "provisioned_kw")] == [
        *("lab", 16, None, None)
    ]


def test_a_lucky_file_does_not_stand_for_its_repeats(wattmark):
    for rate, ttft in ((4000, 0.5), (5000, 2), (9000, 0.4)):
        ingest(wattmark, [row(40, rate, ttft=ttft)], None)
    best = sized(wattmark, *DEMAND)["best"]
    assert (best["repeats"], best["replicas"]) == (3, 16)
    assert (best["capacity_per_replica"], best["best_capacity_per_replica"]) == approx((3200, 7200))
    (missed,) = sized(wattmark, *DEMAND, "--slo", "ttft_ms.p50<1000")["others"]
    assert (missed["outcome"], missed["limits"][0]["value"]) == ("misses-limit", 2000)


def restate(wattmark, point, **changes):
    ((text,),) = sql(wattmark, "SELECT summary FROM points WHERE id = ?", point)
    sql(wattmark, "UPDATE points SET summary = ? WHERE id = ?", json.dumps(json.loads(text) | changes), point)


def verdict(*warnings, reasons=()):
    return {"valid": not reasons, "reasons": list(reasons), "warnings": list(warnings)}


def test_the_ranking_too_passes_over_a_brief_probe_and_a_growing_queue(wattmark):
    load = ("load", "--url", wattmark.mock("--ttft-ms", 5, "--itl-ms", 2), "--isl", 16, "--osl", 8)
    for point, warnings in enumerate(([], ["short_probe: brief"], ["growing_queue: it grew"]), 1):
        wattmark.run(*load, "--concurrency", point, "--request-count", 4, status=None)
        restate(wattmark, point, total_tokens_per_s=100 * point, verdict=verdict(*warnings))
    (group,) = wattmark.json("report", "--best")["groups"]
    assert group["ranking"][0]["point"]["point_id"] == 1
    assert "probed it briefly" in wattmark.run("report", "--best", "--point", 2, status=1).stdout


def test_a_ranked_limit_holds_in_every_repeat(wattmark):
    load = ("load", "--url", wattmark.mock("--ttft-ms", 5, "--itl-ms", 2), "--isl", 16, "--osl", 8)
    load += ("--concurrency", 2, "--request-count", 4, "--hardware", "b200", "--gpus", 8)

    def measured(point, tpot_ms):
        rates = {"output_tokens_per_s": 1000 / tpot_ms, "interactivity_tokens_per_s": 1000 / tpot_ms}
        times = {"tpot_ms": {"p50": tpot_ms}, "ttft_ms": {"p50": 100 * tpot_ms}}
        restate(wattmark, point, verdict=verdict(), **rates, **times)

    def ranked(limit, *flags, status=0):
        (group,) = wattmark.json("report", "--best", "--slo", f"tpot_ms.p50<{limit}", *flags, status=status)["groups"]
        return group["ranking"][0]

    wattmark.run(*load, "--repeats", 3, status=None)
    for point, tpot_ms in enumerate((26, 30.5, 28), 1):
        measured(point, tpot_ms)
    for flags in ((), ("--latest",)):
        missed = ranked(30, *flags, status=1)
        assert missed["reason"] == "at 2 concurrent, tpot_ms.p50 is 30.50 in point 2, the worst of 3 repeats"
    held = ranked(31)
    assert (held["point"]["point_id"], held["repeat_point_ids"]) == (3, [1, 2, 3])
    assert held["limits"] == [{"limit": "tpot_ms.p50<31", "value": 30.5, "holds": True, "point_id": 2}]
    assert "30.50  limits by the worst of 3" in wattmark.run("report", "--best", "--slo", "tpot_ms.p50<31").stdout

    loose, tight = (study(wattmark, "first-token", "--caps", "3,4", "--floor", floor)["caps"] for floor in (32, 33))
    assert [[winner["ttft_s"] for winner in cap["winners"]] for cap in loose + tight] == [[], [3.05], [], []]

    wattmark.run(*load, status=None)
    measured(4, 25)
    assert ranked(30, status=1)["rank"] is None
    assert ranked(30, "--latest")["repeat_point_ids"] == [4]
    wattmark.run(*load, status=None)
    counts = {"sent": 4, "completed": 2, "failed": 2, "unfinished": 0}
    restate(wattmark, 5, requests=counts, verdict=verdict(reasons=["failures: half"]))
    assert "2 requests failed in its repeat, point 5" in ranked(31, status=1)["reason"]


def test_the_answer_says_what_a_user_gets_and_whether_ttft_was_limited(wattmark):
    for speed, ttft in ((40, 33), (38, 0.5)):
        ingest(wattmark, [row(speed, 5000, ttft=ttft, conc=40)], None)
    ingest(wattmark, [row(40, 900, hw="h100", ttft=None), agentic(200, 900, ttft=3)])
    fixed = ("--workload", "8192/1024", "--floor", 30)
    for question in (DEMAND, ("--power-budget", "2MW")):
        text = wattmark.run("plan", "size", *question, *fixed).stdout
        assert "Per user  38.00 tokens/s (by median TPOT)" in text
        assert "33.00 s (p50). TTFT was not limited" in text and "add --slo 'ttft_ms.p50<=2000'" in text
        best, other = sheet(wattmark, "plan", "size", *question, *fixed)
        assert (float(best["ttft_s"]), best["ttft_statistic"], best["ttft_limited"]) == (33, "p50", "false")
        assert (other["ttft_s"], other["ttft_absent"]) == ("", "not-recorded")
    assert "unknown (p50: not recorded)" in wattmark.run("plan", "size", *DEMAND, "--hardware", "h100").stdout
    for limit, limited in (("ttft_ms.p50<40000", True), ("ttft_ms.p50>1", False), ("tpot_ms.p50<99", False)):
        best = sized(wattmark, *DEMAND, *fixed, "--slo", limit)["best"]
        assert (best["ttft_limited"], best["ttft_caution"] is None) == (limited, limited)
    for statistic, seconds in (("p90", 3), ("p75", 1.5)):
        best = sized(wattmark, *DEMAND, "--workload", "agentic", "--percentile", statistic)["best"]
        assert (best["ttft_statistic"], best["ttft_s"]) == (statistic, approx(seconds))


def test_a_budget_and_a_limit_give_the_most_that_it_delivers(wattmark):
    ingest(wattmark, [*CURVE, row(50, 3000, hw="mi355x", conc=30), row(40, 90_000, hw="lab", conc=41)])
    question = ("--power-budget", "2MW", "--floor", 30)
    answer = sized(wattmark, *question)
    best = answer["best"]
    assert [best[key] for key in ("concurrency", "replicas", "gpus", "racks", "headroom_pct")] == [
        40,
        146,
        1168,
        37,
        None,
    ]
    assert (best["fleet_capacity"], best["provisioned_kw"]) == approx((146 * 4000, 1168 * 1.71))
    assert (best["usd_per_hour"], best["usd_per_million_tokens"]) == approx((1168 * 1.73, 1.73 / 1.8))
    assert outcomes(answer) == {
        40: "best",
        30: "delivers-less",
        20: "delivers-less",
        80: "misses-limit",
        41: "no-power",
    }
    assert answer["others"][0]["shortfall_pct"] == approx(100 * (1 - 119 * 2400 / (146 * 4000)))
    assert "584000 output tokens/s from 146 replicas" in wattmark.run("plan", "size", *question).stdout
    assert sized(wattmark, *question, "--buy", "rack")["best"]["replicas"] == 144
    assert sized(wattmark, "--power-budget", "2MW", "--slo", "ttft_ms.p50<500")["best"]["concurrency"] == 20
    assert sized(wattmark, "--power-budget", "13.68kW", "--floor", 0)["best"]["replicas"] == 1
    short = sized(wattmark, "--power-budget", "13679W", "--floor", 0)
    assert (short["reason"], short["others"][0]["fleet_capacity"]) == ("over-budget", None)
    assert "add a limit: --floor" in wattmark.run("plan", "size", "--power-budget", "2MW").stdout


def test_a_filled_budget_is_that_of_placing_replicas_one_by_one(wattmark):
    sizes = (1, 3, 4, 6, 8, 12, 28, 40, 72, 80)
    ingest(wattmark, [row(40, 1000, hw=hw, gpus=gpus) for hw in ("b200", "gb200") for gpus in sizes])
    for budget_kw in (100, 134.64, 269.27, 2000):
        found = offers(sized(wattmark, "--power-budget", f"{budget_kw}kW", "--floor", 1))
        assert len(found) == 2 * len(sizes)
        for offer in found:
            gpus, nvl72 = offer["gpus_per_replica"], offer["hardware"] == "gb200"
            replicas = most_replicas(budget_kw, 1.87 if nvl72 else 1.71, gpus, nvl72)
            assert (offer["fleet_capacity"] or 0) == approx(replicas * gpus * 100)
        outputs = [round(offer["fleet_capacity"] or 0) for offer in found]
        assert outputs == sorted(outputs, reverse=True)


def test_own_repeats_count_by_their_worst_and_the_next_command_runs(wattmark):
    load = ("load", "--url", wattmark.mock("--ttft-ms", 5, "--itl-ms", 2), "--isl", 16, "--osl", 8, "--gpus", 8)
    load += ("--hardware", "b200", "--concurrency", 2, "--request-count", 4)
    for point, rate in enumerate((100, 400, 900), 1):
        wattmark.run(*load, status=None)
        restate(wattmark, point, output_tokens_per_s=rate, verdict=verdict())
    demand = ("--output-tokens-per-s", 1800)
    answer = sized(wattmark, *demand)
    assert (answer["best"]["replicas"], answer["best"]["repeat_point_ids"]) == (18, [1, 2, 3])

    restate(wattmark, 1, verdict=verdict("short_probe: brief"))
    assert sized(wattmark, *demand)["best"]["replicas"] == 5
    restate(wattmark, 2, verdict=verdict("growing_queue: it grew"))
    assert sized(wattmark, *demand)["reason"] == "growing-queue"
    restate(wattmark, 2, verdict=verdict("load_not_reached: one lane"))
    assert sized(wattmark, "--users", 10)["reason"] == "no-capacity"
    counts = {"sent": 4, "completed": 2, "failed": 2, "unfinished": 0}
    restate(wattmark, 3, requests=counts, verdict=verdict(reasons=["failures: half"]))
    assert sized(wattmark, *demand)["reason"] == "failed-repeat"
    restate(wattmark, 2, verdict=verdict("short_probe: brief"))
    assert sized(wattmark, *demand)["reason"] == "short-probe"

    argv = answer["next_point"]["commands"]["load_argv"]
    assert "--seed" not in argv
    measured = wattmark.json(*argv[1:], status=None)
    assert (measured["concurrency"], measured["requests"]["sent"]) == (4, 8)
    assert sized(wattmark, *demand)["setups"] == 2


def test_a_point_that_was_only_ever_invalid_is_listed_and_never_recommended(wattmark):
    ingest(wattmark, CURVE)
    restate(wattmark, sized(wattmark, *DEMAND)["best"]["point_id"], verdict=verdict(reasons=["failures: all"]))
    answer = sized(wattmark, *DEMAND)
    assert outcomes(answer) == {40: "best", 20: "costs-more", 80: "invalid"}
    assert (answer["next_point"]["kind"], answer["next_point"]["pressure"]["concurrency"]) == ("between", 56)


def test_the_next_point_is_where_the_limits_are_guessed_to_end(wattmark):
    ingest(wattmark, CURVE)
    # Users times their speed is 1600 along this curve.
    for floor, kind, load in ((25, "between", 62), (12, "higher", 129), (160, "lower", 9), (40, "repeat", 40)):
        following = sized(wattmark, *DEMAND, "--floor", floor)["next_point"]
        assert (following["kind"], following["pressure"]["concurrency"]) == (kind, load)
        assert (following["might_save_pct"] is not None) == (kind in ("between", "higher"))
    assert sized(wattmark, *DEMAND, "--floor", 25, "--power-budget", "1kW")["next_point"] is None

    text = wattmark.run("plan", "size", *DEMAND, "--floor", 160).stdout
    (command,) = [line for line in text.splitlines() if line.startswith("    wattmark load")]
    url = wattmark.mock("--ttft-ms", 0, "--itl-ms", 0)
    argv = [{"URL": url, "MODEL": "mock", "8192": "8", "1024": "2"}.get(word, word) for word in shlex.split(command)]
    measured = wattmark.json(*argv[1:], status=None)
    assert [measured[key] for key in ("concurrency", "hardware", "gpus")] == [9, "b200", 8]


def test_every_format_has_the_answer_and_keeps_names_as_text(wattmark):
    ingest(wattmark, [*CURVE, row(10, 100, hw="h100", framework="=a|<b>\x1b[2j")])
    words = ("plan", "size", *DEMAND, "--floor", 30)
    text = wattmark.run(*words).stdout
    assert "Buy 13 replicas, 104 GPUs, 13 hosts, 4 racks: b200 vllm fp8" in text
    assert "10.00 against interactivity_tokens_per_s>=30" in text and "\x1b" not in text
    assert "Runners-up" not in text and "Runners-up" in wattmark.run(*words, "--all").stdout
    assert "=a\\|\\<b\\>" in wattmark.run(*words, "--format", "markdown").stdout
    lines, expected = sheet(wattmark, *words), offers(sized(wattmark, *words[2:]))
    assert [(line["outcome"], float(line["usd_per_hour"])) for line in lines] == [
        (offer["outcome"], offer["usd_per_hour"]) for offer in expected
    ]
    assert lines[0]["demand"] == "50000" and lines[-1]["engine"].startswith("'=")


def test_spellings_of_a_demand(wattmark):
    ingest(wattmark, CURVE)
    for text, amount in {"50K": 5e4, "1.1M": 1.1e6, "2 M": 2e6, "2e3k": 2e6, "1_500": 1500, "1B": 1e9}.items():
        assert wattmark.json("plan", "size", "--users", text)["inputs"]["demand"] == amount


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((), "nothing to size"),
        (("--users", "2m"), "write 2M"),
        (("--users", "1,500"), "thousands or decimals"),
        (("--users", "1,5k"), "thousands or decimals"),
        *[(("--users", bad), "above 0") for bad in ("0", "-3", "nan", "inf", "2Mi", "1e99", "1,00,0", "k", "")],
        (("--users", 5, "--requests-per-s", 5), "more than one demand: --"),
        (("--users", 5, "--slo", "ttft<5"), "ttft"),
        (("--users", 5, "--power", "modelled"), "add --power-budget"),
        (("--users", 5), "wattmark.db"),
        (("--floor", 30, "--all"), "nothing to size with --floor, --all"),
        (("--power-budget", "2MW", "--floor", 30, "--headroom", 5), "--headroom needs a demand"),
        (("--power-budget", "2MW", "--buy", "gpu", "--gpu-price", 2), "no use for --buy, --gpu-price"),
    ],
)
def test_bad_input_is_refused_with_its_cause(wattmark, words, said):
    assert said in wattmark.run("plan", "size", *words, status=2).stderr
