#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "records/request.hpp"
#include "store/sqlite.hpp"
#include "store/stored_point.hpp"

namespace wattmark::store {

// Appends to the `requests` table, inside the caller's transaction. This is on the load's hot path.
class RequestWriter {
 public:
  explicit RequestWriter(const Connection& connection);

  // `stored` is how many requests the point has already.
  void append(PointId point, std::int64_t stored, std::span<const records::Request> requests);

 private:
  static constexpr std::size_t rows_per_statement = 16;

  Statement many_, one_;
  std::array<std::string, rows_per_statement> gaps_;
};

void read_requests(const Connection& connection, PointId point,
                   const std::function<void(const records::Request&)>& visit);

}  // namespace wattmark::store
