# Kimi-K3 on ATOM under agentic traces: one prefill node and one decode node of 8 GPUs, at 11 concurrencies.
# Each concurrency is a case of its own, so that none inherits another's caches.
#   wattmark matrix examples/kimi-k3.yaml
#   wattmark run examples/kimi-k3.yaml --simulate --trace TRACES --duration 60
# ATOMESH_MODEL_PATH_KIMI_K3 names weights that are already on the nodes.
defaults:
  runner: {gpus_per_node: 8, time_limit: "08:00:00"}
  benchmark:
    kind: aiperf_agentic
    scenario: inferencex-agentx-mvp
    public_dataset: semianalysis_cc_traces_weka_062126
    num_dataset_entries: 393
    max_context_length: 1048576
    apply_chat_template: true
    benchmark_duration: 3600
    warmup_requests_per_lane: 10
    warmup_grace_period: 1800
    trace_idle_gap_cap_seconds: 300
    trajectory_start_min_ratio: 0.25
    trajectory_start_max_ratio: 0.75
    failed_request_threshold: 0.10
    wait_router_timeout: 600

models:
  Kimi-K3:
    backend: atom
    image: rocm/atom-dev:latest
    model_path: moonshotai/Kimi-K3
    precision: MXFP4
    topology: 1p1d
    server:
      common_args:
        tp: 8
        kv_cache_dtype: fp8
        block_size: 128
        enable_prefix_caching: true
        # With ATOM_STATE_CHECKPOINT_DEMAND off, state is checkpointed only at a prompt's end.
        state_checkpoint_interval_tokens: -1
        online_quant_config:
          global_quant_config: ptpc_fp8
          exclude_layer: [lm_head, model.embed_tokens, "*self_attn.[qkv]_conv1d*", "*block_sparse_moe.experts*",
                          "*block_sparse_moe.routed_expert_*", "*vision_tower*", "*mm_projector*"]
    decode: {cudagraph: auto, cudagraph_mode: FULL, compilation_level: 3}
    env:
      common:
        ATOM_HOST_IP: ${ROLE_IP}
        PYTHONHASHSEED: 0
        AITER_QUICK_REDUCE_QUANTIZATION: INT4
        AITER_SITUV2_A4W4: 1
        AITER_FLYDSL_STAGE2_FP8: 1
        AITER_REUSE_IDENTICAL_COMM_GROUPS: 0
        ATOM_STATE_CHECKPOINT_DEMAND: 0
        ATOM_ENABLE_REPLAYSSM: 0

    suites:
      # Seven draft tokens, and the whole context on the GPUs.
      interactive:
        - &interactive
          name: kimi-k3-c1
          concurrency: [1]
          server:
            common_args: &drafting
              method: dspark
              draft_model: Inferact/Kimi-K3-DSpark
              num_speculative_tokens: 7
              spec_decode_acceptance_length: 3.84
              max_num_seqs: 32
              max_num_batched_tokens: 8192
              gpu_memory_utilization: 0.88
        - {<<: *interactive, name: kimi-k3-c2, concurrency: [2]}
        - {<<: *interactive, name: kimi-k3-c4, concurrency: [4]}

      # Three draft tokens, context split over the 8 GPUs, and prefill's cache extended into host memory.
      balanced:
        - &balanced
          name: kimi-k3-c8
          concurrency: [8]
          server:
            common_args: &short_drafts
              <<: *drafting
              dcp: 8
              num_speculative_tokens: 3
              spec_decode_acceptance_length: 3.00
              max_num_batched_tokens: 4096
          env:
            common: {ATOM_ENABLE_REPLAYSSM: 1}
            prefill: &host_cache
              LMCACHE_MAX_LOCAL_CPU_SIZE: 128 # GiB for each rank.
              LMCACHE_LOCAL_CPU: "True"
              LMCACHE_CHUNK_SIZE: 1024
              LMCACHE_NUMA_MODE: auto
              ATOM_NUMA_BIND: 1
              ATOM_NUMA_NODE: 0,0,0,0,1,1,1,1
              ATOM_AUTO_NUMA_BIND: 0
              OFFLOAD_PROFILE: 1
              OFFLOAD_GPU_STAGING_CHUNKS: 32
              PREFILL_KV_TRANSFER_CONFIG: >-
                {"kv_connector":"multi","connectors":[{"kv_connector":"mooncake","kv_role":"kv_producer","proxy_ip":"${ROLE_IP}","handshake_port":${HANDSHAKE_PORT}},{"kv_connector":"lmcache_offload","kv_role":"offload"}]}
        - <<: *balanced
          name: kimi-k3-c12
          concurrency: [12]
          server:
            common_args: {<<: *short_drafts, max_num_seqs: 24}
        - &wide_batches
          <<: *balanced
          name: kimi-k3-c14
          concurrency: [14]
          server:
            common_args: {<<: *short_drafts, max_num_batched_tokens: 8192, gpu_memory_utilization: 0.86}
          # With graphs for only 28 sequences, the server dies while it warms them up.
          decode: {cudagraph_max_num_seqs: 32}
        - {<<: *wide_batches, name: kimi-k3-c16, concurrency: [16], decode: {}}

      # No drafts. OFFLOAD_STATE_CPU_SIZE stays unset: it would take 32 GiB a rank from the KV cache for nothing.
      throughput:
        - &throughput
          name: kimi-k3-c32
          concurrency: [32]
          server:
            common_args: &no_drafts {dcp: 8, max_num_seqs: 64, max_num_batched_tokens: 8192, gpu_memory_utilization: 0.86}
          env: {prefill: *host_cache}
        - <<: *throughput
          name: kimi-k3-c40
          concurrency: [40]
          server:
            common_args: {<<: *no_drafts, max_num_seqs: 80}
        - &crowded
          name: kimi-k3-c56
          concurrency: [56]
          server:
            common_args: {<<: *no_drafts, max_num_seqs: 112}
          env:
            common: {AITER_REUSE_IDENTICAL_COMM_GROUPS: 1}
            prefill: {<<: *host_cache, LMCACHE_MAX_LOCAL_CPU_SIZE: 192}
        - <<: *crowded
          name: kimi-k3-c64
          concurrency: [64]
          server:
            common_args: {<<: *no_drafts, max_num_seqs: 128}
