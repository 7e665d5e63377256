#include "matrix/case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/json_fields.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace wattmark::matrix {
namespace {

std::optional<std::uint32_t> isl_of(const Level& level) {
  return level.input ? std::optional(level.input->mean) : std::nullopt;
}

// The values that `of` takes over the levels, each once and in order.
template <class Getter>
json::array distinct(const std::vector<Level>& levels, Getter of) {
  json::array values;
  std::set<double> seen;
  for (const Level& level : levels) {
    const auto value = std::invoke(of, level);
    if (value && seen.insert(*value).second) values.push_back(*value);
  }
  return values;
}

json::value name_or_null(const std::string& name) {
  return name.empty() ? json::value(nullptr) : json::value(name);
}

// As one would type it. It is only shown; no shell ever reads it.
std::string typed(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"'\\;&|<>()`") == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string typed_command(const Invocation& invocation) {
  std::vector<std::string> words;
  for (const auto& [name, value] : invocation.env) words.push_back(name + "=" + typed(value));
  std::ranges::transform(invocation.argv, std::back_inserter(words), typed);
  return joined(words, " ");
}

std::string describe(const Level& level) {
  const auto amount = [](const load::Extent& extent) {
    std::vector<std::string> bounds;
    if (extent.requests) bounds.push_back(fmt::format("{} requests", *extent.requests));
    if (extent.duration_s) bounds.push_back(fmt::format("{} s", *extent.duration_s));
    return bounds.empty() ? "one pass" : joined(bounds, " or ");
  };
  return fmt::format("{}: {}{}", label_of(level), amount(level.extent),
                     level.warm_up.any() ? ", after " + amount(level.warm_up) + " of warm-up" : "");
}

std::string to_text(const Case& resolved) {
  std::string text;
  const auto add = [&](const std::string& line) {
    text += printable(resolved.secrets->hide(line), 1 << 16) + "\n";
  };
  add(fmt::format("{}  (model {}, suite {})", resolved.name, resolved.model, resolved.suite));
  if (resolved.roles.empty()) add("  url     " + net::parse_url(resolved.plan.target.url).text());
  for (const Role& role : resolved.roles) add(fmt::format("  {:<8}{}", role.name, typed_command(role.shown)));
  const auto& workload = resolved.plan.workload;
  if (!workload.file.empty()) add("  trace   " + workload.file);
  if (workload.output) add(fmt::format("  osl     {}", workload.output->mean));
  for (const Level& level : resolved.levels) add("  point   " + describe(level));
  return text;
}

}  // namespace

load::Plan plan_for(const Case& resolved, const Level& level) {
  load::Plan plan = resolved.plan;
  plan.workload.input = level.input;
  plan.pacing.concurrency = level.concurrency;
  plan.pacing.requests_per_s = level.requests_per_s;
  plan.warm_up = level.warm_up;
  plan.extent = level.extent;
  // One seed for two lengths would make the shorter prompts prefixes of the longer, and the server would
  // answer those from its cache.
  const auto first_isl = isl_of(resolved.levels.front());
  const std::uint32_t offset = isl_of(level) == first_isl ? 0 : level.input->mean;
  plan.seed = resolved.seed ? *resolved.seed + offset : fresh_seed();
  return plan;
}

std::string label_of(const Level& level) {
  std::vector<std::string> parts;
  if (level.input) parts.push_back(fmt::format("isl {}", level.input->mean));
  if (level.concurrency) parts.push_back(fmt::format("concurrency {}", *level.concurrency));
  if (level.requests_per_s) parts.push_back(fmt::format("{} requests/s", *level.requests_per_s));
  return parts.empty() ? "the trace's schedule" : joined(parts, ", ");
}

json::object to_json(const Case& resolved) {
  json::array roles;
  for (const Role& role : resolved.roles) {
    roles.push_back(json::object{{"role", role.name},
                                 {"argv", fields_to_json(role.shown.argv)},
                                 {"env", fields_to_json(role.shown.env)},
                                 {"port", or_null(role.port)}});
  }
  const auto& workload = resolved.plan.workload;
  json::value document = json::object{
      {"name", resolved.name},
      {"model", resolved.model},
      {"suite", resolved.suite},
      {"topology", resolved.topology},
      {"isl", distinct(resolved.levels, isl_of)},
      {"osl", workload.output ? json::value(workload.output->mean) : json::value(nullptr)},
      {"trace", name_or_null(workload.file)},
      {"concurrency", distinct(resolved.levels, &Level::concurrency)},
      {"requests_per_s", distinct(resolved.levels, &Level::requests_per_s)},
      {"points", resolved.levels.size()},
      {"roles", std::move(roles)},
      {"url", name_or_null(resolved.roles.empty() ? net::parse_url(resolved.plan.target.url).text() : "")},
      {"deployment", records::to_json(resolved.deployment)}};
  resolved.secrets->hide_in(document);
  return std::move(document.as_object());
}

std::string listing(std::span<const Case> cases, bool as_json) {
  if (as_json) {
    json::array documents;
    for (const Case& resolved : cases) documents.push_back(to_json(resolved));
    return pretty_json(json::object{{"cases", std::move(documents)}});
  }
  std::string text;
  std::size_t points = 0;
  for (const Case& resolved : cases) {
    text += to_text(resolved) + "\n";
    points += resolved.levels.size();
  }
  return text + fmt::format("{} case{}, {} point{}\n", cases.size(), cases.size() == 1 ? "" : "s", points,
                            points == 1 ? "" : "s");
}

}  // namespace wattmark::matrix
