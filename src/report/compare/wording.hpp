#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/intervals.hpp"
#include "report/measures.hpp"
#include "report/table.hpp"

// What comparisons and histories print alike.
namespace wattmark::report {

std::string measure_text(const Measure& measure, double value);
// "-5.1%", or of a share "-0.0200".
std::string amount_text(const Measure& measure, std::optional<double> amount);
std::string interval_text(const Measure& measure, const Interval& interval);
std::string short_commit(std::string_view commit);
std::string copies_note(std::size_t copies);

// Markdown for a comment on a pull request. Where it would be too long, its last line says so.
class Comment {
 public:
  // Its users' text must have been through markdown_text(). A block is kept whole, unless it is a table or
  // list.
  void add(const std::string& block, bool divisible = true);
  std::string text() const;

 private:
  std::string text_;
  bool cut_ = false;
};

}  // namespace wattmark::report
