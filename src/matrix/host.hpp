#pragma once

#include <functional>
#include <map>
#include <string>

namespace wattmark::matrix {

using Variables = std::map<std::string, std::string, std::less<>>;

// All that resolving a matrix takes from the machine.
struct Host {
  Variables environment;
  std::string wattmark_program = "wattmark";
  std::string llama_program = "llama-server";
};

// llama-server is the one in WATTMARK_LLAMA_SERVER, on PATH, or where scripts/demo installs it.
Host this_host();

}  // namespace wattmark::matrix
