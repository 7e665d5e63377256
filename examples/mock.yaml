# Two simulated servers that differ in their flags, so each gets a curve. It needs nothing but wattmark.
#   wattmark run examples/mock.yaml
defaults:
  backend: mock
  isl: [256]
  osl: 32
  concurrency: [1, 4, 16, 64]
  benchmark:
    num_prompts_multiplier: 3
    warmup_request_count: 1

models:
  simulated-model:
    suites:
      quick:
        - name: quick-alone
          server:
            common_args: {ttft_ms: 20, itl_ms: 2, itl_ms_per_request: 0.2}
        - name: steady-in-a-crowd
          server:
            common_args: {ttft_ms: 20, itl_ms: 5, itl_ms_per_request: 0.05}
