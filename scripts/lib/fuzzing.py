"""Fuzzes each target for some CPU time, then prints a table of all runs so far, and what they found.

Inputs that reach new code are kept, so a later run goes on from them. The exit status is 1 if anything was found.
"""

import argparse
import codecs
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Event

ROOT = Path(__file__).resolve().parents[2]
CORPORA = ROOT / "tests/fuzz/corpus"
TICKS_PER_S = os.sysconf("SC_CLK_TCK")
ESCAPES = {ord("\\"): "\\\\", ord("\n"): "\\n", ord("\r"): "\\r", ord("\t"): "\\t"}


@dataclass(frozen=True)
class Run:
    wall_s: float
    cpu_s: float
    executions: int
    edges: int


def corpus_line(data: bytes) -> str:
    line = "".join(ESCAPES.get(byte) or (chr(byte) if 32 <= byte < 127 else f"\\x{byte:02x}") for byte in data)
    return re.sub("^#| $", lambda edge: f"\\x{ord(edge[0]):02x}", line)


def corpus_inputs(target: str) -> list[bytes]:
    lines = (CORPORA / f"{target}.txt").read_bytes().split(b"\n")
    return [codecs.decode(line, "unicode_escape").encode("latin-1") for line in lines if line[:1] not in (b"", b"#")]


def runs_in(folder: Path) -> list[Run]:
    ledger = folder / "runs.jsonl"
    return [Run(**json.loads(line)) for line in ledger.read_text().splitlines()] if ledger.exists() else []


def finds_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("finds/*") if not path.suffix)


def prepare(folder: Path) -> None:
    """Earlier finds are tried again first, and come back if they still fail."""
    for name in ("corpus", "finds"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for data in corpus_inputs(folder.name) + [path.read_bytes() for path in finds_in(folder)]:
        (folder / "corpus" / hashlib.sha1(data).hexdigest()).write_bytes(data)
    for path in folder.glob("finds/*"):
        path.unlink()


def cpu_s_of(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / TICKS_PER_S


def fuzz(folder: Path, arguments: argparse.Namespace, stop: Event) -> bool:
    """False if libFuzzer ended by itself, which it does only at a fault."""
    cpu_left_s = arguments.seconds - (sum(run.cpu_s for run in runs_in(folder)) if arguments.in_all else 0)
    if cpu_left_s <= 0 or stop.is_set():
        return True
    prepare(folder)
    print(f"Fuzzing {folder.name} for {cpu_left_s:.0f} s; its log is {folder / 'log'}", file=sys.stderr)
    command = [arguments.fuzzer, "corpus", "-artifact_prefix=finds/", "-max_len=4096", "-print_final_stats=1"]
    command += ["-print_funcs=0", f"-timeout={arguments.timeout}", f"-report_slow_units={arguments.timeout}"]
    env = os.environ | {"WATTMARK_FUZZ_TARGET": folder.name, "WATTMARK_FUZZ_FINDS": "finds"}
    env.setdefault("ASAN_OPTIONS", "malloc_context_size=0:quarantine_size_mb=16")  # Both cost much time.
    env.setdefault("UBSAN_OPTIONS", "print_stacktrace=1")
    started, cpu_s = time.monotonic(), 0.0
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, env=env, stderr=log) as fuzzer:
        while fuzzer.poll() is None and cpu_s < cpu_left_s and not stop.wait(0.5):
            cpu_s = cpu_s_of(fuzzer.pid)
        lasted = stop.is_set() or fuzzer.poll() is None
        fuzzer.terminate()
    printed = (folder / "log").read_text(errors="replace")
    executions = re.findall(r"^(?:#|stat::number_of_executed_units: )(\d+)", printed, re.MULTILINE)
    edges = re.findall(r" cov: (\d+)", printed)
    run = Run(time.monotonic() - started, cpu_s, max(map(int, executions), default=0), max(map(int, edges), default=0))
    with (folder / "runs.jsonl").open("a") as ledger:
        print(json.dumps(asdict(run)), file=ledger)
    return lasted


def print_results(folders: list[Path]) -> None:
    print("| Target | Wall s | CPU s | Executions | Edges covered | Finds |\n|-|-|-|-|-|-|")
    for folder in folders:
        if runs := runs_in(folder):
            wall_s, cpu_s = sum(run.wall_s for run in runs), sum(run.cpu_s for run in runs)
            figures = [wall_s, cpu_s, sum(run.executions for run in runs), runs[-1].edges, len(finds_in(folder))]
            print(f"| `{folder.name}` | {' | '.join(f'{figure:,.0f}' for figure in figures)} |")
    for folder in folders:
        for find in finds_in(folder):
            why = find.with_suffix(".why")
            print(f"\n{find}: {why.read_text(errors='replace') if why.exists() else f'see {folder}/log'}")
            print(f"  as a line of {folder.name}.txt: {corpus_line(find.read_bytes())}")


def parse_arguments() -> argparse.Namespace:
    names = sorted(path.stem for path in CORPORA.glob("*.txt"))
    parser = argparse.ArgumentParser("scripts/fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"by default all: {', '.join(names)}")
    parser.add_argument("--seconds", type=float, default=600, help="CPU time for each target; default 600")
    parser.add_argument("--in-all", action="store_true", help="count the earlier runs towards that")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="targets at once")
    parser.add_argument("--timeout", type=int, default=20, help="wall seconds that one input may take; default 20")
    parser.add_argument("--work", type=Path, default=ROOT / "build/fuzz/work", help="for inputs, logs and finds")
    parser.add_argument("--table", action="store_true", help="only print the results so far")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets).difference(names):
        parser.error(f"there is no target '{min(unknown)}'; the targets are {', '.join(names)}")
    arguments.targets = list(dict.fromkeys(arguments.targets or names))
    arguments.fuzzer = Path(os.environ.get("WATTMARK_FUZZER") or ROOT / "build/fuzz/fuzzer").absolute()
    if not arguments.table and not arguments.fuzzer.is_file():
        parser.error(f"{arguments.fuzzer} is missing")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    folders = [arguments.work.absolute() / target for target in arguments.targets]
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with ThreadPoolExecutor(max(arguments.jobs, 1)) as pool:
        lasted = {} if arguments.table else {it: pool.submit(fuzz, it, arguments, stop) for it in folders}
    print_results(folders)
    ended = [folder for folder, result in lasted.items() if not result.result()]
    for folder in ended:
        print(f"\n{folder.name} ended early; see {folder}/log")
    return 1 if ended or any(map(finds_in, folders)) else 0


if __name__ == "__main__":
    sys.exit(main())
