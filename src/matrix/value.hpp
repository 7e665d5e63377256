#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "matrix/reading.hpp"

namespace wattmark::matrix {

struct Limits {
  double min = 0, max = 1e9;
};

// The value of one key. Each conversion expands variables, and throws InputError if the value does not fit.
class Value {
 public:
  Value(Reading& reading, std::string key, const yaml::Node& node, std::size_t line)
      : reading_(&reading), key_(std::move(key)), node_(&node), line_(line) {}

  const std::string& key() const { return key_; }
  const yaml::Node& node() const { return *node_; }
  std::size_t line() const { return line_; }
  Location where() const { return reading_->at(line_); }

  std::string text(const Variables& placeholders = {}) const;
  // Starts from the matrix's folder if the file is there, else from the current one. "~/" is the home folder.
  std::string path() const;
  double number(Limits limits) const;
  double whole_number(Limits limits) const;
  bool boolean() const;
  // The place of the value in `words`.
  std::size_t choice(const std::vector<std::string>& words) const;
  // A single value is a list of one.
  std::vector<Value> items() const;
  json::value as_json() const;
  // With every scalar as its text, and no variable expanded: for telling values apart.
  json::value as_written() const;

  // "'KEY' cannot be 'VALUE'".
  InputError refusal(std::string remedy) const;

 private:
  Reading* reading_;
  std::string key_;
  const yaml::Node* node_;
  std::size_t line_;
};

}  // namespace wattmark::matrix
