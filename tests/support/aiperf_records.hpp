#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text_file.hpp"
#include "records/request.hpp"

namespace wattmark::testing {

// The requests of a profile_export.jsonl in either of AIPerf's formats, timed from a second before its first
// line.
inline std::vector<records::Request> read_aiperf_records(const std::string& path) {
  std::vector<records::Request> requests;
  std::optional<std::int64_t> origin_ns;
  for_each_line(read_text_file(path, mebibyte), [&](std::string_view line, std::size_t number) {
    const json::value record = parse_json(line, {path, number});
    const auto metric = [&](const char* tag) -> const json::value& {
      return record.at("metrics").at(tag).at("value");
    };
    const auto span = [](const json::value& ms) {
      return Duration(std::llround(ms.to_number<double>() * 1e6));
    };
    const bool early = member(record.at("metadata"), "timestamp_ns") != nullptr;
    const auto sent_ns =
        record.at("metadata").at(early ? "timestamp_ns" : "request_start_ns").to_number<std::int64_t>();
    if (!origin_ns) origin_ns = sent_ns - 1'000'000'000;

    records::Request& request = requests.emplace_back();
    request.index = request.conversation = number - 1;
    request.due = request.sent = request.ended = Duration(sent_ns - *origin_ns);
    if (!record.at("error").is_null()) {
      request.outcome = records::Outcome::failed;
      request.cause = "cancelled";
      return;
    }
    request.ended += span(metric(early ? "ttft" : "time_to_first_token"));
    request.chunks.push_back(request.ended);
    for (const auto& gap : metric("inter_chunk_latency").as_array())
      request.chunks.push_back(request.ended += span(gap));
    request.input_tokens = metric("input_sequence_length").to_number<std::uint32_t>();
    request.output_tokens = metric("output_sequence_length").to_number<std::uint32_t>();
  });
  return requests;
}

}  // namespace wattmark::testing
