"""Servers that are absent, broken or endless, and runs that are cut short."""

import json
import resource
import signal
import socket
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest
from rig_scripted import STREAM_HEAD, codes, event, failures, stored_requests, token

BLOCK = b"x" * 60_000


@pytest.fixture
def dead_url():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


def test_a_dead_port_ends_an_hours_run_at_once_with_no_latency(wattmark, dead_url, each_io):
    load = ["load", "--url", dead_url, "--isl", 8, "--osl", 2, "--duration", 3600, "--request-rate", 0.01]
    assert "Connection refused" in wattmark.run(*load, status=1).stderr
    done = wattmark.run(*load, "--model", "m", "--json", status=1)
    result = json.loads(done.stdout)
    assert "gave_up: cannot connect" in done.stderr
    assert (failures(result), result["ttft_ms"], result["requests_per_s"]) == ({"connect": 1}, None, None)


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))


def forever(start, repeated, framed=True):
    async def script(call):
        write = call.send if framed else call.raw
        await write(start)
        while True:
            await write(repeated)

    return script


async def error_in_mid_stream(call):
    await call.end(token() * 5 + event({"error": {"message": "engine \x1b[2Jdied"}}))


async def closing_in_mid_stream(call):
    await call.send(token() * 5)
    call.writer.close()


FAULTS = {
    "error in mid-stream": (error_in_mid_stream, "stream_error", "engine  [2Jdied"),
    "closed in mid-stream": (closing_in_mid_stream, "cut_off", "before the reply ended"),
    "huge event": (lambda call: call.end(token("x" * 3_000_000)), "too_large", "1 MiB"),
    "endless line": (forever(b"data: ", BLOCK), "too_large", "1 MiB"),
    "endless event": (forever(b"data: {\n", b"data: " + BLOCK + b"\n"), "too_large", "1 MiB"),
    "endless stream": (forever(token(), token() * 1000), "too_large", "had not ended"),
    "endless body": (forever(b'{"a":"', BLOCK), "too_large", "16 MiB"),
    "endless headers": (forever(STREAM_HEAD[:-2], b"X-A: b\r\n" * 100, framed=False), "malformed", "header limit"),
    "endless comments": (forever(token(), b": " + BLOCK + b"\n\n"), "timeout", "no end of the reply within 1.5 s"),
    "silence": (lambda call: call.hang(), "timeout", "no reply within 1.5 s"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_reply_is_bounded_and_fails_that_request_alone(scripted, each_io, fault):
    script, cause, words = FAULTS[fault]
    server = scripted(lambda call: script(call) if call.number == 1 else call.answer())
    load = f"--concurrency 2 --request-count 6 --request-timeout {1.5 if cause == 'timeout' else 60}"
    result = server.load(load, status=1, preexec_fn=limit_memory)
    assert (failures(result), result["e2e_ms"]["count"]) == ({cause: 1}, 5)
    assert words in result["failures"][cause]["example"]


def test_a_connection_closed_as_it_is_reused_costs_no_failure(scripted, each_io):
    async def script(call):
        call.writer.close() if call.number == 1 else await call.answer()

    result = scripted(script).load("--request-count 3")
    assert (result["requests"]["completed"], result["client"]["connections"]) == (3, 2)
    assert "resent" in codes(result["verdict"]["warnings"])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_ending_a_run_keeps_its_requests_its_exports_and_earlier_points(wattmark, scripted, tmp_path, ending):
    stalled = threading.Event()

    async def script(call):
        if call.number == 15:
            stalled.set()
            await call.hang()
        await call.answer()

    server = scripted(script)
    server.load("--request-count 10")
    client = wattmark.start(*server.command("--duration 3600 --artifact-dir out"))
    assert stalled.wait(30)
    client.send_signal(ending)
    assert "interrupted" in client.communicate(timeout=30)[0]
    assert client.returncode == 1
    assert [point["requests"]["completed"] for point in wattmark.json("report")["points"]] == [10, 5]
    assert [request["outcome"] for request in stored_requests(tmp_path)] == ["completed"] * 15 + ["unfinished"]
    assert json.loads((tmp_path / "out/profile_export_aiperf.json").read_text())["was_cancelled"]


def test_one_interrupt_ends_the_wait_for_a_store_that_another_program_has_locked(wattmark, scripted, tmp_path):
    asked = threading.Event()

    async def script(call):
        if call.number == 3:
            asked.set()
            await call.hang()
        await call.answer()

    client = wattmark.start(*scripted(script).command("--duration 3600"), stderr=subprocess.PIPE)
    assert asked.wait(30)
    with closing(sqlite3.connect(tmp_path / "wattmark.db", timeout=30)) as other:
        other.execute("BEGIN IMMEDIATE")
        client.send_signal(signal.SIGINT)
        assert "database is locked" in client.communicate(timeout=60)[1]
    assert client.returncode == 1


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--concurrency 0", "--concurrency cannot be '0'"),
        ("--isl 8", "give --isl and --osl"),
        ("--fixed-schedule", "needs a trace with timestamps"),
        ("--arrivals constant", "give --request-rate"),
        ("--goodput speed=3", "ttft_ms="),
        ("--omit-field stream --goodput ttft_ms=5", "not streamed"),
        ("--header Content-Length:3", "cannot be set"),
        ("--max-total-tokens 99 --omit-field max_tokens", "cannot be capped"),
        ("--max-total-tokens 99 --extra-body max_tokens=5000", "cannot be capped"),
        ("--extra-body n=2", "several replies"),
        ("--omit-field ignore-eos", "the nearest is 'ignore_eos'"),
        ("--max-context-length 4096", "--max-context-length applies to a file"),
        ("--vllm-result .", "this is a folder"),
        ("--vllm-result /dev/null/result.json", "/dev/null: error: results cannot be written here"),
        ("--artifact-dir /dev/null/a/b", "/dev/null: error: results cannot be written here"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_sent(wattmark, scripted, flags, words):
    server = scripted()
    assert words in wattmark.run(*server.command(flags), status=2).stderr
    assert server.connections == 0
