#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "records/point.hpp"

namespace wattmark::planning {

// "synthetic 1024/128", "mooncake conversation.jsonl"
std::string label_of(const records::WorkloadShape& workload);
// "8 concurrent", "10 req/s", "schedule at 2x"
std::string label_of(const records::Pressure& pressure);
// "8 x b200 vllm fp8"; empty if none of these is known.
std::string label_of(const records::Deployment& deployment);

struct Namesake {
  std::string name;
  std::map<std::string, std::string> settings;
  std::string alias;  // May be empty. For when the settings say nothing, or too much.
};

// A different label for each: its name, then the settings on which those of that name disagree.
std::vector<std::string> distinct_labels(std::span<const Namesake> things);

}  // namespace wattmark::planning
