// tokenize_driver TOKENIZER: for each line of standard input, a JSON string, prints a line with its ids and
// their decoded text.

#include <fmt/format.h>

#include <iostream>

#include "base/json.hpp"
#include "workload/tokenizer.hpp"

int main(int argc, char** argv) try {
  if (argc != 2)
    throw wattmark::InputError("no tokenizer given", "tokenize_driver TOKENIZER < strings.jsonl");
  const auto tokenizer = wattmark::workload::load_tokenizer(argv[1]);
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    const auto ids = tokenizer->encode(wattmark::parse_json(line, {"stdin"}).as_string());
    std::string text;
    wattmark::append_json_string(text, tokenizer->decode(ids));
    fmt::print("{{\"ids\":[{}],\"text\":{}}}\n", fmt::join(ids, ","), text);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return dynamic_cast<const wattmark::InputError*>(&error) != nullptr ? 2 : 1;
}
