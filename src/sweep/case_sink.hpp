#pragma once

#include "launch/launcher.hpp"
#include "matrix/secrets.hpp"
#include "records/sink.hpp"

namespace wattmark::sweep {

// Adds what a case knows and a load run does not: its secrets, to hide, and the end of its server, to give as
// the reason why a point is invalid.
class CaseSink final : public records::Sink {
 public:
  // `server` is null if it is not ours.
  CaseSink(records::Sink& store, const matrix::Secrets& secrets, const launch::Server* server)
      : store_(store), secrets_(secrets), server_(server) {}

  void begin_point(const records::Point& point) override { store_.begin_point(without_secrets(point)); }
  void add_requests(std::span<const records::Request> requests) override;
  void add_series(std::span<const records::Series> series) override;
  void finish_point(const records::Point& point) override;

 private:
  records::Point without_secrets(records::Point point) const;

  records::Sink& store_;
  const matrix::Secrets& secrets_;
  const launch::Server* server_;
};

}  // namespace wattmark::sweep
