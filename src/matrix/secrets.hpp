#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace wattmark::matrix {

constexpr std::string_view hidden_mark = "***";

// Whether a variable, flag or field of this name holds a key, token or password. It is wider than
// names_a_secret(), as a server's `DB_PASS` is a secret where a label such as `pass=2` is none.
bool is_secret_name(std::string_view name);

// The keys and tokens met in a matrix, so that they can be kept out of whatever is printed or stored.
class Secrets {
 public:
  void add(std::string_view value);
  bool empty() const { return values_.empty(); }
  // These learn and hide the secrets that their place gives away: after `--api-key`, in `HF_TOKEN=…`, in JSON
  // or in a URL's `user:password@`. The text, or an argument, may be a whole shell script.
  std::string take_from(std::string_view text);
  std::vector<std::string> take_from_arguments(std::vector<std::string> words);

  std::string hide(std::string_view text) const;
  void hide_in(json::value& document) const;
  // Overwrites them in a file that a server wrote, if it can.
  void hide_in_file(const std::string& path) const;

 private:
  std::set<std::string, std::greater<>> values_;  // One that starts with another comes before it.
};

}  // namespace wattmark::matrix
