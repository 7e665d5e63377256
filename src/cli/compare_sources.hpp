#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/temporary_folder.hpp"
#include "report/compare/result_set.hpp"

namespace wattmark::cli {

// Opens what the words of `compare` refer to. Files that `ingest` reads go into a store that lasts no longer
// than this does; the user's own stores are only read.
class CompareSources {
 public:
  struct Named {
    const report::ResultSet& set;
    std::string terms;  // That choose among its results.
    std::string shown;  // The word, less any password.
  };

  CompareSources(std::string db, report::Filter filter) : db_(std::move(db)), filter_(std::move(filter)) {}

  // "PATH", "PATH,PATH", "PATH@TERMS" or a store's URL. Anything else is terms for the store of --db.
  Named open(const std::string& word);

 private:
  std::unique_ptr<report::ResultSet> read_store(const std::string& location) const;
  std::unique_ptr<report::ResultSet> read_paths(const std::vector<std::string>& paths);

  std::string db_;
  report::Filter filter_;
  TemporaryFolder scratch_;
  std::map<std::string, std::unique_ptr<report::ResultSet>> sets_;
};

}  // namespace wattmark::cli
