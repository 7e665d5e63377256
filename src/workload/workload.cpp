#include "workload/workload.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "workload/entries.hpp"
#include "workload/file_rules.hpp"
#include "workload/lengths.hpp"
#include "workload/script.hpp"
#include "workload/synthetic.hpp"
#include "workload/weka.hpp"

namespace wattmark::workload {
namespace {

FileFormat detect_format(const EntryFile& file) {
  FileFormat format = FileFormat::prompts;
  file.for_each([&](const Entry& first) {
    if (first.has("requests")) format = FileFormat::weka;
    if (first.has("conversations")) format = FileFormat::sharegpt;
    return false;
  });
  return format;
}

void check_file_options(const Spec& spec) {
  if (spec.max_entries == 0U || spec.max_turns == 0U) {
    throw InputError("a limit of 0 entries or turns leaves nothing to send", "use 1 or more");
  }
  if (spec.mooncake_block_tokens < 1 || spec.mooncake_block_tokens > max_prompt_tokens) {
    throw InputError(fmt::format("a block of {} tokens is out of range", spec.mooncake_block_tokens),
                     fmt::format("use 1 to {} tokens", max_prompt_tokens));
  }
  if (spec.idle_gap_cap_s && (std::isnan(*spec.idle_gap_cap_s) || *spec.idle_gap_cap_s < 0)) {
    throw InputError(fmt::format("the idle gap cap is {} s", *spec.idle_gap_cap_s), "use 0 or more");
  }
  if (!(0 <= spec.start_min_ratio && spec.start_min_ratio <= spec.start_max_ratio &&
        spec.start_max_ratio <= 1)) {
    throw InputError(fmt::format("lanes cannot start between {} and {} of the way through a trace",
                                 spec.start_min_ratio, spec.start_max_ratio),
                     "give two ratios from 0 to 1, the smaller first");
  }
  if (spec.prefix_tokens > 0 || spec.turns > 1) {
    throw InputError("a shared prefix and a number of turns apply to synthetic prompts, not to a file",
                     "leave them out; the file says what its prompts share and how many turns they have");
  }
}

}  // namespace

std::unique_ptr<Workload> make_workload(const Spec& spec, const Tokenizer* tokenizer) {
  if (spec.output) check_lengths(*spec.output, "output");
  if (spec.file.empty()) return make_synthetic_workload(spec, tokenizer);
  check_file_options(spec);

  std::error_code unreadable;  // Reading it as a file gives the cause.
  const bool may_be_weka = spec.format == FileFormat::detect || spec.format == FileFormat::weka;
  if (may_be_weka && std::filesystem::is_directory(spec.file, unreadable)) {
    return make_agentic_workload(read_weka_folder(spec), spec, tokenizer);
  }
  const EntryFile file(spec.file);
  const FileFormat format = spec.format == FileFormat::detect ? detect_format(file) : spec.format;
  if (format == FileFormat::weka) return make_agentic_workload(read_weka_file(file, spec), spec, tokenizer);
  Scripts scripts = (format == FileFormat::sharegpt ? read_sharegpt : read_rows)(file, spec, tokenizer);
  describe_file(spec, file.sha256(), scripts.shape);
  return make_scripted_workload(std::move(scripts), spec, tokenizer);
}

}  // namespace wattmark::workload
