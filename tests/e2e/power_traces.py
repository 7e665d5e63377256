"""A store of simulated jobs with power logs, whose samples the tests can work out again."""

import math

from rig_ingest import START, Ingest, bench

MARKUP = "<img src=x onerror=alert(1)>"
NODE_SECONDS, NODE_WINDOW, SPIKE_AT, GAP = 3000, (600, 2400), 1234, range(200, 230)
RACK_WINDOWS = {4: (100, 160), 16: (300, 360)}
RACK_HOSTS = {"p": "prefill", "d": "decode"}
RACK_LOST = 120  # The second in which one decode GPU gave no sample.
COMMON = ["--simulated", "--model", "demo", "--engine", "vllm", "--precision", "fp8", "--isl", 400, "--osl", 100]


def node_watts(gpu, second):
    """GPU 2 is another job's."""
    if (gpu, second) == (1, SPIKE_AT):
        return 690
    busy = gpu < 2 and NODE_WINDOW[0] - 20 <= second <= NODE_WINDOW[1] + 5
    return round(480 + 40 * gpu + 50 * math.sin(second / 90) + second * (7 + gpu) % 23 if busy else 80 + gpu, 2)


def node_samples(gpu):
    """GPU 1 is stamped a quarter of a second late, and GPU 2 starts late and stops early."""
    seconds = range(50, 2000) if gpu == 2 else range(NODE_SECONDS)
    return [(second + 0.25 * (gpu == 1), node_watts(gpu, second)) for second in seconds if second not in GAP]


def rack_watts(host, gpu, second):
    load = next((load for load, (start, end) in RACK_WINDOWS.items() if start - 5 <= second <= end + 2), None)
    return 180 if load is None else {"p": 820, "d": 560}[host] + 12 * load + 20 * gpu + second * 13 % 40


def result(concurrency, window):
    start, end = window
    times = {"benchmark_start_time_unix": START + start, "benchmark_end_time_unix": START + end}
    rates = {"total_token_throughput": 500.0 * concurrency, "median_tpot_ms": 10.0 + concurrency}
    return bench(max_concurrency=concurrency, duration=end - start, **times, **rates)


def lines(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def node_files():
    rows = [(START + at, gpu, w, 90 if w == 690 else 30 + w / 20) for gpu in range(3) for at, w in node_samples(gpu)]
    log = lines("timestamp,index,power.draw [W],temperature.gpu", sorted(rows))
    return {"node/result.json": result(8, NODE_WINDOW), f"node/{MARKUP}.csv": log}


def rack_files():
    gpus = [(host, gpu) for host in RACK_HOSTS for gpu in range(2)]
    samples = [
        (1, START + second, second, host, gpu, f"GPU-{host}{gpu}", rack_watts(host, gpu, second))
        for second in range(500)
        for host, gpu in gpus
        if (host, gpu, second) != ("d", 1, RACK_LOST)
    ]
    sockets = [
        (3, START + second, host, "acpi", f"CPU{n}:cpuSidePowerUsageW", n, 100 + n, "", "", "", 2000, 200)
        for second in range(500)
        for host, n in gpus
    ]
    devices = [{"hostname": h, "gpu_index": n, "assignments": [{"worker_role": RACK_HOSTS[h]}]} for h, n in gpus]
    cpu = "source,sensor,socket_id,power_w,cpu_rail_w,soc_w,dram_w,module_w,total_power_w"
    head = "schema_version,timestamp_unix"
    files = {
        "rack/power/samples.csv": lines(f"{head},scrape_seq,hostname,gpu_index,gpu_uuid,power_w", samples),
        "rack/power/cpu/samples.csv": lines(f"{head},hostname,{cpu}", sockets),
        "rack/power/manifest.json": {"status": "complete", "publication_valid": True, "expected_devices": devices},
    }
    for load, window in RACK_WINDOWS.items():
        files[f"rack/c{load}.json"] = made = result(load, window)
        times = {key: value for key, value in made.items() if key.endswith(("_unix", "duration"))}
        files[f"rack/power/windows/c{load}.json"] = times | {
            "concurrency": load,
            "status": "completed",
            "result_path": f"c{load}.json",
        }
    return files


def steady_files(name, watts):
    log = lines("timestamp,index,power.draw [W]", [(START + second, 0, watts + second % 7) for second in range(400)])
    return {f"{name}/result.json": result(2, (60, 330)), f"{name}/gpu_metrics.csv": log}


QUEUE_AND_DECODE = {"vllm:generation_tokens_total": "500 * n", "vllm:num_requests_waiting": "n / 100"}
# Half of 400 queried tokens a second hit, until at 100 s none do.
VLLM_CACHES = {
    "vllm:prefix_cache_queries_total": "400 * n",
    "vllm:prefix_cache_hits_total": "200 * min(n, 100)",
    "vllm:cpu_cache_usage_perc": "n / 1000.0",
}
SGLANG_CACHES = {
    "sglang:cache_hit_rate": "0.3",
    "sglang:hicache_host_used_tokens": "10 * n",
    "sglang:hicache_host_total_tokens": "10000",
}


def add_server_metrics(ingest, point, metrics, seconds):
    """Each is a formula of n, the seconds since the point's start."""
    for name, value in metrics.items():
        ((number,),) = ingest.sql("SELECT count(*) + 1 FROM series")
        ingest.sql(f"INSERT INTO series VALUES ({number}, {point}, '{name}', '')")
        ingest.sql(
            f"WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < {seconds}) "
            f"INSERT INTO samples SELECT {number}, n, n * 1000000000, {value} FROM s"
        )


def fill(wattmark):
    """Gives the points of `wattmark report` by run; the rack's second is "rack16"."""
    ingest = Ingest(wattmark)

    def add(run, files, hardware, day, *flags):
        ingest.files(files, *COMMON, "--run", run, "--hardware", hardware, "--date", f"2026-06-{day:02}", *flags)

    add("node", node_files(), "h200", 9, "--gpus", 2, "--gpu-ids", "0,1")
    add("rack", rack_files(), "gb200", 8, "--prefill-gpus", 2, "--decode-gpus", 2, "--gpus", 4)
    add("broken", steady_files("broken", 400), "b200", 7, "--gpus", 1)
    add("small", steady_files("small", 350), "h100", 6, "--gpus", 1)
    add("old", steady_files("old", 600), "mi300x", 5, "--gpus", 1)
    add("trial", steady_files("trial", 300), "h200", 1, "--gpus", 1, "--unofficial", "--branch", "faster")
    add("lost", steady_files("lost", 500), "mi355x", 4, "--gpus", 1)
    ingest.files({"untimed.txt": "#Entity POWER\nID W\n" + "GPU 0 71.5\nGPU 0 90.5\n" * 5}, "--run", "untimed")

    points = {p["run"]["id"] + ("16" if p["concurrency"] == 16 else ""): p for p in ingest.points()}
    add_server_metrics(ingest, points["node"]["point_id"], QUEUE_AND_DECODE, 1800)
    add_server_metrics(ingest, points["small"]["point_id"], VLLM_CACHES, 200)
    add_server_metrics(ingest, points["old"]["point_id"], SGLANG_CACHES, 200)
    ingest.sql(f"UPDATE points SET started_at_ns = 0 WHERE id = {points['old']['point_id']}")
    of_run = "telemetry_id IN (SELECT id FROM telemetry WHERE run_id = '{}')"
    ingest.sql(f"UPDATE telemetry_blocks SET bytes = x'00ff' WHERE {of_run.format('broken')}")
    ingest.sql(f"DELETE FROM telemetry_links WHERE {of_run.format('lost')}")
    return points
