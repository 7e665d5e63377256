"""`wattmark run --launcher slurm` when the scheduler, a node, a server or wattmark itself goes wrong."""

import json
import os
import signal
from pathlib import Path

import pytest
from rig_sweep import QUICK, SCORED, gated_server, wait_until

TIMED_OUT = "echo 'error: Socket timed out on send/recv operation' >&2; exit 1"


def fail_once(slurm, program, fault=TIMED_OUT, when="*", nth=1):
    """Of the calls whose arguments match `when`, the nth meets `fault`. Returns the file that says it did."""
    calls, fired = slurm.shims / f"{program}.calls", slurm.shims / f"{program}.fired"
    count = f'echo >>{calls}; if [ "$(wc -l <{calls})" -ge {nth} ] && mkdir {fired} 2>/dev/null; then {fault}; fi'
    slurm.shim(program, f'case "$*" in {when}) {count};; esac; exec "$real" "$@"')
    return fired


def stored(wattmark):
    return [(point["case"], point["concurrency"]) for point in wattmark.json("report", "--valid")["points"]]


def read_until(run, text):
    assert any(text in line for line in run.stderr), f"it never said '{text}'"


@pytest.mark.parametrize(
    ("program", "options"),
    [
        pytest.param(
            "sbatch", {"fault": f'"$real" "$@" >/dev/null; {TIMED_OUT}'}, id="sbatch queues and says it failed"
        ),
        pytest.param("squeue", {}, id="first squeue"),
        pytest.param("scontrol", {"when": "*' show node '*"}, id="the node's scontrol"),
        pytest.param("scontrol", {"when": "*' show job '*"}, id="the last scontrol"),
    ],
)
def test_a_call_that_fails_once_loses_and_repeats_nothing(wattmark, sweep, slurm, program, options):
    fired = fail_once(slurm, program, **options)
    assert slurm.run(sweep.matrix(QUICK))["cases"][0]["status"] == "done"
    assert fired.exists()
    assert (slurm.states(), stored(wattmark)) == (["COMPLETED"], [("case1", 2)])


def test_a_cluster_that_never_answers_ends_the_run_with_the_cause_and_resume_goes_on(wattmark, sweep, slurm):
    for program in ("sbatch", "squeue"):
        slurm.shim(program, f'[ -e {sweep.folder}/gate ] && exec "$real" "$@"; echo no controller >&2; exit 1')
    matrix = sweep.matrix(QUICK, QUICK)
    first, second = slurm.run(matrix, status=1)["cases"]
    assert (first["error"], second["status"]) == ("sbatch exited with code 1: no controller", "not_started")
    (sweep.folder / "gate").touch()
    slurm.run(matrix, "--resume")
    assert (slurm.states(), sorted(stored(wattmark))) == (["COMPLETED"] * 2, [("case1", 2), ("case2", 2)])


def test_while_squeue_hangs_the_job_is_unknown_and_not_finished(wattmark, sweep, slurm):
    slurm.shim("squeue", f'[ -e {sweep.folder}/gate ] || exec sleep 1000; exec "$real" "$@"')
    run = slurm.start(sweep.matrix(gated_server(wattmark), QUICK), "--slurm-timeout", 2)
    read_until(run, "states are unknown, and will be asked for again: squeue gave no answer in 2 s")
    assert (run.poll(), len(slurm.jobs())) == (None, 1)
    (sweep.folder / "gate").touch()
    run.communicate(timeout=120)
    assert (run.returncode, slurm.states(), sweep.processes()) == (0, ["COMPLETED"] * 2, [])


@pytest.mark.parametrize(
    ("program", "nth", "error", "states"),
    [
        ("sbatch", 1, "sbatch exited with code 1: error: Socket timed out", ["COMPLETED"]),
        ("srun", 2, "ended as FAILED (1:0)", ["FAILED", "COMPLETED"]),
    ],
)
def test_a_job_or_phase_that_never_starts_fails_and_resume_runs_just_that(
    wattmark, sweep, slurm, program, nth, error, states
):
    fail_once(slurm, program, nth=nth)
    matrix = sweep.matrix(QUICK | SCORED)
    assert error in slurm.run(matrix, status=1)["cases"][0]["error"]
    assert slurm.run(matrix, "--resume")["cases"][0]["status"] == "done"
    assert (slurm.states(), stored(wattmark)) == (states, [("case1", 2)])
    assert ("benchmark" in (Path(slurm.jobs()[-1]["folder"]) / "job.sh").read_text().split()) == (program == "sbatch")


@pytest.mark.parametrize("accounting", [True, False])
def test_a_job_that_the_controller_forgot_is_judged_by_its_account_or_is_unknown(wattmark, sweep, slurm, accounting):
    slurm.shim("squeue", '"$real" "$@" | grep -v COMPLETED; exit 0')
    forgot = "echo 'slurm_load_jobs error: Invalid job id specified'; exit 1"
    slurm.shim("scontrol", f'case "$*" in *" show job "*) {forgot};; esac; exec "$real" "$@"')
    lagging = 'until "$real" "$@" | grep "|case1-.*|COMPLETED"; do sleep 0.1; done'
    slurm.shim("sacct", f"squeue -h -o %i | grep -q . && exit; {lagging}" if accounting else TIMED_OUT)
    (case,) = slurm.run(sweep.matrix(QUICK), status=0 if accounting else 1)["cases"]
    assert case["error"] == (None if accounting else f"Slurm has no record of how job {case['slurm_job']} ended")
    assert stored(wattmark) == [("case1", 2)]


def test_a_worker_that_dies_on_the_other_node_fails_the_case_with_its_log(sweep, slurm):
    dying = {"prefill": {}, "decode": {"command": ["sh", "-c", "echo out of memory; exit 3", "${PORT}"]}}
    done = slurm.wattmark.run("run", sweep.matrix(dying), "--launcher", "slurm", "--json", status=1)
    (case,) = json.loads(done.stdout)["cases"]
    assert case["error"] == "during start-up, worker decode-0 exited with code 3"
    assert "decode-0-rank-1.log:\n    out of memory\n" in done.stderr
    assert (slurm.states(), sweep.processes()) == (["FAILED"], [])


def test_a_container_that_cannot_start_is_named_after_the_gpu_memory_that_is_held(wattmark, sweep, slurm):
    slurm.stand_in("docker")
    slurm.shim("nvidia-smi", "echo 0, 20480")
    case = {"backend": "own", "image": "absent", "prefill": {}, "server": {"command": ["engine", "${PORT}"]}}
    done = wattmark.run("run", sweep.matrix(case), "--launcher", "slurm", status=1)
    assert "Failed: case1: on n1, docker run exited with code 1: Unable to find image" in done.stderr
    assert "on n1, GPU 0 already has 20.0 GiB" in done.stderr
    assert sweep.processes() == []


def test_a_trace_that_changed_while_the_job_waited_is_not_measured(wattmark, sweep, slurm):
    row = {"timestamp": 0, "input_length": 40, "output_length": 3, "hash_ids": [1]}
    (sweep.folder / "trace.jsonl").write_text(json.dumps(row))
    slurm.shim("sbatch", 'sed -i s/40/41/ trace.jsonl; echo >matrix.yaml; exec "$real" "$@"')
    matrix = sweep.matrix({"benchmark": {"trace": "trace.jsonl"}, "osl": None}, {})
    done = wattmark.run("run", matrix, "--case", "case1", "--launcher", "slurm", status=1)
    assert "the case or its trace is not on the node what it was" in done.stderr
    assert stored(wattmark) == []


@pytest.mark.parametrize("scancel_fails", [False, True])
def test_ctrl_c_cancels_our_jobs_and_no_other(wattmark, sweep, slurm, scancel_fails):
    stranger = slurm.cluster.ask("sbatch", "--parsable", "--partition=closed", "--chdir=/", "--wrap=true").strip()
    if scancel_fails:
        fail_once(slurm, "scancel")
    # A shell's defaults for Slurm's commands, which would hide our jobs from them or keep sbatch waiting.
    wattmark.env |= {"SQUEUE_PARTITION": "other", "SCANCEL_STATE": "SUSPENDED", "SBATCH_WAIT": "1"}
    queued = {"runner": {"slurm_partition": "closed"}}
    run = slurm.start(sweep.matrix(gated_server(wattmark) | {"prefill": {}}, queued, {}), "--max-nodes", 3)
    wait_until(lambda: len(list(sweep.folder.glob("at-gate-*"))) == 2)
    run.send_signal(signal.SIGINT)

    stdout, _ = run.communicate(timeout=120)
    assert [case["status"] for case in json.loads(stdout)["cases"]] == ["interrupted", "interrupted", "not_started"]
    assert (run.returncode, slurm.states(), slurm.cluster.alive()) == (1, ["CANCELLED"] * 2, [stranger])
    wait_until(lambda: not sweep.processes())
    slurm.cluster.ask("scancel", stranger)


@pytest.mark.parametrize("victim", ["job", "rank 1"])
def test_a_job_ended_by_others_fails_and_leaves_no_process(wattmark, sweep, slurm, victim):
    run = slurm.start(sweep.matrix(gated_server(wattmark) | {"prefill": {}}))
    wait_until(lambda: len(list(sweep.folder.glob("at-gate-*"))) == 2)
    (job,) = slurm.jobs()
    if victim == "job":
        slurm.cluster.ask("scancel", job["id"])
    else:
        nodes = [pid for pid, command in sweep.commands_by_pid().items() if command.split("\0")[1:2] == ["node"]]
        os.kill(
            min(
                pid
                for pid in nodes
                if "SLURM_PROCID=1" in Path(f"/proc/{pid}/environ").read_text()
                and Path(f"/proc/{pid}/comm").read_text() == "wattmark\n"
            ),
            signal.SIGKILL,
        )

    (case,) = json.loads(run.communicate(timeout=120)[0])["cases"]
    assert (run.returncode, case["status"]) == (1, "failed")
    assert case["error"].startswith(f"job {job['id']} ended as {slurm.states()[0]}")
    wait_until(lambda: not sweep.processes())


@pytest.mark.parametrize("moment", ["before sbatch", "inside sbatch", "queued", "benchmark", "gsm8k", "job over"])
def test_after_wattmark_is_killed_resume_adopts_the_job_and_nothing_runs_twice(wattmark, sweep, slurm, moment):
    # Starts are counted from 1, and the second is the accuracy phase's.
    case = gated_server(wattmark, at_start=2 if moment == "gsm8k" else 1) | {"concurrency": [1, 2]} | SCORED
    matrix = sweep.matrix(case | {"runner": {"slurm_partition": "closed" if moment == "queued" else "p"}})
    if moment.endswith("sbatch"):
        submit = '"$real" "$@";' if moment == "inside sbatch" else ""
        fail_once(slurm, "sbatch", f"{submit} touch {sweep.folder}/in-sbatch; exec sleep 1000")
    run = slurm.start(matrix)
    if moment == "queued":
        read_until(run, "is PENDING")
    else:
        wait_until(lambda: list(sweep.folder.glob("in-sbatch" if moment.endswith("sbatch") else "at-gate-*")))
    if moment == "gsm8k":
        wait_until(lambda: len(stored(wattmark)) == 2)
        assert "another wattmark is following" in slurm.run(matrix, "--resume", status=1)["cases"][0]["error"]
    run.kill()
    run.wait()

    if moment == "job over":
        (sweep.folder / "gate").touch()
        wait_until(lambda: slurm.states() == ["COMPLETED"])
    resumed = slurm.start(matrix, "--resume")
    read_until(resumed, "adopting the job")
    (sweep.folder / "gate").touch()
    if moment == "queued":
        slurm.cluster.ask("scontrol", "update", f"JobId={slurm.jobs()[0]['id']}", "Partition=p")
    (case,) = json.loads(resumed.communicate(timeout=120)[0])["cases"]

    assert (resumed.returncode, case["point_ids"], slurm.states()) == (0, [1, 2], ["COMPLETED"])
    assert stored(wattmark) == [("case1", 1), ("case1", 2)]
    assert len((sweep.folder / "starts").read_text()) == 2
    assert (list(sweep.folder.rglob("order.json")), sweep.processes()) == ([], [])


def test_a_damaged_result_file_is_passed_over_and_only_its_point_is_measured_again(wattmark, sweep, slurm):
    matrix = sweep.matrix(gated_server(wattmark) | {"concurrency": [1, 2]})
    run = slurm.start(matrix)
    wait_until(lambda: list(sweep.folder.glob("at-gate-*")))
    run.kill()
    (sweep.folder / "gate").touch()
    wait_until(lambda: slurm.states() == ["COMPLETED"])
    os.truncate(next(sweep.folder.rglob("point-000001.db")), 20000)

    done = wattmark.run("run", matrix, "--launcher", "slurm", "--resume")
    assert "warning: passing over" in done.stderr
    assert (slurm.states(), stored(wattmark)) == (["COMPLETED"] * 2, [("case1", 1), ("case1", 2)])
