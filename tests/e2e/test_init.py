"""`wattmark init`: what it writes must run, and hold neither a key nor anything that the user did not say."""

import json
import re
import shlex
import socket

import pytest


def written(wattmark, name="matrix.yaml"):
    return (wattmark.folder / name).read_text()


def only_case(wattmark, **options):
    (case,) = wattmark.json("matrix", "matrix.yaml", **options)["cases"]
    return case


def run_next(wattmark, start, *flags, **options):
    """The points of the run that `init` said to make. A busy machine can make any point invalid."""
    (command,) = (words for words in map(shlex.split, start["next"]) if words[1] == "run")
    points = wattmark.json(*command[1:], *flags, status=None, **options)["points"]
    assert all(point["requests"]["completed"] == point["requests"]["sent"] > 0 for point in points)
    return points


def gguf(path):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"GGUF\3\0\0\0")


def test_a_running_mock_gets_a_load_that_fits_its_context_and_slots(wattmark):
    url = wattmark.mock(
        "--model", "org/m", "--max-context-length", 40, "--max-running", 3, "--ttft-ms", 1, "--itl-ms", 0
    )
    start = wattmark.json("init", "--url", url + "/v1", "--output", "it's here/-m.yaml", "--gpus", 2)
    assert [start[key] for key in ("model", "engine", "context_tokens", "isl", "osl")] == ["org/m", "mock", 40, 20, 10]
    points = run_next(wattmark, start)
    assert [point["concurrency"] for point in points] == [1, 2, 3]
    assert {(point["model"], point["simulated"], point["gpus"]) for point in points} == {("org/m", True, 2)}
    assert "context of 40" in wattmark.run("init", "--url", url, "--isl", 40, status=2).stderr


def test_a_running_llama_server_names_its_engine_context_and_slots(wattmark, start_llama_server):
    server = start_llama_server(slots=2, context_tokens=256)
    start = wattmark.json("init", "--url", server.url, "--osl", 4)
    facts = [start[key] for key in ("model", "engine", "context_tokens", "concurrency")]
    assert facts == ["tiny", "llama.cpp", 256, [1, 2]]
    assert [point["engine"] for point in run_next(wattmark, start)] == ["llama.cpp"] * 2


def test_a_gguf_file_is_served_by_llama_cpp(wattmark, llama_program, tiny_model):
    wattmark.env["WATTMARK_LLAMA_SERVER"] = str(llama_program)
    start = wattmark.json("init", "--model", tiny_model, "--osl", 2)
    assert (start["engine"], start["notes"]) == ("llama.cpp", [])
    points = run_next(wattmark, start, "--set", "server.common_args.threads=1", "--set", "concurrency=[1,2]")
    assert [point["model"] for point in points] == ["tiny"] * 2


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--model org/name --engine vllm --gpus 4", "vllm serve org/name"),
        ("--model org/name --engine ATOM", "-tp 1"),
        ("--model weights/ --engine sglang --gpus 2", "--tp-size 2"),
        ("--model parts", "/parts/m-00001-of-00002.gguf"),
        ("--engine mock", " mock "),
    ],
)
def test_each_kind_of_model_resolves_also_with_every_hint_taken(wattmark, flags, words):
    for name in ("m-00001-of-00002.gguf", "m-00002-of-00002.gguf", "mmproj-f16.gguf"):
        gguf(wattmark.folder / "parts" / name)
    (wattmark.folder / "weights").mkdir()
    (wattmark.folder / "weights/config.json").write_text('{"max_position_embeddings": 512}')
    start = wattmark.json("init", *flags.split(), env={"PATH": "", "WATTMARK_LLAMA_SERVER": "/absent"})
    assert words in " ".join(only_case(wattmark)["roles"][0]["argv"])
    assert len(start["notes"]) == ("mock" not in flags), "a program that is not installed is named"
    assert start["isl"] == (256 if "weights" in flags else 1024 if "org" in flags else 128)
    (wattmark.folder / "all.yaml").write_text(re.sub(r"# (?=[a-z_]+: )", "", written(wattmark)))
    cases = wattmark.json("matrix", "all.yaml")["cases"]
    assert [case["deployment"]["hardware"] for case in cases] == ["h100", "h100"]


@pytest.mark.parametrize("owner", ["vllm", "sglang", "atom", "someone"])
def test_a_server_of_several_models_and_its_hints(wattmark, scripted_worker, owner):
    cards = [{"id": "first"}, {"id": "second", "owned_by": owner, "max_model_len": 1000}, {"id": "a\nb: c"}]
    server = scripted_worker(pages={"/v1/models": {"data": cards}})
    assert "nearest is 'second'" in wattmark.run("init", "--url", server.url, "--model", "secnd", status=2).stderr
    start = wattmark.json("init", "--url", server.url, "--model", "second")
    assert (start["engine"], start["context_tokens"]) == (None if owner == "someone" else owner, 1000)
    assert (only_case(wattmark)["model"], only_case(wattmark)["deployment"]["gpus"]) == ("second", None)
    assert 'It also serves "first"' in written(wattmark)
    assert server.requests == []
    (wattmark.folder / "matrix.yaml").write_text(re.sub(r"# (?=[a-z_]+: )", "", written(wattmark)))
    assert only_case(wattmark)["deployment"]["gpus"] == 1


@pytest.mark.parametrize("name", ['a: "b" # c \\', "null", "<<", "*x &y [z] {w}", "- 1e3", "“日本\u00a0語” 'q'"])
def test_a_name_stays_that_name(wattmark, name):
    wattmark.run("init", "--engine", "mock", f"--model={name}", f"--hardware={name}")
    assert (only_case(wattmark)["model"], only_case(wattmark)["deployment"]["hardware"]) == (name, name)


def test_no_key_is_written_and_the_variables_that_it_names_bring_them_back(wattmark, scripted_worker):
    server = scripted_worker(pages={"/v1/models?key=query-key": {"data": [{"id": "m"}]}})
    url = server.url.replace("//", "//user:pass-word@") + "/v1?key=query-key"
    done = wattmark.run("init", "--url", url)
    assert server.asked[0].headers["Authorization"].startswith("Basic ")
    assert "Export SERVER_URL" in done.stdout
    assert only_case(wattmark, env={"SERVER_URL": url})["model"] == "m"
    keyed = wattmark.run("init", "--url", server.url, "--api-key", "bearer-key", "-o", "keyed.yaml")
    assert server.asked[-1].headers["Authorization"] == "Bearer bearer-key"
    assert "Export OPENAI_API_KEY" in keyed.stdout
    said = done.stdout + done.stderr + keyed.stdout + keyed.stderr + written(wattmark) + written(wattmark, "keyed.yaml")
    assert not re.search("pass-word|query-key|bearer-key", said)


def test_a_file_is_replaced_only_when_asked(wattmark):
    (wattmark.folder / "matrix.yaml").write_text("mine")
    (wattmark.folder / "link.yaml").symlink_to("absent")
    assert "--force" in wattmark.run("init", "--engine", "mock", status=2).stderr
    wattmark.run("init", "--engine", "mock", "-o", "link.yaml", "--force", status=2)
    wattmark.run("init", "--model", "absent.gguf", "--force", status=2)
    assert written(wattmark) == "mine"
    assert "wattmark run matrix.yaml" in wattmark.run("init", "--engine", "mock", "--force").stdout
    assert only_case(wattmark)["deployment"]["simulated"]


def test_a_file_that_comes_while_the_server_is_asked_is_kept(wattmark, scripted_worker):
    def slow_listing(call):
        (wattmark.folder / "matrix.yaml").write_text("mine")
        call.reply({"data": [{"id": "m"}]})

    wattmark.run("init", "--url", scripted_worker(pages={"/v1/models": slow_listing}).url, status=2)
    assert written(wattmark) == "mine"


def test_what_cannot_be_measured_is_named_and_nothing_is_written(wattmark, scripted_worker):
    for name in ("two/a.gguf", "two/b.gguf"):
        gguf(wattmark.folder / name)
    (wattmark.folder / "pointer.gguf").write_text("version https://git-lfs.example/spec/v1\n")
    (wattmark.folder / "config.json").write_text(json.dumps({}))

    def serving(page):
        return scripted_worker(pages={"/v1/models": page}).url

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for flags, status, words in [
            ([], 2, "give --url"),
            (["--model", "absent.gguf"], 2, "no such file"),
            (["--model", "org/name"], 2, "add --engine"),
            (["--model", "org/name", "--engine", "llama.cpp"], 2, "needs a GGUF file"),
            (["--model", "org/name", "--engine", "other"], 2, "no command for the engine"),
            (["--model", "."], 2, "add --engine"),
            (["--model", "two"], 2, "a.gguf, b.gguf"),
            (["--model", "pointer.gguf"], 2, "git lfs pull"),
            (["--model", "config.json"], 2, "not a GGUF file"),
            (["--url", serving({"data": [{"id": "${HOME}"}]})], 2, "cannot stand in a matrix"),
            (["--url", serving(404)], 2, "lists no model"),
            (["--url", serving(401)], 1, "OPENAI_API_KEY"),
            (["--url", serving(503)], 1, "loaded its model"),
            (["--url", f"127.0.0.1:{closed.getsockname()[1]}"], 1, "that the server is running"),
        ]:
            assert words in wattmark.run("init", *flags, status=status).stderr
    assert not (wattmark.folder / "matrix.yaml").exists()
