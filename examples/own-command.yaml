# Any OpenAI-compatible server, started by a command of your own, with and without one flag.
#   MODEL_FILE=model.gguf wattmark run examples/own-command.yaml
backends:
  my-server:
    server:
      command: llama-server --model ${MODEL_PATH} --port ${PORT} --parallel 4 --ctx-size 8192
    benchmark:
      wait_server_timeout: 120

models:
  my-model:
    backend: my-server
    model_path: ${MODEL_FILE}
    hardware: workstation
    suites:
      quick:
        - &baseline
          name: baseline
          isl: [128]
          osl: 64
          concurrency: [1, 4]
        - <<: *baseline
          name: small-batches
          server:
            common_args:
              extra_args: --ubatch-size 32
