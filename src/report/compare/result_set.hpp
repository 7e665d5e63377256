#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "report/compare/result.hpp"
#include "report/report.hpp"

namespace wattmark::report {

// A case that `wattmark run` did not finish. It may have stored nothing.
struct FailedCase {
  std::string run_id;
  WallTime run_date;  // When the run was last heard of.
  std::string name, fault;
};

// The results of one store, or of some files. A search's scouts are not among them.
class ResultSet {
 public:
  // `store` may be null, and is only read. Of `filter`, the names count.
  ResultSet(std::unique_ptr<store::Store> store, std::vector<store::StoredPoint> printed,
            const Filter& filter);
  ResultSet(const ResultSet&) = delete;
  ResultSet& operator=(const ResultSet&) = delete;

  ResultList all() const;
  // The store remembers them for a day.
  const std::vector<FailedCase>& failed_cases() const { return failed_cases_; }

 private:
  void read_store(const Filter& filter);

  std::unique_ptr<store::Store> store_;
  std::vector<store::StoredPoint> points_, printed_;
  std::vector<store::StoredEvaluation> evaluations_;
  std::vector<Result> results_;
  std::vector<FailedCase> failed_cases_;
};

// The points that wattmark itself printed as JSON: the document, or the items of its lists. Empty for any
// other document. Throws InputError if one is damaged.
std::vector<store::StoredPoint> printed_points(const json::value& document, const std::string& file);

}  // namespace wattmark::report
