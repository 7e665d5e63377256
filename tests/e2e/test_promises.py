"""The two promises: a program written against a release keeps working, and a store written by it opens whole."""

import gzip
import json
import shutil

import pytest
import release_surface as surface
from conftest import ROOT

RELEASES = sorted(path.parent for path in (ROOT / "tests/releases").glob("*/surface.json.gz"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def pinned(release):
    return json.loads(gzip.decompress((release / "surface.json.gz").read_bytes()))


def test_a_release_is_pinned():
    assert "1.0" in [path.name for path in RELEASES]


def test_every_command_and_flag_is_still_there(wattmark, pinned):
    now = surface.flags_of(wattmark)
    assert [
        (name, flag) for name, flags in pinned["flags"].items() for flag in flags if flag not in now.get(name, ())
    ] == []


def test_commands_that_measure_and_store_keep_their_keys(wattmark, release, pinned):
    shutil.copytree(release / "inputs", wattmark.folder, dirs_exist_ok=True)
    mock = wattmark.mock("--ttft-ms", 10, "--itl-ms", 10)
    for line, keys in pinned["writing"].items():
        assert surface.lost_keys(keys, surface.answer_of(wattmark, line, mock), may_be_absent=True) == [], line


@pytest.mark.parametrize("migrated", [False, True])
def test_its_store_opens_whole_and_gives_the_same_keys(wattmark, release, pinned, migrated):
    surface.restore(release, wattmark.folder)
    if migrated:
        wattmark.run("db", "migrate")
    for line, keys in pinned["reading"].items():
        answer = surface.answer_of(wattmark, line)
        assert surface.lost_keys(keys, answer) == [], line
        if table := pinned["tables"].get(line):
            assert surface.digest_of(answer, table["columns"]) == table["sha256"], line


def test_every_route_keeps_its_keys_and_parameters(wattmark, release, pinned):
    surface.restore(release, wattmark.folder)
    urls = surface.start_services(wattmark)
    for line, keys in pinned["routes"].items():
        program, target = line.split(maxsplit=1)
        status, body = surface.fetch(urls[program], target)
        assert (status, surface.lost_keys(keys, body)) == (200, []), line
    now = surface.parameters_of(surface.fetch(urls["serve"], "/api/v1/openapi.json")[1])
    for path, before in pinned["parameters"].items():
        assert before.keys() <= now[path].keys(), path
        assert [name for name, required in now[path].items() if required and not before.get(name)] == [], path


@pytest.mark.parametrize(
    ("now", "lost", "lost_of_a_live_run"),
    [
        ({"a": [{"b": 2.5, "new": 1}], "c": "known"}, [], []),
        ({"a": [{"b": "1"}], "c": None}, ["$.a[].b number"], ["$.a[].b number"]),
        ({"a": [{"b": 1}]}, ["$.c null"], ["$.c null"]),
        ({"a": [{"b": None}], "c": None}, ["$.a[].b number"], []),
        ({"a": [], "c": None}, ["$.a[] object", "$.a[].b number"], []),
    ],
)
def test_a_lost_or_retyped_key_is_noticed(now, lost, lost_of_a_live_run):
    keys = sorted(surface.keys_of({"a": [{"b": 1}], "c": None}))
    assert surface.lost_keys(keys, now) == lost
    assert surface.lost_keys(keys, now, may_be_absent=True) == lost_of_a_live_run
