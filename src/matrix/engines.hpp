#pragma once

#include <span>
#include <string>

#include "matrix/pool.hpp"

// The arguments of the servers that wattmark knows how to start, after the program's name.
namespace wattmark::matrix {

struct Worker {
  const Block& args;  // `server.common_args` under the role's own block.
  const Serving& serving;
  const Case& resolved;
  std::span<const std::string> extra_args;
  Pool& pool;  // Gains what the engine needs in its environment, and what is known of its parallelism.
};

// Slots and context are sized for the case's points unless set.
Words llama_flags(const Worker& worker);
Words mock_flags(const Worker& worker);
Words atom_flags(const Worker& worker);
Words vllm_flags(const Worker& worker);
Words sglang_flags(const Worker& worker);

// Takes out whatever makes an engine accept draft tokens unchecked, which would spoil its answers.
void drop_faked_acceptance(Invocation& invocation);

class FlagList {
 public:
  FlagList(Words first, std::span<const std::string> extra_args)
      : words_(std::move(first)), extra_args_(extra_args) {}

  // Each leaves out a flag that the user's own arguments have in any spelling.
  void add(std::initializer_list<std::string_view> spellings, const Words& values = {});
  void add_text(std::initializer_list<std::string_view> spellings, const std::string& value_or_empty);
  void add_number(std::initializer_list<std::string_view> spellings, std::optional<double> value);
  Words take() { return std::move(words_); }

 private:
  Words words_;
  std::span<const std::string> extra_args_;
};

}  // namespace wattmark::matrix
