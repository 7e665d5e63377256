"""Adds its arguments and environment to a file, then becomes a simulated engine."""

import json
import os
import sys

record, wattmark, role, port, *words = sys.argv[1:]
with open(record, "a") as file:
    has_cache = os.path.isdir(os.environ.get("JIT", ""))
    file.write(json.dumps({"role": role, "words": words, "env": dict(os.environ), "has_cache": has_cache}) + "\n")
os.execv(
    wattmark, [wattmark, "mock", "--port", port, "--role", role, "--protocol", "atom", "--ttft-ms=1", "--itl-ms=1"]
)
