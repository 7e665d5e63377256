#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "records/sink.hpp"
#include "store/stored_point.hpp"

namespace wattmark::store {

constexpr const char* default_location = "wattmark.db";

enum class Access { read_only, write };

// Results in one SQLite file. Many processes may use the file at once; one thread at a time may use a Store.
class Store final : public records::Sink {
 public:
  // Writing creates the file and its folder and applies migrations; reading does neither. Throws InputError,
  // and leaves the file as it was, if it is missing (when reading), foreign, damaged or from a newer release.
  Store(const std::string& location, Access access);
  ~Store() override;

  // Beginning a point abandons one that is still open. A call that throws has changed nothing.
  void begin_point(const records::Point& point) override;
  void add_requests(std::span<const records::Request> requests) override;
  void add_series(std::span<const records::Series> series) override;
  void finish_point(const records::Point& point) override;

  // The point that this Store began last.
  PointId last_point_id() const;

  // Finished points, valid or not, by id. Each call sees what other processes have stored since.
  std::vector<StoredPoint> points() const;
  // Empty unless there is such a point and it is finished.
  std::optional<StoredPoint> point(PointId id) const;
  // In the order they were added, warm-up included. Memory does not grow with their number.
  void for_each_request(PointId point, const std::function<void(const records::Request&)>& visit) const;
  std::vector<records::Series> series(PointId point) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wattmark::store
