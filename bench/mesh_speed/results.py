"""From runs to medians, verdicts on the targets, and Markdown. What was not measured is None."""

from collections.abc import Callable, Iterable, Sequence
from statistics import median

from speed.figures import Target, difference, ratio, rounded
from speed.markdown import table

from mesh_speed.measure import Run
from mesh_speed.routers import COMMANDS, DIRECT, HAPROXY, OURS, RUST_ROUTERS

PER_CPU = "requests_per_cpu_s"

# By scenario and figure.
ROWS = {
    ("small", PER_CPU): "Small replies per CPU-second",
    ("small", "requests_per_s"): "Small replies per second",
    ("small_pd", PER_CPU): "Small prefill/decode replies per CPU-second",
    ("short_streams", PER_CPU): "Short unpaced streams per CPU-second",
    ("long_streams", PER_CPU): "Long unpaced streams per CPU-second",
    ("paced_streams", PER_CPU): "Paced streams per CPU-second",
    ("paced_streams", "itl_p99_ms"): "Paced streams: p99 gap between tokens (20 asked), ms",
    ("paced_streams", "peak_memory_mb"): "Peak memory at 1,000 streams, MB",
    ("latency", "added_p50_ms"): "Added p50 latency at concurrency 16, ms",
    ("latency", "added_p99_ms"): "Added p99 latency at concurrency 16, ms",
    ("idle_latency", "added_p50_ms"): "Added p50 latency at 2,000 requests/s, ms",
    ("idle_latency", "added_p99_ms"): "Added p99 latency at 2,000 requests/s, ms",
    ("trace", "hit_percent"): "Trace: prompt tokens found in cache, %",
    ("trace", "ttft_p50_ms"): "Trace: p50 TTFT, ms",
    ("trace", "ttft_p99_ms"): "Trace: p99 TTFT, ms",
    ("trace", "peak_memory_mb"): "Trace: peak memory, MB",
}

# Ours over the best of the peers: the figure, the peers, which of theirs is best, and the bound.
TARGETS: list[tuple[tuple[str, str], list[str], Callable[[Iterable[float]], float], float]] = [
    (("small", PER_CPU), RUST_ROUTERS, max, 3),
    (("short_streams", PER_CPU), RUST_ROUTERS, max, 3),
    (("long_streams", PER_CPU), RUST_ROUTERS, max, 3),
    (("paced_streams", PER_CPU), RUST_ROUTERS, max, 3),
    (("latency", "added_p99_ms"), RUST_ROUTERS, min, 0.5),
    (("idle_latency", "added_p99_ms"), RUST_ROUTERS, min, 0.5),
    (("paced_streams", "peak_memory_mb"), RUST_ROUTERS, min, 0.25),
    (("trace", "hit_percent"), RUST_ROUTERS, max, 1),
    (("trace", "ttft_p99_ms"), RUST_ROUTERS, min, 1),
    (("small", "requests_per_s"), [HAPROXY], max, 0.7),
    (("small", PER_CPU), [HAPROXY], max, 0.7),
    (("short_streams", PER_CPU), [HAPROXY], max, 0.7),
    (("long_streams", PER_CPU), [HAPROXY], max, 0.7),
    (("paced_streams", PER_CPU), [HAPROXY], max, 0.7),
]


def figure(runs: Sequence[Run], router: str, scenario: str, key: str) -> float | None:
    if key.startswith("added_"):
        whole = key.replace("added", "e2e")
        return difference(figure(runs, router, scenario, whole), figure(runs, DIRECT, scenario, whole))
    values = [
        run.figures[key] for run in runs if (run.scenario, run.router) == (scenario, router) and key in run.figures
    ]
    return median(values) if values else None


def targets_of(runs: Sequence[Run]) -> list[Target]:
    targets = []
    for where, peers, best, bound in TARGETS:
        theirs = [value for peer in peers if (value := figure(runs, peer, *where)) is not None]
        # A peer that is missing might have been the better one.
        times = ratio(figure(runs, OURS, *where), best(theirs)) if len(theirs) == len(peers) else None
        met = None if times is None else times >= bound if best is max else times <= bound
        wanted = (
            f"{'≥' if best is max else '≤'} {bound:g}× {'HAProxy' if HAPROXY in peers else 'the better Rust router'}"
        )
        claim = ROWS[where].removesuffix(", ms").removesuffix(", MB").removesuffix(", %")
        targets.append(Target(claim, wanted, None if times is None else f"{rounded(times)}×", met))
    return targets


def markdown(setting: str, runs: Sequence[Run]) -> str:
    verdicts = {True: "yes", False: "**no**", None: ""}
    target_rows = [[it.claim, it.measured or "not measured", it.bound, verdicts[it.met]] for it in targets_of(runs)]
    figure_rows = []
    for where, title in ROWS.items():
        values = [figure(runs, router, *where) for router in COMMANDS]
        if any(value is not None for value in values):
            figure_rows.append([title, *("" if value is None else rounded(value) for value in values)])
    problems = sorted({f"- {run.router} in `{run.scenario}`: {run.problem}.\n" for run in runs if run.problem})
    tables = [
        *table(["wattmark mesh", "Measured", "Target", "Met"], target_rows),
        *table(["Figure", *COMMANDS], figure_rows),
    ]
    return "\n".join([*tables, *problems, setting, ""])
