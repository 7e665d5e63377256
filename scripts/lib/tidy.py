"""Runs clang-tidy on a unity build, which parses each folder's heavy headers once instead of once per file."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def sources_of(unit: Path) -> list[Path]:
    if unit.parent.name != "Unity":
        return [unit.resolve()]
    return [Path(name).resolve() for name in re.findall(r'^#include "(.+)"', unit.read_text(), re.MULTILINE)]


def is_clean(build: Path, unit: Path) -> bool:
    # The flags are GCC's, and clang does not know all of its warnings.
    command = ["clang-tidy-16", "--quiet", "-p", str(build), "--extra-arg=-Wno-unknown-warning-option", str(unit)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder that holds compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+", help="the sources that must be covered")
    parser.add_argument("--only", default="", help="a part of the path of those to check")
    arguments = parser.parse_args()

    wanted = {file.resolve() for file in arguments.files if arguments.only in str(file)}
    if not wanted:
        parser.error(f"no source matches '{arguments.only}'")
    commands = json.loads((arguments.build / "compile_commands.json").read_text())
    sources = {unit: wanted.intersection(sources_of(unit)) for unit in (Path(entry["file"]) for entry in commands)}

    unbuilt = wanted.difference(*sources.values())
    for file in sorted(unbuilt):
        print(f"{file}: error: no CMake target builds this file, so it cannot be checked", flush=True)

    # The largest go first, so that no core idles at the end.
    units = sorted((unit for unit in sources if sources[unit]), key=lambda unit: -len(sources[unit]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: is_clean(arguments.build, unit), units))
    return 0 if all(results) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main())
