"""`wattmark report` on stores that the real binary made. Every format is held against the JSON."""

import csv
import io
import json
import re
import sqlite3
from contextlib import closing

import pytest
from conftest import Wattmark

ODD_NAME = '=SUM(1,2) | <b>*x*</b> [a](b) "é";'
FIGURES = ["interactivity_tokens_per_s", "output_tokens_per_s", "total_tokens_per_s", "total_tokens_per_s_per_gpu"]
LATENCIES = [("ttft_ms", "p50"), ("ttft_ms", "p99"), ("tpot_ms", "p50"), ("tpot_ms", "p99"), ("e2e_ms", "p50")]


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """Two cases that differ in one flag, and one whose server refuses the load."""
    wattmark = Wattmark(tmp_path_factory.mktemp("swept"))
    cases = [{"name": f"gap-{gap}", "server": {"common_args": {"itl_ms": gap}}} for gap in (4, 12)]
    refusal = {"common_args": {"extra_args": ["--max-context-length", "24"]}}
    cases.append({"name": "refusing", "hardware": "small", "concurrency": 1, "server": refusal})
    defaults = {"backend": "mock", "gpus": 2, "isl": 32, "osl": 8, "concurrency": [1, 2]}
    defaults["benchmark"] = {"request_count": 4, "warmup_request_count": 0}
    matrix = {"defaults": defaults, "models": {"m": {"suites": {"s": cases}}}}
    (wattmark.folder / "matrix.yaml").write_text(json.dumps(matrix))
    wattmark.run("run", "matrix.yaml", status=1)
    return wattmark


def load(wattmark, url, *flags, model="m"):
    lengths = ("--isl", 16, "--osl", 4, "--concurrency", 2, "--request-count", 4)
    return wattmark.json("load", "--url", url, "--model", model, *lengths, *flags)


def expected_cells(point):
    figures = [point[key] for key in FIGURES] + [point[key] and point[key][part] for key, part in LATENCIES]
    requests = "{completed}/{sent}".format(**point["requests"])
    shown = ["--" if figure is None else f"{figure:.2f}" for figure in figures]
    return [str(point["point_id"]), point["pressure_label"], requests, *shown, point["note"]]


def markdown_rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|")][2:]
    return [[cell.strip() for cell in re.findall(r"((?:\\.|[^|\\])*)\|", line[1:])] for line in lines]


def csv_rows(wattmark):
    return list(csv.DictReader(io.StringIO(wattmark.run("report", "--format", "csv").stdout)))


def test_cases_that_differ_in_one_flag_are_separate_labelled_curves(swept):
    report = swept.json("report", "--case", "gap-*")
    by_id = {point["point_id"]: point for point in report["points"]}
    curves = {
        curve["label"]: [(by_id[each]["case"], by_id[each]["concurrency"]) for each in curve["point_ids"]]
        for curve in report["curves"]
    }
    assert curves == {f"2 GPUs mock, --itl-ms={gap}": [(f"gap-{gap}", 1), (f"gap-{gap}", 2)] for gap in (4, 12)}
    assert [group["simulated"] for group in report["groups"]] == [True]


def test_the_frontier_holds_the_valid_points_that_none_beats(swept):
    report = swept.json("report")
    valid = [point for point in report["points"] if point["verdict"]["valid"]]
    places = {p["point_id"]: (p["interactivity_tokens_per_s"], p["total_tokens_per_s"] / 2) for p in valid}
    unbeaten = [
        each
        for each, (x, y) in places.items()
        if not any(a >= x and b >= y and (a, b) != (x, y) for a, b in places.values())
    ]
    assert len(valid) == 4
    assert report["groups"][0]["frontier_point_ids"] == sorted(unbeaten, key=places.get)


def test_the_table_shows_the_json_rounded_and_no_zero_for_what_is_absent(swept):
    report, text = swept.json("report"), swept.run("report").stdout
    expected = [f"== {report['groups'][0]['label']}"]
    for curve in report["curves"]:
        expected.append(curve["label"])
        expected += [" ".join(expected_cells(p)).strip() for p in report["points"] if p["curve_id"] == curve["id"]]
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert [lines[0], *lines[3 : len(expected) + 2]] == expected
    assert "(simulated)" in lines[0]
    assert "5 1 concurrent 0/4" + " --" * 9 + " invalid" in lines
    assert "Point 5: -- because no request completed" in text


def test_markdown_shows_the_json_rounded(swept):
    rows = markdown_rows(swept.run("report", "--format", "markdown").stdout)
    assert rows == [[point["curve_label"], *expected_cells(point)] for point in swept.json("report")["points"]]


def test_csv_holds_the_json_unrounded(swept):
    points = swept.json("report")["points"]
    for row, point in zip(csv_rows(swept), points, strict=True):
        figures = {key: point[key] for key in ("point_id", "concurrency", *FIGURES)}
        figures |= {f"{key}_{part}": point[key] and point[key][part] for key, part in LATENCIES}
        assert {key: float(row[key]) if row[key] else None for key in figures} == figures
        assert (row["curve_label"], json.loads(row["verdict_valid"])) == (
            point["curve_label"],
            point["verdict"]["valid"],
        )
    assert any(point["ttft_ms"] is None for point in points)


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        (["--point", "1,4"], [1, 4]),
        (["--case", "GAP-4", "--case", "ref*"], [1, 2, 5]),
        (["--hardware", "small"], [5]),
        (["--valid", "--engine", "mock"], [1, 2, 3, 4]),
        (["--model", "other"], []),
    ],
)
def test_filters(swept, flags, ids):
    assert sorted(point["point_id"] for point in swept.json("report", *flags)["points"]) == ids


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--point", "99"], "no finished point 99"),
        (["--point", "first"], "--point cannot be 'first'"),
        (["--format", "pdf"], "markdown"),
        (["--format", "csv", "--json"], "different formats"),
    ],
)
def test_bad_flags_are_explained(swept, flags, message):
    done = swept.run("report", *flags, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_load_run_is_reported_as_it_was_printed_until_a_repeat_supersedes_it(wattmark):
    url = wattmark.mock()
    first = load(wattmark, url, "--setting", "batch=1")
    (stored,) = wattmark.json("report")["points"]
    first.pop("within_run", None)
    assert {key: stored[key] for key in first} == first

    other, repeat = load(wattmark, url, "--setting", "batch=2"), load(wattmark, url, "--setting", "batch=1")
    report = wattmark.json("report")
    assert [(point["point_id"], point["superseded_by"]) for point in report["points"]] == [
        (first["point_id"], repeat["point_id"]),
        (repeat["point_id"], None),
        (other["point_id"], None),
    ]
    assert [curve["label"].split()[-1] for curve in report["curves"]] == ["batch=1", "batch=2"]
    assert len(wattmark.json("report", "--latest")["points"]) == 2


def test_users_text_stays_text(wattmark):
    load(wattmark, wattmark.mock(), "--hardware", ODD_NAME, "--precision", "two\nlines\x1b[31m", model=ODD_NAME)
    (point,) = wattmark.json("report")["points"]
    assert (point["model"], point["hardware"]) == (ODD_NAME, ODD_NAME)

    (row,) = csv_rows(wattmark)
    assert (row["model"], row["hardware"], row["concurrency"]) == (f"'{ODD_NAME}", f"'{ODD_NAME}", "2")

    markdown = wattmark.run("report", "--format", "markdown").stdout
    ((curve, *cells),) = markdown_rows(markdown)
    assert cells[:2] == ["1", "2 concurrent"]
    assert re.sub(r"\\(.)", r"\1", curve).startswith(ODD_NAME)
    assert not re.search(r"[<*\[]", re.sub(r"\\.", "", markdown))

    table = wattmark.run("report").stdout
    assert re.search(f"^{re.escape(ODD_NAME)}.*two.*lines", table, re.MULTILINE)
    assert "\x1b" not in table + markdown


def write_foreign_database(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript("CREATE TABLE points (x, y); INSERT INTO points VALUES (1, 2)")


@pytest.mark.parametrize(
    "make",
    [lambda _: None, lambda path: path.mkdir(), lambda path: path.write_text("Notes.\n" * 200), write_foreign_database],
    ids=["missing", "folder", "text", "another database"],
)
def test_what_is_no_store_is_named_and_left_alone(wattmark, make):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in wattmark.folder.iterdir()}

    make(wattmark.folder / "other.db")
    before = contents()
    done = wattmark.run("report", "--db", "other.db", status=2)
    assert re.fullmatch(r"other\.db: error: .+\n  fix: .+\n", done.stderr)
    assert done.stdout == ""
    assert contents() == before
