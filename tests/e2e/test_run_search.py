"""Searches and repeats, as cases of a matrix and under `load`."""

import json

import pytest
from rig_sweep import QUICK

LIMIT = {"slo": "concurrency<=5"}


def searching(sweep, search, **more):
    path = sweep.matrix(QUICK | {"search": search} | more)
    matrix = json.loads(path.read_text())
    del matrix["defaults"]["concurrency"]
    path.write_text(json.dumps(matrix, indent=1))
    return path


def test_each_length_is_searched_and_resume_has_nothing_left(wattmark, sweep):
    matrix = searching(sweep, LIMIT, isl=[8, 16])
    (listed,) = wattmark.json("matrix", matrix)["cases"]
    assert (listed["search"]["slo"], listed["search"]["over"], listed["concurrency"]) == (
        ["concurrency<=5"],
        "concurrency",
        [],
    )
    assert "isl 8: the highest concurrency that holds concurrency<=5" in wattmark.run("run", matrix, "--dry-run").stdout
    (case,) = wattmark.json("run", matrix)["cases"]
    assert [(one["isl"], one["best"]["concurrency"]) for one in case["searches"]] == [(8, 5), (16, 5)]
    assert [probe["point_id"] for one in case["searches"] for probe in one["probes"]] == case["point_ids"]
    assert wattmark.json("run", matrix, "--dry-run", "--resume")["cases"] == []
    assert wattmark.json("run", matrix, "--resume")["cases"][0]["searches"] == case["searches"]


def test_resume_goes_on_from_the_stored_probes_here_and_on_slurm(wattmark, sweep, slurm):
    (first,) = wattmark.json("run", searching(sweep, LIMIT | {"max": 2}))["cases"][0]["searches"]
    assert first["status"] == "at_max"
    matrix = searching(sweep, LIMIT | {"frontier": True, "frontier_points": 2})
    (case,) = slurm.run(matrix, "--resume")["cases"]
    (then,) = case["searches"]
    assert (case["status"], then["best"]["concurrency"], then["frontier"][0]["concurrency"]) == ("done", 5, 1)
    assert then["probes"][: len(first["probes"])] == first["probes"]
    assert wattmark.json("run", matrix, "--dry-run", "--resume")["cases"] == []


def test_a_failing_server_fails_the_case_and_is_tried_again(wattmark, sweep):
    server = {"common_args": {"ttft_ms": 1, "itl_ms": 1, "extra_args": "--fault die --fault-every 4"}}
    matrix = searching(sweep, LIMIT, server=server)
    for flags in ([], ["--resume"]):
        (case,) = wattmark.json("run", matrix, *flags, status=1)["cases"]
        assert (case["status"], case["searches"][0]["status"]) == ("failed", "server_failed")
        assert "cut_off" in case["error"]


@pytest.mark.parametrize(
    ("search", "more", "words"),
    [
        ({"slo": "ttft_ms.p99<5s"}, {}, "goes on after its number"),
        ({"slo": "watts<5"}, {}, "needs power to be measured"),
        (LIMIT | {"start": 4, "max": 2}, {}, "at or above 'start'"),
        (LIMIT, {"concurrency": 4}, "picks its own loads"),
    ],
)
def test_a_bad_search_names_its_line(wattmark, sweep, search, more, words):
    message = wattmark.run("matrix", searching(sweep, search, **more), status=2).stderr
    assert words in message
    assert message.split(":")[1].isdigit()


def test_repeats_take_turns_with_fresh_prompts_and_resume_adds_the_missing(wattmark, sweep):
    matrix = sweep.matrix(QUICK | {"concurrency": [1, 2], "repeats": 2, "benchmark": {"seed": 5}})
    first = wattmark.json("run", matrix)["cases"][0]["point_ids"]
    result = wattmark.json("run", matrix, "--repeats", 3, "--resume")
    points = sorted(result["points"], key=lambda point: point["point_id"])
    assert [point["point_id"] for point in points[:4]] == first
    assert [point["concurrency"] for point in points] == [1, 2] * 3
    assert len({(point["concurrency"], point["seed"]) for point in points}) == 6
    assert points[0]["seed"] == 5


def test_load_repeats_keep_the_keys_of_one_run(wattmark, worker):
    flags = ["load", "--url", worker().url, "--isl", 8, "--osl", 2, "--request-count", 4]
    once = wattmark.json(*flags, status=None)
    result = wattmark.json(*flags, "--repeats", 3, status=None)
    assert set(result) >= set(once)
    assert [point["requests"]["completed"] for point in result["points"]] == [4, 4, 4]
    assert len({point["seed"] for point in result["points"]}) == 3
    assert {point["run"]["id"] for point in result["points"]} == {result["run"]["id"]}
    rates = [point["output_tokens_per_s"] for point in result["points"] if point["verdict"]["valid"]]
    if len(rates) > 1:
        low, mean, high = (result["repeats"][part]["output_tokens_per_s"] for part in ("low", "mean", "high"))
        assert low < mean == pytest.approx(sum(rates) / len(rates))
        assert mean < high
