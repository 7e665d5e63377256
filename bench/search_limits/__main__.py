"""Runs wattmark's search, a grid and AIPerf's planners on simulated engines whose limits are known.

Time is simulated, so the figures are the same on any machine. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from collections import defaultdict
from dataclasses import dataclass
from random import Random
from statistics import geometric_mean, mean

from . import rivals
from .simulator import Attempt, Simulator

VARIANTS = 5  # Engines of each scenario, each with another limit.
LEAST_RIGHT, MOST_OF_GRID = 0.95, 0.25
LENGTHS = (1, 3, 9)  # A rival's runs at each load: it gets more until it is right as often as the target.


@dataclass(frozen=True)
class Score:
    right: float
    server_s: float
    times: int = 1

    @staticmethod
    def of(attempts: list[Attempt], times: int = 1) -> "Score":
        return Score(mean(one.right for one in attempts), mean(one.server_s for one in attempts), times)


@dataclass(frozen=True)
class Row:
    title: str
    ours: Score
    grid: Score
    grid_until_broken_s: float
    aiperf: Score  # Its planner that is right more often, with one run a probe.
    aiperf_matched: Score  # Its cheapest way to the target, or else its most accurate.


def score_aiperf(simulator: Simulator, scenario: int, variants: list[int], trials: int, seed: int) -> list[Score]:
    scores: list[Score] = []
    for times in LENGTHS:
        attempts: dict[str, list[Attempt]] = defaultdict(list)
        for variant in variants:
            simulator.build(scenario, variant)
            for style in rivals.PLANNERS:
                random = Random(f"{seed} {scenario} {variant} {style} {times}")
                attempts[style] += [rivals.aiperf(simulator, random, times, style) for _ in range(trials)]
        scores += [Score.of(some, times) for some in attempts.values()]
        if any(score.right >= LEAST_RIGHT for score in scores):
            break
    return scores


def best_of(scores: list[Score]) -> Score:
    return max(scores, key=lambda score: (min(score.right, LEAST_RIGHT), -score.server_s))


def measure(simulator: Simulator, scenario: int, options: argparse.Namespace) -> Row:
    random = Random(f"{options.seed} {scenario}")
    variants = [random.getrandbits(48) for _ in range(VARIANTS)]
    ours, grids, whole_s = [], [], []
    for variant in variants:
        simulator.build(scenario, variant)
        ours += [simulator.search(random.getrandbits(48)) for _ in range(options.trials // VARIANTS)]
        # A grid's cost hardly varies, so the loads past the first that breaks are run once for each engine.
        some = [rivals.grid(simulator, random, 1, whole=at == 0) for at in range(options.rival_trials // VARIANTS)]
        whole_s.append(some[0][0].server_s)
        grids += some
    aiperf = score_aiperf(simulator, scenario, variants, options.rival_trials // VARIANTS, options.seed)
    about = simulator.scenarios[scenario]
    return Row(
        f"{about['name']} | `{about['figure']}` | {about['limit']:g}{'/s' if about['open'] else ''}",
        Score.of(ours),
        Score(mean(attempt.right for attempt, _ in grids), mean(whole_s)),
        mean(seconds for _, seconds in grids),
        best_of([score for score in aiperf if score.times == 1]),
        best_of(aiperf),
    )


def line(row: Row) -> str:
    def against(score: Score) -> str:
        return f"{score.right:.0%}, {row.ours.server_s / score.server_s:.2f}"

    return (
        f"| {row.title} | {row.ours.right:.0%} | {row.ours.server_s / 60:.0f} | {against(row.grid)} "
        f"| {against(row.aiperf)} | {row.aiperf_matched.times}: {against(row.aiperf_matched)} |"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=2026)
    parser.add_argument("--trials", type=int, default=100, help="searches of each scenario")
    parser.add_argument("--rival-trials", type=int, default=40, help="the same for each rival")
    parser.add_argument("--scenario", type=int, action="append", help="only this one, counted from 0")
    options = parser.parse_args()
    if min(options.trials, options.rival_trials) < VARIANTS:
        parser.error(f"there must be a trial for each of the {VARIANTS} engines of a scenario")

    print("For a rival: how often it is within 5%, and wattmark's server time over its own.\n")
    print("| Shape | Figure | Limit | Within 5% | Minutes | Grid | AIPerf | AIPerf, with more runs a probe |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    rows = []
    with Simulator() as simulator:
        for scenario in options.scenario or range(len(simulator.scenarios)):
            rows.append(measure(simulator, scenario, options))
            print(line(rows[-1]), flush=True)

    right = mean(row.ours.right for row in rows)
    of_grid = geometric_mean(row.ours.server_s / row.grid.server_s for row in rows)
    of_half_grid = geometric_mean(row.ours.server_s / row.grid_until_broken_s for row in rows)
    of_aiperf = geometric_mean(row.ours.server_s / row.aiperf.server_s for row in rows)
    of_matched = geometric_mean(row.ours.server_s / row.aiperf_matched.server_s for row in rows)
    print(f"\nwattmark is within 5% in {right:.1%} of the trials; the target is {LEAST_RIGHT:.0%}.")
    print("Its server time, as a geometric mean over the scenarios:")
    print(f"  {of_grid:.2f} of the grid's (right in {mean(row.grid.right for row in rows):.0%}); the target is 0.25")
    print(f"  {of_half_grid:.2f} of a grid's that stops at the first load that breaks")
    print(f"  {of_aiperf:.2f} of AIPerf's (right in {mean(row.aiperf.right for row in rows):.0%})")
    matched = mean(row.aiperf_matched.right for row in rows)
    print(f"  {of_matched:.2f} of AIPerf's with more runs a probe (right in {matched:.0%}); the target is 1")
    return 0 if right >= LEAST_RIGHT and of_grid <= MOST_OF_GRID and of_matched <= 1 else 1


if __name__ == "__main__":
    sys.exit(main())
