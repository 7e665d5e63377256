"""scripts/demo's fallbacks, and the conversion of its pretrained models."""

import json
import os
import socket
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import pytest
from rig_llama import serving

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"


def demo(wattmark, **variables):
    env = wattmark.env | {"WATTMARK": str(wattmark.binary), "XDG_CACHE_HOME": str(wattmark.folder)} | variables
    done = subprocess.run([SCRIPTS / "demo"], cwd=wattmark.folder, env=env, capture_output=True, text=True, check=False)
    assert f"{wattmark.binary} serve" in done.stderr
    assert "frontier" in done.stdout
    points = wattmark.json("report")["points"]
    # A busy machine can hold the client up, which rightly fails the run. Nothing else may.
    reasons = {reason.split(":")[0] for point in points for reason in point["verdict"]["reasons"]}
    assert (done.returncode, reasons) in ((0, set()), (1, {"client_bound"})), done.stderr
    return done.stderr, points


def test_with_no_llama_the_demo_uses_the_mock_and_says_so(wattmark):
    stderr, points = demo(wattmark, WATTMARK_LLAMA_SERVER="/absent/llama-server")
    assert "figures are simulated" in stderr
    assert {point["simulated"] for point in points} == {True}


def test_with_no_model_the_demo_generates_one_and_says_so(wattmark, llama_program):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        # nproc obeys OMP_NUM_THREADS. Threads that wait for each other crawl on a busy machine.
        stderr, points = demo(wattmark, WATTMARK_LLAMA_SERVER=str(llama_program), HF_ENDPOINT=hub, OMP_NUM_THREADS="1")
    assert "generated one with random weights" in stderr
    assert [(point["model"], point["concurrency"]) for point in points] == [("tiny-random", n) for n in (1, 2, 4, 8)]


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads 800 MB; set CI=true to run it")
@pytest.mark.parametrize("repository", ["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"])
def test_a_converted_model_continues_english(llama_program, tmp_path, repository):
    model = tmp_path / "model.gguf"
    command = [sys.executable, "-B", SCRIPTS / "models/pretrained.py", repository, model]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if "HTTPError" in done.stderr or "URLError" in done.stderr:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stderr

    with serving(llama_program, model, tmp_path / "log", slots=1, context_tokens=256) as server:
        connection = HTTPConnection(server.url.removeprefix("http://"), timeout=60)
        body = {"prompt": "Monday, Tuesday, Wednesday, Thursday,", "max_tokens": 3, "temperature": 0}
        connection.request("POST", "/v1/completions", json.dumps(body))
        text = json.load(connection.getresponse())["choices"][0]["text"]
    model.unlink()
    assert text == " Friday, Saturday"
