#pragma once

#include <span>
#include <string>

#include "report/table.hpp"
#include "store/catalog.hpp"

// Accuracy results, for people and for programs.
namespace wattmark::report {

// A short name that two results share just when their task and protocol are equal. Empty if that is unknown.
std::string protocol_id(const records::Evaluation& evaluation);

// "0.9400", or "--".
std::string four_places(std::optional<double> score);

json::object evaluation_json(const store::StoredEvaluation& evaluation);
std::string evaluation_text(const store::StoredEvaluation& evaluation);
// One section for each protocol, as only those scores compare.
Table evaluations_table(std::span<const store::StoredEvaluation> evaluations);

bool is_right(const records::EvaluationItem& item);
json::object item_json(const records::EvaluationItem& item);
Table items_table(std::span<const records::EvaluationItem> items);
std::string item_text(const records::EvaluationItem& item);

}  // namespace wattmark::report
