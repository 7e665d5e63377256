#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "records/point.hpp"
#include "workload/entries.hpp"
#include "workload/spec.hpp"

// What holds for every kind of trace or prompt file.
namespace wattmark::workload {

// Servers refuse a cap of 0, so it becomes 1 and is counted in `empty_outputs`.
std::uint32_t read_output_tokens(const Entry& entry, std::string_view key, std::uint64_t& empty_outputs);
void warn_of_empty_outputs(std::uint64_t empty_outputs, std::vector<std::string>& warnings);

// For a file that leaves no reply's length open.
void warn_of_unused_output(const Spec& spec, std::vector<std::string>& warnings);

// The context that each conversation needed, weighed against the spec's limit.
class ContextFilter {
 public:
  explicit ContextFilter(const Spec& spec) : spec_(spec) {}

  // `tokens` is the input and output of the conversation's largest request.
  bool admits(std::uint64_t tokens);
  // Warns of what was dropped. Throws InputError if nothing is left.
  void report(std::vector<std::string>& warnings) const;

 private:
  const Spec& spec_;
  std::uint64_t seen_ = 0, dropped_ = 0, smallest_tokens_ = UINT64_MAX;
};

// A recorded wait, held between 0 and the spec's cap.
Duration capped_gap(double seconds, const Spec& spec);

// Adds the file's name and hash, and the limits under which it was read.
void describe_file(const Spec& spec, const std::string& sha256, records::WorkloadShape& shape);

}  // namespace wattmark::workload
