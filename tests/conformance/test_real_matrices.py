"""ATOM's and InferenceX's own files, unchanged."""

import json
from collections import Counter
from pathlib import Path

import jsonschema
import pytest
import yaml
from rig_sweep import flag

ROOT = Path(__file__).resolve().parents[2]
SETTINGS = {"MODEL_ROOT": "/models", "LOG_ROOT": "logs", "1P1D_NODES": "a,b", "2P1D_NODES": "a,b,c"}
SETTINGS |= {"PD_RANK_MAPPING_POLICY": "idx2idx", "SLURM_ACCOUNT": "team", "SLURM_PARTITION": "gpu"}
ENV = {f"ATOMESH_{name}": value for name, value in (SETTINGS | {"SLURM_SUBMIT_RUNNER": "atomesh-cicd-mi350"}).items()}


@pytest.fixture
def cases_of(wattmark, shared_data):
    return lambda name: {case["name"]: case for case in wattmark.json("matrix", shared_data(name), env=ENV)["cases"]}


@pytest.mark.parametrize(
    ("name", "counts", "by_nodes"),
    [
        ("models_atomesh.older.yaml", (5, 27, 127, 8, 17, 1, 0), {1: 9, 2: 14, 3: 4}),
        ("models_atomesh.yaml", (8, 90, 197, 56, 33, 0, 8), {1: 26, 2: 48, 3: 16}),
    ],
)
def test_atoms_files_resolve_whole_and_fit_the_schema(cases_of, shared_data, name, counts, by_nodes):
    cases = cases_of(f"atom/{name}").values()
    phases = Counter(phase["phase"] for case in cases for phase in case["phases"])
    assert counts == (
        len({case["model"] for case in cases}),
        len(cases),
        sum(case["points"] for case in cases),
        sum(case["agentic"] for case in cases),
        phases["gsm8k"],
        phases["swebench_lite"],
        len(cases) - phases["benchmark"],
    )
    assert Counter(case["cluster"]["node_count"] for case in cases) == by_nodes
    schema = json.loads((ROOT / "docs/matrix.schema.json").read_text())
    jsonschema.validate(yaml.safe_load(shared_data(f"atom/{name}").read_text()), schema)


def test_the_older_files_hyphenated_keys_become_flags(cases_of):
    prefill, decode, _ = cases_of("atom/models_atomesh.older.yaml")["glm-52-mxfp4-1p1d-tp4"]["roles"]
    assert " ".join(prefill["argv"]) == (
        "python3 -m atom.entrypoints.openai_server --model /models/GLM-5.2-MXFP4 --host 0.0.0.0 --server-port 8010 "
        "--trust-remote-code --kv_cache_dtype fp8 --block-size 16 --gpu-memory-utilization 0.8 --max-num-seqs 256 "
        "--max-model-len 16384 --max-num-batched-tokens 16384 --no-enable_prefix_caching "
        '--default-chat-template-kwargs {"enable_thinking":false} -tp 4 --decode-context-parallel-size 1 '
        "--cudagraph-mode FULL_AND_PIECEWISE --kv-transfer-config "
        '{"kv_role":"kv_producer","kv_connector":"mooncake","proxy_ip":"${ROLE_IP}","handshake_port":6301}'
    )
    assert (decode["gpus"], json.loads(flag(decode, "--kv-transfer-config"))["handshake_port"]) == ([4, 5, 6, 7], 6305)


def test_the_newer_files_special_cases(cases_of):
    cases = cases_of("atom/models_atomesh.yaml")
    packed = cases["glm-52-mxfp4-1p3d-cpp4-tp4-mtp5-agentic-lmcache-1m-c12"]
    prefill, *decodes, router = packed["roles"]
    assert [(role["node"], role["env"]["HIP_VISIBLE_DEVICES"]) for role in decodes] == [
        (0, "4,5,6,7"),
        (1, "0,1,2,3"),
        (1, "4,5,6,7"),
    ]
    assert [json.loads(flag(role, "--kv-transfer-config"))["handshake_port"] for role in decodes] == [6305, 6301, 6305]
    assert (prefill["env"]["LMCACHE_MAX_LOCAL_CPU_SIZE"], packed["deployment"]["gpus"]) == ("160", 16)
    assert "VLLM_PP_LAYER_PARTITION" not in decodes[0]["env"]
    assert (flag(decodes[0], "--gpu-memory-utilization"), flag(router, "--balance-abs-threshold")) == ("0.95", "2")

    router = cases["ds-v4-0813-1p1d-dpa-tp8-dspark3-agentic-no-offload-c256"]["roles"][-1]
    assert (flag(router, "--policy"), flag(router, "--balance-abs-threshold")) == ("cache_aware", "40")
    (server,) = cases["kimi-k3-mxfp4-agg-tp8-dcp8-agentic-lmcache-1m-c72"]["roles"]
    assert (server["port"], json.loads(flag(server, "--kv-transfer-config"))["kv_role"]) == (8000, "offload")
    decode = cases["kimi-k25-1p1d-tp8-moriio-gsm8k"]["roles"][1]
    assert json.loads(flag(decode, "--kv-transfer-config"))["kv_connector"] == "moriio"

    graphs = [flag(role, "--cudagraph-capture-sizes") or "" for case in cases.values() for role in case["roles"][-2:]]
    assert sum(sizes.startswith("[2,3,") for sizes in graphs) == 21
    refusals = [case["cannot_run"] or "" for case in cases.values()]
    assert [sum(cause in refusal for refusal in refusals) for cause in ("Mooncake Store", "profiler")] == [8, 1]


def test_kimi_k3_quantizes_and_offloads_as_atoms_own_file_does(wattmark, cases_of):
    theirs = cases_of("atom/models_atomesh.yaml")["kimi-k3-mxfp4-1p1d-tp8-dcp8-dspark3-agentic-lmcache-1m-c8"]
    (ours,) = wattmark.json("matrix", ROOT / "examples/kimi-k3.yaml", "--case", "*-c8")["cases"]
    for name in ("--online_quant_config", "--kv-transfer-config"):
        assert flag(ours["roles"][0], name) == flag(theirs["roles"][0], name)


@pytest.mark.parametrize(
    ("vendor", "by_kind", "points"), [("amd", [270, 36, 147, 12], 564), ("nvidia", [420, 348, 335, 252], 1514)]
)
def test_inferencex_configs_expand_to_their_cases(cases_of, vendor, by_kind, points):
    cases = cases_of(f"inferencex-configs/{vendor}-master.yaml").values()
    kinds = Counter((case["agentic"], "CONC_LIST" in case["roles"][0]["env"]) for case in cases)
    assert [kinds[kind] for kind in sorted(kinds)] == by_kind
    assert sum(case["points"] for case in cases) == points


def test_an_offloading_row_gets_its_share_of_the_nodes_memory(cases_of):
    envs = [case["roles"][0]["env"] for case in cases_of("inferencex-configs/amd-master.yaml").values()]
    assert "299" in {env.get("TOTAL_CPU_DRAM_GB") for env in envs if env["RUNNER_TYPE"] == "cluster:mi355x-amds"}
    assert {env["TOTAL_CPU_DRAM_GB"] for env in envs if env.get("KV_OFFLOADING") == "none"} == {"0"}
