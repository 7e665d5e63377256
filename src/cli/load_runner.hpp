#pragma once

#include <string>
#include <vector>

#include "load/run.hpp"
#include "report/live_view.hpp"
#include "store/store.hpp"

namespace wattmark::cli {

// The points of one command, which are stored as one run.
class Sitting {
 public:
  // Opens the store, so that a bad one shows before anything is sent.
  Sitting(const std::string& db, load::Subject subject);

  // Runs the plan with the live view on stderr, until it ends or is interrupted. `sink` must lead to store().
  store::StoredPoint run(const load::Plan& plan, records::Sink& sink, std::string_view heading = {});

  store::Store& store() { return store_; }
  report::LiveView& view() { return view_; }

 private:
  store::Store store_;
  load::Subject subject_;
  report::LiveView view_;
};

// Runs the plan this many times, each with prompts of its own and an equal part of any cap on tokens. A run
// whose server is gone, or that is interrupted, is the last.
std::vector<store::StoredPoint> repeat_and_store(load::Plan plan, load::Subject subject,
                                                 const std::string& db, std::uint32_t repeats);

// What `load`, `profile` and `bench serve` share: runs the plan with the live view on stderr, until it ends
// or is interrupted, and stores it in `db` as a run of its own. Each sink in `also` receives all that the
// store does.
store::StoredPoint run_and_store(const load::Plan& plan, load::Subject subject, const std::string& db,
                                 std::vector<records::Sink*> also = {});

// So that a path which cannot take the results shows before the run, not after it. They create nothing.
void require_writable_folder(const std::string& folder);
void require_writable_file(const std::string& path);

}  // namespace wattmark::cli
