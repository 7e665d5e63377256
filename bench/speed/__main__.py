"""Measures wattmark against its peers on one mock. docs/performance.md gives the method."""

import argparse
import json
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from speed.chart import chart
from speed.clients import CLIENTS, Tools
from speed.figures import figures_of, targets_of
from speed.markdown import markdown, publish
from speed.measure import Cores, Run, measure
from speed.scenarios import PACES, PYTHON_CLIENTS, SCENARIOS

ROOT = Path(__file__).resolve().parents[2]
TOKENIZER = "openai-community/gpt2"
TOKENIZER_FILES = ["tokenizer.json", "tokenizer_config.json", "config.json"]


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if unknown := set(text.split(",")).difference(known):
            raise argparse.ArgumentTypeError(f"unknown name '{min(unknown)}'; choose from {', '.join(known)}")
        return text.split(",")

    return parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    for flag, known in (("--scenarios", list(SCENARIOS)), ("--clients", list(CLIENTS))):
        parser.add_argument(flag, type=names_from(known), default=known, metavar="A,B", help=", ".join(known))
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="runs behind a native client's median (3)")
    parser.add_argument("--tokenizer", type=Path, metavar="FOLDER", help=f"for every client ({TOKENIZER})")
    parser.add_argument("--out", type=Path, default=ROOT / "build/bench", metavar="FOLDER", help="(build/bench)")
    parser.add_argument("--publish", action="store_true", help="rewrite the tables and chart of docs/performance.md")
    parser.add_argument("--reuse", type=Path, metavar="RESULTS.json", help="report on an earlier run; measure nothing")
    parser.add_argument("--tools", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--print-needs", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if "llmnop" in arguments.clients and not shutil.which("llmnop"):
        arguments.clients.remove("llmnop")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not planned_runs(arguments):
        parser.error("none of these clients takes part in these scenarios")
    return arguments


def planned_runs(arguments: argparse.Namespace) -> list[tuple[str, str]]:
    """Repeats take turns, so that a drift of the machine reaches every client alike."""
    wanted = {*arguments.scenarios, *(["start"] if set(PACES).intersection(arguments.scenarios) else [])}
    return [
        (name, client)
        for name, load in SCENARIOS.items()
        for turn in range(arguments.repeats if load.repeated else 1)
        for client in load.clients
        if name in wanted and client in arguments.clients and (turn == 0 or client not in PYTHON_CLIENTS)
    ]


def needs(arguments: argparse.Namespace) -> set[str]:
    if arguments.reuse:
        return set()
    # AIPerf's environment also downloads the tokenizer.
    return {
        "wattmark",
        *(client for _, client in planned_runs(arguments)),
        *([] if arguments.tokenizer else ["aiperf"]),
    }


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=False).stdout.strip()


def default_tokenizer(tools: Path) -> Path:
    folder = tools / "bench-tokenizer"
    for name in TOKENIZER_FILES:
        if not (folder / name).exists():
            script = "import sys, huggingface_hub as hub; hub.hf_hub_download(*sys.argv[1:3], local_dir=sys.argv[3])"
            output_of(tools / "venv-aiperf/bin/python", "-c", script, TOKENIZER, name, folder)
        if not (folder / name).exists():
            raise SystemExit(f"error: cannot download {name} of {TOKENIZER}\n  fix: give --tokenizer a folder")
    return folder


def describe_setting(tools: Tools, clients: Collection[str]) -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    versions = [f"wattmark {output_of(tools.wattmark, '--version').rpartition(' ')[2]}"]
    for peer in sorted(set(PYTHON_CLIENTS).intersection(clients)):
        script = f"from importlib.metadata import version; print(version('{peer}'))"
        version = output_of(tools.environments / f"venv-{peer}/bin/python", "-c", script)
        versions.append(f"{CLIENTS[peer].title} {version}")
    if "llmnop" in clients:
        versions.append(output_of("llmnop", "--version"))
    if "wrk" in clients:
        versions.append(output_of("wrk", "--version").partition(" [")[0])
    return (
        f"Measured on {datetime.now(UTC):%Y-%m-%d}: {models[0]}, {os.cpu_count()} cores, "
        f"Linux {platform.release().partition('-')[0]}; {', '.join(versions)}."
    )


def take_cores() -> Cores:
    allowed = sorted(os.sched_getaffinity(0))
    if len(allowed) < 2:
        raise SystemExit("error: the mock and the client each need a core, and there is only one")
    cores = Cores(mock=allowed[0], client=allowed[1])
    os.sched_setaffinity(0, allowed[2:] or [cores.client])  # Never the mock's: it keeps the time.
    return cores


def measure_all(arguments: argparse.Namespace) -> tuple[str, list[Run]]:
    tools = Tools(
        wattmark=Path(os.environ.get("WATTMARK") or ROOT / "build/release/wattmark").resolve(),
        floor=ROOT / "build/bench/floor",
        environments=arguments.tools,
        tokenizer=(arguments.tokenizer or default_tokenizer(arguments.tools)).resolve(),
    )
    plan, cores, runs = planned_runs(arguments), take_cores(), []
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    for peer in sorted({client for _, client in plan}.intersection(PYTHON_CLIENTS)):
        print(f"Starting {peer} once unmeasured, to fill its caches", file=sys.stderr)
        measure("start", SCENARIOS["start"], peer, tools=tools, cores=cores, folder=arguments.out / "runs/warm-up")
    for number, (name, client) in enumerate(plan, start=1):
        print(f"[{number}/{len(plan)}] {name}, {client}: ", end="", file=sys.stderr, flush=True)
        folder = arguments.out.resolve() / "runs" / f"{name}-{client}"
        run = measure(name, SCENARIOS[name].for_client(client), client, tools=tools, cores=cores, folder=folder)
        spent = "{cpu_s:.2f} CPU-s in {wall_s:.1f} s; the mock took {mock_cpu_s:.2f}"
        print(f"{run.problem}; see {folder}" if run.problem else spent.format(**run.figures), file=sys.stderr)
        runs.append(run)
    return describe_setting(tools, {client for _, client in plan}), runs


def write_results(setting: str, runs: Sequence[Run], arguments: argparse.Namespace) -> None:
    figures = figures_of(runs)
    targets = targets_of(runs, figures)
    results = {"setting": setting, "targets": [*map(asdict, targets)], "figures": figures, "runs": [*map(asdict, runs)]}
    tables, picture = markdown(setting, runs, figures, targets), chart(figures)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for suffix, content in {"json": json.dumps(results, indent=2) + "\n", "md": tables, "svg": picture}.items():
        (arguments.out / f"results.{suffix}").write_text(content)
    print(tables, end="")
    print(f"Wrote {arguments.out}/results.json, .md and .svg", file=sys.stderr)
    if arguments.publish:
        publish(ROOT / "docs/performance.md", tables, picture)


def read_results(path: Path) -> tuple[str, list[Run]]:
    try:
        earlier = json.loads(path.read_text())
        return earlier["setting"], [Run(**run) for run in earlier["runs"]]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise SystemExit(f"error: {path} is not the results.json of an earlier run: {error}") from error


def main() -> int:
    arguments = parse_arguments()
    if arguments.print_needs:
        print(*sorted(needs(arguments)))
        return 0
    setting, runs = read_results(arguments.reuse) if arguments.reuse else measure_all(arguments)
    write_results(setting, runs, arguments)
    return 1 if any(run.problem for run in runs) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
