"""How each router is started. All get the same workers and policy, and log only warnings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

OURS, DIRECT, HAPROXY = "wattmark", "direct", "haproxy"
RUST_ROUTERS = ["sglang-router", "vllm-router"]


@dataclass(frozen=True)
class Tools:
    wattmark: Path
    environments: Path

    def python_of(self, peer: str) -> Path:
        return self.environments / f"venv-{peer}/bin/python"


@dataclass(frozen=True)
class Setup:
    tools: Tools
    folder: Path
    port: int
    metrics_port: int
    workers: Sequence[str]
    policy: str
    disaggregated: bool  # The first worker prefills and the second decodes, by SGLang's protocol.


def common_flags(setup: Setup) -> list[object]:
    first, second, *_ = setup.workers
    workers = ["--pd-disaggregation", "--prefill", first, "--decode", second]
    return [
        *["--host", "127.0.0.1", "--port", setup.port],
        *["--prometheus-host", "127.0.0.1", "--prometheus-port", setup.metrics_port],
        *["--policy", setup.policy, "--worker-startup-check-interval", 1],
        *(workers if setup.disaggregated else ["--worker-urls", *setup.workers]),
    ]


def wattmark(setup: Setup) -> list[object]:
    return [setup.tools.wattmark, "mesh", *common_flags(setup), "--log-level", "warn"]


def sglang_router(setup: Setup) -> list[object]:
    launch = [setup.tools.python_of("sglang-router"), "-m", "sglang_router.launch_router"]
    return [*launch, *common_flags(setup), "--log-level", "warn"]


def vllm_router(setup: Setup) -> list[object]:
    launch = [setup.tools.python_of("vllm-router"), "-m", "vllm_router.launch_router"]
    return [*launch, *common_flags(setup), "--log-level", "warning"]


def haproxy(setup: Setup) -> list[object]:
    lines = ["global", "maxconn 4000", "nbthread 1", "defaults", "mode http", "http-reuse always"]
    # Without http-no-delay it lets the kernel hold a stream's chunks back for up to 200 ms.
    lines += ["option http-no-delay", "timeout connect 10s", "timeout client 10m", "timeout server 10m"]
    lines += ["listen router", f"bind 127.0.0.1:{setup.port}", "balance roundrobin"]
    lines += [f"server w{number} {url.removeprefix('http://')}" for number, url in enumerate(setup.workers)]
    (setup.folder / "haproxy.cfg").write_text("\n".join([*lines, ""]))
    return ["haproxy", "-db", "-f", "haproxy.cfg"]


COMMANDS: dict[str, Callable[[Setup], list[object]]] = {
    OURS: wattmark,
    "sglang-router": sglang_router,
    "vllm-router": vllm_router,
    HAPROXY: haproxy,
}
