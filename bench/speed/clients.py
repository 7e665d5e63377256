"""Each client's command line for a scenario, and the reading of what it reports."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from speed.scenarios import Scenario

MODEL = "mock"
CHAT_PATH = "/v1/chat/completions"
WRK_DURATION_S = 4


@dataclass(frozen=True)
class Tools:
    wattmark: Path
    floor: Path
    environments: Path
    tokenizer: Path | None  # A folder, the same for every client.


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    url: str
    folder: Path
    tools: Tools


@dataclass(frozen=True)
class Report:
    completed: int
    ttft_p50_ms: float | None = None
    ttft_p99_ms: float | None = None
    tpot_p50_ms: float | None = None
    invalid_because: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Client:
    title: str
    command: Callable[[Job], list[object]]
    report: Callable[[Path], Report]
    env: dict[str, str] = field(default_factory=dict)
    statuses: tuple[int, ...] = (0,)  # With which it still writes its report.


def flags(**values: object) -> list[object]:
    """True gives a bare flag; None and False give nothing."""
    words: list[object] = []
    for name, value in values.items():
        if value is not None and value is not False:
            words += ["--" + name.replace("_", "-"), *([] if value is True else [value])]
    return words


def wattmark_command(job: Job) -> list[object]:
    load = job.scenario
    return [job.tools.wattmark, "load"] + flags(
        url=job.url,
        model=MODEL,
        isl=load.input_tokens,
        osl=load.output_tokens,
        concurrency=load.concurrency,
        request_count=load.requests,
        ramp=load.ramp_s or None,
        tokenizer=job.tools.tokenizer if load.tokenizer else None,
        no_stream=not load.stream,
        no_calibrate=True,
        no_server_metrics=True,
        db="run.db",
        json=True,
    )


def wattmark_report(folder: Path) -> Report:
    result = json.loads((folder / "stdout").read_text())
    ttft, tpot = result["ttft_ms"] or {}, result["tpot_ms"] or {}
    reasons = [] if result["verdict"]["valid"] else result["verdict"]["reasons"]
    return Report(result["requests"]["completed"], ttft.get("p50"), ttft.get("p99"), tpot.get("p50"), reasons)


def aiperf_command(job: Job) -> list[object]:
    load = job.scenario
    return [job.tools.environments / "venv-aiperf/bin/aiperf", "profile"] + flags(
        url=job.url,
        model=MODEL,
        endpoint_type="chat",
        streaming=load.stream,
        isl=load.input_tokens,
        osl=load.output_tokens,
        concurrency=load.concurrency,
        request_count=load.requests,
        concurrency_ramp_duration=load.ramp_s or None,
        tokenizer=job.tools.tokenizer,
        artifact_dir=".",
        # Its cheapest settings on one core.
        workers_max=1,
        record_processors=1,
        use_server_token_count=True,
        export_level="summary",
        ui="none",
        no_gpu_telemetry=True,
        no_server_metrics=True,
    )


def aiperf_report(folder: Path) -> Report:
    result = json.loads((folder / "profile_export_aiperf.json").read_text())
    ttft, tpot = result["time_to_first_token"], result["inter_token_latency"]
    return Report(round(result["request_count"]["avg"]), ttft["p50"], ttft["p99"], tpot["p50"])


def guidellm_command(job: Job) -> list[object]:
    load = job.scenario
    backend = {"target": job.url, "model": MODEL, "stream": load.stream, "http2": False, "timeout_connect": 120}
    return [job.tools.environments / "venv-guidellm/bin/guidellm", "run"] + flags(
        backend=json.dumps({"kind": "openai_http"} | backend),
        profile=json.dumps({"kind": "concurrent", "streams": [load.concurrency], "rampup_duration": load.ramp_s}),
        constraint=f"kind=max_requests,count={load.requests}",
        data=f"kind=synthetic_text,prompt_tokens={load.input_tokens},output_tokens={load.output_tokens}",
        tokenizer=json.dumps({"kind": "huggingface_auto", "model": str(job.tools.tokenizer)}),
        output="kind=json,path=benchmarks.json",
        # Its cheapest settings on one core.
        data_loader=f"kind=pytorch,samples={load.requests}",
        metrics="kind=generative,sample_size=0",
        disable_console=True,
    )


def guidellm_report(folder: Path) -> Report:
    metrics = json.loads((folder / "benchmarks.json").read_text())["benchmarks"][0]["metrics"]
    # Its "time per output token" includes the first token; its inter-token latency is our TPOT.
    ttft, tpot = (
        metrics[name]["successful"]["percentiles"] for name in ["time_to_first_token_ms", "inter_token_latency_ms"]
    )
    return Report(metrics["request_totals"]["successful"], ttft["p50"], ttft["p99"], tpot["p50"])


def llmnop_command(job: Job) -> list[object]:
    load = job.scenario
    return ["llmnop"] + flags(
        url=f"{job.url}/v1",
        model=MODEL,
        tokenizer=f"{job.tools.tokenizer}/tokenizer.json",
        input_tokens=load.input_tokens,
        output_cap=load.output_tokens,
        concurrency=load.concurrency,
        requests=load.requests,
        format="json",
        results_dir=".",
    )


def llmnop_report(folder: Path) -> Report:
    result = json.loads((folder / "stdout").read_text())
    ttft, tpot = result["metrics"]["ttft_ms"], result["metrics"]["mean_inter_token_latency_ms"]
    return Report(result["measurement"]["completed"], ttft["p50"], ttft["p99"], tpot["p50"])


def request_body(load: Scenario) -> str:
    message = {"role": "user", "content": " ".join(["power"] * load.input_tokens)}
    usage = {"stream_options": {"include_usage": True}} if load.stream else {}
    body = {"model": MODEL, "messages": [message], "max_tokens": load.output_tokens, "stream": load.stream}
    return json.dumps(body | usage | {"ignore_eos": True}, separators=(",", ":"))


def floor_command(job: Job) -> list[object]:
    body, address = request_body(job.scenario), urlsplit(job.url)
    head = [f"POST {CHAT_PATH} HTTP/1.1", f"Host: {address.netloc}", "Content-Type: application/json"]
    (job.folder / "request").write_bytes("\r\n".join([*head, f"Content-Length: {len(body)}", "", body]).encode())
    return [job.tools.floor, address.port, job.scenario.concurrency, job.scenario.requests, "request"]


def floor_report(folder: Path) -> Report:
    return Report(int((folder / "stdout").read_text()))


def wrk_command(job: Job) -> list[object]:
    # With no functions in the script, wrk builds the request once and never calls Lua again.
    (job.folder / "post.lua").write_text(
        'wrk.method = "POST"\nwrk.headers["Content-Type"] = "application/json"\n'
        f"wrk.body = [=[{request_body(job.scenario)}]=]\n"
    )
    options = flags(threads=1, connections=job.scenario.concurrency, duration=WRK_DURATION_S, script="post.lua")
    return ["wrk", *options, job.url + CHAT_PATH]


def wrk_report(folder: Path) -> Report:
    text = (folder / "stdout").read_text()
    if fault := re.search(r"(Non-2xx|Socket errors).*", text):
        raise ValueError(fault[0])
    return Report(int(re.findall(r"(\d+) requests in", text)[0]))


CLIENTS = {
    "wattmark": Client("wattmark", wattmark_command, wattmark_report, statuses=(0, 1)),
    "wattmark-epoll": Client("wattmark on epoll", wattmark_command, wattmark_report, {"WATTMARK_IO": "epoll"}, (0, 1)),
    "floor": Client("bare epoll floor", floor_command, floor_report),
    "wrk": Client("wrk", wrk_command, wrk_report),
    "llmnop": Client("llmnop", llmnop_command, llmnop_report),
    "aiperf": Client("AIPerf", aiperf_command, aiperf_report),
    "guidellm": Client("GuideLLM", guidellm_command, guidellm_report, {"GUIDELLM__MAX_WORKER_PROCESSES": "1"}),
}
