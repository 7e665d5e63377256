"""Made-up results with known noise, for `wattmark compare` and its views."""

import json

DAY_MS = 86_400_000
WOBBLE = (0.998, 1.003, 1, 0.997, 1.002)


def printed(rate=1000.0, ttft=100.0, tpot=8.0, failed=0, **changes):
    """As `load --json` prints a point."""
    return {
        "model": "m",
        "workload": {"kind": "synthetic", "isl": 1024, "osl": 128},
        "pressure": {"loop": "closed", "concurrency": 8},
        "verdict": {"valid": True},
        "requests": {"sent": 1000, "completed": 1000 - failed, "failed": failed},
        "output_tokens_per_s": rate,
        "ttft_ms": {"p50": ttft, "p99": 3 * ttft},
        "tpot_ms": {"p50": tpot},
    } | changes


def repeats(rate=1000.0, wobble=WOBBLE, **changes):
    return [printed(rate * each, **changes) for each in wobble]


def commit(day):
    return f"c{day:03}" + "abc" + "0" * 33


def write_history(path, days, benches_of, link_of=lambda day: f"actions/runs/{900 + day}"):
    """`benches_of(day)` gives (name, unit, value) or (name, unit, value, extra)."""

    def entry(day):
        link = f"Run: https://forge.example/team/engine/{link_of(day)}"
        benches = [
            {"name": name, "unit": unit, "value": value, "extra": f"{link} | {extra[0] if extra else 'GPU: H200'}"}
            for name, unit, value, *extra in benches_of(day)
        ]
        return {"commit": {"id": commit(day)}, "date": (20_600 + day) * DAY_MS, "benches": benches}

    path.write_text("window.BENCHMARK_DATA = " + json.dumps({"entries": {"CI": list(map(entry, range(days)))}}))
    return path


def throughput(model, value, *extra):
    return (f"vllm::{model} 1024/256 c=8 Total Tput (tok/s)", "tok/s", value, *extra)
