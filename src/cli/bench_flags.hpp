#pragma once

#include <optional>
#include <string>

#include "cli/peer_flags.hpp"
#include "report/peers/vllm_bench.hpp"

namespace wattmark::cli {

// What `vllm bench serve`'s flags say. Those that map straight onto the plan write to it.
struct BenchFlags {
  enum class Dataset { random, sharegpt, custom };

  PeerRun run;
  std::string backend = "openai", host = "127.0.0.1", model, served_model;
  std::uint16_t port = 8000;
  bool ignore_eos = false, use_chat_template = false;
  json::object extra_body;

  Dataset dataset = Dataset::random;
  std::uint32_t random_input = 1024, random_output = 128, custom_output = 256;
  std::optional<std::uint32_t> input_len, output_len, sharegpt_output;
  std::optional<double> range_ratio;
  std::optional<RangeStyle> range_style;

  std::uint32_t prompts = 1000, warm_ups = 0;
  std::optional<std::uint32_t> max_concurrency;
  std::optional<double> requests_per_s, burstiness = 1;  // Empty for "inf".

  report::BenchOptions figures;
  bool save = false, append = false;
  std::string label, result_dir, result_filename;
  json::object metadata;
};

// Also sets vLLM's defaults.
void add_bench_flags(Command& command, BenchFlags& flags);

void refuse_unhonoured_bench_flags(const BenchFlags& flags);

}  // namespace wattmark::cli
