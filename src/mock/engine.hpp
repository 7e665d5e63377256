#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"
#include "mock/mock.hpp"
#include "mock/wording.hpp"
#include "net/server.hpp"

namespace wattmark::mock {

// What all connections share.
struct Engine {
  Options options;
  std::string model_json;
  std::uint64_t connections = 0, requests = 0, running = 0, peak_running = 0;
  std::uint64_t prompt_tokens = 0, generated_tokens = 0, chunks = 0;
  std::optional<WallTime> first_request_at;
};

// Tells wattmark that figures measured against this server are simulated.
net::Headers reply_headers(std::string content_type);

// Plays one order at a time on a connection. Due times count from the request's arrival, so lateness never
// adds up.
class Generation {
 public:
  Generation(Engine& engine, net::Loop& loop, net::Reply& reply);
  ~Generation();

  void start(const Order& order, Instant arrived);

 private:
  Duration gap() const;
  void emit();
  void emit_whole();
  void emit_tokens();
  void stop_running();

  Engine& engine_;
  net::Reply& reply_;
  net::Timer timer_;
  Wording wording_;
  Instant due_;
  std::uint32_t next_token_ = 0, tokens_ = 0;
  bool streaming_ = false, running_ = false;
};

}  // namespace wattmark::mock
