#include "matrix/case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/random.hpp"
#include "base/text.hpp"
#include "load/repeats.hpp"

namespace wattmark::matrix {

const char* name_of(PhaseKind kind) {
  constexpr std::array names{"benchmark", "gsm8k", "swebench_lite"};
  return names.at(static_cast<std::size_t>(kind));
}

std::optional<std::uint32_t> Case::top_concurrency() const {
  if (search && !search->is_open() && search->max) return static_cast<std::uint32_t>(*search->max);
  return std::ranges::max(levels, {}, &Level::concurrency).concurrency;
}

load::Plan unseeded_plan(const Case& resolved, const Level& level) {
  load::Plan plan = resolved.plan;
  plan.workload.input = level.input;
  plan.pacing.concurrency = level.concurrency;
  plan.pacing.requests_per_s = level.requests_per_s;
  if (resolved.repeats > 1) load::mark_every_pass(plan.workload);
  plan.warm_up = level.warm_up;
  plan.extent = level.extent;
  return plan;
}

load::Plan plan_for(const Case& resolved, const Level& level) {
  load::Plan plan = unseeded_plan(resolved, level);
  // One seed for two lengths would make the shorter prompts prefixes of the longer, and the server would
  // answer those from its cache.
  const bool later_length = level.input && level.input->mean != resolved.levels.front().input->mean;
  const std::uint32_t offset = later_length ? level.input->mean : 0;
  plan.seed = resolved.seed ? load::seed_of_run(*resolved.seed + offset, level.repeat) : fresh_seed();
  return plan;
}

std::string label_of(const Level& level) {
  std::vector<std::string> parts;
  if (level.input) parts.push_back(fmt::format("isl {}", level.input->mean));
  if (level.concurrency) parts.push_back(fmt::format("concurrency {}", *level.concurrency));
  if (level.requests_per_s) parts.push_back(fmt::format("{} requests/s", *level.requests_per_s));
  if (parts.empty()) parts.emplace_back("the trace's schedule");
  if (level.repeat > 1) parts.push_back(fmt::format("repeat {}", level.repeat));
  return joined(parts, ", ");
}

InputError case_error(const Case& resolved, std::string_view problem, std::string remedy) {
  return {resolved.where, fmt::format("case '{}' {}", printable(resolved.name), problem), std::move(remedy)};
}

}  // namespace wattmark::matrix
