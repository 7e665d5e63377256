"""`wattmark db backfill` against a mock of GitHub."""

import json
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from rig_github import SIGNATURE, TOKEN, answer, days_ago

RUN = "/repos/org/repo/actions/runs/7"
POWER_LOG = "timestamp, index, power.draw [W]\n" + "".join(
    f"2026/06/10 20:34:2{s}.000, 0, 30{s}.5 W\n" for s in range(4)
)


def row(concurrency, throughput=100):
    names = {"hw": "h200", "infmax_model_prefix": "dsr1", "framework": "vllm", "precision": "fp8"}
    figures = {"tput_per_gpu": throughput, "output_tput_per_gpu": 50, "median_tpot": 0.02, "median_ttft": 0.1}
    return json.dumps(names | figures | {"tp": 1, "isl": 8, "osl": 8, "conc": concurrency})


def add_job(github, run, concurrency, **fields):
    """Returns the ids of its result and its power log."""
    result = github.upload(run, f"bmk_c{concurrency}", {"agg.json": row(concurrency)}, **fields)
    return result, github.upload(run, f"gpu_metrics_c{concurrency}", {"gpu_metrics.csv": POWER_LOG}, **fields)


def zip_route(artifact):
    return f"/repos/org/repo/actions/artifacts/{artifact}/zip"


@pytest.fixture
def backfill(wattmark, github):
    github.add_run(7)

    def run(*flags, **options):
        done = wattmark.run("db", "backfill", "--json", "--retry-pause", 0, *flags, **options)
        for secret in (TOKEN, SIGNATURE):
            assert secret not in done.stdout + done.stderr
            assert not [path for path in wattmark.folder.glob("*.db*") if secret.encode() in path.read_bytes()]
        assert not [seen for seen in github.seen if seen.origin != "api" and seen.authorization]
        return json.loads(done.stdout or "{}") | {"stderr": done.stderr}

    return run


@pytest.fixture
def run_7(backfill):
    return lambda *flags, **options: backfill("--repo", "org/repo", "--run", 7, *flags, **options)


def states(result):
    return {artifact["id"]: artifact["state"] for run in result["runs"] for artifact in run["artifacts"]}


def points(wattmark):
    return {point["concurrency"]: point for point in wattmark.json("report")["points"]}


def linked_series(wattmark):
    with closing(sqlite3.connect(wattmark.folder / "wattmark.db")) as store:
        return store.execute("SELECT count(*) FROM telemetry_links").fetchone()[0]


def test_a_run_is_fetched_over_all_pages_and_only_once(wattmark, github, backfill, run_7):
    github.page_size = 2
    wanted = [*add_job(github, 7, 1), *add_job(github, 7, 2), github.upload(7, "server_logs_c1", {"server.log": "up"})]
    other = github.upload(7, "coverage", {"a": "b"})
    assert states(run_7("--dry-run")) == dict.fromkeys(wanted, "to_fetch") | {other: "ignored"}
    assert (github.downloads(), list(wattmark.folder.iterdir())) == ([], [])

    (run,) = run_7()["runs"]
    assert [run[key] for key in ("state", "points", "series", "logs")] == ["done", 2, 2, 1]
    assert (sorted(github.downloads()), linked_series(wattmark)) == (wanted, 2)
    assert points(wattmark)[2]["total_tokens_per_s"] == 100
    assert not list(wattmark.folder.glob("wattmark-*"))

    assert (backfill()["artifacts"]["already_stored"], github.downloads()) == (5, [])
    (run,) = backfill("--force")["runs"]
    assert (sorted(github.downloads()), run["points"], run["series"]) == (wanted, 0, 0)
    assert "5 already stored" in wattmark.run("db", "backfill").stdout


def test_one_stored_series_does_not_finish_a_run(wattmark, github, backfill, run_7):
    (result_1, log_1), (result_2, log_2) = add_job(github, 7, 1), add_job(github, 7, 2)
    github.faults[zip_route(log_2)] = [answer(502)] * 3
    first = run_7("--retries", 2, "--unofficial", status=1)
    assert states(first) == dict.fromkeys([result_1, log_1, result_2], "stored") | {log_2: "failed"}
    github.downloads()
    assert states(backfill())[log_2] == "stored"
    assert (sorted(github.downloads()), linked_series(wattmark)) == ([result_1, result_2, log_2], 2)
    assert all(point["run"]["unofficial"] for point in points(wattmark).values())


def test_a_backfill_into_postgresql_resumes_and_verifies(wattmark, github, backfill, run_7, postgres):
    db = ["--db", postgres.new_location()]
    _, (_, log) = add_job(github, 7, 1), add_job(github, 7, 2)
    github.faults[zip_route(log)] = [answer(502)]
    assert states(run_7("--retries", 0, *db, status=1))[log] == "failed"
    assert states(backfill(*db))[log] == "stored"
    assert backfill(*db)["artifacts"]["already_stored"] == 4
    assert postgres.sql("SELECT count(*) FROM telemetry_links", db[1]) == ["2"]
    assert wattmark.json("db", "verify", *db)["ok"]


def test_what_was_ingested_by_hand_is_not_fetched(wattmark, github, backfill):
    result, log = add_job(github, 7, 1)
    _, later_log = add_job(github, 7, 2)
    (wattmark.folder / "run_7").mkdir()
    for name, artifact in (("bmk_c1", result), ("gpu_metrics_c1", log)):
        (wattmark.folder / f"run_7/{name}.zip").write_bytes(github.zips[artifact])
    wattmark.run("ingest", "run_7")
    assert backfill()["runs_without_repository"] == 1
    backfill(env={"GITHUB_REPOSITORY": "org/repo"})
    fetched = github.downloads()
    assert (log in fetched, later_log in fetched, linked_series(wattmark)) == (False, True, 2)


def test_a_killed_backfill_keeps_its_finished_batches(wattmark, github, run_7):
    logs = [add_job(github, 7, concurrency)[1] for concurrency in range(10, 44)]
    reached, killed = threading.Event(), threading.Event()
    github.faults[zip_route(logs[-1])] = [lambda: reached.set() or (killed.wait(60) and None)]
    process = wattmark.start("db", "backfill", "--repo", "org/repo", "--run", 7)
    assert reached.wait(60)
    process.kill()
    process.wait()
    killed.set()
    github.downloads()
    run_7()
    assert (sorted(set(github.downloads()) & set(logs)), linked_series(wattmark)) == (logs[-2:], 34)


def test_deleted_runs_and_expired_artifacts_are_reported_and_not_asked_for_again(wattmark, github, backfill):
    listed = add_job(github, 7, 1, expired=True)
    result, gone = add_job(github, 7, 2)
    github.faults[zip_route(gone)] = [answer(410, {"message": "Artifact has expired"})]
    done = backfill("--repo", "org/repo", "--run", "6,7")
    assert [run["state"] for run in done["runs"]] == ["deleted", "done"]
    assert states(done) == dict.fromkeys([*listed, gone], "expired") | {result: "stored"}
    asked = [seen.path for seen in github.seen]
    assert (len(asked), zip_route(listed[0]) in asked) == (len(set(asked)), False)
    assert list(points(wattmark)) == [2]
    (hidden,) = backfill("--run", "https://github.test/org/private/actions/runs/7", status=1)["runs"]
    assert "shows no repository org/private" in hidden["problem"]


def test_only_the_current_attempt_is_taken_with_its_own_siblings(wattmark, github, backfill, run_7):
    kept, old = add_job(github, 7, 1, created_at=days_ago(0.9)), add_job(github, 7, 2, created_at=days_ago(0.9))
    run_7()
    github.runs[7] |= {"run_attempt": 2, "run_started_at": days_ago(0.5)}
    new = github.upload(7, "bmk_c2", {"agg.json": row(2, throughput=200)})
    github.downloads()
    for refused in (backfill(status=1), run_7("--attempt", 1, status=1)):
        assert (refused["runs"][0]["state"], github.downloads()) == ("refused", [])
    assert states(run_7()) == dict.fromkeys([*kept, new], "stored") | dict.fromkeys(old, "superseded")
    assert {level: point["total_tokens_per_s"] for level, point in points(wattmark).items()} == {1: 100, 2: 200}


def test_a_purged_run_stays_out(wattmark, github, run_7):
    add_job(github, 7, 1)
    run_7()
    wattmark.run("db", "purge", "--run", 7, "--reason", "wrong image", "--yes")
    github.downloads()
    assert (run_7("--force")["runs"][0]["state"], github.downloads(), points(wattmark)) == ("purged", [], {})


def test_bad_telemetry_is_a_warning_and_a_bad_result_an_error(wattmark, github, run_7):
    good = github.upload(7, "bmk_c1", {"agg.json": row(1)})
    corrupt = github.upload(7, "gpu_metrics_c1", b"PK\x03\x04 cut short")
    assert run_7()["runs"][0]["telemetry_warnings"] == 1
    escaping = github.upload(7, "bmk_c2", {"../agg.json": row(2)})
    assert states(run_7(status=1)) == dict.fromkeys([good, corrupt], "already_stored") | {escaping: "failed"}
    assert list(points(wattmark)) == [1]


def test_a_run_whose_manifest_has_expired_is_refused(wattmark, github, run_7):
    add_job(github, 7, 1)
    github.upload(7, "required-power-sweep-manifest", {"sweep_manifest.json": "{}"}, expired=True)
    assert "requires power" in run_7(status=1)["stderr"]
    assert points(wattmark) == {}


def test_a_changelog_that_requires_power_and_an_agentic_jobs_audit_are_fetched(github, run_7):
    github.upload(7, "bmk_agentic_c1", {"agg.json": row(1)})
    wanted = [github.upload(7, "agentic_c1", {"a.txt": "a"})]
    wanted.append(github.upload(7, "changelog-metadata", {"changelog_metadata.json": '{"require-power": true}'}))
    unpaired = github.upload(7, "agentic_c2", {"a.txt": "a"})
    planned = states(run_7("--dry-run"))
    assert [planned[artifact] for artifact in (*wanted, unpaired)] == ["to_fetch", "to_fetch", "ignored"]
    assert "requires power" in run_7(status=1)["stderr"]


def test_runs_are_chosen_by_age_id_shard_and_limit(github, backfill):
    for run in range(7, 13):
        github.add_run(run, age_days=100 if run == 8 else 10)
        github.upload(run, "bmk_c1", {"agg.json": row(1)})
    backfill("--repo", "org/repo", "--run", "7,8,9,10,11,12")
    for flags, runs, next_run in [
        ([], [7, 9, 10, 11, 12], None),
        (["--since", "5d"], [], None),
        (["--since", days_ago(101)[:10], "--limit", 2], [7, 8], 9),
        (["--from-run", 11], [11, 12], None),
        (["--shard", "1/2", "--limit", 2], [7, 9], 11),
        (["--shard", "0/2"], [10, 12], None),
        (["--run", 8], [8], None),
        (["--repo", "org/other"], [], None),
    ]:
        result = backfill("--dry-run", *flags)
        assert ([run["id"] for run in result["runs"]], result["next_run"]) == (runs, next_run), flags


def test_rate_limits_are_waited_out(github, run_7):
    result, _ = add_job(github, 7, 1)
    times = {}

    def limited():
        times["reset"] = int(time.time()) + 1
        return answer(
            403, {"message": "API rate limit exceeded"}, x_ratelimit_remaining=0, x_ratelimit_reset=times["reset"]
        )

    def note(name, reply=None):
        return lambda: times.update({name: time.time()}) or reply

    github.faults[RUN] = [limited, note("after reset")]
    github.faults[zip_route(result)] = [note("told", answer(429, retry_after=1)), note("retried")]
    assert run_7()["runs"][0]["points"] == 1
    assert times["after reset"] >= times["reset"]
    assert times["retried"] >= times["told"] + 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (answer(403, x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 10**6), "rate limit lifts in"),
        (answer(403, {"message": "You have exceeded a secondary rate limit"}), "lifts in 1m00s"),
        (answer(410, x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 10**6), "rate limit lifts in"),
        (answer(403, {"message": "Resource not accessible by integration"}), "not accessible"),
        (answer(401, {"message": f"Bad credentials: {TOKEN}"}), "GITHUB_TOKEN"),
    ],
    ids=["primary", "secondary", "last-request", "forbidden", "unauthorized"],
)
def test_what_no_retry_can_mend_stops_the_backfill_and_keeps_its_work(wattmark, github, run_7, fault, message):
    github.add_run(8)
    logs = [add_job(github, 7, concurrency)[1] for concurrency in (1, 2, 3)]
    github.faults[zip_route(logs[1])] = [fault]
    result = run_7("--run", 8, "--max-wait", 30, status=1)
    assert message in result["stderr"]
    assert [run["state"] for run in result["runs"]] == ["failed", "not_started"]
    assert (github.seen[-1].path, linked_series(wattmark)) == (zip_route(logs[1]), 1)


def test_each_fault_of_a_download_is_retried_from_a_fresh_signed_address(wattmark, github, run_7):
    result, _ = add_job(github, 7, 1)
    cut_short = (200, {"Content-Length": 9999}, github.zips[result][:20])
    github.faults[f"/blob/{result}"] = [
        answer(403, {"message": SIGNATURE}),
        answer(503),
        cut_short,
        answer(200, b"other"),
    ]
    github.faults[RUN] = [answer(500), answer(301, Location=f"{github.api}/repositories/1/actions/runs/7")]
    assert states(run_7())[result] == "stored"
    assert [seen.path for seen in github.seen].count(zip_route(result)) == 5
    assert list(points(wattmark)) == [1]


def test_the_token_goes_nowhere_but_to_the_api(github, run_7):
    result, _ = add_job(github, 7, 1)
    page = {"artifacts": []}
    for path, fault, message in [
        (RUN, answer(301, Location=github.files + RUN), "redirects to another host"),
        (RUN + "/artifacts", answer(200, page, Link=f'<{github.files}/next>; rel="next"'), "on another host"),
        (
            RUN + "/artifacts",
            answer(200, page, Link=f'<{github.api}{RUN}/artifacts?per_page=100>; rel="next"'),
            "do not end",
        ),
        (RUN, answer(200, b"<html>"), "not GitHub's JSON"),
    ]:
        github.faults[path] = [fault]
        assert message in run_7(status=1)["runs"][0]["problem"]
        assert {seen.origin for seen in github.seen} == {"api"}

    github.faults[zip_route(result)] = [answer(302, Location=f"/blob/{result}?{SIGNATURE}")]
    run_7()
    assert [(seen.origin, seen.authorization) for seen in github.seen if seen.path == f"/blob/{result}"] == [
        ("api", None)
    ]
    # The mock's own address, in a spelling that is not taken for loopback.
    assert "in the clear" in run_7("--api-url", github.api.replace("127.0.0.1", "127.1"), status=2)["stderr"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "there is no store"),
        (["--run", 7], "--repo OWNER/NAME"),
        (["--run", "latest"], "--run cannot be"),
        (["--run", 7, "--repo", "../x"], "--repo cannot be"),
        (["--shard", "4/4"], "--shard cannot be"),
        (["--since", "soon"], "--since cannot be"),
        (["--attempt", 2], "one --run"),
    ],
)
def test_bad_flags_are_refused_before_any_request(github, backfill, flags, message):
    assert message in backfill(*flags, status=2)["stderr"]
    assert github.seen == []


def test_an_artifact_that_was_uploaded_without_a_zip_is_read_as_it_is(wattmark, github, run_7):
    bare = github.upload(7, "bmk_c1.json", row(1).encode())
    zipped = github.upload(7, "bmk_c2.json", {"agg.json": row(2)})
    assert states(run_7()) == {bare: "stored", zipped: "stored"}
    assert sorted(points(wattmark)) == [1, 2]


@pytest.mark.parametrize("status", [301, 307])
def test_a_download_that_the_api_moves_within_itself_keeps_its_token(github, run_7, status):
    result = github.upload(7, "bmk_c1", {"agg.json": row(1)})
    github.faults[zip_route(result)] = [answer(status, Location=f"/repositories/1/actions/artifacts/{result}/zip")]
    assert states(run_7("--retries", 0)) == {result: "stored"}
