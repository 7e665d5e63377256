"""Simulated workers, and plain HTTP to them."""

import http.client
import json
import re
from urllib.parse import urlsplit

import pytest
from rig_sweep import wait_until

CHAT = "/v1/chat/completions"


def chat(text="one two three", **more):
    return {"model": "mock", "messages": [{"role": "user", "content": text}], "max_tokens": 3} | more


def events(reply):
    """The JSON events of a stream, which must end in [DONE]."""
    *data, last = [line.removeprefix("data: ") for line in reply.read().decode().split("\n") if line]
    assert last == "[DONE]"
    return [json.loads(item) for item in data]


def streamed_text(chunks):
    return "".join(choice["delta"].get("content") or "" for chunk in chunks for choice in chunk["choices"])


class Call:
    """A request that has been sent, on a connection of its own."""

    def __init__(self, url, path, body=None, headers=None):
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
        headers = {"Content-Type": "application/json"} | (headers or {})
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        self.connection.request("GET" if body is None else "POST", path, text, headers)

    def reply(self, status=200):
        reply = self.connection.getresponse()
        assert reply.status == status, reply.read()
        return reply

    def json(self, status=200):
        return json.load(self.reply(status))

    def error(self, status):
        return self.json(status)["error"]["message"]

    def leave(self):
        self.connection.close()


class Worker:
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert "http://" in line, "the worker did not start"
        self.url = line.split()[-1]
        found = re.search(r"bootstrap port (\d+)", line)
        self.bootstrap_port = found and int(found[1])

    def send(self, body, path=CHAT, headers=None):
        return Call(self.url, path, body, headers)

    def get(self, path):
        return Call(self.url, path).json()

    def stats(self, *keys):
        stats = self.get("/stats")
        return [stats[key] for key in keys]

    def wait_for(self, **counts):
        wait_until(lambda: self.stats(*counts) == list(counts.values()), counts, 30)

    def fault(self, kind, **more):
        return self.send({"kind": kind} | more, "/fault").json()


@pytest.fixture
def worker(wattmark):
    """Starts a simulated worker, with no delay unless the flags set one."""

    def start(*flags):
        delays = [word for flag in ("--ttft-ms", "--itl-ms") if flag not in flags for word in (flag, 0)]
        return Worker(wattmark.start("mock", "--port", 0, *delays, *flags))

    return start
