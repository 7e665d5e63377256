"""Retries, breakers, health checks, admission, slow readers and bad framing."""

import json
import re
import socket
import threading
import time
from http.client import HTTPResponse, IncompleteRead
from pathlib import Path

import pytest
from router_helpers import CHAT, PATIENCE_S, chat, eventually, fails, streams_then_waits, token, waits


def hangs_up_after(data):
    return lambda call: (call.wfile.write(data), call.hang_up())


RETRYABLE = {
    **{str(status): fails(status) for status in (408, 429, 500, 502, 503, 504)},
    "nothing": hangs_up_after(b""),
    "not HTTP": hangs_up_after(b"SSH-2.0\r\n\r\n"),
    "only a head": lambda call: (call.begin_stream(), call.hang_up()),
    "half a body": hangs_up_after(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"a"'),
    "two lengths": hangs_up_after(
        b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"
    ),
    "an unknown coding": hangs_up_after(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\n{}"),
}


@pytest.mark.parametrize("fault", RETRYABLE)
def test_a_retry_goes_to_another_worker(scripted_worker, start_ready_router, fault):
    bad, good = scripted_worker(RETRYABLE[fault]), scripted_worker()
    router = start_ready_router("--worker-urls", bad, good, "--retry-max-retries", 2)
    assert router.post().json == {"worker": good.url}, "the cache tree points at the worker that failed"
    assert (len(bad.requests), router.workers("load")) == (1, [0, 0])
    assert router.metric("worker_errors_total") == router.metric("worker_retries_total") == 1


def test_max_retries_counts_attempts_with_growing_waits(scripted_worker, start_ready_router):
    times = []
    worker = scripted_worker(lambda call: (times.append(time.monotonic()), call.reply({"n": len(times)}, 503)))
    flags = ["--retry-max-retries", 3, "--retry-initial-backoff-ms", 40, "--retry-backoff-multiplier", 3]
    router = start_ready_router("--worker-urls", worker, *flags, "--retry-jitter-factor", 0)
    answer = router.post()
    assert (answer.status, answer.json) == (503, {"n": 3})
    assert times[1] - times[0] >= 0.04
    assert times[2] - times[1] >= 0.12
    assert router.metric("worker_retries_exhausted_total") == 1


def test_a_stream_that_dies_is_cut_off_and_never_retried(scripted_worker, start_ready_router):
    dying = scripted_worker(lambda call: (call.begin_stream(), call.event(token("a")), call.hang_up()))
    spare = scripted_worker()
    router = start_ready_router("--worker-urls", dying, spare)
    with pytest.raises(IncompleteRead) as cut:
        router.post(chat(stream=True))
    first, last = (json.loads(event[5:]) for event in cut.value.partial.strip().split(b"\n\n"))
    assert (first, last["error"]["code"]) == (token("a"), "call_upstream_connection_failed")
    assert (spare.requests, router.workers("load")) == ([], [0, 0])


@pytest.mark.parametrize("flag", ["--request-timeout-secs", "--stall-timeout-secs"])
def test_a_silent_worker_times_out(scripted_worker, start_ready_router, flag):
    worker = scripted_worker(waits)
    router = start_ready_router("--worker-urls", worker, flag, 0.1, "--retry-max-retries", 2)
    assert router.post().error == (504, "call_upstream_timeout")
    eventually(lambda: len(worker.cancelled) == 2)


def test_a_connection_that_the_worker_closes_on_reuse_costs_no_attempt(scripted_worker, start_ready_router):
    def once_per_connection(call):
        if getattr(call, "used", False):
            return call.hang_up()
        call.used = True
        return call.reply({})

    worker = scripted_worker(once_per_connection)
    router = start_ready_router(
        "--worker-urls", worker, "--disable-retries", "--cb-failure-threshold", 1, "--threads", 1
    )
    assert [router.post().status for _ in range(3)] == [200] * 3
    assert len(worker.requests) == 5


def test_the_breaker_opens_tries_again_and_closes(scripted_worker, start_ready_router):
    worker = scripted_worker(fails(500))
    flags = ["--disable-retries", "--cb-failure-threshold", 2, "--cb-success-threshold", 2]
    lasting = start_ready_router("--worker-urls", worker, *flags)
    assert [lasting.post().status for _ in range(2)] == [500, 500]
    assert lasting.post().error == (503, "no_available_workers")
    assert (len(worker.requests), lasting.metric("worker_cb_state")) == (2, 1)

    router = start_ready_router("--worker-urls", worker, *flags, "--cb-timeout-duration-secs", 0)
    for status, state in [(500, 0), (429, 0), (200, 0), (500, 0), (500, 2), (200, 2), (500, 2), (200, 2), (200, 0)]:
        worker.script = fails(status)
        assert (router.post().status, router.metric("worker_cb_state")) == (status, state)
    assert router.metric("worker_cb_transitions_total", to="open") == 2


def test_health_flips_after_the_set_number_of_probes(scripted_worker, start_ready_router):
    statuses, seen = iter([500, 500, 200, 500, 500, 500, 200, 500, 200, 200, 200]), []

    def probe(call):
        if len(seen) < 11:
            seen.append(int(router.metric("worker_health")))
        call.reply("", next(statuses, 200))

    worker = scripted_worker(pages={"/ping": 200})
    flags = ["--health-check-endpoint", "/ping", "--health-check-interval-secs", 0.01]
    router = start_ready_router("--worker-urls", worker, *flags)
    worker.pages["/ping"] = probe
    eventually(lambda: len(seen) == 11)
    assert seen == [1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1]
    assert router.metric("worker_health_checks_total", result="failure") == 6


def test_an_unhealthy_worker_gets_nothing_new_but_may_finish(scripted_worker, start_ready_router):
    release = threading.Event()
    worker = scripted_worker(lambda call: (release.wait(PATIENCE_S), call.reply({})))
    router = start_ready_router("--worker-urls", worker, "--health-check-interval-secs", 0.01)
    open_request = router.send()
    eventually(lambda: worker.requests)
    worker.pages["/health"] = 503
    eventually(lambda: router.get("/readiness").status == 503)
    assert router.post().error == (503, "no_available_workers")
    release.set()
    assert open_request.getresponse().status == 200


def test_admission_queues_in_order_and_refuses_the_rest(scripted_worker, start_ready_router):
    worker = scripted_worker(waits)
    flags = ["--max-concurrent-requests", 1, "--rate-limit-tokens-per-second", 0, "--queue-size", 2]
    router = start_ready_router("--worker-urls", worker, *flags)
    clients = []
    for number in range(3):
        clients.append(router.send(chat(seed=number)))
        eventually(lambda: router.metric("router_requests_total") == len(clients))
    assert router.post().error == (429, "queue_full")
    assert router.get("/health").status == 200
    for number, client in enumerate(clients):
        eventually(lambda number=number: len(worker.requests) > number)
        assert [seen.json["seed"] for seen in worker.requests] == list(range(number + 1))
        client.close()
    assert [router.metric("http_rate_limit_total", result=result) for result in ("allowed", "rejected")] == [3, 1]


def test_the_queue_times_out_unless_the_bucket_refills(scripted_worker, start_ready_router):
    worker = scripted_worker(streams_then_waits)
    flags = ["--worker-urls", worker, "--max-concurrent-requests", 1]
    strict = start_ready_router(*flags, "--rate-limit-tokens-per-second", 0, "--queue-timeout-secs", 0.05)
    holder = strict.send()
    assert (reply := holder.getresponse()).status == 200
    assert strict.post().error == (408, "queue_timeout"), "a stream holds its token to the end"
    reply.close()
    refilling = start_ready_router(*flags, "--rate-limit-tokens-per-second", 20)
    held = [refilling.send() for _ in range(3)]
    eventually(lambda: refilling.workers("load") == [len(held)])


@pytest.mark.parametrize("poller", ["io_uring", "epoll"])
def test_a_client_that_does_not_read_slows_the_worker_and_costs_no_memory(scripted_worker, start_ready_router, poller):
    blocks, sent = 4096, []

    def block(number):
        return b"data: %08d" % number * 4096 + b"\n\n"

    def floods(call):
        call.begin_stream()
        for number in range(blocks):
            call.chunk(block(number))
            sent.append(number)
        call.chunk(b"")

    def peak_memory_kib():
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{router.process.pid}/status").read_text())[1])

    def is_stuck():
        count = len(sent)
        time.sleep(0.3)
        return 0 < count == len(sent)

    router = start_ready_router("--worker-urls", scripted_worker(floods), env={"WATTMARK_IO": poller})
    before_kib = peak_memory_kib()
    client = router.send(chat(stream=True))
    eventually(is_stuck)
    assert len(sent) < blocks / 2
    reply = client.getresponse()
    assert all(reply.read(len(block(0))) == block(number) for number in range(blocks))
    assert reply.read() == b""
    # io_uring can deliver its whole ring of 4 MiB before a pause takes hold, and a backlog doubles as it grows.
    assert peak_memory_kib() - before_kib < 32 * 1024, "235 MB went through"


BODY = json.dumps(chat()).encode()
CHUNKED = b"%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY)
LENGTH = b"Content-Length: %d\r\n" % len(BODY)


def request(headers, body=BODY, version=b"1.1"):
    return b"POST %s HTTP/%s\r\nHost: h\r\n%s\r\n%s" % (CHAT.encode(), version, headers, body)


def read_reply(client):
    reply = HTTPResponse(client)
    reply.begin()
    return reply.status, reply.read()


def test_bad_framing_is_refused_and_the_connection_closed(scripted_worker, start_ready_router):
    worker = scripted_worker()
    router = start_ready_router("--worker-urls", worker, "--max-payload-size", 1000)
    chunked = b"Transfer-Encoding: chunked\r\n"
    for wire, status in [
        (request(LENGTH + chunked, CHUNKED), 400),
        (request(chunked + LENGTH, CHUNKED), 400),
        (request(LENGTH + LENGTH), 400),
        (request(LENGTH + b"Content-Length: 0\r\n"), 400),
        *((request(b"Content-Length: %s\r\n" % bad), 400) for bad in (b"2, 2", b"+2", b"-1", b"0x2", b"", b"9" * 30)),
        *(
            (request(b"Transfer-Encoding: %s\r\n" % bad, CHUNKED), 400)
            for bad in (b"gzip", b"gzip, chunked", b"xchunked")
        ),
        (request(chunked + chunked, CHUNKED), 400),
        (request(chunked, CHUNKED, version=b"1.0"), 400),
        (request(b"Transfer-Encoding : chunked\r\n", CHUNKED), 400),
        (request(b"X: a\n" + LENGTH), 400),
        (request(b"X: a\rb\r\n" + LENGTH), 400),
        (request(b"Host: other\r\n" + LENGTH), 400),
        (request(chunked, b"zz\r\n{}\r\n0\r\n\r\n"), 400),
        (request(chunked, b"1\r\n{}\r\n0\r\n\r\n"), 400),
        (request(chunked, b"f" * 17 + b"\r\n{}\r\n0\r\n\r\n"), 400),
        (b"\x16\x03\x01 hello\r\n\r\n", 400),
        (request(b"Content-Length: 1001\r\nExpect: 100-continue\r\n", b""), 413),
        (request(b"Content-Length: 8000000\r\n", b" " * 8_000_000), 413),
        (request(chunked, b"3e9\r\n" + b" " * 1001), 413),
        (request(b"X: " + b"a" * 70_000 + b"\r\n" + LENGTH), 431),
        (request(b"X: a\r\n" * 20_000 + LENGTH), 431),
    ]:
        with router.socket() as client:
            client.sendall(wire + request(LENGTH) * (status == 400))
            got, body = read_reply(client)
            assert (got, client.recv(1)) == (status, b""), wire[:120]
            assert json.loads(body)["error"]["message"]
    for body in ["", "[]", '{"a":1', '{"a":1}}', '{"a" 1}', '{"a":"\\"}', '{"a":1,}', '{"a":[}']:
        assert router.post(body).error == (400, "invalid_json")
    assert worker.requests == []


def test_unusual_but_sound_framing_is_served(scripted_worker, start_ready_router):
    worker = scripted_worker()
    router = start_ready_router("--worker-urls", worker)
    with router.socket() as client:
        for byte in request(b"transfer-encoding: Chunked\r\n", CHUNKED[:-2] + b"X-Request-Id: trailer\r\n\r\n"):
            client.sendall(bytes([byte]))
        assert read_reply(client)[0] == 200
        assert worker.requests[0].headers["X-Request-Id"] is None
        client.sendall(request(b"Expect: 100-continue\r\n" + LENGTH, b""))
        assert client.recv(25, socket.MSG_WAITALL) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(BODY)
        assert read_reply(client)[0] == 200

        worker.script = lambda call: (call.begin_stream(), call.event(len(worker.requests)), call.chunk(b""))
        client.sendall(request(b"X: %s\r\n" % (b"a" * 5000) + LENGTH) * 40 + request(LENGTH, version=b"1.0"))
        replies = client.makefile("rb").read()
    assert re.findall(rb"data: (\d+)", replies) == [b"%d" % number for number in range(3, 44)]
    assert replies.endswith(b"\r\n\r\ndata: 43\n\n"), "HTTP/1.0 has no chunks"
    assert {seen.raw for seen in worker.requests} == {BODY}
