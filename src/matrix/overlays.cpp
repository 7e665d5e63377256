#include "matrix/overlays.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace wattmark::matrix {

Block Overlays::setting(std::string_view path, const yaml::Node& value, std::size_t line) {
  auto keys = split(path, '.');
  if (keys.size() > yaml::max_depth || std::ranges::any_of(keys, &std::string_view::empty)) {
    throw InputError(reading_.at(line), fmt::format("'{}' is not the path of a key", printable(path, 100)),
                     "write it like server.common_args.max_num_seqs");
  }
  const yaml::Node* node = &value;
  for (; !keys.empty(); keys.pop_back()) {
    node = &nodes_.emplace_back(yaml::Node{
        .kind = yaml::Kind::map, .line = line, .entries = {{std::string(keys.back()), line, node}}});
  }
  return Block(reading_, Value(reading_, "", *node, line));
}

Block Overlays::of(const Overrides& overrides) {
  Block all(reading_);
  if (!overrides.command.empty())
    all = setting("server.command", scalar(overrides.command, command_line), command_line);
  for (const std::string_view assignment : overrides.assignments) {
    const auto equals = assignment.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(fmt::format("--set '{}' has no value", printable(assignment, 100)),
                       "write it like --set benchmark.seed=7");
    }
    const yaml::Document value(assignment.substr(equals + 1), "--set");
    all = all.under(setting(assignment.substr(0, equals), copy(value.root(), command_line), command_line));
  }
  return all;
}

Block Overlays::of_yaml(std::string_view text, std::size_t line) {
  return Block(reading_, Value(reading_, "", copy(yaml::Document(text, "").root(), line), line));
}

const yaml::Node& Overlays::scalar(std::string text, std::size_t line) {
  return nodes_.emplace_back(yaml::Node{.kind = yaml::Kind::scalar, .line = line, .text = std::move(text)});
}

const yaml::Node& Overlays::list(std::vector<const yaml::Node*> items, std::size_t line) {
  return nodes_.emplace_back(yaml::Node{.kind = yaml::Kind::list, .line = line, .items = std::move(items)});
}

const yaml::Node& Overlays::copy(const yaml::Node& node, std::size_t line) {
  yaml::Node& made = nodes_.emplace_back(node);
  made.line = line;
  for (const yaml::Node*& item : made.items) item = &copy(*item, line);
  for (yaml::Entry& entry : made.entries) entry = {entry.key, line, &copy(*entry.value, line)};
  return made;
}

}  // namespace wattmark::matrix
