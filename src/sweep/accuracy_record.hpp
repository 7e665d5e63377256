#pragma once

#include <string>

#include "sweep/agenda.hpp"

// An accuracy phase proves that its servers start and generate, and takes no score. A file in its log folder
// says so, and tells --resume that the phase has run.
namespace wattmark::sweep {

// "no gsm8k score was taken: …"
std::string no_score_note(const matrix::Case& resolved);

// Throws Failure.
void write_accuracy_record(const PlannedCase& planned, const std::string& records_folder);
bool has_accuracy_record(const PlannedCase& planned, const std::string& records_folder);

// Marks the accuracy phases that have a record, of the cases that have all their points.
void keep_finished_accuracy(Agenda& agenda);

}  // namespace wattmark::sweep
