"""Power as `run` and `load` measure it, from the sensor to the store."""

import asyncio
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from rig_scripted import codes
from rig_sensors import dcgm_page, uuid_of
from rig_sweep import QUICK

EIGHT = [101 + 10 * index for index in range(8)]
POWER = "--power-interval 0.02 --request-count 3"


def real_case(tp=None, *words, **power):
    """Its server is no simulation, as far as wattmark can tell."""
    command = [*words, sys.executable, "-S", str(Path(__file__).with_name("faulty_server.py")), "--port", "${PORT}"]
    server = {"command": command, "common_args": {"tp": tp} if tp else {}}
    return {"backend": "own", "server": server, "power": {"interval": 0.05} | power}


def powers(wattmark, sweep, *cases, **options):
    result = wattmark.json("run", sweep.matrix(*cases), **options)
    by_id = {point["point_id"]: point["power"] for point in result["points"]}
    return [by_id[case["point_ids"][0]] for case in result["cases"]]


def total_or_reason(power):
    return power["avg_total_gpu_power_w"] if power["power_valid"] else power["power_invalid_reasons"][0]


def stored_logs(wattmark):
    with closing(sqlite3.connect(wattmark.folder / "wattmark.db")) as store:
        return sorted(name.split("/", 1)[1] for (name,) in store.execute("SELECT name FROM telemetry"))


def test_only_the_measured_window_counts(machine, scripted):
    machine.nvml(120, 55)

    async def script(call):
        if call.number == 0:  # The warm-up, at whose end the power rises.
            machine.set(0, power_mw=720000)
            reads = machine.reads()
            while machine.reads() < reads + 3:
                await asyncio.sleep(0.005)
        await call.answer(gap=0.02)

    result = scripted(script).load(f"{POWER} --warmup-request-count 1 --power-gpus 0")
    power, joules = result["power"], 720 * result["duration_s"]
    assert (power["power_valid"], power["avg_power_w"], power["cpu_power_valid"]) == (1, 720, None)
    assert power["total_gpu_energy_j"] == pytest.approx(joules, abs=0.002)
    assert power["joules_per_output_token"] == pytest.approx(joules / 6, abs=0.001)
    assert power["joules_per_successful_query"] == pytest.approx(joules / 3, abs=0.001)
    assert "power_short_window" in codes(result["verdict"]["warnings"])


def test_roles_and_graces_sockets_get_their_own_figures(machine, scripted):
    machine.nvml(600, 400, 300, 75)
    machine.grace({f"{kind} Power Socket {n}": w + n for kind, w in (("Grace", 90), ("Module", 1500)) for n in (0, 1)})
    power = scripted().load(f"{POWER} --power-prefill-gpus 0 --power-decode-gpus {uuid_of(1)},12:00.0")["power"]
    assert (power["prefill_avg_power_w"], power["decode_avg_power_w"], power["avg_total_gpu_power_w"]) == (
        600,
        350,
        1300,
    )
    assert {worker["role"]: worker["num_gpus"] for worker in power["workers"]} == {"prefill": 1, "decode": 2}
    assert (power["cpu_power_valid"], power["avg_total_cpu_power_w"], power["avg_total_module_power_w"]) == (
        True,
        181,
        3001,
    )


@pytest.mark.parametrize("second_die", [0, "N/A"])
def test_a_card_with_two_dies_counts_once(machine, scripted, second_die):
    machine.amd(500, second_die)
    assert total_or_reason(scripted().load(f"{POWER} --power-gpus all --gpus 2")["power"]) == 500


def test_a_sensor_that_fails_costs_the_run_only_if_power_is_required(machine, scripted):
    async def script(call):
        machine.set(0, power_mw="error 15")
        await call.answer()

    for flags, required in (("", False), ("--require-power", True)):
        machine.nvml(300)
        result = scripted(script).load(f"{POWER} --power-gpus 0 {flags}")
        assert (result["power"]["power_valid"], result["power"]["total_gpu_energy_j"]) == (0, None)
        assert ("power_required" in codes(result["verdict"]["reasons"])) == required
        assert "GPU is lost" in str(result["verdict"]["warnings"])


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("--require-power", 2, "add --power-gpus"),
        ("--power-gpus 5", 2, "'5' is not one of the 2 GPUs"),
        ("--power-prefill-gpus 0", 2, "both roles"),
        ("--power-gpus all --gpus 1 --require-power", 1, "2 GPUs would be measured, and the deployment has 1"),
        ("--tag novalue", 2, "KEY=VALUE"),
    ],
)
def test_what_cannot_give_power_shows_before_any_request(wattmark, machine, scripted, flags, status, cause):
    machine.nvml(1, 2)
    server = scripted()
    assert cause in wattmark.run(*server.command(flags), status=status).stderr
    assert server.calls == []


def test_a_simulated_engine_gets_no_real_gpus_watts(wattmark, sweep, machine):
    machine.nvml(300)
    assert powers(wattmark, sweep, {"server": {"common_args": QUICK["server"]["common_args"] | {"tp": 1}}}) == [None]
    assert machine.reads() == 0
    load = f"load --url {wattmark.mock('--ttft-ms', 0, '--itl-ms', 0)} --isl 8 --osl 2 {POWER} --power-gpus 0"
    assert total_or_reason(wattmark.json(*load.split(), status=None)["power"]) == "simulated_engine"
    assert stored_logs(wattmark) == []


def test_with_no_sensor_a_run_goes_on_unless_power_is_required(wattmark, sweep, machine):
    done = wattmark.run("run", sweep.matrix(real_case(1)), "--json")
    (point,) = json.loads(done.stdout)["points"]
    assert (point["verdict"]["valid"], total_or_reason(point["power"])) == (True, "no_power_sensor")
    assert "power is unavailable: no GPU power sensor was found (nvml: nvmlInit_v2 failed" in done.stderr

    required = sweep.matrix(real_case(1, required=True))
    (case,) = wattmark.json("run", required, "--resume", status=1)["cases"]
    assert case["error"].startswith("power is required, but no GPU power sensor")
    assert sweep.logs().count("started as") == 1
    machine.nvml(250)
    assert total_or_reason(wattmark.json("run", required, "--resume")["points"][0]["power"]) == 250


def with_env(case, **variables):
    return case | {"env": {"common": variables}}


def test_the_jobs_gpu_0_is_physical_gpu_6(wattmark, sweep, machine):
    machine.nvml(*EIGHT)
    expected = [
        (real_case(1), 161),
        (real_case(2), 161 + 121),
        (with_env(real_case(1), CUDA_VISIBLE_DEVICES=f"{uuid_of(3)[:7]},0"), 131),
        (with_env(real_case(), CUDA_VISIBLE_DEVICES="4,5,-1,6"), 141 + 151),
        (real_case(1, gpus=["17:00.0"]), 171),
        (real_case(), "job_gpus_unknown"),
        (real_case(1, "env", "CUDA_VISIBLE_DEVICES=1"), "job_gpus_unknown"),
        (with_env(real_case(1), CUDA_VISIBLE_DEVICES="MIG-1"), "job_gpus_unknown"),
    ]
    found = powers(wattmark, sweep, *(case for case, _ in expected), env={"CUDA_VISIBLE_DEVICES": "6,2"})
    assert list(map(total_or_reason, found)) == [total for _, total in expected]
    assert len(stored_logs(wattmark)) == len(expected)


def test_under_a_cgroup_the_jobs_gpus_are_found_among_the_exporters_by_uuid(wattmark, sweep, machine):
    machine.nvml(1, 2)
    machine.set(0, denied="")
    machine.set(1, uuid=uuid_of(6))
    cases = [real_case(1), real_case(1, exporter_url=machine.exporter(dcgm_page(EIGHT)))]
    assert list(map(total_or_reason, powers(wattmark, sweep, *cases))) == [2, 161]


def test_mixed_models_need_a_known_order(wattmark, sweep, machine):
    machine.nvml(30, 700)
    machine.set(0, model="T4", bus="00000000:CA:00.0")
    cases = [real_case(1), with_env(real_case(1), CUDA_DEVICE_ORDER="PCI_BUS_ID")]
    assert list(map(total_or_reason, powers(wattmark, sweep, *cases))) == ["job_gpus_unknown", 700]


def test_rocms_numbers_follow_the_kernel_and_not_amd_smi(wattmark, sweep, machine):
    machine.amd(100, 200, 300, 400, kernel_order=[3, 2, 0, 1])
    (machine.root / "dev/dri/renderD131").unlink()
    filtered = with_env(real_case(1), ROCR_VISIBLE_DEVICES="GPU-000000000000abc0,2", HIP_VISIBLE_DEVICES="1")
    assert list(map(total_or_reason, powers(wattmark, sweep, real_case(1), filtered))) == [300, 200]


@pytest.mark.parametrize("sensor", ["nvml", "nvidia-smi", "amd-smi"])
def test_a_partition_is_given_its_cards_power_only_if_the_card_is_named(wattmark, sweep, machine, sensor):
    if sensor == "nvml":
        machine.nvml(700)
        machine.set(0, mig=1, pending_mig=0)
    elif sensor == "nvidia-smi":
        machine.tool(sensor, [{"uuid": "GPU-1", "power.draw": 700, "mig.mode.current": "Enabled"}])
    else:
        machine.partitioned_amd(700)
    found = powers(wattmark, sweep, real_case(1), real_case(1, gpus=["all"]))
    assert list(map(total_or_reason, found)) == ["job_gpus_unknown", 700]


def test_each_command_is_a_run_with_its_tags(wattmark, sweep):
    ci = {"GITHUB_SHA": "c0ffee", "GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": "7", "GITHUB_SERVER_URL": "http://ci"}
    tags = ["--tag", "rack=a=1, b", "--tag", "api_key=hush"]
    first, second = wattmark.json("run", sweep.matrix(QUICK | {"concurrency": [1, 2]}), *tags, env=ci)["points"]
    load = f"load --url {wattmark.mock('--ttft-ms', 0, '--itl-ms', 0)} --isl 8 --osl 2 --request-count 1 --tag a=b"
    third = wattmark.json(*load.split(), status=None)

    assert first["run"] == second["run"]
    assert (first["run"]["commit"], first["run"]["url"]) == ("c0ffee", "http://ci/o/r/actions/runs/7")
    assert third["run"]["id"] not in ("", first["run"]["id"])
    assert (second["tags"], third["tags"]) == ({"rack": "a=1, b", "api_key": "(hidden)"}, {"a": "b"})


def test_gpu_0_on_two_slurm_nodes_is_two_gpus_and_a_clock_850_ms_off_is_corrected(wattmark, sweep, slurm, machine):
    machine.nvml(600, 70, node="n1")
    machine.nvml(350, 70, node="n2")
    case = real_case(1, required=True) | {
        "prefill": {"workers": 1},
        "decode": {"workers": 1},
        "runner": {"gpus_per_node": 2},
    }
    case["router"] = {"backend": "sglang"}
    env = {"LD_PRELOAD": str(machine.libraries / "libstand_in_clock.so"), "CLOCK_AHEAD_ON": "n2"}
    (point,) = slurm.run(sweep.matrix(case), "--tag", "rack=7", env=env)["points"]

    power = point["power"]
    assert (power["prefill_avg_power_w"], power["decode_avg_power_w"], power["avg_power_w"]) == (600, 350, 475)
    assert {worker["role"]: worker["hosts"] for worker in power["workers"]} == {"prefill": ["n1"], "decode": ["n2"]}
    assert "power_clock: the clock of n2" in str(point["verdict"]["warnings"])
    assert stored_logs(wattmark) == ["n1/nvml", "n2/nvml"]
    assert (point["tags"], bool(point["run"]["id"])) == ({"rack": "7"}, True)
