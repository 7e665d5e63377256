"""Talks to the program that holds the simulated engines and wattmark's own search."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PRECISION = 0.05


@dataclass(frozen=True)
class Attempt:
    answer: float | None
    limit: float
    server_s: float

    @property
    def right(self) -> bool:
        return self.answer is not None and abs(self.answer - self.limit) <= PRECISION * self.limit


class Simulator:
    def __init__(self) -> None:
        build = Path(os.environ.get("WATTMARK", ROOT / "build/release/wattmark")).resolve().parent
        program = build / "bench_search"
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.scenarios: list[dict[str, Any]] = self.ask("list")
        self.open, self.limit, self.threshold = False, 0.0, 0.0

    def __enter__(self) -> "Simulator":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def ask(self, *words: object) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        print(*words, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def build(self, scenario: int, variant: int) -> None:
        engine = self.ask("limit", scenario, variant)
        self.open, self.limit, self.threshold = self.scenarios[scenario]["open"], engine["limit"], engine["threshold"]

    def search(self, seed: int) -> Attempt:
        result = self.ask("search", seed)
        return Attempt(result["best"], self.limit, result["server_s"])

    def run(self, seed: int, load: float, times: int) -> tuple[float, float]:
        """The mean figure of that many runs, and their seconds."""
        result = self.ask("run", seed, load, times)
        return result["figure"], result["server_s"]
