"""The router in front of simulated engines, which check each hand-off, and under many streams."""

import json
import resource
import signal
from http.client import IncompleteRead

import pytest
from router_helpers import BACKENDS, chat


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_load_runs_through_each_hand_off(wattmark, worker, start_ready_router, backend):
    flags = ["--protocol", backend, "--dp-size", 2]
    prefills = [worker("--model", "m", "--role", "prefill", *flags) for _ in range(2)]
    decode = worker("--model", "m", "--role", "decode", *flags)
    roles = [word for p in prefills for word in ("--prefill", p, p.bootstrap_port)]
    rules = ["--backend", backend, "--dp-aware", "--policy", "round_robin", "--disable-retries"]
    router = start_ready_router("--pd-disaggregation", *roles, "--decode", decode, *rules)
    size = ["--isl", 50, "--osl", 8, "--concurrency", 8, "--request-count", 200]
    result = wattmark.json("load", "--url", router.url, "--model", "m", *size, status=None)
    assert (result["requests"]["completed"], result["output_tokens"]) == (200, 1600)
    whole = router.post(chat(max_tokens=3))
    assert (whole.json["usage"]["completion_tokens"], whole.headers["X-Wattmark-Simulated"]) == (3, "1")
    router.wait_until_unloaded()
    transfers = [prefill.get("/stats")["transfers"] for prefill in prefills]
    assert min(transfers) >= 100
    assert sum(transfers) == decode.get("/stats")["completed_requests"]
    assert decode.get("/stats")["connections"] < 60, "connections are reused"


@pytest.fixture
def many_files():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.usefixtures("many_files")
def test_the_worker_sees_all_of_512_requests_at_once(worker, start_ready_router):
    engine = worker("--model", "m", "--fault", "stall")
    router = start_ready_router("--worker-urls", engine)
    clients = [router.send(chat(max_tokens=2)) for _ in range(512)]
    engine.wait_for(open_requests=512)
    engine.fault("none")
    assert {client.getresponse().status for client in clients} == {200}


@pytest.mark.usefixtures("many_files")
def test_killed_and_frozen_workers_under_1000_streams(worker, start_ready_router):
    """Half the streams have begun, and can only be cut off. The other half must all be retried."""
    engines = [worker("--model", "m", "--fault", "stall", "--fault-after-tokens", 1) for _ in range(4)]
    killed, frozen, *survivors = engines
    health = ["--health-check-interval-secs", 0.05, "--health-check-timeout-secs", 2, "--health-failure-threshold", 2]
    router = start_ready_router("--worker-urls", *engines, "--policy", "round_robin", "--log-level", "error", *health)
    body = chat(stream=True, max_tokens=20)
    begun = [client.getresponse() for client in [router.send(body) for _ in range(500)]]
    for engine in engines:
        engine.fault("stall")
    waiting = [router.send(body) for _ in range(500)]
    for engine in engines:
        engine.wait_for(open_requests=250)

    def outcome(reply):
        try:
            return "whole" if reply.read().endswith(b"data: [DONE]\n\n") else "bad"
        except IncompleteRead as cut:
            return json.loads(cut.partial.rpartition(b"data:")[2])["error"]["code"]

    killed.process.kill()
    frozen.process.send_signal(signal.SIGSTOP)
    try:
        for engine in survivors:
            engine.fault("none")
        assert [outcome(client.getresponse()) for client in waiting] == ["whole"] * 500
        cut_off = ["call_upstream_connection_failed"] * 125 + ["call_upstream_timeout"] * 125
        assert sorted(map(outcome, begun)) == cut_off + ["whole"] * 250
        router.wait_until_unloaded()
    finally:
        frozen.process.kill()
