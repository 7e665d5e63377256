#include "mock/handoff.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "base/json.hpp"
#include "base/text.hpp"
#include "mock/replies.hpp"
#include "net/url.hpp"

namespace wattmark::mock {
namespace {

// What ATOM's decode worker is given besides the address and the id: first from prefill's reply, then the
// three that the router adds.
constexpr std::array<std::string_view, 8> atom_terms{"remote_engine_id", "remote_block_ids", "tp_size",
                                                     "dp_rank",          "first_token_id",   "remote_tp_size",
                                                     "remote_dp_size",   "remote_dp_rank"};
constexpr std::size_t atom_terms_in_reply = 5;

void add_term(Handoff& handoff, std::string_view name, std::string_view value) {
  handoff.terms.append(name).append("=").append(value).append("\n");
}

class HandoffReader {
 public:
  HandoffReader(simdjson::dom::object root, const Options& options, Order& order)
      : root_(root), options_(options), order_(order), handoff_(order.handoff) {}

  void read() {
    if (options_.protocol == Protocol::sglang) return read_sglang();
    if (root_["kv_transfer_params"].get(params_) != simdjson::SUCCESS)
      refuse("'kv_transfer_params' must be an object");
    const bool prefill = options_.role == Role::prefill;
    if (options_.protocol == Protocol::vllm) read_vllm_id();
    expect_flag("do_remote_decode", prefill);
    expect_flag("do_remote_prefill", !prefill);
    const bool listed =
        order_.endpoint == Endpoint::generate && (order_.listed_prompts || order_.samples > 1);
    if (listed && options_.protocol == Protocol::atom)
      refuse("a batch on /generate is answered with a list, which has no place for 'kv_transfer_params'");
    if (prefill) return expect_short_body();
    options_.protocol == Protocol::vllm ? read_vllm_source() : read_atom_source();
  }

 private:
  using Element = simdjson::dom::element;

  [[noreturn]] void refuse(std::string_view problem) const {
    throw Refusal(fmt::format("wrong hand-off for a {} worker of protocol {}: {}", name_of(options_.role),
                              name_of(options_.protocol), problem));
  }

  Element required(simdjson::dom::object parent, std::string_view name) const {
    Element field;
    if (parent[name].get(field) != simdjson::SUCCESS) refuse(fmt::format("'{}' is missing", name));
    return field;
  }

  std::string_view text_of(Element field, std::string_view name) const {
    constexpr std::size_t longest = 256;
    std::string_view text;
    if (field.get(text) != simdjson::SUCCESS || text.empty() || text.size() > longest ||
        std::ranges::any_of(text, [](char letter) { return letter <= ' ' || letter > '~'; })) {
      refuse(fmt::format("'{}' must be a string of 1 to {} visible ASCII characters", name, longest));
    }
    return text;
  }

  std::uint16_t port_of(Element field, std::string_view name) const {
    std::uint64_t port = 0;
    if (field.get(port) != simdjson::SUCCESS || port < 1 || port > 65535)
      refuse(fmt::format("'{}' must be a port number", name));
    return static_cast<std::uint16_t>(port);
  }

  std::string id_of(Element field, std::string_view name) const {
    std::int64_t id = 0;
    if (field.get(id) != simdjson::SUCCESS || id < 0)
      refuse(fmt::format("'{}' must be an exact integer from 0 to 2^63-1", name));
    return std::to_string(id);
  }

  void read_sglang() {
    const Element room = required(root_, "bootstrap_room"), host = required(root_, "bootstrap_host"),
                  port = required(root_, "bootstrap_port");
    // sglang-router does not take `n` for a batch outside chat.
    const std::size_t least = order_.endpoint == Endpoint::chat ? order_.samples : order_.prompts.size();
    if (least > 1 || room.is_array()) return read_sglang_batch({room, host, port}, least);
    handoff_.key = id_of(room, "bootstrap_room");
    read_sglang_source(host, port);
  }

  void read_sglang_source(Element host, Element port) {
    handoff_.host = text_of(host, "bootstrap_host");
    handoff_.port = port.is_null() ? usual_bootstrap_port : port_of(port, "bootstrap_port");
  }

  void read_sglang_batch(const std::array<Element, 3>& fields, std::size_t least) {
    std::array<std::vector<Element>, 3> lists;
    for (std::size_t which = 0; which < fields.size(); ++which) {
      if (simdjson::dom::array list; fields[which].get(list) == simdjson::SUCCESS) {
        for (const auto item : list) lists[which].push_back(item);
      }
      const std::size_t size = lists[which].size();
      if (size != lists[0].size() || (size != least && size != order_.choices())) {
        refuse(
            fmt::format("'bootstrap_room', 'bootstrap_host' and 'bootstrap_port' must be lists of {}, one "
                        "for each item of the batch",
                        least));
      }
    }
    const auto& [rooms, hosts, ports] = lists;
    std::vector<std::string> ids;
    for (std::size_t item = 0; item < rooms.size(); ++item) {
      ids.push_back(id_of(rooms[item], "bootstrap_room"));
      const auto earlier = std::pair(handoff_.host, handoff_.port);
      read_sglang_source(hosts[item], ports[item]);
      if (item > 0 && earlier != std::pair(handoff_.host, handoff_.port))
        refuse("the items of a batch must name one prefill worker");
    }
    handoff_.key = ids.front();
    add_term(handoff_, "bootstrap_room", joined(ids, ","));
    std::ranges::sort(ids);
    if (std::ranges::adjacent_find(ids) != ids.end()) refuse("each item of a batch needs its own room");
  }

  void expect_flag(std::string_view name, bool expected) const {
    if (bool given = false; params_[name].get(given) != simdjson::SUCCESS || given != expected)
      refuse(fmt::format("'{}' must be {}", name, expected));
  }

  void expect_short_body() const {
    if (order_.stream) refuse("'stream' must be false");
    for (const char* name : {"max_tokens", "max_completion_tokens"}) {
      if (std::int64_t cap = 0; root_[name].get(cap) == simdjson::SUCCESS && cap != 1)
        refuse(fmt::format("'{}' must be 1", name));
    }
    if (order_.output_tokens != 1) refuse("'max_tokens' must be 1");
    if (root_["stream_options"].is_object()) refuse("'stream_options' must be left out");
  }

  void read_vllm_id() { handoff_.key = text_of(required(params_, "transfer_id"), "transfer_id"); }

  void read_vllm_source() {
    const auto address = text_of(required(params_, "remote_bootstrap_addr"), "remote_bootstrap_addr");
    std::optional<net::Url> url;
    try {
      url = net::parse_url(address);
    } catch (const InputError& error) {
      refuse("'remote_bootstrap_addr': " + error.problem());
    }
    if (!address.starts_with("http://") || url->path.size() > 1)
      refuse("'remote_bootstrap_addr' must be like http://host:8998, with no path");
    handoff_.host = url->host;
    handoff_.port = url->port;
    add_term(handoff_, "remote_engine_id",
             text_of(required(params_, "remote_engine_id"), "remote_engine_id"));
  }

  void read_atom_source() {
    handoff_.key = id_of(required(params_, "transfer_id"), "transfer_id");
    handoff_.host = text_of(required(params_, "remote_host"), "remote_host");
    handoff_.port = port_of(required(params_, "remote_port"), "remote_port");
    for (const auto name : atom_terms) add_term(handoff_, name, simdjson::minify(required(params_, name)));
  }

  simdjson::dom::object root_, params_;
  const Options& options_;
  const Order& order_;
  Handoff& handoff_;
};

}  // namespace

void read_handoff(const simdjson::dom::object& root, const Options& options, std::uint64_t prompt_digest,
                  Order& order) {
  Handoff& handoff = order.handoff;
  handoff.terms.clear();
  add_term(handoff, "protocol", name_of(options.protocol));
  fmt::format_to(std::back_inserter(handoff.terms), "prompt={} tokens with hash {:x}\n", order.prompt_tokens,
                 prompt_digest);
  HandoffReader(root, options, order).read();
}

std::string complete_handoff(const Options& options, const Origin& origin, Order& order) {
  Handoff& handoff = order.handoff;
  if (options.protocol == Protocol::vllm) add_term(handoff, "remote_engine_id", origin.engine_id);
  if (options.protocol != Protocol::atom) return {};

  handoff.key = std::to_string(origin.request_id);
  std::string block_ids = "[0";
  for (std::uint64_t block = 1; block * options.capacity.block_tokens < order.prompt_tokens; ++block)
    block_ids.append(",").append(std::to_string(block));
  const std::string tp_size = std::to_string(options.tp_size), rank = std::to_string(origin.rank);
  const std::array<std::string, atom_terms.size()> values{fmt::format("\"{}\"", origin.engine_id),
                                                          block_ids + "]",
                                                          tp_size,
                                                          rank,
                                                          "0",
                                                          tp_size,
                                                          std::to_string(options.dp_size),
                                                          rank};

  std::string params = R"({"do_remote_prefill":true,"do_remote_decode":false,"remote_host":)";
  append_json_string(params, origin.host);
  params += fmt::format(R"(,"remote_port":{},"transfer_id":{})", origin.port, handoff.key);
  for (std::size_t term = 0; term < values.size(); ++term) {
    add_term(handoff, atom_terms[term], values[term]);
    if (term < atom_terms_in_reply)
      params.append(",\"").append(atom_terms[term]).append("\":").append(values[term]);
  }
  return params + "}";
}

std::string disagreement(std::string_view prefill_terms, std::string_view decode_terms) {
  const auto ours = split(prefill_terms, '\n'), theirs = split(decode_terms, '\n');
  const auto [our, their] = std::ranges::mismatch(ours, theirs);
  const auto shown = [](auto term, auto end) {
    return term == end || term->empty() ? "nothing" : printable(*term, 120);
  };
  return fmt::format("the hand-off does not match: prefill has {}, but decode was given {}",
                     shown(our, ours.end()), shown(their, theirs.end()));
}

}  // namespace wattmark::mock
