"""A server that plays whatever script a test gives it, down to the bytes, and a proxy to put before it."""

import asyncio
import json
import resource
import sqlite3
import threading
from contextlib import closing, suppress
from dataclasses import dataclass

import pytest

STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"


def event(data):
    return f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode()


def token(text=" a"):
    return event({"choices": [{"delta": {"content": text}}]})


def codes(entries):
    """The codes of a verdict's reasons or warnings."""
    return [entry.split(":")[0] for entry in entries]


def failures(result):
    return {cause: group["count"] for cause, group in result["failures"].items()}


def stored_requests(folder):
    with closing(sqlite3.connect(folder / "wattmark.db")) as store:
        store.row_factory = sqlite3.Row
        return store.execute("SELECT * FROM requests ORDER BY point_id, request_index").fetchall()


@dataclass
class Call:
    """One request, and the means to answer it."""

    number: int
    target: str
    headers: dict
    body: dict
    writer: asyncio.StreamWriter
    streaming: bool = False

    @property
    def words(self):
        messages = self.body.get("messages") or [{"content": self.body["prompt"]}]
        return " ".join(message["content"] for message in messages).split()

    async def raw(self, data):
        self.writer.write(data)
        await self.writer.drain()
        await asyncio.sleep(0)  # An endless script must leave room for the others.

    async def send(self, data, then=b""):
        head, self.streaming = b"" if self.streaming else STREAM_HEAD, True
        await self.raw(head + b"%x\r\n%b\r\n" % (len(data), data) + then)

    async def end(self, last=b""):
        """In one write, so that the connection is free as soon as the reply is over."""
        await self.send(last + event("[DONE]"), then=b"0\r\n\r\n")

    async def reply(self, status, body, headers=""):
        text = json.dumps(body)
        await self.raw(f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(text)}\r\n\r\n{text}".encode())

    async def answer(self, wait=0, gap=0, **usage):
        """A good reply of the asked length. It counts a token for each word of the prompt."""
        tokens = self.body.get("max_tokens", 2)
        usage = {"prompt_tokens": len(self.words), "completion_tokens": tokens} | usage
        await asyncio.sleep(wait)
        if not self.body.get("stream"):
            return await self.reply(200, {"choices": [{"message": {"content": " a" * tokens}}], "usage": usage})
        for _ in range(tokens):
            await self.send(token())
            await asyncio.sleep(gap)
        await self.end(event({"choices": [], "usage": usage}))

    async def hang(self):
        await asyncio.Event().wait()


def once_all_are_open(count):
    """A script that answers nobody until that many requests are open."""
    everyone = asyncio.Barrier(count)

    async def script(call):
        if call.number < count:
            await everyone.wait()
        await call.answer()

    return script


async def read_head(reader):
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    return first.split()[1], {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}


class Listener:
    """Serves connections on a loopback port, from a thread of its own."""

    def __init__(self, tls=None):
        self.connections = 0
        self.runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self.server = self.runner.run(asyncio.start_server(self.accept, "127.0.0.1", 0, ssl=tls, backlog=4096))
        self.port = self.server.sockets[0].getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.loop = self.runner.get_loop()
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()

    async def accept(self, reader, writer):
        self.connections += 1
        with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
            await self.converse(reader, writer)

    def close(self):
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.server.close()
        self.runner.close()


class Scripted(Listener):
    """Runs `script(call)` for each POST. A GET gets `listing`: a status and a body."""

    def __init__(self, wattmark, script, tls):
        self.wattmark, self.script = wattmark, script
        self.listing = 200, {"data": [{"id": "listed"}]}
        self.calls, self.open, self.most_open = [], 0, 0
        super().__init__(tls)

    async def converse(self, reader, writer):
        while not writer.is_closing():
            target, headers = await read_head(reader)
            if "content-length" not in headers:
                await Call(0, target, headers, {}, writer).reply(*self.listing)
                continue
            body = json.loads(await reader.readexactly(int(headers["content-length"])))
            self.calls.append(call := Call(len(self.calls), target, headers, body, writer))
            self.open += 1
            self.most_open = max(self.most_open, self.open)
            try:
                await self.script(call)
            finally:
                self.open -= 1

    def command(self, line="", url=None):
        """`load` with no probes, so that the script sees the run's own requests and nothing else."""
        lengths = "" if any(flag in line for flag in ("--isl", "--prompts", "--trace")) else "--isl 8 --osl 2"
        probes = "" if "--calibrate" in line else "--no-calibrate"
        return f"load --url {url or self.url} --model m --no-server-metrics {probes} {lengths} {line}".split()

    def load(self, line="", *more, url=None, status=None, **options):
        """The result. A busy machine can make any run client-bound, so validity is not asserted unless asked."""
        return self.wattmark.json(*self.command(line, url), *more, status=status, **options)


class Proxy(Listener):
    """Tunnels every CONNECT to one loopback server, whatever name was asked for."""

    def __init__(self, server, status):
        self.upstream_port, self.status = server.port, status
        self.asked, self.relayed = [], b""
        super().__init__()

    async def converse(self, reader, writer):
        self.asked.append(await read_head(reader))
        writer.write(f"HTTP/1.1 {self.status} X\r\n\r\n".encode())
        if self.status == 200:
            upstream_reader, upstream_writer = await asyncio.open_connection("127.0.0.1", self.upstream_port)
            await asyncio.gather(self.relay(reader, upstream_writer), self.relay(upstream_reader, writer))

    async def relay(self, reader, writer):
        with closing(writer):
            while data := await reader.read(65536):
                self.relayed += data
                writer.write(data)


@pytest.fixture
def scripted(wattmark, request):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    def start(script=Call.answer, tls=None):
        server = Scripted(wattmark, script, tls)
        request.addfinalizer(server.close)
        return server

    return start


@pytest.fixture
def proxy_to(request):
    def start(server, status=200):
        proxy = Proxy(server, status)
        request.addfinalizer(proxy.close)
        return proxy

    return start


@pytest.fixture(params=["fastest", "epoll"])
def each_io(wattmark, request):
    """Runs a test on both ways of reading sockets."""
    wattmark.env["WATTMARK_IO"] = request.param
    return request.param
