#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "base/json.hpp"
#include "store/store.hpp"

// Sample records, and records as text so that tests can compare them whole.
namespace wattmark::store {

inline std::string text_of(const records::Request& request) {
  // Fails to compile when a field is added, which the store then has to keep too.
  const auto& [index, conversation, agent, turn, warm_up, due, sent, ended, chunks, first_answer, outcome,
               http_status, cause, error, finish_reason, asked_input, asked_output, planned_cached, input,
               output, cached, token_source, send_lag, read_lag, merged, stamp_error, new_connection] =
      request;
  const auto known = [](const auto& value) { return value ? std::to_string(*value) : "-"; };
  std::string text = fmt::format(
      "#{} play {}.{}.{} warm-up {} at {} {} {} answer {} {} {} [{}|{}|{}] asked {} {} {} got {} {} {} {} "
      "lag {} {} {} {} new {} chunks",
      index, conversation, agent, turn, warm_up, due.count(), sent.count(), ended.count(),
      first_answer ? std::to_string(first_answer->count()) : "-", name_of(outcome), known(http_status), cause,
      error, finish_reason, known(asked_input), known(asked_output), planned_cached, known(input),
      known(output), known(cached), name_of(token_source), send_lag.count(), read_lag.count(), merged,
      stamp_error.count(), new_connection);
  for (const Duration chunk : chunks) text += " " + std::to_string(chunk.count());
  return text;
}

inline std::string text_of(const records::Series& series) {
  std::string text = series.name + " " + series.labels;
  for (const auto& [at, value] : series.samples) text += fmt::format(" {}:{}", at.count(), value);
  return text;
}

inline std::string text_of(const records::Point& point) {
  return point.case_name + " " + std::to_string(point.started_at.time_since_epoch().count()) +
         compact_json(json::array{to_json(point.deployment), to_json(point.workload), to_json(point.pressure),
                                  point.plan, to_json(point.summary)});
}

// Everything that the store has of a point, a line for each record.
inline std::vector<std::string> raw_records(const Store& store, PointId point) {
  std::vector<std::string> lines;
  store.for_each_request(point, [&](const records::Request& request) { lines.push_back(text_of(request)); });
  for (const records::Series& series : store.series(point)) lines.push_back(text_of(series));
  return lines;
}

inline records::Point sample_point(std::string name = "case") {
  records::Point point{.case_name = std::move(name),
                       .started_at = WallTime(Duration(1'767'225'600'123'456'789))};
  point.deployment = {.model = "m", .gpus = 8, .settings = {{"--tp", "8"}}};
  point.workload = {.kind = "synthetic", .isl = 128, .osl = 16};
  point.pressure = {.loop = "closed", .concurrency = 4};
  point.plan = {{"seed", 9007199254740991}, {"extra", nullptr}};
  point.summary.verdict.valid = true;
  return point;
}

inline std::vector<records::Request> sample_requests(std::size_t count) {
  std::vector<records::Request> requests(count);
  for (std::size_t i = 0; i < count; ++i)
    requests[i] = {.index = i, .chunks = {Duration(i), Duration(i * 1000)}};
  return requests;
}

inline void store_point(Store& store, const records::Point& point,
                        std::span<const records::Request> requests = {}) {
  store.begin_point(point);
  store.add_requests(requests);
  store.finish_point(point);
}

}  // namespace wattmark::store
