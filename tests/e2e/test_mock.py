"""One simulated worker: its replies, queue, cache, faults and fixtures."""

import http.client
import json
import socket
import time

import pytest
from rig_mock import CHAT, Call, Worker, chat, events, streamed_text

HOUR_MS = 3_600_000


def test_replies_are_labelled_and_have_a_token_for_each_word(worker):
    reply = worker().send(chat(bootstrap_room=1)).reply()
    assert reply.headers["X-Wattmark-Simulated"] == "1"
    assert json.load(reply)["usage"] == {"prompt_tokens": 3, "completion_tokens": 3, "total_tokens": 6}


def test_a_batch_gets_a_choice_for_each_prompt_and_sample(worker):
    engine = worker()
    reply = engine.send({"prompt": ["a b", "c"], "n": 2, "max_tokens": 2}, "/v1/completions").json()
    assert [(choice["index"], choice["text"]) for choice in reply["choices"]] == [(i, "the rack") for i in range(4)]
    assert reply["usage"] == {"prompt_tokens": 3, "completion_tokens": 8, "total_tokens": 11}
    assert len(engine.send({"prompt": [7, 8, 9]}, "/v1/completions").json()["choices"]) == 1
    choices = [chunk["choices"][0] for chunk in events(engine.send(chat(n=2, stream=True)).reply())]
    assert [choice["index"] for choice in choices] == [0, 1] * 4
    assert [choice["finish_reason"] for choice in choices] == [None] * 6 + ["length"] * 2


def test_generate_streams_the_text_so_far(worker):
    body = {"input_ids": [5, 6], "sampling_params": {"max_new_tokens": 2}, "stream": True, "return_logprob": True}
    first, last = events(worker().send(body, "/generate").reply())
    assert (first["text"], first["meta_info"]["finish_reason"], last["text"]) == ("the", None, "the rack")
    assert last["meta_info"]["finish_reason"] == {"type": "length", "length": 2}
    assert last["meta_info"]["input_token_logprobs"] == [[None, 0, None], [-0.5, 1, None]]


def test_bad_requests_are_refused_by_name(worker):
    engine = worker()
    for path, body, words in [
        (CHAT, "[", "not a JSON object"),
        (CHAT, chat(seed=10**30), "while parsing a number"),
        (CHAT, {"messages": "hi"}, "'messages' must be a list"),
        (CHAT, chat(max_tokens=0), "'max_tokens' must be"),
        (CHAT, chat(n=2, max_tokens=10**6), "1000000 tokens in all"),
        (CHAT, chat(data_parallel_rank=1), "'data_parallel_rank' must be a whole number from 0 to 0"),
        ("/v1/completions", {"prompt": [""] * 4097}, "at most 4096 prompts"),
        ("/generate", {"text": None}, "'text' or 'input_ids' is missing"),
        ("/generate", {"text": "a " * 1001, "n": 1000, "return_logprob": True}, "'return_logprob' is for at most"),
        ("/fault", {"kind": "explode"}, "none, stall, refuse or die"),
        ("/fault", {"kind": "die", "after": 1}, "unknown key 'after'"),
        ("/fault", {"kind": "die", "every": 0}, "'every' must be"),
    ]:
        assert words in engine.send(body, path).error(400)
    assert engine.send(chat()).json()["usage"]["completion_tokens"] == 3


def test_the_queue_is_bounded_and_moves_up_when_a_client_leaves(worker):
    engine = worker("--max-running", 1, "--max-waiting", 1, "--itl-ms", HOUR_MS)
    running = engine.send(chat())
    engine.wait_for(running_requests=1)
    queued = engine.send(chat(max_tokens=1))
    engine.wait_for(waiting_requests=1)
    assert engine.send(chat()).error(503) == "the queue is full"
    assert engine.get("/get_load") == [{"dp_rank": 0, "num_reqs": 2, "num_waiting_reqs": 1, "num_tokens": 10}]
    running.leave()
    queued.json()
    assert engine.stats("completed_requests", "cancelled_requests", "refused_requests", "open_requests") == [1, 1, 1, 0]
    assert engine.get("/get_load")[0]["num_tokens"] == 0


def test_a_neighbour_slows_a_reply_only_while_it_runs(worker):
    engine = worker("--itl-ms-per-request", 50, "--fault", "stall", "--fault-count", 1)
    neighbour = engine.send(chat())
    engine.wait_for(running_requests=1)
    long_reply = engine.send(chat(max_tokens=100_000))  # Over an hour at the pace of two.
    engine.wait_for(running_requests=2)
    neighbour.leave()
    assert long_reply.json()["usage"]["completion_tokens"] == 100_000


def test_each_rank_has_its_own_cache(worker):
    engine = worker("--dp-size", 2, "--cache-tokens", 8, "--block-size", 2)

    def cached(text, rank=0):
        usage = engine.send(chat(text, data_parallel_rank=rank)).json()["usage"]
        return usage["prompt_tokens_details"]["cached_tokens"]

    texts = ["a b c d e", "a  b\nc d x", "a b c x e", "x b c d e"]
    assert [*map(cached, texts), cached(texts[3], rank=1), cached(texts[3])] == [0, 4, 2, 0, 0, 4]
    engine.send({}, "/flush_cache").json()
    assert cached(texts[3]) == 0
    assert engine.stats("cache_query_tokens", "cache_hit_tokens", "cache_hit_requests") == [35, 10, 3]
    engine.send(chat(), headers={"X-data-parallel-rank": "1"}).json()
    assert engine.stats("requests_by_rank") == [[6, 2]]
    assert engine.get("/server_info")["dp_size"] == engine.get("/get_server_info")["dp_size"] == 2


def test_the_metrics_give_the_simulated_times_exactly(worker):
    engine = worker("--ttft-ms", 3, "--itl-ms", 2, "--prefill-ms-per-token", 1, "--cache-tokens", 64, "--block-size", 1)
    began = time.monotonic()
    events(engine.send(chat("a b c d e", stream=True)).reply())
    engine.send(chat("a b c x y")).json()
    assert time.monotonic() - began >= 0.021
    page = Call(engine.url, "/metrics").reply().read().decode()
    samples = dict(line.removeprefix("vllm:").split() for line in page.splitlines() if not line.startswith("#"))
    expected = {
        "time_to_first_token_seconds_sum": "0.013",  # 3 + 5 ms, then 3 + 2 ms.
        'time_to_first_token_seconds_bucket{le="0.005"}': "1",
        "inter_token_latency_seconds_sum": "0.008",
        "inter_token_latency_seconds_count": "4",
        "prefix_cache_queries_total": "10",
        "prefix_cache_hits_total": "3",
        "generation_tokens_total": "6",
    }
    assert {name: samples[name] for name in expected} == expected


def test_our_scraper_reads_the_metrics(wattmark, worker):
    engine = worker("--ttft-ms", 7, "--itl-ms", 2, "--cache-tokens", 1000, "--block-size", 4)
    load = "--isl", 8, "--osl", 5, "--request-count", 6, "--prefix-prompt-length", 20, "--num-prefix-prompts", 1
    ours = wattmark.json("profile", "-m", "mock", "-u", engine.url, "--streaming", *load)["wattmark"]
    figures = ours["server_metrics"]
    assert (figures["finished_requests"], figures["generated_tokens"]) == (6, 30)
    assert (figures["prefix_cache_hit_tokens"], figures["prefix_cache_query_tokens"]) == (5 * 20, 6 * 28)
    assert (figures["mean_ttft_ms"], figures["mean_itl_ms"]) == pytest.approx((7, 2))
    assert (figures["mean_queue_ms"], figures["p99_ttft_at_most_ms"]) == (0, 10)


def test_refusals_strike_as_often_as_asked(worker):
    engine = worker(
        "--fault", "refuse", "--fault-status", 429, "--fault-every", 2, "--fault-count", 2, "--fault-health"
    )
    Call(engine.url, "/health").reply(503)
    for status in (200, 429, 200, 429, 200, 200):
        engine.send(chat()).reply(status)
    assert engine.get("/health") == engine.get("/health_generate") == {"status": "ok"}


def test_a_stall_lasts_until_it_is_switched_off(worker):
    engine = worker("--fault", "stall", "--fault-after-tokens", 2)
    stream, whole = engine.send(chat(stream=True)), engine.send(chat())
    engine.wait_for(open_requests=2, chunks=2)
    assert engine.fault("none")["kind"] == "none"
    assert streamed_text(events(stream.reply())) == whole.json()["choices"][0]["message"]["content"] == "the rack draws"


def test_a_stream_dies_after_its_tokens(worker):
    engine = worker("--fault", "die", "--fault-after-tokens", 2)
    with pytest.raises(http.client.IncompleteRead) as cut:
        engine.send(chat(stream=True)).reply().read()
    assert b'" rack"' in cut.value.partial
    assert b"draws" not in cut.value.partial
    with pytest.raises(ConnectionError):
        engine.send(chat()).reply()
    assert engine.stats("failed_requests", "open_requests") == [2, 0]


def test_a_fault_reaches_streams_that_are_open(worker):
    engine = worker("--itl-ms", 10)
    reply = engine.send(chat(stream=True, max_tokens=10**6)).reply()
    engine.fault("die")
    with pytest.raises(http.client.IncompleteRead):
        reply.read()


def fixture_file(folder, name, encoding="utf-8", **changes):
    fixture = {
        "name": name,
        "model": "canned",
        "endpoint": CHAT,
        "request": chat(name),
        "expected_response": {"status": 200, "body": {"said": name}},
    }
    (folder / name).write_text(json.dumps(fixture | changes, indent=1), encoding=encoding, newline="\r\n")
    return name


def test_fixtures_are_served_with_their_timing(wattmark, tmp_path):
    stream = {
        "request": chat("stream", stream=True),
        "expected_response": {"status": 200, "body": [{"n": 1}, {"n": 2}, {"n": 3}]},
        "simulation": {"ttft_ms": 30, "chunk_interval_ms": 20},
    }
    files = [
        fixture_file(tmp_path, "whole", "utf-8-sig"),
        fixture_file(tmp_path, "stream", "utf-16", **stream),
        fixture_file(tmp_path, "grpc", route={"connection_mode": "grpc"}),
        fixture_file(tmp_path, "any", endpoint="/generate", request={}, expected_response={"status": 429, "body": 1}),
    ]
    process = wattmark.start("mock", "--base-port", 0, "--workers", 2, "--ttft-ms", HOUR_MS, "--fixtures", *files)
    first, second = Worker(process), Worker(process)
    assert first.get("/get_model_info")["model_path"] == "canned"
    assert first.send(chat("whole")).json() == {"said": "whole"}
    assert first.send({"text": "whatever"}, "/generate").json(429) == 1
    assert "no fixture" in first.send(chat("grpc")).error(404)
    began = time.monotonic()
    assert events(second.send(stream["request"]).reply()) == stream["expected_response"]["body"]
    assert time.monotonic() - began >= 0.07
    assert (first.stats("requests"), second.stats("requests")) == ([2], [1])


def test_fixtures_of_several_models_are_all_reached_through_a_router(worker, start_ready_router, tmp_path):
    models = {"one": "a", "two": "b", "three": "a"}
    engine = worker("--fixtures", *(fixture_file(tmp_path, name, model=model) for name, model in models.items()))
    assert [model["id"] for model in engine.get("/v1/models")["data"]] == ["a", "b"]
    router = start_ready_router("--worker-urls", engine)
    for name, model in models.items():
        assert router.post(chat(name, model=model)).json == {"said": name}


def test_workers_take_consecutive_ports(wattmark):
    for _ in range(20):  # Another program may hold the port after a free one.
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        output = wattmark.start("mock", "--port", port, "--workers", 2).stdout
        if line := output.readline():
            break
    assert [line, output.readline()] == [f"Simulated server at http://127.0.0.1:{port + i}\n" for i in range(2)]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"model": None}, "no 'model'"),
        ({"endpoint": "/v1/responses"}, "no 'endpoint' that is served"),
        ({"expected_response": {}}, "needs a 'status'"),
        ({"simulation": {"ttft": 1}}, "unknown key 'ttft'"),
        ({"simulation": {"ttft_ms": -1}}, "'ttft_ms' must be"),
    ],
)
def test_a_bad_fixture_is_named(wattmark, tmp_path, changes, words):
    done = wattmark.run("mock", "--port", 0, "--fixtures", fixture_file(tmp_path, "bad.json", **changes), status=2)
    assert done.stderr.startswith("bad.json")
    assert words in done.stderr


def test_flags_that_cannot_work_are_refused(wattmark):
    assert "--role prefill" in wattmark.run("mock", "--port", 0, "--bootstrap-port", 0, status=2).stderr
    assert "but no fault" in wattmark.run("mock", "--port", 0, "--fault-every", 2, status=2).stderr
    assert "holds no block" in wattmark.run("mock", "--port", 0, "--cache-tokens", 8, status=2).stderr
