"""The page in Chromium, on stores that the real binary made, held against `report --json`."""

import json
import re

import pytest
from conftest import Wattmark
from playwright.sync_api import expect
from rig_browser import Chart

HOSTILE = "<img src=x onerror=alert(1)>{c}{a|b}&amp;\"'"


def sweep(wattmark, model, cases, status=0, **settings):
    benchmark = {"num_prompts_multiplier": 3, "warmup_request_count": 1, "random_range_ratio": 0.5, "seed": 1}
    suite = [{"isl": 64, "osl": 8, "concurrency": [1, 2, 4]} | case for case in cases]
    matrix = {"defaults": {"benchmark": benchmark}, "models": {model: settings | {"suites": {"suite": suite}}}}
    (wattmark.folder / "matrix.yaml").write_text(json.dumps(matrix))
    wattmark.run("run", "matrix.yaml", status=status)


def mock_case(name, *flags, **more):
    return {"name": name, "server": {"common_args": {"extra_args": ["--ttft-ms", "5", *map(str, flags)]}}} | more


@pytest.fixture(scope="module")
def simulated_store(tmp_path_factory):
    """Two models. The newer has crossing curves, a repeated point, and invalid points with and without figures."""
    wattmark = Wattmark(tmp_path_factory.mktemp("simulated"))
    sweep(wattmark, "older", [mock_case("only", "--itl-ms", 5, concurrency=[2])], backend="mock")
    eager = mock_case("eager", "--itl-ms", 5, "--itl-ms-per-request", 8)
    steady = mock_case("steady", "--itl-ms", 10, "--itl-ms-per-request", 1)
    refusing = mock_case("refuses-all", "--max-context-length", 24, concurrency=[1])
    tight = mock_case("refuses-some", "--itl-ms", 20, "--max-context-length", 60, concurrency=[8])
    sweep(wattmark, "newer", [eager, steady, refusing, tight], status=1, backend="mock", gpus=2)
    sweep(wattmark, "newer", [eager | {"concurrency": [1]}], backend="mock", gpus=2)
    return wattmark.folder / "wattmark.db", wattmark.json("report")


@pytest.fixture
def simulated(wattmark, simulated_store):
    store, report = simulated_store
    return wattmark.listen("serve", "--db", store), report


def group_of(report, model):
    return next(group for group in report["groups"] if group["model"] == model)


def points_of(report, group):
    return [point for point in report["points"] if point["group_id"] == group["id"] and not point["superseded_by"]]


def row_of(page, point):
    return page.locator(f"tbody[data-point='{point['point_id']}']")


def shown_figure(text):
    return None if text == "–" else float(text.replace(",", ""))


def assert_chart_shows(page, report, group, throughput="throughput"):
    chart = Chart(page)
    by_id = {point["point_id"]: point for point in report["points"]}

    def pixels(ids):
        points = (by_id[each] for each in ids)
        return [pytest.approx(chart.pixel(p["interactivity_tokens_per_s"], p[throughput]), abs=2) for p in points]

    assert group["frontier_point_ids"]
    assert chart.marks("--frontier") == pixels(group["frontier_point_ids"])
    if len(group["frontier_point_ids"]) > 1:
        assert chart.line("--frontier") == pixels(group["frontier_point_ids"])
    for place, curve_id in enumerate(group["curve_ids"]):
        ids = report["curves"][curve_id]["point_ids"][::-1]
        assert chart.marks(f"--series-{place}") == pixels(ids)
        if len(ids) > 1:
            assert chart.line(f"--series-{place}") == pixels(ids)
    invalid = [p for p in points_of(report, group) if not p["verdict"]["valid"] and p["interactivity_tokens_per_s"]]
    assert chart.marks("--bad") == pixels(point["point_id"] for point in invalid)


def assert_table_shows(page, report, group):
    points = points_of(report, group)
    expect(page.locator("#table-title")).to_have_text("Points (simulated)" if group["simulated"] else "Points")
    expect(page.locator("tbody[data-point]")).to_have_count(len(points))
    for point in points:
        row = row_of(page, point)
        cells = row.locator("[data-figure]").evaluate_all("all => all.map(c => [c.dataset.figure, c.textContent])")
        assert len(cells) == 8
        for path, text in cells:
            key, _, statistic = path.partition(".")
            figure = point[key] and point[key][statistic] if statistic else point[key]
            assert shown_figure(text) == (figure and pytest.approx(figure, rel=0.0051)), path
        assert row.locator("th").text_content() == point["curve_label"]
        badges = row.locator(".badge").all_text_contents()
        assert ("Frontier" in badges) == point["on_frontier"]
        assert ("Invalid" in badges) != point["verdict"]["valid"]
        assert row.locator(".findings.bad li").all_text_contents() == point["verdict"]["reasons"]


def test_a_real_sweep_is_drawn_as_reported(wattmark, open_page, llama_program, tiny_model):
    cases = [{"name": f"slots-{n}", "server": {"common_args": {"max_num_seqs": n, "threads": 1}}} for n in (1, 4)]
    for case in cases:
        case["osl"] = 64
    # On a busy machine the client may fall behind so quick a model. The page must show that verdict too.
    sweep(wattmark, "tiny", cases, status=None, backend="llama.cpp", model_path=str(tiny_model))
    report = wattmark.json("report")
    (group,) = report["groups"]
    assert (len(report["curves"]), len(report["points"])) == (2, 6)
    assert all(point["requests"]["completed"] == 3 * point["concurrency"] for point in report["points"])

    page = open_page(wattmark.listen("serve"))
    assert_chart_shows(page, report, group)
    assert_table_shows(page, report, group)
    assert page.locator(".legend button").all_text_contents() == [curve["label"] for curve in report["curves"]]
    assert page.locator(".curve-heading").all_text_contents() == [curve["label"] for curve in report["curves"]]
    assert {"--parallel=1", "--parallel=4"} <= {label.split(", ")[-1] for label in Chart(page).texts}
    assert "simulated" not in page.inner_text("main").lower()


def test_simulated_and_invalid_points_say_so(simulated, open_page):
    url, report = simulated
    group = group_of(report, "newer")
    invalid = [point for point in points_of(report, group) if not point["verdict"]["valid"]]
    assert {point["throughput"] is None for point in invalid} == {True, False}

    page = open_page(url)
    expect(page.get_by_role("note")).to_contain_text("Simulated")
    assert_chart_shows(page, report, group)
    assert_table_shows(page, report, group)

    (superseded,) = (point for point in report["points"] if point["superseded_by"])
    page.get_by_label("Show 1 superseded point").check()
    expect(row_of(page, superseded)).to_contain_text("Superseded")


def test_choices_redraw_and_survive_reload_and_back(simulated, open_page):
    url, report = simulated
    page = open_page(url)
    page.get_by_role("button", name="Output tokens").click()
    page.get_by_role("button", name="All GPUs").click()
    for _ in ("as clicked", "as reloaded"):
        expect(page.locator(".axis-title.y")).to_have_text("Throughput: output tokens/s")
        assert_chart_shows(page, report, group_of(report, "newer"), "output_tokens_per_s")
        page.reload()

    page.get_by_label("Model").select_option(label="older")
    expect(page.locator("h1")).to_have_text("older")
    expect(page.get_by_role("button", name="Per GPU", exact=True)).to_have_count(0)
    assert_table_shows(page, report, group_of(report, "older"))
    page.go_back()
    expect(page.locator("h1")).to_have_text("newer")


def test_a_bad_link_gives_the_defaults(simulated, open_page):
    url, report = simulated
    page = open_page(f"{url}/?point=-1&tokens=many&per=%00&sort=constructor")
    assert_chart_shows(page, report, group_of(report, "newer"))
    assert_table_shows(page, report, group_of(report, "newer"))


def test_absent_figures_sort_last_either_way(simulated, open_page):
    page = open_page(simulated[0])
    heading = page.get_by_role("columnheader", name="Interactivity")
    for direction in ("ascending", "descending"):
        heading.get_by_role("button").press("Enter")
        expect(heading).to_have_attribute("aria-sort", direction)
        cells = page.locator("[data-figure=interactivity_tokens_per_s]").all_text_contents()
        *figures, last = map(shown_figure, cells)
        assert last is None
        assert figures == sorted(figures, reverse=direction == "descending")


def test_the_card_follows_keys_and_pointer(simulated, open_page):
    url, report = simulated
    curve = next(
        report["curves"][i] for i in group_of(report, "newer")["curve_ids"] if report["curves"][i]["point_ids"]
    )
    first, second, *_ = (point for point in report["points"] if point["point_id"] in curve["point_ids"])
    page = open_page(url)
    chart, card = Chart(page), page.get_by_role("tooltip")

    page.get_by_role("application").focus()
    for point in (first, second):
        page.keyboard.press("ArrowRight")
        expect(card).to_contain_text(point["curve_label"] + point["pressure_label"])
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)

    x, y = chart.pixel(first["interactivity_tokens_per_s"], first["throughput"])
    chart.svg.hover(position={"x": x, "y": y})
    expect(card).to_contain_text(first["curve_label"] + first["pressure_label"])
    throughput = re.search(r"([\d,.]+) total tokens/s per GPU", card.inner_text()).group(1)
    assert shown_figure(throughput) == pytest.approx(first["throughput"], rel=0.0051)


def test_the_legend_shows_one_curve_and_then_all(simulated, open_page):
    page = open_page(simulated[0])
    entry = page.locator(".legend button").first
    shown = page.locator(".legend button[aria-pressed=true]")
    entry.click()
    expect(shown).to_have_count(1)
    alone = Chart(page)
    assert alone.marks("--series-0")
    assert alone.marks("--series-1") + alone.marks("--bad") + alone.marks("--frontier") == []
    entry.click()
    expect(shown).to_have_count(4)


def test_it_fits_a_phone_and_follows_the_dark_theme(simulated, open_page):
    url, report = simulated
    page = open_page(url, width=360, color_scheme="dark")
    assert_chart_shows(page, report, group_of(report, "newer"))
    page.get_by_role("application").press("ArrowRight")
    expect(page.get_by_role("tooltip")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    first_figure = page.locator("[data-figure]").first.bounding_box()
    assert first_figure["x"] + first_figure["width"] < 360

    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.get_by_role("button", name="Light theme").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_markup_in_names_stays_text(wattmark, open_page):
    case = mock_case(HOSTILE, "--itl-ms", 5, concurrency=[1], precision=HOSTILE)
    settings = [{"name": f"{name}{HOSTILE}", "env": {"common": {"A": name}}} for name in ("{c}{a|b}<b>", "plain")]
    sweep(wattmark, HOSTILE, [case | each for each in settings], backend="mock")
    report = wattmark.json("report")
    page = open_page(wattmark.listen("serve"))

    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert_table_shows(page, report, report["groups"][0])
    assert any(text.endswith("{c}{a|b}<b>") for text in Chart(page).texts)
    page.locator(".unfold").first.click()
    page.get_by_role("application").press("ArrowRight")
    expect(page.get_by_role("tooltip")).to_contain_text(HOSTILE)
    expect(page.locator("main img, main b")).to_have_count(0)


def test_an_empty_store_says_how_to_fill_it_and_new_points_appear(wattmark, open_page):
    page = open_page(wattmark.listen("serve", "--db", "my results.db"))
    expect(page.locator("h1")).to_have_text("No results yet")
    expect(page.locator("pre").first).to_have_text("wattmark run matrix.yaml --db 'my results.db'")

    url = wattmark.mock("--ttft-ms", 5, "--itl-ms", 5)
    for concurrency, show_again in ((1, page.reload), (2, page.get_by_role("button", name="Refresh").click)):
        lengths = ("--isl", 16, "--osl", 4, "--concurrency", concurrency, "--request-count", 4)
        wattmark.run("load", "--url", url, "--model", "m", *lengths, "--db", "my results.db", status=None)
        show_again()
        expect(page.locator("tbody[data-point]")).to_have_count(concurrency)
    report = wattmark.json("report", "--db", "my results.db")
    assert_table_shows(page, report, report["groups"][0])


def test_a_damaged_store_and_a_stopped_server_are_explained(wattmark, open_page):
    page = open_page(wattmark.listen("serve"))
    (wattmark.folder / "wattmark.db").write_text("These are not results.\n" * 50)
    page.get_by_role("button", name="Refresh").click()
    cause = page.get_by_role("alert").locator("dd").first
    assert cause.text_content() in wattmark.run("report", status=2).stderr

    (server,) = wattmark.started
    server.terminate()
    server.wait()
    page.get_by_role("button", name="Try again").click()
    expect(cause).to_have_text("the server does not answer")
