#include "workload/file_rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace wattmark::workload {

std::uint32_t read_output_tokens(const Entry& entry, std::string_view key, std::uint64_t& empty_outputs) {
  entry.require(key);
  const std::uint32_t tokens = *entry.tokens(key, 0);
  if (tokens == 0) ++empty_outputs;
  return std::max(tokens, 1U);
}

void warn_of_empty_outputs(std::uint64_t empty_outputs, std::vector<std::string>& warnings) {
  if (empty_outputs == 0) return;
  warnings.push_back(
      fmt::format("empty_outputs: {} of the file's requests record no output; each asks for 1 token instead",
                  empty_outputs));
}

void warn_of_unused_output(const Spec& spec, std::vector<std::string>& warnings) {
  if (!spec.output) return;
  warnings.emplace_back(
      "unused_output_length: the file gives every reply's length, so the one asked for is not used");
}

bool ContextFilter::admits(std::uint64_t tokens) {
  const bool fits = !spec_.max_context_tokens || tokens <= *spec_.max_context_tokens;
  ++seen_;
  if (!fits) ++dropped_;
  smallest_tokens_ = std::min(smallest_tokens_, tokens);
  return fits;
}

void ContextFilter::report(std::vector<std::string>& warnings) const {
  if (dropped_ == 0) return;
  if (dropped_ == seen_) {
    throw InputError({spec_.file},
                     fmt::format("no conversation fits a context of {} tokens", *spec_.max_context_tokens),
                     fmt::format("allow at least {} tokens, which the smallest needs", smallest_tokens_));
  }
  warnings.push_back(
      fmt::format("dropped_conversations: {} of {} need a context of more than {} tokens and were left out",
                  dropped_, seen_, *spec_.max_context_tokens));
}

Duration capped_gap(double seconds, const Spec& spec) {
  return from_seconds(std::max(0.0, std::min(seconds, spec.idle_gap_cap_s.value_or(seconds))));
}

void describe_file(const Spec& spec, const std::string& sha256, records::WorkloadShape& shape) {
  std::filesystem::path path = std::filesystem::absolute(spec.file).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  shape.source = path.filename().string();
  shape.settings["endpoint"] = endpoint_name(spec.endpoint);
  shape.settings["sha256"] = sha256;
  if (spec.max_entries) shape.settings["entries"] = std::to_string(*spec.max_entries);
  if (spec.max_context_tokens)
    shape.settings["max_context_tokens"] = std::to_string(*spec.max_context_tokens);
  if (spec.idle_gap_cap_s) shape.settings["idle_gap_cap_s"] = fmt::format("{}", *spec.idle_gap_cap_s);
}

}  // namespace wattmark::workload
