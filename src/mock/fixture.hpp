#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "mock/order.hpp"

namespace wattmark::mock {

// A canned reply, from one of Atomesh's fixture files.
struct Fixture {
  std::string model;
  Endpoint endpoint = Endpoint::chat;
  std::optional<std::string> first_text;  // Empty matches any request.
  bool stream = false;
  int status = 200;
  std::vector<std::string> pieces;  // JSON: each event of a stream, or the one body.
  Duration ttft{}, chunk_interval{};
};

// Empty if the fixture is for gRPC. Throws InputError.
std::optional<Fixture> read_fixture(const std::string& path);

// The first that matches. Throws Refusal.
const Fixture& matching_fixture(std::span<const Fixture> fixtures, const Order& order);

}  // namespace wattmark::mock
