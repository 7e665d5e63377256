"""One client against one fresh mock, each on a core of its own."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from speed.clients import CLIENTS, Job, Report, Tools, flags
from speed.processes import Usage, on_core, run_counted
from speed.scenarios import Scenario

# Endings of the variables that a client must not see. Without bytecode, a peer would compile itself at each start.
AMBIENT = ("_PROXY", "_API_KEY", "PYTHONDONTWRITEBYTECODE", "PYTHONPATH")


@dataclass(frozen=True)
class Cores:
    mock: int
    client: int


@dataclass(frozen=True)
class Run:
    """A run with a `problem` has no figures."""

    scenario: str
    client: str
    problem: str | None = None
    figures: dict[str, float] = field(default_factory=dict)
    invalid_because: list[str] = field(default_factory=list)


def mock_cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def started_mock(binary: Path, load: Scenario, core: int) -> Iterator[tuple[str, int]]:
    """Gives its URL and its process id."""
    command = on_core(core, [binary, "mock", *flags(port=0, ttft_ms=load.ttft_ms, itl_ms=load.gap_ms)])
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as mock:
        try:
            line = mock.stdout.readline() if mock.stdout else ""
            if "http://" not in line:
                raise SystemExit(f"error: {binary} mock did not start")
            yield line.split()[-1].rstrip("/"), mock.pid
        finally:
            mock.kill()


def mock_stats(url: str) -> Any:
    connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request("GET", "/stats")
    stats = json.load(connection.getresponse())
    connection.close()
    return stats


def checked_report(client: str, job: Job, usage: Usage, stats: Any) -> Report | str:
    """The client's report, or why the run does not count."""
    load = job.scenario
    if usage.status is None:
        return f"timed out after {load.timeout_s:g} s"
    if usage.status not in CLIENTS[client].statuses:
        return f"exited with status {usage.status}"
    try:
        report = CLIENTS[client].report(job.folder)
    except (OSError, ValueError, LookupError) as error:
        return f"left no usable report ({type(error).__name__}: {error})"
    if client != "wrk" and report.completed != load.requests:  # wrk runs for a time, not a count.
        return f"completed {report.completed} of {load.requests} requests"
    if load.stream and stats["chunks"] < load.requests * load.output_tokens:
        return f"was sent only {stats['chunks']} of {load.requests * load.output_tokens} chunks"
    return report


def measure(name: str, load: Scenario, client: str, *, tools: Tools, cores: Cores, folder: Path) -> Run:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    env = {name: value for name, value in os.environ.items() if not name.upper().endswith(AMBIENT)}
    with started_mock(tools.wattmark, load, cores.mock) as (url, mock_pid):
        job = Job(load, url, folder, tools)
        usage = run_counted(
            CLIENTS[client].command(job),
            core=cores.client,
            folder=folder,
            env=env | CLIENTS[client].env,
            timeout_s=load.timeout_s,
            sample_memory=load.sample_memory,
        )
        stats, mock_s = mock_stats(url), mock_cpu_s(mock_pid)
    for store in folder.glob("run.db*"):
        store.unlink()

    report = checked_report(client, job, usage, stats)
    if isinstance(report, str):
        return Run(name, client, problem=report)
    figures = asdict(report) | {
        "cpu_s": usage.cpu_s,
        "wall_s": usage.wall_s,
        "peak_memory_mb": usage.peak_memory_mb,
        "first_request_s": stats["first_request_unix_s"] - usage.started_unix_s,
        "chunks": stats["chunks"],
        "peak_open_requests": stats["peak_open_requests"],
        "mock_cpu_s": mock_s,
    }
    numbers = {key: value for key, value in figures.items() if isinstance(value, int | float)}
    return Run(name, client, figures=numbers, invalid_because=report.invalid_because)
