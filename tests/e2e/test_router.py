"""The router in front of regular workers: what passes through, its own routes, and its command line."""

import json
import signal
import socket
import subprocess
import threading
import time
from http.client import HTTPConnection

import pytest
from router_helpers import CHAT, PATIENCE_S, chat, eventually, fails, token, waits


@pytest.mark.parametrize("path", [CHAT, "/v1/completions?trace=1", "/generate"])
def test_bodies_pass_byte_for_byte(scripted_worker, start_ready_router, path):
    body = b'{ "model" : "m", "seed": 123456789012345678901234567890, "x": NaN,\r\n "prompt": "\\ud83d \xc3\xa9\\\\"}\n'
    worker = scripted_worker(lambda call: call.reply(b'{"logprob": -Infinity , "n":1.10}'))
    answer = start_ready_router("--worker-urls", f"{worker.url}/v1/").post(body, path)
    assert (answer.status, answer.raw) == (200, b'{"logprob": -Infinity , "n":1.10}')
    assert [(seen.path, seen.raw) for seen in worker.requests] == [(path, body)]


def test_only_the_named_request_headers_pass_and_all_reply_headers_but_hop_by_hop(scripted_worker, start_ready_router):
    hop = {"Keep-Alive": "timeout=5", "X-Hop": "1", "Connection": "keep-alive, X-Hop", "Upgrade": "h2"}
    worker = scripted_worker(lambda call: call.reply({}, headers={"X-Wattmark-Simulated": "1"} | hop))
    router = start_ready_router("--worker-urls", worker, "--request-id-headers", "X-Mine")
    names = "authorization x-request-id X-Request-ID-Parent x-correlation-id x-session-id traceparent tracestate x-mine"
    passed = {name: f"of {name}" for name in names.split()}
    answer = router.post(headers=passed | {"Cookie": "c", "X-Other": "o", "Accept-Encoding": "gzip"})
    got = worker.requests[0].headers
    assert {name: got[name] for name in passed} == passed
    assert (got["Cookie"], got["X-Other"], got["Accept-Encoding"]) == (None, None, None)
    assert sorted(answer.headers.keys()) == ["Content-Length", "Content-Type", "X-Wattmark-Simulated"]


def test_the_key_goes_to_the_given_workers_alone(scripted_worker, start_ready_router):
    given, added = scripted_worker(), scripted_worker()
    flags = ["--api-key", "s3cret", "--policy", "round_robin", "--log-level", "debug"]
    router = start_ready_router("--worker-urls", given, *flags, stderr=subprocess.PIPE)
    router.post({"url": added.url}, "/workers")
    eventually(lambda: all(router.workers("is_healthy")))
    for _ in range(2):
        router.post(headers={"Authorization": "Bearer client"})
    assert {tuple(seen.headers.get_all("Authorization")) for seen in given.requests + given.asked} == {
        ("Bearer s3cret",)
    }
    assert added.requests[0].headers["Authorization"] == "Bearer client"
    assert {seen.headers["Authorization"] for seen in added.asked} == {None}
    shown = router.get("/workers").raw + router.get("/metrics").raw
    router.process.terminate()
    assert "s3cret" not in shown.decode() + router.process.stderr.read()


def test_each_event_is_passed_on_before_the_next_and_timed(scripted_worker, start_ready_router):
    taken = threading.Semaphore(0)
    events = [{"choices": [{"delta": {"role": "assistant", "content": ""}}]}, token("a"), token("bcde")]

    def script(call):
        call.begin_stream()
        for event in events:
            call.event(event)
            taken.acquire(timeout=PATIENCE_S)
            time.sleep(0.05)
        call.event({"choices": [], "usage": {"completion_tokens": 5}})
        call.chunk(b"")

    router = start_ready_router("--worker-urls", scripted_worker(script))
    began = time.monotonic()
    reply = router.send(chat(stream=True)).getresponse()
    for event in events:
        assert json.loads((reply.readline() + reply.readline())[5:]) == event
        taken.release()
    assert b"usage" in reply.read()
    took_s = time.monotonic() - began
    assert router.metric("router_ttft_seconds_count", model="m", endpoint="chat") == 1
    assert 0.05 <= router.metric("router_ttft_seconds_sum") <= took_s - 0.1, "a role is not a token"
    assert 0.05 / 4 <= router.metric("router_tpot_seconds_sum", counted_by="usage") <= (took_s - 0.1) / 4


def test_faults_are_counted_from_zero_and_refused_framing_is_counted(scripted_worker, start_ready_router):
    router = start_ready_router("--worker-urls", scripted_worker(), "--max-payload-size", 1000)
    assert router.post().status == 200
    faults = ["errors", "retries", "retries_exhausted", "cb_transitions"]
    assert [router.metric(f"worker_{name}_total") for name in faults] == [0] * 4
    assert router.metric("worker_health_checks_total", result="failure") == 0
    assert router.metric("router_request_errors_total") == 0
    assert "--max-payload-size" in router.post(chat("a" * 1000)).json["error"]["message"]
    assert router.metric("http_responses_total", status_code=413, error_code="payload_too_large") == 1


def test_requests_go_to_the_workers_of_their_model(scripted_worker, start_ready_router):
    m = scripted_worker()
    other = scripted_worker(pages={"/v1/models": {"data": [{"id": "org/é"}, {"id": "lora"}]}})
    old = scripted_worker(pages={"/v1/models": 404, "/get_server_info": {"served_model_name": "old"}})
    router = start_ready_router("--worker-urls", m, other, old, "--policy", "round_robin")
    assert [model["id"] for model in router.get("/v1/models").json["data"]] == ["m", "org/é", "lora", "old"]
    for model, worker in [("m", m), ("m", m), ("org/é", other), ("lora", other), ("old", old)]:
        assert router.post(chat(model=model)).json["worker"] == worker.url
    answer = router.post(chat(model="typo"))
    assert answer.error == (503, "model_not_found")
    assert answer.json["error"]["type"] == "Service Unavailable"
    assert "lora, m, old" in answer.json["error"]["message"]
    assert router.metric("router_requests_total", model="typo") is None
    assert router.metric("router_request_errors_total", model="unknown", error_type="no_workers") == 1
    assert router.metric("worker_selection_total", model="m", policy="round_robin") == 2
    assert router.metric("worker_pool_size", worker_type="regular") == 3


def test_a_failed_listing_does_not_erase_a_workers_models(scripted_worker, start_ready_router):
    worker = scripted_worker()
    router = start_ready_router("--worker-urls", worker, "--health-check-interval-secs", 0.01)
    worker.pages["/v1/models"] = 500
    eventually(lambda: [seen.path for seen in worker.asked].count("/get_server_info") >= 2)
    assert router.workers("model_id") == ["m"]


def test_a_workers_own_error_passes_unchanged(scripted_worker, start_ready_router):
    worker = scripted_worker(fails(400, "too long"))
    router = start_ready_router("--worker-urls", worker, "--cb-failure-threshold", 1)
    for _ in range(2):
        answer = router.post(chat(stream=True))
        assert (answer.status, answer.json) == (400, {"error": {"message": "too long"}})
    assert len(worker.requests) == 2
    assert router.metric("http_responses_total", status_code=400) == 2


def test_workers_come_and_go_while_it_runs(scripted_worker, start_router):
    router = start_router()
    assert router.post().error == (503, "no_workers")
    statuses = [
        router.get(path).status for path in ("/health", "/liveness", "/readiness", "/health_generate", "/v1/models")
    ]
    assert statuses == [200, 200, 503, 503, 503]

    release = threading.Event()
    worker = scripted_worker(lambda call: (release.wait(PATIENCE_S), call.reply({})))
    added = router.post({"url": worker.url, "labels": {"rack": "a"}}, "/workers")
    assert added.status == 202
    place = added.headers["Location"]
    eventually(lambda: router.get("/readiness").status == 200)
    assert router.get("/readiness").json == {"status": "ready", "healthy_workers": 1, "total_workers": 1}
    assert router.get("/get_server_info").json["workers_count"] == 1
    assert router.post({"url": worker.url + "/"}, "/workers").error == (409, "worker_exists")

    open_request = router.send()
    eventually(lambda: worker.requests)
    assert router.post({"api_key": "new", "model_id": "renamed", "priority": 7}, place, method="PUT").status == 202
    eventually(lambda: router.workers("model_id") == ["renamed"])
    shown = router.get(place).json
    assert (shown["url"], shown["load"], shown["priority"], shown["labels"]) == (worker.url, 1, 7, {"rack": "a"})
    assert worker.asked[-1].headers["Authorization"] == "Bearer new"

    assert router.post(path=place, method="DELETE").status == 202
    assert router.post().error == (503, "no_workers")
    assert router.get(place).error == (404, "worker_not_found")
    release.set()
    assert open_request.getresponse().status == 200


def test_bad_changes_are_refused(scripted_worker, start_router):
    router, url = start_router(), scripted_worker().url
    for body in ["[", {}, {"url": 5}, {"url": "ftp://127.0.0.1"}]:
        assert router.post(body, "/workers").error == (400, "invalid_worker")
    for more in [
        {"worker_type": "prefill"},
        {"worker_type": "x"},
        {"bootstrap_port": 0},
        {"api_key": "a\r\nb"},
        {"ur": 1},
    ]:
        assert router.post({"url": url} | more, "/workers").error == (400, "invalid_worker")
    assert router.post({"url": url}, "/workers", {"Origin": "http://page.example"}).error == (403, "origin_refused")
    assert router.workers("url") == []
    assert router.get("/nowhere").error == (404, "not_found")
    assert router.get(CHAT).error == (405, "method_not_allowed")


def test_questions_to_all_workers_are_merged(scripted_worker, start_ready_router):
    page = '# HELP x_total Things.\n# TYPE x_total counter\nx_total{a="b"} 2\n# TYPE y gauge\ny 0.5\ny_max 1\n'
    pages = {"/get_load": [{"num_tokens": 3}, {"num_tokens": 4}], "/metrics": page, "/get_model_info": {"path": "p"}}
    a, b = scripted_worker(pages=pages), scripted_worker(fails(500), {"/metrics": page})
    router = start_ready_router("--worker-urls", a, b)
    assert [(each["worker"], each["load"]) for each in router.get("/get_loads").json["workers"]] == [
        (a.url, 7),
        (b.url, -1),
    ]
    assert router.get("/get_model_info").json == {"path": "p"}
    assert router.get("/engine_metrics").raw.decode().splitlines() == [
        "# HELP x_total Things.",
        "# TYPE x_total counter",
        *(f'x_total{{worker_addr="{worker.url}",a="b"}} 2' for worker in (a, b)),
        "# TYPE y gauge",
        *(f'y{{worker_addr="{worker.url}"}} 0.5' for worker in (a, b)),
        *(f'y_max{{worker_addr="{worker.url}"}} 1' for worker in (a, b)),
    ]
    flushed = router.post(path="/flush_cache")
    assert (flushed.status, flushed.json["successful"]) == (206, [a.url])
    assert [seen.path for seen in a.requests + b.requests] == ["/flush_cache"] * 2


def test_a_worker_that_is_still_loading_joins_later(scripted_worker, start_router):
    worker = scripted_worker(pages={"/health": 503})
    router = start_router("--worker-urls", worker)
    eventually(lambda: router.get("/workers").json["workers"][0].get("problem") == "/health answered 503")
    assert router.get("/v1/models").status == 503
    worker.pages["/health"] = 200
    eventually(lambda: router.post().status == 200)


def test_a_worker_that_never_comes_up_ends_the_router(scripted_worker, wattmark):
    url = scripted_worker(pages={"/health": 503}).url
    done = wattmark.run(
        "mesh",
        "--port",
        0,
        "--prometheus-port",
        0,
        "--worker-urls",
        url,
        "--worker-startup-timeout-secs",
        0.1,
        status=1,
    )
    assert f"cannot use the regular worker {url}: it was not up within 0.1 s" in done.stderr


def test_a_second_router_cannot_share_the_port(start_router, wattmark):
    done = wattmark.run("mesh", "--port", start_router().port, "--prometheus-port", 0, "--threads", 2, status=1)
    assert "cannot listen" in done.stderr


def test_a_signal_lets_open_requests_finish(scripted_worker, start_ready_router):
    release = threading.Event()
    worker = scripted_worker(lambda call: (release.wait(PATIENCE_S), call.reply({"late": True})))
    router = start_ready_router("--worker-urls", worker, "--shutdown-grace-period-secs", 600)
    idle = HTTPConnection("127.0.0.1", router.port, timeout=PATIENCE_S)
    idle.request("GET", "/health")
    idle.getresponse().read()
    busy = router.send()
    eventually(lambda: worker.requests)
    router.process.send_signal(signal.SIGTERM)
    assert idle.sock.recv(1) == b""
    release.set()
    reply = busy.getresponse()
    assert (reply.read(), reply.headers["Connection"]) == (b'{"late": true}', "close")
    assert router.process.wait(PATIENCE_S) == 0


def test_the_grace_period_ends(scripted_worker, start_ready_router):
    worker = scripted_worker(waits)
    router = start_ready_router("--worker-urls", worker, "--shutdown-grace-period-secs", 0.1)
    busy = router.send()
    eventually(lambda: worker.requests)
    router.process.terminate()
    assert router.process.wait(PATIENCE_S) == 0
    assert busy.sock.recv(1, socket.MSG_WAITALL) == b""
    eventually(lambda: worker.cancelled)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--prefill {url}", "need --pd-disaggregation"),
        ("--pd-disaggregation --worker-urls {url}", "does not go with"),
        ("--pd-disaggregation --prefill {url} 1 2", "--prefill cannot take '2'"),
        ("--pd-disaggregation --prefill {url} 70000", "--prefill cannot take '70000'"),
        ("--worker-urls {url} {url}/", "given twice"),
        ("--policy fastest", "give one of random, round_robin"),
        ("--cache-threshold 2", "from 0 to 1"),
        ("--prometheus-duration-buckets 2 1", "rising"),
        ("--health-check-endpoint health", "not a path"),
    ],
)
def test_bad_flags_are_explained(wattmark, scripted_worker, flags, complaint):
    words = flags.format(url=scripted_worker().url).split()
    assert complaint in wattmark.run("mesh", "--port", 0, "--prometheus-port", 0, *words, status=2).stderr
