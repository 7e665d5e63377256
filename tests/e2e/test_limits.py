"""Each row of docs/limits.md, passed by one under caps on memory and time. The figures come from that table."""

import json
import os
import re
import resource
import socket
import subprocess
import sys
import zipfile
from base64 import b64encode
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from rig_github import answer
from rig_ingest import row
from rig_scripted import STREAM_HEAD, token

MANUAL = Path(__file__).resolve().parents[2] / "docs/limits.md"
UNITS = {"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
DOCUMENTED = {
    name: int(figure.replace(",", "")) * UNITS[unit]
    for name, figure, unit in re.findall(r"^\| ([^|]+) \| ([\d,]+) ?([KMG]iB|) \|", MANUAL.read_text(), re.MULTILINE)
}
CASES = {}


def past(name, words, overhead=0):
    """Registers a function that makes an input of size n and gives what wattmark said to it.

    In `words`, {} is the limit. Words without it do not show where the limit is, so the limit itself is tried too,
    less any `overhead` that counts against it.
    """

    def register(attempt):
        CASES[name] = (words, attempt, overhead)
        return attempt

    return register


def cap(gibibytes=1):
    resource.setrlimit(resource.RLIMIT_AS, (gibibytes << 30, gibibytes << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


class Trial:
    def __init__(self, wattmark, request):
        self.wattmark, self.folder, self.fixture = wattmark, wattmark.folder, request.getfixturevalue
        wattmark.env["MALLOC_ARENA_MAX"] = "2"  # Each arena reserves addresses, and there are eight for each core.
        self.statuses = set()

    def run(self, line, *more, text=None, gibibytes=1, **options):
        """`text` is written to the file named f."""
        if text is not None:
            (self.folder / "f").write_text(text)
        if "URL" in line:
            line = line.replace("URL", self.fixture("scripted")().url)
        done = self.wattmark.run(*line.split(), *more, status=None, preexec_fn=partial(cap, gibibytes), **options)
        self.statuses.add(done.returncode)
        return done.stderr + done.stdout

    def sparse(self, size, name="f", start=b"{"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        with open(self.folder / name, "wb") as file:
            file.write(start)
            file.truncate(size)

    def matrix(self, **case):
        case = {"name": "c", "backend": "mock", "isl": 1, "osl": 1, "concurrency": 1} | case
        return self.run("matrix f", text=json.dumps({"models": {"m": {"suites": {"s": [case]}}}}))

    def rules(self, jobs):
        (self.folder / "event").write_text('{"ref": "refs/heads/main"}')
        return self.run(SELECT + " --rules f --path a", text=json.dumps({"jobs": jobs}))

    def hardware(self, machines):
        return self.run("power --print hardware --hardware-file f", text=json.dumps({"hardware": machines}))

    def reply(self, script):
        server = self.fixture("scripted")(script)
        return self.run(" ".join(server.command("--request-count 1 --json")))

    def metrics(self, page):
        pages = self.fixture("scripted_worker")(pages={"/metrics": page})
        return self.run(f"{LOAD} --isl 1 --osl 1 --json --metrics-url {pages.url}/metrics")

    def listen(self, command, *args):
        process = self.wattmark.start(command, "--port", 0, *args, preexec_fn=cap)
        return process.stdout.readline().split()[-1].rstrip("/")

    def router(self, split=False):
        worker = self.fixture("scripted_worker")
        flags = ["--pd-disaggregation", "--prefill", worker(), "--decode"] if split else ["--worker-urls"]
        return self.fixture("start_router")(*flags, worker(), "--backend", "sglang", preexec_fn=cap).url

    def backfill(self, path, faults):
        github = self.fixture("github")
        github.add_run(7)
        number = github.upload(7, "bmk_a", {"a.json": json.dumps(row())})
        github.faults[path.format(number)] = list(faults(github.api + path))
        return self.run("db backfill --repo org/repo --run 7 --retries 0 --retry-pause 0")


def ask(url, path, body=b"", length=None, padding=""):
    """The status line and what came with it."""
    body = json.dumps(body).encode() if isinstance(body, dict) else body
    head = f"POST {path} HTTP/1.1\r\nHost: {urlsplit(url).netloc}\r\nConnection: close\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60) as connection:
        connection.sendall(f"{head}{padding}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
        reply = connection.makefile("rb")
        return (reply.readline() if length or padding else reply.read()).decode()


LOAD = "load --url URL --model m --request-count 1 --no-calibrate"
SELECT = "ci select --event event --event-name push"
METER = "power --hardware b200 --gpu-w 5600 --meter f"
RUN = "/repos/org/repo/actions/runs/7"
CHAT = "/v1/chat/completions"
HELLO = {"messages": [{"role": "user", "content": "a"}]}

# The command that reads the file, and the file's name.
FILE_SIZES = {
    "YAML: size": ("matrix f", "f"),
    "Model's `config.json` or `tokenizer_config.json`": ("init --engine vllm --model m", "m/config.json"),
    "Trace or prompts: size": (LOAD + " --trace f", "f"),
    "Tokenizer: size": (LOAD + " --isl 1 --osl 1 --tokenizer ./f", "f"),
    "Tokenizer: a tiktoken file's pattern": (LOAD + " --isl 1 --osl 1 --tokenizer ./ranks", "ranks.pattern"),
    "Questions: size": ("eval gsm8k --url URL --model m --fewshot 0 --data f", "f"),
    "Accuracy catalog: size": ("eval catalog f", "f"),
    "Power log: size": ("telemetry digest f", "f"),
    "Power log: a result or counters beside it": ("telemetry digest log --result f", "f"),
    "Power batch: size": ("power --batch f", "f"),
    "Meter log: size": (METER, "f"),
    "Result or history: size": ("ingest f.json", "f.json"),
    "Event or reviews: size": ("ci select --rules rules --event f", "f"),
    "List of changed paths: size": (SELECT + " --rules rules --paths f", "f"),
    "Mock: a fixture": ("mock --port 0 --fixtures f", "f"),
}


def file_of_size(command, name, trial, n):
    (trial.folder / "log").write_text("time,gpu,power\n1,0,5\n2,0,5\n")
    (trial.folder / "rules").write_text("jobs: {a: {}}")
    (trial.folder / "event").write_text('{"ref": "refs/heads/main"}')
    (trial.folder / "ranks").write_text("".join(f"{b64encode(bytes([byte])).decode()} {byte}\n" for byte in range(256)))
    trial.sparse(n, name, b"{ ")
    return trial.run(command)


for label, (command, name) in FILE_SIZES.items():
    past(label, "larger than the limit of {}")(partial(file_of_size, command, name))

# In each, {} is the number.
FLAGS = {
    "Load: concurrency": LOAD + " --isl 1 --osl 1 --concurrency {}",
    "Load: client threads": LOAD + " --isl 1 --osl 1 --threads {}",
    "Load: repeats": LOAD + " --isl 1 --osl 1 --repeats {}",
    "Search: probes": "search --url URL --isl 1 --osl 1 --frontier --max-probes {}",
    "Load: tokens of an input or output": LOAD + " --isl {} --osl 1",
    "Load: turns of a synthetic conversation": LOAD + " --isl 1 --osl 1 --turns {}",
    "Questions: examples in a prompt": "eval gsm8k --url URL --offline --fewshot {}",
}
for label, line in FLAGS.items():
    past(label, " to {}")(lambda trial, n, line=line: trial.run(line.format(n)))

past("JSON: nesting", "deeper than {} levels")(lambda t, n: t.run("eval catalog f", text="[" * n + "]" * n))
past("YAML: nesting", "deeper than the limit of {}")(lambda t, n: t.run("matrix f", text="[" * n + "]" * n))
past("Table: a line", "longer than the limit of {}")(lambda t, n: t.run("power --batch f", text="a" * n + "\n"))
past("Table: columns", "limit of {} columns")(lambda t, n: t.run("power --batch f", text="hardware" + ",a" * (n - 1)))
past("Matrix: cases", "limit of {} cases")(lambda t, n: t.matrix(sweep={"osl": list(range(1, n + 1))}))
past("Matrix: points", "limit of {} points")(lambda t, n: t.matrix(concurrency=list(range(1, n + 1))))
past("Sweep: keys", "or {} keys")(lambda t, n: t.matrix(sweep={f"env.common.V{key}": [1] for key in range(n)}))
past("Sweep: exclusions", "at most {}")(lambda t, n: t.matrix(sweep={"osl": [1, 2], "exclude": [{"osl": 1}] * n}))
past("Role: workers", " to {}")(lambda t, n: t.matrix(decode={"workers": n}, router={"policy": "random"}))
past("Worker: GPUs", " to {}")(lambda t, n: t.matrix(decode={"tp": n}))
past("`init`: bytes of a name", "at most {} bytes")(lambda t, n: t.run("init --engine mock --model", "a" * n))
past("Tag: bytes", "at most {} bytes")(lambda t, n: t.run(LOAD + " --tag", "a=" + "b" * (n - 2)))
past("Run alias: bytes", "at most {} bytes")(lambda t, n: t.run("db alias --run 1 --name", "a" * n))
past("CI rules: jobs", "more than {} jobs")(lambda t, n: t.rules({f"j{job}": {} for job in range(n)}))
past("CI rules: patterns of a list", "more than {} patterns")(lambda t, n: t.rules({"a": {"paths": ["a"] * n}}))
past("CI rules: bytes of a pattern", " to {} characters")(lambda t, n: t.rules({"a": {"paths": ["a" * n]}}))
past("Hardware file: bytes of a text", "to {} bytes")(lambda t, n: t.hardware({"a": {"name": "a" * n}}))
past("Hardware file: bytes of a key", "up to {} letters")(lambda t, n: t.hardware({"a" * n: {}}))
past("Hardware file: entries of a map or list", "more than {} entries")(lambda t, n: t.hardware({"a": [1] * n}))
past("Hardware file: values", "more than {} values")(
    lambda t, n: t.hardware({"a": [[[1] * 100] * 100] * (n // 10_000)})
)
past("Reply: one event", "over {}")(lambda t, n: t.reply(lambda call: call.end(token("x" * n))))
past("Reply: whole, or text that is kept", "{}")(
    lambda t, n: t.reply(lambda call: call.reply(200, {"a": "x" * (n - 9)}))
)
past("Metrics or model list: size", "over {}")(lambda t, n: t.metrics(b"#" * n))
past("Metrics: samples of a page", "unreadable lines")(lambda t, n: t.metrics("python_a 1\n" * n))
past("Metrics: a line", "unreadable lines")(lambda t, n: t.metrics("b 1\nc 1\n" + "a" * (n - 2) + " 1\n"))
past("Metrics: series of a page", "more than {} series")(lambda t, n: t.metrics("".join(f"a{i} 1\n" for i in range(n))))
past("Metrics: bytes of a series' name and labels", "very long labels")(lambda t, n: t.metrics("a" * n + " 1\n"))
past("Router: a request's body", " 413 ")(lambda t, n: ask(t.router(), CHAT, length=n))
past("Router: fields of a body", "more than {} fields")(lambda t, n: ask(t.router(), CHAT, dict.fromkeys(range(n))))
past("Router: items of a batch", "at most {} items")(lambda t, n: ask(t.router(split=True), CHAT, HELLO | {"n": n}))
past("Router: a worker's description", "at most {}")(lambda t, n: ask(t.router(), "/workers", b"{}".ljust(n)))
past("Mock: a request's body", " 413 ")(lambda t, n: ask(t.listen("mock"), CHAT, length=n))
past("Mock: choices of a request", " to {}")(lambda t, n: ask(t.listen("mock"), CHAT, HELLO | {"n": n}))
past("Mock: output tokens of a request", " to {}")(lambda t, n: ask(t.listen("mock"), CHAT, HELLO | {"max_tokens": n}))


@past("YAML: size with aliases expanded", "expanded the file passes the limit of {}")
def aliases(trial, n):
    return trial.run("matrix f", text=f"a: &a {'x' * 65536}\nb: [{'*a,' * (n // 65536)}]")


@past("Matrix: size when resolved", "resolved cases pass the limit of {}")
def resolved(trial, n):
    return trial.matrix(env={"common": {"A": "x" * 65536}}, sweep={"osl": list(range(1, n // 65536 + 2))})


@past("Worker: graph sizes of `auto`", "over the limit of {}")
def graph_sizes(trial, n):
    return trial.matrix(backend="atom", model_path="a/b", concurrency=(n + 1) // 2, decode={"cudagraph": "auto"})


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Gives a folder of n files. Links are far quicker to make than files, but a file has only so many."""
    folder, made = tmp_path_factory.mktemp("crowded"), 0
    handle = os.open(folder, os.O_RDONLY)

    def of(n):
        nonlocal made
        for number in range(made, n):
            if number % 1000 == 0:
                (folder / str(number)).touch()
            else:
                os.link(str(number - number % 1000), str(number), src_dir_fd=handle, dst_dir_fd=handle)
        made = max(made, n)
        return folder

    yield of
    os.close(handle)
    subprocess.run(["rm", "-r", folder], check=True)


past("Folder: entries", "limit of {} entries")(lambda t, n: t.run("ingest", t.fixture("crowded")(n)))
past("Bundle: files", "limit of {} files")(lambda t, n: t.run("telemetry digest", t.fixture("crowded")(n)))


@past("Trace or prompts: one entry", "entry is larger than the limit of {}")
def long_entry(trial, n):
    spaces = f"[print(end=' ' * min(1 << 20, left)) for left in range({n - 2}, 0, -1 << 20)]"
    command = [sys.executable, "-IS", "-c", f"print(end='{{'); {spaces}; print(end='}}')"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as source:
        return trial.run(LOAD + " --trace /dev/stdin", stdin=source.stdout, gibibytes=3)


@past("Tokenizer: highest id", "no id from 0 to {}")
def token_id(trial, n):
    model = {"type": "BPE", "vocab": {"a": n}, "merges": []}
    return trial.run(LOAD + " --isl 1 --osl 1 --tokenizer ./f", text=json.dumps({"model": model}))


@past("Tokenizer: steps of a sequence", "over {} members")
def tokenizer_steps(trial, n):
    tokenizer = {"model": {"type": "BPE", "vocab": {"a": 0}, "merges": []}}
    tokenizer["normalizer"] = {"type": "Sequence", "normalizers": [{"type": "NFC"}] * n}
    return trial.run(LOAD + " --isl 1 --osl 1 --tokenizer ./f", text=json.dumps(tokenizer))


@past("Tokenizer: times that its steps lengthen a text", "over {} times as long")
def tokenizer_growth(trial, n):
    tokenizer = {"model": {"type": "BPE", "vocab": {"a": 0}, "merges": []}}
    tokenizer["normalizer"] = {"type": "Replace", "pattern": {"Regex": "[ -~]"}, "content": "a" * n}
    return trial.run(LOAD + " --isl 1 --osl 1 --tokenizer ./f", text=json.dumps(tokenizer))


@past("Reply: headers", "header limit", overhead=200)
def reply_headers(trial, n):
    return trial.reply(lambda call: call.raw(STREAM_HEAD[:-2] + b"X: ".ljust(n, b"a") + b"\r\n\r\n0\r\n\r\n"))


@past("Reply: chunks beyond its cap", "had not ended")
def reply_chunks(trial, n):
    return trial.reply(lambda call: call.end(token() * (call.body["max_tokens"] + n)))


@past("Request: headers", " 431 ", overhead=200)
def request_headers(trial, n):
    return ask(trial.listen("mock"), "/", padding="X: ".ljust(n, "a") + "\r\n")


@past("Dashboard: a request's body", " 413 ")
def dashboard_body(trial, n):
    trial.wattmark.run("db", "migrate")
    return ask(trial.listen("serve"), "/", length=n)


@past("Router: ranks of a worker", "from 1 to {}")
def worker_ranks(trial, n):
    worker = trial.fixture("scripted_worker")(pages={"/server_info": {"dp_size": n}})
    return trial.run("mesh --port 0 --prometheus-port 0 --dp-aware --worker-urls", worker.url, timeout=60)


@past("Power log: GPUs", "limit of {} GPUs")
def log_gpus(trial, n):
    return trial.run("telemetry digest f", text="time,gpu,power\n" + "".join(f"1,{gpu},5\n" for gpu in range(n)))


@past("Power log: bytes of a GPU's name", '"skipped_rows": 1')
def gpu_name(trial, n):
    return trial.run("telemetry digest f --json", text=f"time,gpu,power\n1,0,5\n2,0,5\n2,{'g' * n},5\n")


@past("Power batch: rows", "more than {} rows")
def batch_rows(trial, n):
    return trial.run("power --batch f", text="hardware,gpu_w\n" + ",1\n" * n)


@past("Meter log: feeds", "more than {} feeds")
def meter_feeds(trial, n):
    return trial.run(METER, text="time,pdu,watts\n" + "".join(f"1774432800,p{feed},5\n" for feed in range(n)))


@past("Results: nesting of folders", "deeper than {} levels")
def nested_folders(trial, n):
    (trial.folder / "top").joinpath(*"d" * n).mkdir(parents=True)
    return trial.run("ingest top")


@past("Zip: members", "more than {} members")
def zip_members(trial, n):
    with zipfile.ZipFile(trial.folder / "f", "w") as archive:
        for number in range(n):
            archive.mkdir(str(number))
    return trial.run("ingest f")


@past("Zip: size when unpacked", "past the limit of {}")
def zip_size(trial, n):
    """It only says so. test_ingest_faults.py has one that says less than it holds."""
    with zipfile.ZipFile(trial.folder / "f", "w", zipfile.ZIP_DEFLATED) as archive:
        member = zipfile.ZipInfo("a")
        member.file_size, member.compress_size, member.CRC, member.header_offset = n, 0, 0, 0
        archive.fp.write(member.FileHeader())
        archive.start_dir = archive.fp.tell()
        archive.filelist.append(member)
    return trial.run("ingest f")


@past("Zip: nesting", "deeper than {} levels")
def nested_zips(trial, n):
    content = b""
    for level in range(n):
        with zipfile.ZipFile(trial.folder / "f", "w") as archive:
            archive.writestr("inner.zip" if level else "empty", content)
        content = (trial.folder / "f").read_bytes()
    return trial.run("ingest f")


@past("Planning: caps on TTFT", "give 1 to {}")
def first_token_caps(trial, n):
    trial.fixture("ingest").files({"a.json": row()})
    return trial.run("plan first-token --caps", ",".join(map(str, range(1, n + 1))))


@past("Published site: one file", "above {}")
def site_file(trial, n):
    trial.fixture("ingest").files({"a.json": row()}, "--run", 1)
    trial.fixture("git")
    trial.sparse(n, "site/index.html")
    return trial.run("ci publish --dry-run --run 1 --site site")


@past("GitHub: an API page", "larger than {}")
def api_page(trial, n):
    return trial.backfill(RUN, lambda _: [(200, {"Content-Length": n}, b"")])


@past("GitHub: an artifact", "larger than {}")
def artifact_size(trial, n):
    return trial.backfill("/blob/{}", lambda _: [(200, {"Content-Length": n}, b"")])


@past("GitHub: redirects", "redirects do not end")
def redirects(trial, n):
    return trial.backfill(RUN, lambda url: [answer(301, Location=url)] * n)


@past("GitHub: pages of a list", "pages do not end")
def list_pages(trial, n):
    def pages(url):
        return [answer(200, {"artifacts": []}, link=f'<{url}?turn={turn}>; rel="next"') for turn in range(n - 1)]

    return trial.backfill(RUN + "/artifacts", pages)


def spellings(limit):
    sizes = [f"{limit // size} {unit}" for unit, size in UNITS.items() if unit and limit % size == 0]
    return "|".join([str(limit), f"{limit:,}", *sizes])


def test_each_row_has_a_case_and_each_case_a_row():
    assert sorted(DOCUMENTED) == sorted(CASES)


@pytest.mark.parametrize("name", CASES)
def test_one_past_the_limit_is_refused(wattmark, request, name):
    (words, attempt, overhead), limit, trial = CASES[name], DOCUMENTED[name], Trial(wattmark, request)
    pattern = re.escape(words).replace(r"\{\}", rf"(?<![\d,])({spellings(limit)})(?!,?\d)")
    if "{}" not in words:
        assert words not in attempt(trial, limit - overhead)
    said = attempt(trial, limit + 1)
    assert re.search(pattern, said), said[:2000]
    assert trial.statuses <= (
        {0, 1} if name.startswith(("Reply", "Metrics", "GitHub", "Power log: bytes", "Router: ranks")) else {2}
    )
