#!/usr/bin/env python3
"""Measures each reader on a generated input of the usual size, and on one of ten times that.

Figures are of the whole process: CPU time and peak resident memory, the least of several turns. Growth is taken
after subtracting what the smallest input costs. The exit status is 1 if time or memory grows more than 15 times.
"""

import argparse
import base64
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_GROWTH = 15
# Differences below these are noise, and would make any ratio.
LEAST_CPU_S, LEAST_MEMORY_MB = 0.02, 2.0
START = 1_780_000_000
LOAD = "load --url URL --model m --concurrency 1 --request-count 1 --no-calibrate --no-server-metrics"


def write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(line + "\n" for line in lines)


def write_rows(path: Path, rows: Iterable[object]) -> None:
    write(path, map(json.dumps, rows))


def result_row(number: int) -> dict[str, object]:
    names = {"hw": "h200", "infmax_model_prefix": f"m{number // 100}", "framework": "vllm", "precision": "fp8"}
    figures = {"tput_per_gpu": 900.0, "output_tput_per_gpu": 200.0, "median_tpot": 0.02, "median_ttft": 0.1}
    return {**names, **figures, "tp": 4, "isl": 1024, "osl": 256, "conc": number % 100 + 1}


def log_lines(rows: int) -> Iterable[str]:
    yield "timestamp, index, power.draw [W], temperature.gpu"
    for row in range(rows):
        yield f"{START + row // 8}.5, {row % 8}, {300 + row * 7919 % 40000 / 100} W, {40 + row % 37}"


def matrix(path: Path, cases: int) -> None:
    head = ["defaults: {backend: vllm, model_path: a/b, isl: 1024, osl: 256}", "models:", " m:", "  suites:", "   s:"]
    write(path, head + [f"   - {{name: c{n}, concurrency: [1, 8, 64], decode: {{tp: 4}}}}" for n in range(cases)])


def matrix_with_keys(path: Path, cases: int) -> None:
    case = {"backend": "vllm", "model_path": "a/b", "isl": 8, "osl": 8, "concurrency": 1}
    suite = [{"name": f"c{n}", **case, "env": {"common": {"HF_TOKEN": f"key-of-{n}"}}} for n in range(cases)]
    write_rows(path, [{"models": {"m": {"suites": {"s": suite}}}}])


def mooncake(path: Path, rows: int) -> None:
    lengths = {"input_length": 4096, "output_length": 1}
    write_rows(path, ({"timestamp": n, **lengths, "hash_ids": [0, *range(7 * n + 1, 7 * n + 8)]} for n in range(rows)))


def one_session(path: Path, turns: int) -> None:
    write_rows(path, ({"session_id": "s", "input_length": 8, "output_length": 1} for _ in range(turns)))


def weka(path: Path, requests: int) -> None:
    """Every request overlaps the next, so that each has to be placed among parallel chains."""
    call = {"type": "n", "in": 192, "out": 1, "api_time": 1.5}
    calls = [{"t": n, **call, "hash_ids": [1, 2 + n % 2, 4 + n]} for n in range(requests)]
    write_rows(path, [{"block_size": 64, "requests": calls}])


def prompts(path: Path, rows: int) -> None:
    write_rows(path, ({"text": f"Question {n}: " + "why is that so? " * 60, "output_length": 1} for n in range(rows)))


def sharegpt(path: Path, chats: int) -> None:
    turns = [{"from": "human", "value": "why is that so? " * 20}, {"from": "gpt", "value": "because"}] * 3
    write(path, [json.dumps([{"id": n, "conversations": turns} for n in range(chats)], indent=1)])


def tokenizer(path: Path, tokens: int) -> None:
    words = (bytes(word) for length in (2, 3, 4) for word in itertools.product(range(97, 123), repeat=length))
    spaced = (word for plain in words for word in (plain, b" " + plain))
    first = [bytes([byte]) for byte in range(256)] + [b" " + bytes([byte]) for byte in range(97, 123)]
    vocabulary = first + list(itertools.islice(spaced, tokens))
    write(path, (f"{base64.b64encode(word).decode()} {rank}" for rank, word in enumerate(vocabulary)))


def questions(path: Path, rows: int) -> None:
    write_rows(path, ({"question": f"{n} " + "and one more " * 20, "answer": "so\n#### 7"} for n in range(rows)))


def accuracy_catalog(path: Path, models: int) -> None:
    entry = {"model_path": "a/b", "env_vars": "", "runner": "r", "test_level": "pr", "accuracy_threshold": 0.9}
    write(path, [json.dumps([{"model_name": f"m{n}", **entry} for n in range(models)], indent=1)])


def hardware(path: Path, machines: int) -> None:
    write(path, ["hardware:", *(f"  x{n}: {{name: X, vendor: NVIDIA, tdp_w: 700}}" for n in range(machines))])


def meter(path: Path, rows: int) -> None:
    write(path, ["time,pdu,watts", *(f"{START + n // 2},pdu-{n % 2},{4000 + n % 97}" for n in range(rows + 4))])


def history(path: Path, runs: int) -> None:
    figures = {"throughput (tok/s)": 100, "Total Tput (tok/s)": 500, "TPOT (ms)": 20, "_gpu_count": 8}
    benches = [
        {"name": f"ATOM::Model 1024/256 c={level} {name}", "value": value, "unit": "", "extra": "GPU: MI355X"}
        for level in range(1, 11)
        for name, value in figures.items()
    ]
    entries = [{"commit": {"id": f"{n:040x}"}, "date": (START + n) * 1000, "benches": benches} for n in range(runs)]
    write(path, ["window.BENCHMARK_DATA = " + json.dumps({"entries": {"Benchmark": entries}})])


def artifacts(path: Path, jobs: int) -> None:
    for job in range(jobs):
        write_rows(path / f"run_1/bmk_c{job}/agg.json", [result_row(job)])
        write(path / f"run_1/gpu_metrics_c{job}/gpu_metrics.csv", log_lines(32))


def runs(path: Path, count: int) -> None:
    for run in range(count):
        write_rows(path / f"run_{run + 1}/bmk_a/agg.json", [result_row(run)])


def aiperf_tables(path: Path, files: int) -> None:
    for n in range(files):
        table = ["Metric,avg", f"Request Latency (ms),{n + 1}", "Request Count,4", "Output Token Throughput,80"]
        write(path / f"c{n}_aiperf.csv", table)


def aiperf_records(path: Path, records: int) -> None:
    metrics = {"request_latency": {"value": 500, "unit": "ms"}, "output_sequence_length": {"value": 10}}
    stamps = ({"request_start_ns": (START + n) * 10**9, "benchmark_phase": "profiling"} for n in range(records))
    write_rows(path, ({"metadata": stamp, "metrics": metrics} for stamp in stamps))


def zipped(path: Path, members: int) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member in range(members):
            archive.writestr(f"run_1/bmk_c{member}/agg.json", json.dumps(result_row(member)))


def changed_paths(path: Path, paths: int) -> None:
    write(path.with_name("event"), ['{"ref": "refs/heads/main"}'])
    jobs = (f"  j{n}: {{paths: ['src/part{n}/**', '**/*.yaml'], paths_ignore: ['**/*.txt']}}" for n in range(20))
    write(path.with_name("rules"), ["jobs:", *jobs])
    write(path, (f"docs/part{n % 50}/page{n}.md" for n in range(paths)))


@dataclass(frozen=True)
class Reader:
    name: str
    unit: str
    usual: int
    make: Callable[[Path, int], None]
    command: str  # It reads the file or folder named f. URL stands for a mock.


READERS = [
    Reader("Matrix", "cases", 500, matrix, "matrix f"),
    Reader("Matrix with a key in each case", "cases", 500, matrix_with_keys, "matrix f"),
    Reader("Mooncake trace", "rows", 12_000, mooncake, LOAD + " --trace f"),
    Reader("Trace of one session", "turns", 5_000, one_session, LOAD + " --trace f"),
    Reader("Weka trace", "requests", 2_000, weka, LOAD + " --trace f --start-max-ratio 0"),
    Reader("Prompts", "rows", 5_000, prompts, LOAD + " --trace f"),
    Reader("ShareGPT", "chats", 2_000, sharegpt, LOAD + " --trace f"),
    Reader("Tokenizer", "tokens", 50_000, tokenizer, LOAD + " --isl 8 --osl 1 --tokenizer ./f"),
    Reader("GSM8K", "questions", 1_319, questions, "eval gsm8k --url URL --fewshot 0 --limit 1 --data f"),
    Reader("Accuracy catalog", "models", 100, accuracy_catalog, "eval catalog f"),
    Reader("Hardware file", "machines", 15, hardware, "power --print hardware --hardware-file f"),
    Reader("Power log", "rows", 100_000, lambda path, n: write(path, log_lines(n + 8)), "telemetry digest f"),
    Reader("Power log, stored", "rows", 100_000, lambda path, n: write(path, log_lines(n + 8)), "ingest f"),
    Reader(
        "Power batch", "rows", 500, lambda p, n: write(p, ["hardware,gpu_w", *["b200,5600"] * n]), "power --batch f"
    ),
    Reader("Meter log", "rows", 20_000, meter, "power --hardware b200 --gpu-w 5600 --meter f"),
    Reader("Result rows", "rows", 300, lambda path, n: write_rows(path, map(result_row, range(n))), "ingest f"),
    Reader("CI history", "runs", 30, history, "ingest f"),
    Reader("Artifacts of one run", "jobs", 100, artifacts, "ingest f"),
    Reader("Folder of runs", "runs", 100, runs, "ingest f"),
    Reader("Folder of AIPerf tables", "files", 100, aiperf_tables, "ingest f"),
    Reader("AIPerf records", "requests", 5_000, aiperf_records, "ingest f"),
    Reader("Zip", "members", 200, zipped, "ingest f"),
    Reader(
        "Changed paths",
        "paths",
        3_000,
        changed_paths,
        "ci select --rules rules --event event --event-name push --paths f",
    ),
]


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    memory_mb: float


def cost_of(command: list[str], folder: Path) -> Cost:
    for stale in folder.glob("wattmark.db*"):
        stale.unlink()
    # Through GNU time, since a child of this process would start with its peak memory.
    timed = ["time", "--quiet", "--format=%M", "--output=peak", *command]
    with (folder / "errors").open("w") as errors:
        child = subprocess.Popen(timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    # One request is often too few for a valid point.
    if child.returncode not in ((0, 1) if "load" in command else (0,)):
        sys.exit(f"{' '.join(command)} failed:\n{(folder / 'errors').read_text()[:2000]}")
    return Cost(usage.ru_utime + usage.ru_stime, int((folder / "peak").read_text()) * 1024 / 1e6)


def measure(reader: Reader, size: int, command: list[str], turns: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        reader.make(Path(name, "f"), size)
        costs = [cost_of(command, Path(name)) for _ in range(turns)]
    return Cost(min(cost.cpu_s for cost in costs), min(cost.memory_mb for cost in costs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("readers", nargs="*", help="only those whose name has one of these words")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the usual sizes")
    options = parser.parse_args()
    program = str(Path(os.environ.get("WATTMARK", ROOT / "build/release/wattmark")).resolve())
    if not shutil.which("time"):
        sys.exit("this needs GNU time (Debian's package `time`)")

    print("| Reader | Usual size | CPU, ms | At 10 times | Growth | Memory, MB | At 10 times | Growth |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    held = True
    mock_command = [program, "mock", "--port", "0", "--ttft-ms", "0", "--itl-ms", "0"]
    with subprocess.Popen(mock_command, stdout=subprocess.PIPE, text=True) as mock:
        try:
            assert mock.stdout is not None
            url = mock.stdout.readline().split()[-1]
            for reader in READERS:
                if options.readers and not any(word.lower() in reader.name.lower() for word in options.readers):
                    continue
                command = [program, *reader.command.replace("URL", url).split()]
                size = max(1, round(reader.usual * options.scale))
                least, usual, large = (measure(reader, n, command, options.turns) for n in (1, size, 10 * size))
                time = (large.cpu_s - least.cpu_s) / max(usual.cpu_s - least.cpu_s, LEAST_CPU_S)
                memory = (large.memory_mb - least.memory_mb) / max(usual.memory_mb - least.memory_mb, LEAST_MEMORY_MB)
                held = held and max(time, memory) <= MOST_GROWTH
                print(
                    f"| {reader.name} | {size:,} {reader.unit} | {usual.cpu_s * 1e3:,.0f} | {large.cpu_s * 1e3:,.0f}"
                    f" | {max(time, 0):.1f} | {usual.memory_mb:.0f} | {large.memory_mb:.0f} | {max(memory, 0):.1f} |",
                    flush=True,
                )
        finally:
            mock.terminate()
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main())
