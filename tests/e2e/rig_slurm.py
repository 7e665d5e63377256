"""A real Slurm cluster on loopback: two nodes with two stand-in GPUs each, and accounting."""

import getpass
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from rig_sweep import wait_until

PATH = f"{os.environ['PATH']}:/usr/sbin"
PROGRAMS = ["munged", "mariadbd", "mariadb-install-db", "slurmdbd", "slurmctld", "slurmd", "sbatch", "setpriv"]
# Nothing may point the tests' commands at another cluster, or give them its options.
FOREIGN = ("SLURM", "SBATCH_", "SQUEUE_", "SCANCEL_", "SACCT_", "SRUN_")

SLURM_CONF = """\
ClusterName=rig
SlurmUser={user}
SlurmdUser={user}
SlurmctldHost=localhost
SlurmctldPort={controller}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={rig}/munge.sock
StateSaveLocation={rig}/state
SlurmdSpoolDir={rig}/%n
SlurmctldPidFile={rig}/controller.pid
SlurmdPidFile={rig}/%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
KillWait=2
MessageTimeout=30
GresTypes=gpu
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=localhost
AccountingStoragePort={accounts}
AccountingStoragePass={rig}/munge.sock
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port={n1} CPUs=4 RealMemory=8000 Gres=gpu:2
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port={n2} CPUs=4 RealMemory=8000 Gres=gpu:2
PartitionName=p Nodes=ALL Default=YES
PartitionName=closed Nodes=ALL State=DOWN
"""
SLURMDBD_CONF = """\
SlurmUser={user}
DbdHost=localhost
DbdPort={accounts}
CommunicationParameters=NoInAddrAny
AuthInfo=socket={rig}/munge.sock
PidFile={rig}/accounts.pid
StorageType=accounting_storage/mysql
StorageUser=root
StorageHost=127.0.0.1
StoragePort={database}
"""


def free_ports(*names):
    with ExitStack() as holders:
        return {name: holders.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(FOREIGN)}
        self.env |= {"PATH": PATH, "SLURM_CONF": str(folder / "slurm.conf")}
        self.daemons = {}

    def ask(self, *command):
        done = subprocess.run(list(map(str, command)), env=self.env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def alive(self):
        return self.ask("squeue", "--noheader", "--all", "--format=%i").split()

    def start(self):
        rig, user = self.folder, getpass.getuser()
        ports = free_ports("controller", "accounts", "database", "n1", "n2")
        (rig / "slurm.conf").write_text(SLURM_CONF.format(rig=rig, user=user, **ports))
        (rig / "slurmdbd.conf").write_text(SLURMDBD_CONF.format(rig=rig, user=user, **ports))
        (rig / "slurmdbd.conf").chmod(0o600)
        (rig / "gres.conf").write_text(f"Name=gpu File={rig}/gpu[0-1]\n")
        # No job is confined. Even so, the v2 plugin would want systemd and root, and detection a mounted hierarchy.
        (rig / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (rig / "gpu0").symlink_to("/dev/null")
        (rig / "gpu1").symlink_to("/dev/zero")
        (rig / "state").mkdir()
        (rig / "key").write_bytes(os.urandom(128))
        (rig / "key").chmod(0o600)

        munge = [f"--{name}={rig}/munge.{kind}" for name, kind in (("pid-file", "pid"), ("seed-file", "seed"))]
        self.spawn("munge", "munged", "--foreground", f"--socket={rig}/munge.sock", f"--key-file={rig}/key", *munge)
        database = ["--no-defaults", f"--datadir={rig}/db", "--innodb-log-file-size=8M"]
        self.ask("mariadb-install-db", *database, "--auth-root-authentication-method=normal", "--skip-test-db")
        database += [f"--user={user}", f"--socket={rig}/db.sock", "--bind-address=127.0.0.1"]
        self.spawn("database", "mariadbd", *database, f"--port={ports['database']}")
        self.wait_for(lambda: listens(ports["database"]) and (rig / "munge.sock").exists())
        self.spawn("accounts", "slurmdbd", "-D")
        self.wait_for(lambda: listens(ports["accounts"]))
        self.spawn("controller", "slurmctld", "-D")
        self.wait_for(lambda: listens(ports["controller"]))
        for node in ("n1", "n2"):
            self.spawn(node, "slurmd", "-D", "-N", node)
        self.wait_for(lambda: self.ask("sinfo", "--noheader", "--partition=p", "--format=%D %t") == "2 idle\n")

    def spawn(self, name, *command):
        """It dies with the tests, however they end."""
        with (self.folder / f"{name}.log").open("w") as log:
            self.daemons[name] = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command], cwd=self.folder, env=self.env, stdout=log, stderr=log
            )

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            for name, daemon in self.daemons.items():
                assert daemon.poll() is None, (self.folder / f"{name}.log").read_text()
            assert time.monotonic() < deadline, [log.read_text()[-2000:] for log in self.folder.glob("*.log")]
            time.sleep(0.05)

    def close(self):
        for daemon in reversed(self.daemons.values()):
            daemon.kill()
            daemon.wait()


@pytest.fixture(scope="session")
def cluster():
    """CI must have one; elsewhere its absence is a visible skip."""
    if missing := [program for program in PROGRAMS if not shutil.which(program, path=PATH)]:
        absent = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
        absent(f"Slurm's test cluster needs {', '.join(missing)}; scripts/test installs them")
    # munged wants a short path that all may enter, which pytest's folders are not.
    with tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp") as folder, closing(Cluster(Path(folder))) as rig:
        rig.folder.chmod(0o755)
        rig.start()
        yield rig


class Slurm:
    """One test's use of the cluster. Programs in `shims` come before the real ones, for the jobs too."""

    def __init__(self, cluster, wattmark):
        self.cluster, self.wattmark = cluster, wattmark
        self.shims = wattmark.folder / "shims"
        self.shims.mkdir()
        wattmark.env = {name: value for name, value in wattmark.env.items() if not name.startswith(FOREIGN)}
        wattmark.env |= {"SLURM_CONF": cluster.env["SLURM_CONF"], "PATH": f"{self.shims}:{PATH}"}

    def run(self, matrix, *flags, **options):
        return self.wattmark.json("run", matrix, "--launcher", "slurm", *flags, **options)

    def start(self, matrix, *flags):
        return self.wattmark.start("run", matrix, "--launcher", "slurm", "--json", *flags, stderr=subprocess.PIPE)

    def shim(self, program, script):
        """In `script`, $real is the program that it stands before."""
        real = shutil.which(program, path=PATH)
        (self.shims / program).write_text(f"#!/bin/sh\nreal='{real}'\n{script}\n")
        (self.shims / program).chmod(0o700)

    def stand_in(self, program):
        """A container runtime that records its arguments in runtime.calls, and runs the command on this machine."""
        runtime = Path(__file__).with_name("stand_in_runtime.py")
        calls = self.wattmark.folder / "runtime.calls"
        self.shim(program, f"exec '{sys.executable}' -IS '{runtime}' '{calls}' {program} \"$real\" \"$@\"")

    def jobs(self):
        """This test's, oldest first, as the controller has them."""
        fields = ["id", "state", "nodes", "folder"]
        lines = self.cluster.ask("squeue", "--noheader", "--all", "--states=all", "--sort=i", "--format=%i|%T|%N|%Z")
        jobs = [dict(zip(fields, line.split("|", 3), strict=True)) for line in lines.splitlines()]
        return [job for job in jobs if Path(job["folder"]).is_relative_to(self.wattmark.folder)]

    def states(self):
        return [job["state"] for job in self.jobs()]


@pytest.fixture
def slurm(cluster, wattmark, single_runs):
    yield Slurm(cluster, wattmark)
    if left := cluster.alive():
        cluster.ask("scancel", *left)
        wait_until(lambda: not cluster.alive())
    assert left == [], "the test left jobs behind"
