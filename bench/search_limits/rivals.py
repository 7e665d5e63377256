"""A grid, and AIPerf's own planners. Each is told a range that holds the limit, which wattmark is not."""

import importlib
import logging
import math
from random import Random
from types import SimpleNamespace

from .simulator import PRECISION, Attempt, Simulator

RANGE = 16  # From the lightest load to the heaviest.
PLANNERS = {"monotonic": "MonotonicSLASearchPlanner", "smooth_isotonic": "SmoothIsotonicSLAPlanner"}


def lightest_load(simulator: Simulator, random: Random) -> float:
    load = simulator.limit / 2 ** random.uniform(1, 3)
    return load if simulator.open else math.ceil(load)


def grid(simulator: Simulator, random: Random, times: int, *, whole: bool) -> tuple[Attempt, float]:
    """Loads 5% apart. The answer is the last before the first that breaks; also gives the time until that one."""
    load = lightest_load(simulator, random)
    top, answer, total_s, until_broken_s = RANGE * load, None, 0.0, None
    while load <= top and (whole or until_broken_s is None):
        figure, seconds = simulator.run(random.getrandbits(48), load, times)
        total_s += seconds
        if until_broken_s is None and figure < simulator.threshold:
            answer = load
        elif until_broken_s is None:
            until_broken_s = total_s
        load = load * (1 + PRECISION) if simulator.open else max(load + 1, math.floor(load * (1 + PRECISION)))
    return Attempt(answer, simulator.limit, total_s), until_broken_s or total_s


def aiperf(simulator: Simulator, random: Random, times: int, style: str) -> Attempt:
    """As its max-concurrency-under-sla recipe sets the planner up, but with no warm-up to pay for."""
    logging.getLogger("aiperf").setLevel(logging.ERROR)
    sweep = importlib.import_module("aiperf.config.sweep")
    adaptive = importlib.import_module("aiperf.config.sweep.adaptive")
    planners = importlib.import_module(f"aiperf.orchestrator.search_planner.{style}")
    lightest = lightest_load(simulator, random)
    unit = lightest / 100 if simulator.open else 1  # Its planners take whole numbers only.
    low = round(lightest / unit)
    config = sweep.AdaptiveSearchSweep(
        search_space=[
            adaptive.SearchSpaceDimension(path="phases.profiling.concurrency", lo=low, hi=RANGE * low, kind="int")
        ],
        objectives=[sweep.Objective(metric="output_token_throughput", direction="maximize")],
        max_iterations=20 if style == "monotonic" else 30,
        n_initial_points=1,
        sla_filters=[adaptive.SLAFilter(metric_tag="figure", stat="avg", op="lt", threshold=simulator.threshold)],
    )
    planner = getattr(planners, PLANNERS[style])(None, config)
    planner._mutate_base = lambda _: None  # It only writes the configuration of a run, and none is started.
    total_s = 0.0
    while (asked := planner.ask()) is not None:
        (load,) = asked[1].values.values()
        figure, seconds = simulator.run(random.getrandbits(48), load * unit, times)
        total_s += seconds
        metrics = {"figure": SimpleNamespace(avg=figure)}
        planner.tell(asked[1], [SimpleNamespace(success=True, summary_metrics=metrics, label="", error=None)])
    return Attempt(planner.feasible_max and planner.feasible_max * unit, simulator.limit, total_s)
