#!/usr/bin/env python3
"""Weighs the dashboard's bundle, and times each view in Chromium on a store and on ten times its results.

The larger store holds the same files ten times, each copy under model names and run ids of its own. A view's time
runs from the start of navigation until every answer has come and every chart is drawn. "First" is the first visit
after `serve` has started, and "again" the median of later ones, each in a new browser context. It also gives the time
that `serve` takes to start, and that of the overview when it is opened at the very moment that the store changes.
The exit status is 1 if a target is missed.
"""

import argparse
import gzip
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
MOST_BUNDLE_BYTES = 500_000
MOST_GROWTH = 2
VIEWS = [
    "overview",
    "size",
    "frontier",
    "profit",
    "first-token",
    "cache-reuse",
    "performance",
    "router",
    "accuracy",
    "trends",
    "runs",
    "point",
]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SETTLED = """() => document.querySelector('main h1')
  && !document.querySelector('[aria-busy=true], [data-drawn=false]')"""
FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done())))"


def renamed(text: str, copy: int) -> str:
    text = re.sub(r"/runs/(\d+)", rf"/runs/\g<1>{copy}", text)
    text = re.sub(r'("model":\s*"[^"]+)', rf"\1-{copy}", text)
    text = re.sub(r'("name":\s*"[^":]+::)', rf"\1m{copy}-", text)
    return re.sub(r'("date":\s*)(\d{13})', lambda found: f"{found[1]}{int(found[2]) + copy}", text)


def fill(binary: Path, db: Path, files: list[Path], copies: int) -> None:
    for copy in range(copies):
        for file in files:
            scratch = db.parent / f"{copy}-{file.name}"
            scratch.write_text(renamed(file.read_text(), copy) if copy else file.read_text())
            subprocess.run([binary, "ingest", scratch, "--db", db], check=True, capture_output=True)
            scratch.unlink()


@contextmanager
def served(binary: Path, db: Path) -> Iterator[str]:
    began = time.perf_counter()
    command = [str(binary), "serve", "--port", "0", "--db", str(db)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout is not None
        try:
            url = server.stdout.readline().split()[-1]
            print(f"serve starts on {db.name} in {time.perf_counter() - began:.2f} s")
            yield url
        finally:
            server.terminate()


def fetched(url: str) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        return bytes(reply.read())


def view_ms(browser: Browser, url: str, view: str) -> float:
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        began = time.perf_counter()
        page.goto(f"{url}?view={view}" + ("&point=1" if view == "point" else ""))
        while page.evaluate(FRAMES) or not page.evaluate(SETTLED):
            if time.perf_counter() - began > 120:
                raise TimeoutError(view)
        taken = time.perf_counter() - began
        if page.locator("main [role=alert]").count():
            raise RuntimeError(page.inner_text("main [role=alert]"))
        return taken * 1000


def overview_after_change_ms(browser: Browser, binary: Path, db: Path, url: str) -> float:
    def once(turn: int) -> float:
        change = ["db", "override", "--point", "1", "--set", f"ttft_ms.p99={turn + 1}", "--reason", "timing", "--yes"]
        subprocess.run([binary, *change, "--db", db], check=True, capture_output=True)
        return view_ms(browser, url, "overview")

    return statistics.median(map(once, range(3)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="InferenceX's published JSON and ATOM's data.js files")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/release/wattmark")
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        small, large = Path(folder, "small.db"), Path(folder, "large.db")
        fill(arguments.binary, small, arguments.files, 1)
        fill(arguments.binary, large, arguments.files, 10)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        with served(arguments.binary, small) as one, served(arguments.binary, large) as ten:
            bundle = sum(len(gzip.compress(fetched(one + name))) for name in ("", "app.js", "app.css", "icon.svg"))
            print(f"Bundle: {bundle / 1000:.0f} KB with gzip\n")
            print("| View | First, ms | Tenfold | Again, ms | Tenfold | Ratio |\n|---|--:|--:|--:|--:|--:|")
            worst = 0.0
            for view in VIEWS:
                turns = [[view_ms(browser, url, view) for url in (one, ten)] for _ in range(arguments.turns + 1)]
                again = [statistics.median(times) for times in zip(*turns[1:], strict=True)]
                worst = max(worst, again[1] / again[0], turns[0][1] / turns[0][0])
                cells = " | ".join(f"{ms:.0f}" for ms in turns[0] + again)
                print(f"| {view} | {cells} | {again[1] / again[0]:.2f} |", flush=True)
            changed = [
                overview_after_change_ms(browser, arguments.binary, *pair) for pair in ((small, one), (large, ten))
            ]
            print(f"\nThe overview as the store changes: {changed[0]:.0f} and {changed[1]:.0f} ms")
            counts = [sum(each["points"] for each in runs_of(arguments.binary, db)) for db in (small, large)]
            print(f"\nPoints: {counts[0]} and {counts[1]}")
    return int(bundle >= MOST_BUNDLE_BYTES or worst >= MOST_GROWTH)


def runs_of(binary: Path, db: Path) -> list[dict[str, int]]:
    listed = subprocess.run([binary, "db", "runs", "--json", "--db", db], check=True, capture_output=True)
    return list(json.loads(listed.stdout)["runs"])


if __name__ == "__main__":
    sys.exit(main())
