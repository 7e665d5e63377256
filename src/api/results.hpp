#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "power/estimate.hpp"
#include "records/hardware.hpp"
#include "store/kept_rows.hpp"
#include "store/store.hpp"

namespace wattmark::api {

struct Settings {
  std::string store_location = store::default_location;
  std::string version;
  records::Catalog catalog = records::built_in_catalog();
  power::Options model;
  std::optional<WallTime> exported_at;  // Set while a static copy is written.
};

// The store as routes read it. What they work out from it is kept until it changes.
class Results {
 public:
  explicit Results(Settings settings) : settings_(std::move(settings)) {}

  // Opens the store anew, since it may have appeared or been replaced. Call it before each request.
  void refresh();

  const Settings& settings() const { return settings_; }
  // Null while there is none.
  const store::Store* store() const { return store_.get(); }
  // Changes whenever any answer may have.
  const std::string& revision() const { return revision_; }

  // Of each run's highest attempt, by id.
  const std::vector<store::StoredPoint>& points();
  const std::vector<store::StoredEvaluation>& evaluations();
  // Of any attempt. Throws NotFound.
  store::StoredPoint point(store::PointId id) const;

  // What `make` gives, made once for each key. It lasts until the next refresh at least, and may refer to
  // points(). Start a key with the name of its type.
  template <class Make>
  const auto& kept(const std::string& key, const Make& make) {
    using Value = decltype(make());
    auto found = kept_.find(key);
    if (found == kept_.end()) found = kept_.emplace(key, std::shared_ptr<Value>(new Value(make()))).first;
    return *static_cast<const Value*>(found->second.get());
  }

 private:
  Settings settings_;
  std::unique_ptr<store::Store> store_;
  std::string revision_;
  store::KeptRows<store::StoredPoint> points_;
  store::KeptRows<store::StoredEvaluation> evaluations_;
  bool points_current_ = false, evaluations_current_ = false;
  std::map<std::string, std::shared_ptr<void>> kept_;
};

}  // namespace wattmark::api
