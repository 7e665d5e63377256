#pragma once

#include <optional>
#include <string_view>

#include "mock/engine.hpp"
#include "net/http.hpp"

namespace wattmark::mock {

// What a worker says of itself at this path, if anything.
std::optional<net::HttpResponse> status_reply(const Engine& engine, std::string_view path);

// The bootstrap port's /query: each rank's engine id.
net::HttpResponse query_reply(const Engine& engine);

}  // namespace wattmark::mock
