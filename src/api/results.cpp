#include "api/results.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <utility>

#include "api/refusal.hpp"
#include "store/location.hpp"

namespace wattmark::api {
namespace {

// Keys hold request parameters, so there is no end to them.
constexpr std::size_t most_kept = 64;

// A backup that is moved into place may have the revision of the file that it replaces.
std::uint64_t file_identity(const std::string& location) {
  struct stat file {};
  return stat(location.c_str(), &file) == 0 ? file.st_ino : 0;
}

template <class Record>
const std::vector<Record>& brought_up_to_date(const store::Store* store, store::KeptRows<Record>& kept,
                                              bool& current) {
  if (!current) store != nullptr ? reread(*store, kept) : kept.end_at(0);
  current = true;
  return kept.records;
}

}  // namespace

void Results::refresh() {
  const std::string& location = settings_.store_location;
  // An export shows one state throughout.
  if (!settings_.exported_at || !store_) {
    store_.reset();
    if (store::store_exists(location))
      store_ = std::make_unique<store::Store>(location, store::Access::read_only);
    const std::string now = store_ ? fmt::format("{}-{}", file_identity(location), store_->revision()) : "";
    if (now != std::exchange(revision_, now)) {
      kept_.clear();
      points_current_ = evaluations_current_ = false;
    }
  }
  if (kept_.size() > most_kept) kept_.clear();
}

const std::vector<store::StoredPoint>& Results::points() {
  return brought_up_to_date(store_.get(), points_, points_current_);
}

const std::vector<store::StoredEvaluation>& Results::evaluations() {
  return brought_up_to_date(store_.get(), evaluations_, evaluations_current_);
}

store::StoredPoint Results::point(store::PointId id) const {
  auto found = store_ ? store_->point(id) : std::nullopt;
  if (!found) throw NotFound(fmt::format("there is no point {}", id), "`wattmark report` lists the points");
  return std::move(*found);
}

}  // namespace wattmark::api
