# What the router itself costs: three topologies at five concurrencies, in front of workers that answer at once.
# Its 15 cells take 45 minutes; --duration shortens them.
#   wattmark run examples/mesh-benchmark.yaml --duration 2
#   wattmark report --format markdown
defaults:
  backend: mock
  isl: [3]
  osl: 6
  concurrency: [1, 2, 4, 8, 16]
  server:
    common_args: {ttft_ms: 0, itl_ms: 0}
  router:
    backend: sglang
    policy: round_robin
    extra_args: --disable-retries --request-timeout-secs 30 --health-check-interval-secs 300 --log-level warn
  benchmark:
    streaming: false
    benchmark_duration: 180
    warmup_request_count: 0
    request_timeout: 30
    server_metrics: false

models:
  simulated-model:
    suites:
      router:
        - {name: pd-chat-1p1d, prefill: {workers: 1}}
        - {name: pd-chat-2p1d, prefill: {workers: 2}}
        - {name: pd-chat-3p1d, prefill: {workers: 3}}
