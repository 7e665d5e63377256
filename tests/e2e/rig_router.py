"""`wattmark mesh` in front of workers that do exactly what a test scripts."""

import json
import socket
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from router_helpers import CHAT, PATIENCE_S, chat, eventually


class Call(BaseHTTPRequestHandler):
    """One request as a worker's script sees it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def setup(self):
        super().setup()
        self.server.connections.append(self.connection)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.server.asked.append(Seen(self.path, self.headers, b""))
        page = self.server.pages.get(self.path, 404)
        if callable(page):
            page(self)
        elif isinstance(page, int):
            self.reply("", page)
        else:
            self.reply(page)

    def do_POST(self):
        self.seen = Seen(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self.seen)
        self.server.script(self)

    def head(self, status, headers):
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        return f"HTTP/1.1 {status} Scripted\r\n{lines}\r\n".encode()

    def reply(self, body, status=200, headers=None):
        body = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        own = {"Content-Type": "application/json", "Content-Length": len(body)}
        self.wfile.write(self.head(status, own | (headers or {})) + body)

    def begin_stream(self):
        self.wfile.write(self.head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}))

    def chunk(self, data):
        """An empty one ends the stream."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def event(self, value):
        self.chunk(f"data: {json.dumps(value)}\n\n".encode())

    def hang_up(self):
        self.close_connection = True

    def wait_for_cancel(self):
        with suppress(ConnectionError):
            self.connection.recv(1)
        self.hang_up()
        self.server.cancelled.append(self.path)


@dataclass
class Seen:
    path: str
    headers: HTTPMessage
    raw: bytes

    @property
    def json(self):
        return json.loads(self.raw)


@dataclass
class Answer(Seen):
    status: int

    @property
    def error(self):
        """The status and the router's code."""
        assert self.headers["X-Mesh-Error-Code"] == self.json["error"]["code"]
        return self.status, self.json["error"]["code"]


class ScriptedWorker(ThreadingHTTPServer):
    """`script` serves each POST. `pages` gives each GET a body, a status or a script."""

    request_queue_size = 1024

    def __init__(self, script, pages, port):
        super().__init__(("127.0.0.1", port), Call)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.script = script or (lambda call: call.reply({"worker": self.url}))
        self.pages = {"/health": 200, "/v1/models": {"data": [{"id": "m"}]}} | (pages or {})
        self.requests, self.asked, self.cancelled, self.connections = [], [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.socket.close()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Router:
    def __init__(self, process):
        self.process = process
        self.url, self.metrics_url = (process.stdout.readline().split()[-1] for _ in range(2))
        self.port = urlsplit(self.url).port

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE_S)

    def send(self, body=None, path=CHAT, headers=None, method="POST"):
        """Gives the connection, whose reply is yet to be read."""
        body = chat() if body is None and path == CHAT else body
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
        return connection

    def post(self, body=None, path=CHAT, headers=None, method="POST"):
        connection = self.send(body, path, headers, method)
        reply = connection.getresponse()
        answer = Answer(path, reply.headers, reply.read(), reply.status)
        connection.close()
        return answer

    def get(self, path):
        return self.post(path=path, method="GET")

    def workers(self, field):
        return [worker[field] for worker in self.get("/workers").json["workers"]]

    def wait_until_unloaded(self):
        eventually(lambda: not any(self.workers("load")))

    def metric(self, name, **labels):
        """The sum of the series that have these labels; None if there is none."""
        connection = HTTPConnection(urlsplit(self.metrics_url).netloc, timeout=PATIENCE_S)
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
        connection.close()
        found = [
            float(line.split()[-1])
            for line in lines
            if line.replace("{", " ").startswith(f"mesh_{name} ")
            and all(f'{key}="{value}"' in line for key, value in labels.items())
        ]
        return sum(found) if found else None


@pytest.fixture
def scripted_worker():
    with ExitStack() as workers:

        def start(script=None, pages=None, port=0):
            worker = ScriptedWorker(script, pages, port)
            workers.callback(worker.stop)
            return worker

        yield start


@pytest.fixture
def start_router(wattmark):
    """A worker among the arguments stands for its URL."""

    def start(*args, env=None, **options):
        quick = ["--port", 0, "--prometheus-port", 0, "--threads", 2, "--retry-initial-backoff-ms", 1]
        words = [*quick, "--shutdown-grace-period-secs", 0, *(getattr(word, "url", word) for word in args)]
        return Router(wattmark.start("mesh", *words, env=wattmark.env | (env or {}), **options))

    return start


@pytest.fixture
def start_ready_router(start_router):
    """Waits for the workers to join, which on a loaded machine can outlast the router's start."""

    def start(*args, **options):
        router = start_router(*args, **options)
        eventually(lambda: all(router.workers("is_healthy")))
        return router

    return start


@pytest.fixture
def start_pair(scripted_worker, start_ready_router):
    """A router for one backend with a prefill and a decode worker. Prefill is its own bootstrap server."""

    def start(backend, *args, prefill=None, decode=None, dp_size=1):
        info = {"tp_size": 8, "dp_size": dp_size, "kv_role": "kv_producer", "handshake_port": 6301}
        engines = {str(rank): {"engine_id": f"engine-{rank}"} for rank in range(dp_size)}
        pages = {"/kv_transfer_info": info, "/query": engines}
        p = scripted_worker(prefill or (lambda call: call.reply({"kv_transfer_params": {"transfer_id": 7}})), pages)
        d = scripted_worker(decode, {"/server_info": {"dp_size": dp_size}})
        roles = ["--prefill", p, p.port, "--decode", d]
        return start_ready_router("--pd-disaggregation", "--backend", backend, *roles, *args), p, d

    return start
