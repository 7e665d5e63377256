"""From runs to figures, and from figures to verdicts on the targets. A figure that was not measured is None."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from speed.clients import CLIENTS
from speed.measure import Run
from speed.scenarios import PACES, PYTHON_CLIENTS, SCENARIOS

TITLES = {
    **{f"{pace}_chunks_per_cpu_s": f"Chunks per CPU-second, {pace}" for pace in PACES},
    "start_cpu_s": "CPU to start and exit, s",
    "requests_per_cpu_s": "Small requests per CPU-second",
    "ttft_p50_error_percent": "p50 TTFT error, %",
    "tpot_p50_error_percent": "p50 TPOT error, %",
    "ttft_p99_error_ms": "p99 TTFT error at 1,000 streams, ms",
    "peak_memory_mb": "Peak memory at 512 streams, MB",
    "first_request_s": "Time to first request, s",
    "open_streams": "Streams open at once, 10,000 asked",
    "million_peak_memory_mb": "Peak memory over a million requests, MB",
}

# By figure, then by client.
Figures = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Target:
    claim: str
    bound: str
    measured: str | None
    met: bool | None


def ratio(top: float | None, bottom: float | None) -> float | None:
    return None if top is None or bottom is None or bottom <= 0 else top / bottom


def difference(left: float | None, right: float | None) -> float | None:
    return None if left is None or right is None else left - right


def rounded(value: float) -> str:
    """Three significant digits."""
    if value == 0:
        return "0"
    decimals = 2 - math.floor(math.log10(abs(value)))
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def figures_of_client(runs: Sequence[Run]) -> dict[str, float | None]:
    def read(scenario: str, key: str) -> float | None:
        values = [run.figures[key] for run in runs if run.scenario == scenario and key in run.figures]
        return median(values) if values else None

    def net(pace: str, key: str) -> float | None:
        return difference(read(pace, key), read("start", key))

    def error_ms(scenario: str, key: str, truth_ms: float) -> float | None:
        value = read(scenario, key)
        return None if value is None else abs(value - truth_ms)

    def error_percent(key: str, truth_ms: float) -> float | None:
        return ratio(error_ms("timing", key, truth_ms), truth_ms / 100)

    return {
        **{f"{pace}_chunks_per_cpu_s": ratio(net(pace, "chunks"), net(pace, "cpu_s")) for pace in PACES},
        "start_cpu_s": read("start", "cpu_s"),
        "requests_per_cpu_s": ratio(read("requests", "completed"), read("requests", "cpu_s")),
        "ttft_p50_error_percent": error_percent("ttft_p50_ms", SCENARIOS["timing"].ttft_ms),
        "tpot_p50_error_percent": error_percent("tpot_p50_ms", SCENARIOS["timing"].gap_ms),
        "ttft_p99_error_ms": error_ms("streams-1k", "ttft_p99_ms", SCENARIOS["streams-1k"].ttft_ms),
        "peak_memory_mb": read("crowded", "peak_memory_mb"),
        "first_request_s": read("start", "first_request_s"),
        "open_streams": read("streams-10k", "peak_open_requests"),
        "million_peak_memory_mb": read("million", "peak_memory_mb"),
    }


def figures_of(runs: Sequence[Run]) -> Figures:
    figures: Figures = {name: {} for name in TITLES}
    for client in CLIENTS:
        for name, value in figures_of_client([run for run in runs if run.client == client]).items():
            if value is not None:
                figures[name][client] = value
    return figures


def at_least(claim: str, value: float | None, bound: float, unit: str = "×") -> Target:
    measured = None if value is None else rounded(value) + unit
    return Target(claim, f"≥ {bound:,g}{unit}", measured, None if value is None else value >= bound)


def at_most(claim: str, value: float | None, bound: float, unit: str = "×") -> Target:
    measured = None if value is None else rounded(value) + unit
    return Target(claim, f"≤ {bound:,g}{unit}", measured, None if value is None else value <= bound)


def of_both_peers(values: dict[str, float]) -> Iterable[float]:
    """Empty unless both were measured: the missing one might have been the better."""
    return [values[peer] for peer in PYTHON_CLIENTS] if values.keys() >= set(PYTHON_CLIENTS) else []


def streams_target(runs: Sequence[Run], open_streams: float | None) -> Target:
    asked = SCENARIOS["streams-10k"].concurrency
    claim, bound = "Streams on one core with a valid verdict", f"{asked:,}, valid"
    if open_streams is None:
        return Target(claim, bound, None, None)
    valid = not any(run.invalid_because for run in runs if run.scenario == "streams-10k")
    return Target(claim, bound, f"{open_streams:,.0f}, {'' if valid else 'in'}valid", valid and open_streams >= asked)


def chunk_targets(pace: str, rates: dict[str, float]) -> list[Target]:
    rate, floor, better = rates.get("wattmark"), rates.get("floor"), max(of_both_peers(rates), default=None)
    name = pace.capitalize()
    return [
        at_least(f"{name}: chunks per CPU-second, against AIPerf", ratio(rate, rates.get("aiperf")), 20),
        at_least(f"{name}: the same, against the better peer", ratio(rate, better), 50),
        at_least(f"{name}: the floor itself, against the better peer", ratio(floor, better), 50),
        at_most(f"{name}: CPU per chunk, against the floor", ratio(floor, rate), 1.25),
    ]


def targets_of(runs: Sequence[Run], figures: Figures) -> list[Target]:
    def ours(name: str) -> float | None:
        return figures[name].get("wattmark")

    def share_of_least(name: str) -> float | None:
        return ratio(ours(name), min(of_both_peers(figures[name]), default=None))

    requests = figures["requests_per_cpu_s"]
    return [
        *(target for pace in PACES for target in chunk_targets(pace, figures[f"{pace}_chunks_per_cpu_s"])),
        at_least("Requests per CPU-second, against wrk", ratio(ours("requests_per_cpu_s"), requests.get("wrk")), 0.5),
        at_most("p50 TTFT error", ours("ttft_p50_error_percent"), 1, "%"),
        at_most("p50 TPOT error", ours("tpot_p50_error_percent"), 1, "%"),
        at_most("p99 TTFT error at 1,000 streams, against the better peer", share_of_least("ttft_p99_error_ms"), 0.1),
        streams_target(runs, ours("open_streams")),
        at_most("Peak memory, against the better peer", share_of_least("peak_memory_mb"), 0.1),
        at_most("Time to first request, against the better peer", share_of_least("first_request_s"), 0.1),
        at_most("Peak memory over a million requests", ours("million_peak_memory_mb"), 300, " MB"),
    ]
