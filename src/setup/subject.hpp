#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "setup/server_facts.hpp"

namespace wattmark::setup {

// What the user told `init`.
struct Wishes {
  ServerAccess server;
  std::string model, engine, hardware;
  std::optional<std::uint32_t> gpus, isl, osl;
};

// What a first matrix measures. It has a `url` or, unless simulated, a `model_path`.
struct Subject {
  std::string model, engine, hardware;
  std::string url, ca_file, model_path;
  bool url_holds_secret = false;  // `url` is then without it, and the matrix takes the whole from a variable.
  std::vector<std::string> other_models;
  std::optional<std::uint64_t> context_tokens;
  std::optional<std::uint32_t> gpus;
  std::uint32_t isl = 0, osl = 0;
  std::vector<std::uint32_t> concurrency;

  bool is_running() const { return !url.empty(); }
};

// Asks the server or looks at the model, and chooses a load that fits. Throws InputError or Failure.
Subject subject_of(const Wishes& wishes);

}  // namespace wattmark::setup
