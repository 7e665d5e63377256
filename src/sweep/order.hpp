#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "matrix/matrix.hpp"

namespace wattmark::sweep {

// All that the user gave for a matrix to be resolved.
struct MatrixSource {
  std::string path, text;
  matrix::Selection selection;
  matrix::Overrides overrides;
  bool offline = false, on_slurm = false;

  std::vector<matrix::Case> resolve(const matrix::Host& host) const;
};

// What a job is to do. It lies in the job's folder from before it is submitted until its results are in the
// store, which is how --resume finds it. A job whose order is gone starts no further phase.
struct Order {
  MatrixSource source;  // The nodes resolve it again, so no variable's value is written down.
  std::size_t case_index = 0;
  std::string model, suite, case_name;
  std::vector<std::string> point_keys;  // To be measured.
  std::string store;                    // The one that the results are for: its absolute path or its URL.
  std::uint32_t node_count = 1;
  std::vector<std::string> nodes;  // If the case names them.
  json::object run;                // A records::Run.
  std::map<std::string, std::string> tags;
  std::vector<std::string> score_keys;  // To be taken.
  bool resume = false;
  json::object probes;  // By the key of each search, those that it goes on from.

  bool is_for(const matrix::Case& resolved) const;
};

std::string order_path(const std::string& job_folder);
// Throws Failure.
void place_order(const Order& order, const std::string& job_folder);
// Empty if there is none that can be read.
std::optional<Order> read_order(const std::string& job_folder);
void withdraw_order(const std::string& job_folder);

// Within a job's folder: what its nodes write.
std::string records_folder_of(const std::string& job_folder, const std::string& job_id);
// Holds {status, error, log}.
std::string phase_outcome_path(const std::string& records_folder, matrix::PhaseKind phase);

}  // namespace wattmark::sweep
