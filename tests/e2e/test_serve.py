"""`wattmark serve` as an HTTP client sees it."""

import json
import signal
from http.client import HTTPConnection

import pytest
from rig_ingest import row


def ask(url, path, method="GET", **headers):
    connection = HTTPConnection(url.removeprefix("http://"), timeout=30)
    try:
        connection.request(method, path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.headers, reply.read()
    finally:
        connection.close()


def store_a_point(wattmark):
    lengths = ("--isl", 16, "--osl", 4, "--concurrency", 2, "--request-count", 4)
    wattmark.run("load", "--url", wattmark.mock("--ttft-ms", 5, "--itl-ms", 5), "--model", "m", *lengths, status=None)
    assert (wattmark.folder / "wattmark.db").exists()


def test_it_serves_what_report_prints_and_leaves_the_store_alone(wattmark):
    store_a_point(wattmark)
    before = (wattmark.folder / "wattmark.db").read_bytes()
    url = wattmark.listen("serve")
    assert url.startswith("http://127.0.0.1:")

    status, headers, body = ask(url, "/api/v1/report")
    assert (status, headers["Content-Type"]) == (200, "application/json")
    assert len(json.loads(body)["points"]) == 1
    assert json.loads(body) == wattmark.json("report")
    assert (wattmark.folder / "wattmark.db").read_bytes() == before


def test_a_missing_store_is_empty_and_is_not_created(wattmark):
    _, _, body = ask(wattmark.listen("serve", "--db", "later/results.db"), "/api/v1/report")
    assert json.loads(body) == {"points": [], "curves": [], "groups": []}
    assert list(wattmark.folder.iterdir()) == []


def test_a_file_that_is_no_store_is_refused_at_the_start(wattmark):
    (wattmark.folder / "notes.txt").write_text("These are not results.\n" * 50)
    done = wattmark.run("serve", "--port", 0, "--db", "notes.txt", status=2, timeout=20)
    assert "notes.txt" in done.stderr
    assert done.stdout == ""


def test_a_taken_port_is_named(wattmark):
    port = wattmark.listen("serve").rsplit(":", 1)[1]
    assert port in wattmark.run("serve", "--port", port, status=1, timeout=20).stderr


@pytest.mark.parametrize("path", ["/", "/api/v1/report"])
def test_a_foreign_host_header_is_refused(wattmark, path):
    url = wattmark.listen("serve")
    assert ask(url, path, Host="localhost:9")[0] == 200
    status, _, body = ask(url, path, Host="example.test")
    assert status == 403
    assert "--host" in json.loads(body)["error"]["remedy"]


def test_it_only_reads_and_only_its_own_files(wattmark):
    store_a_point(wattmark)
    url = wattmark.listen("serve")
    for method in ("POST", "PUT", "DELETE"):
        status, headers, _ = ask(url, "/api/v1/report", method)
        assert (status, headers["Allow"]) == (405, "GET, HEAD")
    for path in ("/wattmark.db", "/../wattmark.db", "/api/v1/nothing"):
        assert ask(url, path)[0] == 404


def test_the_page_allows_no_inline_or_outside_code(wattmark):
    _, headers, _ = ask(wattmark.listen("serve"), "/")
    policy = dict(rule.strip().split(" ", 1) for rule in headers["Content-Security-Policy"].split(";"))
    assert policy["default-src"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'self' data:"}


def test_ctrl_c_ends_it_cleanly(wattmark):
    server = wattmark.start("serve", "--port", 0)
    assert "http://" in server.stdout.readline()
    server.send_signal(signal.SIGINT)
    assert server.wait(timeout=20) == 0


def test_what_it_keeps_between_requests_follows_every_kind_of_change(wattmark):
    def ingest(run, *levels, score=0.9):
        (wattmark.folder / "agg_bmk.json").write_text(json.dumps([row(conc=level) for level in levels]))
        scored = {"name": "ATOM::m accuracy (GSM8K)", "unit": "score", "value": score}
        history = {"entries": {"CI": [{"commit": {"id": "c" * 40}, "date": 1_780_000_000_000, "benches": [scored]}]}}
        (wattmark.folder / "data.js").write_text("window.BENCHMARK_DATA = " + json.dumps(history))
        wattmark.run("ingest", "agg_bmk.json", "--run", run)
        wattmark.run("ingest", "data.js")

    def answers(url):
        return [ask(url, f"/api/v1/{route}")[2] for route in ("report", "runs", "ci/newest?hardware=unknown&model=m")]

    ingest(1, 1, 2)
    kept = wattmark.listen("serve")
    before = answers(kept)
    for change in (
        lambda: ingest(2, 4, 8),
        lambda: wattmark.run("db", "override", "--point", 2, "--set", "ttft_ms.p50=7", "--reason", "r", "--yes"),
        lambda: wattmark.run("db", "purge", "--point", 1, "--reason", "r", "--yes"),
        lambda: ingest(2, 4, 8, score=0.5),
        lambda: wattmark.run("db", "purge", "--run", 2, "--reason", "r", "--yes"),
    ):
        change()
        now = answers(kept)
        assert now != before
        assert now == answers(wattmark.listen("serve"))
        before = now
