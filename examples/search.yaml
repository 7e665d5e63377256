# Finds the highest concurrency that holds two limits, and traces the curve below it, on a simulated server.
models:
  mock:
    backend: mock
    server:
      common_args: {ttft_ms: 10, itl_ms: 2, itl_ms_per_request: 0.25, max_num_seqs: 12}
    suites:
      quick:
        - name: within-limits
          isl: 64
          osl: 16
          search:
            slo: ["ttft_ms.p90<40", "tpot_ms.p50<10"]
            frontier: true
