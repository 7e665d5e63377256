#!/usr/bin/env python3
"""Counts how often `wattmark compare` raises a false alarm, and how often it catches a true loss.

Each trial writes two files of made-up results with seeded noise and runs the gate on them, with its default metrics.
Every figure has noise of its own, which is the worst case for false alarms. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MOST_FALSE_ALARMS = 0.05
LEAST_CAUGHT = 0.9


@dataclass(frozen=True)
class Scenario:
    name: str
    noise: float = 0.02
    loss: float = 0  # Of throughput alone, so that no other figure helps to find it.
    baseline: int = 5
    candidate: int = 5
    cases: int = 1


SCENARIOS = [
    Scenario("equal, 2% noise, 5 repeats"),
    Scenario("5% loss, 2% noise, 5 repeats", loss=0.05),
    Scenario("equal, 10% noise, 5 repeats", noise=0.1),
    Scenario("equal, 2% noise, 3 repeats, 6 cases", baseline=3, candidate=3, cases=6),
    Scenario("equal, 5% noise, 1 run against 7", noise=0.05, baseline=7, candidate=1),
    Scenario("equal, 2% noise, 1 run against 1", baseline=1, candidate=1),
]


def result(chance: random.Random, scenario: Scenario, case: int, loss: float) -> dict[str, Any]:
    def noisy(value: float) -> float:
        return value * chance.gauss(1, scenario.noise)

    return {
        "case": f"case{case}",
        "workload": {"kind": "synthetic", "isl": 1024, "osl": 128},
        "pressure": {"loop": "closed", "concurrency": 8},
        "verdict": {"valid": True},
        "requests": {"sent": 200, "completed": 200, "failed": 0},
        "output_tokens_per_s": noisy(1000 * (1 - loss)),
        "ttft_ms": {"p50": noisy(100)},
        "tpot_ms": {"p50": noisy(8)},
        "power": {"power_valid": 1, "joules_per_output_token": noisy(0.7)},
    }


def trial(program: Path, folder: Path, chance: random.Random, scenario: Scenario) -> str:
    for name, repeats, loss in (("a.json", scenario.baseline, 0.0), ("b.json", scenario.candidate, scenario.loss)):
        results = [result(chance, scenario, case, loss) for case in range(scenario.cases) for _ in range(repeats)]
        (folder / name).write_text(json.dumps(results))
    command = [str(program), "compare", "a.json", "b.json", "--fail-on-regression", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    verdict = str(json.loads(done.stdout)["verdict"])
    if done.returncode != (verdict == "worse"):
        raise RuntimeError(f"the verdict is {verdict} and the exit status {done.returncode}")
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    program = Path(os.environ.get("WATTMARK", ROOT / "build/release/wattmark")).resolve()
    missed = False
    print("| Systems | Worse (the gate fails) | Better | Same | Too noisy |\n| --- | --: | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as folder:
        for scenario in SCENARIOS:
            chance = random.Random(f"{options.seed} {scenario.name}")
            counts = Counter(trial(program, Path(folder), chance, scenario) for _ in range(options.trials))
            share = counts["worse"] / options.trials
            missed |= share < LEAST_CAUGHT if scenario.loss else share > MOST_FALSE_ALARMS
            cells = " | ".join(str(counts[verdict]) for verdict in ("worse", "better", "same", "too_noisy"))
            print(f"| {scenario.name} | {cells} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
