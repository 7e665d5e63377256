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

std::optional<std::uint64_t> llama_slots(const Worker& worker) {
  const auto set = worker.args.number<std::uint64_t>("max_num_seqs", {1, max_llama_slots});
  const auto own = parse_integer(flag_value(worker.extra_args, {"--parallel", "-np"}).value_or(""));
  if (own) return *own > 0 ? std::optional<std::uint64_t>(*own) : std::nullopt;
  const auto top = worker.resolved.top_concurrency();
  return set || !top ? set : std::min<std::uint64_t>(*top, max_llama_slots);
}

}  // namespace

void FlagList::add(std::initializer_list<std::string_view> spellings, const Words& values) {
  if (flag_value(extra_args_, spellings)) return;
  words_.emplace_back(*spellings.begin());
  append(words_, values);
}

void FlagList::add_text(std::initializer_list<std::string_view> spellings,
                        const std::string& value_or_empty) {
  if (!value_or_empty.empty()) add(spellings, {value_or_empty});
}

void FlagList::add_number(std::initializer_list<std::string_view> spellings, std::optional<double> value) {
  if (value) add(spellings, {fmt::format("{}", *value)});
}

Words llama_flags(const Worker& worker) {
  const Block& args = worker.args;
  FlagList list({"--model", worker.serving.model_path, "--host", reference(placeholder::address), "--port",
                 reference(placeholder::port)},
                worker.extra_args);
  const auto slots = llama_slots(worker);
  auto context = args.number<std::uint64_t>("max_model_len", {1, workload::max_prompt_tokens});
  if (!context && slots) context = context_needed(worker.resolved);
  // Set slots each get an equal part of the context. Left to itself, llama.cpp has them share all of it.
  if (context && slots) *context *= *slots;
  list.add_number({"--parallel", "-np"}, slots);
  list.add_number({"--ctx-size", "-c"}, context);
  list.add_number({"--batch-size", "-b"}, args.number<int>("max_num_batched_tokens", {1, 1e9}));
  list.add_number({"--threads", "-t"}, args.number<int>("threads", {1, 4096}));
  list.add_number({"--gpu-layers", "--n-gpu-layers", "-ngl"}, args.number<int>("gpu_layers", {0, 1e6}));
  list.add_text({"--cache-type-k", "-ctk"}, args.text("kv_cache_dtype"));
  list.add_text({"--cache-type-v", "-ctv"}, args.text("kv_cache_dtype"));
  if (args.boolean("enable_prefix_caching") == false) {
    list.add({"--no-cache-prompt", "--cache-prompt"});
    list.add({"--cache-ram", "-cram"}, {"0"});
  }
  list.add({"--metrics"});
  return list.take();
}

Words mock_flags(const Worker& worker) {
  const Block& args = worker.args;
  FlagList list({"--host", reference(placeholder::address), "--port", reference(placeholder::port)},
                worker.extra_args);
  if (splits(worker.pool.kind)) {
    list.add({"--role"}, {name_of(worker.pool.kind)});
    list.add({"--protocol"}, {worker.serving.protocol});
  }
  // ATOM's prefill names its own in each reply.
  if (worker.pool.kind == RoleKind::prefill && worker.serving.protocol != "atom")
    list.add({"--bootstrap-port"}, {reference(placeholder::bootstrap_port)});
  constexpr Limits milliseconds{0, 3.6e6};
  list.add_number({"--ttft-ms"}, args.number<double>("ttft_ms", milliseconds));
  list.add_number({"--prefill-ms-per-token"}, args.number<double>("prefill_ms_per_token", {0, 1000}));
  list.add_number({"--itl-ms"}, args.number<double>("itl_ms", milliseconds));
  list.add_number({"--itl-ms-per-request"}, args.number<double>("itl_ms_per_request", milliseconds));
  list.add_number({"--max-running"}, args.number<int>("max_num_seqs", {1, 1e9}));
  list.add_number({"--max-context-length"}, args.number<int>("max_model_len", {1, 1e9}));
  list.add_number({"--cache-tokens"}, args.number<std::uint64_t>("cache_tokens", {0, 1e10}));
  list.add_number({"--block-size"}, args.number<int>("block_size", {1, 1e9}));
  return list.take();
}

}  // namespace wattmark::matrix
