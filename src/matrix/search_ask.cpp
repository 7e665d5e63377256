#include "matrix/search_ask.hpp"

#include "load/plan.hpp"
#include "matrix/block.hpp"

namespace wattmark::matrix {

const char* name_of(SearchAxis axis) {
  return axis == SearchAxis::concurrency ? "concurrency" : "request_rate";
}

std::optional<SearchAsk> read_search(const Block& settings) {
  const Block block = settings.block("search");
  SearchAsk ask;
  if (const auto limits = block.get("slo")) {
    for (const Value& limit : limits->items()) ask.slo.push_back({limit.text(), limit.where()});
  }
  block.read("frontier", ask.frontier);
  const bool asked = !ask.slo.empty() || ask.frontier;
  const Block search = block.only_if(asked, "it needs 'slo' or 'frontier: true'");
  search.choose("over", ask.over, {"concurrency", "request_rate"});
  const auto read_load = [&](const Value& value) {
    return ask.is_open() ? value.number({1e-6, 1e7}) : value.whole_number({1, load::max_concurrency});
  };
  if (const auto start = search.get("start")) ask.start = read_load(*start);
  if (const auto max = search.get("max")) {
    ask.max = read_load(*max);
    if (ask.max < ask.start) throw max->refusal("keep it at or above 'start'");
  }
  search.read("precision", ask.precision, {least_precision, most_precision});
  search.read("max_probes", ask.max_probes, {2, most_probes});
  search.only_if(ask.frontier, "it needs 'frontier: true'")
      .read("frontier_points", ask.frontier_points, {2, most_probes});
  return asked ? std::optional(ask) : std::nullopt;
}

}  // namespace wattmark::matrix
