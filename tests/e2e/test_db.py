"""`wattmark db`, and the other commands on PostgreSQL."""

import json
import socket
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import pytest
from rig_eval import replies
from stored_runs import table, write_run

LOAD = ["--model", "mock", "--isl", 8, "--osl", 3, "--concurrency", 2, "--request-count", 4]


def frozen_store(folder, version):
    path = folder / f"version_{version}.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((Path(__file__).parents[1] / f"store/version_{version}.sql").read_text())
    return path


@pytest.fixture
def db(wattmark, either_store, tmp_path):
    wattmark.run("ingest", write_run(tmp_path), "--db", either_store.location)
    return either_store.location


def test_an_override_is_previewed_applied_and_replayed(wattmark, db, tmp_path):
    override = ["db", "override", "--db", db, "--point", 1, "--set", "power.avg_power_w=500", "--name", "hardware=h100"]
    assert "--reason" in wattmark.run(*override, status=2).stderr
    preview = wattmark.run(*override, "--reason", "wrong rack").stdout
    assert "612.5" in preview
    assert "--yes" in preview
    assert table(wattmark, db, "points")[0]["avg_power_w"] == 612.5

    wattmark.run(*override, "--reason", "wrong rack", "--id", "rack", "--yes")
    wattmark.run("ingest", tmp_path / "run_7", "--db", db)
    points = table(wattmark, db, "points")
    assert [(point["hardware"], point["avg_power_w"]) for point in points] == [("h100", 500), ("h200", 612.5)]
    assert {sample["point_id"] for sample in table(wattmark, db, "samples")} == {1}
    [entry] = wattmark.json("db", "ledger", "--db", db)["entries"]
    assert (entry["id"], entry["reason"], entry["target"]["run_id"]) == ("rack", "wrong rack", "7")
    assert wattmark.json("db", "verify", "--db", db)["ok"]


def test_a_purge_counts_what_goes_and_leaves_a_tombstone(wattmark, db, tmp_path):
    purge = ["db", "purge", "--db", db, "--run", 7, "--reason", "broken cooling"]
    wattmark.run(*purge, "--point", "", "--yes", status=2)
    counts = wattmark.json(*purge)["counts"]
    assert [counts[kind] for kind in ("points", "logs", "series", "samples")] == [2, 1, 1, 6]
    assert wattmark.json("db", "runs", "--db", db)["runs"][0]["points"] == 2

    wattmark.run(*purge, "--yes")
    wattmark.run("ingest", tmp_path / "run_7", "--db", db)
    assert wattmark.json("db", "runs", "--db", db)["runs"] == []
    assert "2 points" in wattmark.run("db", "ledger", "--db", db).stdout
    assert "no run '7'" in wattmark.run(*purge, "--yes", status=2).stderr


def test_verify_fails_on_a_lost_point_until_it_is_ingested_again_and_on_damage(wattmark, db, either_store, tmp_path):
    found = wattmark.json("db", "verify", "--db", db)
    assert (found["points"], found["read_back"]["samples"]) == (2, 6)
    either_store.sql("DELETE FROM points WHERE id = 2")
    assert "bmk_b" in wattmark.run("db", "verify", "--db", db, status=1).stdout
    wattmark.run("ingest", tmp_path / "run_7", "--db", db)
    wattmark.run("db", "verify", "--db", db)
    either_store.sql("DELETE FROM telemetry_blocks WHERE device = 1")
    assert "series 1" in wattmark.json("db", "verify", "--db", db, status=1)["damage"][0]


def test_verify_notices_a_dashboard_that_serves_another_store(wattmark, tmp_path):
    wattmark.run("ingest", write_run(tmp_path))
    wattmark.run("db", "verify", "--url", wattmark.listen("serve"))
    stale = wattmark.listen("serve", "--db", "other.db")
    assert "the API lacks the point" in wattmark.run("db", "verify", "--url", stale, status=1).stdout


def test_a_backup_never_replaces_a_file_unasked_nor_one_that_is_no_store(wattmark, db, tmp_path):
    assert wattmark.json("db", "backup", "copies/a.db", "--db", db)["points"] == 2
    assert table(wattmark, "copies/a.db", "samples") == table(wattmark, db, "samples")
    assert "--force" in wattmark.run("db", "backup", "copies/a.db", "--db", db, status=2).stderr
    wattmark.run("db", "backup", "copies/a.db", "--db", db, "--force")
    (tmp_path / "copies/notes").write_text("mine")
    wattmark.run("db", "backup", "copies/notes", "--db", db, "--force", status=2)
    wattmark.run("db", "backup", "copies/a.db", "--db", "copies/a.db", "--force", status=2)
    assert sorted(path.name for path in (tmp_path / "copies").iterdir()) == ["a.db", "notes"]
    assert (tmp_path / "copies/notes").read_text() == "mine"


def test_a_version_1_store_is_read_backed_up_and_merged_as_it_is_and_then_migrates(wattmark, either_store, tmp_path):
    old, db = frozen_store(tmp_path, 1), either_store.location
    saved = old.read_bytes()
    tables = {name: table(wattmark, old, name) for name in ("points", "requests", "samples")}
    assert [len(rows) for rows in tables.values()] == [1, 2, 2]
    assert wattmark.json("db", "backup", db, "--db", old)["version"] == 1
    assert wattmark.json("db", "migrate", "--db", db)["from_version"] == 1
    assert "up to date" in wattmark.run("db", "migrate", "--db", db).stdout
    wattmark.run("ingest", old, "--db", db)
    assert {name: table(wattmark, db, name) for name in tables} == tables
    assert old.read_bytes() == saved
    wattmark.run("db", "verify", "--db", old)
    assert wattmark.json("db", "migrate", "--db", old)["from_version"] > 1


def test_a_sweep_that_a_version_1_store_holds_is_resumed_and_joins_its_curve(wattmark, sweep, tmp_path):
    """The key is the hash of the case, and must be the same in every release."""
    plan = {"case": {"point_key": "5ddd46f229ec7562811d11af07840ba2acb680f29d9112cce41a0b4e35b37fab"}}
    lengths = {
        f"{side}_{end}_tokens": size for side, size in [("input", "16"), ("output", "8")] for end in ["min", "max"]
    }
    workload = {"kind": "synthetic", "isl": 16, "osl": 8, "settings": {"endpoint": "chat"} | lengths}
    deployment = {"model": "m", "engine": "mock", "simulated": True}
    summary = {"verdict": {"valid": True}, "total_tokens_per_s": 10, "interactivity_tokens_per_s": 5}
    columns = [json.dumps(one) for one in (deployment, workload, {"loop": "closed", "concurrency": 2}, plan, summary)]
    db = frozen_store(tmp_path, 1)
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute("INSERT INTO points VALUES (3, 'case1', 1767225800000000000, ?, ?, ?, ?, ?)", columns)
    result = wattmark.json("run", sweep.matrix({"concurrency": [2, 3]}), "--resume", "--db", db)
    assert [case["point_ids"] for case in result["cases"]] == [[3, 4]]
    assert [3, 4] in [sorted(curve["point_ids"]) for curve in wattmark.json("report", "--db", db)["curves"]]


def test_a_version_2_store_is_read_whole(wattmark, tmp_path):
    db = frozen_store(tmp_path, 2)
    found = wattmark.json("db", "verify", "--db", db)
    assert found["read_back"] == {"points": 2, "requests": 2, "series": 1, "samples": 6, "files": 4}
    assert [sample["value"] for sample in table(wattmark, db, "samples", "--run", 7)] == [
        *(600, 601, 602, 40, None, 40),
        *(600.25, 601.25, 602.25, 40, None, 40),
    ]
    wattmark.run("ingest", write_run(tmp_path), "--db", db)
    [point] = table(wattmark, db, "points", "--run", 7)
    assert (point["point_id"], point["avg_power_w"], point["tag_rack"]) == (1, 500, "a")


def test_no_store_is_made_by_a_command_that_needs_one(wattmark, either_store):
    for command in (["export"], ["db", "verify"], ["db", "purge", "--run", 1, "--reason", "r", "--yes"]):
        assert "there is no store here" in wattmark.run(*command, "--db", either_store.location, status=2).stderr
    assert wattmark.json("db", "migrate", "--db", either_store.location)["from_version"] == 0


def test_commands_share_a_postgresql_store_and_never_show_its_password(wattmark, postgres, tmp_path):
    db, url = postgres.new_location(), wattmark.mock()
    dashboard = wattmark.listen("serve", "--db", db)
    assert json.load(urlopen(f"{dashboard}/api/v1/report"))["points"] == []
    runs = [
        wattmark.run("load", "--url", url, *LOAD, "--db", db, status=None),
        wattmark.run("profile", "--url", url, *LOAD, "--db", db, status=None),
        wattmark.run("report", "--db", db),
        wattmark.run("report", "--db", db, "--point", 9, status=2),
        wattmark.run("db", "migrate", "--db", db),
        wattmark.run("db", "backup", db, "--db", db, status=2),
    ]
    assert len(json.load(urlopen(f"{dashboard}/api/v1/report"))["points"]) == 2
    assert len(table(wattmark, db, "requests")) == 8
    about = urlopen(f"{dashboard}/api/v1/about").read().decode()
    assert "postgresql://wattmark@127.0.0.1" in about
    written = [path.read_text(errors="replace") for path in tmp_path.rglob("*") if path.is_file()]
    stored = postgres.sql("SELECT points::text FROM points", db)
    assert postgres.password not in "".join([about, *written, *stored, *(run.stdout + run.stderr for run in runs)])


def test_a_sweep_resumes_from_postgresql(wattmark, postgres, sweep):
    db, matrix = postgres.new_location(), sweep.matrix({})
    first, again = (wattmark.run("run", matrix, "--resume", "--db", db, status=None) for _ in range(2))
    points = table(wattmark, db, "points")
    assert len(points) == (1 if points[0]["verdict_valid"] else 2)
    assert postgres.password not in first.stdout + first.stderr + again.stdout + again.stderr
    assert sweep.files_with(postgres.password) == []


def test_scores_are_kept_listed_and_compared_in_postgresql(wattmark, postgres, answering):
    db = ["--db", postgres.new_location()]
    first, second = (
        wattmark.json("eval", "gsm8k", "--url", answering(replies(given)).url, *db) for given in ({}, {1: "\0 1"})
    )
    assert sorted(one["score"] for one in wattmark.json("eval", "list", *db)["evaluations"]) == [0.875, 1]
    assert wattmark.json("eval", "compare", first["id"], second["id"], *db)["lost"] == [1]
    assert [item["index"] for item in wattmark.json("eval", "show", second["id"], "--wrong", *db)["items"]] == [1]
    assert postgres.password not in json.dumps([first, second])


def test_a_url_that_does_not_work_is_explained_without_its_password(wattmark, postgres):
    wrong = postgres.url.replace(postgres.password, "hunter2")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for url, status, words in [
            (wrong, 1, "password authentication failed"),
            (f"postgresql://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/x", 1, "cannot connect"),
            (wrong.replace("hunter2", "hunter2%"), 2, "cannot be read"),
            (wrong.replace("hunter2", "a@hunter2"), 2, "%40"),
            (wrong + "?colour=hunter2", 2, "cannot be read"),
            (wrong.replace("postgresql:", "postgresql+psycopg:"), 2, "neither"),
            ("host=127.0.0.1 password=hunter2", 2, "neither"),
        ]:
            message = wattmark.run("db", "migrate", "--db", url, status=status).stderr
            assert words in message
            assert "hunter2" not in message


def test_postgresql_refuses_foreign_tables_a_newer_schema_and_a_readers_writes(wattmark, postgres):
    foreign, db = postgres.new_location(), postgres.new_location()
    postgres.sql("CREATE TABLE runs (x int)", foreign)
    assert "another program's tables" in wattmark.run("db", "migrate", "--db", foreign, status=2).stderr
    assert postgres.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()", foreign) == ["runs"]

    wattmark.run("db", "migrate", "--db", db)
    postgres.sql(f"CREATE ROLE reader LOGIN PASSWORD '{postgres.password}' IN ROLE pg_read_all_data")
    as_reader = db.replace("//wattmark:", "//reader:")
    wattmark.run("db", "verify", "--db", as_reader)
    assert "permission denied" in wattmark.run("db", "migrate", "--db", as_reader, status=2).stderr

    postgres.sql("INSERT INTO wattmark_schema VALUES (1000)", db)
    assert "a newer wattmark" in wattmark.run("report", "--db", db, status=2).stderr


def test_libpqs_own_variable_for_the_timeout_is_heeded(wattmark, postgres):
    # A value that libpq refuses shows that it was given it, with no waiting.
    done = wattmark.run("db", "migrate", "--db", postgres.url, env={"PGCONNECT_TIMEOUT": "soon"}, status=1)
    assert 'invalid integer value "soon"' in done.stderr


def test_a_database_that_is_not_in_utf8_gets_its_remedy(wattmark, postgres):
    postgres.sql("CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    db = postgres.url.rpartition("/")[0] + "/latin"
    done = wattmark.run("load", "--url", wattmark.mock(), *LOAD, "--tag", "site=東京", "--db", db, status=1)
    assert "--encoding=UTF8" in done.stderr
