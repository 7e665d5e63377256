"""Sends load through a regular router and three prefill/decode routers into one store, which the dashboard reads
meanwhile. Simulated workers are killed, frozen, replaced and restarted throughout.

The exit status is 1 unless memory and descriptors stay flat and the client, the routers and the store agree on every
request.
"""

import argparse
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from threading import Event

from . import checks
from .checks import Account
from .programs import Programs, Reading, ask, ask_json, comes_true, read_process
from .routes import LAYOUTS, MISHAPS, STALL_S, STORE, Route

ROOT = Path(__file__).resolve().parents[2]
PAGES = ("about", "live", "report", "runs")


@dataclass
class Seen:
    readings: defaultdict[str, list[Reading]] = field(default_factory=lambda: defaultdict(list))  # By process.
    accounts: dict[str, Account] = field(default_factory=dict)  # By route.
    faults: list[str] = field(default_factory=list)
    pages_read: int = 0
    peak_wal_bytes: int = 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/soak", description=__doc__)
    parser.add_argument("--wattmark", type=Path, default=os.environ.get("WATTMARK", ROOT / "build/release/wattmark"))
    parser.add_argument("--duration", type=float, default=1800, metavar="SECONDS", help="default 1800")
    parser.add_argument("--mishap-gap", type=float, default=10, metavar="SECONDS", help="on each route; default 10")
    parser.add_argument("--seed", type=int, default=1, help="of the arrivals and the mishaps; default 1")
    parser.add_argument("--out", type=Path, metavar="DIR", help="a new folder for the store, logs and results.json")
    arguments = parser.parse_args()
    if not arguments.wattmark.is_file():
        parser.error(f"{arguments.wattmark} is missing; name it with --wattmark")
    if arguments.duration <= 0 or arguments.mishap_gap <= 0:
        parser.error("--duration and --mishap-gap must be above 0")
    if arguments.out and arguments.out.exists():
        parser.error(f"{arguments.out} exists; name a new folder")
    return arguments


def harass(route: Route, arguments: argparse.Namespace, ends_at: float, leaving: Event) -> None:
    dice = random.Random(f"{arguments.seed} {route.name}")
    # A load whose first requests find no server gives up.
    comes_true(lambda: route.router_counts()["router_request_duration_seconds_count"] > 0)
    while True:
        for mishap in dice.sample(MISHAPS, len(MISHAPS)):
            pause_s, down_s = (dice.uniform(0, 2 * it) for it in (arguments.mishap_gap, STALL_S))
            if (route.workers_lost > 0 and time.monotonic() + pause_s > ends_at) or leaving.wait(pause_s):
                return
            route.suffer(mishap, dice, min(down_s, arguments.mishap_gap / 2))


def soak(programs: Programs, arguments: argparse.Namespace) -> Seen:
    seen = Seen()
    routes = [Route(programs, layout) for layout in LAYOUTS]
    dashboard, dashboard_url = programs.listen("serve", "serve", "--port", 0, "--db", STORE)
    watched = {"serve": dashboard}
    for route in routes:
        route.start_load(arguments.duration, arguments.seed)
        watched |= {f"{route.name} load": route.load, f"{route.name} mesh": route.router}
    started = time.monotonic()
    wal = programs.folder / f"{STORE}-wal"
    threads, leaving = programs.enter_context(ThreadPoolExecutor(len(routes))), Event()
    programs.callback(leaving.set)
    harassing = [threads.submit(harass, route, arguments, started + arguments.duration, leaving) for route in routes]
    while (at_s := time.monotonic() - started) < arguments.duration:
        for name, process in watched.items():
            if reading := read_process(process.pid, at_s):
                seen.readings[name].append(reading)
        status, text = ask(f"{dashboard_url}/api/v1/{PAGES[seen.pages_read % len(PAGES)]}")
        seen.pages_read += 1
        if status != 200:
            seen.faults.append(f"serve: answered {status} at {at_s:.0f} s: {text[:200]}")
        seen.peak_wal_bytes = max(seen.peak_wal_bytes, wal.stat().st_size if wal.exists() else 0)
        time.sleep(min(2, arguments.duration / 200))
    for ended in harassing:
        ended.result()
    seen.accounts = dict(zip((route.name for route in routes), threads.map(Route.settle, routes), strict=True))

    if (shown := len(ask_json(f"{dashboard_url}/api/v1/report")["points"])) != len(routes):
        seen.faults.append(f"serve: it shows {shown} points of {len(routes)}")
    verify = programs.start("verify", "db", "verify", "--db", STORE)
    printed = verify.communicate()[0]
    if verify.returncode != 0:
        seen.faults.append(f"store: db verify failed: {printed}")
    return seen


def judge(seen: Seen, duration_s: float) -> None:
    def judge_process(name: str, sockets: int, may_grow_kib: float = 0) -> None:
        faults = checks.process_faults(seen.readings[name], duration_s, may_grow_kib, sockets)
        seen.faults += [f"{name}: {fault}" for fault in faults]

    judge_process("serve", 1)
    for name, account in seen.accounts.items():
        seen.faults += [f"{name}: {fault}" for fault in checks.account_faults(account)]
        judge_process(f"{name} load", checks.MAX_IN_FLIGHT, checks.exact_samples_kib(account.client["sent"]))
        # A connection from the client, and one kept to each worker.
        judge_process(f"{name} mesh", checks.MAX_IN_FLIGHT * (3 if name == "regular" else 5))
    if seen.peak_wal_bytes > checks.MAX_WAL_BYTES:
        seen.faults.append(f"store: its write-ahead log reached {seen.peak_wal_bytes} bytes")


def print_tables(seen: Seen, duration_s: float) -> None:
    print("| Route | Workers lost | Sent | Completed | Failed | Router's retries | Rows stored |\n|-|-|-|-|-|-|-|")
    for name, it in seen.accounts.items():
        counts = [it.workers_lost, *(it.client[key] for key in ("sent", "completed", "failed")), it.retries]
        print(f"| {name} | {' | '.join(f'{count:,}' for count in [*counts, sum(it.stored.values())])} |")
    print("\n| Process | MiB after a third | After two thirds | At the end | Most descriptors |\n|-|-|-|-|-|")
    for name, readings in seen.readings.items():
        sizes = [checks.memory_kib(readings, duration_s, it) for it in ((0.3, 0.35), checks.EARLIER, checks.LATER)]
        cells = " | ".join("" if kib is None else f"{kib / 1024:.1f}" for kib in sizes)
        print(f"| {name} | {cells} | {max(it.descriptors for it in readings)} |")
    print(f"\nThe dashboard was read {seen.pages_read:,} times.", end=" ")
    print(f"The store's write-ahead log reached {seen.peak_wal_bytes / 2**20:.1f} MiB.")
    print("\n".join(f"FAULT {fault}" for fault in seen.faults) or "Every check held.")


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.out or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        print(f"Soaking for {arguments.duration:g} s in {folder}", file=sys.stderr)
        with Programs(arguments.wattmark.absolute(), folder) as programs:
            seen = soak(programs, arguments)
        judge(seen, arguments.duration)
        readings = {name: [asdict(it) for it in series] for name, series in seen.readings.items()}
        accounts = {name: asdict(it) for name, it in seen.accounts.items()}
        (folder / "results.json").write_text(json.dumps(vars(seen) | {"readings": readings, "accounts": accounts}))
    print_tables(seen, arguments.duration)
    return 1 if seen.faults else 0


if __name__ == "__main__":
    sys.exit(main())
