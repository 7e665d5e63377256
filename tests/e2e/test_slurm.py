"""`wattmark run --launcher slurm` on a real cluster, when all goes well."""

import json
import os
import sqlite3
import subprocess
from pathlib import Path

import pytest
from rig_sweep import AWKWARD, QUICK, SCORED, recording_server, seen_by_servers

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def test_llama_workers_on_two_nodes_behind_the_router(wattmark, sweep, slurm, llama_program, tiny_model):
    server = {"command": [str(llama_program)], "common_args": {"threads": 1, "extra_args": "--api-key ${PLAIN}"}}
    case = {"backend": "llama.cpp", "model_path": str(tiny_model), "isl": 99, "concurrency": [1, 2], "server": server}
    case |= {"decode": {"workers": 2}, "router": {"policy": "round_robin"}, "nodes": "n1,n2"}
    case["runner"] = {"slurm_partition": "p", "time_limit": "00:10:00", "cpus_per_task": 2, "gpus_per_node": 2}
    env = {"PLAIN": "replica-key", "GITHUB_STEP_SUMMARY": "summary.md"}
    matrix = sweep.matrix(case)
    (planned,) = slurm.run(matrix, "--dry-run", env=env)["cases"]
    assert not slurm.jobs()
    result = slurm.run(matrix, env=env)

    (job,), (case,) = slurm.jobs(), result["cases"]
    assert (job["state"], job["nodes"]) == ("COMPLETED", "n[1-2]")
    assert (case["slurm_job"], case["log"]) == (job["id"], job["folder"])
    assert [point["concurrency"] for point in result["points"]] == [1, 2]
    for point in result["points"]:
        assert (point["simulated"], point["output_tokens"]) == (False, 32)

    folder = Path(job["folder"])
    records = folder / f"slurm_job-{job['id']}"
    assert (folder / "job.sh").read_text() == planned["slurm"]["script"]
    logs = sorted(path.name for path in (records / "logs/benchmark").iterdir())
    assert logs == ["replica-0-rank-0.log", "replica-1-rank-1.log", "router.log"]
    for log in logs[:2]:
        assert (records / "logs/benchmark" / log).read_text().count("eval time") > 4
    record = slurm.cluster.ask("scontrol", "show", "job", job["id"]).split()
    assert {"TimeLimit=00:10:00", "CPUs/Task=2", "Requeue=0", "OverSubscribe=NO"} <= set(record)

    assert f"| 1, 2 | case1 | done | {job['id']} | " in (sweep.folder / "summary.md").read_text()
    assert "replica-key" not in json.dumps(planned)
    assert sweep.files_with("replica-key") == []
    assert sweep.processes() == []


def test_prefill_and_decode_restart_for_each_phase_and_get_their_text_unharmed(wattmark, sweep, slurm):
    case = recording_server(wattmark, AWKWARD) | {"prefill": {"tp": 2}, "decode": {"tp": 1}} | SCORED
    case |= {
        "env": {"common": {"TEXT": AWKWARD, "JIT": "${CACHE_DIR}/jit"}},
        "runner": {"log_root": "logs 100%j $(x) 'q'", "gpus_per_node": 2},
    }
    case["decode"]["extra_args"] = "--spec-decode-acceptance-length 3"
    matrix = sweep.matrix(case)
    result = slurm.run(matrix)

    seen = [
        (one["role"], one["env"]["SLURMD_NODENAME"], one["env"]["CUDA_VISIBLE_DEVICES"], one["words"])
        for one in seen_by_servers(sweep)
    ]
    assert sorted(seen) == [
        ("decode", "n2", "0", [AWKWARD]),
        ("decode", "n2", "0", [AWKWARD, "--spec-decode-acceptance-length", "3"]),
        *[("prefill", "n1", "0,1", [AWKWARD])] * 2,
    ]
    assert {one["env"]["TEXT"] for one in seen_by_servers(sweep)} == {AWKWARD}
    caches = {one["env"]["JIT"] for one in seen_by_servers(sweep) if one["has_cache"]}
    assert (len(caches), [cache for cache in caches if os.path.exists(cache)]) == (4, [])
    assert (result["points"][0]["gpus"], result["cases"][0]["accuracy"]["score"]) == (3, 0)

    # Every request and sample of the node's file arrives, and the file is a store of its own.
    (node_file,) = sweep.folder.glob("logs*/*/slurm_job-*/benchmark_results/*")
    for table in ("requests", "series", "samples"):
        stores = (sweep.folder / "wattmark.db", node_file)
        ours, nodes = (sqlite3.connect(db).execute(f"SELECT * FROM {table}").fetchall() for db in stores)
        assert ours == nodes != []
    assert wattmark.json("report", "--db", node_file)["points"] == result["points"]
    assert slurm.run(matrix, "--resume")["cases"][0]["status"] == "done"
    assert slurm.states() == ["COMPLETED"]


@pytest.mark.parametrize(("flags", "at_once"), [([], 1), (["--max-nodes", 2], 2)])
def test_cases_run_side_by_side_up_to_the_budget_and_one_failure_stops_no_other(sweep, slurm, flags, at_once):
    slurm.shim("sbatch", f'squeue --noheader --format=%i | wc -l >>{sweep.folder}/before; exec "$real" "$@"')
    cases = [QUICK | {"nodes": "n2,n1"}] * 3
    cases[1] = cases[1] | {"decode": {"extra_args": "--no-such-flag"}}
    # The first job cannot end before the second is submitted, if that is allowed.
    if at_once == 2:
        wait = 'until [ "$(wc -l <before)" -gt 1 ]; do sleep 0.05; done; exec "$0" mock --port "$1"'
        cases[0] = {"nodes": "n2,n1", "server": {"command": ["sh", "-c", wait, str(slurm.wattmark.binary), "${PORT}"]}}
    result = slurm.run(sweep.matrix(*cases), *flags, status=1)

    assert max(map(int, (sweep.folder / "before").read_text().split())) == at_once - 1
    assert [job["nodes"] for job in slurm.jobs()][:2] == ["n2", "n1" if at_once == 2 else "n2"]
    assert [case["status"] for case in result["cases"]] == ["done", "failed", "done"]
    assert result["cases"][1]["error"] == "during start-up, the server exited with code 2"
    assert "no-such-flag" in Path(result["cases"][1]["log"]).read_text()


@pytest.mark.parametrize(("runtime", "program"), [("docker", "docker"), ("apptainer", "apptainer"), ("pyxis", "srun")])
def test_a_container_gets_its_own_and_the_forwarded_variables_only(wattmark, sweep, slurm, runtime, program):
    slurm.stand_in(program)
    case = recording_server(wattmark, AWKWARD) | {"prefill": {}, "image": "registry.test/engine:1"}
    case |= {"env": {"decode": {"TEXT": AWKWARD}}, "runner": {"container": runtime, "forward_env": "HF_"}}
    host = {"MODEL_NOTE": AWKWARD, "HF_TOKEN": "hub-secret", "PRIVATE": "1", "ENROOT_CONFIG_PATH": "/logins"}
    matrix = sweep.matrix(case)
    (planned,) = slurm.run(matrix, "--dry-run", env=host)["cases"]
    result = slurm.run(matrix, env=host)
    assert result["cases"][0]["status"] == "done"
    assert result["points"][0]["settings"]["image"] == "registry.test/engine:1"

    envs = {one["role"]: one["env"] for one in seen_by_servers(sweep)}
    assert [envs[role].get("TEXT") for role in ("prefill", "decode")] == [None, AWKWARD]
    for env in envs.values():
        assert (env["MODEL_NOTE"], env["HF_TOKEN"]) == (AWKWARD, "hub-secret")
        assert not {"PRIVATE", "WATTMARK_SCRIPT", "ENROOT_CONFIG_PATH"} & set(env)
    calls = (sweep.folder / "runtime.calls").read_text()
    assert "hub-secret" not in calls + json.dumps(planned)
    assert ("--export=WATTMARK_SCRIPT,ENROOT_CONFIG_PATH," in calls) == (runtime == "pyxis")
    assert sweep.processes() == []

    # What ran is what the dry run printed, but for the names that only a job has.
    folder = Path(slurm.jobs()[0]["folder"])
    calls = calls.replace(folder.name, "case1-RUN-TIME").replace("=n1", "=NODE").replace("=n2", "=NODE")
    ran = [json.loads(line) for line in calls.splitlines()]
    shown = [command["argv"] for command in planned["slurm"]["commands"] if command["role"] != "router"]
    comparable = lambda argv: [word for word in argv if not word.startswith(("/dev/", "--device"))]  # noqa: E731
    assert sorted(comparable(argv) for argv in ran if "-c" in argv) == sorted(map(comparable, shown))
    removed = sorted(argv[-1] for argv in ran if argv[1] == "rm")
    assert removed == [f"wattmark-case1-RUN-TIME-benchmark-rank-{rank}" for rank in (0, 1) if runtime == "docker"]

    # Another image is another engine, whose points are still to be measured.
    for tag, left in [(1, 0), (2, 1)]:
        flags = ["--dry-run", "--resume", "--set", f"image=registry.test/engine:{tag}"]
        assert len(slurm.run(matrix, *flags, env=host)["cases"]) == left


def test_a_sweep_that_runs_in_a_job_does_not_hand_that_jobs_settings_on(sweep, slurm):
    outer = {"SLURM_JOB_ID": "999999", "SLURM_MEM_PER_CPU": "100", "SBATCH_MEM_PER_NODE": "100"}
    assert slurm.run(sweep.matrix(QUICK), env=outer)["cases"][0]["status"] == "done"


def test_the_kimi_k3_scripts_need_no_cluster_and_are_valid_shell(wattmark, sweep):
    flags = ["--launcher", "slurm", "--dry-run", "--trace", sweep.weka_trace()]
    wattmark.env = {"PATH": str(wattmark.folder)}
    cases = wattmark.json("run", EXAMPLES / "kimi-k3.yaml", *flags)["cases"]
    text = wattmark.run("run", EXAMPLES / "kimi-k3.yaml", *flags).stdout
    subprocess.run(["sh", "-n"], input=text, text=True, check=True)

    assert len(cases) == 11
    for case in cases:
        job = case["slurm"]
        assert {"--parsable", "--exclusive", "--nodes=2", "--gres=gpu:8", "--time=08:00:00"} <= set(job["sbatch"])
        assert not [word for word in job["sbatch"] if word.startswith(("--account", "--partition", "--nodelist"))]
        places = [(command["rank"], command["role"]) for command in job["commands"]]
        assert places == [(0, "container"), (0, "prefill-0"), (1, "container"), (1, "decode-0"), (0, "router")]
        assert "--device /dev/kfd --device /dev/dri" in " ".join(job["commands"][0]["argv"])
        assert job["script"] in text
        assert job["commands"][3]["script"] in text
    assert "--server-port 8020" in cases[0]["slurm"]["commands"][3]["script"]
    assert sorted(path.name for path in wattmark.folder.iterdir()) == ["trace.json"]


@pytest.mark.parametrize(
    ("case", "flags", "problem"),
    [
        ({"prefill": {}}, ["--max-nodes", 1], "needs 2 nodes, and --max-nodes is 1"),
        ({"prefill": {}, "nodes": "n1,n1"}, [], "names a node twice"),
        ({"nodes": "n[1-4]"}, [], "scontrol show hostnames"),
        ({"image": "x", "runner": {"log_root": "a,b"}}, [], "which a container cannot mount"),
        ({"runner": {"log_root": "a\\b"}}, [], "which Slurm would drop"),
        ({}, [], "needs sbatch, which is not on PATH"),
    ],
)
def test_what_could_never_run_is_refused_before_anything_is_written(wattmark, sweep, case, flags, problem):
    matrix = sweep.matrix({}, case)
    env = {"PATH": str(wattmark.folder)}
    assert problem in wattmark.run("run", matrix, "--launcher", "slurm", *flags, env=env, status=2).stderr
    assert list(wattmark.folder.iterdir()) == [matrix]


def test_offline_names_all_that_is_missing_and_downloads_nothing(wattmark, sweep):
    def check(case, status):
        flags = ["--launcher", "slurm", "--offline", "--dry-run"]
        # Were a download tried, it would go to this closed port, and the message would differ.
        env = {"HF_HOME": "hub", "XDG_CACHE_HOME": "cache", "HF_ENDPOINT": "http://127.0.0.1:1"}
        done = wattmark.run("run", sweep.matrix(case, {}), *flags, env=env, status=status)
        return done.stdout + done.stderr

    assert "is not cached" in check({"benchmark": {"tokenizer": "team/model"}}, 2)
    assert "absent.jsonl" in check({"benchmark": {"trace": "absent.jsonl"}, "osl": None}, 2)
    runner = {"container": "apptainer", "mounts": [f"{sweep.folder}/data:/data"]}
    case = {"backend": "vllm", "model_path": "team/model", "image": "engine.sif", "runner": runner}
    expected = f"the image file 'engine.sif', the model 'team/model', the mount '{sweep.folder}/data'"
    assert expected in check(case, 2)

    snapshot = sweep.folder / "hub/hub/models--team--model/snapshots/main"
    os.makedirs(snapshot)
    for path in (
        snapshot / "config.json",
        snapshot / "tokenizer.json",
        sweep.folder / "engine.sif",
        sweep.folder / "data",
    ):
        path.touch()
    assert "export HF_HUB_OFFLINE=1" in check(case, 0)
    assert "--pull never" in check(case | {"runner": {}}, 0)
