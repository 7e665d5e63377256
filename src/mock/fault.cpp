#include "mock/fault.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/text.hpp"
#include "mock/replies.hpp"

namespace wattmark::mock {
namespace {

constexpr std::array<std::string_view, 4> fault_names{"none", "stall", "refuse", "die"};

std::uint32_t fault_number(const json::key_value_pair& field, std::int64_t least,
                           std::int64_t most = 1'000'000'000) {
  const auto* number = field.value().if_int64();
  if (number == nullptr || *number < least || *number > most) {
    throw Refusal(
        fmt::format("'{}' must be a whole number from {} to {}", std::string_view(field.key()), least, most));
  }
  return static_cast<std::uint32_t>(*number);
}

}  // namespace

Fault read_fault(std::string_view body) {
  const auto root = try_parse_json(body);
  const auto kind = root ? string_member(*root, "kind") : std::nullopt;
  const auto* name = std::ranges::find(fault_names, kind.value_or(""));
  if (name == fault_names.end())
    throw Refusal("send a JSON object whose 'kind' is none, stall, refuse or die");

  Fault fault{.kind = static_cast<Fault::Kind>(name - fault_names.begin())};
  for (const auto& field : root->get_object()) {
    const std::string_view key = field.key();
    if (key == "kind" || field.value().is_null()) continue;
    if (key == "after_tokens") {
      fault.after_tokens = fault_number(field, 0);
    } else if (key == "status") {
      fault.status = static_cast<int>(fault_number(field, 400, 599));
    } else if (key == "every") {
      fault.every = fault_number(field, 1);
    } else if (key == "count") {
      fault.count = fault_number(field, 1);
    } else if (key == "health") {
      if (!field.value().is_bool()) throw Refusal("'health' must be true or false");
      fault.health = field.value().get_bool();
    } else {
      throw Refusal(
          fmt::format("unknown key '{}'; a fault has kind, after_tokens, status, every, count and health",
                      printable(key, 60)));
    }
  }
  return fault;
}

std::string fault_json(const Fault& fault) {
  return compact_json(json::object{{"kind", fault_names.at(static_cast<std::size_t>(fault.kind))},
                                   {"after_tokens", fault.tokens_before()},
                                   {"status", fault.status},
                                   {"every", fault.every},
                                   {"count", or_null(fault.count)},
                                   {"health", fault.health}});
}

}  // namespace wattmark::mock
