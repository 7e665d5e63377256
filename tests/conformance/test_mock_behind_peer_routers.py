"""sglang-router and vllm-router in front of simulated workers: the check of our reading of their protocols."""

import os
import subprocess

import pytest
from rig_llama import CACHE, free_port
from rig_mock import CHAT, Call, chat, events, streamed_text
from rig_sweep import wait_until

# The packages' own launchers also import a web framework, for a debugging router that is not used here.
LAUNCHER = """
import argparse
from {0}.router import Router
from {0}.router_args import RouterArgs
parser = argparse.ArgumentParser()
RouterArgs.add_cli_args(parser)
Router.from_args(RouterArgs.from_cli_args(parser.parse_args())).start()
"""
TEXT = "the rack draws"


@pytest.fixture
def router(worker, tmp_path):
    """Starts a peer's router, waits until it has so many workers, and returns its URL."""

    def start(name, workers, *flags):
        python = CACHE / f"venv-{name}/bin/python"
        if not python.exists():
            absent = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
            absent(f"{name} is not installed; CI=1 scripts/test installs it")
        port, log = free_port(), tmp_path / f"{name}.log"
        flags += ("--host", "127.0.0.1", "--port", port, "--policy", "round_robin", "--disable-retries")
        flags += ("--prometheus-host", "127.0.0.1", "--prometheus-port", free_port())
        flags += ("--worker-startup-check-interval", 1)
        # sglang-router would download the model's tokenizer, unless the name is that of a folder.
        (tmp_path / "mock").mkdir()
        offline = {"HTTPS_PROXY": worker().url, "NO_PROXY": "127.0.0.1", "HOME": str(tmp_path)}
        command = [python, "-c", LAUNCHER.format(name.replace("-", "_")), *map(str, flags)]
        with log.open("w") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, env=offline, cwd=tmp_path)
        started.append(process)
        url = f"http://127.0.0.1:{port}"

        def is_ready():
            assert process.poll() is None, log.read_text()
            try:
                listed = Call(url, "/workers").json()["workers"]
            except ConnectionError:
                return False
            return sum(entry["is_healthy"] for entry in listed) == workers

        wait_until(is_ready, f"{name}; see {log}", 60)
        return url

    started = []
    yield start
    for process in started:
        process.kill()
        process.wait()


def check_chat_and_completions(url):
    """Sends four requests."""
    reply = Call(url, CHAT, chat()).json()
    assert reply["choices"][0]["message"]["content"] == TEXT
    assert reply["usage"]["total_tokens"] == 6
    chunks = events(Call(url, CHAT, chat(stream=True, stream_options={"include_usage": True})).reply())
    assert (streamed_text(chunks), chunks[-1]["usage"]["total_tokens"]) == (TEXT, 6)
    completion = {"model": "mock", "prompt": "a b", "max_tokens": 3}
    assert Call(url, "/v1/completions", completion).json()["choices"][0]["text"] == TEXT
    chunks = events(Call(url, "/v1/completions", completion | {"stream": True}).reply())
    assert "".join(chunk["choices"][0]["text"] for chunk in chunks) == TEXT


def pair_flags(prefill, decode):
    return "--prefill", prefill.url, prefill.bootstrap_port, "--decode", decode.url


@pytest.mark.parametrize("name", ["sglang-router", "vllm-router"])
def test_regular_workers_share_the_requests(router, worker, name):
    workers = worker(), worker()
    check_chat_and_completions(router(name, 2, "--worker-urls", *(each.url for each in workers)))
    assert [each.stats("completed_requests") for each in workers] == [[2], [2]]


@pytest.mark.parametrize(
    ("name", "flags"), [("sglang-router", ["--dp-aware"]), ("vllm-router", ["--intra-node-data-parallel-size", 2])]
)
def test_ranks_share_the_requests(router, worker, name, flags):
    engine = worker("--dp-size", 2)
    check_chat_and_completions(router(name, 2, "--worker-urls", engine.url, *flags))
    assert engine.stats("requests_by_rank") == [[2, 2]]


def test_sglang_router_hands_over(router, worker):
    prefill, decode = worker("--role", "prefill"), worker("--role", "decode")
    url = router("sglang-router", 2, "--pd-disaggregation", *pair_flags(prefill, decode))
    check_chat_and_completions(url)
    assert len(Call(url, CHAT, chat(n=2)).json()["choices"]) == 2
    completion = {"model": "mock", "max_tokens": 1}
    assert len(Call(url, "/v1/completions", completion | {"prompt": ["a", "b", "c"]}).json()["choices"]) == 3
    assert len(Call(url, "/v1/completions", completion | {"prompt": "a", "n": 2}).json()["choices"]) == 2

    generate = {"text": "a b", "sampling_params": {"max_new_tokens": 3}, "return_logprob": True}
    whole = Call(url, "/generate", generate).json()
    # Only prefill has these, so the router has merged the two replies. It does not do so for a stream.
    assert (whole["text"], len(whole["meta_info"]["input_token_logprobs"])) == (TEXT, 2)
    assert events(Call(url, "/generate", generate | {"stream": True}).reply())[-1]["text"] == TEXT
    assert len(Call(url, "/generate", {"input_ids": [[1, 2], [3]]}).json()) == 2
    prefill.wait_for(transfers=10, held_transfers=0, refused_requests=0)


@pytest.mark.parametrize("ranks", [1, 2])
def test_vllm_router_hands_over_by_mooncake(router, worker, ranks):
    prefill, decode = (
        worker("--role", role, "--protocol", "vllm", "--dp-size", ranks) for role in ("prefill", "decode")
    )
    flags = "--vllm-pd-disaggregation", "--kv-connector", "mooncake", "--intra-node-data-parallel-size", ranks
    check_chat_and_completions(router("vllm-router", 2 * ranks, *flags, *pair_flags(prefill, decode)))
    prefill.wait_for(transfers=4, held_transfers=0, refused_requests=0, requests_by_rank=[4 // ranks] * ranks)


def test_a_router_of_another_protocol_is_refused(router, worker):
    prefill, decode = (worker("--role", role, "--protocol", "vllm") for role in ("prefill", "decode"))
    url = router("sglang-router", 2, "--pd-disaggregation", *pair_flags(prefill, decode))
    assert b"'kv_transfer_params' must be an object" in Call(url, CHAT, chat()).reply(400).read()
