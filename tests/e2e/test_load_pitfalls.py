"""Faults that users of load generators meet. Those that need exact times are in tests/load."""

import asyncio
import json
import resource
import signal
import threading
import time

import pytest
from rig_scripted import codes, event, failures, once_all_are_open, stored_requests, token


def file_limit(soft, hard):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


def test_a_stream_that_comes_byte_by_byte_keeps_its_text(scripted, each_io):
    async def script(call):
        for byte in ': hi\r\n\r\ndata: {"choices":[{"delta":{"content":" é 日本 🙂 "}}]}\r\n\r\n'.encode():
            await call.send(bytes([byte]))
            await asyncio.sleep(0.0005)
        await call.end()

    server = scripted(script)
    result = server.load("--turns 2 --conversation-count 1")
    assert server.calls[1].body["messages"][1] == {"role": "assistant", "content": " é 日本 🙂 "}
    assert (result["output_tokens"], result["token_source"]) == (6, "estimate")
    assert "estimated_tokens" in codes(result["verdict"]["warnings"])


def test_the_asked_and_the_counted_input_length_are_both_stored(scripted, tmp_path):
    result = scripted(lambda call: call.answer(prompt_tokens=4106)).load("--isl 4000 --osl 2 --request-count 1")
    [request] = stored_requests(tmp_path)
    assert (request["asked_input_tokens"], request["input_tokens"]) == (4000, 4106)
    assert result["input_tokens_per_s"] == pytest.approx(4106 / result["duration_s"])
    assert "input_length" in codes(result["verdict"]["warnings"])


def test_rates_per_gpu_divide_by_the_gpus_that_work_and_say_which_tokens(wattmark, scripted):
    server, roles = scripted(), "--prefill-gpus 4 --decode-gpus 20"
    assert "the two roles have 24" in wattmark.run(*server.command(f"{roles} --gpus 32"), status=2).stderr
    result = server.load(roles)
    assert {key: value for key, value in result.items() if key.endswith("_gpu")} == pytest.approx(
        {f"{kind}_tokens_per_s_per_gpu": result[f"{kind}_tokens_per_s"] / 24 for kind in ("input", "output", "total")}
        | {"input_tokens_per_s_per_prefill_gpu": result["input_tokens_per_s"] / 4}
        | {"output_tokens_per_s_per_decode_gpu": result["output_tokens_per_s"] / 20}
    )
    text = wattmark.run("report", "--details").stdout
    assert f"{result['total_tokens_per_s_per_gpu']:.2f} total" in text
    assert f"{result['output_tokens_per_s_per_decode_gpu']:.2f} output per decode GPU" in text


def test_a_queue_behind_a_cap_is_shown_from_send_and_from_due_time(wattmark, scripted):
    server = scripted(lambda call: call.answer(wait=0.05))
    result = server.load("--request-rate 100 --arrivals constant --concurrency 1 --request-count 8")
    assert server.most_open == 1
    assert result["e2e_from_due_ms"]["mean"] - result["e2e_ms"]["mean"] >= 140
    assert (result["asked_requests_per_s"], result["sent_requests_per_s"] <= 20) == (100, True)
    text = wattmark.run("report", "--details").stdout
    assert [words for words in ("from due time", "100.00 asked", " sent, ", "Steady state") if words not in text] == []


@pytest.mark.parametrize("concurrency", [512, 2048])
def test_the_server_sees_the_whole_concurrency_though_the_soft_file_limit_is_1024(scripted, concurrency):
    server = scripted(once_all_are_open(concurrency))
    load = f"--concurrency {concurrency} --request-count {concurrency} --request-timeout 60"
    result = server.load(load, preexec_fn=file_limit(1024, 4096))
    assert server.most_open == result["requests"]["completed"] == concurrency


def test_a_hard_file_limit_that_is_too_low_is_refused_before_sending(wattmark, scripted):
    server = scripted()
    done = wattmark.run(*server.command("--concurrency 2048"), status=2, preexec_fn=file_limit(1024, 1024))
    assert "ulimit -n" in done.stderr
    assert server.connections == 0


def test_running_out_of_files_in_an_open_loop_is_blamed_on_the_client(scripted):
    server = scripted(lambda call: call.hang())
    load = "--request-rate 5000 --request-count 100 --request-timeout 1"
    result = server.load(load, status=1, preexec_fn=file_limit(48, 48))
    assert failures(result).keys() == {"client_limit", "timeout"}
    assert "client_bound" in codes(result["verdict"]["reasons"])


def test_twenty_thousand_requests_at_concurrency_64_reuse_about_64_connections(wattmark, each_io):
    url = wattmark.mock("--ttft-ms", 0, "--itl-ms", 0)
    load = ["--isl", 8, "--osl", 2, "--concurrency", 64, "--request-count", 20_000]
    result = wattmark.json("load", "--url", url, *load, status=None)
    assert result["requests"]["completed"] == 20_000
    assert 64 <= result["client"]["connections"] <= 128


@pytest.mark.parametrize("late_to", ["read", "send"])
def test_a_client_that_was_stopped_for_a_while_is_marked_client_bound(wattmark, scripted, each_io, late_to):
    began, stopped = threading.Event(), threading.Event()

    async def script(call):
        began.set()
        await asyncio.to_thread(stopped.wait, 30)
        await call.answer(wait=0.1, gap=0.05)

    pace = {"read": "--osl 10 --request-count 1", "send": "--osl 1 --request-count 12 --request-rate 10"}[late_to]
    client = wattmark.start(*scripted(script).command(f"--isl 8 {pace} --seed 1 --json"))
    assert began.wait(30)
    client.send_signal(signal.SIGSTOP)
    stopped.set()
    time.sleep(0.8)
    client.send_signal(signal.SIGCONT)
    result = json.loads(client.communicate(timeout=30)[0])
    assert (client.returncode, codes(result["verdict"]["reasons"])) == (1, ["client_bound"])
    assert result["client"][f"{late_to}_lag_ms"]["max"] > 200


def test_cache_hits_that_the_workload_did_not_plan_are_warned_of(llama_server, wattmark):
    load = f"load --url {llama_server.url} --isl 600 --osl 4 --request-count 1 --no-server-metrics --seed".split()
    first, repeat, fresh = (wattmark.json(*load, seed, status=None)["verdict"]["warnings"] for seed in (1, 1, 2))
    assert ["unplanned_cache_hits" in codes(warnings) for warnings in (first, repeat, fresh)] == [False, True, False]


@pytest.mark.parametrize(("endpoint", "templated"), [("completions", False), ("chat", True)])
def test_speculative_decoding_on_random_text_with_no_template_is_warned_of(scripted, endpoint, templated):
    result = scripted().load(f"--endpoint-type {endpoint} --setting speculative-config=eagle")
    assert ("speculative_decoding" in codes(result["verdict"]["warnings"])) != templated
    assert result["workload"]["settings"]["endpoint"] == endpoint


def test_the_least_and_greatest_length_are_printed_and_stored(wattmark, scripted):
    server = scripted()
    load = "--isl-min 20 --isl-max 24 --osl-min 2 --osl-max 4 --request-count 60 --seed 1"
    text = wattmark.run(*server.command(load), status=None).stdout
    assert "20 to 24 a request" in text
    assert "2 to 4 a request" in text
    [point] = wattmark.json("report")["points"]
    assert [point[f"{side}_length"][end] for side in ("input", "output") for end in ("min", "max")] == [20, 24, 2, 4]


def test_when_half_fail_at_once_they_add_no_zeros_and_are_counted_by_cause(scripted):
    async def script(call):
        await (call.answer(wait=0.03) if call.number % 2 else call.reply(500 + call.number % 4, {"error": "no"}))

    result = scripted(script).load("--request-count 8", status=1)
    assert failures(result) == {"http_500": 2, "http_502": 2}
    assert (result["ttft_ms"]["count"], result["ttft_ms"]["min"] >= 30) == (4, True)


def test_replies_of_200_with_no_tokens_give_an_invalid_run_and_no_rate(scripted):
    usage = event({"choices": [], "usage": {"prompt_tokens": 8, "completion_tokens": 0}})
    result = scripted(lambda call: call.end(token("") + usage)).load(status=1)
    assert failures(result) == {"no_output": 10}
    assert [result[key] for key in ("requests_per_s", "output_tokens_per_s", "ttft_ms", "e2e_ms")] == [None] * 4


def test_one_success_in_a_thousand_is_stored_as_invalid_and_is_on_no_frontier(wattmark, scripted):
    server = scripted(lambda call: call.answer(gap=0.05) if call.number == 500 else call.reply(503, {}))
    server.load("--request-count 1000 --concurrency 4", status=1)
    [point] = wattmark.json("report")["points"]
    assert (point["requests"]["completed"], point["verdict"]["valid"], point["on_frontier"]) == (1, False, False)


def test_requests_in_flight_when_a_timed_run_ends_are_unfinished_and_their_tokens_count(scripted):
    async def script(call):
        if call.number < 3:
            return await call.answer()
        await call.send(token() * 5)
        await call.hang()

    result = scripted(script).load("--duration 1 --grace-period 0.2")
    assert result["requests"] == {"sent": 4, "completed": 3, "failed": 0, "unfinished": 1}
    assert (result["output_tokens"], result["unfinished_output_tokens"], result["e2e_ms"]["count"]) == (11, 5, 3)
    assert result["duration_s"] > 0.6
