#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace wattmark::matrix {

class Block;

enum class SearchAxis { concurrency, request_rate };
const char* name_of(SearchAxis axis);

constexpr double least_precision = 0.001, most_precision = 0.5;
constexpr std::uint32_t most_probes = 1000;

// What a search is asked for, by a case's `search` block or by flags.
struct SearchAsk {
  struct Limit {
    std::string text;
    Location where;
  };

  std::vector<Limit> slo;  // As written.
  SearchAxis over = SearchAxis::concurrency;
  std::optional<double> start, max;
  double precision = 0.05;
  std::uint32_t max_probes = 40;
  bool frontier = false;
  std::uint32_t frontier_points = 10;

  bool is_open() const { return over == SearchAxis::request_rate; }
};

// Empty unless the block has a limit or asks for the frontier.
std::optional<SearchAsk> read_search(const Block& settings);

}  // namespace wattmark::matrix
