"""Searches a real llama-server, and then checks the answer with fresh runs on a server that is started anew.

The limit is on median TPOT, at a multiple of a lone request's. The answer is confirmed unless the fresh runs show,
with 95% confidence, that a load 5% lighter breaks the limit or that the first load over 5% heavier holds it. Run it
on an idle machine. The exit status is 1 if it is not confirmed.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wattmark"
PRECISION = 0.05
SLOTS = 32


def run_case(folder: Path, options: argparse.Namespace, case: dict[str, Any]) -> Any:
    server = {"command": [options.llama_server], "common_args": {"threads": options.threads, "max_num_seqs": SLOTS}}
    model = {"backend": "llama.cpp", "model_path": str(options.model.resolve()), "server": server}
    model |= {"isl": options.isl, "osl": options.osl, "suites": {"s": [{"name": "llama"} | case]}}
    (folder / "matrix.yaml").write_text(json.dumps({"models": {options.model.stem: model}}))
    program = Path(os.environ.get("WATTMARK", ROOT / "build/release/wattmark")).resolve()
    command = [str(program), "run", "matrix.yaml", "--json", "--set", "power.record=false"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"wattmark ended with status {done.returncode}")
    return json.loads(done.stdout)


def figures_at(result: Any, concurrency: int) -> list[float]:
    return [point["tpot_ms"]["p50"] for point in result["points"] if point["concurrency"] == concurrency]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path, nargs="?", help="a GGUF file (default: the tests' generated one)")
    parser.add_argument("--llama-server", default=shutil.which("llama-server") or str(CACHE / "llama/bin/llama-server"))
    parser.add_argument("--slowdown", type=float, default=3, help="the limit, over a lone request's TPOT")
    parser.add_argument("--isl", type=int, default=64)
    parser.add_argument("--osl", type=int, default=32)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    repeats = 6  # All six fall on one side of their true median once in 32 times.

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.model is None:
            options.model = folder / "tiny.gguf"
            subprocess.run([sys.executable, "-B", ROOT / "scripts/models/tiny.py", options.model], check=True)
        (alone_ms,) = figures_at(run_case(folder, options, {"concurrency": 1}), 1)
        limit_ms = float(f"{options.slowdown * alone_ms:.3g}")
        case = {"search": {"slo": f"tpot_ms.p50<{limit_ms}", "max": SLOTS}}
        (search,) = run_case(folder, options, case)["cases"][0]["searches"]
        print(f"tpot_ms.p50<{limit_ms}: {search['status']}, after {len(search['probes'])} probes", end=" ")
        print(f"and {search['server_time_s']:.0f} s of server time")
        if search["status"] != "found":
            return 1
        best = search["best"]["concurrency"]
        lighter, heavier = math.ceil(best / (1 + PRECISION)), math.floor(best * (1 + PRECISION)) + 1
        loads = sorted({lighter, best, heavier})
        fresh = run_case(folder, options, {"concurrency": loads, "repeats": repeats})

    for load in loads:
        figures = sorted(figures_at(fresh, load))
        held = sum(figure < limit_ms for figure in figures)
        print(f"concurrency {load}{' (the answer)' * (load == best)}: {held} of {repeats} fresh runs hold,", end=" ")
        print(f"from {figures[0]:.3g} to {figures[-1]:.3g} ms")
    confirmed = min(figures_at(fresh, lighter)) < limit_ms <= max(figures_at(fresh, heavier))
    print("confirmed" if confirmed else "not confirmed")
    return 0 if confirmed else 1


if __name__ == "__main__":
    sys.exit(main())
