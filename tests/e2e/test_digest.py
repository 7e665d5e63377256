"""`telemetry digest` reads a log as its tool or a spreadsheet saved it, and sums it up."""

import random
import statistics
from collections import defaultdict
from itertools import pairwise

import pytest

WATTS = [100, 300, 500, 500, 200]
EPOCH = 1781123640  # 2026-06-10 20:34:00 UTC


def rows(template, watts=WATTS):
    return "".join(template.format(t=t, unix=EPOCH + t, w=w) + "\n" for t, w in enumerate(watts))


HEADER = "timestamp, index, power.draw [W], temperature.gpu\n"
ROW = "2026/06/10 20:34:0{t}.000, 0, {w}.00 W, 3{t}"
CLEAN = HEADER + rows(ROW)


@pytest.fixture
def digest(wattmark):
    def run(content, *flags):
        (wattmark.folder / "log.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return wattmark.json("telemetry", "digest", "log.csv", *flags)

    return run


def test_with_no_header_a_row_wider_than_the_first_is_skipped(digest):
    tails = ["100.00 W", "200.00 W", "900.00 W, 1, 2, GPU-a", "300.00 W"]
    result = digest("".join(f"2026/03/01 12:00:0{second}.000, {tail}\n" for second, tail in enumerate(tails)))
    assert [(gpu["samples"], gpu["energy_j"]) for gpu in result["gpus"]] == [(3, 650)]
    assert result["skipped_rows"] == 1


def test_statistics_of_a_log(digest):
    result = digest(CLEAN)
    [gpu] = result["gpus"]
    assert (gpu["id"], gpu["samples"], gpu["energy_j"], gpu["max_gap_s"]) == ("0", 5, 1450, 1)
    expected = {"samples": 5, "mean": 320, "min": 100, "max": 500, "median": 300, "p95": 500, "p99": 500, "stddev": 160}
    assert gpu["power_w"] == expected
    assert gpu["temperature_c"]["p95"] == pytest.approx(33.8)
    assert gpu["sm_clock_mhz"] is None
    assert (result["time_zone"], result["time_zone_assumed"]) == ("UTC", True)


SAME_LOG = {
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "bom and cr": "\ufeff" + CLEAN.replace("\n", "\r"),
    "titles": "Power log, node 1\nTime zone: UTC\n\n" + CLEAN,
    "restarted": "Ctrl-C stops\n" + CLEAN.replace("\n2026", "\n\n,,,\nCtrl-C stops\n" + HEADER + "2026"),
    "semicolons": "Time;GPU ID;Power (W)\n" + rows("10.06.2026 20:34:0{t};0;{w},0"),
    "tabs": "sep=\t\nTIMESTAMP\tGPU\tPOWER_W\t\n" + rows("2026-06-10 08:34:0{t} PM\t0\t{w}\t"),
    "quoted lists": "timestamp,gpu,vcn,power_management,socket_power\n" + rows('{unix},0,"[1, 2]",ON,{w}'),
    "limits first": "time,device,power_cap,max_power,power_watts,extra\n" + rows("{unix}000,0,750,750,{w}"),
    "milliwatts": "time,gpu,power [mW]\n" + rows("2026-06-11T04:34:0{t}+08:00,0,{w}000"),
    "first power absent": "time,gpu,power.draw,power.draw.instant\n" + rows("2026-06-10T20:34:0{t}Z,0,[N/A],{w}"),
    "superchip first": "time,gpu,module.power.draw.average [W],power.draw [W]\n" + rows("{unix},0,2000,{w}"),
    "baseboard first": "time,gpu,ubb_power,socket_power\n" + rows("{unix},0,9000,{w}"),
    "no header": rows("2026/06/10 20:34:0{t}.000, 7 %, {w}.00 W, 700.00 W"),
    "backwards": HEADER + "".join(reversed(rows(ROW).splitlines(keepends=True))),
    "repeated stamps": "time,gpu,power\n" + rows("{unix},0,{w}") + f"{EPOCH + 4},0,100\n{EPOCH + 4},0,300\n",
}


@pytest.mark.parametrize("shape", SAME_LOG)
def test_every_spelling_gives_the_same_digest(digest, shape):
    result = digest(SAME_LOG[shape])
    [gpu] = result["gpus"]
    assert (gpu["id"], gpu["samples"], gpu["energy_j"], result["skipped_rows"]) == ("0", 5, 1450, 0)
    assert gpu["first_at"] == "2026-06-10T20:34:00Z"


def test_gpus_side_by_side(digest):
    result = digest("Timestamp,gpu,socket_power,hotspot,gpu,socket_power,hotspot,\n" + rows("{unix},0,{w},40,1,50,60"))
    assert [(g["id"], g["energy_j"], g["temperature_c"]["max"]) for g in result["gpus"]] == [
        ("0", 1450, 40),
        ("1", 200, 60),
    ]


@pytest.mark.parametrize("entity", ["#Entity", "# Entity"])
def test_dmon_has_no_times_but_a_counter(digest, entity):
    page = f"{entity}  POWER  TOTEC\nID  W  mJ\n"
    result = digest(page + "GPU 0  60.5  1000\n" + page + "  GPU 0  61.5  3500\nGPU 0  N/A  N/A\n")
    [gpu] = result["gpus"]
    assert (gpu["power_w"]["mean"], gpu["energy_j"], result["skipped_rows"]) == (61, None, 1)
    assert result["energy_counter_check"]["counter_rise_j"] == 2.5


@pytest.mark.parametrize(
    "bad",
    [
        "2026/06/10 20:34:05.000, 0, [N/A], 30\n",
        "2026/06/10 20:34:05.000, 0, -1 W, 30\n",
        "2026/06/10 20:34:05.000, , 70 W, 30\n",
        "2026/06/31 20:34:05.000, 0, 70 W, 30\n",
        "2026/06/10 20:34:05.000, NaN, 70 W, 30\n",
        "cannot read power, retrying\n",
        "165, 0, 70 W, 30\n",
        "2026/06/10 20:34:05.000, 0, 70 W, 30",
        "2026/06/10 20:34:05.000, 0, 7\n",
        '2026/06/10 20:34:05.000, 0, "7\n',
        "2026/06/10 20:34:05.000, 0, 72026/06/10 20:35:00.000, 0, 70 W, 30\n",
        "2026/06/10 20:34:05.000, 0, 7" + HEADER,
        "2026/06/1" + HEADER,
    ],
)
def test_a_bad_or_cut_row_is_counted_and_never_read_as_power(digest, bad):
    result = digest(CLEAN + bad)
    assert [(g["samples"], g["energy_j"]) for g in result["gpus"]] == [(5, 1450)]
    assert result["skipped_rows"] == 1


def test_each_card_uses_the_power_field_that_it_has(digest):
    log = "time,gpu,average_socket_power,current_socket_power\n0,2,N/A,999\n"
    result = digest(log + rows("{unix},0,{w},N/A\n{unix},1,N/A,{w}\n{unix},2,{w},999"))
    assert [(g["power_field"], g["energy_j"]) for g in result["gpus"]] == [
        ("average_socket_power", 1450),
        ("current_socket_power", 1450),
        ("average_socket_power", 1450),
    ]
    assert result["skipped_rows"] == 1


def test_an_index_that_is_always_0_does_not_merge_gpus(digest):
    result = digest("time,index,gpu,power\n" + rows("{unix},0,0.0,{w}\n{unix},0,1.0,50"))
    assert [(g["id"], g["energy_j"]) for g in result["gpus"]] == [("0", 1450), ("1", 200)]


def test_flags_override_each_guess(digest):
    log = "uptime,at,node,slot,index,power,draw\n" + rows("9,{unix},a,3,0,1,{w}")
    flags = ["--time-column", "at", "--host-column", "NODE", "--gpu-column", 4, "--power-column", "draw"]
    assert [(g["id"], g["energy_j"]) for g in digest(log, *flags)["gpus"]] == [("a/3", 1450)]


def test_times_are_read_in_the_given_zone_and_never_in_the_readers(wattmark, digest):
    wattmark.env["TZ"] = "JST-9"
    assert digest(CLEAN)["gpus"][0]["first_at"] == "2026-06-10T20:34:00Z"
    assert digest(CLEAN, "--time-zone=-07:00")["gpus"][0]["first_at"] == "2026-06-11T03:34:00Z"
    us_dates = "time,gpu,power\n" + rows("6/10/2026 20:34:0{t},0,{w}")
    assert digest(us_dates, "--date-order", "mdy")["gpus"][0]["first_at"] == "2026-06-10T20:34:00Z"


def test_clocks_that_wrap_or_go_back_an_hour_leave_no_gap(digest):
    assert digest("time,gpu,power\n23:59:59,0,100\n00:00:01,0,100\n")["gpus"][0]["energy_j"] == 200
    autumn = "time,gpu,power\n2026-10-25 02:59:59,0,100\n2026-10-25 02:00:01,0,100\n"
    [gpu] = digest(autumn, "--time-zone", "Europe/Berlin")["gpus"]
    assert (gpu["first_at"], gpu["energy_j"]) == ("2026-10-25T00:59:59Z", 200)


def test_readings_that_an_exporter_repeats_are_flagged(digest):
    def log(second_gpu):
        samples = (f"{t},a,0,{300 + t // 30}\n{t},a,1,{second_gpu(t)}\n" for t in range(90))
        return "time,hostname,gpu,power\n" + "".join(samples)

    stale = digest(log(lambda t: 400 + t // 30))
    assert stale["stale_hosts"] == [{"host": "a", "unchanged_s": 29}]
    assert "--collect-interval" in stale["warnings"][0]
    assert digest(log(lambda t: 400 + t % 7))["warnings"] == []


@pytest.mark.parametrize(
    ("end_j", "rise_j", "within", "warning"),
    [
        (1330, 330, True, None),
        (1187, 187, False, "187 J, but the power readings add up to 327 J"),
        (5, None, None, "fell"),
    ],
)
def test_energy_counters_are_a_second_opinion(wattmark, digest, end_j, rise_j, within, warning):
    (wattmark.folder / "log_energy_start.csv").write_text("gpu,total_energy_consumption\n0,1000\n1,0\n\n")
    (wattmark.folder / "log_energy_end.csv").write_text(f"gpu,total_energy_consumption\n0,{end_j}\n1,9999\n")
    result = digest("time,gpu,power\n0,0,327\n1,0,327\n", "--start", 0, "--end", 1)
    check = result["energy_counter_check"]
    assert (check["counter_rise_j"], check["integrated_energy_j"], check["within_tolerance"]) == (rise_j, 327, within)
    assert check["relative_error"] == (rise_j and pytest.approx(abs(rise_j - 327) / rise_j))
    assert check["negative_delta_gpus"] == ([] if rise_j else ["0"])
    assert [warning in text for text in result["warnings"]] == ([True] if warning else [])
    assert result["benchmark"]["power_valid"]


def test_counters_of_other_gpus_are_not_passed_over_in_silence(wattmark, digest):
    for end in ["start", "end"]:
        (wattmark.folder / f"log_energy_{end}.csv").write_text("gpu,total_energy_consumption\n7,1000\n")
    result = digest("time,gpu,power\n0,0,327\n1,0,327\n")
    assert (result["energy_counter_check"], "nothing is compared" in result["warnings"][0]) == (None, True)


REFUSED = {
    "timestamp, memory.used [MiB] (power_column_missing)": "timestamp, memory.used [MiB]\n1, 2\n".encode("utf-16"),
    "telemetry_file_empty": "\n",
    "a header and no rows": HEADER,
    "log.csv:2: error: no row is usable: '34:00.0' is not a time": HEADER + rows("34:0{t}.0, 0, {w}, 30"),
    "4 cells for 3 columns": "time,gpu,power\n" + rows("{unix},0,{w},5"),
    "--date-order": HEADER + rows("06/10/2026 20:34:0{t}, 0, {w}, 30"),
    "count of days": HEADER + rows("46183.8569{t}, 0, {w}, 30"),
    "thousands mark": "time;gpu;power\n1;0;1,234\n",
    "log.csv:7: error: a header with other columns": CLEAN + "timestamp, power.draw, index\n",
    "limit of 1 MiB": CLEAN + "x" * 2**21,
    "limit of 16,384 columns": CLEAN + "," * 16384 + "\n",
    "limit of 4,096 GPUs": "time,gpu,power\n" + "".join(f"1,{gpu},5\n" for gpu in range(4097)),
    "unpack it": b"\x1f\x8b\x08\x00",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_its_cause(wattmark, message):
    content = REFUSED[message]
    (wattmark.folder / "log.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert message in wattmark.run("telemetry", "digest", "log.csv", status=2).stderr


def test_a_file_past_the_limit_is_refused_unread(wattmark):
    with (wattmark.folder / "log.csv").open("wb") as sparse:
        sparse.truncate(4 * 2**30 + 1)
    assert "limit of 4 GiB" in wattmark.run("telemetry", "digest", "log.csv", status=2).stderr


def test_a_logs_text_cannot_drive_the_terminal(wattmark):
    (wattmark.folder / "log.csv").write_text("time,gpu,power\n1,a\x1b[2J,5\n\x1b[2J,0,5\n")
    text = wattmark.run("telemetry", "digest", "log.csv").stdout
    assert "line 3" in text
    assert "\x1b" not in text


def test_a_log_of_many_blocks_agrees_with_a_plain_calculation_from_a_file_and_a_pipe(wattmark, digest):
    rng = random.Random(7)
    samples = [(EPOCH + i // 3 - (i % 50 == 0), i % 3, rng.randrange(7000, 70000) / 100) for i in range(24_000)]
    samples = [(t if gpu != 2 else EPOCH + rng.randrange(9000), gpu, w) for t, gpu, w in samples]
    log = "time,gpu,power,note\n" + "".join(f"{t},{gpu},{w},{'x' * 30}\n" for t, gpu, w in samples)
    result = digest(log)
    assert wattmark.json("telemetry", "digest", "/dev/stdin", input=log) == result
    assert len(result["gpus"]) == 3
    for index, gpu in enumerate(result["gpus"]):
        by_time = defaultdict(list)
        for t, _, w in samples[index::3]:
            by_time[t].append(w)
        curve = sorted((t, statistics.fmean(watts)) for t, watts in by_time.items())
        watts = [w for _, w in curve]
        cuts = statistics.quantiles(watts, n=100, method="inclusive")
        assert gpu["samples"] == len(curve)
        assert gpu["energy_j"] == pytest.approx(sum((b[0] - a[0]) * (a[1] + b[1]) / 2 for a, b in pairwise(curve)))
        assert [gpu["power_w"][key] for key in ("mean", "stddev", "median", "p95", "p99")] == pytest.approx(
            [statistics.fmean(watts), statistics.pstdev(watts), cuts[49], cuts[94], cuts[98]], rel=1e-12
        )
