"""One fresh router on a core of its own. The workers and the client share another."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from uuid import uuid4

from speed.measure import AMBIENT, mock_stats
from speed.processes import descendants, end_all_but, on_core, start_adopted

from mesh_speed.routers import COMMANDS, DIRECT, Setup, Tools
from mesh_speed.scenarios import SCENARIOS, Scenario

CHAT = "/v1/chat/completions"
SMALL_BODY = json.dumps(
    {"model": "mock", "messages": [{"role": "user", "content": "Hello, my world."}], "max_tokens": 1}
)
WRK_SCRIPT = f"""
wrk.method, wrk.body, wrk.headers["Content-Type"] = "POST", '{SMALL_BODY}', "application/json"
function done(summary)
  local e = summary.errors
  local errors = e.connect + e.read + e.write + e.status + e.timeout
  print(string.format("%d %d %d", summary.requests, summary.duration, errors))
end
"""


class Unusable(Exception):
    """The run gives no figures."""


@dataclass(frozen=True)
class Bench:
    tools: Tools
    router_core: int
    load_core: int
    trace: Path | None


@dataclass(frozen=True)
class Run:
    scenario: str
    router: str
    problem: str | None = None
    figures: dict[str, float] = field(default_factory=dict)


def two_free_ports() -> tuple[int, int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def cpu_s(pid: int) -> float:
    """User and system time of all its threads, from the process's own clock, which is finer than /proc."""
    return time.clock_gettime(~pid << 3 | 2)


def peak_resident_mb(pid: int) -> float:
    """Not the proportional size: ours would share its code with the workers and the client, and the peers cannot."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6


def wait_until_all_serve(url: str, workers: list[str]) -> None:
    """A router may answer before it knows every worker. Requests overlap, or the least loaded would get them all."""
    deadline = time.monotonic() + 20
    while not all(mock_stats(worker)["requests"] for worker in workers):
        if time.monotonic() > deadline:
            raise Unusable("did not reach every worker within 20 s")
        with suppress(OSError, HTTPException), ExitStack() as stack:
            address = url.removeprefix("http://")
            connections = [stack.enter_context(closing(HTTPConnection(address, timeout=10))) for _ in range(8)]
            for connection in connections:
                body = {"model": "mock", "messages": [{"role": "user", "content": uuid4().hex}], "max_tokens": 10}
                connection.request("POST", CHAT, json.dumps(body), {"Content-Type": "application/json"})
            for connection in connections:
                connection.getresponse().read()
        time.sleep(0.02)


def run_client(bench: Bench, command: list[object], folder: Path, env: dict[str, str]) -> str:
    with (folder / "client.log").open("w") as log:
        try:
            words = on_core(bench.load_core, command)
            return subprocess.run(
                words, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True, timeout=300, check=False
            ).stdout
        except subprocess.TimeoutExpired as error:
            raise Unusable("its client did not end within 300 s") from error


def run_wrk(bench: Bench, url: str, folder: Path, env: dict[str, str]) -> dict[str, float]:
    (folder / "post.lua").write_text(WRK_SCRIPT)
    output = run_client(bench, ["wrk", "-t1", "-c64", "-d3s", "-s", "post.lua", url + CHAT], folder, env)
    if not (summary := re.search(r"^(\d+) (\d+) (\d+)$", output, re.MULTILINE)):
        raise Unusable("wrk gave no summary")
    requests, duration_us, errors = map(int, summary.groups())
    if errors or not requests:
        raise Unusable(f"failed {errors} requests and completed {requests}")
    return {"requests": requests, "requests_per_s": requests / duration_us * 1e6}


def run_load(bench: Bench, flags: list[object], url: str, folder: Path, env: dict[str, str]) -> dict[str, float]:
    fixed = ["--url", url, "--model", "mock", "--seed", 1, "--no-calibrate", "--no-server-metrics", "--json"]
    output = run_client(bench, [bench.tools.wattmark, "load", *fixed, *flags], folder, env)
    for store in folder.glob("wattmark.db*"):
        store.unlink()
    if not output:
        raise Unusable("wattmark load gave no result")
    (folder / "load.json").write_text(output)
    result = json.loads(output)
    counts = result["requests"]
    if counts["completed"] != counts["sent"]:
        raise Unusable(f"completed {counts['completed']} of {counts['sent']} requests")
    figures = {"requests": counts["completed"], "requests_per_s": counts["completed"] / result["duration_s"]}
    for name in ("e2e", "ttft", "itl"):
        if spread := result[f"{name}_ms"]:
            figures |= {f"{name}_{rank}_ms": spread[rank] for rank in ("p50", "p99")}
    return figures


def start_workers(bench: Bench, scenario: Scenario, folder: Path, env: dict[str, str]) -> list[str]:
    folder.mkdir()
    flags = ["--port", 0, "--workers", scenario.workers, *scenario.worker_flags.split()]
    start_adopted(on_core(bench.load_core, [bench.tools.wattmark, "mock", *flags]), folder, env)
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        time.sleep(0.02)
        with suppress(FileNotFoundError):
            if len(urls := re.findall(r"(http://\S+)\n", (folder / "stdout").read_text())) == scenario.workers:
                return urls
    raise Unusable("its workers did not start")


def figures_of(bench: Bench, name: str, router: str, folder: Path) -> dict[str, float]:
    scenario = SCENARIOS[name]
    env = {key: value for key, value in os.environ.items() if not key.upper().endswith(AMBIENT)}
    workers = start_workers(bench, scenario, folder / "workers", env)
    url, pid = workers[0], None
    if router != DIRECT:
        setup = Setup(bench.tools, folder, *two_free_ports(), workers, scenario.policy, scenario.disaggregated)
        pid = start_adopted(on_core(bench.router_core, COMMANDS[router](setup)), folder, env)
        url = f"http://127.0.0.1:{setup.port}"
        wait_until_all_serve(url, workers)

    before_s = None if pid is None else cpu_s(pid)
    if scenario.load_flags is None:
        figures = run_wrk(bench, url, folder, env)
    else:
        trace = ["--trace", bench.trace] if name == "trace" else []
        figures = run_load(bench, [*scenario.load_flags.split(), *trace], url, folder, env)
    if pid is not None and before_s is not None:
        spent_s = cpu_s(pid) - before_s
        figures |= {"cpu_s": spent_s, "requests_per_cpu_s": figures["requests"] / spent_s}
        figures["peak_memory_mb"] = peak_resident_mb(pid)
    if name == "trace":
        stats = [mock_stats(worker) for worker in workers]
        hits, queries = (sum(each[f"cache_{kind}_tokens"] for each in stats) for kind in ("hit", "query"))
        figures["hit_percent"] = 100 * hits / queries
    return figures


def measure(bench: Bench, name: str, router: str, folder: Path) -> Run:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    others = descendants()
    try:
        return Run(name, router, figures=figures_of(bench, name, router, folder))
    except (Unusable, OSError) as error:
        return Run(name, router, problem=str(error))
    finally:
        end_all_but(others)
