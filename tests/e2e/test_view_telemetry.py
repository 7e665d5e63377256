"""The power timeline and the telemetry charts: their routes, then their pages."""

import statistics

import pytest
from point_stores import get as answer
from power_traces import (
    GAP,
    MARKUP,
    NODE_WINDOW,
    RACK_LOST,
    SPIKE_AT,
    fill,
    node_samples,
    node_watts,
    rack_watts,
)
from rig_ingest import START
from rig_pages import axis_ranges, downloaded, every_kind, layout_faults, settled


@pytest.fixture(scope="module")
def points(module_site):
    return fill(module_site.wattmark)


@pytest.fixture
def get(site, points):
    return lambda target, status=200: answer(site.root("served"), target, status)


@pytest.fixture
def series(get):
    """The route of a run's first series."""
    return lambda run: f"/telemetry/series/{get(f'/telemetry?run={run}')['series'][0]['id']}"


@pytest.fixture
def trace(get, points):
    return lambda run, query="": get(f"/timeline/{points[run]['point_id']}?{query}")["trace"]


def samples(line, column="values"):
    return {at: value for at, value in zip(line["at_s"], line[column], strict=True) if at is not None}


def gaps(line):
    return [(line["at_s"][place - 1], line["at_s"][place + 1]) for place, at in enumerate(line["at_s"]) if at is None]


def averaged(by_time, window):
    times = list(by_time)
    return {
        at: statistics.fmean(
            by_time[other] for other in times[max(place - window, 0) : place + window] if abs(other - at) <= window / 2
        )
        for place, at in enumerate(times)
    }


@pytest.mark.parametrize("window", [0, 10, 30])
def test_lines_are_the_samples_or_their_centred_average(get, series, window):
    chips = get(f"{series('node')}/lines?columns=20000&window_s={window}")["chips"]
    for gpu, line in enumerate(chips):
        raw = dict(node_samples(gpu))
        assert samples(line) == pytest.approx(averaged(raw, window) if window else raw, abs=0.001)
    assert (len(chips), gaps(chips[0]), chips[0]["thinned"]) == (3, [(GAP.start - 1, GAP.stop)], False)


def test_the_mean_takes_each_shown_chips_nearest_sample_and_counts_them(get, series):
    mean = get(f"{series('node')}/lines?columns=20000&lines=mean")["mean"]
    watts, counts = samples(mean), samples(mean, "chips")
    assert list(watts) == [at for at, _ in node_samples(0)]
    assert [counts[second] for second in (48, 49, 1999, 2000, 2001)] == [2, 3, 3, 3, 2]
    assert watts[700] == pytest.approx(sum(node_watts(gpu, 700) for gpu in range(3)) / 3, abs=0.001)

    smooth = get(f"{series('node')}/lines?columns=20000&lines=mean&window_s=10")["mean"]
    assert samples(smooth) == pytest.approx(averaged(watts, 10), abs=0.002)
    alone = get(f"{series('node')}/lines?columns=20000&hide=0&hide=1")
    assert samples(alone["mean"]) == samples(alone["chips"][0]) == dict(node_samples(2))  # t = 0 has not moved.


@pytest.mark.parametrize("columns", [1, 7, 100])
def test_thinning_keeps_peaks_and_gaps_and_invents_nothing(get, series, columns):
    raw = dict(node_samples(1))
    line = get(f"{series('node')}/lines?columns={columns}")["chips"][1]
    kept = samples(line)
    assert line["thinned"] and len(kept) <= 2 * columns + 6
    assert kept.items() <= raw.items()
    assert (kept[SPIKE_AT + 0.25], min(kept.values())) == (690, min(raw.values()))
    assert gaps(line) == [(GAP.start - 0.75, GAP.stop + 0.25)]


def test_a_zoomed_range_has_every_sample_and_reaches_its_edges(get, series):
    line = get(f"{series('node')}/lines?columns=10&from_s=1000.5&to_s=1010.5")["chips"][0]
    assert (line["at_s"], line["thinned"]) == (list(range(1000, 1012)), False)


def test_only_what_was_recorded_is_offered_and_checked(get, series):
    assert list(get(series("small"))["chips"][0]["statistics"]) == ["power_w"]
    assert get(f"{series('small')}/findings")["chips"] == [{"chip": 0, "correlation_with_power": {}, "anomalies": []}]
    first, second, _ = get(f"{series('node')}/findings")["chips"]
    assert first["correlation_with_power"] == {"temperature_c": 1}
    assert second["anomalies"] == [
        {"code": "gap", "count": 1, "first_s": GAP.start - 0.75},
        {"code": "hot", "count": 1, "first_s": SPIKE_AT + 0.25},
    ]


@pytest.mark.parametrize(
    ("run", "query", "status", "cause"),
    [
        ("small", "reading=temperature_c", 404, "has no temperature_c"),
        ("small", "kind=module", 404, "of kind module"),
        ("small", "from_s=5&to_s=1", 400, "to_s is before from_s"),
        ("small", "columns=0", 400, "columns"),
        ("untimed", "window_s=30", 400, "no times"),
        ("broken", "", 500, "cannot be read"),
    ],
)
def test_refusals_name_their_cause(get, series, run, query, status, cause):
    assert cause in get(f"{series(run)}/lines?{query}", status)["error"]["problem"]


def test_a_trace_holds_the_jobs_gpus_alone_and_agrees_with_the_validated_mean(trace, points):
    whole = trace("node", "columns=20000")
    (mean,) = whole["lines"]
    assert (whole["start_unix"], whole["cut"], mean["size"], mean["tdp_w"]) == (START, False, 2, 700)
    assert (whole["window_first_s"], whole["window_last_s"] + 1) == NODE_WINDOW
    inside = [watts for at, watts in samples(mean).items() if NODE_WINDOW[0] <= at < NODE_WINDOW[1]]
    assert mean["validated_w"] == points["node"]["power"]["avg_power_w"]
    assert statistics.fmean(inside) == pytest.approx(mean["validated_w"], rel=1e-4)
    assert [line["name"] for line in trace("node", "lines=gpus")["lines"]] == ["0", "1"]
    assert [(line["name"], line["tdp_w"]) for line in trace("node", "lines=pools")["lines"]] == [("total", 1400)]
    assert {NODE_WINDOW[0], NODE_WINDOW[1] - 1} <= samples(trace("node", "columns=3")["lines"][0]).keys()


def test_a_sweeps_log_is_cut_and_a_pool_missing_a_gpu_has_no_value(trace):
    pools = trace("rack", "lines=pools")
    prefill, decode = pools["lines"]
    lost = RACK_LOST - 40
    assert (pools["start_unix"], pools["duration_s"], pools["cut"]) == (START + 40, 180, True)
    assert (prefill["name"], gaps(prefill), gaps(decode)) == ("prefill", [], [(lost - 1, lost + 1)])
    assert samples(prefill)[lost] == rack_watts("p", 0, RACK_LOST) + rack_watts("p", 1, RACK_LOST)
    (mean,) = trace("rack")["lines"]
    assert (samples(mean, "gpus")[lost], samples(mean, "min_w")[lost]) == (3, rack_watts("d", 0, RACK_LOST))


def test_server_lines_add_up_to_the_points_own_figures(wattmark):
    load = ["--isl", 32, "--osl", 20, "--concurrency", 2, "--request-count", 8]
    point = wattmark.json("load", "--url", wattmark.mock("--ttft-ms", 5, "--itl-ms", 10), *load)
    root = wattmark.listen("serve")
    offered = {each["metric"] for each in answer(root, "/telemetry/server/1")["metrics"]}
    assert {"decode_tokens_per_s", "queued_requests"} <= offered and "host_kv_use_pct" not in offered
    scrapes = answer(root, "/telemetry/server/1/line?metric=queued_requests")["at_s"]
    rates = answer(root, "/telemetry/server/1/line?metric=decode_tokens_per_s")["values"]
    tokens = sum(rate * (end - start) for rate, start, end in zip(rates, scrapes[:-1], scrapes[1:], strict=True))
    assert tokens == pytest.approx(point["server_metrics"]["generated_tokens"], rel=0.02)


@pytest.mark.parametrize(
    ("run", "query", "expected"),
    [
        ("small", "metric=host_kv_use_pct", {50: 5, 200: 20}),
        ("small", "metric=prefix_hit_tokens_per_s", {50: 200, 150: 0}),
        ("small", "metric=prefix_hit_pct", {100: 50, 101: 0}),
        ("small", "metric=prefix_hit_pct&window_s=10", {100: 100 * 6 * 200 / (11 * 400)}),
        ("old", "metric=host_kv_use_pct", {50: 5, 200: 20}),
        ("old", "metric=prefix_hit_pct", {0: 30, 200: 30}),
    ],
)
def test_the_cache_overlays_of_each_engine(get, points, run, query, expected):
    line = samples(get(f"/telemetry/server/{points[run]['point_id']}/line?{query}"))
    assert {at: line[at] for at in expected} == pytest.approx(expected, abs=0.001)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()
    settled(getattr(scope, "page", scope))


def choose(page, control, label):
    page.get_by_role("combobox", name=control, exact=True).select_option(label=label)
    settled(page)


def card_after(page, *keys):
    page.locator(".sampled .chart").focus()
    for key in keys:
        page.keyboard.press(key)
    card = settled(page).locator(".sampled .card")
    return dict(zip(card.locator("dt").all_inner_texts(), card.locator("dd").all_inner_texts(), strict=True))


def drawn(page, column):
    return {row[column] for row in downloaded(page.locator(".sampled"), "CSV")}


def open_telemetry(site, point, query=None, **options):
    return site.open("point", {"point": point["point_id"], "tab": "telemetry"} | (query or {}), **options)


def open_timeline(site, query=None, **options):
    return site.open("frontier", {"i_display": "timeline"} | (query or {}), **options)


def levels(page):
    return page.locator(".levels text").all_text_contents()


@every_kind
def test_the_telemetry_tab(site, points, kind):
    page = open_telemetry(site, points["node"], kind=kind)
    digest = site.wattmark.json("telemetry", "digest", f"node/{MARKUP}.csv")["gpus"]
    table = downloaded(page.get_by_role("region", name="Power by chip"), "CSV")
    for row, gpu in zip(table, digest, strict=True):
        assert {name: float(row[f"{name}_power_w"]) for name in gpu["power_w"] if name != "samples"} == {
            name: value for name, value in gpu["power_w"].items() if name != "samples"
        }
    assert MARKUP in page.get_by_role("combobox", name="Series").inner_text()
    assert levels(page) == ["H200 TDP 700 W"]
    assert ("fixed resolution" in page.inner_text(".sampled .caption")) == (kind != "served")

    choose(page, "Server overlay", "Queue depth")
    press(page, "Both")
    press(page, "GPU 1")
    page.reload()
    settled(page)
    assert drawn(page, "line") == {"GPU 1", "Mean of chips", "Queue depth"}
    overlay = [row for row in downloaded(page.locator(".sampled"), "CSV") if row["line"] == "Queue depth"]
    assert (float(overlay[0]["at_s"]), float(overlay[-1]["at_s"])) == NODE_WINDOW  # By wall clock.
    card = card_after(page, "ArrowRight", "ArrowDown")
    assert (card["Chips in the mean"], card["Queue depth"]) == ("1" if kind == "served" else "2", "0 requests at 10:00")
    assert page.inner_text(".axis-title.right") == "Queue depth (requests)"
    choose(page, "Server overlay", "None")
    choose(page, "Metric", "Temperature")
    assert (page.locator(".axis-title.right").count(), levels(page)) == (0, [])


@pytest.mark.parametrize(
    ("run", "offered", "start_s", "note"),
    [
        ("small", ["Host KV cache use", "Prefix hit rate", "Prefix hits"], 60, "aligned by wall clock"),
        ("old", ["Host KV cache use", "Prefix hit rate"], 0, "aligned to the start of the telemetry"),
    ],
)
def test_an_overlay_without_a_wall_clock_starts_with_the_telemetry(site, points, run, offered, start_s, note):
    page = open_telemetry(site, points[run], {"t_server": "host_kv_use_pct", "t_display": "points"})
    assert page.get_by_role("combobox", name="Server overlay").locator("option").all_inner_texts() == ["None", *offered]
    rows = [row for row in downloaded(page.locator(".sampled"), "CSV") if row["metric"] == "host_kv_use_pct"]
    assert [(float(row["at_s"]), float(row["value"])) for row in rows[::200]] == [(start_s, 0), (start_s + 200, 20)]
    assert note in page.inner_text(".sampled .caption")
    assert page.locator(".sample-lines path").count() == 1 and axis_ranges(page)[1][1] >= 600


def test_zooming_asks_for_the_samples_in_view_and_lasts(site, points):
    page = open_telemetry(site, points["node"], {"t_display": "points", "t_hide": "only:0", "t_window": "nonsense"})
    assert len(downloaded(page.locator(".sampled"), "CSV")) < len(node_samples(0))
    card_after(page, *"++++++", "ArrowRight")
    (start, end), _ = axis_ranges(page)
    rows = downloaded(page.locator(".sampled"), "CSV")
    in_view = [sample for sample in node_samples(0) if start <= 1000 * sample[0] <= end]
    assert [(float(row["at_s"]), float(row["value"])) for row in rows] == in_view
    press(page, "Rolling average")
    assert axis_ranges(page)[0] == (start, end) and "over 30 s" in page.inner_text(".sampled .caption")
    assert len(samples(downloaded(page.locator(".sampled"), "JSON")["lines"]["chips"][0])) == len(node_samples(0))


def test_grace_and_module_sensors_are_charted_apart(site, points):
    page = open_telemetry(site, points["rack"], {"t_lines": "mean", "t_display": "points"}, zh=True, width=390)
    assert max(map(float, drawn(page, "value"))) < 1100
    assert page.get_by_role("combobox", name="服务器叠加").is_disabled()
    for sensor, watts in [("模组", "2000"), ("Grace 插槽", "100.5")]:
        choose(page, "传感器", sensor)
        assert (drawn(page, "value"), levels(page)) == ({watts}, [])
    assert layout_faults(page) == []


def test_a_corrupt_series_disables_only_its_own_chart(site, points):
    page = site.open("runs", {"run": "broken", "tab": "telemetry"})
    assert "cannot be read" in page.get_by_role("alert").inner_text()
    assert (page.locator(".chart").count(), page.locator(".telemetry tbody tr").count()) == (0, 1)


def test_the_run_explorer_charts_a_log_without_times(site, points):
    page = site.open("runs", {"run": "untimed", "tab": "telemetry"})
    assert card_after(page, "ArrowRight", "ArrowRight") == {"Sample": "1", "Power": "90.5 W"}
    assert levels(page) == []


def undrawn(page):
    folds = page.locator(".sampled [data-reason]").all()
    for fold in folds:
        fold.locator("summary").click()
        fold.locator("li").first.wait_for()
    items = {fold.get_attribute("data-reason"): fold.locator("li").all_inner_texts() for fold in folds}
    return {reason: sorted(text.split(" · ")[-1].split(":")[0] for text in texts) for reason, texts in items.items()}


@every_kind
def test_the_timeline_loads_four_runs_and_says_why_not_the_rest(site, points, kind):
    page = open_timeline(site, {"unofficialrun": "trial"}, kind=kind)
    assert drawn(page, "run_id") == {"trial", "node", "rack"}
    assert undrawn(page) == {"unreadable": ["broken"], "no_log": ["lost"], "run_limit": ["old", "small"]}
    page.locator("[data-reason=run_limit] li", has_text="old").get_by_role("link").click()
    assert drawn(settled(page), "run_id") == {"old"}
    press(page, "Show all")
    assert drawn(page, "run_id") == {"old", "trial", "node", "rack"}
    page.locator(".sampled .legend button", has_text="faster").click()
    assert drawn(settled(page), "run_id") == {"trial"}


def test_the_timelines_pools_clock_and_card(site, points):
    page = open_timeline(site, {"trace": points["rack16"]["point_id"], "tl_x": "nonsense"}, dark=True)
    assert axis_ranges(page)[0] == pytest.approx((0, 180_000))
    press(page, "Pools")
    press(page, "UTC clock")
    page.get_by_label("All-in line").check()
    page.reload()
    settled(page)
    assert axis_ranges(page)[0] == pytest.approx((1000 * (START + 240), 1000 * (START + 420)), abs=1)
    tdp, all_in = levels(page)
    assert tdp == "GB200 NVL72 prefill / decode ×2 · TDP 2,400 W" and "all-in" in all_in

    card = card_after(page, "ArrowRight")
    assert (card["Benchmark window"], card["Pool"], card["Power"]) == ("before", "prefill ×2", "360 W")
    assert card["Validated mean"] == f"{2 * points['rack16']['power']['prefill_avg_power_w']:,.0f} W"
    assert drawn(page, "window") == {"before", "in", "after"}
    assert downloaded(page.locator(".sampled"), "PNG").startswith(b"\x89PNG")
    assert layout_faults(page) == []
