"""`wattmark run` and `wattmark matrix` when all goes well."""

import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_cases_that_differ_in_one_flag_are_separate_labelled_curves(wattmark, sweep):
    cases = [{"concurrency": [1, 2], "server": {"common_args": {"ttft_ms": 5, "itl_ms": gap}}} for gap in (1, 3)]
    done = wattmark.run("run", sweep.matrix(*cases), "--json")

    result = json.loads(done.stdout)
    assert [(case["status"], case["point_ids"]) for case in result["cases"]] == [("done", [1, 2]), ("done", [3, 4])]
    assert sorted(point["settings"]["--itl-ms"] for point in result["points"]) == ["1", "1", "3", "3"]
    assert all(point["simulated"] and point["output_tokens"] == 4 * 8 for point in result["points"])
    assert [len(curve["point_ids"]) for curve in result["curves"]] == [2, 2]
    assert len({curve["label"] for curve in result["curves"]}) == 2
    assert wattmark.json("report")["points"] == result["points"]
    assert "point 4 of 4, about" in done.stderr
    assert "wattmark serve" in done.stderr
    assert sweep.processes() == []


def test_a_rerun_on_another_port_joins_its_curve_and_prints_only_its_own_points(wattmark, sweep):
    matrix = sweep.matrix({})
    wattmark.run("run", matrix, "--db", "results.db")
    assert [point["point_id"] for point in wattmark.json("run", matrix, "--db", "results.db")["points"]] == [2]
    assert len(wattmark.json("report", "--db", "results.db")["curves"]) == 1


def test_resume_runs_only_what_is_missing_or_changed(wattmark, sweep):
    wattmark.run("run", sweep.matrix({}, {}, {}))
    matrix = sweep.matrix({}, {"concurrency": [2, 3]}, {"env": {"common": {"TUNED": 1}}})

    left = wattmark.json("run", matrix, "--resume", "--dry-run")["cases"]
    assert [(case["name"], case["concurrency"]) for case in left] == [("case2", [3]), ("case3", [2])]
    cases = wattmark.json("run", matrix, "--resume")["cases"]
    assert [case["point_ids"] for case in cases] == [[1], [2, 4], [5]]
    assert cases[0]["log"] is None


@pytest.mark.parametrize("command", [["matrix"], ["run", "--dry-run"]])
def test_listing_starts_and_stores_nothing(wattmark, sweep, command):
    matrix = sweep.matrix({}, {"concurrency": [1, 8], "env": {"common": {"A": "b c"}}})
    (case,) = wattmark.json(*command, matrix, "--suite", "s", "--case", "*2")["cases"]
    assert (case["name"], case["model"], case["suite"], case["concurrency"]) == ("case2", "m", "s", [1, 8])
    (role,) = case["roles"]
    assert (role["role"], role["env"]) == ("server", {"A": "b c"})
    assert role["argv"][1:] == ["mock", "--host", "${ROLE_IP}", "--port", "${PORT}"]
    assert "A='b c'" in wattmark.run(*command, matrix).stdout
    assert list(wattmark.folder.iterdir()) == [matrix]


def test_a_trace_is_found_beside_its_matrix_and_replayed(wattmark, sweep):
    folder = wattmark.folder / "elsewhere"
    folder.mkdir()
    rows = [{"timestamp": 0, "input_length": size, "output_length": 3, "hash_ids": [size]} for size in (40, 300)]
    (folder / "trace.jsonl").write_text("\n".join(map(json.dumps, rows)))
    matrix = sweep.matrix({"benchmark": {"trace": "trace.jsonl", "request_count": None}, "osl": None}, {})

    (point,) = wattmark.json("run", matrix.rename(folder / "matrix.yaml"), "--case", "case1")["points"]
    assert (point["input_tokens"], point["output_tokens"]) == (340, 6)


@pytest.mark.parametrize("name", ["llama-cpp", "mock", "own-command", "running-server"])
def test_each_example_of_one_server_runs(wattmark, sweep, request, name):
    example = EXAMPLES / f"{name}.yaml"
    text, env = example.read_text(), {}
    if "MODEL_FILE" in text:
        program = request.getfixturevalue("llama_program")
        env = {"MODEL_FILE": str(request.getfixturevalue("tiny_model")), "LLAMA_ARG_THREADS": "1"}
        env["PATH"] = f"{program.parent}:{wattmark.env['PATH']}"
    if "SERVER_URL" in text:
        env = {"SERVER_URL": wattmark.mock("--ttft-ms", 5, "--itl-ms", 1)}
    running = sweep.processes()

    planned = wattmark.json("matrix", example, env=env)["cases"]
    brief = ["--set", "benchmark.request_count=2", "--set", "benchmark.warmup_request_count=0"]
    points = wattmark.json("run", example, *brief, env=env)["points"]
    assert len(points) == sum(case["points"] for case in planned)
    for point in points:
        assert point["simulated"] == ("MODEL_FILE" not in text)
        assert point["output_length"]["mean"] == planned[0]["osl"]
        assert point["input_length"]["mean"] == pytest.approx(planned[0]["isl"][0], rel=0.1)
    assert sweep.processes() == running


def test_llama_accepts_every_flag_that_a_key_stands_for(wattmark, sweep, llama_program, tiny_model):
    common_args = {"max_num_seqs": 2, "max_model_len": 1024, "max_num_batched_tokens": 256, "threads": 1}
    common_args |= {"gpu_layers": 0, "kv_cache_dtype": "f32", "enable_prefix_caching": False}
    common_args |= {"extra_args": "--api-key llama-key"}
    server = {"command": [str(llama_program)], "common_args": common_args}
    benchmark = {"prefix_tokens": 200}
    case = {"backend": "llama.cpp", "model_path": str(tiny_model), "isl": 99, "server": server, "benchmark": benchmark}

    (point,) = wattmark.json("run", sweep.matrix(case))["points"]
    assert (point["engine"], point["settings"]["--ctx-size"], point["cached_tokens"]) == ("llama.cpp", "2048", 0)
    assert point["server_metrics"]
