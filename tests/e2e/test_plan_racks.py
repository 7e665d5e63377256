"""`plan size` with a power budget alone: the whole racks that fit."""

import pytest
from fleet_by_hand import exact, racks_in
from plan_rows import grace, ingest, row, sheet, watts
from pytest import approx

GB200 = ("--power-budget", "2MW", "--hardware", "gb200")
EDGES = (("gb200", 1), ("gb200", 15), ("gb300", 7), ("h100", 3), ("vr200", 11))


def fits(wattmark, *words, status=0):
    (count,) = wattmark.json("plan", "size", *words, status=status)["racks"]
    return {fit["basis"]: fit for fit in count["fits"]}


def gb200_rack_kw(tray_w, pue=1.1):
    """By the published model, for a load at which the supplies are 96.5% efficient."""
    load = 18 * (tray_w + 126 + 130 + 22 + 130 + 40) + 9 * (406.4 + 50)
    dc = load / 0.9725 + 2 * 100
    assert 0.3 <= dc / 264_000 <= 1
    return dc / 0.965 * pue / 1000


def tray(gpu_w, peak_w=None, module_w=None, **more):
    power = watts(gpu_w, 4) | grace(module_w) | {"peak_total_gpu_power_w": peak_w}
    return row(40, 5000, hw="gb200", gpus=4, **power | more)


def test_fourteen_gb200_racks_fit_two_megawatts_with_no_store(wattmark):
    found = fits(wattmark, *GB200)
    assert [found["provisioned"][key] for key in ("racks", "gpus", "pue", "reserve")] == [14, 1008, None, None]
    assert (found["provisioned"]["kw_per_rack"], found["provisioned"]["left_kw"]) == approx((134.64, 115.04))
    assert [(found[basis]["racks"], found[basis]["reason"]) for basis in ("modelled", "observed-peak")] == [
        (None, "no-points")
    ] * 2
    assert "holds 14 whole racks of GB200 NVL72 (1008 GPUs)" in wattmark.run("plan", "size", *GB200).stdout
    assert "| gb200 | provisioned | 14 |" in wattmark.run("plan", "size", *GB200, "--format", "markdown").stdout
    assert [line["racks"] for line in sheet(wattmark, "plan", "size", *GB200)] == ["14", "", ""]
    assert fits(wattmark, *GB200, "--pue", 2)["provisioned"]["racks"] == 14
    assert fits(wattmark, *GB200, "--price-table", "april_2026")["provisioned"]["racks"] == 13
    assert list(wattmark.folder.iterdir()) == []


def test_every_hardware_at_budgets_on_either_side_of_a_whole_rack(wattmark):
    listed = {each["key"]: each for each in wattmark.json("power", "--print", "hardware")["hardware"]}
    per_rack = {key: 72 if "NVL72" in each["name"] else 32 for key, each in listed.items()}
    edges = [int(racks * per_rack[key] * exact(listed[key]["all_in_kw"]) * 1000) for key, racks in EDGES]
    for budget in (1, 10**9, *edges, *(edge - 1 for edge in edges)):
        counts = wattmark.json("plan", "size", "--power-budget", f"{budget}W", "--gpus-per-rack", 72)["racks"]
        counts += wattmark.json("plan", "size", "--power-budget", f"{budget / 1000}kW")["racks"]
        for count in counts:
            key, size, fit = count["hardware"], count["gpus_per_rack"], count["fits"][0]
            if size is None:
                assert (fit["racks"], fit["gpus"]) == (None, budget // (exact(listed[key]["all_in_kw"]) * 1000))
            elif budget < 10**9 or key == "gb200":
                assert size == (72 if count["rack_size_from"] == "user" else per_rack[key])
                assert fit["racks"] == racks_in(budget, listed[key]["all_in_kw"], size), (key, budget)
        assert len(counts) == 2 * len(listed)


def test_modelled_and_peak_racks_go_by_the_hungriest_point(wattmark):
    ingest(wattmark, [tray(3600, 4600), tray(4000, 4200, conc=80)], 1, "2026-02-01")
    ingest(wattmark, [tray(3000, 3100)], 2)
    ingest(wattmark, [tray(4700, 4800)], 3, "2026-03-02", "--unofficial")
    ingest(wattmark, [tray(4700, 4800)], 4, "2026-03-02", "--simulated")
    budget = ("--power-budget", "100MW", "--hardware", "GB200")
    found = fits(wattmark, *budget)
    modelled, peak = found["modelled"], found["observed-peak"]
    assert modelled["kw_per_rack"] == approx(gb200_rack_kw(4000 / 0.85 + 300) * 1.1, abs=1e-3)
    assert peak["kw_per_rack"] == approx(gb200_rack_kw(4600 / 0.85 + 300), abs=1e-3)
    assert modelled["racks"] == int(100_000 // (gb200_rack_kw(4000 / 0.85 + 300) * 1.1))
    assert peak["racks"] == int(100_000 // gb200_rack_kw(4600 / 0.85 + 300)) > peak["fewest_racks"]
    assert [(fit["pue"], fit["reserve"], fit["points"], fit["gpu_board_w"]) for fit in (modelled, peak)] == [
        (1.1, 1.1, 3, 1000),
        (1.1, None, 3, 1150),
    ]
    assert peak["cautions"] == ["above-provisioned"]
    assert "go by the smaller count" in wattmark.run("plan", "size", *budget).stdout
    cooled = fits(wattmark, *budget, "--pue", 1.4)["observed-peak"]
    assert cooled["kw_per_rack"] == approx(gb200_rack_kw(4600 / 0.85 + 300, 1.4), abs=1e-3)
    assert fits(wattmark, *budget, "--run", 2)["modelled"]["gpu_board_w"] == 750
    assert fits(wattmark, *budget, "--run", 4)["modelled"]["simulated"] and not modelled["simulated"]


def test_a_modules_peak_adds_the_gpus_rise_and_its_regulator_loss(wattmark):
    ingest(wattmark, [tray(3000, 3850, module_w=4000)])
    assert fits(wattmark, *GB200)["observed-peak"]["kw_per_rack"] == approx(gb200_rack_kw(5000), abs=1e-3)


def test_a_chassis_says_why_a_figure_is_missing_or_may_be_low(wattmark):
    b200 = ("--power-budget", "2MW", "--hardware", "b200")
    ingest(wattmark, [row(40, 5000)])
    assert fits(wattmark, *b200)["modelled"]["reason"] == "telemetry"
    ingest(wattmark, [row(40, 5000, gpus=4, **watts(3600, 4))], 2)
    assert fits(wattmark, *b200)["modelled"]["reason"] == "topology"
    ingest(wattmark, [row(80, 2000, **watts(2400))], 3)
    for runs, reason in (((), "hotter-point"), (("--run", 3), "light-load")):
        fit = fits(wattmark, *b200, *runs)["modelled"]
        assert (fit["reason"], fit["racks"], fit["kw_per_rack"]) == (reason, None, None)
    ingest(wattmark, [row(40, 5000, gpus=4, **watts(2900, 4)), row(80, 2000, **watts(5600))], 6)
    found = fits(wattmark, *b200, "--run", 6)
    assert found["modelled"]["kw_per_rack"] == approx(4 * 10.2227 * 1.1, rel=1e-5)
    assert found["modelled"]["cautions"] == ["hotter-point"]
    assert found["observed-peak"]["racks"] is None
    assert [found["provisioned"][key] for key in ("racks", "hosts")] == [36, 146]
    ingest(wattmark, [row(80, 2000, peak_total_gpu_power_w=5600, **watts(2400))], 4)
    assert fits(wattmark, *b200, "--run", 4)["observed-peak"]["kw_per_rack"] == approx(4 * 10.2227)
    ingest(wattmark, [row(80, 2000, peak_total_gpu_power_w=40_000, **watts(2400))], 5)
    assert fits(wattmark, *b200)["observed-peak"]["reason"] == "model-domain"


def test_the_users_figures_apply(wattmark):
    own = "prices: {tables: {late_2026: {rows: {gb200: {all_in_kw: 2}}}}}\n"
    (wattmark.folder / "own.yaml").write_text(own + "power_model: {racks: {gb200: {compute_trays: 9}}}")
    fit = fits(wattmark, *GB200, "--hardware-file", "own.yaml")["provisioned"]
    assert (fit["racks"], fit["kw_per_rack"]) == (27, 72)


def write_meter(wattmark, unit, *feeds):
    lines = [f"2026-03-01T12:0{minute}:00Z,{a},{b}" for minute, (a, b) in enumerate(zip(*feeds, strict=True))]
    (wattmark.folder / "pdu.csv").write_text("\n".join([f"Time,Feed A ({unit}),Feed B ({unit})", *lines]))


def test_a_meters_peak_is_of_its_feeds_at_one_instant(wattmark):
    meter = (*GB200, "--meter", "pdu.csv", "--meter-gpus", 72)
    write_meter(wattmark, "kW", (40, 70, 55, 40), (40, 30, 55, 45))
    fit = fits(wattmark, *meter)["metered-peak"]
    assert (fit["racks"], fit["pue"], fit["kw_per_rack"]) == (16, 1.1, approx(121))
    assert "110.00 kW for 72 GPUs at 2026-03-01T12:02:00Z" in wattmark.run("plan", "size", *meter).stdout
    assert fits(wattmark, *meter, "--meter-sees", "facility")["metered-peak"]["racks"] == 18
    assert fits(wattmark, *meter, "--meter-to", "2026-03-01T12:01:00Z")["metered-peak"]["kw_per_rack"] == approx(110)
    assert fits(wattmark, *meter[:-1], 144 * 2)["metered-peak"]["reason"] == "light-load"
    assert "whole racks" in wattmark.run("plan", "size", *meter[:-1], 8, status=2).stderr
    assert "one --hardware" in wattmark.run("plan", "size", *meter, "--hardware", "gb300", status=2).stderr
    late = fits(wattmark, *meter, "--meter-to", "2026-03-01T13:00:00Z", status=1)["metered-peak"]
    assert "does not cover" in late["detail"]

    write_meter(wattmark, "kWh", (10, 10.5, 11.5, 12), (20, 21, 22, 22.5))
    assert fits(wattmark, *meter)["metered-peak"]["kw_per_rack"] == approx(132)
    write_meter(wattmark, "kWh", (10, 10.5, 0.5, 1), (20, 21, 22, 22.5))
    assert "reset" in fits(wattmark, *meter, status=1)["metered-peak"]["detail"]


def test_spellings_of_a_budget(wattmark):
    for text in ("2MW", "2 MW", "2mw", "2000kW", "2000KW", "0.002GW", "2e6W", "2,000,000 W"):
        assert wattmark.json("plan", "size", "--power-budget", text)["inputs"]["power_budget_w"] == 2e6


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("2",), "2W, 2kW, 2MW or 2GW"),
        (("2mW",), "milliwatts"),
        (("2MVA",), "power factor"),
        (("2MWh",), "energy"),
        (("1,500kW",), "thousands or decimals"),
        *[((bad,), "with its unit") for bad in ("2M", "0MW", "MW", "9e9GW", "nanW")],
        (("2MW", "--hardware", "gb20"), "gb200"),
        (("2MW", "--db", "other.db"), "other.db"),
        (("2MW", "--gpus-per-rack", 36), "multiple of 8"),
        (("2MW", "--meter-gpus", 72), "go together"),
    ],
)
def test_bad_input_is_refused_with_its_cause(wattmark, words, said):
    assert said in wattmark.run("plan", "size", "--power-budget", *words, status=2).stderr
