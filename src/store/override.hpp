#pragma once

#include <optional>
#include <span>
#include <string>

#include "records/evaluation.hpp"
#include "store/ledger.hpp"

// What a ledger entry does to one result.
namespace wattmark::store {

bool is_aimed_at(const LedgerEntry& entry, const records::Run& run, const std::string& key);

// Null if the summary has no such figure.
json::value metric_of(const records::Summary& summary, const std::string& path);

// A metric that cannot be set or removed is left as it is. Throws InputError for a name that no override can
// correct.
void override_point(const LedgerEntry& entry, records::Point& point);

// Corrects the evaluation and its key. False if it is purged.
bool replay_on_evaluation(std::span<const LedgerEntry> ledger, records::Evaluation& evaluation,
                          std::string& key);

}  // namespace wattmark::store
