"""Overview, Performance, Router, Accuracy and Trends, on a made-up CI history."""

import json
from urllib.parse import parse_qs, urlencode, urlparse
from urllib.request import ProxyHandler, build_opener

import pytest
from conftest import ROOT
from rig_ingest import row
from rig_pages import Site, axis_ranges, downloaded, every_kind, layout_faults, settled

DAY_MS = 86_400_000
FIRST_MS = 20_600 * DAY_MS  # 2026-05-27
RUNS = "https://forge.example/team/engine/actions/runs/"
MARKUP = "a<img src=x onerror=alert(1)>"

# Total tokens/s and TPOT on the last day, after four days of 1000 and 20 ms; then the verdict.
RULES = {
    1: (951, 20.9, "none"),
    2: (950, 20, "warning"),
    3: (900, 20, "critical"),
    4: (1000, 21, "warning"),
    5: (1049, 22, "critical"),
    6: (1050, 30, "none"),
    7: (940, 22, "critical"),
}
HISTORIES = {
    "noisy": [1000, 1060, 1000, 1060, 1000],
    # The range of its earlier results spans the drop, and their noise does not.
    "shifted": [800, 1000, 1001, 1000, 880],
    MARKUP: [1000] * 5,
}
SCORES = {"steady": (0.931, "none"), "slipped": (0.93, "warning"), "broken": (0.90, "critical")}


def entry(day, hour=12):
    run = 100 + day - (hour != 12)
    extra = f"Run: {RUNS}{run} | GPU: AMD Instinct MI355X | Docker: server:{day}"
    benches = []

    def add(name, value, unit, more=extra):
        benches.append({"name": name, "unit": unit, "value": value, "extra": more})

    def point(model, level, total, tpot):
        name = f"ATOM::{model} 1024/256 c={level}"
        add(f"{name} Total Tput (tok/s)", total, "tok/s")
        add(f"{name} throughput (tok/s)", total / 5, "tok/s")
        add(f"{name} TPOT (ms)", tpot, "ms")
        add(f"{name} _gpu_count", 4, "")

    for level, (total, tpot, _) in RULES.items():
        point("rules", level, *((total, tpot) if day == 4 else (1000, 20)))
    for model, totals in HISTORIES.items():
        point(model, 8, totals[day] + (hour != 12), 10)
    for model, (score, _) in SCORES.items():
        gate = f"{extra} | Threshold: 0.93 | Baseline: 0.96 | strict-match: 0.89 | fewshot: 3"
        add(f"ATOM::{model} accuracy (GSM8K)", score if day == 4 else 0.95, "score", gate)
    add("ATOM::broken MTP acceptance (%)", 64.2, "%")
    for prefill in (1, 2):
        for level in (1, 16):
            rate = 1000 * prefill + level - (200 if (day, prefill, level) == (4, 1, 16) else 0)
            about = f"prefill={prefill} decode=1 consumers={level} request_number={10 * rate} Run: {RUNS}{run}"
            figures = {"request throughput": rate, "avg latency": 1, "p99 latency": 2, "p999 latency": 3}
            for figure, value in (figures | {"failed requests": 0}).items():
                add(f"Atomesh-Mocker::chat-{prefill}p1d-conc{level} {figure}", value, "", about)
    return {"commit": {"id": f"c0ffee{day}" + "0" * 33}, "date": FIRST_MS + day * DAY_MS + hour * 3_600_000} | {
        "benches": benches
    }


def agentic(tp, level, speed, rate):
    figures = {"p90_itl": 1 / speed, "p90_intvty": speed, "tput_per_gpu": rate}
    shape = {"scenario_type": "agentic-coding", "isl": ..., "osl": ..., "median_tpot": ...}
    return row(tp=tp, conc=level, input_tput_per_gpu=..., output_tput_per_gpu=..., **shape, **figures)


@pytest.fixture(scope="module", autouse=True)
def history(module_site):
    wattmark = module_site.wattmark
    entries = [entry(0, hour=6), *map(entry, range(5))]
    (wattmark.folder / "data.js").write_text("window.BENCHMARK_DATA = " + json.dumps({"entries": {"CI": entries}}))
    rows = [agentic(4, 1, 100, 200), agentic(4, 8, 40, 500), agentic(8, 4, 50, 900), agentic(8, 16, 20, 1500)]
    (wattmark.folder / "agentic.json").write_text(json.dumps(rows))
    (wattmark.folder / "branch.json").write_text(json.dumps([agentic(4, 1, 500, 9000)]))
    many = [row(hw="b200", conc=level, tput_per_gpu=1000 + level) for level in range(1, 61)]
    (wattmark.folder / "many.json").write_text(json.dumps(many))
    wattmark.run("ingest", "data.js", "agentic.json", "many.json")
    wattmark.run("ingest", "branch.json", "--run", "77", "--unofficial")


def answer(site, path, **query):
    with build_opener(ProxyHandler({})).open(f"{site.root('served')}api/v1/ci/{path}?{urlencode(query)}") as reply:
        return json.load(reply)


def panel(page, title):
    return page.get_by_role("region", name=title, exact=True)


def tile(page, label):
    return " ".join(page.locator(".tile", has_text=label).first.locator("p").nth(1).inner_text().split())


def choose(page, name, label):
    page.get_by_label(name, exact=True).select_option(label=label)
    return settled(page)


def test_verdicts_follow_the_rules_at_their_edges_and_beside_the_spread(site):
    parts = [answer(site, "newest", hardware="mi355x", model=model) for model in ("rules", *HISTORIES, *SCORES)]
    newest = {kind: [one for part in parts for one in part[kind]] for kind in ("results", "scores")}
    verdicts = {one["concurrency"]: one["change"]["severity"] for one in newest["results"] if one["model"] == "rules"}
    assert verdicts == {level: verdict for level, (*_, verdict) in RULES.items()}
    assert {one["model"]: one["change"]["severity"] for one in newest["scores"]} == {
        model: verdict for model, (_, verdict) in SCORES.items()
    }

    changes = {one["model"]: one["change"] for one in newest["results"]}
    assert (changes["noisy"]["severity"], changes["noisy"]["within_spread"]) == ("warning", True)
    assert changes["noisy"]["throughput_pct"] == pytest.approx(
        {"amount": -6000 / 1060, "spread": 1.5 * (6 + 6000 / 1060), "low": 1000, "high": 1060, "samples": 5}
    )
    assert (changes["shifted"]["severity"], changes["shifted"]["within_spread"]) == ("critical", False)


@every_kind
def test_performance_has_the_figures_of_the_report_and_keeps_its_filters(site, kind):
    page = site.open(
        "performance", {"ci_hardware": "mi355x", "ci_mode": "nonsense", "ci_metric": "nonsense"}, kind=kind
    )
    assert [tile(page, label) for label in ("Peak", "Best inter", "Completed", "Regressions", "Accuracy")] == [
        "263 tok/s/GPU",
        "100 tok/s/user",
        "10 / 10",
        "7 / 10",
        "2 / 3",
    ]
    assert MARKUP in page.locator("h2").first.inner_text()
    assert page.locator("main img").count() == 0

    reported = {point["point_id"]: point for point in site.wattmark.json("report", "--hardware", "mi355x")["points"]}
    rows = downloaded(panel(page, "Newest results"), "CSV")
    assert {int(one["point_id"]) for one in rows} == {key for key, it in reported.items() if not it["superseded_by"]}
    assert [(one["model"], one["concurrency"]) for one in rows] == sorted((r["model"], r["concurrency"]) for r in rows)
    for one in rows:
        for key in ("total_tokens_per_s_per_gpu", "output_tokens_per_s", "interactivity_tokens_per_s"):
            assert float(one[key]) == reported[int(one["point_id"])][key]
        assert one["ttft_p99_ms"] == one["completed_requests"] == ""

    choose(choose(page, "Model", "rules"), "Concurrency", "3")
    assert parse_qs(urlparse(page.url).query)["ci_model"] == ["rules"]
    assert tile(settled(page), "Peak") == "225 tok/s/GPU"
    assert "critical" in page.locator("td[data-column=change_pct]").inner_text()
    page.locator("td .unfold").click()
    details = page.locator(".more .ci-details")
    assert "EP\u00a0–" in details.inner_text()
    assert "another image" in details.inner_text()
    assert details.get_by_role("link", name="c0ffee4").get_attribute("href").startswith(RUNS[:-13] + "commit/c0ffee4")
    page.go_back()
    assert settled(page).locator("td[data-column=model]").count() == len(RULES)
    assert len(downloaded(panel(page, "Newest results"), "JSON")["results"]) == 6 * len(RULES)


def test_a_long_table_says_that_it_is_cut_and_sorts_all_of_its_rows(site):
    page = site.open("performance", {"ci_hardware": "nonsense"})
    table = panel(page, "Newest results")
    assert "The first 50 of 60 rows" in table.inner_text()
    for _ in range(2):
        table.get_by_role("button", name="Concurrency").click()
    assert settled(page).locator("td[data-column=concurrency]").first.inner_text() == "60"
    assert len(downloaded(table, "CSV")) == 60


def test_agentic_layouts_share_one_frontier_that_an_unofficial_run_does_not_move(site):
    results = answer(site, "newest", hardware="h200", model="dsr1")["results"]
    levels = {one["point_id"]: one["concurrency"] for one in results}
    assert {one["concurrency"]: [levels[it] for it in one["outdone_by"]] for one in results} == {
        1: [],
        4: [],
        8: [4],
        16: [],
    }
    page = site.open("performance", {"ci_hardware": "h200"})
    scatter = panel(page, "dsr1: trade-off")
    assert "p90 ITL" in scatter.locator(".axis-title.x").inner_text()
    assert scatter.locator(".canvas path[stroke-dasharray]").get_attribute("d").count("L") == 2
    assert (tile(page, "Peak"), tile(page, "Regressions")) == ("1,500 tok/s/GPU", "–")

    scatter.get_by_role("application").press("ArrowRight")
    assert "Driver stack" in scatter.locator(".callout.pinned").inner_text()
    assert layout_faults(page) == []
    page.keyboard.press("Escape")
    scatter.locator(".callout").wait_for(state="detached")


@every_kind
def test_trends_draw_the_last_result_of_each_day_and_follow_the_legend(site, kind):
    page = site.open("trends", {"ci_hardware": "mi355x", "ci_model": "shifted"}, kind=kind)
    rows = downloaded(page, "CSV")
    assert [4 * float(one["total_tokens_per_s_per_gpu"]) for one in rows] == HISTORIES["shifted"]
    assert "05-27 c0ffee0" in page.locator(".canvas").text_content()

    choose(page, "Model", "rules").get_by_role("button", name="1024/256 · c3").click()
    page.reload()
    assert {one["series"] for one in downloaded(settled(page), "CSV")} == {"1024/256 · c3"}
    (left, right), _ = axis_ranges(page)
    page.get_by_role("application").press("+")
    (near, far), _ = axis_ranges(settled(page))
    assert far - near == pytest.approx(0.8 * (right - left))
    assert downloaded(page, "PNG").startswith(b"\x89PNG")

    page.get_by_role("button", name="Router", exact=True).click()
    choose(settled(page), "Topology", "2P1D")
    assert page.get_by_role("application").count() == 4
    assert {one["requests_per_s"] for one in downloaded(page, "CSV")} == {"2001", "2016"}


@every_kind
def test_router_and_accuracy_tables(site, kind):
    page = site.open("router", kind=kind)
    keys = ("topology", "concurrency", "requests_per_s", "p999_latency_ms", "completed", "failed", "severity")
    assert [" ".join(one[key] for key in keys) for one in downloaded(panel(page, "Newest results"), "CSV")] == [
        "1P1D 1 1001 3 10010 0 none",
        "1P1D 16 816 3 8160 0 critical",
        "2P1D 1 2001 3 20010 0 none",
        "2P1D 16 2016 3 20160 0 none",
    ]
    page.get_by_role("button", name="2P1D").first.click()
    assert {one["topology"] for one in downloaded(panel(settled(page), "Latency"), "CSV")} == {"2P1D"}

    page.get_by_role("link", name="Accuracy").click()
    broken = settled(page).locator("tr", has_text="broken")
    keys = ("score", "strict_score", "of_baseline_pct", "margin", "few_shot", "resolved", "draft_acceptance")
    cells = [broken.locator(f"[data-column={key}]").inner_text() for key in keys]
    assert cells == ["0.9000", "0.8900", "93.8", "✕ -0.0300", "3", "–", "64.2%"]
    assert page.locator("tr", has_text="slipped").locator("[data-column=margin]").inner_text() == "0.0000"
    broken.locator(".unfold").click()
    assert [one["score"] for one in downloaded(panel(settled(page), "broken: gsm8k"), "CSV")] == ["0.95"] * 5 + ["0.9"]


def test_a_folder_opens_from_disk_and_changes_language(site):
    page = site.open("router", kind="disk")
    rows = downloaded(page, "CSV")
    page.get_by_role("link", name="中文").click()
    page.get_by_role("heading", name="路由器性能").wait_for()
    assert rows and [row["requests_per_s"] for row in downloaded(settled(page), "CSV")] == [
        row["requests_per_s"] for row in rows
    ]


@every_kind
def test_the_overview_names_the_best_and_leads_to_a_regression(site, kind):
    report = site.wattmark.json("report")
    (group,) = [group for group in report["groups"] if group["workload_label"] == "agentic"]
    page = choose(site.open("overview", kind=kind), "Model and workload", group["label"])
    assert [int(one["point_id"]) for one in downloaded(page, "CSV")] == group["frontier_point_ids"]
    assert [tile(page, label) for label in ("Most", "Fastest", "Worse than the run before")] == [
        "1,500 tok/s/GPU",
        "100 tok/s/user",
        "10 / 17",
    ]
    assert panel(page, "Did anything regress?").locator(":not(.lasting) > ul > li > a").all_inner_texts() == [
        *("shifted", "rules", "noisy", "broken", "slipped", "1P1D · c16")
    ]
    page.get_by_role("link", name="shifted").click()
    assert "!!" in panel(settled(page), "shifted").locator(".point-labels").text_content()


@pytest.mark.parametrize("view", ["overview", "performance", "router", "accuracy", "trends"])
def test_each_view_fits_a_phone_in_chinese(site, view):
    assert layout_faults(site.open(view, zh=True, dark=True, width=390)) == []


def test_a_local_store_with_no_names_has_a_best_and_says_what_it_lacks(browser, tmp_path):
    local = Site(browser, tmp_path)
    try:
        wattmark = local.wattmark
        load = ["load", "--url", wattmark.mock("--ttft-ms", 1, "--itl-ms", 1), "--model", "m", "--isl", 8, "--osl", 4]
        point = wattmark.json(*load, "--concurrency", 1, "--request-count", 3, status=None)
        page = local.open("overview")
        assert "Nothing has been measured twice" in page.inner_text("main")
        # A busy machine may make the point invalid.
        assert ("Most throughput" in page.inner_text("main")) == point["verdict"]["valid"]
        for view, words in {"performance": "Simulated.", "router": "no router", "accuracy": "no scores"}.items():
            page.get_by_role("navigation").get_by_role("link", name=view).click()
            assert words in settled(page).inner_text("main")

        cell = [ROOT / "examples/mesh-benchmark.yaml", "--case", "*1p1d", "--set", "concurrency=1", "--duration", 0.2]
        wattmark.run("run", *cell, status=None)
        (reported,), (shown,) = wattmark.json("report")["cells"], answer(local, "router")["cells"]
        assert (shown["source"], shown["topology"], shown["requests_per_s"], shown["p99_ms"]) == (
            *("own", "1P1D", reported["request_throughput"], reported["p99_latency_ms"]),
        )
        assert len(answer(local, "index", hardware="unknown-simulated")["results"]["model"]) == 1
        local.close_pages()
    finally:
        local.close()
