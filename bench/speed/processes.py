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


def start_adopted(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> int:
    """Starts it through a small go-between: a child of our own would inherit this interpreter's peak memory."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphaned processes")
    launcher = ["setsid", "--fork", "sh", "-c", 'echo $$; exec "$@" </dev/null >stdout 2>stderr', "sh"]
    return int(subprocess.run([*launcher, *command], cwd=folder, env=env, stdout=subprocess.PIPE, check=True).stdout)


def run_counted(
    command: Sequence[object], *, core: int, folder: Path, env: Mapping[str, str], timeout_s: float, sample_memory: bool
) -> Usage:
    """Leaves `stdout` and `stderr` in the folder. Sampling memory takes time on the core, so it upsets timing."""
    others, cpu_before_s = descendants(), reaped_cpu_s()
    started_unix_s, started = time.time(), time.monotonic()
    status, peak_kib = None, 0
    try:
        pid = start_adopted(on_core(core, command), folder, env)
        while status is None and time.monotonic() - started < timeout_s:
            time.sleep(SAMPLE_INTERVAL_S)
            ended, raw_status, usage = os.wait4(pid, os.WNOHANG)
            if ended:
                status, peak_kib = os.waitstatus_to_exitcode(raw_status), max(peak_kib, usage.ru_maxrss)
            elif sample_memory:
                peak_kib = max(peak_kib, sum(map(proportional_kib, descendants() - others)))
        wall_s = time.monotonic() - started
    finally:
        end_all_but(others)
    peak_mb = peak_kib * 1024 / 1e6 if sample_memory and status is not None else None
    return Usage(status, started_unix_s, wall_s, reaped_cpu_s() - cpu_before_s, peak_mb)
