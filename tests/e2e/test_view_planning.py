"""The profit estimator, first-token limits and cache reuse in Chromium, on made-up results."""

import json
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlencode, urlparse
from urllib.request import urlopen

import pytest
from plan_rows import PRICES, agentic, grace, ingest, row, study, watts
from rig_pages import downloaded, every_kind, layout_faults, settled

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def labels(module_site):
    """Fills the store, and gives the study of each model."""
    wattmark = module_site.wattmark
    tray = {"gpus": 4} | watts(3000, 4)
    racks = [
        row(x, y, infmax_model_prefix="racks", **more)
        for more in ({"hw": "gb200"} | tray | grace(3600), {"hw": "gb300"} | tray)
        for x, y in ((40, 5000), (80, 2000))
    ]
    racks += [row(x, y, infmax_model_prefix="racks", hw="h100", framework=MARKUP) for x, y in ((20, 200), (50, 90))]
    racks += [row(x, y, infmax_model_prefix="racks", hw="mi355x", ttft=4) for x, y in ((30, 6000), (70, 3500))]
    racks += [row(44, 1000, infmax_model_prefix="racks", hw="mi355x", framework="sglang")]
    tiers = ((240, {"gpu": 0.9, "cpu": 0.05, "external": 0.5}), (200, {"gpu": 0.6, "external": 0.7}), (160, None))
    agents = [agentic(x, 1e6 / x, cache=cache) for x, cache in tiers]
    agents += [agentic(200, 900, cache={"gpu": 0.8}, framework="trt", precision="fp4", kv_offloading="dram")]
    agents += [agentic(100, 900, infmax_model_prefix="mute") | {"request_metrics": {"latency": {}}}]
    ingest(wattmark, racks + agents, 1, "2026-03-01", "--simulated")
    trial = [row(60, 9000, infmax_model_prefix="racks", ttft=8), agentic(200, 7000, cache={"gpu": 0.7})]
    trial += [agentic(200, 7000, hw="h200", cache={"gpu": 0.3})]
    ingest(wattmark, trial, 2, "2026-03-02", "--simulated", "--unofficial")
    return {each["model"]: each["label"] for each in wattmark.json("plan", "cache-reuse")["studies"]}


def planned(site, model, *words):
    return study(site.wattmark, *words, "--model", model)


def in_url(page):
    return {name: values[-1] for name, values in parse_qs(urlparse(page.url).query).items()}


def drawn_text(page):
    return page.locator(".chart .canvas text").all_text_contents()


def first_card(page):
    page.locator(".chart").focus()
    page.keyboard.press("ArrowRight")
    return page.locator(".callout.pinned .card").inner_text()


def figures(sheet, key):
    return {(line["series"], line["power"]): float(line[key]) for line in sheet if line[key]}


@every_kind
def test_a_gb200_tray_is_priced_and_a_gb300_without_cpu_power_is_not(site, labels, kind):
    page = site.open("profit", {"study": labels["racks"]}, kind=kind)
    page.get_by_label("Power, per GW-year").select_option(label="Measured + modelled")
    rows = planned(site, "racks", "profit", *PRICES, "--power", "modelled")["rows"]
    (tray,) = [each for each in rows if each["status"] == "priced"]

    sheet = downloaded(settled(page), "CSV")
    assert figures(sheet, "profit_usd_per_gw_year") == {("gb200 vllm fp8", "modelled"): tray["profit_usd"]}
    assert float(sheet[0]["low_profit_usd_per_gw_year"]) == tray["band"]["low_profit_usd"] < tray["profit_usd"]
    profile = tray["modelled"]["system_power_profile"]
    provenance = [sheet[0][key] for key in ("Power basis", "Power sensor", "System power profile")]
    assert provenance == ["measured module", "module", profile]
    for text in (first_card(page), sheet[0]["assumptions"]):
        assert all(part in text for part in ("NVL72 trays", "Whole modules", "PUE", profile[:-52]))
    assert "gb300 vllm fp8" in page.locator("[data-reason=no-cpu-power]").inner_text()
    assert not any("gb300" in text for text in drawn_text(page))
    assert "Simulated" in page.locator(".banner").inner_text()
    assert "only examples" in page.get_by_role("region", name="Inputs").inner_text()

    page.get_by_label("Power, per GW-year").select_option(label="Both")
    rows = planned(site, "racks", "profit", *PRICES, "--power", "compare")["rows"]
    assert figures(downloaded(settled(page), "CSV"), "profit_usd_per_gw_year") == figures(rows, "profit_usd")


def test_every_input_of_profit_reaches_the_planner_and_the_url(site, labels):
    page = site.open("profit", {"study": labels["racks"], "p_fee": "200", "p_target": "x", "tier": "none"})
    assert "at 45 tokens/s per user" in page.inner_text("main")
    page.get_by_text("Your own $ per GPU-hour").click()
    typed = {"Target, ": 50, "Input, ": 0.5, "Cached, ": 0.1, "Output, ": 2, "Utilisation, ": 80, "Licence fee, ": 10}
    for label, value in (typed | {"GB200": 9}).items():
        page.get_by_role("textbox", name=label).fill(str(value))
    page.get_by_label("Cost tier").select_option(label="Rental")
    page.get_by_role("textbox", name="Utilisation, ").hover()
    page.mouse.wheel(0, 120)
    page.reload()
    flags = ("--input-price", 0.5, "--cached-price", 0.1, "--output-price", 2, "--utilization", 80)
    flags += ("--licence-fee", 10, "--tier", "rental", "--gpu-price", "gb200=9")
    rows = planned(site, "racks", "profit", "--target", 50, *flags)["rows"]
    sheet = downloaded(settled(page), "CSV")
    assert figures(sheet, "profit_usd_per_chip_hour") == figures(rows, "profit_usd")
    assert figures(sheet, "break_even_utilization_pct") == figures(rows, "break_even_utilization_pct")
    assert "only examples" not in page.inner_text("main")

    for key, target in (("slower", 40), ("faster", 80)):
        at_knot = figures(planned(site, "racks", "profit", "--target", target, *flags)["rows"], "profit_usd")
        tray = ("gb200 vllm fp8", "provisioned")
        assert figures(sheet, f"{key}_point_profit_usd_per_chip_hour")[tray] == pytest.approx(at_knot[tray])
    assert any(text.startswith("-$") for text in drawn_text(page))
    assert page.locator(".chart pattern").count() > 0
    assert MARKUP in page.inner_text("table")
    assert "44.0–44.0" in page.inner_text("[data-reason=outside-measured-range]")


@pytest.mark.parametrize("kind", ["served", "file"])
def test_the_slider_and_the_legend_choose_what_is_priced(site, labels, kind):
    page = site.open("profit", {"study": labels["racks"]}, kind=kind)
    page.get_by_role("slider").press("End")
    assert in_url(settled(page))["p_target"] == "80"
    assert page.locator("tbody tr").count() == 2
    page.get_by_role("button", name="GB300").click()
    assert [line["series"] for line in downloaded(settled(page), "CSV")] == ["gb300 vllm fp8"]
    assert downloaded(page, "PNG").startswith(b"\x89PNG")
    page.go_back()
    assert settled(page).locator("tbody tr").count() == 2


@every_kind
def test_first_token_winners_are_the_command_lines_with_overlays_only_when_asked(site, labels, kind):
    page = site.open("first-token", {"study": labels["racks"], "unofficialrun": 2, "f_caps": "0,x"}, kind=kind)
    page.get_by_label("Token type").select_option(label="Output tokens")
    found = planned(site, "racks", "first-token", "--tokens", "output")
    expected = {
        (cap["cap_s"], each["point_id"]): each["usd_per_million_tokens"]
        for cap in found["caps"]
        for each in cap["winners"] + cap["overlays"]
    }
    sheet = downloaded(settled(page), "CSV")
    assert {(int(x["cap_s"]), int(x["point_id"])): float(x["usd_per_million_tokens"]) for x in sheet} == expected
    assert f"{found['caps'][1]['gap_pct']:.1f}% less" in drawn_text(page)
    assert "✕ B200" in drawn_text(page)
    assert f"cheapest of {found['official_rows']} official" in sheet[0]["assumptions"]
    assert page.locator("tbody a[href^='https://ci.example/runs/']").count() == len(expected)
    page.get_by_role("button", name="AMD").click()
    assert {line["entrant"] for line in downloaded(settled(page), "CSV")} == {"AMD"}

    page = site.open("first-token", {"study": labels["racks"]}, kind=kind)
    assert {line["unofficial"] for line in downloaded(page, "CSV")} == {"false"}


def test_first_token_says_why_nothing_wins(site, labels):
    page = site.open("first-token", {"study": labels["racks"]})
    page.get_by_label("TTFT caps").fill("0.5, 0.25 0.5")
    assert settled(page).inner_text(".empty") == "Nothing fits the largest cap, 0.5 s."
    assert in_url(page)["f_caps"] == "0.25,0.5"
    page.get_by_label("Floor").fill("500")
    assert settled(page).inner_text(".empty") == "Nothing meets the floor of 500 tokens/s per user."
    page.get_by_label("Model").select_option(label="mute")
    assert settled(page).inner_text(".empty").startswith("No TTFT")


@every_kind
def test_cache_reuse_splits_each_load_as_the_command_line_does(site, labels, kind):
    by_name = {each["series"]: each for each in planned(site, "dsr1", "cache-reuse", "--overlay", "none")["series"]}
    sweep, combined = by_name["b200 vllm fp8"], by_name["b200 trt fp4"]
    link = {"study": labels["dsr1"], "point": sweep["points"][0]["point_id"], "i_prec": "fp8"}
    page = site.open("cache-reuse", link, kind=kind)
    keys = ("gpu_share", "host_share", "recomputed_share")
    assert [[float(line[key]) if line[key] else None for key in keys] for line in downloaded(page, "CSV")] == [
        [point[key] for key in keys] for point in sweep["points"]
    ]
    assert {"90%", "60%", "40%", "unmeasured"} <= set(drawn_text(page))

    page.get_by_label("Configuration").select_option(label=combined["series"])
    assert "Cached, tiers combined\n80.0%" in first_card(settled(page))
    assert in_url(page)["c_cfg"] == combined["series"]

    page = site.open("cache-reuse", {"study": labels["dsr1"], "i_prec": "fp8", "unofficialrun": 2}, kind=kind)
    assert [line["run_id"] for line in downloaded(page, "CSV")] == ["1", "1", "1", "2"]
    page.get_by_label("Configuration").select_option(index=2)
    assert [line["gpu_share"] for line in downloaded(settled(page), "CSV")] == ["0.3"]
    page.get_by_label("Model").select_option(label="racks")
    assert "No cache tiers were recorded" in settled(page).inner_text(".empty")
    assert page.get_by_label("Configuration").is_visible()


def test_cache_reuse_starts_on_a_workload_that_has_tiers(site, labels):
    assert site.open("cache-reuse").locator(".chart").count() == 1


@pytest.mark.parametrize(("view", "model"), [("profit", "racks"), ("first-token", "racks"), ("cache-reuse", "dsr1")])
def test_each_view_fits_a_phone_in_chinese(site, labels, view, model):
    query = {"study": labels[model], "unofficialrun": 2, "p_basis": "gw-year", "p_power": "compare"}
    assert layout_faults(site.open(view, query, zh=True, dark=True, width=390)) == []


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"gpu_price": "b200=free"}, "gpu_price cannot be 'b200=free'"),
        ({"tier": "none"}, "tier"),
        ({"utilization": 101}, "utilization cannot be '101'"),
    ],
)
def test_a_bad_input_is_refused_with_its_cause(site, labels, query, cause):
    asked = urlencode({"study": labels["racks"], "input_price": 1, "output_price": 4} | query)
    with pytest.raises(HTTPError) as refusal:
        urlopen(f"{site.root('served')}api/v1/plan/profit?{asked}")
    assert refusal.value.code == 400
    assert cause in json.load(refusal.value)["error"]["problem"]
