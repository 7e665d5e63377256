"""The commands, placements and phases that matrices resolve to."""

import json
import os
from pathlib import Path

import jsonschema
import pytest
import yaml
from rig_sweep import flag

ROOT = Path(__file__).resolve().parents[2]
ATOM = {"backend": "atom", "model_path": "org/m"}
AGENTIC = {"benchmark": {"kind": "aiperf_agentic", "scenario": "agentx"}}
DPA = {"extra_args": "--enable-dp-attention"}
IDX2IDX = {"env": {"common": {"ATOM_PD_RANK_MAPPING_POLICY": "idx2idx"}}}
TUNED = {"kv_cache_dtype": "fp8", "block_size": 64, "gpu_memory_utilization": 0.9, "max_num_seqs": 8, "tp": 2}
TUNED |= {"max_model_len": 4096, "max_num_batched_tokens": 2048, "enable_prefix_caching": False, "dcp": 2}
TUNED |= {"method": "mtp", "num_speculative_tokens": 2, "spec_decode_acceptance_length": 2.5, "cudagraph": "auto"}


@pytest.fixture
def resolve(wattmark, sweep):
    return lambda case, *flags: wattmark.json("matrix", sweep.matrix(case), *flags)["cases"][0]


def command(role):
    return " ".join(role["argv"])


@pytest.mark.parametrize(
    ("layout", "workers", "seats"),
    [
        ("multi_node", (2, 1), "0:0:8010:6301 1:0:8010:6301 2:0:8020:6301"),
        ("single_node", (1, 1), "0:0:8010:6301:29500 0:4:8020:6305:29700"),
        (
            "prefill_single_node",
            (2, 2),
            "0:0:8010:6301:29500 0:4:8011:6305:29700 1:0:8020:6301:29700 2:0:8020:6301:29700",
        ),
        ("decode_single_node", (1, 2), "0:0:8010:6301:29500 1:0:8020:6301:29700 1:4:8021:6305:29900"),
        ("packed_nodes", (1, 2), "0:0:8010:6301:29500 0:4:8020:6305:29700 1:0:8021:6301:30100"),
    ],
)
def test_a_layout_gives_each_worker_its_node_gpus_and_ports(resolve, layout, workers, seats):
    prefill = {"workers": workers[0], "tp": 2, "extra_args": "--pipeline-parallel-size 2"}
    case = resolve(ATOM | {"pd_worker_layout": layout, "prefill": prefill, "decode": {"workers": workers[1], "tp": 4}})
    *placed, router = case["roles"]

    def seat(role):
        assert role["env"]["HIP_VISIBLE_DEVICES"] == ",".join(str(role["gpus"][0] + gpu) for gpu in range(4))
        handshake = json.loads(flag(role, "--kv-transfer-config"))["handshake_port"]
        parts = [
            role["node"],
            role["gpus"][0],
            flag(role, "--server-port"),
            handshake,
            role["env"].get("ATOM_DP_MASTER_PORT"),
        ]
        return ":".join(str(part) for part in parts if part is not None)

    assert " ".join(map(seat, placed)) == seats
    assert (router["node"], case["cluster"]["node_count"]) == (0, placed[-1]["node"] + 1)
    assert [case["deployment"][key] for key in ("prefill_gpus", "decode_gpus")] == [4 * count for count in workers]


@pytest.mark.parametrize(
    ("case", "routing"),
    [
        ({}, "--policy random"),
        ({"prefill": DPA, "decode": DPA}, "--policy random"),
        ({"prefill": DPA} | IDX2IDX, "--policy random"),
        ({"prefill": DPA, "decode": DPA} | IDX2IDX, "--policy random --atom-pd-rank-mapping-policy idx2idx --dp-aware"),
        (AGENTIC | {"decode": DPA}, "--policy dp_sticky --dp-aware"),
        (AGENTIC | {"prefill": {"workers": 2}}, "--policy random --prefill-policy dp_sticky"),
        (
            AGENTIC | {"decode": DPA, "router": {"policy": "cache_aware", "balance_abs_threshold": 2}},
            "--policy cache_aware --prefill-policy cache_aware --decode-policy cache_aware --cache-threshold 0.8 "
            "--balance-abs-threshold 2 --balance-rel-threshold 2.0 --eviction-interval 300 "
            "--atom-pd-rank-mapping-policy none --dp-aware",
        ),
    ],
)
def test_the_routers_flags_follow_from_the_workers_and_the_load(resolve, case, routing):
    router = command(resolve(ATOM | {"prefill": {}} | case)["roles"][-1])
    assert " mesh --host 0.0.0.0 --port 8000 --pd-disaggregation --prefill http://${prefill-0.ROLE_IP}:8010 " in router
    assert router.endswith(
        f"--decode http://${{decode-0.ROLE_IP}}:8020 {routing} --backend atom --log-level info "
        "--disable-circuit-breaker --prometheus-port 29100 --prometheus-host 0.0.0.0"
    )


def test_a_common_variable_is_filled_for_each_process_that_it_fits(resolve):
    common = {"NAME": "${ROLE} of ${MODEL_PATH}", "PLACE": "${WORKER_INDEX}"}
    roles = resolve({"model_path": "m", "prefill": {"workers": 2}, "env": {"common": common}})["roles"]
    assert [role["env"] for role in roles[1:]] == [
        {"NAME": "prefill of m", "PLACE": "1"},
        {"NAME": "decode of m", "PLACE": "0"},
        {"NAME": "router of m"},
    ]


def test_a_lone_atom_server_has_its_defaults_and_the_routers_port(resolve):
    case = resolve(ATOM | {"isl": 1024, "osl": 1024, "concurrency": [4, 48], "runner": {"listen_address": "127.0.0.1"}})
    assert list(map(command, case["roles"])) == [
        "python3 -m atom.entrypoints.openai_server --model org/m --host 127.0.0.1 --server-port 8000 "
        "--trust-remote-code --kv_cache_dtype fp8 --block-size 16 --gpu-memory-utilization 0.85 --max-num-seqs 48 "
        "--no-enable_prefix_caching -tp 8 --decode-context-parallel-size 1"
    ]


@pytest.mark.parametrize(
    ("backend", "expected", "env"),
    [
        (
            "vllm",
            "vllm serve org/m --host 0.0.0.0 --port 8010 --kv-cache-dtype fp8 --block-size 64 "
            "--gpu-memory-utilization 0.9 --max-num-seqs 8 --max-model-len 4096 --max-num-batched-tokens 2048 "
            '--speculative-config {"method":"mtp","num_speculative_tokens":2,"rejection_sample_method":"synthetic",'
            '"synthetic_acceptance_length":2.5} --no-enable-prefix-caching --tensor-parallel-size 2 '
            "--decode-context-parallel-size 2 --cudagraph-capture-sizes 1 2 3 4 5 6 --kv-transfer-config "
            '{"kv_connector":"MooncakeConnector","kv_role":"kv_producer"} --enable-prompt-tokens-details',
            {"VLLM_MOONCAKE_BOOTSTRAP_PORT": "8998"},
        ),
        (
            "sglang",
            "python3 -m sglang.launch_server --model-path org/m --host 0.0.0.0 --port 8010 --kv-cache-dtype fp8_e4m3 "
            "--page-size 64 --mem-fraction-static 0.9 --max-running-requests 8 --context-length 4096 "
            "--chunked-prefill-size 2048 --speculative-algorithm NEXTN --speculative-num-steps 2 "
            "--speculative-eagle-topk 1 --speculative-num-draft-tokens 3 --disable-radix-cache --tp-size 2 "
            "--dcp-size 2 --cuda-graph-bs-decode 1 2 --disaggregation-mode prefill "
            "--disaggregation-bootstrap-port 8998 --enable-metrics --enable-cache-report",
            {"SGLANG_SIMULATE_ACC_LEN": "2.5"},
        ),
    ],
)
def test_the_same_keys_become_each_engines_own_flags(resolve, backend, expected, env):
    case = {"backend": backend, "concurrency": 1, "prefill": {}, "server": {"common_args": TUNED}, "run_eval": True}
    case = resolve(ATOM | case)
    prefill, _, router = case["roles"]
    assert (command(prefill), prefill["env"]) == (expected, {"CUDA_VISIBLE_DEVICES": "0,1"} | env)
    assert ":8010 8998 --decode" in command(router)
    assert flag(router, "--backend") == backend
    assert "2.5" not in json.dumps(case["phases"][1])


@pytest.mark.parametrize(
    ("backend", "extra_args", "gpus"),
    [
        ("atom", "-tp 4 -pp 2", 8),
        ("vllm", "--data-parallel-size=4", 8),
        ("sglang", "--dp-size 2", 4),
        ("sglang", "--dp-size 2 --enable-dp-attention", 2),
    ],
)
def test_gpus_are_counted_from_the_whole_command(resolve, backend, extra_args, gpus):
    case = resolve(ATOM | {"backend": backend, "decode": {"tp": 2, "extra_args": extra_args}})
    assert case["deployment"]["gpus"] == gpus


def test_the_accuracy_phase_has_its_own_ports_and_no_faked_acceptance(resolve):
    faked = {"spec_decode_acceptance_length": 3, "extra_args": "--spec-decode-acceptance-length=2 --enforce-eager"}
    accuracy = {"limit": 10, "eval_concurrency": [8], "endpoint": "chat/completions", "threshold": 0.9}
    case = {"prefill": {}, "server": {"common_args": faked}, "run_eval": True, "eval_limit": 64, "accuracy": accuracy}
    case = resolve(ATOM | case)

    assert [phase["phase"] for phase in case["phases"]] == ["benchmark", "gsm8k"]
    assert [role["port"] for role in case["phases"][1]["roles"]] == [9010, 9020, 9000]
    before, after = case["roles"][0], case["phases"][1]["roles"][0]
    assert (command(before).count("acceptance"), command(after).count("acceptance")) == (2, 0)
    assert after["argv"][-1] == "--enforce-eager"
    assert [case["accuracy"][key] for key in ("limit", "concurrency", "chat", "fewshot")] == [64, [8], True, 3]


def test_layouts_key_curves_and_an_image_that_is_not_used_does_not(wattmark, sweep):
    layouts = {"sweep": {"pd_worker_layout": ["multi_node", "single_node"]}}
    cases = wattmark.json("run", sweep.matrix({"prefill": {}, "image": "x"} | layouts), "--dry-run")["cases"]
    apart, together = (case["deployment"]["settings"] for case in cases)
    assert together == apart | {"pd_worker_layout": "single_node"} != apart
    assert "image" not in apart


def test_a_lone_servers_listing_says_that_a_local_run_stays_on_loopback(wattmark, sweep):
    listing = wattmark.run("run", sweep.matrix(ATOM), "--dry-run").stdout
    assert "--host 0.0.0.0" in listing
    assert "A local run listens on 127.0.0.1" in listing


def test_a_sweep_is_a_product_less_its_exclusions(wattmark, sweep):
    axes = {"decode.itl_ms": [1, 2], "env.common.API_TOKEN": ["hunter2-a", "hunter2-b"], "gpus": [None, 4]}
    matrix = sweep.matrix(
        {"sweep": axes | {"exclude": [{"decode.itl_ms": 2, "gpus": 4}, {"env.common.API_TOKEN": "hunter2-b"}]}}
    )
    cases = wattmark.json("matrix", matrix)["cases"]
    assert [(case["name"], flag(case["roles"][0], "--itl-ms"), case["deployment"]["gpus"]) for case in cases] == [
        ("case1/itl_ms=1,API_TOKEN=#1,gpus=unset", "1", None),
        ("case1/itl_ms=1,API_TOKEN=#1,gpus=4", "1", 4),
        ("case1/itl_ms=2,API_TOKEN=#1,gpus=unset", "2", None),
    ]


def test_a_small_file_that_stands_for_a_million_workers_is_refused(wattmark, sweep):
    crowd = {"router": {}, "decode": {"workers": 1000}, "sweep": {"osl": list(range(1, 1001))}}
    assert "pass the limit of 256 MiB" in wattmark.run("matrix", sweep.matrix(crowd), status=2).stderr


def test_the_command_line_wins_and_its_mistakes_are_named(wattmark, sweep, resolve):
    assert resolve({"concurrency": 3}, "--set", "concurrency=[1, 8]")["concurrency"] == [1, 8]
    assert (
        "point      isl 16, concurrency 2: 1.5 s" in wattmark.run("matrix", sweep.matrix({}), "--duration", 1.5).stdout
    )
    for flags, message in [
        (["--set", "benchmark.sead=1"], "the command line: error: unknown key 'sead'\n  fix: rename it to 'seed'"),
        (["--set", "decode.threads=1"], "the command line: error: key 'threads' has no effect"),
        (["--set", "osl"], "has no value"),
        (["--trace", "t.jsonl"], "no case replays one"),
    ]:
        assert message in wattmark.run("matrix", sweep.matrix({}), *flags, status=2).stderr


def test_an_inferencex_config_runs_with_the_users_command(wattmark, sweep):
    row = {"tp": 2, "conc-start": 1, "conc-end": 3}
    config = {"image": "i", "model": "org/m", "model-prefix": "m", "runner": "cluster:b200-x", "precision": "fp4"}
    config |= {"framework": "vllm", "scenarios": {"fixed-seq-len": [{"isl": 10, "osl": 2, "search-space": [row]}]}}
    path = wattmark.folder / "master.yaml"
    path.write_text(yaml.safe_dump({"cfg": config}))
    script = wattmark.folder / "launch.sh"
    script.write_text(
        f'echo "$1 $TP $CONC $MAX_MODEL_LEN" > seen$CONC; exec "{wattmark.binary}" mock --port "$PORT" --ttft-ms 1'
    )

    assert "--command" in wattmark.run("run", path, status=2).stderr
    points = wattmark.json("run", path, "--command", "sh launch.sh ${MODEL}")["points"]
    assert [(point["case"], point["hardware"], point["gpus"]) for point in points] == [
        (f"cfg-10-2-tp2-c{level}", "b200", 2) for level in (1, 2, 3)
    ]
    for level in (1, 2, 3):
        assert (sweep.folder / f"seen{level}").read_text() == f"org/m 2 {level} 268\n"

    row["tensor-parallel"] = 1
    path.write_text(yaml.safe_dump({"cfg": config}))
    assert "unknown key 'tensor-parallel'" in wattmark.run("matrix", path, status=2).stderr


def test_the_schema_takes_every_example_and_refuses_mistakes():
    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/matrix.schema.json").read_text()))
    for example in (ROOT / "examples").glob("*.yaml"):
        validator.validate(yaml.safe_load(example.read_text()))
    for mistake in ({"concurency": 1}, {"osl": "long"}, {"decode": {"tpp": 1}}, {"router": {"policy": "fastest"}}):
        assert not validator.is_valid({"models": {"m": {"suites": {"s": [{"name": "c"} | mistake]}}}})


# Concurrency, DCP, draft tokens, acceptance, LMCache GiB, ReplaySSM, sequences, batched tokens, memory, largest graph.
KIMI_K3 = [
    (1, 1, 7, 3.84, None, 0, 32, 8192, 0.88, 16),
    (2, 1, 7, 3.84, None, 0, 32, 8192, 0.88, 32),
    (4, 1, 7, 3.84, None, 0, 32, 8192, 0.88, 64),
    (8, 8, 3, 3, 128, 1, 32, 4096, 0.88, 64),
    (12, 8, 3, 3, 128, 1, 24, 4096, 0.88, 96),
    (14, 8, 3, 3, 128, 1, 32, 8192, 0.86, 128),
    (16, 8, 3, 3, 128, 1, 32, 8192, 0.86, 128),
    (32, 8, None, None, 128, 0, 64, 8192, 0.86, 64),
    (40, 8, None, None, 128, 0, 80, 8192, 0.86, 80),
    (56, 8, None, None, 192, 0, 112, 8192, 0.86, 112),
    (64, 8, None, None, 192, 0, 128, 8192, 0.86, 128),
]
HOST_CACHE = {"LMCACHE_LOCAL_CPU": "True", "LMCACHE_CHUNK_SIZE": "1024", "LMCACHE_NUMA_MODE": "auto"}
HOST_CACHE |= {"ATOM_NUMA_BIND": "1", "ATOM_NUMA_NODE": "0,0,0,0,1,1,1,1", "ATOM_AUTO_NUMA_BIND": "0"}
HOST_CACHE |= {"OFFLOAD_PROFILE": "1", "OFFLOAD_GPU_STAGING_CHUNKS": "32"}


def test_kimi_k3_field_by_field(wattmark):
    wattmark.env = {"PATH": os.defpath}
    cases = wattmark.json("matrix", ROOT / "examples/kimi-k3.yaml")["cases"]
    for case, row in zip(cases, KIMI_K3, strict=True):
        level, dcp, drafts, accepted, cache_gib, replay, sequences, batched, memory, largest_graph = row
        assert (case["concurrency"], case["agentic"], case["cluster"]["node_count"]) == ([level], True, 2)
        flags = {"-tp": 8, "--decode-context-parallel-size": dcp, "--kv_cache_dtype": "fp8", "--block-size": 128}
        flags |= {"--max-num-seqs": sequences, "--max-num-batched-tokens": batched, "--gpu-memory-utilization": memory}
        flags |= {"--num-speculative-tokens": drafts, "--spec-decode-acceptance-length": accepted}
        flags |= {"--method": drafts and "dspark", "--draft-model": drafts and "Inferact/Kimi-K3-DSpark"}
        flags |= {"--state-checkpoint-interval-tokens": -1, "--no-enable_prefix_caching": None}
        sizes = f"[{','.join(map(str, range(2, largest_graph + 1)))}]"
        graphs = {"--cudagraph-capture-sizes": sizes, "--cudagraph-mode": "FULL", "--level": 3}
        env = {"AITER_QUICK_REDUCE_QUANTIZATION": "INT4", "AITER_SITUV2_A4W4": "1", "AITER_FLYDSL_STAGE2_FP8": "1"}
        env |= {"PYTHONHASHSEED": "0", "ATOM_STATE_CHECKPOINT_DEMAND": "0", "ATOM_ENABLE_REPLAYSSM": str(replay)}
        env |= {"AITER_REUSE_IDENTICAL_COMM_GROUPS": str(int(level >= 56)), "ATOM_HOST_IP": "${ROLE_IP}"}
        env |= {"HIP_VISIBLE_DEVICES": "0,1,2,3,4,5,6,7"}
        offload = HOST_CACHE | {"LMCACHE_MAX_LOCAL_CPU_SIZE": str(cache_gib)} if cache_gib else {}

        prefill, decode, _ = case["roles"]
        for role, own_flags, own_env in ((prefill, dict.fromkeys(graphs), offload), (decode, graphs, {})):
            expected = {name: value and str(value) for name, value in (flags | own_flags).items()}
            assert {name: flag(role, name) for name in expected} == expected
            plain = {
                name: value for name, value in role["env"].items() if "CACHE_DIR}" not in value and '{"' not in value
            }
            assert plain == env | own_env
            assert json.loads(flag(role, "--online_quant_config"))["global_quant_config"] == "ptpc_fp8"
        connectors = [json.loads(flag(role, "--kv-transfer-config"))["kv_connector"] for role in (prefill, decode)]
        assert connectors == ["multi" if cache_gib else "mooncake", "mooncake"]
    assert cases[5]["roles"] == cases[6]["roles"]


def test_of_secrets_that_start_alike_the_longest_is_hidden(wattmark):
    env = {"A_TOKEN": "secret-one", "B_TOKEN": "secret-one-longer", "C_TOKEN": "secret-onf"}
    env["NOTE"] = "xsecret-one-longery secret-one-lo secret-onf secret-on"
    case = {"name": "c", "backend": "mock", "isl": 1, "osl": 1, "concurrency": 1, "env": {"common": env}}
    (wattmark.folder / "m.yaml").write_text(json.dumps({"models": {"m": {"suites": {"s": [case]}}}}))
    (resolved,) = wattmark.json("matrix", "m.yaml")["cases"]
    assert resolved["roles"][0]["env"]["NOTE"] == "x***y ***-lo *** secret-on"
