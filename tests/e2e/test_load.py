"""`load`: its modes, what it prints and writes, and a real server."""

import fcntl
import itertools
import json
import os
import pty
import re
import sqlite3
import statistics
import string
import struct
import termios
from contextlib import closing, suppress

import pytest
from rig_scripted import codes, failures, once_all_are_open, stored_requests, token


def due_times_ms(folder):
    due = sorted(request["due_ns"] for request in stored_requests(folder))
    return [(at - due[0]) / 1e6 for at in due]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_closed_loop_keeps_its_concurrency_and_sends_each_prompt_once(scripted, tmp_path, each_io, threads):
    server = scripted(once_all_are_open(5))
    result = server.load(f"--concurrency 5 --request-count 101 --threads {threads}")
    assert (server.most_open, result["requests"]["completed"], result["output_tokens"]) == (5, 101, 202)
    assert len({tuple(call.words) for call in server.calls}) == 101
    assert len({call.headers["x-request-id"] for call in server.calls}) == 101
    assert [request["request_index"] for request in stored_requests(tmp_path)] == list(range(101))
    with closing(sqlite3.connect(tmp_path / "wattmark.db")) as store:
        [io] = store.execute("SELECT json_extract(plan, '$.io') FROM points").fetchone()
    assert io in {"epoll": ["epoll"], "fastest": ["io_uring", "epoll"]}[each_io]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("arrivals", "spread"), [("--arrivals constant", 0), ("--arrivals poisson", 1), ("--gamma-shape 4", 0.5)]
)
def test_an_open_loop_is_due_at_its_rate_whatever_the_server_does(scripted, tmp_path, arrivals, spread, threads):
    server = scripted(lambda call: call.answer(wait=0.1))
    result = server.load(f"--request-rate 1000 {arrivals} --request-count 300 --threads {threads} --seed 1")
    gaps = [later - earlier for earlier, later in itertools.pairwise(due_times_ms(tmp_path))]
    assert (result["requests"]["completed"], result["asked_requests_per_s"]) == (300, 1000)
    assert statistics.mean(gaps) == pytest.approx(1, rel=0.15 * spread + 1e-4)
    assert statistics.pstdev(gaps) == pytest.approx(spread, rel=0.2, abs=1e-4)
    assert all(request["sent_ns"] >= request["due_ns"] for request in stored_requests(tmp_path))


@pytest.mark.parametrize(
    ("pace", "due"),
    [("--concurrency 4", [0, 100, 200, 300]), ("--request-rate 20 --arrivals constant", [0, 200, 282.84, 346.41])],
)
def test_a_ramp_raises_the_concurrency_or_the_rate_evenly(scripted, tmp_path, pace, due):
    server = scripted(lambda call: call.answer(wait=0.35))
    server.load(f"{pace} --ramp 0.4 --request-count 4")
    assert due_times_ms(tmp_path) == pytest.approx(due, abs=0.01)


@pytest.mark.parametrize("warm_up", ["--warmup-request-count 3", "--warmup-duration 0.3"])
def test_warm_up_ends_first_is_stored_and_is_in_no_figure(scripted, tmp_path, warm_up):
    server = scripted()
    result = server.load(f"{warm_up} --request-count 4 --concurrency 2")
    assert result["client"]["connections"] == server.connections == 2
    *warm, first, _, _, _ = stored_requests(tmp_path)
    assert (result["requests"]["sent"], result["output_tokens"], first["warm_up"]) == (4, 8, 0)
    assert {request["warm_up"] for request in warm} == {1}
    assert max(request["ended_ns"] for request in warm) <= first["sent_ns"]


def test_after_the_duration_nothing_is_sent_and_replies_within_the_grace_count(scripted):
    result = scripted(lambda call: call.answer(wait=0.6)).load("--concurrency 3 --duration 0.5")
    assert result["requests"] == {"sent": 3, "completed": 3, "failed": 0, "unfinished": 0}


def test_goodput_counts_the_requests_within_every_limit(scripted):
    server = scripted(lambda call: call.answer(wait=1 if call.number == 0 else 0))
    result = server.load("--concurrency 4 --request-count 4 --goodput ttft_ms=999,e2e_ms=60000")
    assert result["goodput_requests_per_s"] == pytest.approx(0.75 * result["requests_per_s"])


@pytest.mark.parametrize(
    ("flags", "basis", "words"),
    [("--calibrate", "calibrated", "calibrated from the server's counts"), ("", "words", "uncalibrated")],
)
def test_prompt_lengths_without_a_tokenizer_are_labelled(wattmark, scripted, flags, basis, words):
    server = scripted(lambda call: call.answer(prompt_tokens=2 * len(call.words) + 10))
    assert words in wattmark.run(*server.command(f"--isl 100 --osl 2 {flags}"), status=None).stdout
    [point] = wattmark.json("report")["points"]
    assert (point["prompt_lengths"], point["input_length"]["max"]) == (basis, 100 if flags else 210)


@pytest.fixture
def letter_tokenizer(tmp_path):
    """A token is a letter, with any space before it."""
    letters = string.ascii_lowercase
    vocabulary = {piece: number for number, piece in enumerate(["Ġ", *letters, *("Ġ" + letter for letter in letters)])}
    bytewise = {"type": "ByteLevel", "add_prefix_space": False}
    model = {"type": "BPE", "vocab": vocabulary, "merges": [f"Ġ {letter}" for letter in letters]}
    (tmp_path / "tokenizer.json").write_text(
        json.dumps({"pre_tokenizer": bytewise, "decoder": bytewise, "model": model})
    )
    return "tokenizer.json"


def test_a_tokenizer_sizes_the_prompts_and_counts_replies_that_have_no_usage(scripted, letter_tokenizer):
    server = scripted(lambda call: call.end(token(" abc") + token("de")))
    result = server.load(f"--tokenizer {letter_tokenizer} --request-count 1")
    assert [len(word) for word in server.calls[0].words] == [1] * 8
    assert (result["input_tokens"], result["output_tokens"]) == (8, 5)
    assert result["prompt_lengths"] == result["token_source"] == "tokenizer"


@pytest.mark.parametrize(("usage", "warned"), [(2, False), (20, True)])
def test_the_tokenizers_counts_get_their_own_curve_and_a_warning_if_the_server_disagrees(
    wattmark, scripted, letter_tokenizer, usage, warned
):
    server = scripted(lambda call: call.answer(completion_tokens=usage))
    flags = f"--tokenizer {letter_tokenizer} --request-count 1"
    by_server, by_tokenizer = server.load(flags), server.load(f"{flags} --count-with-tokenizer")
    assert (by_server["output_tokens"], by_tokenizer["output_tokens"]) == (usage, 2)
    assert ("output_length" in codes(by_tokenizer["verdict"]["warnings"])) == warned
    assert len(wattmark.json("report")["groups"]) == 2


@pytest.mark.parametrize(
    ("flags", "warned"),
    [
        ("--concurrency 8 --request-count 3", True),
        ("--concurrency 8 --request-count 8 --threads 2", False),
        ("--concurrency 8 --request-count 3 --request-rate 1000", False),
        ("--concurrency 2 --request-count 5 --ramp 3600", True),
    ],
)
def test_a_run_that_never_reaches_its_load_is_warned_of(scripted, flags, warned):
    assert ("load_not_reached" in codes(scripted().load(flags)["verdict"]["warnings"])) == warned


def test_both_peers_files_hold_the_runs_figures(scripted, tmp_path):
    server = scripted(lambda call: call.answer(gap=0.005))
    result = server.load("--concurrency 2 --request-count 6 --artifact-dir out --vllm-result out/vllm.json")
    aiperf = json.loads((tmp_path / "out/profile_export_aiperf.json").read_text())
    vllm = json.loads((tmp_path / "out/vllm.json").read_text())
    assert [aiperf["time_to_first_token"]["p90"], vllm["p90_ttft_ms"]] == pytest.approx([result["ttft_ms"]["p90"]] * 2)
    assert aiperf["output_token_throughput"]["avg"] == pytest.approx(result["output_tokens_per_s"])
    heading = {"backend": "openai-chat", "model_id": "m", "num_prompts": 6, "max_concurrency": 2, "request_rate": "inf"}
    assert vllm.items() >= heading.items()
    assert len((tmp_path / "out/profile_export.jsonl").read_text().splitlines()) == 6
    assert "Request Latency (ms)" in (tmp_path / "out/profile_export_aiperf.csv").read_text()


@pytest.mark.parametrize("flag", ["--no-stream", "--extra-body stream=false"])
def test_whole_replies_have_no_ttft_in_any_format(scripted, tmp_path, flag):
    result = scripted().load(f"{flag} --artifact-dir . --vllm-result vllm.json")
    assert (result["ttft_ms"], result["tpot_ms"], result["e2e_ms"]["count"]) == (None, None, 10)
    assert "time_to_first_token" not in json.loads((tmp_path / "profile_export_aiperf.json").read_text())
    vllm = json.loads((tmp_path / "vllm.json").read_text())
    assert (vllm["mean_ttft_ms"], vllm["mean_tpot_ms"], vllm["mean_e2el_ms"] > 0) == (None, None, True)


def test_a_server_that_will_not_stream_is_warned_of_and_meets_no_limit_on_its_pace(scripted):
    server = scripted(lambda call: call.reply(200, {"choices": [{"message": {"content": "a b"}}]}))
    result = server.load("--goodput tpot_ms=0.001")
    assert result["goodput_requests_per_s"] is None
    assert (result["ttft_ms"], "not_streamed" in codes(result["verdict"]["warnings"])) == (None, True)


@pytest.fixture
def agentic_trace(tmp_path):
    turns = [{"type": "s", "t": 0, "in": 64 * n, "out": 4, "hash_ids": list(range(n))} for n in (1, 2, 3)]
    (tmp_path / "trace.json").write_text(json.dumps({"block_size": 64, "requests": turns}))
    return "trace.json"


def test_a_failed_lead_in_aborts_an_agentic_run(scripted, agentic_trace):
    server = scripted(lambda call: call.reply(500, {}))
    result = server.load(f"--trace {agentic_trace} --start-min-ratio 0.5", status=1)
    assert (codes(result["verdict"]["reasons"]), len(server.calls)) == (["warm_up_failed"], 1)


def test_a_context_overflow_ends_its_conversation_and_another_error_only_its_turn(scripted, agentic_trace):
    errors = {0: "busy", 1: "the maximum context length is 100"}
    server = scripted(
        lambda call: call.reply(400, {"error": errors[call.number]}) if call.number < 2 else call.answer()
    )
    result = server.load(f"--trace {agentic_trace} --start-max-ratio 0 --conversation-count 2", status=1)
    assert (failures(result), result["requests"]["completed"]) == ({"http_400": 1, "context_overflow": 1}, 3)


def test_an_agentic_run_also_prints_aiperfs_tables(wattmark, agentic_trace):
    load = ["load", "--url", wattmark.mock("--ttft-ms", 5, "--itl-ms", 20)]
    text = wattmark.run(*load, "--trace", agentic_trace, "--start-max-ratio", 0, status=None).stdout
    rows = ["Verdict", "Time to First Token", "Tokens In Flight", "Effective Latency (CO-aware)"]
    assert [row for row in rows if row not in text] == []
    assert rows[1] not in wattmark.run(*load, "--isl", 8, "--osl", 2, "--request-count", 1, status=None).stdout


def test_a_terminal_gets_a_live_view_that_fits_it_and_is_erased(wattmark, scripted):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 50, 0, 0))
    command = scripted(lambda call: call.answer(gap=0.02)).command("--duration 0.6 --json")
    client = wattmark.start(*command, stderr=terminal, env=wattmark.env | {"TERM": "xterm"})
    os.close(terminal)
    shown = ""
    with open(screen, "rb", buffering=0) as output, suppress(OSError):  # A closed terminal reads as an error.
        while piece := output.read(4096):
            shown += piece.decode(errors="ignore")
    *frames, left = shown.split("\x1b[J")
    assert json.loads(client.stdout.read())["requests"]["completed"] > 0
    assert all(words in frames[-1] for words in ("measuring [###", "0 failed", "output tokens/s"))
    assert max(len(line) for frame in frames for line in frame.split("\x1b")[0].splitlines()) < 50
    assert "measuring" not in left
    assert set(re.findall(r"(\d+) in flight", shown)) <= {"0", "1"}


@pytest.mark.parametrize("endpoint", ["chat", "completions"])
def test_llama_server_gives_the_asked_lengths_and_agrees_on_the_counts(wattmark, llama_server, each_io, endpoint):
    load = f"--endpoint-type {endpoint} --isl 200 --osl 24 --concurrency 6 --threads 2 --request-count 24"
    result = wattmark.json(
        "load", "--url", llama_server.url, *load.split(), "--extra-body", "cache_prompt=false", status=None
    )
    assert (result["model"], result["requests"]["completed"], result["token_source"]) == ("tiny", 24, "server")
    assert 195 <= result["input_length"]["min"] <= result["input_length"]["max"] <= 205
    assert result["output_tokens"] == result["server_metrics"]["generated_tokens"] == 24 * 24
    assert result["input_tokens"] == result["server_metrics"]["prompt_tokens"]
    assert result["client"]["chunks"] == 24 * 24
    assert "resent" not in codes(result["verdict"]["warnings"])


def test_llama_servers_context_limit_is_named_for_input_and_output(wattmark, start_llama_server):
    load = ["load", "--url", start_llama_server(slots=1, context_tokens=256).url, "--request-count", 2]
    assert failures(wattmark.json(*load, "--isl", 300, "--osl", 2, status=1)) == {"context_overflow": 2}
    cut_short = wattmark.json(*load, "--isl", 200, "--osl", 100, status=None)
    assert "short_replies" in codes(cut_short["verdict"]["warnings"])
