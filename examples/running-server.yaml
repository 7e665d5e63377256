# A server that already runs, at three request rates. OPENAI_API_KEY is sent if it is set.
#   SERVER_URL=http://127.0.0.1:8000 wattmark run examples/running-server.yaml
models:
  my-model: # The name that requests ask for.
    server:
      url: ${SERVER_URL}
    suites:
      quick:
        - name: open-loop
          isl: [128]
          osl: 64
          benchmark:
            request_rate: [5, 10, 20]
            request_count: 20
            goodput: {ttft_ms: 500, tpot_ms: 50}
