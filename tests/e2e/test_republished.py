"""A history that publishes one measurement under several commits, and losses that the newest run hides."""

import pytest
from compared_results import WOBBLE, commit, throughput, write_history
from rig_pages import layout_faults, settled
from test_view_ci import answer, panel, tile

DAYS = 9
REPUBLISHED = 6  # The later days publish this one's results again.


def link(day):
    return f"actions/runs/{900 + min(day, REPUBLISHED)}"


def score(model, value, *extra):
    return (f"vllm::{model} accuracy (GSM8K)", "score", value, *extra)


def nightly(day):
    measured = min(day, REPUBLISHED)
    wobble = WOBBLE[measured % len(WOBBLE)]
    once = wobble * (0.8 if measured == REPUBLISHED else 1)
    return [
        throughput("once", 1000 * once),
        throughput("slower", wobble * (1000 if measured < 3 else 700)),
        score("broken", wobble * (0.8 if measured < 3 else 0.1)),
        score("perfect", 1.0),
        ("Atomesh-Mocker::chat-conc4 request throughput", "req/s", 500 * once),
        ("parse", "ns/op", 50 / once),
    ]


@pytest.fixture(scope="module", autouse=True)
def history(module_site):
    write_history(module_site.wattmark.folder / "data.js", DAYS, nightly, link)
    module_site.wattmark.run("ingest", "data.js")


def test_copies_make_no_level_and_stay_in_the_store(site):
    found = site.wattmark.json("compare", "history")
    assert {one["label"].split(",")[0]: one["results_after"] for one in found["changes"]} == {"slower": 4, "broken": 4}
    assert found["copies"] == 12
    assert "is counted: 12 results." in site.wattmark.run("compare", "history").stdout
    assert len(site.wattmark.json("report", "--model", "once")["points"]) == DAYS


def test_a_copy_is_no_baseline_for_its_measurement(site):
    rolling = site.wattmark.json("compare", "last:3", "latest", "--model", "once")
    assert (rolling["verdict"], rolling["baseline"]["results"], rolling["baseline"]["copies"]) == ("worse", 3, 2)
    assert rolling["pairs"][0]["baseline"]["commit"] == commit(REPUBLISHED - 1)
    assert "republished (1)" in " ".join(rolling["notes"])

    itself = site.wattmark.json("compare", commit(REPUBLISHED), commit(DAYS - 1), "--fail-on-regression", status=1)
    assert (itself["verdict"], itself["baseline"]["copies"]) == (None, 6)
    listed = site.wattmark.json("compare", f"commit:{commit(0)}", f"run:{900 + REPUBLISHED}", "--model", "once")
    assert listed["candidate"]["results"] == 1


@pytest.mark.parametrize(
    ("link_of", "bench_of", "copies"),
    [
        (lambda _: "actions/runs/7", lambda _: score("m", 1.0), 4),
        (lambda _: "results?buildId=7&view=logs", lambda _: score("m", 1.0), 4),
        (lambda day: f"actions/runs/{day}", lambda _: score("m", 1.0), 0),
        (lambda _: "job/nightly-2", lambda _: score("m", 1.0), 0),
        (lambda _: "actions/runs/7", lambda day: score("m", 1.0, f"Docker: server:{day}"), 0),
        (lambda _: "actions/runs/7", lambda day: throughput("m", 1000 + day / 100), 0),
    ],
)
def test_only_the_same_run_image_and_figures_make_a_copy(wattmark, link_of, bench_of, copies):
    write_history(wattmark.folder / "data.js", 5, lambda day: [bench_of(day)], link_of)
    assert wattmark.json("compare", "history", "data.js")["copies"] == copies


def test_copies_do_not_hide_a_drop_from_the_dashboard(site):
    rows = answer(site, "history", hardware="h200", model="once")["results"]
    assert [one["copies"] for one in rows] == [0] * REPUBLISHED + [2]
    assert (rows[-1]["commit"], rows[-1]["change"]["severity"]) == (commit(REPUBLISHED), "critical")
    tallies = answer(site, "regressions")
    assert [tallies[kind]["copies"] for kind in ("performance", "accuracy", "router")] == [4, 4, 2]
    assert [tallies[kind]["critical"] for kind in ("performance", "accuracy", "router")] == [1, 0, 1]


def test_the_overview_leads_with_the_worst_lasting_loss(site):
    page = site.open("overview")
    standing = site.wattmark.json("compare", "history")["standing_regressions"]
    assert [tile(page, "Lasting"), tile(page, "Worse than the run before")] == [str(standing), "2 / 5"]
    regressions = panel(page, "Did anything regress?")
    assert regressions.locator(".lasting li > a").all_inner_texts() == ["broken", "slower"]
    assert "set aside: 10." in regressions.inner_text()
    page.get_by_role("link", name="slower").click()
    assert "-30.0%" in panel(settled(page), "Level changes").inner_text()
    assert layout_faults(site.open("overview", zh=True, width=390)) == []


@pytest.mark.parametrize("form", ["table", "markdown"])
def test_a_comparison_leads_with_what_is_worse(wattmark, form):
    days = [[throughput("dropped", 1000), throughput("slower", 1000)], [throughput("slower", 700)]]
    write_history(wattmark.folder / "data.js", 2, days.__getitem__)
    text = wattmark.run("compare", "data.js@previous", "data.js@latest", "--format", form).stdout
    assert "1 worse, 1 missing" in text.splitlines()[0]
    assert text.index("slower") < text.index("dropped")
