#include "mesh/handoff.hpp"

#include <fmt/core.h>

#include "base/digits.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "mesh/json_walk.hpp"

namespace wattmark::mesh {
namespace {

constexpr std::string_view transfer_key = "kv_transfer_params";
constexpr std::string_view event_data = "data:";

// One value, or for a batch an array of them.
template <class Append>
void append_per_item(std::string& out, std::size_t batch_items, Append append) {
  if (batch_items == 0) return append();
  for (std::size_t item = 0; item < batch_items; ++item) {
    out += item == 0 ? '[' : ',';
    append();
  }
  out += ']';
}

std::string_view input_logprobs(std::string_view result) {
  const std::string_view values = raw_member(raw_member(result, "meta_info"), "input_token_logprobs");
  return values.starts_with('[') ? values : std::string_view();
}

// The events of a batch say which result they belong to.
std::size_t result_index(std::string_view event) {
  const auto index = parse_integer(raw_member(event, "index"));
  return index && *index > 0 && *index < static_cast<std::int64_t>(max_batch_items) ? *index : 0;
}

}  // namespace

void name_rank(Edit& edit, const Worker& worker) {
  if (worker.rank) append_digits(edit.set("data_parallel_rank"), *worker.rank);
}

void edit_for_sglang(Edit& edit, const Order& order, const Worker& prefill, Random& random) {
  const std::size_t items = order.batch_items();
  const WorkerSpec& spec = prefill.spec;
  std::string& out = edit.added;
  const bool ipv6 = spec.url.host.find(':') != std::string::npos;  // SGLang joins host and port with a colon.
  append_per_item(edit.set("bootstrap_host"), items,
                  [&] { append_json_string(out, ipv6 ? "[" + spec.url.host + "]" : spec.url.host); });
  append_per_item(edit.set("bootstrap_port"), items, [&] {
    if (spec.bootstrap_port) {
      append_digits(out, *spec.bootstrap_port);
    } else {
      out += "null";
    }
  });
  append_per_item(edit.set("bootstrap_room"), items, [&] { append_digits(out, random.next() >> 1); });
}

void edit_for_prefill(Edit& edit, const Order& order, const Worker& prefill, std::string_view transfer_id) {
  edit.set("stream", "false");
  edit.dropped.emplace_back("stream_options");
  edit.set("max_tokens", "1");
  if (!order.raw("max_completion_tokens").empty()) edit.set("max_completion_tokens", "1");
  // vLLM refuses a minimum above the maximum.
  if (parse_double(order.raw("min_tokens")) > 1) edit.set("min_tokens", "1");
  std::string& out = edit.set(transfer_key, R"({"do_remote_decode":true,"do_remote_prefill":false)");
  if (!transfer_id.empty()) append_json_string(out.append(R"(,"transfer_id":)"), transfer_id);
  out += '}';
  name_rank(edit, prefill);
}

void edit_for_vllm_decode(Edit& edit, const Worker& prefill, const Worker& decode,
                          std::string_view transfer_id) {
  std::string& out = edit.set(transfer_key, R"({"do_remote_decode":false,"do_remote_prefill":true)");
  append_json_string(out.append(R"(,"remote_bootstrap_addr":)"), prefill.facts.bootstrap_address);
  append_json_string(out.append(R"(,"remote_engine_id":)"),
                     prefill.facts.engine_ids.at(prefill.rank ? *prefill.rank : 0));
  append_json_string(out.append(R"(,"transfer_id":)"), transfer_id);
  out += '}';
  name_rank(edit, decode);
}

bool edit_for_atom_decode(Edit& edit, const Worker& prefill, const Worker& decode,
                          std::string_view prefill_reply) {
  const std::string_view given = raw_member(prefill_reply, transfer_key);
  if (!given.starts_with('{')) return false;
  std::optional<std::int64_t> rank = parse_integer(raw_member(given, "dp_rank"));
  if (!rank) rank = prefill.rank;

  std::string& out = edit.set(transfer_key, "{");
  JsonWalk field(given);
  while (field.next()) {
    const std::string_view key = field.key();
    if (key == "remote_tp_size" || key == "remote_dp_size" || (rank && key == "remote_dp_rank")) continue;
    out.append(field.member()).append(",");
  }
  append_digits(out.append(R"("remote_tp_size":)"), *prefill.facts.tp_size);
  append_digits(out.append(R"(,"remote_dp_size":)"), prefill.facts.dp_size.value_or(1));
  if (rank) out.append(R"(,"remote_dp_rank":)").append(std::to_string(*rank));
  out += '}';
  name_rank(edit, decode);
  return field.ended_well();
}

std::string random_uuid(Random& random) {
  const std::uint64_t high = random.next(), low = random.next();
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xFFFF, high & 0xFFF,
                     low >> 50 | 0x8000, low & 0xFFFF'FFFF'FFFF);
}

LogprobMerger::LogprobMerger(std::string_view prefill_reply) {
  const auto keep = [this](std::string_view result, std::size_t index) {
    const std::string_view values = input_logprobs(result);
    if (values.empty()) return;
    if (index >= prompt_values_.size()) prompt_values_.resize(index + 1);
    if (prompt_values_[index].empty()) prompt_values_[index] = trimmed(inside(values));
  };
  prefill_reply = trimmed(prefill_reply);
  if (prefill_reply.starts_with('{')) {
    keep(prefill_reply, 0);
  } else if (prefill_reply.starts_with('[')) {
    std::size_t index = 0;
    for (JsonWalk result(prefill_reply); result.next();) keep(result.value(), index++);
  } else {
    for (std::string_view line : split(prefill_reply, '\n')) {
      if (!line.starts_with(event_data)) continue;
      line.remove_prefix(event_data.size());
      keep(line, result_index(line));
    }
  }
}

// Appends `text`, of which `result` is a part.
void LogprobMerger::append_result(std::string& out, std::string_view text, std::string_view result,
                                  std::size_t index) const {
  const std::string_view own = input_logprobs(result);
  if (own.empty() || index >= prompt_values_.size() || prompt_values_[index].empty()) {
    out += text;
    return;
  }
  const std::size_t front = own.data() + 1 - text.data();
  out.append(text.substr(0, front)).append(prompt_values_[index]);
  out.append(trimmed(inside(own)).empty() ? "" : ",").append(text.substr(front));
}

void LogprobMerger::append_reply(std::string& out, std::string_view reply) const {
  if (!trimmed(reply).starts_with('[')) return append_result(out, reply, reply, 0);
  const char* copied = reply.begin();
  std::size_t index = 0;
  for (JsonWalk result(reply); result.next(); copied = result.value().end()) {
    append_result(out, {copied, result.value().end()}, result.value(), index++);
  }
  out.append(copied, reply.end());
}

std::size_t LogprobMerger::append_lines(std::string& out, std::string_view stream) const {
  std::size_t used = 0;
  for (std::size_t end = stream.find('\n'); end != std::string_view::npos; end = stream.find('\n', used)) {
    const std::string_view line = stream.substr(used, end + 1 - used);
    const std::string_view event = line.starts_with(event_data) ? line.substr(event_data.size()) : "";
    append_result(out, line, event, result_index(event));
    used = end + 1;
  }
  return used;
}

}  // namespace wattmark::mesh
