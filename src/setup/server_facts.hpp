#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wattmark::setup {

struct ServerAccess {
  std::string url, api_key, ca_file;
};

// What a running server says of itself. What is empty is unknown.
struct ServerFacts {
  std::vector<std::string> models;
  std::string model;                            // The one asked for, else the first.
  std::string engine;                           // As a matrix's `backend`.
  std::optional<std::uint64_t> context_tokens;  // Of one request to that model.
  std::optional<std::uint64_t> slots;           // Requests that it serves at once.
};

// Sends only GET requests. Throws Failure if the server gives no answer or refuses the key, and InputError if
// it lists models and `model` is none of them, or lists none and `model` is empty.
ServerFacts ask_server(const ServerAccess& access, const std::string& model);

}  // namespace wattmark::setup
