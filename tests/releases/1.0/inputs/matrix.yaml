models:
  simulated-model:
    backend: mock
    suites:
      quick:
        - name: small
          isl: [32]
          osl: 4
          concurrency: [1, 2]
          benchmark: {num_prompts_multiplier: 3}
          server:
            common_args: {ttft_ms: 10, itl_ms: 10}
