# One local llama.cpp server at four concurrencies.
#   MODEL_FILE=model.gguf wattmark run examples/llama-cpp.yaml
models:
  my-model:
    backend: llama.cpp
    model_path: ${MODEL_FILE}
    suites:
      quick:
        - name: default-settings
          isl: [128]
          osl: 64
          concurrency: [1, 2, 4, 8]
