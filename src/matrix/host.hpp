#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace wattmark::matrix {

using Variables = std::map<std::string, std::string, std::less<>>;

// All that resolving a matrix takes from the machine.
struct Host {
  Variables environment;
  std::string wattmark_program = "wattmark";
  std::string llama_program = "llama-server";

  // Trimmed; empty if it is not set.
  std::string variable(std::string_view name) const;
};

// llama-server is the one in WATTMARK_LLAMA_SERVER, on PATH, or where scripts/demo installs it.
Host this_host();

// The CI run that wattmark is part of. What is empty is unknown.
struct Origin {
  std::string commit, run_url;
};

// From the variables of GitHub Actions, GitLab, Buildkite or Jenkins.
Origin origin_of(const Host& host);

}  // namespace wattmark::matrix
