"""`wattmark telemetry record`, with each collector."""

import csv
import itertools
import json
import signal
import subprocess
import time
from datetime import datetime

import pytest
from rig_sensors import dcgm_page, uuid_of
from rig_sweep import AWKWARD, wait_until

RECORD = ("telemetry", "record", "--interval", 0.02)
BRIEFLY = (*RECORD, "--duration", 0.1)
READINGS = ["temperature_c", "sm_clock_mhz", "memory_clock_mhz", "utilization_pct", "memory_utilization_pct"]


def rows(wattmark, name="gpu_metrics.csv"):
    path = wattmark.folder / name
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def values(wattmark, *columns):
    return {tuple(row[column] for column in columns) for row in rows(wattmark)}


def watts(digest, key="gpus"):
    return {gpu["id"]: gpu["power_w"] and gpu["power_w"]["mean"] for gpu in digest[key]}


def test_nvml_is_preferred_and_its_log_digests_to_the_same_figures(wattmark, machine):
    machine.nvml(76.123, 650)
    machine.set(0, celsius=41, sm_mhz=1980, memory_mhz=2619, busy=97, memory_busy=12, counter_mw=76123)
    machine.set(1, counter_mw=650000, versioned_celsius=58)
    machine.tool("nvidia-smi", [{"power.draw": 1}])
    recorded = wattmark.json(*BRIEFLY, env={"CUDA_VISIBLE_DEVICES": "1"})

    assert watts(recorded) == pytest.approx({"0": 76.123, "1": 650})
    assert values(wattmark, "gpu", "uuid", "collector", "power_field", *READINGS) == {
        ("0", uuid_of(0), "nvml", "nvmlDeviceGetPowerUsage", "41", "1980", "2619", "97", "12"),
        ("1", uuid_of(1), "nvml", "nvmlDeviceGetPowerUsage", "58", "", "", "", ""),
    }
    start, end = (rows(wattmark, f"gpu_metrics_energy_{end}.csv")[1] for end in ("start", "end"))
    own = [row["energy_counter_j"] for row in rows(wattmark) if row["gpu"] == "1"]
    assert [start["total_energy_consumption"], end["total_energy_consumption"]] == [own[0], own[-1]]
    assert float(own[-1]) / 650 == pytest.approx(time.monotonic(), abs=60)  # Joules, not millijoules.
    assert wattmark.json("telemetry", "digest", "gpu_metrics.csv")["gpus"] == recorded["gpus"]


def test_a_counter_that_disagrees_is_kept_beside_the_integral_and_flagged(wattmark, machine):
    machine.nvml(327)
    machine.set(0, counter_mw=1870)
    check = wattmark.json(*BRIEFLY)["energy_counter_check"]
    assert check["within_tolerance"] is False
    assert 0 < check["counter_rise_j"] < check["integrated_energy_j"]


def test_a_counter_that_is_reset_gives_no_total(wattmark, machine):
    machine.nvml(300)
    machine.set(0, counter_mw=300000)
    reset = f"cd '{machine.folder}/nvml/0'; echo 1 >new; mv new counter_mw"
    check = json.loads(wattmark.run(*RECORD, "--json", "--", "sh", "-c", reset).stdout)["energy_counter_check"]
    assert (check["counter_rise_j"], check["negative_delta_gpus"]) == (None, ["0"])


def test_a_lost_reading_is_absent_and_a_signal_ends_the_log_with_one_more_sample(wattmark, machine):
    machine.nvml(300)
    recorder = wattmark.start(*RECORD, stderr=subprocess.PIPE)
    for answer, cell in ((300000, "300"), ("error 15", ""), (301000, "301")):
        machine.set(0, power_mw=answer)
        wait_until(lambda cell=cell: (cell,) in values(wattmark, "power_w"))
    signalled = time.time()
    recorder.send_signal(signal.SIGINT)
    table, said = recorder.communicate()

    assert (recorder.returncode, said.count("GPU 0 gave no power: GPU is lost")) == (0, 1)
    assert "300.00  301.00" in table
    assert datetime.fromisoformat(rows(wattmark)[-1]["timestamp"]).timestamp() >= signalled


def test_nvidia_smi_is_read_in_utc_and_dies_with_wattmark(wattmark, machine, sweep):
    gpu = {"uuid": "GPU-1", "power.draw": "76.10", "temperature.gpu": 33, "clocks.current.sm": 345}
    gpu |= {"clocks.current.memory": 2619, "utilization.gpu": 5, "utilization.memory": 1}
    machine.tool("nvidia-smi", [gpu, {"uuid": "GPU-2"}])
    recorder = wattmark.start(*RECORD, env=wattmark.env | {"TZ": "JST-9"})
    wait_until(lambda: len(rows(wattmark)) > 4)
    recorder.kill()
    wait_until(lambda: sweep.processes() == [])

    assert values(wattmark, "gpu", "uuid", "collector", "power_w", *READINGS) == {
        ("0", "GPU-1", "nvidia-smi", "76.1", "33", "345", "2619", "5", "1"),
        ("1", "GPU-2", "nvidia-smi", "", "", "", "", "", ""),
    }
    assert datetime.fromisoformat(rows(wattmark)[0]["timestamp"]).timestamp() == pytest.approx(time.time(), abs=600)


def test_a_tool_that_dies_is_started_again_and_its_cut_row_is_dropped(wattmark, machine):
    machine.tool("nvidia-smi", [{"power.draw": 80, "cut": True}])
    recorder = wattmark.start(*RECORD, stderr=subprocess.PIPE)
    wait_until(lambda: len(rows(wattmark)) > 2)
    recorder.terminate()
    assert "nvidia-smi: it exited with code 15" in recorder.communicate()[1]
    assert values(wattmark, "power_w") == {("80",)}


def test_amd_smi_gives_the_field_that_each_card_has(wattmark, machine):
    absent = dict.fromkeys(["current_socket_power", "average_socket_power", "hotspot"], "N/A")
    common = absent | {"edge": 30, "gfx_0_clk": 2100, "mem_0_clk": 1300, "gfx_activity": 99, "umc_activity": 40}
    cards = [{"current_socket_power": 700, "hotspot": 70}, {"average_socket_power": 400}]
    cards.append({"average_socket_power": 0xFFFF})
    gpus = [{"bus": "", "uuid": f"u{i}", "counter_w": 5, "metrics": common | card} for i, card in enumerate(cards)]
    machine.tool("amd-smi", gpus)
    recorded = wattmark.json(*BRIEFLY)

    assert watts(recorded) == {"0": 700, "1": 400, "2": None}
    assert values(wattmark, "uuid", "power_field", *READINGS) >= {
        ("u0", "current_socket_power", "70", "2100", "1300", "99", "40"),
        ("u1", "average_socket_power", "30", "2100", "1300", "99", "40"),
    }
    assert recorded["energy_counter_check"]["counter_rise_j"] > 0
    assert list(recorded["unavailable"]) == ["nvml", "nvidia-smi", "hwmon"]


def test_the_counters_are_found_beside_a_log_of_any_name(wattmark, machine):
    machine.tool("amd-smi", [{"bus": "", "uuid": "u0", "counter_w": 5, "metrics": {"current_socket_power": 700}}])
    assert wattmark.json(*BRIEFLY, "--output", "node1.log")["energy_counter_check"]["counter_rise_j"] > 0


def test_amd_smi_of_rocm_6_0_is_read_by_its_own_names(wattmark, machine):
    listing = "gpu,bdf,uuid\n0,0000:0c:00.0,u0"
    metrics = "gpu,gfx_usage,mem_usage,current_power,power_limit,cur_clk,MEM_cur_clk,edge,hotspot"
    metrics += "\n0,99,40,612,750,2100,1300,N/A,70"
    machine.program("amd-smi", f"if [ $1 = list ]; then echo '{listing}'; else echo '{metrics}'; fi")
    wattmark.run(*BRIEFLY, "--gpus", "0c:00.0")
    assert values(wattmark, "uuid", "power_w", *READINGS) == {("u0", "612", "70", "2100", "1300", "99", "40")}


def test_a_partitioned_amd_card_counts_once(wattmark, machine):
    machine.partitioned_amd(700, 300)
    done = wattmark.run(*BRIEFLY, "--json")
    assert watts(json.loads(done.stdout)) == {"0": 700, "2": 300}
    assert "unknown GPU" not in done.stderr


def test_the_dcgm_exporter_4_9_is_read_in_its_new_names_and_units(wattmark, machine):
    fields = {"BOARD_POWER_WATTS": 612.5, "GPU_ENERGY_JOULES_TOTAL": 1234, "GPU_TEMP_CELSIUS": 61}
    fields |= {"SM_CLOCK_HERTZ": 1.98e9, "MEMORY_CLOCK_HERTZ": 2.619e9, "GPU_UTIL_RATIO": 0.5}
    fields["MEMORY_UTIL_RATIO"] = 0.25
    page = "".join(f'DCGM_FI_DEV_{name}{{gpu="0",UUID="GPU-1"}} {value}\n' for name, value in fields.items())
    wattmark.run(*BRIEFLY, "--exporter-url", machine.exporter(page))
    assert values(wattmark, "power_w", "energy_counter_j", *READINGS) == {
        ("612.5", "1234", "61", "1980", "2619", "50", "25")
    }


def test_the_dcgm_exporter_counts_a_card_once_for_all_its_instances(wattmark, machine):
    machine.nvml(1)
    scrapes = itertools.count(1)

    def page():
        labels = 'gpu="0",UUID="=1+1,x",GPU_I_ID="{}"'
        lines = [f"DCGM_FI_DEV_POWER_USAGE{{{labels.format(instance)}}} 52.5" for instance in (3, 4)]
        return "\n".join([*lines, f"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{{{labels.format(3)}}} {next(scrapes)}000\n"])

    assert watts(wattmark.json(*BRIEFLY, "--exporter-url", machine.exporter(page))) == {"0": 52.5}
    assert values(wattmark, "collector", "uuid") == {("dcgm-exporter", "'=1+1,x")}
    assert rows(wattmark)[0]["energy_counter_j"] == "2"


def test_amds_exporter_gives_the_field_that_each_card_has(wattmark, machine):
    page = """\
gpu_package_power{gpu_id="0"} 650
gpu_average_package_power{gpu_id="0"} 0
gpu_energy_consumed{gpu_id="0"} 7e6
amd_gpu_power_usage{gpu_id="1"} 0
amd_gpu_average_package_power{gpu_id="1"} 410
gpu_power_usage{gpu_id="2",gpu_partition_id="0"} 241
gpu_power_usage{gpu_id="3",gpu_partition_id="1"} 0
"""
    wattmark.run(*BRIEFLY, "--exporter-url", machine.exporter(page))
    assert values(wattmark, "gpu", "power_w", "power_field", "energy_counter_j") == {
        ("0", "650", "gpu_package_power", "7"),
        ("1", "410", "gpu_average_package_power", ""),
        ("2", "241", "gpu_power_usage", ""),
    }


@pytest.mark.parametrize(
    ("page", "path", "cause"),
    [
        ("up 1\n", "", "has none of DCGM_FI_DEV_BOARD_POWER_WATTS, DCGM_FI_DEV_POWER_USAGE and"),
        (dcgm_page([1]), "/other?key=hush", "/other answered HTTP 404"),
        (dcgm_page([1], "a") + dcgm_page([2], "b"), "", "covers several hosts"),
    ],
    ids=["no power", "no page", "two hosts"],
)
def test_an_exporter_that_is_of_no_use_is_not_replaced_by_this_machines_gpus(wattmark, machine, page, path, cause):
    machine.nvml(1)
    said = wattmark.run(*BRIEFLY, "--exporter-url", machine.exporter(page) + path, status=1).stderr
    assert cause in said
    assert "hush" not in said


def test_graces_meters_are_found_by_name_and_never_added_up(wattmark, machine):
    machine.nvml(500)
    meters = {"TH500 Power Socket 1": 91, "Module Power Socket 0": 1500, "CPU Power Socket 0": 40.5}
    machine.grace(meters | {"SysIO Power Socket 0": 3, "Grace Power Socket 0": 90})
    recorded = wattmark.json(*BRIEFLY)
    assert watts(recorded) == {"0": 500}
    expected = {"module/0": 1500, "grace_socket/0": 90, "grace_socket/1": 91, "dcgm_cpu_rail/0": 40.5}
    assert watts(recorded, "cpu_sensors") == expected


def test_with_no_sensor_each_collector_gives_its_reason(wattmark, machine):
    machine.tool("nvidia-smi", [])
    said = wattmark.run(*BRIEFLY, status=1).stderr
    for reason in ("nvml: nvmlInit_v2 failed: Driver Not Loaded", "couldn't communicate", "amd-smi: it exited with"):
        assert reason in said
    assert rows(wattmark) == []
    listed = wattmark.json(*RECORD, "--list", env={"PATH": "/nowhere"}, status=1)
    assert (listed["devices"], listed["unavailable"]["amd-smi"]) == ([], "it is not on PATH")


def test_a_command_gets_its_words_unharmed_and_its_failure_keeps_the_log(wattmark, machine):
    machine.nvml(100, 200, 300)
    words = [AWKWARD, "[a,b]", "--json", "--", "", "digest"]
    command = ["sh", "-c", 'printf "%s|" "$@"; exit 3', "sh", *words]
    done = wattmark.run(*RECORD, "--gpus", "12:00.0,gpu-0a", "--", *command, status=1)
    assert done.stdout.startswith("|".join(words) + "|")
    assert "sh exited with code 3" in done.stderr
    assert values(wattmark, "gpu") == {("0",), ("2",)}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--gpus", "2"], "'2' is not one of the 2 GPUs that nvml sees"),
        (["--gpus", "GPU-"], "'GPU-' is not one of"),
        (["--gpus", f"0,{uuid_of(0)}"], "GPU 0 is named twice"),
        (["--output", "kept.csv"], "this file exists"),
        (["--collector", "exporter"], "the exporter's URL is missing"),
        (["--duraton", "1"], "the nearest is '--duration'"),
        (["out.csv"], "unexpected argument 'out.csv'"),
        (["--duration", "1", "--", "true"], "a command sets the length"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(wattmark, machine, flags, cause):
    machine.nvml(1, 2)
    (wattmark.folder / "kept.csv").write_text("kept")
    assert cause in wattmark.run(*RECORD, *flags, status=2).stderr
    assert [path.read_text() for path in wattmark.folder.glob("*.csv")] == ["kept"]
