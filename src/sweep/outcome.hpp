#pragma once

#include <span>
#include <string>

#include "store/store.hpp"
#include "sweep/sweep.hpp"

namespace wattmark::sweep {

bool all_done(std::span<const CaseResult> results);

// The report of these cases' points alone. Its JSON is that of `report`, and also has
// cases[]{name,model,suite,status,error,log,slurm_job,accuracy{task,score,note},point_ids[],searches[]}.
std::string result_text(std::span<const CaseResult> results, const store::Store& store, bool as_json);

// Throws Failure.
void append_job_summary(std::span<const CaseResult> results, const store::Store& store,
                        const std::string& path);

// For stderr: each case that is not done, and what to run next.
std::string closing_text(std::span<const CaseResult> results, const std::string& db);

}  // namespace wattmark::sweep
