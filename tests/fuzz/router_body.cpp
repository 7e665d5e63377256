// A client's body, then a prefill worker's reply: every edit that the router makes, against a whole JSON
// parser.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "mesh/handoff.hpp"
#include "mesh/json_walk.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

// It is never connected to.
const mesh::Worker& ranked_worker() {
  static const net::Url url = net::parse_url("127.0.0.1:1");
  static const mesh::Worker worker(
      {.url = url}, {.dp_size = 2, .tp_size = 4, .bootstrap_address = "a\"b", .engine_ids = {{1, "c\\d"}}}, 1,
      std::make_shared<net::Route>(url), nullptr);
  return worker;
}

std::string edited_body(const mesh::Order& order, const mesh::Edit& edit) {
  std::string payload;
  order.append_payload(payload, edit);
  std::string body = payload.substr(payload.find("\r\n\r\n") + 4);
  require(payload.starts_with(fmt::format("Content-Length: {}\r\n", body.size())),
          "the length is the body's");
  return body;
}

// Returns the edited body, if the client's was JSON.
std::optional<json::value> check_edit(const mesh::Order& order, const std::optional<json::value>& given,
                                      const mesh::Edit& edit) {
  const std::string body = edited_body(order, edit);
  mesh::Order again;
  const std::string_view fault = again.read(body, order.endpoint());
  require(fault.empty() || fault.find("1024") != std::string_view::npos, "a second router takes the body");
  if (!given) return std::nullopt;

  auto sent = try_parse_json(body);
  require(sent && sent->is_object(), "JSON stays JSON");
  json::object before = given->get_object(), after = sent->get_object();
  for (const std::string_view key : edit.dropped) {
    std::size_t copies = 0;
    for (mesh::JsonWalk walk(body); walk.next();) copies += mesh::unescaped(walk.key()) == key ? 1 : 0;
    require(copies == (key == "stream_options" ? 0 : 1), "the client's copy of an edited field is gone");
    before.erase(key);
    after.erase(key);
  }
  require(before == after, "all other fields stay");
  for (const auto& field : before)
    require(!fault.empty() || again.raw(field.key()) == order.raw(field.key()), "they stay byte for byte");
  return sent;
}

void check_hand_offs(const mesh::Order& order, const std::optional<json::value>& given,
                     std::string_view prefill_reply) {
  const mesh::Worker& worker = ranked_worker();
  mesh::Edit edit;
  Random random(1);
  if (order.batch_items() <= 100) {
    mesh::edit_for_sglang(edit, order, worker, random);
    if (const auto sent = check_edit(order, given, edit)) {
      const json::value& rooms = sent->at("bootstrap_room");
      require(order.batch_items() == (rooms.is_array() ? rooms.get_array().size() : 0),
              "each item has a room");
    }
  }
  edit.clear();
  mesh::edit_for_prefill(edit, order, worker, "id");
  if (const auto sent = check_edit(order, given, edit)) {
    require(sent->at("max_tokens") == 1 && sent->at("stream") == false &&
                number_member(*sent, "max_completion_tokens").value_or(1) == 1,
            "prefill makes one token");
    const auto least = number_member(*sent, "min_tokens");
    require(!least || *least <= 1, "prefill's minimum is not above its maximum");
  }
  edit.clear();
  mesh::edit_for_vllm_decode(edit, worker, worker, "id");
  check_edit(order, given, edit);

  edit.clear();
  const auto answer = try_parse_json(prefill_reply);
  if (mesh::edit_for_atom_decode(edit, worker, worker, prefill_reply))
    check_edit(order, answer ? given : std::nullopt, edit);
}

// As a decode worker's reply, the body gains the prefill worker's log probabilities and stays JSON.
void check_merge(std::string_view reply, std::string_view prefill_reply) {
  const mesh::LogprobMerger merger(prefill_reply);
  std::string whole, at_once, by_line;
  merger.append_reply(whole, reply);
  require(whole.size() >= reply.size(), "nothing of a reply is lost");
  if (try_parse_json(reply) && try_parse_json(prefill_reply))
    require(try_parse_json(whole).has_value(), "a merged reply is JSON");
  const std::size_t used = merger.append_lines(at_once, reply);
  require(used == reply.rfind('\n') + 1, "whole lines are passed on");
  const std::size_t first = merger.append_lines(by_line, reply.substr(0, reply.size() / 2));
  merger.append_lines(by_line, reply.substr(first));
  require_same(by_line, at_once, "a cut changes no merged stream");
}

void fuzz_router_body(std::string_view input) {
  const auto [body, prefill_reply] = halves(input);
  check_merge(body, prefill_reply);
  const auto given = try_parse_json(body);
  mesh::Order order;
  const std::string_view fault = order.read(std::string(body), static_cast<mesh::Endpoint>(input.size() % 3));
  if (given && fault.find("1024") == std::string_view::npos)
    require(fault.empty() == given->is_object(), "of JSON, just objects are taken");
  if (!fault.empty()) return;
  if (given) {
    require(order.model() == string_member(*given, "model").value_or(""), "the model is the body's");
    const json::value* stream = member(*given, "stream");
    require(order.streams() == (stream != nullptr && *stream == true), "it streams if the body says so");
  }
  require_same(edited_body(order, {}), body, "with no edit, no byte changes");
  std::string all, some;
  order.append_text(all, std::string::npos);
  order.append_text(some, 8);
  require_same(some.substr(0, 8), all.substr(0, 8), "stopping early gives a prefix of the text");
  check_hand_offs(order, given, prefill_reply);
}

const Registered router_body_target("router_body", fuzz_router_body);

}  // namespace
}  // namespace wattmark::fuzz
