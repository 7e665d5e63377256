#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "ingest/readers/figures.hpp"
#include "ingest/readers/names.hpp"
#include "ingest/readers/readers.hpp"
#include "load/tally.hpp"

namespace wattmark::ingest {
namespace {

// Early files nest their metrics.
const json::value& aiperf_metrics_of(const json::value& summary) {
  const json::value* early = member(summary, "records");
  return early != nullptr && early->is_object() ? *early : summary;
}

double ms_per_unit(const std::string& unit) {
  static const std::map<std::string, double> units{{"ns", 1e-6},     {"us", 1e-3}, {"µs", 1e-3},
                                                   {"ms", 1},        {"s", 1e3},   {"sec", 1e3},
                                                   {"seconds", 1e3}, {"min", 6e4}};
  const auto found = units.find(lowered(unit));
  if (found == units.end()) throw LeftOut(LeftOut::skipped, "unknown_unit");
  return found->second;
}

const json::value* record_metric(const json::value& record, std::initializer_list<std::string_view> tags) {
  for (const std::string_view tag : tags) {
    if (const json::value* metric = nested(record, {"metrics", tag})) return metric;
  }
  return nullptr;
}

Duration span_of(const json::value& metric, const json::value* value) {
  const auto ms = times(number_of(value), ms_per_unit(text_of(member(metric, "unit"))));
  if (!ms || *ms < 0 || *ms > 1e9) throw LeftOut(LeftOut::skipped, "invalid_time");
  return Duration(std::llround(*ms * 1e6));
}

std::optional<Duration> record_span(const json::value& record, std::initializer_list<std::string_view> tags) {
  const json::value* metric = record_metric(record, tags);
  return metric == nullptr ? std::nullopt : std::optional(span_of(*metric, member(*metric, "value")));
}

// Nanoseconds since 1970 do not fit a double.
std::optional<Duration> record_time(const json::value& record, std::string_view key) {
  const json::value* value = nested(record, {"metadata", key});
  const auto rough = number_of(value);
  if (!rough || *rough < 0 || *rough > 4e18) return std::nullopt;
  return Duration(parse_integer(text_of(value)).value_or(std::llround(*rough)));
}

std::optional<std::uint32_t> record_count(const json::value* value) {
  const auto count = number_of(value);
  return count >= 0.0 && count <= 1e9 ? std::optional(static_cast<std::uint32_t>(*count)) : std::nullopt;
}

std::string failure_cause(const json::value& error) {
  const std::string code = text_of(member(error, "code"));
  return code == "499" ? "cancelled" : code.empty() ? "error" : "http_" + code;
}

void read_reply(const json::value& record, records::Request& request) {
  const auto tokens = [&](std::string_view tag) {
    return record_count(nested(record, {"metrics", tag, "value"}));
  };
  request.input_tokens = tokens("input_sequence_length");
  request.output_tokens = tokens("output_sequence_length");
  request.cached_tokens = tokens("usage_prompt_cache_read_tokens");
  request.token_source = records::TokenSource::tokenizer;
  const auto latency = record_span(record, {"request_latency"});
  if (!latency || !request.output_tokens) throw LeftOut(LeftOut::skipped, "incomplete_record");
  request.ended = request.sent + *latency;
  request.chunks = {request.sent + record_span(record, {"time_to_first_token", "ttft"}).value_or(*latency)};
  if (const auto answer = record_span(record, {"time_to_first_output_token"}))
    request.first_answer = request.sent + *answer;

  const json::value* gaps = record_metric(record, {"inter_chunk_latency"});
  const json::value* values = gaps == nullptr ? nullptr : member(*gaps, "value");
  if (values != nullptr && values->is_array()) {
    for (const json::value& gap : values->get_array()) {
      request.chunks.push_back(request.chunks.back() + span_of(*gaps, &gap));
      if (request.chunks.back() > request.ended + std::chrono::seconds(1))
        throw LeftOut(LeftOut::skipped, "invalid_time");
    }
  } else if (request.ended > request.chunks.back()) {
    request.chunks.push_back(request.ended);
  }
  request.ended = std::max(request.ended, request.chunks.back());
}

// Its times count from 1970.
records::Request read_record(const json::value& record, std::map<std::string, std::uint64_t>& conversations) {
  auto sent = record_time(record, "request_start_ns");
  if (!sent) sent = record_time(record, "timestamp_ns");
  if (!sent) throw LeftOut(LeftOut::skipped, "incomplete_record");
  const auto fact = [&](std::string_view key) { return text_of(nested(record, {"metadata", key})); };

  records::Request request;
  request.sent = *sent;
  request.due = std::min(record_time(record, "credit_issued_ns").value_or(*sent), *sent);
  request.warm_up = fact("benchmark_phase") == "warmup" || fact("credit_phase") == "warmup";
  request.turn = record_count(nested(record, {"metadata", "turn_index"})).value_or(0);
  const std::string play = fact("x_correlation_id");
  request.conversation =
      conversations
          .emplace(play.empty() ? fmt::format("#{}", conversations.size()) : play, conversations.size())
          .first->second;
  const json::value* error = member(record, "error");
  if (error == nullptr) {
    read_reply(record, request);
    return request;
  }
  request.outcome = records::Outcome::failed;
  request.ended = std::max(*sent, record_time(record, "request_end_ns").value_or(*sent));
  request.cause = failure_cause(*error);
  request.error = printable(text_of(member(*error, "message")));
  return request;
}

records::Summary summary_of_records(const std::vector<records::Request>& requests) {
  load::Tally tally(load::Plan(), false);
  bool streamed = false;
  for (const records::Request& request : requests) {
    if (request.warm_up) continue;
    tally.add(request);
    streamed = streamed || request.chunks.size() > 1;
  }
  records::Summary summary = tally.finish(streamed);
  summary.client = {};
  summary.token_source.clear();
  return summary;
}

void read_aiperf_figures(Row& row, records::Summary& summary) {
  const auto spread = [&](std::initializer_list<const char*> tags, bool time,
                          std::optional<Distribution>& into) {
    for (const std::string tag : tags) {
      if (!row.has(tag + ".avg")) continue;
      into = read_distribution(
          row, time ? ms_per_unit(row.text({tag + ".unit"})) : 1,
          [&](std::string_view name) { return fmt::format("{}.{}", tag, name == "mean" ? "avg" : name); });
      if (const auto count = row.total(tag + ".count"); into) into->count = count;
    }
  };
  spread({"ttft", "time_to_first_token"}, true, summary.ttft_ms);
  spread({"ttst", "time_to_second_token"}, true, summary.second_token_ms);
  spread({"time_to_first_output_token"}, true, summary.first_answer_ms);
  spread({"inter_token_latency"}, true, summary.tpot_ms);
  spread({"inter_chunk_latency"}, true, summary.itl_ms);
  spread({"request_latency"}, true, summary.e2e_ms);
  spread({"effective_latency"}, true, summary.e2e_from_due_ms);
  spread({"input_sequence_length"}, false, summary.input_length);
  spread({"output_sequence_length"}, false, summary.output_length);

  summary.input_tokens = row.total("total_isl.avg");
  summary.output_tokens = row.total("total_osl.avg");
  if (const auto duration = row.figure("benchmark_duration.avg"))
    summary.duration_s = *duration * ms_per_unit(row.text({"benchmark_duration.unit"})) / 1000;
  summary.requests_per_s = row.figure("request_throughput.avg");
  summary.goodput_requests_per_s = row.figure("goodput.avg");
  summary.output_tokens_per_s = row.figure("output_token_throughput.avg");
  summary.total_tokens_per_s = row.figure("total_token_throughput.avg");
  if (!summary.total_tokens_per_s && summary.input_tokens && summary.duration_s > 0.0)
    summary.input_tokens_per_s = static_cast<double>(*summary.input_tokens) / *summary.duration_s;
  set_pace_from_tpot(summary);
}

void read_aiperf_failures(const json::value& document, records::Summary& summary) {
  const json::value* groups = member(document, "error_summary");
  if (groups == nullptr || !groups->is_array()) return;
  for (const json::value& group : groups->get_array()) {
    const json::value* details = member(group, "error_details");
    if (details == nullptr) continue;
    records::FailureGroup& failures = summary.failures[failure_cause(*details)];
    failures.count += record_count(member(group, "count")).value_or(0);
    failures.example = printable(text_of(member(*details, "message")));
  }
}

// `input_config` has one layout up to 2025, and another with lists of models, datasets and phases.
std::string read_aiperf_config(const json::value& document, records::Point& point) {
  const json::value* config = member(document, "input_config");
  if (config == nullptr) return {};
  using Path = std::initializer_list<std::string_view>;
  const auto either = [&](Path early, Path later) {
    const json::value* value = nested(*config, early);
    return value != nullptr ? value : nested(*config, later);
  };
  const auto positive = [](const json::value* value) {
    const auto count = record_count(value);
    return count > 0U ? count : std::nullopt;
  };
  point.workload.isl =
      positive(either({"input", "prompt", "input_tokens", "mean"}, {"datasets", "prompts", "isl", "mean"}));
  point.workload.osl =
      positive(either({"input", "prompt", "output_tokens", "mean"}, {"datasets", "prompts", "osl", "mean"}));
  if (const std::string file = text_of(either({"input", "file"}, {"datasets", "path"})); !file.empty())
    point.workload = {.kind = "prompts", .source = file.substr(file.rfind('/') + 1)};

  const json::value* load = member(*config, "loadgen");
  if (const json::value* phases = member(*config, "phases"); phases != nullptr && phases->is_array()) {
    for (const json::value& phase : phases->get_array()) {
      if (text_of(member(phase, "name")) != "warmup" && text_of(member(phase, "kind")) != "warmup")
        load = &phase;
    }
  }
  if (load != nullptr) {
    point.pressure.concurrency = positive(member(*load, "concurrency"));
    const json::value* rate = member(*load, "request_rate");
    point.pressure.requests_per_s = number_of(rate != nullptr ? rate : member(*load, "rate"));
    if (point.pressure.requests_per_s) point.pressure.loop = "open";
    if (text_of(member(*load, "type")) == "fixed_schedule") point.pressure.loop = "schedule";
  }
  return text_of(either({"endpoint", "model_names"}, {"models", "items", "name"}));
}

// Returns the window in Unix seconds, where the summary gives it exactly.
telemetry::Benchmark read_aiperf_summary(const json::value& document, records::Point& point) {
  Row row(aiperf_metrics_of(document));
  records::Summary& summary = point.summary;
  // AIPerf leaves out a count that is 0.
  set_request_counts(summary, row.total("request_count.avg").value_or(0),
                     row.total("error_request_count.avg").value_or(0));
  read_aiperf_figures(row, summary);
  read_aiperf_failures(document, summary);
  if (const json::value* cancelled = member(document, "was_cancelled");
      cancelled != nullptr && *cancelled == true)
    summary.verdict = {.valid = false, .reasons = {"interrupted: the run was cancelled before its end"}};

  const telemetry::Benchmark window{.start_unix = times(row.figure("min_request_timestamp.avg"), 1e-9),
                                    .end_unix = times(row.figure("max_response_timestamp.avg"), 1e-9)};
  for (const auto& [key, value] : row.other_numbers()) {
    const std::string tag = key.substr(0, key.find('.'));
    if (row.has(tag + ".unit") && !key.ends_with(".count")) summary.other_metrics[key] = value;
  }
  return window;
}

void read_aiperf_point(const json::value& document, AiperfRecords& played, Reading& reading) {
  records::Point point = blank_point("aiperf", reading.run);
  records::Summary& summary = point.summary;
  const records::Summary tallied = summary_of_records(played.requests);
  telemetry::Benchmark window;
  if (document.is_null()) {
    const records::Summary blank = std::exchange(summary, tallied);
    summary.verdict = blank.verdict;
    summary.unrecorded = blank.unrecorded;
    if (played.requests.empty()) throw LeftOut(LeftOut::skipped, "no_readable_record");
    set_request_counts(summary, tallied.requests.completed, tallied.requests.failed);
    if (played.unreadable > 0)
      summary.verdict.warnings.push_back(fmt::format(
          "partial_records: the figures lack {} requests whose records cannot be read", played.unreadable));
  } else {
    window = read_aiperf_summary(document, point);
  }
  if (!summary.output_tokens_per_s) throw LeftOut(LeftOut::skipped, "no_throughput");
  complete_rates(summary);

  const bool all_records = tallied.requests.completed == summary.requests.completed;
  if (all_records) {
    summary.time_weighted = tallied.time_weighted;
    summary.steady_state = tallied.steady_state;
  } else if (!played.requests.empty()) {
    const std::string fact =
        fmt::format("the records hold {} of the {} completed requests; the figures are the summary's",
                    tallied.requests.completed, summary.requests.completed);
    summary.verdict.warnings.push_back("partial_records: " + fact);
    reading.warnings.push_back(fact);
  }
  if (!window.start_unix && all_records && summary.duration_s) {
    const auto first = std::ranges::find(played.requests, false, &records::Request::warm_up);
    window.start_unix = to_seconds(played.origin.time_since_epoch() + first->sent);
    window.end_unix = *window.start_unix + *summary.duration_s;
  }

  describe_raw(point, read_aiperf_config(document, point), reading);
  read_provenance(document, point);
  const auto fixed = [](const std::optional<Distribution>& lengths) -> std::optional<std::uint32_t> {
    if (!lengths || !lengths->min || lengths->min != lengths->max || *lengths->min > 1e9) return std::nullopt;
    return static_cast<std::uint32_t>(*lengths->min);
  };
  if (point.workload.kind == "synthetic" && !point.workload.isl)
    point.workload.isl = fixed(summary.input_length);
  if (point.workload.kind == "synthetic" && !point.workload.osl)
    point.workload.osl = fixed(summary.output_length);

  point.run.date = played.requests.empty() ? time_of_unix(window.start_unix) : std::optional(played.origin);
  if (!point.run.date) point.run.date = parse_timestamp(text_of(member(document, "start_time")));
  point.started_at = point.run.date.value_or(WallTime());
  window.duration_s = summary.duration_s;
  window.completed = static_cast<double>(summary.requests.completed);
  window.input_tokens = summary.input_tokens;
  window.output_tokens = summary.output_tokens;
  reading.points.push_back(
      {.point = std::move(point), .requests = std::move(played.requests), .benchmark = window});
}

bool is_aiperf_header(const csv::Cells& cells) {
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(cells, [&](std::string_view cell) { return equal_ignoring_case(cell, name); });
  };
  return has("metric") && (has("avg") || has("value"));
}

bool is_statistic(const std::string& column) {
  return column == "avg" || column == "min" || column == "max" || column == "std" ||
         (column.starts_with('p') && parse_double(column.substr(1)));
}

// "Total Input Sequence Length (tokens)" as its tag and its unit.
std::pair<std::string, std::string> tag_of_label(std::string_view label) {
  static const std::map<std::string, std::string> short_tags{
      {"total_input_sequence_length", "total_isl"},
      {"total_output_sequence_length", "total_osl"},
      {"minimum_request_timestamp", "min_request_timestamp"},
      {"maximum_response_timestamp", "max_response_timestamp"}};
  const std::size_t open = label.ends_with(')') ? label.rfind('(') : std::string_view::npos;
  std::string tag = lowered(trimmed(label.substr(0, open)));
  std::ranges::replace(tag, ' ', '_');
  const auto known = short_tags.find(tag);
  return {known == short_tags.end() ? tag : known->second,
          open == std::string_view::npos ? "" : std::string(label.substr(open + 1, label.size() - open - 2))};
}

}  // namespace

bool is_aiperf_summary(const json::value& document) {
  const json::value& metrics = aiperf_metrics_of(document);
  return document.is_object() && (nested(metrics, {"request_count", "unit"}) != nullptr ||
                                  nested(metrics, {"error_request_count", "unit"}) != nullptr);
}

bool is_aiperf_record(const json::value& line) {
  return line.is_object() && member(line, "metrics") != nullptr &&
         (nested(line, {"metadata", "request_start_ns"}) != nullptr ||
          nested(line, {"metadata", "timestamp_ns"}) != nullptr);
}

bool is_aiperf_csv(std::string_view head) {
  return lowered(head).find("request count") != std::string::npos &&
         csv::find_header(head, is_aiperf_header).recognised;
}

json::value parse_aiperf_csv(const std::string& path) {
  csv::Reader reader(TextStream(path, max_result_bytes), is_aiperf_header);
  std::vector<std::string> columns;
  const auto set_columns = [&](const std::vector<std::string>& names) {
    columns.clear();
    for (const std::string& name : names)
      columns.push_back(equal_ignoring_case(name, "value") ? "avg" : lowered(name));
  };
  set_columns(reader.header());
  json::object summary;
  while (reader.next()) {
    // Tables of GPU telemetry may follow.
    if (equal_ignoring_case(reader.cell(0), "endpoint")) break;
    if (is_aiperf_header(csv::Cells(reader.cells().begin(), reader.cells().end()))) {
      set_columns(reader.cells());
      continue;
    }
    const auto labels = static_cast<std::size_t>(std::ranges::find(columns, "metric") - columns.begin());
    const auto [tag, unit] = tag_of_label(reader.cell(labels));
    if (tag == "simulated_server") {
      summary["wattmark"] = json::object{{"simulated", true}};
      continue;
    }
    json::object& metric = summary[tag].emplace_object();
    metric["unit"] = unit;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::string cell = lowered(reader.cell(column));
      if (!is_statistic(columns[column]) || cell == "n/a" || cell == "nan" || cell.starts_with("inf"))
        continue;
      if (const auto value = reader.number(column)) metric[columns[column]] = *value;
    }
  }
  return summary;
}

AiperfRecords parse_aiperf_records(const std::string& path) {
  AiperfRecords read;
  std::map<std::string, std::uint64_t> conversations;
  for_each_line(read_text_file(path, max_result_bytes), [&](std::string_view line, std::size_t) {
    try {
      read.requests.push_back(read_record(parse_result_json(line, path), conversations));
    } catch (const std::runtime_error&) {
      ++read.unreadable;
    }
  });
  if (read.requests.empty()) return read;
  std::ranges::stable_sort(read.requests, {}, &records::Request::sent);
  const Duration origin = std::ranges::min_element(read.requests, {}, &records::Request::due)->due;
  read.origin = WallTime(origin);
  std::uint64_t index = 0;
  for (records::Request& request : read.requests) {
    request.index = index++;
    for (Duration* time : {&request.due, &request.sent, &request.ended}) *time -= origin;
    for (Duration& chunk : request.chunks) chunk -= origin;
    if (request.first_answer) *request.first_answer -= origin;
  }
  return read;
}

void read_aiperf(const json::value& summary, AiperfRecords played, Reading& reading) {
  reading.format = "aiperf";
  ++reading.rows;
  reading.left_out.insert(reading.left_out.end(), played.unreadable,
                          {reading.run, LeftOut::skipped, "unreadable_request_record"});
  if (played.unreadable > 0)
    reading.warnings.push_back(
        fmt::format("{} of the request records cannot be read, and are left out", played.unreadable));
  reading.guarded(reading.run, [&] { read_aiperf_point(summary, played, reading); });
}

}  // namespace wattmark::ingest
