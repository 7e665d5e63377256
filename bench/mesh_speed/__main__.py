"""Measures wattmark mesh against other routers. docs/performance.md gives the method."""

import argparse
import json
import os
import platform
import re
import resource
import sys
from collections.abc import Collection
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from speed.__main__ import ROOT, names_from, output_of

from mesh_speed.measure import Bench, Run, measure
from mesh_speed.results import markdown, targets_of
from mesh_speed.routers import COMMANDS, DIRECT, HAPROXY, RUST_ROUTERS, Tools
from mesh_speed.scenarios import SCENARIOS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/mesh", description=__doc__)
    for flag, known in (("--scenarios", list(SCENARIOS)), ("--routers", list(COMMANDS))):
        parser.add_argument(flag, type=names_from(known), default=known, metavar="A,B", help=", ".join(known))
    parser.add_argument("--trace", type=Path, metavar="FILE", help="a Mooncake trace; without one, 'trace' is left out")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="runs behind each median (3)")
    parser.add_argument(
        "--out", type=Path, default=ROOT / "build/bench/mesh", metavar="FOLDER", help="(build/bench/mesh)"
    )
    parser.add_argument("--tools", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--print-needs", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.trace and not arguments.trace.is_file():
        parser.error(f"--trace: {arguments.trace} is not a file")
    if not planned_runs(arguments):
        parser.error("this leaves nothing to run; the scenario 'trace' needs --trace")
    return arguments


def planned_runs(arguments: argparse.Namespace) -> list[tuple[str, str]]:
    """Repeats take turns, so that a drift of the machine reaches every router alike."""
    return [
        (name, router)
        for name in arguments.scenarios
        for _ in range(arguments.repeats)
        for router in SCENARIOS[name].routers
        if router in (*arguments.routers, DIRECT) and (name != "trace" or arguments.trace)
    ]


def describe_setting(tools: Tools, routers: Collection[str], repeats: int) -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    versions = [output_of(tools.wattmark, "--version")]
    for peer in sorted(set(RUST_ROUTERS).intersection(routers)):
        script = f"from importlib.metadata import version; print(version('{peer}'))"
        versions.append(f"{peer} {output_of(tools.python_of(peer), '-c', script)}")
    if HAPROXY in routers:
        versions.append(f"HAProxy {output_of('haproxy', '-v').split()[2].partition('-')[0]}")
    return (
        f"Medians of {repeats} on simulated workers, {datetime.now(UTC):%Y-%m-%d}: {models[0]}, "
        f"{os.cpu_count()} cores, Linux {platform.release().partition('-')[0]}; {', '.join(versions)}."
    )


def prepare(arguments: argparse.Namespace) -> Bench:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise SystemExit("error: the router and its load each need a core, and there is only one")
    os.sched_setaffinity(0, cores[2:] or cores[:1])
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    tools = Tools(Path(os.environ.get("WATTMARK") or ROOT / "build/release/wattmark").resolve(), arguments.tools)
    return Bench(tools, router_core=cores[1], load_core=cores[0], trace=arguments.trace and arguments.trace.resolve())


def main() -> int:
    arguments = parse_arguments()
    plan = planned_runs(arguments)
    routers = {router for _, router in plan}
    if arguments.print_needs:
        print("wattmark", *routers, *{"wrk" for name, _ in plan if SCENARIOS[name].load_flags is None})
        return 0
    bench, runs = prepare(arguments), list[Run]()
    for number, (name, router) in enumerate(plan, start=1):
        folder = arguments.out.resolve() / "runs" / f"{name}-{router}"
        runs.append(run := measure(bench, name, router, folder))
        figures = ", ".join(f"{key} {value:.4g}" for key, value in run.figures.items())
        print(f"[{number}/{len(plan)}] {name}, {router}: {figures or f'{run.problem}; see {folder}'}", file=sys.stderr)

    setting = describe_setting(bench.tools, routers, arguments.repeats)
    results = {"setting": setting, "targets": [*map(asdict, targets_of(runs))], "runs": [*map(asdict, runs)]}
    (arguments.out / "results.json").write_text(json.dumps(results, indent=2) + "\n")
    (arguments.out / "results.md").write_text(tables := markdown(setting, runs))
    print(tables, end="")
    print(f"Wrote {arguments.out}/results.json and .md", file=sys.stderr)
    return 1 if any(run.problem for run in runs) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
