"""The frontier view in Chromium, held against `plan frontier` and `report`."""

import json
import re
import urllib.error
import urllib.request
from functools import partial
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from plan_rows import agentic, grace, ingest, row, watts
from playwright.sync_api import expect
from point_stores import get as ask
from rig_browser import Chart
from rig_pages import Site, axis_ranges, downloaded, every_kind, layout_faults, settled

HOSTILE = "<img src=x onerror=alert(1)>{c}{a|b}&amp;\"'"
FIXED = "dsr1, synthetic 8192/1024 (simulated)"
B200, H200 = "b200 vllm fp8", "h200 vllm fp8"
BRANCH = f"kernels/{HOSTILE}"


def pools(x, y, prefill_w):
    layout = {"disagg": True, "is_multinode": True, "tp": None, "ep": None, "prefill_tp": 4, "decode_tp": 4}
    layout |= {"num_prefill_gpu": 4, "num_decode_gpu": 4, "input_tput_per_gpu": 1.8 * y, "output_tput_per_gpu": 0.2 * y}
    power = watts(4 * prefill_w + 4 * 400) | {"prefill_avg_power_w": prefill_w, "decode_avg_power_w": 400}
    power |= {"joules_per_input_token": 0.25, "prefill_joules_per_input_token": 0.15}
    return row(x, y, hw="mi355x", **layout | power | {"decode_joules_per_output_token": 1.0})


@pytest.fixture(scope="module", autouse=True)
def filled(module_site):
    def add(rows, run, date, *flags):
        ingest(module_site.wattmark, rows, run, date, "--simulated", *flags)

    b200 = [
        row(20, 8000, **watts(7200), p90_power_w=950),
        row(30, 5000, **watts(7600)),
        row(40, 5000, **watts(5600), ttft=0.5),
        row(80, 2000, **watts(2400), ttft=0.2),
    ]
    h200 = [row(25, 3000, hw="h200", **watts(4800)), row(70, 1000, hw="h200", power_valid=0)]
    others = [
        row(22, 9000, precision="fp4"),
        row(90, 3000, precision="fp4"),
        row(35, 9500, hw="gb200", gpus=4, **watts(3600, 4), **grace(4200)),
        row(45, 9900, hw="gb300", gpus=4, **watts(4000, 4)),
        pools(28, 4000, 900),
        pools(60, 1500, 700),
    ]
    add([row(x, 40_000 / x, hw="h200") for x in (20, 40, 60)], 1, "2026-02-01")
    add(b200 + h200 + others + [agentic(30, 4000), agentic(60, 1500)], 2, "2026-03-01")
    add([row(24, 9000), row(85, 2500)], 3, "2026-03-02", "--unofficial", "--branch", BRANCH)


def view(site, options=None, **query):
    return site.open("frontier", {"study": FIXED} | query, **options or {})


def planned(site, *flags, overlay="none"):
    return site.wattmark.json("plan", "frontier", "--workload", "8192/1024", "--overlay", overlay, *flags)["studies"][0]


def answer(site, **query):
    with urllib.request.urlopen(f"{site.root('served')}api/v1/frontier?{urlencode({'study': FIXED} | query)}") as reply:
        return json.load(reply)


def url_of(page):
    return {name: values[-1] for name, values in parse_qs(urlsplit(page.url).query, keep_blank_values=True).items()}


def legend(page, name):
    return page.get_by_role("group", name="Legend").get_by_role("button", name=name).first


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
    settled(page)


@pytest.mark.parametrize(
    ("metric", "x", "flags"),
    [
        ("throughput-total", "interactivity", ""),
        ("throughput-output", "ttft", "--tokens output"),
        ("per-mw-input", "interactivity", "--y tokens-per-mw --tokens input"),
        ("cost-output@rental", "interactivity", "--y cost --tokens output --tier rental"),
        ("provisioned-total", "interactivity", "--y provisioned-energy"),
        ("power-mean", "interactivity", "--y power"),
        ("power-gpu-provisioned", "ttft", "--y power --boundary gpu-provisioned"),
        ("power-utility-modeled", "interactivity", "--y power --boundary utility-modeled"),
        ("energy-output", "interactivity", "--y energy"),
        ("energy-utility-provisioned", "interactivity", "--y energy --boundary utility-provisioned"),
        ("energy-utility-modeled", "interactivity", "--y energy --boundary utility-modeled"),
    ],
)
def test_each_metric_equals_the_planners(site, metric, x, flags):
    sent = {}
    for series in answer(site, x=x)["series"]:
        values = series["metrics"][metric]
        for place, point in enumerate(series["points"]):
            figures = [values[key][place] if key in values else None for key in ("y", "low", "high")]
            sent[point["point_id"]] = [point["x"], *figures, place in values.get("line", [])]
    printed = [
        point for series in planned(site, "--x", x, *flags.split(), overlay=3)["series"] for point in series["points"]
    ]
    assert sent == {p["point_id"]: [p["x"], p["y"], p["y_low"], p["y_high"], p["on_line"]] for p in printed}
    assert any(point["y"] for point in printed)


@pytest.mark.parametrize("query", [{"price": "b200=free"}, {"price": "0"}, {"date": "soon"}, {"run": "99"}])
def test_a_bad_parameter_is_refused(site, query):
    with pytest.raises(urllib.error.HTTPError, match="400"):
        answer(site, **query)


@every_kind
def test_chart_table_and_downloads_show_the_planners_figures(site, kind):
    page = view(site, {"kind": kind}, i_metric="cost-total", i_tier="rental", i_prec="fp8")
    all_series = planned(site, "--y", "cost", "--tier", "rental", "--precision", "fp8")["series"]
    printed = {point["point_id"]: point["y"] for series in all_series for point in series["points"]}
    rows = downloaded(page, "CSV")
    assert {int(r["point_id"]): float(r["usd_per_million_total_tokens"]) for r in rows} == pytest.approx(
        printed, rel=1e-5
    )
    assert "tier rental" in rows[0]["assumptions"]
    assert rows[0]["e2e_p50_ms"] == ""
    expect(page.locator("[data-column=e2e_p50_ms]").first).to_have_text("–")
    assert len(downloaded(page, "JSON")["points"]) == 17
    assert downloaded(page, "PNG").startswith(b"\x89PNG")

    b200 = next(series for series in all_series if series["series"] == B200)["points"]
    knots = sorted((point["x"], point["y"]) for point in b200 if point["on_line"])
    assert len(knots) == 3
    assert Chart(page).shows_marks("--series-0", knots)
    assert Chart(page).line_passes("--series-0", 60, 1 / 3125 * 8000 * knots[0][1])
    assert ("This copy holds" in page.inner_text("main")) == (kind != "served")


def test_choices_survive_reload_and_back_and_bad_ones_give_the_defaults(site):
    bad = {
        "i_metric": "constructor",
        "i_x": "7",
        "i_date": "soon",
        "i_run": "99",
        "i_prec": "fp1",
        "i_price": "b200=-1",
    }
    page = view(site, **bad, i_rulers="x|y;;1|a", i_pcompare="all", unofficialrun="99", sort="constructor")
    title = page.locator(".axis-title.y")
    expect(title).to_have_text("Throughput: total tokens/s per GPU")
    expect(page.locator("tr[data-row]")).to_have_count(12)

    page.get_by_role("button", name="Y axis").click()
    page.keyboard.type("power")
    expect(page.locator(".metric-list button")).to_have_count(1)
    page.keyboard.press("Enter")
    choose(page, "Statistic", "P90")
    choose(page, "Display", "% TDP")
    settled(page.reload() and page)
    assert [r["p90_percent_of_tdp"] for r in downloaded(page, "CSV") if r["p90_percent_of_tdp"]] == ["95"]
    choose(page, "Boundary", "GPU provisioned (TDP)")
    expect(page.get_by_label("Statistic").locator(":checked")).to_have_text("Mean")
    choose(page, "Scope", "Decode")
    expect(title).to_have_text("Decode mean power: W per GPU")
    page.go_back()
    expect(title).to_have_text("GPU provisioned (TDP): W per GPU")

    choose(page, "Workload", "agentic (simulated)")
    choose(page, "Percentile", "p75")
    assert page.locator("[data-column=interactivity_tokens_per_s]").all_text_contents() == ["120", "60.0"]


def test_legend_zoom_and_optimal_only(site):
    page = view(site, i_prec="fp8")
    whole = axis_ranges(page)
    legend(page, "H200").click()
    assert axis_ranges(settled(page))[1][1] < whole[1][1]
    assert not Chart(page).marks("--series-0")
    legend(page, "H200").click()
    assert len(Chart(settled(page)).marks("--series-0")) == 3

    page.get_by_role("application").press("+")
    zoomed = axis_ranges(settled(page))
    page.get_by_label("Optimal only").uncheck()
    assert axis_ranges(settled(page)) == zoomed != whole
    page.get_by_role("application").press("0")
    assert len(Chart(settled(page)).marks("--series-0")) == 4


def test_dates_runs_own_prices_and_a_narrow_rerun(site):
    page = view(site, i_metric="cost-total")
    expect(page.locator(".remarks")).to_contain_text("it has 2 points, and replaced the 3 of run 1")
    page.get_by_text("Own prices").click()
    page.get_by_role("textbox", name="H200").fill("3.6")
    expect(page.locator(".caption")).to_contain_text("h200=3.6")
    page.get_by_role("link", name="Show that run").click()
    costs = [float(r["usd_per_million_total_tokens"]) for r in downloaded(settled(page), "CSV")]
    assert sorted(costs) == pytest.approx([0.5, 1, 1.5])

    choose(page, "Date or run", "Latest")
    page.get_by_text("Compare dates").click()
    page.get_by_role("checkbox", name="2026-02-01").check()
    settled(page).get_by_role("checkbox", name="H200 (vLLM)").check()
    expect(page.locator(".legend button")).to_have_text(["H200 (vLLM) · 2026-02-01", "H200 (vLLM) · 2026-03-01"])


def planned_ratio(site, x):
    total = {
        s["series"]: s["reading"] and s["reading"]["total_tokens_per_s_per_gpu"]
        for s in planned(site, "--target", x)["series"]
    }
    return total[B200] / total[H200]


def test_the_rulers_route_reads_the_spline_inside_both_ranges(site):
    def rulers(**query):
        return ask(site.root("served"), f"/frontier/rulers?{urlencode({'study': FIXED} | query, doseq=True)}")

    (pair,) = rulers(series=[H200, B200], at=[24, 33.3, 71])["pairs"]
    assert (pair["places"], pair["ratios"]) == ([1], [pytest.approx(planned_ratio(site, 33.3), rel=1e-12)])
    (pair,) = rulers(series=B200, metric=["power-mean", "power-gpu-provisioned"], at=30)["pairs"]
    assert pair["ratios"] == [pytest.approx(1000 / 950)]
    assert "metric" in ask(site.root("served"), "/frontier/rulers?metric=speed", 400)["error"]["problem"]


def test_a_copys_rulers_stop_at_round_values_or_say_that_they_are_missing(site):
    link = {"i_prec": "fp8", "i_rulers": f"60.3|{B200}|{H200}"}
    page = view(site, {"kind": "file"}, **link)
    for x in (60, 61):
        expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", str(x))
        expect(page.locator(".ruler text")).to_have_text(f"{planned_ratio(site, x):.2f}x")
        page.get_by_role("slider").press("ArrowRight")
    page = view(site, {"kind": "file"}, i_x="ttft", i_metric="cost-total", i_rulers=f"1|{B200}|{H200}")
    assert "This copy has no ratio" in page.inner_text(".rulers")


def test_point_labels_cover_no_mark_and_no_label(site):
    page = view(site, {"width": 390}, i_labels="1", i_optimal="0")
    boxes = "nodes => nodes.map((node) => node.getBoundingClientRect().toJSON())"
    labels = page.locator(".point-labels text").evaluate_all(boxes)
    marks = page.locator(".canvas path:not([fill=none])[transform]").evaluate_all(boxes)
    assert len(marks) >= len(labels) > 8
    for label in labels:
        for other in marks + labels:
            across = min(label["right"], other["right"]) - max(label["left"], other["left"])
            down = min(label["bottom"], other["bottom"]) - max(label["top"], other["top"])
            assert other is label or min(across, down) <= 3  # A text's box has room above and below its letters.


def test_rulers_give_the_planners_ratio(site):
    ratio = partial(planned_ratio, site)

    page = view(site, i_prec="fp8", i_rulers=f"oops;60|{B200}|{H200};50|{B200}|no such curve")
    label = page.locator(".ruler text")
    expect(label).to_have_text(f"{ratio(60):.2f}x")

    chart = Chart(page)
    page.mouse.move(*chart.on_screen(60, 2200))
    page.mouse.down()
    page.mouse.move(*chart.on_screen(5, 2200), steps=3)
    page.mouse.up()
    expect(label).to_have_text(f"{ratio(25):.2f}x")
    assert url_of(page)["i_rulers"].startswith(f"25|{B200}|{H200}")

    page.get_by_role("slider").press("Delete")
    chart = Chart(settled(page))
    for y in (3125, 3000 - 2000 * 35 / 45):
        page.mouse.click(*chart.on_screen(60, y))
        settled(page)
    assert float(label.text_content()[:-1]) == pytest.approx(ratio(60), abs=0.02)

    choose(page, "X axis", "Median TTFT")
    assert (label.count(), url_of(page)["i_rulers"]) == (0, "")
    page = view(site, i_rulers=";".join(f"{x}|{B200}|{H200}" for x in range(30, 40)))
    assert [each.get_attribute("aria-valuenow") for each in page.get_by_role("slider").all()] == [
        str(x) for x in range(32, 40)
    ]


def test_an_unofficial_run_is_an_overlay(site):
    page = view(site, i_lines="1", i_prec="fp8")
    peak = page.locator(".tile").first.inner_text()
    page.get_by_label("Unofficial runs").select_option(index=1)
    expect(legend(page, "kernels/")).to_contain_text(BRANCH)
    assert Chart(settled(page)).shows_marks("--series-11", [(24, 9000), (85, 2500)])
    assert page.locator(".tile").first.inner_text() == peak

    legend(page, "H200").click()
    expect(page.locator(".line-label")).to_have_text(["H200 (vLLM)", "✕ B200 (vLLM)"])
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".line-label")).to_have_count(1)
    assert "unofficialrun" not in url_of(page)


def test_boundaries_are_compared_with_a_band_and_labels_that_fit(site):
    page = view(site, i_metric="power-mean", i_pcompare="boundaries", i_lines="1", i_prec="fp8")
    labels = page.locator(".line-label")
    assert {"H200 (vLLM)", "H200 (vLLM) · TDP 700 W", "B200 (vLLM) · Modelled"} <= set(labels.all_text_contents())
    frame = page.locator(".overlay").bounding_box()
    boxes = [each.bounding_box() for each in labels.locator("rect").all()]
    assert len(boxes) == len({(r["series"], r["compare_series"]) for r in downloaded(page, "CSV") if r["w_per_gpu"]})
    assert all(frame["x"] + 50 < box["x"] < frame["x"] + frame["width"] - box["width"] for box in boxes)
    expect(page.locator(".caption")).to_contain_text("PUE 1.3 for a chassis and 1.1 for a rack")
    expect(page.locator(".band")).to_have_count(3)

    ranges = axis_ranges(page)
    page.get_by_label("Optimal only").uncheck()
    assert axis_ranges(settled(page)) == ranges
    legend(page, "Utility modelled").click()
    expect(page.locator(".band")).to_have_count(0)

    choose(page, "Statistic", "P90")
    expect(page.get_by_role("status")).to_contain_text("Compare is paused")
    assert url_of(page)["i_pcompare"] == "boundaries"


def test_roles_are_compared_and_per_role_rates_are_an_option(site):
    page = view(site, i_metric="energy-output", i_pcompare="roles")
    split = {
        r["compare_series"]: float(r["joules_per_output_token"])
        for r in downloaded(page, "CSV")
        if "mi355x" in r["series"]
    }
    assert split == pytest.approx({"energy-output": 2.5, "energy-prefill-output": 1.5, "energy-decode": 1})

    rows = downloaded(view(site, i_metric="role-output"), "CSV")
    (first,) = (r for r in rows if r["series"].startswith("mi355x") and r["total_tokens_per_s_per_gpu"] == "4000")
    assert (first["output_tokens_per_s_per_gpu"], first["output_tokens_per_s_per_decode_gpu"]) == ("400", "800")


def test_availability_and_the_cards_of_power(site):
    page = view(site, i_metric="power-utility-modeled", i_hide="only:GB200 NVL72 (vLLM)")
    panel = page.get_by_role("region", name="Availability")
    expect(panel).to_contain_text("6 of 12 points have this metric")
    panel.get_by_text("Gaps by hardware and run").click()
    expect(panel.get_by_role("listitem").filter(has_text="GB300")).to_contain_text("Run 2 No CPU-side telemetry: 1")
    page.get_by_role("application").press("ArrowRight")
    expect(page.locator(".card")).to_contain_text("Modelled as 1 NVL72 tray, from measured module power, at PUE 1.1")

    panel.get_by_text("Every power metric").click()
    panel.get_by_role("button", name="Measured mean power: W per GPU 9/12").click()
    expect(panel.locator(".badge")).to_have_text(["Validated: 9", "Validation failed: 1", "Not reported: 2"])
    settled(page).get_by_role("application").press("ArrowRight")
    page.get_by_role("link", name="View power trace").click()
    assert url_of(page)["i_display"] == "timeline"
    expect(page.locator(f"tr[data-row='{url_of(page)['trace']}']")).to_contain_text("GB200")


@pytest.mark.parametrize(("zh", "dark", "width"), [(False, True, 390), (True, False, 1280)])
def test_it_fits_and_is_accessible(site, zh, dark, width):
    query = {"i_metric": "power-mean", "i_pcompare": "roles", "unofficialrun": 3, "i_rulers": f"25|{B200}|{H200}"}
    page = view(site, {"zh": zh, "dark": dark, "width": width}, i_lines="1", **query)
    page.get_by_role("application").press("ArrowRight")
    expect(page.locator(".card")).to_be_visible()
    assert layout_faults(page) == []


@pytest.fixture
def own(browser, tmp_path):
    made = Site(browser, tmp_path)
    yield made
    try:
        made.close_pages()
    finally:
        made.close()


def sweep(wattmark, model, cases, **settings):
    benchmark = {"num_prompts_multiplier": 3, "warmup_request_count": 1, "random_range_ratio": 0.5, "seed": 1}
    suite = [{"isl": 64, "osl": 8, "concurrency": [1, 2, 4]} | case for case in cases]
    matrix = {"defaults": {"benchmark": benchmark}, "models": {model: settings | {"suites": {"suite": suite}}}}
    (wattmark.folder / "matrix.yaml").write_text(json.dumps(matrix))
    # On a busy machine the client may fall behind. The page must show that verdict too.
    wattmark.run("run", "matrix.yaml", status=None)


def mock_case(name, *flags, **more):
    return {"name": name, "server": {"common_args": {"extra_args": ["--ttft-ms", "5", *map(str, flags)]}}} | more


def assert_shows(page, report, model, rate="throughput", column="total_tokens_per_s"):
    points = [point for point in report["points"] if point["model"] == model and not point["superseded_by"]]
    expect(page.locator("tr[data-row]")).to_have_count(len(points))
    for point in points:
        line = page.locator(f"tr[data-row='{point['point_id']}']")
        cells = dict(
            line.locator("[data-column]").evaluate_all("all => all.map(c => [c.dataset.column, c.textContent])")
        )
        ttft = point["ttft_ms"] and point["ttft_ms"]["p99"]
        for key, figure in ((column, point[rate]), ("ttft_p99_ms", ttft)):
            shown = None if cells[key] == "–" else float(cells[key].replace(",", ""))
            assert shown == (figure and pytest.approx(figure, rel=0.0051)), key
        assert cells["series"] == point["curve_label"]
        assert ("Frontier" in cells["verdict"], "Invalid" in cells["verdict"]) == (
            point["on_frontier"],
            not point["verdict"]["valid"],
        )

    def places(wanted):
        return sorted(
            (p["interactivity_tokens_per_s"], p[rate]) for p in points if wanted(p) and p["interactivity_tokens_per_s"]
        )

    chart = Chart(page)
    assert chart.shows_marks("--bad", places(lambda point: not point["verdict"]["valid"]))
    for label in {point["curve_label"] for point in points}:
        color = re.search(r"--series-\d+", page.get_by_role("button", name=label, exact=True).inner_html()).group()
        assert chart.shows_marks(
            color, places(lambda p, label=label: p["curve_label"] == label and p["verdict"]["valid"])
        )


def test_a_real_sweep_is_drawn_as_reported(own, llama_program, tiny_model):
    cases = [
        {"name": f"slots-{n}", "osl": 64, "server": {"common_args": {"max_num_seqs": n, "threads": 1}}} for n in (1, 4)
    ]
    sweep(own.wattmark, "tiny", cases, backend="llama.cpp", model_path=str(tiny_model))
    report = own.wattmark.json("report")
    assert (len(report["curves"]), len(report["points"])) == (2, 6)
    page = own.open("frontier")
    assert_shows(page, report, "tiny")
    assert "simulated" not in page.inner_text("main").lower()


def test_simulated_invalid_and_superseded_points_say_so_from_an_old_link(own):
    eager = mock_case("eager", "--itl-ms", 5, "--itl-ms-per-request", 8, concurrency=[1, 2])
    refusing = mock_case("refuses-all", "--max-context-length", 24, concurrency=[1])
    tight = mock_case(HOSTILE, "--itl-ms", 20, "--max-context-length", 60, concurrency=[8])
    sweep(own.wattmark, HOSTILE, [eager, refusing, tight], backend="mock", gpus=2)
    sweep(own.wattmark, HOSTILE, [eager | {"concurrency": [1]}], backend="mock", gpus=2)
    ingest(own.wattmark, [row(20, 8000)])
    report = own.wattmark.json("report")
    invalid = [point for point in report["points"] if not point["verdict"]["valid"]]
    assert {point["throughput"] is None for point in invalid} == {True, False}

    page = own.open("frontier")
    expect(page.locator("h1")).to_have_text("dsr1")
    page.goto(f"{own.root('served')}?point={invalid[0]['point_id']}&tokens=output&per=deployment")
    expect(settled(page).locator("h1")).to_have_text(report["groups"][1]["model"])
    expect(page.get_by_role("note")).to_contain_text("Simulated")
    assert_shows(page, report, invalid[0]["model"], "output_tokens_per_s", "output_tokens_per_s")
    page.locator(f"tr[data-row='{invalid[0]['point_id']}'] .unfold").click()
    (reason,) = invalid[0]["verdict"]["reasons"]
    expect(page.locator(".more .findings.bad li")).to_have_text(reason.replace("failures", "Requests failed", 1))
    expect(page.locator("main img")).to_have_count(0)

    (superseded,) = (point for point in report["points"] if point["superseded_by"])
    page.get_by_label("Show 1 superseded point").check()
    expect(page.locator(f"tr[data-row='{superseded['point_id']}']")).to_contain_text("Superseded")


def test_an_empty_store_fills_and_a_damaged_store_and_a_stopped_server_are_explained(own):
    page = own.open("frontier")
    expect(page.locator("h1")).to_have_text("No results yet")
    expect(page.locator("pre").first).to_have_text("wattmark run matrix.yaml")
    ingest(own.wattmark, [row(20, 8000)])
    expect(page.locator("tr[data-row]")).to_have_count(1, timeout=30_000)

    for stored in own.wattmark.folder.glob("wattmark.db*"):
        stored.unlink()
    (own.wattmark.folder / "wattmark.db").write_text("These are not results.\n" * 50)
    cause = re.search(r"error: (.*)", own.wattmark.run("report", status=2).stderr).group(1)
    alert = settled(page.reload() and page).get_by_role("alert")
    expect(alert).to_contain_text(cause)

    (server,) = own.wattmark.started
    server.terminate()
    expect(alert).to_contain_text("the server does not answer", timeout=30_000)
