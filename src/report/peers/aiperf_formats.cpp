#include "report/peers/aiperf_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace wattmark::report::aiperf {
namespace {

constexpr std::array<std::string_view, 7> console_stats{"avg", "min", "max", "p99", "p90", "p50", "std"};
using ConsoleRow = std::array<std::string, console_stats.size() + 1>;

void sort_by_tag(Metrics& metrics) {
  std::ranges::sort(metrics, {}, [](const Metric& metric) { return metric.name->tag; });
}

std::string csv_label(const Name& name) {
  return name.unit == "requests" ? std::string(name.header) : fmt::format("{} ({})", name.header, name.unit);
}

// "12,345.68"
std::string console_number(std::optional<double> value) {
  if (!value) return "N/A";
  std::string text = fmt::format("{:.2f}", *value);
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (std::size_t at = text.size() - 3; at > 3 + sign;) text.insert(at -= 3, ",");
  return text;
}

ConsoleRow console_row(const Metric& metric) {
  ConsoleRow row{fmt::format("{} ({})", metric.name->header, metric.name->unit)};
  for (std::size_t column = 0; column < console_stats.size(); ++column) {
    row[column + 1] =
        console_number(metric.*std::ranges::find(stats, console_stats[column], &Stat::key)->value);
  }
  return row;
}

std::string boxed_table(const std::string& title, const std::vector<ConsoleRow>& rows) {
  ConsoleRow head{"Metric"};
  std::ranges::copy(console_stats, head.begin() + 1);
  std::array<std::size_t, std::tuple_size_v<ConsoleRow>> widths{};
  std::size_t whole_width = 1;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    widths[column] = head[column].size();
    for (const ConsoleRow& row : rows) widths[column] = std::max(widths[column], row[column].size());
    whole_width += widths[column] + 3;
  }

  std::string text = std::string((whole_width - std::min(whole_width, title.size())) / 2, ' ') + title + "\n";
  const auto rule = [&](const char* left, const char* dash, const char* joint, const char* right) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      text += column == 0 ? left : joint;
      for (std::size_t at = 0; at < widths[column] + 2; ++at) text += dash;
    }
    text.append(right) += '\n';
  };
  const auto line = [&](const ConsoleRow& row, const char* bar) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      text += fmt::format("{} {:>{}} ", bar, row[column], widths[column]);
    }
    text.append(bar) += '\n';
  };
  rule("┏", "━", "┳", "┓");
  line(head, "┃");
  rule("┡", "━", "╇", "┩");
  for (const ConsoleRow& row : rows) line(row, "│");
  rule("└", "─", "┴", "┘");
  return text;
}

void append_record_metrics(std::string& out, const records::Request& request, const Record& record) {
  const auto end = std::back_inserter(out);
  const char* separator = "";
  for (std::size_t index = 0; index < Record::size; ++index) {
    if (!record.has[index]) continue;
    const Name& name = Record::name(index);
    fmt::format_to(end, R"({}"{}":{{"value":{},"unit":"{}"}})", std::exchange(separator, ","), name.tag,
                   record.values[index], name.unit);
  }
  if (!record.completed || request.chunks.size() < 2) return;
  out += R"(,"inter_chunk_latency":{"value":[)";
  for (std::size_t next = 1; next < request.chunks.size(); ++next) {
    fmt::format_to(end, "{},", to_ms(request.chunks[next] - request.chunks[next - 1]));
  }
  out.back() = ']';
  out += R"(,"unit":"ms"})";
}

}  // namespace

void add_metrics_json(json::object& object, const Metrics& metrics) {
  for (const Metric& metric : metrics) {
    json::object figures{{"unit", metric.name->unit}};
    for (const auto& [key, value] : stats) {
      if (metric.*value) figures[key] = *(metric.*value);
    }
    if (metric.count) figures["count"] = static_cast<std::uint64_t>(*metric.count);
    object[metric.name->tag] = std::move(figures);
  }
}

std::string metrics_csv(Metrics metrics, bool simulated) {
  sort_by_tag(metrics);
  std::string spreads, numbers;
  for (const Metric& metric : metrics) {
    if (!metric.p50) {
      numbers += fmt::format("{},{:.2f}\r\n", csv_label(*metric.name), *metric.avg);
      continue;
    }
    spreads += csv_label(*metric.name);
    for (const Stat& stat : stats)
      spreads += metric.*stat.value ? fmt::format(",{:.2f}", *(metric.*stat.value)) : ",";
    spreads += "\r\n";
  }
  if (simulated) numbers += "Simulated Server,1.00\r\n";
  std::string head = "Metric";
  for (const Stat& stat : stats) head.append(",").append(stat.key);
  return (spreads.empty() ? "" : head + "\r\n" + spreads + "\r\n") + "Metric,Value\r\n" + numbers;
}

std::string slice_csv(Metrics metrics, std::string_view lead) {
  sort_by_tag(metrics);
  std::string rows;
  for (const Metric& metric : metrics) {
    for (const auto& [key, value] : stats) {
      if (!(metric.*value)) continue;
      rows += fmt::format("{},{},{},{},{:.2f}\r\n", lead, metric.name->header, metric.name->unit, key,
                          *(metric.*value));
    }
  }
  return rows;
}

std::string console_tables(Metrics metrics, bool simulated) {
  constexpr std::array<std::pair<Group, std::string_view>, 4> titles{{{Group::effective, ": Effective"},
                                                                      {Group::active, ": Active"},
                                                                      {Group::usage, ": Usage"},
                                                                      {Group::main, ""}}};
  std::ranges::sort(metrics, {}, &Metric::name);
  std::string text;
  for (const auto& [group, title] : titles) {
    std::vector<ConsoleRow> rows;
    for (const Metric& metric : metrics) {
      if (metric.name->group == group) rows.push_back(console_row(metric));
    }
    if (rows.empty()) continue;
    text +=
        boxed_table(fmt::format("wattmark | LLM Metrics{}{}", title, simulated ? " (simulated)" : ""), rows);
  }
  return text;
}

void append_record_line(std::string& out, const records::Request& request, const Record& record,
                        WallTime origin) {
  const auto epoch_ns = [&](Duration at) { return (origin + at).time_since_epoch().count(); };
  fmt::format_to(
      std::back_inserter(out),
      R"({{"metadata":{{"session_num":{},"conversation_id":"{}{}","turn_index":{},"agent_depth":{},)"
      R"("credit_issued_ns":{},"request_start_ns":{},"request_end_ns":{},"benchmark_phase":"{}",)"
      R"("worker_id":"wattmark","record_processor_id":"wattmark","was_cancelled":false}},"metrics":{{)",
      request.index, request.conversation, request.agent == 0 ? "" : fmt::format("-agent{}", request.agent),
      request.turn, request.agent == 0 ? 0 : 1, epoch_ns(request.due), epoch_ns(request.sent),
      epoch_ns(record.last_chunk), request.warm_up ? "warmup" : "profiling");
  append_record_metrics(out, request, record);
  out += R"(},"error":)";
  out +=
      record.completed ? "null" : compact_json(error_json(request.http_status, request.cause, request.error));
  out += "}\n";
}

json::object error_json(std::optional<int> http_status, const std::string& cause,
                        const std::string& message) {
  return {{"code", or_null(http_status)}, {"type", cause}, {"message", message}};
}

}  // namespace wattmark::report::aiperf
