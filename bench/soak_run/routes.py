"""One load process, its router and the router's workers; and the ways in which a worker is lost."""

import json
import random
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from .checks import MAX_IN_FLIGHT, Account
from .programs import Programs, ask, ask_json, comes_true, count_sockets

STORE = "soak.db"
STALL_S = 2
OUTPUT_TOKENS = 4
THREADS = 2
LISTENERS = THREADS + 1  # And one for the metrics.
MISHAPS = ("kill", "terminate", "freeze", "replace", "outage")
# A full prefix tree and quick recovery, so that half an hour holds what days would.
ROUTER_FLAGS = f"""--port 0 --prometheus-port 0 --threads {THREADS} --max-tree-size 200000
    --stall-timeout-secs {STALL_S} --health-check-interval-secs 1 --health-check-timeout-secs {STALL_S}
    --health-success-threshold 1 --cb-timeout-duration-secs 1 --worker-startup-check-interval 1""".split()


@dataclass(frozen=True)
class Layout:
    name: str  # "regular", or the backend of a prefill/decode router.
    policy: str
    requests_per_s: float


# The first is quick enough to pass, in 20 minutes, the count up to which load keeps every latency.
LAYOUTS = (
    Layout("regular", "cache_aware", 230),
    Layout("sglang", "power_of_two", 15),
    Layout("vllm", "prefix_hash", 15),
    Layout("atom", "round_robin", 15),
)


class Worker:
    def __init__(self, programs: Programs, layout: Layout, role: str) -> None:
        self.programs, self.role, self.log = programs, role, f"{layout.name}-workers"
        self.bootstrap_port = programs.reserve_port() if role == "prefill" else None
        self.flags = ["--role", role, "--port", programs.reserve_port(), "--ttft-ms", 20, "--itl-ms", 10]
        if role != "regular":
            self.flags += ["--protocol", layout.name, "--handoff-timeout-ms", STALL_S * 1000]
        if self.bootstrap_port:
            self.flags += ["--bootstrap-port", self.bootstrap_port]
        self.start()

    def start(self) -> None:
        self.process, self.url = self.programs.listen(self.log, "mock", *self.flags)

    def end(self, how: signal.Signals = signal.SIGKILL) -> None:
        self.process.send_signal(how)
        self.process.communicate()

    def router_flags(self) -> list[object]:
        if self.role == "regular":
            return ["--worker-urls", self.url]
        return [f"--{self.role}", self.url, *([self.bootstrap_port] if self.bootstrap_port else [])]


class Route:
    def __init__(self, programs: Programs, layout: Layout) -> None:
        self.programs, self.layout, self.name = programs, layout, layout.name
        roles = ["regular"] if self.name == "regular" else ["prefill", "decode"]
        self.workers = [Worker(programs, layout, role) for role in roles for _ in range(2)]
        flags = ["--policy", layout.policy, *(flag for worker in self.workers for flag in worker.router_flags())]
        if self.name != "regular":
            flags += ["--pd-disaggregation", "--backend", self.name]
        self.router, self.url = programs.listen(f"{self.name}-mesh", "mesh", *ROUTER_FLAGS, *flags)
        if not comes_true(lambda: sum(it["is_healthy"] for it in self.roster()) == len(self.workers)):
            raise RuntimeError(f"the workers of the {self.name} router did not join")
        self.workers_lost = 0

    def roster(self) -> list[dict[str, Any]]:
        return list(ask_json(f"{self.url}/workers")["workers"])

    def start_load(self, duration_s: float, seed: int) -> None:
        flags = f"""--url {self.url} --model mock --isl 64 --osl {OUTPUT_TOKENS} --prefix-tokens 32 --prefix-pool 16
            --request-rate {self.layout.requests_per_s} --concurrency {MAX_IN_FLIGHT} --duration {duration_s}
            --arrivals gamma --gamma-shape 0.05 --grace-period 120 --no-calibrate
            --metrics-interval 5 --seed {seed} --tag route={self.name} --db {STORE}"""
        self.load = self.programs.start(f"{self.name}-load", "load", *flags.split(), "--json")

    def suffer(self, mishap: str, dice: random.Random, down_s: float) -> None:
        victim = dice.choice(self.workers)
        lost = [it for it in self.workers if it.role == victim.role] if mishap == "outage" else [victim]
        if mishap == "freeze":
            victim.process.send_signal(signal.SIGSTOP)
            time.sleep(down_s)
        if mishap == "replace":
            entry = next(it for it in self.roster() if it["url"] == victim.url)
            ask_json(f"{self.url}/workers/{entry['id']}", "DELETE")
        for worker in lost:
            worker.end(signal.SIGTERM if mishap == "terminate" else signal.SIGKILL)
        if mishap != "freeze":
            time.sleep(down_s)
        for worker in lost:
            worker.start()
        if mishap == "replace":
            entry_again = {"url": victim.url, "worker_type": victim.role, "bootstrap_port": victim.bootstrap_port}
            ask_json(f"{self.url}/workers", "POST", entry_again)
        self.workers_lost += len(lost)

    def router_counts(self) -> Counter[str]:
        """Each metric, summed over its labels."""
        counts = Counter[str]()
        for line in ask(f"{self.url}/metrics")[1].splitlines():
            if line.startswith("mesh_"):
                counts[line.split("{")[0].split()[0].removeprefix("mesh_")] += int(float(line.split()[-1]))
        return counts

    def open_requests(self) -> int:
        at_workers = sum(int(ask_json(f"{worker.url}/stats")["open_requests"]) for worker in self.workers)
        return at_workers + abs(self.router_counts()["worker_requests_active"])

    def settle(self) -> Account:
        """Waits for the load to end, and ends the workers."""
        printed = self.load.communicate()[0]
        if not printed:
            raise RuntimeError(f"the {self.name} load ended with status {self.load.returncode} and no result")
        result = json.loads(printed)
        comes_true(lambda: self.open_requests() == 0)
        still_open, counts = self.open_requests(), self.router_counts()
        # With no client and no worker left, whatever the router still holds has leaked.
        for worker in self.workers:
            worker.end()
        all_closed = comes_true(lambda: count_sockets(self.router.pid) == LISTENERS)
        sockets_left = 0 if all_closed else count_sockets(self.router.pid) - LISTENERS
        self.router.terminate()
        query = """SELECT outcome, count(DISTINCT request_index), count(*), sum(output_tokens) FROM requests
            JOIN points ON points.id = point_id WHERE json_extract(tags, '$.route') = ? GROUP BY outcome"""
        with closing(sqlite3.connect(f"file:{self.programs.folder / STORE}?mode=ro", uri=True)) as store:
            rows = store.execute(query, [self.name]).fetchall()
        return Account(
            client=result["requests"],
            failures={cause: group["count"] for cause, group in result["failures"].items()},
            stored={outcome: count for outcome, count, _, _ in rows},
            stored_twice=sum(count - distinct for _, distinct, count, _ in rows),
            output_tokens={
                "asked": result["requests"]["completed"] * OUTPUT_TOKENS,
                "client": result["output_tokens"],
                "stored": sum(tokens for outcome, _, _, tokens in rows if outcome == "completed"),
            },
            router={
                "sent": counts["router_requests_total"],
                "completed": counts["router_request_duration_seconds_count"],
                "failed": counts["router_request_errors_total"],
            },
            retries=counts["worker_retries_total"],
            workers_lost=self.workers_lost,
            still_open=still_open,
            sockets_left=sockets_left,
            router_status=self.router.wait(60),
        )
