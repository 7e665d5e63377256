#pragma once

#include "mesh/exchange.hpp"
#include "mesh/survey.hpp"

namespace wattmark::mesh {

// Serves one client's connection.
class Routes final : public net::Responder {
 public:
  Routes(Lane& lane, net::Reply& reply);
  ~Routes() override;

  void on_request(const net::HttpRequest& request, Instant arrived) override;
  void on_drained() override { exchange_.on_drained(); }

 private:
  Lane& lane_;
  net::Reply& reply_;
  Exchange exchange_;
  std::unique_ptr<Survey> survey_;
};

}  // namespace wattmark::mesh
