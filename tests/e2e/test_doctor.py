"""`wattmark doctor`: each check passes on a sound machine, and can fail."""

import os
import resource
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from rig_ingest import row
from rig_sensors import dcgm_page, put

CLOCK_SOURCE = "sys/devices/system/clocksource/clocksource0/current_clocksource"
PORTS = "proc/sys/net/ipv4/ip_local_port_range"
SOUND = {
    PORTS: "32768\t60999",
    "proc/sys/net/core/somaxconn": 4096,
    "proc/meminfo": "MemTotal: 9000000 kB\nMemAvailable: 8000000 kB",
    "proc/self/cgroup": "4:memory:/old\n0::/job/step",
    "sys/fs/cgroup/job/step/memory.max": "max",
    "proc/self/mounts": "/dev/a / ext4 rw 0 0",
    CLOCK_SOURCE: "tsc",
}


def examine(wattmark, area, *flags, **options):
    """Each check's "STATUS: DETAIL"."""
    done = wattmark.json("doctor", "--only", area, *flags, status=None, **options)
    assert done["ready"] == all(check["status"] != "failed" for check in done["checks"])
    assert all(bool(check["remedy"]) == (check["status"] in ("warning", "failed")) for check in done["checks"])
    return {check["check"]: f"{check['status']}: {check['detail']}" for check in done["checks"]}


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def sound(machine, wattmark):
    for name, content in SOUND.items():
        put(machine.root / name, content)
    clock = {"LD_PRELOAD": str(machine.libraries / "libstand_in_clock.so"), "CLOCK_STEP_NS": "1"}
    wattmark.env |= clock | {"CLOCK_ERROR_US": "2500"}
    return machine


def test_a_sound_machine_is_ready_and_slurm_is_not_asked_unbidden(wattmark, sound):
    sound.nvml(120, 130)
    for program in ("sinfo", "sacct", "scontrol", "squeue"):
        sound.program(program, "touch asked")
    checks = {check["check"]: check for check in wattmark.json("doctor", "--concurrency", 512)["checks"]}
    checks.pop("io_uring")  # That is the real kernel's to decide.
    unsound = {name: check["status"] for name, check in checks.items() if check["status"] != "ok"}
    assert unsound == {"cpu_power": "skipped", "commands": "skipped", "models": "skipped"}
    assert checks["gpu_power"]["detail"] == "nvml reads 0 at 120 W, 1 at 130 W"
    assert [path.name for path in wattmark.folder.iterdir()] == ["machine"]


def limit(kind, value):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}


FAULTS = [
    ("limits", "descriptors", {}, limit(resource.RLIMIT_NOFILE, 1024), "failed: 1024 open files"),
    ("limits", "ports", {PORTS: "1001 2000"}, {}, "failed: 1000 local ports"),
    ("limits", "ports", {PORTS: "1001 3000"}, {}, "warning: 2000 local ports"),
    ("limits", "ports", {PORTS: ""}, {}, "skipped"),
    ("limits", "backlog", {"proc/sys/net/core/somaxconn": 128}, {}, "warning: a server on this machine can queue 128"),
    ("limits", "memory", {"proc/meminfo": "MemAvailable: 10240 kB"}, {}, "failed: 10 MiB available"),
    ("limits", "memory", {"sys/fs/cgroup/job/memory.max": 100 << 20}, {}, "warning: 100 MiB allowed by the cgroup"),
    ("limits", "memory", {"sys/fs/cgroup/memory/old/memory.limit_in_bytes": 1 << 20}, {}, "failed: 1 MiB allowed"),
    ("limits", "memory", {}, limit(resource.RLIMIT_DATA, 200 << 20), "warning: 200 MiB allowed by ulimit -d"),
    ("limits", "io_uring", {}, {"env": {"WATTMARK_IO": "epoll"}}, "warning: WATTMARK_IO is epoll"),
    ("clock", "source", {CLOCK_SOURCE: "hpet"}, {}, "warning: hpet"),
    ("clock", "resolution", {}, {"env": {"CLOCK_STEP_NS": "4000000"}}, "failed: 4000000 ns"),
    ("clock", "synchronisation", {}, {"env": {"CLOCK_ERROR_US": "5000000"}}, "warning: within 5000.0 ms"),
    ("sensors", "gpu_power", {}, {}, "warning: no sensor"),
    ("store", "file_system", {"proc/self/mounts": "/dev/a / ext4 rw 0 0\nh:/ / nfs4 rw 0 0"}, {}, "warning: nfs4"),
]


@pytest.mark.parametrize(("area", "check", "files", "options", "expected"), FAULTS, ids=[fault[4] for fault in FAULTS])
def test_each_fault_of_the_machine_is_found(wattmark, sound, area, check, files, options, expected):
    for name, content in files.items():
        put(sound.root / name, content)
    assert examine(wattmark, area, **options)[check].startswith(expected)


def test_the_text_gives_the_remedy_and_only_a_failure_exits_with_1(wattmark, sound):
    del wattmark.env["CLOCK_ERROR_US"]
    text = wattmark.run("doctor", "--only", "clock").stdout
    assert all(words in text for words in ("no time service", "fix: run chrony", "Ready: 2 ok, 1 warning, 0 failed"))
    assert "Not ready" in wattmark.run("doctor", "--only", "store", "--min-free-gib", 1e9, status=1).stdout
    assert "give one of limits" in wattmark.run("doctor", "--only", "clocks", status=2).stderr


def test_sensors_are_really_read(wattmark, sound):
    assert examine(wattmark, "sensors", "--collector", "nvml")["gpu_power"].startswith("failed: no sensor")
    exporter = sound.exporter(dcgm_page([300]))
    assert examine(wattmark, "sensors", "--exporter-url", exporter)["gpu_power"] == "ok: dcgm-exporter reads 0 at 300 W"
    sound.nvml(120, 70_000)
    sound.grace({"Grace Power Socket 0": 90})
    put(sound.root / "sys/class/drm/card0/device/mem_info_vram_used", 3 << 30)
    found = examine(wattmark, "sensors")
    assert found["gpu_power"].startswith("warning: nvml reads 0 at 120 W, 1 not at all")
    assert (found["cpu_power"][:3], found["cpu_power"][-7:], found["gpu_memory"][:8]) == ("ok:", "at 90 W", "warning:")


def test_a_tool_that_hangs_is_ended_and_the_other_areas_go_on(wattmark, sound):
    sound.program("nvidia-smi", "trap '' TERM; echo $$ > pid; exec sleep 1000")
    checks = wattmark.json("doctor", "--only", "sensors", "--only", "server", "--timeout", 1, status=1)["checks"]
    assert (checks[0]["check"], checks[0]["detail"]) == ("completes", "the check gave no answer in 1 s")
    assert checks[1]["area"] == "server"
    started = wattmark.folder / "pid"  # A busy machine may not have got that far.
    assert not started.exists() or not Path("/proc", started.read_text().strip() or "0").exists()


def test_a_real_cluster_and_one_that_is_out_of_order(wattmark, slurm):
    def scheduler(**options):
        return examine(wattmark, "scheduler", "--launcher", "slurm", **options)

    found = scheduler()
    assert [words.split(":")[0] for words in found.values()] == ["ok"] * 4
    assert found["nodes"].startswith("ok: 2 of 2 take jobs")
    assert scheduler(env={"PATH": str(slurm.shims)})["commands"].startswith("failed: not on PATH: sbatch")
    slurm.shim("sacct", "echo Slurm accounting storage is disabled; exit 1")
    slurm.shim("sinfo", "echo 'a|p|up|mix'; echo 'b|p|up|idle*'; echo 'c|q|down|idle'; echo 'd|p|up|drain'")
    found = scheduler()
    assert (found["nodes"], found["accounting"][:8]) == ("warning: 1 of 4 take jobs; partitions: p", "warning:")
    slurm.shim("sinfo", "echo 'a|p|up|down*'")
    assert scheduler()["nodes"] == "failed: 0 of 1 take jobs"
    slurm.shim("sinfo", "echo Unable to contact slurm controller; exit 1")
    assert scheduler()["controller"].endswith("Unable to contact slurm controller")


def test_a_store_is_judged_by_its_version(wattmark, either_store):
    def store():
        return examine(wattmark, "store", "--db", either_store.location, "--min-free-gib", 0)

    assert [store()[check][:3] for check in ("opens", "writable")] == ["ok:", "ok:"]
    assert "no store here" in wattmark.run("report", "--db", either_store.location, status=2).stderr
    wattmark.run("db", "migrate", "--db", either_store.location)
    assert store()["version"].endswith("the newest")
    for version, expected in [(1, "warning: schema 1"), (999, "failed: a newer wattmark")]:
        on_server = f"DELETE FROM wattmark_schema; INSERT INTO wattmark_schema VALUES ({version})"
        either_store.sql(on_server if "://" in either_store.location else f"PRAGMA user_version = {version}")
        assert store()["version"].startswith(expected)


def test_a_file_store_and_its_unmerged_log_stay_as_they_are(wattmark, ingest):
    ingest.files({"a.json": row()})
    with closing(sqlite3.connect(wattmark.folder / "wattmark.db")) as writer:
        writer.executescript("DELETE FROM receipts")
        for ending in ("", "-wal"):
            shutil.copy(wattmark.folder / f"wattmark.db{ending}", wattmark.folder / f"crashed.db{ending}")
    before = tree(wattmark.folder)
    for name in ("wattmark.db", "crashed.db", "new/folder/store.db"):
        assert examine(wattmark, "store", "--db", name)["writable"] == f"ok: {wattmark.folder.resolve()}"
    assert "not a wattmark store" in examine(wattmark, "store", "--db", "a.json")["opens"]
    assert examine(wattmark, "store", "--db", "a.json/store.db")["writable"].endswith("Not a directory")
    assert tree(wattmark.folder) == before
    os.truncate(wattmark.folder / "wattmark.db", 20_000)
    assert any("failed" in words and "damaged" in words for words in examine(wattmark, "store").values())


def test_a_postgres_store_that_cannot_be_written_or_reached(wattmark, postgres):
    def store(url):
        found = examine(wattmark, "store", "--db", url)
        assert postgres.password not in str(found)
        return found

    read_only = postgres.new_location() + "%20-cdefault_transaction_read_only%3Don"
    assert store(read_only)["writable"].startswith("failed: the server is a standby")
    assert store(postgres.url + "?options=-csearch_path%3Dabsent")["writable"].endswith("may not create the tables")
    guarded = postgres.new_location()
    wattmark.run("db", "migrate", "--db", guarded)
    assert store(guarded + "%20-crole%3Dpg_read_all_data")["writable"] == "failed: this role may not add results"
    assert "cannot connect" in store(postgres.url + "_absent")["opens"]


def test_a_server_is_asked_if_it_is_named(wattmark):
    found = examine(wattmark, "server", "--url", wattmark.mock("--max-context-length", 99))
    assert found == {"models": "ok: mock, on mock, with a context of 99 tokens"}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "refused" in examine(wattmark, "server", "--url", f"127.0.0.1:{closed.getsockname()[1]}")["models"]
