"""A running matrix, as `serve` shows it."""

import json
import signal
import sqlite3
import subprocess
from contextlib import closing
from urllib.request import urlopen

from rig_pages import Site, layout_faults
from rig_sweep import QUICK, gated_server, wait_until

BROKEN = {
    "backend": "shell",
    "server": {"command": ["sh", "-c", "echo '<b>out of memory</b>' $1; exit 3", "${PORT}", "${SECRET_KEY}"]},
}
# Its length is known ahead, so there is a time left before any point has run.
TIMED = {"benchmark": {"request_count": None, "benchmark_duration": 0.3, "warmup_duration": 0.05}}
KEY = {"SECRET_KEY": "not-for-the-store"}


def ask(root, path):
    return json.load(urlopen(f"{root.rstrip('/')}/api/v1/{path}"))


def statuses(root):
    return [[case["status"] for case in run["cases"]] for run in ask(root, "live")["runs"]]


def start_run(wattmark, *words):
    return wattmark.start("run", *words, stderr=subprocess.DEVNULL, env=wattmark.env | KEY)


def test_the_page_follows_a_matrix_from_an_empty_store_to_its_end(browser, sweep):
    site = Site(browser, sweep.folder)
    try:
        page = site.open("overview")
        assert page.locator(".live-run").count() == 0 and "No results yet" in page.inner_text("main")
        timed = TIMED | {"concurrency": [1, 2]}
        run = start_run(site.wattmark, sweep.matrix(BROKEN | timed, gated_server(site.wattmark) | timed, QUICK | timed))

        page.locator("[data-case=case2][data-status=running]").wait_for()
        page.get_by_role("link", name="Open the log").wait_for()
        page.get_by_role("heading", name="Overview").wait_for()
        assert "1 running · 1 failed · 1 not started · about " in page.inner_text(".live-run summary")
        assert "exited with code 3" in page.inner_text("[data-case=case1] .why")
        assert page.inner_text("[data-case=case1] pre").startswith("<b>out of memory</b>")
        assert layout_faults(page) == []

        (sweep.folder / "gate").touch()
        run.wait(60)
        page.locator(".live-run[data-state=failed] .landed a").nth(3).wait_for(state="attached")
        links = [link.get_attribute("href") for link in page.locator(".landed a").all()]
        assert sorted(links) == [f"?view=point&point={number}" for number in range(1, 5)]
        page.get_by_role("link", name="Open the log").click()
        assert page.inner_text("pre.log").startswith("<b>out of memory</b>")
        assert "退出码 3" in site.open("overview", zh=True).locator(".why").text_content()
        assert sweep.files_with(KEY["SECRET_KEY"]) == []
        site.close_pages()
    finally:
        site.close()


def test_progress_beats_without_changing_the_revision_and_stops_with_the_run(wattmark, sweep, either_store):
    db = ("--db", either_store.location)
    run = start_run(wattmark, sweep.matrix(QUICK, gated_server(wattmark), QUICK), *db)
    wait_until(lambda: (sweep.folder / "starts").exists())
    root = wattmark.listen("serve", *db)
    wait_until(lambda: statuses(root) and statuses(root)[0][1] == "running")
    revision, (before,) = ask(root, "about")["revision"], ask(root, "live")["runs"]
    assert [len(case["points"]) for case in before["cases"]] == [1, 0, 0]
    wait_until(lambda: ask(root, "live")["runs"][0]["heard_at"] != before["heard_at"])
    assert ask(root, "about")["revision"] == revision

    run.send_signal(signal.SIGINT)
    run.wait(60)
    assert statuses(root)[0][1:] == ["interrupted", "not_started"]
    assert ask(root, "live")["runs"][0]["state"] == "interrupted"
    wattmark.run("db", "purge", "--run", before["run_id"], "--reason", "a trial", "--yes", *db)
    assert statuses(root) == []


def test_a_killed_run_does_not_look_alive(wattmark, sweep):
    root = wattmark.listen("serve")
    run = start_run(wattmark, sweep.matrix(gated_server(wattmark)))
    wait_until(lambda: (sweep.folder / "starts").exists() and statuses(root) == [["running"]])
    run.kill()
    run.wait(60)

    def let_pass(seconds):
        with closing(sqlite3.connect(sweep.folder / "wattmark.db")) as store, store:
            store.execute("UPDATE progress SET heard_at_ns = heard_at_ns - ?", [seconds * 10**9])

    let_pass(31)
    (silent,) = ask(root, "live")["runs"]
    assert (silent["state"], silent["time_left_s"], statuses(root)) == ("silent", None, [["unknown"]])
    let_pass(24 * 3600)
    assert statuses(root) == []


def test_slurm_jobs_show_what_their_nodes_are_doing(wattmark, sweep, slurm):
    root = wattmark.listen("serve")
    wattmark.env |= KEY
    run = slurm.start(sweep.matrix(BROKEN, gated_server(wattmark) | TIMED))

    def node_has_spoken():
        runs = ask(root, "live")["runs"] if (sweep.folder / "starts").exists() else []
        return runs and runs[0]["time_left_s"] is not None

    wait_until(node_has_spoken)
    failed, running = ask(root, "live")["runs"][0]["cases"]
    assert (failed["status"], running["status"], running["activity"]["step"]) == ("failed", "running", "starting")
    assert failed["log_tail"][0].startswith("<b>out of memory</b>")
    assert running["slurm_job"] in [job["id"] for job in slurm.jobs()]
    (sweep.folder / "gate").touch()
    run.wait(60)
    (ended,) = ask(root, "live")["runs"]
    assert (ended["state"], len(ended["cases"][1]["points"])) == ("failed", 1)
    log = f"logs/{ended['cases'][0]['log_file_id']}?run={ended['run_id']}&attempt=1"
    assert "<b>out of memory</b>" in ask(root, log)["text"] and KEY["SECRET_KEY"] not in ask(root, log)["text"]
