"""`plan size` on InferenceX's published rows, against trying every row from the files alone."""

import json
from collections import defaultdict

from fleet_by_hand import fleet, most_replicas, racks_in
from published_rows import FILES, series_in
from pytest import approx

# The flag, its amount, the floor on tokens/s per user, the limit on p99 TTFT in seconds, and the budget in kW.
QUESTIONS = (
    ("--total-tokens-per-s", 2_000_000, 35, 10, None),
    ("--total-tokens-per-s", 30_000, 100, 2, None),
    ("--total-tokens-per-s", 1_000_000, 20, 60, 400),
    ("--users", 5000, 50, 5, 2000),
)


def gpus_of(row):
    prefill, decode = row["num_prefill_gpu"], row["num_decode_gpu"]
    if row["disagg"]:
        return prefill + decode
    # Some rows multiply by the expert parallelism, which adds no GPUs.
    return row["decode_tp"] if decode == row["decode_tp"] * row["decode_ep"] else decode


def newest_rows(rows):
    series = series_in(rows)
    newest = {key[:3]: key for key in sorted(series, key=lambda key: (series[key][0]["date"], key[3]))}
    by_workload = defaultdict(list)
    for key in newest.values():
        by_workload[key[:2]] += series[key]
    return by_workload


def costs_of_all_that_serve(rows, hardware, question):
    flag, demand, floor, ttft_s, budget_kw = question
    for row in rows:
        figures, sku, gpus = row["metrics"], hardware[row["hardware"]], gpus_of(row)
        if 1 / figures["median_tpot"] < floor or figures["p99_ttft"] > ttft_s:
            continue
        capacity = row["conc"] if flag == "--users" else figures["tput_per_gpu"] * gpus
        _, paid, _ = fleet(demand, capacity, gpus, sku["power_model"] == "rack")
        if budget_kw is None or paid * sku["all_in_kw"] <= budget_kw:
            yield paid * sku["usd_per_gpu_hour"]["hyperscaler"]


def outputs_of_all_that_fit(rows, hardware, floor, ttft_s, budget_kw):
    for row in rows:
        figures, sku, gpus = row["metrics"], hardware[row["hardware"]], gpus_of(row)
        if 1 / figures["median_tpot"] < floor or figures["p99_ttft"] > ttft_s:
            continue
        # A disaggregated row's output is per decode GPU.
        output = figures["output_tput_per_gpu"] * (row["num_decode_gpu"] if row["disagg"] else gpus)
        if replicas := most_replicas(budget_kw, sku["all_in_kw"], gpus, sku["power_model"] == "rack"):
            yield replicas * output


def test_every_fleet_is_the_one_that_trying_each_published_row_finds(wattmark, shared_data):
    hardware = json.loads(shared_data("power/hardware.json").read_text())["skus"]
    by_workload = newest_rows([row for name in FILES for row in json.loads(shared_data(name).read_text())])
    wattmark.run("ingest", *map(shared_data, FILES))
    compared = 0
    for question in QUESTIONS:
        flag, demand, floor, ttft_s, budget_kw = question
        limits = ("--floor", floor, "--slo", f"ttft_ms.p99<={ttft_s * 1000}")
        budget = ("--power-budget", f"{budget_kw}kW") if budget_kw else ()
        studies = wattmark.json("plan", "size", flag, demand, *limits, *budget)["studies"]
        assert len(studies) == len(by_workload)
        for study in studies:
            rows = by_workload[study["workload"]["isl"], study["workload"]["osl"]]
            serving = [offer for offer in (study["best"], *study["others"]) if offer and offer["serves"]]
            expected = sorted(costs_of_all_that_serve(rows, hardware, question))
            assert [offer["usd_per_hour"] for offer in serving] == approx(expected), (study["label"], question)
            compared += len(expected)
    assert compared > 300

    compared = 0
    for floor, ttft_s, budget_kw in ((50, 1000, 2000), (20, 5, 100)):
        limits = ("--floor", floor, "--slo", f"ttft_ms.p99<={ttft_s * 1000}", "--power-budget", f"{budget_kw}kW")
        for study in wattmark.json("plan", "size", *limits)["studies"]:
            rows = by_workload[study["workload"]["isl"], study["workload"]["osl"]]
            serving = [offer for offer in (study["best"], *study["others"]) if offer and offer["serves"]]
            expected = sorted(outputs_of_all_that_fit(rows, hardware, floor, ttft_s, budget_kw), reverse=True)
            assert [offer["fleet_capacity"] for offer in serving] == approx(expected), (study["label"], limits)
            compared += len(expected)
    assert compared > 300

    for count in wattmark.json("plan", "size", "--power-budget", "2MW")["racks"]:
        provisioned, *others = count["fits"]
        if count["gpus_per_rack"]:
            kw = hardware[count["hardware"]]["all_in_kw"]
            assert provisioned["racks"] == racks_in(2_000_000, kw, count["gpus_per_rack"])
        # The published watts have no verdict, so none of them may raise the count.
        assert all(fit["racks"] is None and fit["reason"] for fit in others)
