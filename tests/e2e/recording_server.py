"""Adds its arguments and environment to a file, then becomes a simulated engine."""

import json
import os
import sys

record, wattmark, role, port, *words = sys.argv[1:]
with open(record, "a") as file:
    file.write(json.dumps({"role": role, "words": words, "env": dict(os.environ)}) + "\n")
os.execv(
    wattmark, [wattmark, "mock", "--port", port, "--role", role, "--protocol", "atom", "--ttft-ms=1", "--itl-ms=1"]
)
