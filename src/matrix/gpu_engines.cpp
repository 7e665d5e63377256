#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "matrix/engines.hpp"
#include "matrix/flags.hpp"

// ATOM, vLLM and SGLang take much the same keys under different flags.
namespace wattmark::matrix {
namespace {

constexpr Limits count_range{1, 1e9};
constexpr std::uint64_t max_graph_size = 16'384;
constexpr const char* sglang_acceptance_variable = "SGLANG_SIMULATE_ACC_LEN";

// The keys that all three have a flag for.
struct EngineKeys {
  std::string kv_cache_dtype, hf_overrides, chat_template_kwargs;
  std::optional<double> block_size, memory_share, max_num_seqs, max_model_len, max_batched_tokens;
  std::optional<bool> prefix_caching, trust_remote_code;
  std::string method;
  std::optional<double> acceptance_length;
};

// JSON may be written as text, or as a map.
std::string json_text(const Block& args, std::string_view key) {
  const auto value = args.get(key);
  if (!value) return {};
  return value->node().kind == yaml::Kind::scalar ? value->text() : compact_json(value->as_json());
}

EngineKeys read_engine_keys(const Worker& worker) {
  const Block& args = worker.args;
  EngineKeys keys{.kv_cache_dtype = args.text("kv_cache_dtype"),
                  .hf_overrides = json_text(args, "hf_overrides"),
                  .chat_template_kwargs = json_text(args, "default-chat-template-kwargs"),
                  .block_size = args.number<int>("block_size", count_range),
                  .memory_share = args.number<double>("gpu_memory_utilization", {0.01, 1}),
                  .max_num_seqs = args.number<int>("max_num_seqs", count_range),
                  .max_model_len = args.number<int>("max_model_len", count_range),
                  .max_batched_tokens = args.number<int>("max_num_batched_tokens", count_range),
                  .prefix_caching = args.boolean("enable_prefix_caching"),
                  .trust_remote_code = args.boolean("trust_remote_code"),
                  .method = args.text("method"),
                  .acceptance_length = args.number<double>("spec_decode_acceptance_length", {1, 1000})};
  const Block decode = args.only_if(worker.pool.kind != RoleKind::prefill, "it is not for prefill");
  if (const auto seqs = decode.number<int>("decode_max_num_seqs", count_range)) keys.max_num_seqs = seqs;
  if (const auto tokens = decode.number<int>("decode_max_num_batched_tokens", count_range))
    keys.max_batched_tokens = tokens;

  Parallelism& parallelism = worker.pool.parallelism;
  args.read("dcp", parallelism.dcp, {1, 1024});
  args.read("num_speculative_tokens", parallelism.speculative_tokens, {0, 1024});
  if (const auto draft = args.get("draft_model")) worker.pool.draft_model = draft->path();
  return keys;
}

std::optional<std::uint32_t> draft_tokens(const Worker& worker) {
  const auto& tokens = worker.pool.parallelism.speculative_tokens;
  return tokens > 0U ? tokens : std::nullopt;
}

// `auto` has to hold every batch that can come: `per_sequence` for each of a window of sequences.
Words auto_graph_sizes(const Worker& worker, const Value& key, std::optional<std::uint64_t> window,
                       std::uint64_t first, std::uint64_t per_sequence) {
  if (const auto top = worker.resolved.top_concurrency(); !window && top) window = 2 * std::uint64_t{*top};
  if (!window) throw key.refusal("add 'cudagraph_max_num_seqs', as the case has no concurrency to go by");
  const std::uint64_t last = *window * per_sequence;
  if (last > max_graph_size)
    throw key.refusal(
        fmt::format("it comes to {} sizes, over the limit of {}; list some", last, max_graph_size));
  Words sizes;
  for (std::uint64_t size = std::min(first, last); size <= last; ++size)
    sizes.push_back(std::to_string(size));
  return sizes;
}

// None if the engine is left to choose.
Words graph_sizes(const Worker& worker, std::uint64_t first, bool counts_tokens) {
  const auto key = worker.args.get("cudagraph");
  const bool is_list = key && key->node().kind == yaml::Kind::list;
  const std::string text = key && !is_list ? lowered(trimmed(key->text())) : "";
  const auto window = worker.args.only_if(text == "auto", "it needs 'cudagraph: auto'")
                          .number<std::uint64_t>("cudagraph_max_num_seqs", {1, max_graph_size});
  if (!key || text == "none" || text == "false" || text == "off" || text == "disabled") return {};
  if (text == "auto") {
    const auto in_extra_args =
        parse_integer(flag_value(worker.extra_args, {"--num-speculative-tokens"}).value_or(""));
    const std::uint64_t width = in_extra_args > 0 && in_extra_args <= 1024 ? *in_extra_args + 1
                                : draft_tokens(worker)                     ? *draft_tokens(worker) + 1
                                                                           : 1;
    return auto_graph_sizes(worker, *key, window, first, counts_tokens ? width : 1);
  }
  Words sizes;
  if (is_list) {
    for (const Value& item : key->items()) sizes.push_back(item.text());
  } else if (text.starts_with('[') && text.ends_with(']')) {
    for (const auto item : split(std::string_view(text).substr(1, text.size() - 2), ','))
      sizes.emplace_back(trimmed(item));
  }
  if (sizes.empty() ||
      !std::ranges::all_of(sizes, [](const std::string& size) { return parse_integer(size) > 0; }))
    throw key->refusal("give auto, none, or sizes such as [1,2,4]");
  return sizes;
}

std::string graph_mode(const Block& args) {
  const std::string general = args.text("cudagraph-mode");
  const std::string own = args.text("cudagraph_mode");
  return own.empty() ? general : own;
}

// The one in the role's environment, else `usual` if the role has a partner.
std::string transfer_config(const Worker& worker, const std::string& usual) {
  const RoleKind kind = worker.pool.kind;
  const Variables& env = worker.pool.invocation.env;
  const auto given =
      env.find(kind == RoleKind::prefill ? "PREFILL_KV_TRANSFER_CONFIG" : "DECODE_KV_TRANSFER_CONFIG");
  if (given == env.end() || given->second.empty()) return splits(kind) ? usual : "";
  // Any number does for the check.
  const Variables ports{
      {placeholder::handshake_port, "1"}, {placeholder::port, "1"}, {placeholder::bootstrap_port, "1"}};
  if (!try_parse_json(filled({{given->second}}, ports).argv.front()))
    worker.args.reading().defer(
        case_error(worker.resolved, "has a " + given->first + " that is not JSON", "mend it"));
  return given->second;
}

const char* kv_role(const Worker& worker) {
  return worker.pool.kind == RoleKind::prefill ? "kv_producer" : "kv_consumer";
}

std::string atom_connector(const Worker& worker) {
  const Variables& env = worker.pool.invocation.env;
  const auto named = env.find("KV_CONNECTOR");
  std::string connector;
  append_json_string(connector, named == env.end() || named->second.empty() ? "mooncake" : named->second);
  return fmt::format(R"({{"kv_role":"{}","kv_connector":{},"proxy_ip":"{}","handshake_port":{}}})",
                     kv_role(worker), connector, reference(placeholder::address),
                     reference(placeholder::own_handshake_port));
}

bool is_1k_by_1k(const Case& resolved) {
  const auto& output = resolved.plan.workload.output;
  return output && output->mean == 1024 && std::ranges::all_of(resolved.levels, [](const Level& level) {
           return level.input && level.input->mean == 1024;
         });
}

std::string vllm_speculation(const Worker& worker, const EngineKeys& keys) {
  json::object config;
  if (!keys.method.empty()) config["method"] = keys.method;
  if (!worker.pool.draft_model.empty()) config["model"] = worker.pool.draft_model;
  if (const auto tokens = draft_tokens(worker)) config["num_speculative_tokens"] = *tokens;
  if (keys.acceptance_length) {
    config["rejection_sample_method"] = "synthetic";
    config["synthetic_acceptance_length"] = *keys.acceptance_length;
  }
  return config.empty() ? "" : compact_json(config);
}

void add_sglang_speculation(const Worker& worker, const EngineKeys& keys, FlagList& list) {
  std::string algorithm = lowered(keys.method) == "mtp" ? "nextn" : keys.method;
  std::ranges::transform(algorithm, algorithm.begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  list.add_text({"--speculative-algorithm"}, algorithm);
  list.add_text({"--speculative-draft-model-path", "--speculative-draft-model"}, worker.pool.draft_model);
  if (const auto tokens = draft_tokens(worker)) {
    if (algorithm.starts_with("EAGLE") || algorithm == "NEXTN" || algorithm == "STANDALONE") {
      list.add_number({"--speculative-num-steps"}, tokens);
      list.add_number({"--speculative-eagle-topk"}, 1);
    }
    list.add_number({"--speculative-num-draft-tokens"},
                    *tokens + 1);  // It counts the token that is verified.
  }
  if (keys.acceptance_length)
    worker.pool.invocation.env.try_emplace(sglang_acceptance_variable,
                                           fmt::format("{}", *keys.acceptance_length));
}

// vLLM's is a field of a JSON argument.
void drop_synthetic_sampling(std::string& word) {
  const auto start = word.find('{');
  auto config =
      start == std::string::npos ? std::nullopt : try_parse_json(std::string_view(word).substr(start));
  if (!config || string_member(*config, "rejection_sample_method") != "synthetic") return;
  json::object kept;
  for (const auto& field : config->as_object()) {
    if (field.key() != "rejection_sample_method" && !field.key().starts_with("synthetic_"))
      kept[field.key()] = field.value();
  }
  word = word.substr(0, start) + compact_json(kept);
}

}  // namespace

Words atom_flags(const Worker& worker) {
  const Block& args = worker.args;
  EngineKeys keys = read_engine_keys(worker);
  Parallelism& parallelism = worker.pool.parallelism;
  parallelism.tp = parallelism.tp.value_or(8);
  parallelism.dcp = parallelism.dcp.value_or(1);
  const auto top = worker.resolved.top_concurrency();
  if (worker.pool.kind != RoleKind::prefill && top && is_1k_by_1k(worker.resolved)) keys.max_num_seqs = top;

  // As in ATOM's own launcher, a flag that the extra arguments repeat stays, and their value counts.
  FlagList list({"--model", worker.serving.model_path, "--host", reference(placeholder::listen_address),
                 "--server-port", reference(placeholder::port), "--trust-remote-code"},
                {});
  list.add_text({"--kv_cache_dtype"}, keys.kv_cache_dtype.empty() ? "fp8" : keys.kv_cache_dtype);
  list.add_text({"--online_quant_config"}, json_text(args, "online_quant_config"));
  list.add_number({"--block-size"}, keys.block_size.value_or(16));
  list.add_number({"--gpu-memory-utilization"}, keys.memory_share.value_or(0.85));
  list.add_number({"--max-num-seqs"}, keys.max_num_seqs.value_or(256));
  list.add_number({"--max-model-len"}, keys.max_model_len);
  list.add_number({"--max-num-batched-tokens"}, keys.max_batched_tokens);
  list.add_text({"--hf-overrides"}, keys.hf_overrides);
  list.add_number({"--state-checkpoint-interval-tokens"},
                  args.number<int>("state_checkpoint_interval_tokens", {-1, 1e9}));
  list.add_text({"--method"}, keys.method);
  list.add_text({"--draft-model"}, worker.pool.draft_model);
  list.add_number({"--num-speculative-tokens"}, draft_tokens(worker));
  list.add_number({"--spec-decode-acceptance-length"}, keys.acceptance_length);
  if (keys.prefix_caching != true) list.add({"--no-enable_prefix_caching"});
  list.add_text({"--default-chat-template-kwargs"}, keys.chat_template_kwargs);
  list.add_number({"-tp"}, parallelism.tp);
  list.add_number({"--decode-context-parallel-size"}, parallelism.dcp);
  if (const Words sizes = graph_sizes(worker, 2, true); !sizes.empty())
    list.add_text({"--cudagraph-capture-sizes"}, "[" + joined(sizes, ",") + "]");
  list.add_text({"--cudagraph-mode"}, graph_mode(args));
  list.add_number({"--level"}, args.number<int>("compilation_level", {0, 3}));
  list.add_text({"--kv-transfer-config"}, transfer_config(worker, atom_connector(worker)));
  return list.take();
}

Words vllm_flags(const Worker& worker) {
  const EngineKeys keys = read_engine_keys(worker);
  Parallelism& parallelism = worker.pool.parallelism;
  parallelism.tp = parallelism.tp.value_or(1);
  FlagList list({worker.serving.model_path, "--host", reference(placeholder::listen_address), "--port",
                 reference(placeholder::port)},
                worker.extra_args);
  if (keys.trust_remote_code == true) list.add({"--trust-remote-code"});
  list.add_text({"--kv-cache-dtype"}, keys.kv_cache_dtype);
  list.add_number({"--block-size"}, keys.block_size);
  list.add_number({"--gpu-memory-utilization"}, keys.memory_share);
  list.add_number({"--max-num-seqs"}, keys.max_num_seqs);
  list.add_number({"--max-model-len"}, keys.max_model_len);
  list.add_number({"--max-num-batched-tokens"}, keys.max_batched_tokens);
  list.add_text({"--hf-overrides"}, keys.hf_overrides);
  list.add_text({"--speculative-config"}, vllm_speculation(worker, keys));
  if (keys.prefix_caching)
    list.add({*keys.prefix_caching ? "--enable-prefix-caching" : "--no-enable-prefix-caching"});
  list.add_text({"--default-chat-template-kwargs"}, keys.chat_template_kwargs);
  list.add_number({"--tensor-parallel-size", "-tp"}, parallelism.tp);
  list.add_number({"--decode-context-parallel-size", "-dcp"}, parallelism.dcp);
  if (const Words sizes = graph_sizes(worker, 1, true); !sizes.empty())
    list.add({"--cudagraph-capture-sizes"}, sizes);

  json::object compilation;
  if (const auto level = worker.args.number<int>("compilation_level", {0, 3})) compilation["mode"] = *level;
  if (const std::string mode = graph_mode(worker.args); !mode.empty()) compilation["cudagraph_mode"] = mode;
  if (!compilation.empty()) list.add_text({"--compilation-config", "-cc"}, compact_json(compilation));
  list.add_text(
      {"--kv-transfer-config"},
      transfer_config(
          worker, fmt::format(R"({{"kv_connector":"MooncakeConnector","kv_role":"{}"}})", kv_role(worker))));
  if (worker.pool.kind == RoleKind::prefill)
    worker.pool.invocation.env["VLLM_MOONCAKE_BOOTSTRAP_PORT"] = reference(placeholder::bootstrap_port);
  list.add({"--enable-prompt-tokens-details"});  // For cached tokens in its usage counts.
  return list.take();
}

Words sglang_flags(const Worker& worker) {
  const EngineKeys keys = read_engine_keys(worker);
  Parallelism& parallelism = worker.pool.parallelism;
  parallelism.tp = parallelism.tp.value_or(1);
  FlagList list({"--model-path", worker.serving.model_path, "--host", reference(placeholder::listen_address),
                 "--port", reference(placeholder::port)},
                worker.extra_args);
  if (keys.trust_remote_code == true) list.add({"--trust-remote-code"});
  list.add_text({"--kv-cache-dtype"}, keys.kv_cache_dtype == "fp8" ? "fp8_e4m3" : keys.kv_cache_dtype);
  list.add_number({"--page-size"}, keys.block_size);
  list.add_number({"--mem-fraction-static"}, keys.memory_share);
  list.add_number({"--max-running-requests"}, keys.max_num_seqs);
  list.add_number({"--context-length"}, keys.max_model_len);
  list.add_number({"--chunked-prefill-size"}, keys.max_batched_tokens);
  list.add_text({"--json-model-override-args"}, keys.hf_overrides);
  add_sglang_speculation(worker, keys, list);
  if (keys.prefix_caching == false) list.add({"--disable-radix-cache"});
  list.add_text({"--default-chat-template-kwargs"}, keys.chat_template_kwargs);
  list.add_number({"--tp-size", "--tp", "--tensor-parallel-size"}, parallelism.tp);
  list.add_number({"--dcp-size", "--decode-context-parallel-size"}, parallelism.dcp);
  if (const Words sizes = graph_sizes(worker, 1, false); !sizes.empty())
    list.add({"--cuda-graph-bs-decode"}, sizes);
  if (splits(worker.pool.kind)) list.add({"--disaggregation-mode"}, {name_of(worker.pool.kind)});
  if (worker.pool.kind == RoleKind::prefill)
    list.add({"--disaggregation-bootstrap-port"}, {reference(placeholder::bootstrap_port)});
  list.add({"--enable-metrics"});
  list.add({"--enable-cache-report"});
  return list.take();
}

void drop_faked_acceptance(Invocation& invocation) {
  remove_flags(invocation.argv, {"--spec-decode-acceptance-length", "--spec_decode_acceptance_length",
                                 "--spec-decode-acceptance-rate", "--spec_decode_acceptance_rate"});
  std::ranges::for_each(invocation.argv, drop_synthetic_sampling);
  invocation.env.erase(sglang_acceptance_variable);
}

}  // namespace wattmark::matrix
