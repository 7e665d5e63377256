"""The workers and the load of each scenario."""

from dataclasses import dataclass

from mesh_speed.routers import DIRECT, HAPROXY, OURS, RUST_ROUTERS


@dataclass(frozen=True)
class Scenario:
    routers: tuple[str, ...]
    worker_flags: str
    load_flags: str | None = None  # For `wattmark load`. Without them wrk sends small requests as fast as it can.
    workers: int = 2
    policy: str = "round_robin"
    disaggregated: bool = False


ALL = (OURS, *RUST_ROUTERS, HAPROXY)
AT_ONCE = "--ttft-ms 0 --itl-ms 0"

SCENARIOS = {
    "small": Scenario(ALL, AT_ONCE),
    "small_pd": Scenario((OURS, "sglang-router"), AT_ONCE, disaggregated=True),
    "short_streams": Scenario(ALL, AT_ONCE, "--isl 4 --osl 16 --concurrency 64 --duration 2"),
    "long_streams": Scenario(ALL, AT_ONCE, "--isl 256 --osl 256 --concurrency 64 --duration 1"),
    "paced_streams": Scenario(
        ALL, "--ttft-ms 50 --itl-ms 20", "--isl 256 --osl 100 --concurrency 1000 --ramp 2 --request-count 2000"
    ),
    "latency": Scenario(
        (DIRECT, *ALL),
        AT_ONCE,
        "--isl 4 --osl 1 --no-stream --concurrency 16 --warmup-request-count 500 --request-count 20000",
    ),
    "idle_latency": Scenario(
        (DIRECT, *ALL),
        AT_ONCE,
        "--isl 256 --osl 16 --no-stream --request-rate 2000 --warmup-request-count 500 --request-count 6000",
    ),
    # The trace at 40 times its pace, on workers 40 times as fast as 10,000 prompt tokens/s and 30 ms a token.
    "trace": Scenario(
        (OURS, *RUST_ROUTERS),
        "--ttft-ms 0.5 --itl-ms 0.75 --prefill-ms-per-token 0.0025 --cache-tokens 3000000 --block-size 512",
        "--trace-entries 3000 --speedup 40",
        workers=4,
        policy="cache_aware",
    ),
}
