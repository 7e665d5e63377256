#include "matrix/engines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "matrix/flags.hpp"

namespace wattmark::matrix {
namespace {

// For the chat template, and for prompts whose length is only calibrated.
constexpr std::uint64_t spare_context_tokens = 256;
constexpr std::uint64_t max_llama_slots = 256;

class ArgumentList {
 public:
  ArgumentList(std::vector<std::string> first, std::span<const std::string> extra_args)
      : words_(std::move(first)), extra_args_(extra_args) {}

  // Leaves out a flag that the user's own arguments have in any spelling.
  void add(std::initializer_list<std::string_view> spellings, const std::optional<std::string>& value = {}) {
    if (flag_value(extra_args_, spellings)) return;
    words_.emplace_back(*spellings.begin());
    if (value) words_.push_back(*value);
  }
  template <class Number>
  void add_number(std::initializer_list<std::string_view> spellings, std::optional<Number> value) {
    if (value) add(spellings, fmt::format("{}", *value));
  }
  std::vector<std::string> take() { return std::move(words_); }

 private:
  std::vector<std::string> words_;
  std::span<const std::string> extra_args_;
};

template <class Number>
std::optional<Number> given(const Block& block, std::string_view key, Limits limits) {
  std::optional<Number> value;
  block.read(key, value, limits);
  return value;
}

std::optional<std::uint64_t> context_needed(const Case& resolved) {
  const workload::Spec& spec = resolved.plan.workload;
  std::optional<std::uint64_t> tokens = spec.max_context_tokens;
  for (const Level& level : resolved.levels) {
    if (!level.input || !spec.output) continue;
    const std::uint64_t turn = std::uint64_t{level.input->max} + spec.output->max;
    tokens = std::max(tokens, std::optional(spec.prefix_tokens + spec.turns * turn));
  }
  return tokens ? std::optional(*tokens + spare_context_tokens * spec.turns) : std::nullopt;
}

std::optional<std::uint64_t> llama_slots(const Block& common_args, const Case& resolved,
                                         std::span<const std::string> extra_args) {
  const auto set = given<std::uint64_t>(common_args, "max_num_seqs", {1, max_llama_slots});
  const auto own = parse_integer(flag_value(extra_args, {"--parallel", "-np"}).value_or(""));
  if (own) return *own > 0 ? std::optional<std::uint64_t>(*own) : std::nullopt;
  const auto top = std::ranges::max(resolved.levels, {}, &Level::concurrency).concurrency;
  return set || !top ? set : std::min<std::uint64_t>(*top, max_llama_slots);
}

}  // namespace

std::vector<std::string> llama_arguments(const Block& common_args, const Case& resolved,
                                         const std::string& model_path,
                                         std::span<const std::string> extra_args) {
  ArgumentList list({"--model", model_path, "--host", std::string(address_placeholder), "--port",
                     std::string(port_placeholder)},
                    extra_args);
  const auto slots = llama_slots(common_args, resolved, extra_args);
  auto context = given<std::uint64_t>(common_args, "max_model_len", {1, workload::max_prompt_tokens});
  if (!context && slots) context = context_needed(resolved);
  // Set slots each get an equal part of the context. Left to itself, llama.cpp has them share all of it.
  if (context && slots) *context *= *slots;
  list.add_number({"--parallel", "-np"}, slots);
  list.add_number({"--ctx-size", "-c"}, context);
  list.add_number({"--batch-size", "-b"}, given<int>(common_args, "max_num_batched_tokens", {1, 1e9}));
  list.add_number({"--threads", "-t"}, given<int>(common_args, "threads", {1, 4096}));
  list.add_number({"--gpu-layers", "--n-gpu-layers", "-ngl"},
                  given<int>(common_args, "gpu_layers", {0, 1e6}));
  if (const auto type = common_args.get("kv_cache_dtype")) {
    list.add({"--cache-type-k", "-ctk"}, type->text());
    list.add({"--cache-type-v", "-ctv"}, type->text());
  }
  if (const auto caching = common_args.get("enable_prefix_caching"); caching && !caching->boolean()) {
    list.add({"--no-cache-prompt", "--cache-prompt"});
    list.add({"--cache-ram", "-cram"}, "0");
  }
  list.add({"--metrics"});
  return list.take();
}

std::vector<std::string> mock_arguments(const Block& common_args, std::span<const std::string> extra_args) {
  ArgumentList list({"--port", std::string(port_placeholder)}, extra_args);
  list.add_number({"--ttft-ms"}, given<double>(common_args, "ttft_ms", {0, 1e7}));
  list.add_number({"--itl-ms"}, given<double>(common_args, "itl_ms", {0, 1e7}));
  list.add_number({"--itl-ms-per-request"}, given<double>(common_args, "itl_ms_per_request", {0, 1e7}));
  return list.take();
}

}  // namespace wattmark::matrix
