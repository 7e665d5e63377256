"""The question-first view in Chromium, on made-up results."""

import shlex

import pytest
from plan_rows import grace, ingest, row, watts
from rig_pages import downloaded, layout_faults, settled

MARKUP = "<img src=x onerror=alert(1)>"
OFFERS, RACKS = "Runners-up, and why the rest lost", "Racks that fit"


@pytest.fixture(scope="module", autouse=True)
def filled(module_site):
    tray = {"hw": "gb200", "gpus": 4, "peak_total_gpu_power_w": 4200} | watts(3600, 4) | grace()
    rows = [row(20, 8000, ttft=4), row(40, 5000), row(80, 2000, ttft=0.2), row(50, 4000, **tray)]
    ingest(module_site.wattmark, [*rows, row(10, 90, hw="h100", framework=MARKUP)], 1, "2026-03-01", "--simulated")


def agreed(site, page, name):
    """The panel's answer, having checked that its command prints the same."""
    panel = settled(page).get_by_role("region", name=name)
    shown = downloaded(panel, "JSON")
    argv = shlex.split(panel.locator(".command pre").inner_text())
    printed = site.wattmark.json(*argv[1:])
    for study in printed["studies"]:
        study["others"] = [offer for offer in study["others"] if offer["leads_series"]]
    assert shown == printed | {"command_argv": argv}
    return shown


def test_each_input_reaches_the_planner_and_the_command_line_agrees(site):
    page = site.open("overview")
    page.locator("main").get_by_role("link", name="What to buy").click()
    assert agreed(site, page, OFFERS)["studies"][0]["best"]["gpus"] == 200
    assert "200 × B200" in page.locator(".tiles").inner_text()
    assert "--concurrency 44" in page.get_by_role("region", name="Worth measuring next").inner_text()

    page.get_by_text("More limits").click()
    page.get_by_label("Unit").select_option(label="concurrent users")
    page.get_by_label("Pay by the whole").select_option(label="Host")
    typed = {"Peak demand": "2k", "Least tokens": "45", "TTFT limit": "1500", "Power budget": "5 MW"}
    for label, text in (typed | {"Other limits": "tpot_ms.p50<30", "Headroom": "10", "GPUs per rack": "16"}).items():
        page.get_by_role("textbox", name=label).fill(text)
        page.keyboard.press("Enter")
    page.reload()
    plan = agreed(site, page, OFFERS)
    asked = ("demand", "demand_unit", "floor_tokens_per_s", "power_budget_w", "least_headroom_pct", "buy", "slos")
    limits = ["ttft_ms.p50<=1500", "tpot_ms.p50<30"]
    assert [plan["inputs"][key] for key in asked] == [2000, "users", 45, 5e6, 10, "host", limits]
    assert "276 × GB200" in page.locator(".tiles").inner_text()
    assert MARKUP in page.get_by_role("region", name=OFFERS).inner_text()
    agreed(site, page, RACKS)
    assert page.locator("[data-row=gb200] strong").all_inner_texts() == ["37", "41", "39"]

    page.get_by_role("textbox", name="Power budget").fill("5")
    page.keyboard.press("Enter")
    assert "add its unit" in settled(page).get_by_role("alert").inner_text()
    assert page.locator(".tiles").count() == 0


def test_a_static_copy_offers_its_grid_and_says_so(site):
    page = site.open("size", {"s_demand": "77", "s_headroom": "50"}, kind="file")
    assert agreed(site, page, OFFERS)["inputs"]["demand"] == 100_000
    assert "static copy" in page.get_by_role("region", name="Inputs").inner_text()
    for label in ("Demand", "Least tokens", "TTFT limit", "Power budget"):
        choice = page.get_by_role("combobox", name=label)
        choice.select_option(index=choice.locator("option").count() - 1)
    assert agreed(site, page, OFFERS)["studies"][0]["best"] is None
    assert "Nothing measured can be recommended. The closest: Over the power budget" in page.inner_text("main")
    page.get_by_label("Site's power").select_option(label="1GW")
    assert agreed(site, page, RACKS)["inputs"]["power_budget_w"] == 1e9


@pytest.mark.parametrize("kind", ["served", "file"])
def test_a_budget_is_filled_and_the_first_token_is_stated(site, kind):
    page = site.open("size", kind=kind)
    assert "Not limited" in settled(page).locator(".tile", has_text="TTFT p50").inner_text()
    page.get_by_text("Fill a power budget").click()
    plan = agreed(site, page, OFFERS)
    assert (plan["inputs"]["demand"], plan["inputs"]["power_budget_w"]) == (None, 2e6)
    tiles = " ".join(page.locator(".tiles").inner_text().split())
    assert "584,000 output tokens/s" in tiles and "1,168 × B200" in tiles and "(TTFT p50) 1.00 s" in tiles
    assert layout_faults(page) == []


def test_it_fits_a_phone_in_chinese(site):
    page = site.open("size", {"s_budget": "2MW", "s_headroom": "5"}, zh=True, dark=True, width=390)
    assert "模拟数据" in page.locator(".banner").inner_text()
    assert "未满足限制" in page.inner_text("main")
    assert layout_faults(page) == []
