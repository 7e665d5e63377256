"""Intervals, verdicts and level changes in the dashboard, against the command line's."""

import json

import pytest
from compared_results import WOBBLE, commit, throughput, write_history
from point_stores import get, sql
from rig_pages import downloaded, layout_faults
from rig_sweep import Sweep

RATES = (1010, 1000, 990, 905, 900, 895)  # Three repeats in each of two runs.


def stepped(day):
    return [throughput("stepped", (1000 if day < 6 else 800) * WOBBLE[day % 5])]


@pytest.fixture(scope="module", autouse=True)
def results(module_site):
    wattmark = module_site.wattmark
    matrix = Sweep(wattmark.folder).matrix({"concurrency": [1, 2, 3]})
    for _ in range(2):
        wattmark.run("run", matrix, status=None)
    sql(wattmark, "UPDATE points SET pressure = (SELECT pressure FROM points WHERE id = 1)")
    for point, rate in enumerate(RATES, 1):
        ((text,),) = sql(wattmark, "SELECT summary FROM points WHERE id = ?", point)
        summary = json.loads(text) | {"output_tokens_per_s": rate, "total_tokens_per_s": 3 * rate}
        summary |= {"verdict": {"valid": True}, "ttft_ms": {"p50": 5}, "tpot_ms": {"p50": 2}}
        sql(wattmark, "UPDATE points SET summary = ? WHERE id = ?", json.dumps(summary), point)
    wattmark.run("ingest", write_history(wattmark.folder / "data.js", 12, stepped))


def test_a_runs_middle_repeat_stands_for_it_and_is_judged_against_the_run_before(site):
    points = site.wattmark.json("report", "--case", "case1")["points"]
    assert [point["point_id"] for point in points if point["superseded_by"] is None] == [5]
    rows = get(site.root("served"), "/ci/history?hardware=unknown-simulated&model=m")["results"]
    assert [(row["point_id"], row["repeats"]["point_ids"]) for row in rows] == [(2, [1, 2, 3]), (5, [4, 5, 6])]
    assert rows[1]["change"]["throughput_pct"]["amount"] == pytest.approx(-10)


@pytest.mark.parametrize(("kind", "zh", "width"), [("served", False, 1280), ("file", True, 390)])
def test_the_views_give_the_command_lines_verdicts(site, kind, zh, width):
    (pair,) = site.wattmark.json("compare", "1,2,3", "4,5,6")["pairs"]
    page = site.open("point", {"point": 6, "tab": "compare"}, kind=kind, zh=zh, width=width)
    assert page.get_attribute("[data-verdict]", "data-verdict") == pair["verdict"] == "worse"
    assert downloaded(page, "JSON")["comparison"]["figures"] == pair["figures"]
    assert layout_faults(page) == []

    (change,) = site.wattmark.json("compare", "history")["changes"]
    page = site.open("trends", {"ci_hardware": "h200"}, kind=kind, zh=zh, width=width)
    assert commit(6)[:7] in page.locator(".level-rule.worse").text_content()
    (row,) = downloaded(page.get_by_role("region", name="水平变化" if zh else "Level changes"), "CSV")
    assert (row["commit"], float(row["low_pct"])) == (commit(6), pytest.approx(change["low_pct"]))
    assert layout_faults(page) == []
