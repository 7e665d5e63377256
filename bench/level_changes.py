#!/usr/bin/env python3
"""Runs `wattmark compare history` on a real router history, beside a fixed 5% threshold, and on copies with a step.

A copy has each series' requests/s cut by 20% from one result on. Copies whose results are shuffled, with a seed, have
the real noise and no change at all. The exit status is 1 if a step in the middle of a series is missed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PREFIX, ENDING = "Atomesh-Mocker::", " request throughput"
THRESHOLD = 0.05
STEP = 0.8
Json = dict[str, Any]


def changes_in(path: Path, *flags: str) -> Json:
    program = Path(os.environ.get("WATTMARK", ROOT / "build/release/wattmark"))
    done = subprocess.run([program, "compare", "history", path, "--json", *flags], capture_output=True, check=True)
    found: Json = json.loads(done.stdout)
    return found


def changes_in_copies(runs: list[Json], copies: dict[str, list[float]]) -> dict[str, list[Json]]:
    """One history holds them all, each as a series of its own."""
    entries = [
        {
            "date": run["date"],
            "commit": {"id": run["commit"]["id"]},
            "benches": [{"name": PREFIX + name + ENDING, "value": values[at]} for name, values in copies.items()],
        }
        for at, run in enumerate(runs)
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.js"
        path.write_text("window.BENCHMARK_DATA = " + json.dumps({"entries": {"Copies": entries}}))
        by_name = defaultdict(list)
        for change in changes_in(path)["changes"]:
            by_name[change["label"]].append(change)
        return by_name


def step_counts(runs: list[Json], series: dict[str, list[float]], places: list[int]) -> dict[int, list[int]]:
    """For each place, in how many series the step is found: at all, in the range given, and at its very result."""
    copies = {
        f"{name}-from{place}": [value * (STEP if at >= place else 1) for at, value in enumerate(values)]
        for name, values in series.items()
        for place in places
    }
    found = changes_in_copies(runs, copies)
    place_of = {str(run["date"]): at for at, run in enumerate(runs)}

    def count(place: int, holds: Callable[[int, int, int], bool]) -> int:
        def fits(change: Json) -> bool:
            edges = (place_of[change[edge]["run_id"]] for edge in ("surely_before", "first", "surely_after"))
            return change["verdict"] == "worse" and holds(*edges)

        return sum(any(map(fits, found[f"{name}-from{place}"])) for name in series)

    def counts(place: int) -> list[int]:
        return [
            count(place, lambda *_: True),
            count(place, lambda before, _, after: before < place <= after),
            count(place, lambda _, first, __: first == place),
        ]

    return {place: counts(place) for place in places}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path, help="ATOM's atomesh-mocker-dashboard/data.js")
    parser.add_argument("--every", type=int, default=5, help="results between the places of the step")
    parser.add_argument("--shuffles", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    text = options.history.read_text()
    (runs,) = json.loads(text[text.index("{") : text.rindex("}") + 1])["entries"].values()
    runs.sort(key=lambda run: run["date"])
    series = defaultdict(list)
    for bench in (bench for run in runs for bench in run["benches"] if bench["name"].endswith(ENDING)):
        series[bench["name"].removeprefix(PREFIX).removesuffix(ENDING)].append(bench["value"])

    steps = [after / before for values in series.values() for before, after in pairwise(values)]
    drops = sum(step <= 1 - THRESHOLD for step in steps)
    print(f"{len(series)} series of requests/s, over {len(runs)} runs")
    print(f"A fixed threshold of {THRESHOLD:.0%}: {drops} alarms in {len(steps)} steps")
    for words, flags in (("requests/s", ["--metric", "requests_per_s"]), ("its default metrics", [])):
        found = changes_in(options.history, *flags)
        print(f"compare history, on {words}: {len(found['changes'])} changes in {found['series']} series")

    chance = random.Random(options.seed)
    pool = list(series.values())
    shuffled = {f"shuffle{at}": chance.sample(pool[at % len(pool)], len(runs)) for at in range(options.shuffles)}
    print(f"Shuffled copies with a change: {len(changes_in_copies(runs, shuffled))} of {options.shuffles}")

    counts = step_counts(runs, series, list(range(options.every, len(runs) - 1, options.every)))
    print("\n| Results before the step | Found | In the range given | At its very result |\n| --: | --: | --: | --: |")
    for place, cells in counts.items():
        print(f"| {place} | {' | '.join(map(str, cells))} |")
    totals = " | ".join(str(sum(column)) for column in zip(*counts.values(), strict=True))
    print(f"| All {len(counts) * len(series)} | {totals} |")
    middle = min(counts, key=lambda place: abs(2 * place - len(runs)))
    return int(counts[middle][1] < len(series))


if __name__ == "__main__":
    sys.exit(main())
