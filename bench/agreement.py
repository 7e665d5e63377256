#!/usr/bin/env python3
"""Gives AIPerf and wattmark the same command line, in turns, against one llama-server, and compares their exports.

A figure agrees if the tools' means differ by no more than one tool's runs differ among themselves, or by 1%.
scripts/demo installs llama.cpp and the model, and bench/run installs AIPerf. The exit status is 1 on any disagreement.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wattmark"
CONCURRENCY = 2
FIGURES = [
    ("input_sequence_length", "avg"),
    ("output_sequence_length", "avg"),
    ("time_to_first_token", "avg"),
    ("inter_token_latency", "avg"),
    ("inter_chunk_latency", "p50"),
    ("request_latency", "avg"),
    ("output_token_throughput", "avg"),
    ("effective_concurrency", "avg"),
    ("tokens_in_flight", "avg"),
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    llama_server = shutil.which("llama-server") or CACHE / "llama/bin/llama-server"
    parser.add_argument("--wattmark", type=Path, default=os.environ.get("WATTMARK", ROOT / "build/release/wattmark"))
    parser.add_argument("--aiperf", type=Path, default=CACHE / "venv-aiperf/bin/aiperf")
    parser.add_argument("--llama-server", type=Path, default=llama_server)
    parser.add_argument("--gguf", type=Path, default=CACHE / "models/SmolLM2-135M-Instruct-Q8_0.gguf")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="hub name or absolute path")
    parser.add_argument("--rounds", type=int, default=3, choices=range(2, 100), metavar="N", help="runs of each tool")
    parser.add_argument("--requests", type=int, default=12, help="in each run")
    arguments = parser.parse_args()
    for name in ("wattmark", "aiperf", "llama_server", "gguf"):
        if not getattr(arguments, name).is_file():
            parser.error(f"{getattr(arguments, name)} is missing; name it with --{name.replace('_', '-')}")
    return arguments


def is_healthy(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@contextmanager
def llama_server(arguments: argparse.Namespace, log: Path) -> Iterator[str]:
    """Serves on a core of its own, so that a busy client cannot slow it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        port = holder.getsockname()[1]
    *client_cores, server_core = sorted(os.sched_getaffinity(0))
    command = ["taskset", "-c", server_core, arguments.llama_server, "--model", arguments.gguf, "--threads", 1]
    command += ["--host", "127.0.0.1", "--port", port, "--parallel", CONCURRENCY, "--ctx-size", 2048, "--cache-ram", 0]
    with log.open("w") as output, subprocess.Popen(list(map(str, command)), stdout=output, stderr=output) as server:
        try:
            os.sched_setaffinity(0, client_cores or [server_core])
            deadline = time.monotonic() + 120
            while not is_healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"llama-server did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.1)
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


def profile(program: Path, url: str, arguments: argparse.Namespace, folder: Path) -> list[float]:
    flags = f"""--model model --url {url} --streaming --isl 64 --osl 32 --concurrency {CONCURRENCY}
        --request-count {arguments.requests} --warmup-request-count {CONCURRENCY} --use-server-token-count
        --extra-inputs ignore_eos:true cache_prompt:false temperature:0 --artifact-dir .
        --ui none --workers-max 1 --no-gpu-telemetry --no-server-metrics"""
    folder.mkdir()
    command = [str(program.absolute()), "profile", *flags.split(), "--tokenizer", arguments.tokenizer]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900, check=False)
    if done.returncode != 0:
        sys.exit(f"{program.name} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    summary = json.loads((folder / "profile_export_aiperf.json").read_text())
    return [summary[tag][stat] for tag, stat in FIGURES]


def agrees(theirs: list[float], ours: list[float]) -> bool:
    spread = max(max(theirs) - min(theirs), max(ours) - min(ours), mean(theirs) / 100)
    return abs(mean(ours) - mean(theirs)) <= spread


def with_range(runs: list[float]) -> str:
    return f"{mean(runs):.2f} ({min(runs):.2f} to {max(runs):.2f})"


def main() -> int:
    arguments = parse_arguments()
    runs: dict[str, list[list[float]]] = {"aiperf": [], "wattmark": []}
    with tempfile.TemporaryDirectory() as scratch, llama_server(arguments, Path(scratch, "server.log")) as url:
        for number in range(1, arguments.rounds + 1):
            for tool, figures in runs.items():
                print(f"Round {number} of {arguments.rounds}: {tool}", file=sys.stderr)
                figures.append(profile(getattr(arguments, tool), url, arguments, Path(scratch, f"{tool}{number}")))

    print("| Figure | AIPerf | wattmark | Difference | Agrees |\n|-|-|-|-|-|")
    verdicts = []
    for index, (tag, stat) in enumerate(FIGURES):
        theirs, ours = ([run[index] for run in figures] for figures in runs.values())
        verdicts.append(agrees(theirs, ours))
        cells = [f"`{tag}` {stat}", with_range(theirs), with_range(ours), f"{mean(ours) / mean(theirs) - 1:+.1%}"]
        print(f"| {' | '.join(cells)} | {'yes' if verdicts[-1] else 'NO'} |")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
