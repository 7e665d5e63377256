"""The planner on InferenceX's published rows, against a second calculation from the files alone."""

import json
from itertools import pairwise

from published_rows import FILES, series_in
from pytest import approx

PROFIT = ("plan", "profit", "--input-price", 1, "--output-price", 4, "--basis", "gw-year")


def key_of(study, result):
    return study["workload"]["isl"], study["workload"]["osl"], result["series"].split(",")[0], int(result["run_id"])


def knots_of(rows):
    """Interactivity, total throughput and input share of the rows that no other dominates."""
    points = {}
    for row in rows:
        figures, prefill, decode = row["metrics"], row["num_prefill_gpu"], row["num_decode_gpu"]
        total, share = figures["tput_per_gpu"], row["isl"] / (row["isl"] + row["osl"])
        rates = [figures.get(f"{kind}_tput_per_gpu", 0) for kind in ("input", "output")]
        if row["disagg"] and abs(sum(rates) - total) > total * 1e-4:
            rates = [rate * gpus / (prefill + decode) for rate, gpus in zip(rates, (prefill, decode), strict=True)]
        if abs(sum(rates) - total) <= total / 100:
            share = rates[0] / sum(rates)
        points.setdefault((1 / figures["median_tpot"], total), share)
    best = [(x, y) for x, y in points if not any(u >= x and v >= y and (u, v) != (x, y) for u, v in points)]
    return [(x, y, points[x, y]) for x, y in sorted(best)]


def steffen(xs, ys, x):
    """In the form of Steffen's paper of 1990: a cubic in the distance from the knot below."""
    h = [b - a for a, b in pairwise(xs)]
    s = [(b - a) / width for (a, b), width in zip(pairwise(ys), h, strict=True)]
    m = [s[0]] * len(xs)
    for i in range(1, len(s)):
        p = (s[i - 1] * h[i] + s[i] * h[i - 1]) / (h[i - 1] + h[i])
        signs = sum((slope > 0) - (slope < 0) for slope in s[i - 1 : i + 1])
        m[i] = signs * min(abs(s[i - 1]), abs(s[i]), abs(p) / 2)
    if len(s) > 1:
        m[0], m[-1] = 1.5 * s[0] - m[1] / 2, 1.5 * s[-1] - m[-2] / 2
    i = max(place for place in range(len(s)) if xs[place] <= x)
    d = x - xs[i]
    return (
        (m[i] + m[i + 1] - 2 * s[i]) / h[i] ** 2 * d**3
        + (3 * s[i] - 2 * m[i] - m[i + 1]) / h[i] * d**2
        + m[i] * d
        + ys[i]
    )


def profit_of(rows, target, hardware):
    xs, ys, shares = zip(*knots_of(rows), strict=True)
    if not xs[0] <= target <= xs[-1]:
        return None
    share, figures = steffen(xs, shares, target), hardware[rows[0]["hardware"]]
    kept = steffen(xs, ys, target) * 0.0036 * (share + 4 * (1 - share)) * 0.6 * 0.7
    return (kept - figures["usd_per_gpu_hour"]["hyperscaler"]) * 8760e6 / figures["all_in_kw"]


def test_every_published_series_is_priced_as_worked_out_here_or_skipped_with_its_reason(wattmark, shared_data):
    hardware = json.loads(shared_data("power/hardware.json").read_text())["skus"]
    series = series_in([row for name in FILES for row in json.loads(shared_data(name).read_text())])
    wattmark.run("ingest", *map(shared_data, FILES))

    for target in (45, 100):
        plan = wattmark.json(*PROFIT, "--target", target, "--all-runs", "--power", "compare")
        results = {(key_of(study, row), row["power"]): row for study in plan["studies"] for row in study["rows"]}
        assert set(results) == {(key, power) for key in series for power in ("provisioned", "modelled")}
        priced = 0
        for key, rows in series.items():
            expected = profit_of(rows, target, hardware)
            reasons = [results[key, power]["reason"] for power in ("provisioned", "modelled")]
            # The published watts have no verdict and no version, so none of them is modelled.
            assert reasons == (["outside-measured-range"] * 2 if expected is None else [None, "no-measured-power"]), key
            assert results[key, "provisioned"]["profit_usd"] == (expected and approx(expected, rel=1e-6)), key
            priced += expected is not None
        assert 50 < priced < len(series)

    newest = {key[:3]: key for key in sorted(series, key=lambda key: (series[key][0]["date"], key[3]))}
    plan = wattmark.json(*PROFIT)
    assert sorted(key_of(study, row) for study in plan["studies"] for row in study["rows"]) == sorted(newest.values())
    for study in plan["studies"]:
        profits = [row["profit_usd"] for row in study["rows"] if row["status"] == "priced"]
        assert profits == sorted(profits, reverse=True)
