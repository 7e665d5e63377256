"""The point page, the list of runs and the run explorer."""

import re
import shlex

import pytest
from point_stores import MARKUP, ingest_job, sql
from rig_pages import axis_ranges, downloaded, every_kind, layout_faults, settled

OLD, NEW, DAMAGED, OWN = 1, 2, 3, 4


@pytest.fixture(scope="module", autouse=True)
def results(module_site):
    wattmark = module_site.wattmark
    ingest_job(wattmark, 1, "2026-03-01")
    ingest_job(wattmark, 2, "2026-03-02", slow_seconds=5, log=f"up {MARKUP}\n", image=MARKUP, tput_per_gpu=900.0)
    ingest_job(wattmark, 3, "2026-03-03", hw="b200")
    sql(wattmark, "UPDATE telemetry_blocks SET bytes = x'00' WHERE telemetry_id = (SELECT max(id) FROM telemetry)")
    wattmark.run("db", "alias", "--run", 2, "--name", f"Launch {MARKUP}", "--until", "2200-01-01")
    url = wattmark.mock("--ttft-ms", 5, "--itl-ms", 1, "--max-running", 4)
    load = ("--isl", 16, "--osl", 4, "--concurrency", 8, "--request-count", 120, "--setting", f"note=it's {MARKUP}")
    return wattmark.json("load", "--url", url, *load, status=None)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    return settled(page)


def figure(text):
    return pytest.approx(float(text.replace(",", "")), rel=0.006)


@every_kind
def test_an_imported_point_shows_its_boundaries_its_chain_and_its_origin(site, kind):
    page = site.open("point", {"point": NEW}, kind=kind)
    (expected,) = site.wattmark.json("power", "--explain", "--point", NEW)["points"]
    for name in ("gpu_measured", "gpu_provisioned", "utility_provisioned", "utility_modeled"):
        for key in ("w_per_gpu", "joules_per_output_token"):
            shown = page.inner_text(f"[data-boundary={name}] [data-figure={key}] strong")
            assert expected["boundaries"][name][key] == figure(shown)
    assert page.locator(".chain code").all_text_contents() == [step["input"] for step in expected["explanation"]]
    assert "1 of 2 GPUs" in page.inner_text("[data-check=throttling]")
    assert "Not recorded" in page.inner_text("[data-check=client]")
    assert "https://ci.example/runs/2" in page.get_by_role("region", name="Where it came from").inner_text()
    assert page.get_by_role("button", name="Requests").is_disabled()
    assert "i_prec=fp8" in page.get_by_role("link", name="Cache reuse of this sweep").get_attribute("href")

    press(page, "Compare")
    assert page.inner_text("[data-section=image] ins") == MARKUP
    assert page.inner_text("[data-row=total_tokens_per_s_per_gpu] [data-column=change_pct]") == "-10.0%"
    (pair,) = site.wattmark.json("compare", f"point:{OLD}", f"point:{NEW}")["pairs"]
    assert page.get_attribute("[data-verdict]", "data-verdict") == pair["verdict"]
    assert page.locator("[data-not-comparable], main img").count() == 0


@every_kind
def test_a_p99_leads_to_its_requests_on_one_axis_with_the_queue(site, results, kind):
    page = site.open("point", {"point": OWN}, kind=kind)
    link = page.locator("[data-row=e2e_ms] [data-column=p99] a")
    assert results["e2e_ms"]["p99"] == figure(link.inner_text())
    link.click()
    settled(page)
    assert results["e2e_ms"]["max"] == figure(page.locator(".in-tail [data-column=e2e_ms]").first.inner_text())
    rows = downloaded(page, "CSV")
    assert len(rows) == 120
    assert sum(float(row["ttft_ms"]) for row in rows) / 120 == pytest.approx(results["ttft_ms"]["mean"])

    charts = [page.locator(".request-charts"), page.locator(".strip").first]
    whole = axis_ranges(charts[0])[0]
    for chart in charts:
        before = axis_ranges(charts[0])[0]
        chart.locator(".chart").first.press("+")
        settled(page)
        upper, lower = (axis_ranges(one)[0] for one in charts)
        assert upper == pytest.approx(lower)
        assert upper[1] - upper[0] < before[1] - before[0]
    press(page, "Reset zoom")
    assert axis_ranges(charts[0])[0] == pytest.approx(whole)
    press(page, "In flight")
    assert page.get_by_role("button", name="Awaiting a first token").get_attribute("aria-pressed") == "false"
    page.go_back()
    page.go_back()
    assert "tab=" not in settled(page).url


def test_the_shown_command_is_the_points_own_after_a_shell_has_read_it(site, results):
    words = shlex.split(site.open("point", {"point": OWN}).inner_text(".command pre"))
    again = site.wattmark.json(*words[1:], "--db", "again.db", status=None)
    for key in ("seed", "settings", "workload", "pressure", "input_tokens"):
        assert again[key] == results[key]


def test_the_programs_sentences_are_chinese_on_the_chinese_page(site):
    page = site.open("point", {"point": OLD}, zh=True)
    prose = page.locator(".finding, .chain strong, .chain small, .chain + .caption").all_text_contents()
    assert len(prose) > 20
    assert [text for text in prose if re.search(r"\b(the|and|is|of)\b", text)] == []
    assert "没有数据点 99" in site.open("point", {"point": 99}, zh=True).get_by_role("alert").inner_text()


def test_damaged_telemetry_disables_that_tab_alone(site):
    page = site.open("point", {"point": DAMAGED, "tab": "telemetry"})
    assert page.get_by_role("button", name="Telemetry").is_disabled()
    assert "cannot be read" in page.inner_text(".tabs")
    assert page.inner_text("[data-boundary=gpu_measured] [data-figure=w_per_gpu] strong") == "600"


def test_any_two_points_are_compared_with_a_warning(site):
    page = site.open("point", {"point": OWN, "tab": "compare"})
    assert "no earlier result" in page.inner_text(".empty")
    page.get_by_label("Any point, by number").fill(str(OLD))
    assert "simulated" in page.inner_text("[data-not-comparable]")
    assert "worse" not in settled(page).inner_text("table")
    assert "no point 99" in site.open("point", {"point": 99}).inner_text("[role=alert]")


@every_kind
def test_a_run_is_found_by_its_alias_and_explored(site, kind):
    page = site.open("runs", kind=kind)
    assert [row["run"] for row in downloaded(page, "CSV")][1:] == ["3", "2", "1"]
    page.get_by_role("searchbox").fill("launch")
    page.reload()
    assert settled(page).locator("tbody tr").count() == 1
    page.get_by_role("link", name=f"Launch {MARKUP}").click()
    assert settled(page).inner_text("[data-column=total_tokens_per_s_per_gpu]") == "900"
    assert press(page, "Telemetry").locator(".chart").count() > 0
    text = press(page, "Logs").get_by_role("region", name="Server logs").inner_text()
    assert (f"up {MARKUP}" in text) == (kind == "served")
    assert "server.log" in text


@pytest.mark.parametrize(
    ("view", "query"),
    [
        ("point", {"point": NEW}),
        ("point", {"point": OWN, "tab": "requests"}),
        ("point", {"point": NEW, "tab": "compare"}),
        ("runs", {"run": 2}),
    ],
)
def test_it_fits_a_phone_in_chinese(site, view, query):
    assert layout_faults(site.open(view, query, zh=True, dark=view == "point", width=390)) == []
