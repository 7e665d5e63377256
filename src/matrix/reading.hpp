#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/error.hpp"
#include "base/yaml.hpp"
#include "matrix/host.hpp"
#include "matrix/secrets.hpp"

namespace wattmark::matrix {

// One pass over a matrix file. It notes every key that is asked for, so the code that reads a key is all that
// declares it, and whatever is left over is the user's mistake.
class Reading {
 public:
  Reading(std::string file, const Host& host) : file_(std::move(file)), host_(host) {}

  const Host& host() const { return host_; }
  Secrets& secrets() { return secrets_; }
  Location at(std::size_t line) const { return {file_, line}; }

  // `block` names the map in messages. With `why_not`, the key is known but does not apply, and is not found.
  const yaml::Entry* look_up(const yaml::Node& map, std::string_view key, const std::string& block,
                             const std::string& why_not);

  // Replaces each ${NAME}, once, from `placeholders` or else the environment.
  std::string expand(std::string_view text, std::size_t line, const Variables& placeholders);

  // For a fault that a misspelt key would explain, such as a missing one. The misspelling is reported first.
  void defer(const InputError& error);
  // Throws for an unknown key, else a deferred fault, else a key that applied to no case.
  void finish() const;

 private:
  struct KeyUse {
    const yaml::Entry* entry = nullptr;  // Null if the file does not have it.
    bool known = false, read = false;
    std::string why_not;
  };
  struct Keys {
    std::string block;
    std::map<std::string, KeyUse, std::less<>> uses;
  };

  std::string variable(std::string_view name, std::size_t line);
  void spend(std::size_t bytes, std::size_t line);
  InputError unknown_key(const yaml::Entry& entry, const Keys& keys) const;

  std::string file_;
  const Host& host_;
  Secrets secrets_;
  std::unordered_map<const yaml::Node*, Keys> keys_;
  std::map<std::string, std::string, std::less<>> block_of_;
  std::optional<InputError> deferred_;
  std::size_t spent_bytes_ = 0;
};

}  // namespace wattmark::matrix
