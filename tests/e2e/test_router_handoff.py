"""What each prefill/decode protocol sends, and what happens when one of the two legs fails."""

import json
import os
import re
import signal
import socket
import threading

import pytest
from router_helpers import BACKENDS, PATIENCE_S, chat, eventually, fails, streams_then_waits, token, waits

FULL = chat(stream=True, stream_options={"include_usage": True}, max_tokens=9, max_completion_tokens=9, seed=2**70)
SHORT = chat(stream=False, max_tokens=1, max_completion_tokens=1, seed=2**70)
TO_PREFILL = {"do_remote_decode": True, "do_remote_prefill": False}
TO_DECODE = {"do_remote_decode": False, "do_remote_prefill": True}


def test_atom_hands_decode_what_prefill_answered(start_pair):
    given = TO_DECODE | {"remote_block_ids": [[1, 2**64]], "remote_host": "h", "dp_rank": 3, "new": {"a": None}}
    router, p, d = start_pair(
        "atom", prefill=lambda call: call.reply({"kv_transfer_params": given | {"remote_tp_size": 1}})
    )
    assert router.post(FULL | {"kv_transfer_params": {"stale": 1}}).json == {"worker": d.url}
    assert p.requests[0].json == SHORT | {"kv_transfer_params": TO_PREFILL}
    added = {"remote_tp_size": 8, "remote_dp_size": 1, "remote_dp_rank": 3}
    assert d.requests[0].json == FULL | {"kv_transfer_params": given | added}
    assert [d.requests[0].raw.count(key) for key in (b"kv_transfer_params", b"remote_tp_size")] == [1, 1]


def test_the_short_body_adds_only_what_it_must(start_pair):
    router, p, d = start_pair("atom")
    router.post({}, "/v1/completions")
    router.post(chat(min_tokens=9))
    short = {"stream": False, "max_tokens": 1, "kv_transfer_params": TO_PREFILL}
    assert [seen.json for seen in p.requests] == [short, chat(min_tokens=1) | short]
    assert d.requests[0].json == {"kv_transfer_params": {"transfer_id": 7, "remote_tp_size": 8, "remote_dp_size": 1}}
    assert p.requests[0].path == d.requests[0].path == "/v1/completions"


@pytest.mark.parametrize(
    "reply", [{}, {"kv_transfer_params": None}, {"choices": [{"kv_transfer_params": {}}]}, "<html>"]
)
def test_atom_needs_the_transfer_parameters(start_pair, reply):
    router, _, d = start_pair("atom", prefill=lambda call: call.reply(reply))
    assert router.post().error == (502, "prefill_missing_kv_transfer_params")
    assert d.requests == []
    assert router.workers("load") == [0, 0]


def test_atom_refuses_a_consumer_as_prefill(scripted_worker, wattmark):
    worker = scripted_worker(pages={"/kv_transfer_info": {"tp_size": 8, "kv_role": "kv_consumer"}})
    flags = ["--port", 0, "--prometheus-port", 0, "--pd-disaggregation", "--backend", "atom", "--prefill", worker.url]
    assert "its kv_role is 'kv_consumer'" in wattmark.run("mesh", *flags, status=1).stderr


def test_vllm_sends_both_at_once_and_does_not_wait_for_prefill(start_pair):
    release = threading.Event()
    flags = ["--cb-failure-threshold", 1]
    router, p, d = start_pair("vllm", *flags, prefill=lambda call: (release.wait(PATIENCE_S), call.reply({}, 500)))
    assert router.post(FULL).json == {"worker": d.url}
    transfer_id = eventually(lambda: p.requests)[0].json["kv_transfer_params"]["transfer_id"]
    assert re.fullmatch(r"xfer-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", transfer_id)
    assert p.requests[0].json == SHORT | {"kv_transfer_params": TO_PREFILL | {"transfer_id": transfer_id}}
    remote = {"remote_bootstrap_addr": p.url, "remote_engine_id": "engine-0", "transfer_id": transfer_id}
    assert d.requests[0].json == FULL | {"kv_transfer_params": TO_DECODE | remote}
    assert router.workers("load") == [1, 0]
    release.set()
    eventually(lambda: router.workers("circuit_breaker") == ["open", "closed"])


def test_vllm_learns_the_engine_id_of_a_restarted_worker(start_pair):
    router, p, d = start_pair("vllm", "--health-check-interval-secs", 0.02)
    p.pages["/query"] = {"0": {"engine_id": "reborn"}}
    eventually(lambda: router.post() and d.requests[-1].json["kv_transfer_params"]["remote_engine_id"] == "reborn")


def test_vllm_learns_it_from_a_new_connection_without_waiting_for_a_health_check(start_pair):
    router, p, d = start_pair("vllm", "--health-check-interval-secs", 3600)
    p.pages["/query"] = {"0": {"engine_id": "reborn"}}
    eventually(lambda: router.post() and d.requests[-1].json["kv_transfer_params"]["remote_engine_id"] == "reborn")


def test_sglang_sends_both_one_body_with_a_room_for_each_item(start_pair):
    router, p, d = start_pair("sglang")
    rooms = []
    for path, body, items in [
        ("/v1/chat/completions", FULL | {"n": 1}, None),
        ("/v1/chat/completions", chat(n=3), 3),
        ("/v1/completions", {"prompt": ["a", "b"]}, 2),
        ("/v1/completions", {"prompt": [1, 2, 3]}, None),
        ("/generate", {"text": ["a"]}, 1),
        ("/generate", {"input_ids": [[1], [2]], "text": None}, 2),
    ]:
        assert router.post(body, path).json == {"worker": d.url}
        assert p.requests[-1].raw == d.requests[-1].raw
        sent = d.requests[-1].json
        room = sent.pop("bootstrap_room")
        each = {"bootstrap_host": "127.0.0.1", "bootstrap_port": p.port}
        assert sent == body | {key: [value] * items if items else value for key, value in each.items()}
        rooms += room if items else [room]
    assert len(set(rooms)) == 10
    assert all(isinstance(room, int) and 0 <= room < 2**63 for room in rooms)
    assert max(rooms) > 2**53
    assert router.post(chat(n=10**9)).error == (400, "batch_too_large")


@pytest.mark.parametrize("shape", ["one", "batch", "stream"])
def test_sglang_puts_the_prompts_logprobs_in_front(start_pair, shape):
    def result(*values):
        return {"text": "t", "meta_info": {"input_token_logprobs": list(values), "id": "x"}}

    def answers(*results):
        def script(call):
            if shape != "stream":
                return call.reply(results[0] if shape == "one" else list(results))
            call.begin_stream()
            for byte in f"data: {json.dumps(results[0])}\n\ndata: [DONE]\n\n".encode():
                call.chunk(bytes([byte]))
            return call.chunk(b"")

        return script

    router, _, _ = start_pair(
        "sglang",
        prefill=answers(result([None, 1], [-0.5, 2]), result([-3, 3])),
        decode=answers(result([-1, 9]), result()),
    )
    answer = router.post({"text": "a", "return_logprob": True, "stream": shape == "stream"}, "/generate")
    merged = [result([None, 1], [-0.5, 2], [-1, 9]), result([-3, 3])]
    if shape == "stream":
        event, *rest = answer.raw.split(b"\n\n")
        assert (json.loads(event[5:]), rest) == (merged[0], [b"data: [DONE]", b""])
    else:
        assert answer.json == (merged[0] if shape == "one" else merged)


@pytest.mark.parametrize("backend", ["atom", "vllm"])
def test_ranks_are_workers_and_idx2idx_pairs_them(start_pair, backend):
    flags = [
        "--dp-aware",
        "--atom-pd-rank-mapping-policy",
        "idx2idx",
        "--policy",
        "round_robin",
        "--prefill-policy",
        "random",
    ]
    router, p, d = start_pair(backend, *flags, dp_size=3)
    assert router.workers("url") == [f"{worker.url}@{rank}" for worker in (p, d) for rank in range(3)]
    for rank in [0, 1, 2] * 3:
        router.post()
        router.wait_until_unloaded()
        assert p.requests[-1].json["data_parallel_rank"] == d.requests[-1].json["data_parallel_rank"] == rank
        named = (
            {"remote_dp_rank": rank, "remote_dp_size": 3}
            if backend == "atom"
            else {"remote_engine_id": f"engine-{rank}"}
        )
        assert d.requests[-1].json["kv_transfer_params"].items() >= named.items()


def test_it_takes_the_command_line_of_a_matrix(start_pair):
    flags = """--policy cache_aware --log-level info --disable-circuit-breaker --atom-pd-rank-mapping-policy idx2idx
        --dp-aware --prefill-policy cache_aware --decode-policy cache_aware --cache-threshold 0.8
        --balance-rel-threshold 2.0 --eviction-interval 300 --balance-abs-threshold 20 --host 127.0.0.1"""
    router, _, d = start_pair("atom", *flags.split())
    assert router.post().json == {"worker": d.url}


def test_a_missing_role_is_named(scripted_worker, start_ready_router):
    for given, missing in [("prefill", "decode"), ("decode", "prefill")]:
        router = start_ready_router("--pd-disaggregation", f"--{given}", scripted_worker())
        assert router.post().error == (503, f"no_{missing}_workers")
        assert [router.get(path).status for path in ("/readiness", "/v1/models", "/health_generate")] == [503, 503, 200]
        late = scripted_worker()
        router.post({"url": late.url, "worker_type": missing}, "/workers")
        eventually(lambda router=router: router.post().status == 200)
        assert late.requests[0].json["bootstrap_port"] is None


@pytest.mark.parametrize("backend", ["sglang", "vllm"])
def test_a_prefill_refusal_returns_at_once_and_cancels_decode(start_pair, backend):
    def refuses(call):
        eventually(lambda: d.requests)
        call.reply({"error": {"message": "too long"}}, 400, {"X-Wattmark-Simulated": "1"})

    router, p, d = start_pair(backend, prefill=refuses, decode=waits)
    answer = router.post(FULL)
    assert answer.error == (400, "prefill_error")
    assert answer.json["error"]["message"].endswith("too long")
    assert answer.headers["X-Wattmark-Simulated"] == "1"
    eventually(lambda: d.cancelled)
    assert (len(p.requests), router.workers("load")) == (1, [0, 0])


@pytest.mark.parametrize("backend", ["sglang", "vllm"])
def test_an_unreachable_decode_cancels_prefill_and_charges_only_its_own_breaker(start_pair, backend):
    router, p, d = start_pair(backend, "--disable-retries", "--cb-failure-threshold", 1, prefill=waits)
    d.stop()
    assert router.post().error == (502, "decode_server_error")
    eventually(lambda: p.cancelled)
    assert router.workers("load") == [0, 0]
    assert router.workers("circuit_breaker") == ["closed", "open"]


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_pair_is_retried_without_the_worker_that_failed(start_pair, scripted_worker, backend):
    router, _, d = start_pair(backend, "--retry-max-retries", 2)
    spare = scripted_worker()
    router.post({"url": spare.url, "worker_type": "decode"}, "/workers")
    eventually(lambda: all(router.workers("is_healthy")))
    assert router.post().json == {"worker": d.url}
    d.stop()
    assert router.post().json == {"worker": spare.url}
    assert router.metric("worker_retries_total", worker_type="decode") == 1


@pytest.mark.parametrize("backend", BACKENDS)
def test_an_unreachable_prefill_is_named(start_pair, backend):
    router, p, _ = start_pair(backend, decode=waits)
    p.stop()
    assert router.post().error == (502, "prefill_server_error")
    assert router.metric("worker_retries_exhausted_total", worker_type="prefill") == 1


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_decode_error_is_json_even_for_a_stream(start_pair, backend):
    router, _, _ = start_pair(backend, decode=fails(422, 'a "quoted" cause'))
    answer = router.post(FULL)
    assert answer.error == (422, "decode_error")
    assert answer.json["error"]["message"].endswith('a "quoted" cause')


@pytest.mark.parametrize("backend", ["sglang", "vllm"])
def test_decode_is_not_charged_for_reporting_a_lost_prefill_first(start_pair, backend):
    paused, reported, lost = (threading.Event() for _ in range(3))

    def reports(call):
        paused.wait(PATIENCE_S)
        call.reply({}, 502)
        reported.set()

    def dies(call):
        reported.wait(PATIENCE_S)
        call.connection.shutdown(socket.SHUT_RDWR)
        lost.set()

    router, p, d = start_pair(backend, "--disable-retries", "--cb-failure-threshold", 1, prefill=dies, decode=reports)
    client = router.send()
    eventually(lambda: p.requests and d.requests)
    # Paused, the router gets both pieces of news at once, and decode's first.
    router.process.send_signal(signal.SIGSTOP)
    os.waitpid(router.process.pid, os.WUNTRACED)
    paused.set()
    lost.wait(PATIENCE_S)
    router.process.send_signal(signal.SIGCONT)
    assert client.getresponse().headers["X-Mesh-Error-Code"] == "prefill_server_error"
    assert router.workers("circuit_breaker") == ["open", "closed"]


@pytest.mark.parametrize("backend", ["sglang", "vllm"])
def test_decode_is_charged_for_its_own_error_while_prefill_waits(start_pair, backend):
    router, _, _ = start_pair(
        backend, "--disable-retries", "--cb-failure-threshold", 1, prefill=waits, decode=fails(500)
    )
    assert router.post().error == (500, "decode_error")
    assert router.workers("circuit_breaker") == ["closed", "open"]


def test_a_silent_pair_is_charged_to_neither_and_every_pairing_is_tried(scripted_worker, start_ready_router):
    workers = [scripted_worker(waits) for _ in range(4)]
    p0, p1, d0, d1 = workers
    roles = ["--prefill", p0, "--prefill", p1, "--decode", d0, "--decode", d1]
    flags = ["--stall-timeout-secs", 0.1, "--cb-failure-threshold", 1, "--retry-max-retries", 4]
    router = start_ready_router("--pd-disaggregation", *roles, *flags)
    assert router.post().status == 504
    assert router.workers("circuit_breaker") == ["closed"] * 4
    eventually(lambda: sum(len(worker.requests) for worker in workers) == 8)
    rooms = [{seen.json["bootstrap_room"] for seen in worker.requests} for worker in workers]
    assert [len(prefill & decode) for prefill in rooms[:2] for decode in rooms[2:]] == [1] * 4


def test_sglang_fails_if_prefill_does_although_decode_answered(start_pair):
    def fails_late(call):
        eventually(lambda: d.requests and router.workers("load") == [1, 0])
        call.reply({}, 500)

    router, _, d = start_pair("sglang", "--disable-retries", prefill=fails_late)
    assert router.post().error == (500, "prefill_error")


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_client_that_leaves_before_the_headers_closes_both_legs(start_pair, backend):
    router, p, d = start_pair(backend, prefill=waits, decode=waits)
    client = router.send(FULL)
    legs = [p] if backend == "atom" else [p, d]
    eventually(lambda: all(worker.requests for worker in legs))
    assert router.workers("load") == [1, 1], "load counts from dispatch"
    client.close()
    eventually(lambda: all(worker.cancelled for worker in legs))
    router.wait_until_unloaded()


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_client_that_leaves_a_stream_closes_it(start_pair, backend):
    router, p, d = start_pair(backend, decode=streams_then_waits, prefill=waits if backend == "vllm" else None)
    client = router.send(FULL)
    reply = client.getresponse()
    assert json.loads(reply.readline()[5:]) == token("a")
    assert router.workers("load") == [int(backend == "vllm"), 1], "prefill is released when it finishes"
    reply.close()
    client.close()
    eventually(lambda: d.cancelled and (backend != "vllm" or p.cancelled))
    router.wait_until_unloaded()
    assert router.metric("http_responses_total", error_code="client_closed") == 1
