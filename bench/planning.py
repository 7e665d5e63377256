#!/usr/bin/env python3
"""Times `wattmark plan` on InferenceX's published rows and on ten times as many, and one query behind a slider.

The rows grow in two ways: ten models, and ten times the runs of one model. A command's time is the CPU time of its
whole process, the least of several turns. The slider needs bench_slider, which `scripts/build --tests` leaves beside
the binary. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MOST_GROWTH = 12
FRAME_MS = 1000 / 60
PLANS = {
    "frontier": ["frontier", "--all-runs"],
    "profit": ["profit", "--all-runs", "--power", "compare", "--input-price", "1", "--output-price", "4"],
    "first-token": ["first-token", "--all-runs"],
    "size": ["size", "--all-runs", "--output-tokens-per-s", "1M"],
}
Row = dict[str, Any]


def as_other_model(row: Row, copy: int) -> Row:
    return row | {"model": f"{row['model']}-{copy}"}


def as_other_run(row: Row, copy: int) -> Row:
    return row | {"run_url": re.sub(r"/runs/(\d+)", rf"/runs/\g<1>{copy}", row["run_url"])}


def store_of(program: Path, path: Path, rows: list[list[Row]], copies: int, vary: Callable[[Row, int], Row]) -> Path:
    for number, part in enumerate(rows):
        file = path.with_suffix(f".{number}.json")
        file.write_text(json.dumps([vary(row, copy) for copy in range(copies) for row in part]))
        subprocess.run([program, "ingest", file, "--db", path], capture_output=True, check=True)
    return path


def plan_ms(program: Path, store: Path, words: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([program, "plan", *words, "--json", "--db", store], stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, help="benchmarks.json and benchmarks-history.json")
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    program = Path(os.environ.get("WATTMARK", ROOT / "build/release/wattmark"))
    rows = [json.loads(file.read_text()) for file in options.files]

    met = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        once = store_of(program, folder / "once.db", rows, 1, as_other_model)
        grown = {
            "models": store_of(program, folder / "models.db", rows, 10, as_other_model),
            "runs": store_of(program, folder / "runs.db", rows, 10, as_other_run),
        }
        for plan, words in PLANS.items():
            for what, store in grown.items():
                turns = [(plan_ms(program, once, words), plan_ms(program, store, words)) for _ in range(options.turns)]
                small, large = map(min, zip(*turns, strict=True))
                print(f"{plan}: {small:.0f} ms; ten times the {what} {large:.0f} ms, {large / small:.1f} times")
                met = met and large / small <= MOST_GROWTH

        for store in (once, *grown.values()):
            done = subprocess.run([program.with_name("bench_slider"), store], capture_output=True, check=True)
            slider = json.loads(done.stdout)
            print(
                "{points} points, {series} series: prepare {prepare_ms:.1f} ms; "
                "a profit query p50 {query_p50_ms:.2f} ms, p99 {query_p99_ms:.2f} ms".format(**slider)
            )
            met = met and (store != once or slider["query_p99_ms"] <= FRAME_MS)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
