"""Runs a command on one core and accounts for every process that it starts, orphans included."""

import ctypes
import os
import resource
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_INTERVAL_S = 0.5


@dataclass(frozen=True)
class Usage:
    status: int | None  # None if the command ran out of time.
    started_unix_s: float
    wall_s: float
    cpu_s: float
    peak_memory_mb: float | None


def on_core(core: int, command: Sequence[object]) -> list[str]:
    return ["taskset", "--cpu-list", str(core), *map(str, command)]


def descendants() -> set[int]:
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            parents[int(stat.parent.name)] = int(stat.read_text(errors="replace").rpartition(")")[2].split()[1])
    found, generation = set[int](), {os.getpid()}
    while generation := {pid for pid, parent in parents.items() if parent in generation}:
        found |= generation
    return found


def proportional_kib(pid: int) -> int:
    """A page that several processes share is divided among them, so that a sum counts it once."""
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            if line.startswith("Pss:"):
                return int(line.split()[1])
    return 0  # It has exited.


def reaped_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def end_all_but(spared: set[int]) -> None:
    while left := descendants() - spared:
        for pid in left:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for pid in left:
            with suppress(ChildProcessError):  # Its parent has yet to die and leave it to us.
                os.waitpid(pid, 0)


def run_counted(
    command: Sequence[object], *, core: int, folder: Path, env: Mapping[str, str], timeout_s: float, sample_memory: bool
) -> Usage:
    """Leaves `stdout` and `stderr` in the folder. Sampling memory takes time on the core, so it upsets timing."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
    others, cpu_before_s = descendants(), reaped_cpu_s()
    # A peak read through our own wait() would start from this interpreter's size.
    largest = folder / "largest_process_kib"
    timed = on_core(core, ["/usr/bin/time", "--quiet", "--format=%M", f"--output={largest}", *command])
    status, peak_kib = None, 0
    with (folder / "stdout").open("w") as stdout, (folder / "stderr").open("w") as stderr:
        started_unix_s, started = time.time(), time.monotonic()
        process = subprocess.Popen(timed, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        try:
            while status is None and time.monotonic() - started < timeout_s:
                time.sleep(SAMPLE_INTERVAL_S)
                status = process.poll()
                if sample_memory:
                    peak_kib = max(peak_kib, sum(map(proportional_kib, descendants() - others)))
            wall_s = time.monotonic() - started
        finally:
            process.kill()
            process.wait()
            end_all_but(others)
    peak_mb = max(peak_kib, int(largest.read_text())) * 1024 / 1e6 if sample_memory and status is not None else None
    return Usage(status, started_unix_s, wall_s, reaped_cpu_s() - cpu_before_s, peak_mb)
