#pragma once

#include <memory>

#include "mock/engine.hpp"
#include "net/server.hpp"

namespace wattmark::mock {

// What answers one connection to a worker's own port, and one to a prefill worker's bootstrap port.
std::unique_ptr<net::Responder> make_worker_routes(Engine& engine, net::Reply& reply);
std::unique_ptr<net::Responder> make_bootstrap_routes(Engine& engine, net::Reply& reply);

}  // namespace wattmark::mock
