#include "telemetry/log_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "telemetry/log_values.hpp"

namespace wattmark::telemetry {
namespace {

using FirstRows = std::vector<csv::Cells>;
constexpr std::size_t rows_to_learn_from = 200;

std::string_view take_first_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view cell_or_empty(const csv::Cells& cells, std::size_t index) {
  return index < cells.size() ? cells[index] : std::string_view();
}

bool starts_with_digit(std::string_view cell) {
  return !cell.empty() && cell[0] >= '0' && cell[0] <= '9';
}

bool is_any_stamp(std::string_view cell) {
  return parse_stamp(cell, DateOrder::day_first).form != Stamp::Form::bad ||
         parse_stamp(cell, DateOrder::month_first).form != Stamp::Form::bad;
}

// A title may hold a date or a number, but a row of a log has several.
bool is_data_row(const csv::Cells& cells) {
  return std::ranges::count_if(cells, starts_with_digit) >= 2;
}

bool has_data_row(std::string_view text, char separator) {
  for (csv::Cells cells; !text.empty();) {
    csv::split_row(take_first_line(text), separator, cells);
    if (is_data_row(cells)) return true;
  }
  return false;
}

// dcgmi dmon: "#Entity POWER ..." over rows that start "GPU 0".
bool take_dmon_header(std::string_view start, Layout& layout) {
  csv::Cells cells;
  for (std::string_view rest = start; !rest.empty();) {
    const std::string_view line = trimmed(take_first_line(rest));
    if (!line.starts_with('#') || !lowered(trimmed(line.substr(1))).starts_with("entity")) continue;
    csv::split_row(line.substr(1), ' ', cells);
    layout.dialect.separator = ' ';
    layout.collector = "dcgmi";
    layout.header.assign(cells.begin(), cells.end());
    layout.header.insert(layout.header.begin() + 1, "GPU");
    layout.rows_start = start.size() - rest.size();
    return true;
  }
  return false;
}

csv::Header find_table_header(std::string_view start, const ReadOptions& options) {
  const csv::HeaderTest test = [&](const csv::Cells& cells) {
    const auto is_given = [&](std::string_view cell) {
      return !options.power_column.empty() && !starts_with_digit(cell) &&
             ColumnName(cell).name == ColumnName(options.power_column).name;
    };
    return cells.size() > 1 && (std::ranges::any_of(cells, is_given) || is_log_header(cells));
  };
  csv::Header header = csv::find_header(start, test);
  // A title such as "Power log, node 1" passes the test too. The header is the last one above the rows.
  for (int titles = 0; header.recognised && titles < 16; ++titles) {
    std::string_view rest = start.substr(header.end);
    if (has_data_row(take_first_line(rest), header.dialect.separator)) break;
    rest = start.substr(header.end);
    csv::Header next = csv::find_header(rest, test);
    if (!next.recognised || has_data_row(rest.substr(0, next.start), next.dialect.separator)) break;
    next.start += header.end;
    next.end += header.end;
    header = next;
  }
  return header;
}

// Returns false if the log has none.
bool take_table_header(const std::string& name, std::string_view start, const ReadOptions& options,
                       Layout& layout) {
  const csv::Header header = find_table_header(start, options);
  if (header.cells.empty()) {
    throw LogError("telemetry_file_empty", {name}, "the log is empty", "check that the collector ran");
  }
  layout.dialect = header.dialect;
  const bool headed = header.recognised || !(is_any_stamp(header.cells[0]) || is_data_row(header.cells));
  layout.rows_start = headed ? header.end : header.start;
  for (const std::string_view cell : header.cells) {
    layout.header.push_back(headed ? std::string(cell) : fmt::format("column {}", layout.header.size() + 1));
  }
  return headed;
}

FirstRows take_first_rows(std::string_view start, Layout& layout) {
  FirstRows rows;
  std::map<std::size_t, std::size_t> rows_by_width;
  csv::Cells cells;
  for (std::string_view rest = start; !rest.empty() && rows.size() < rows_to_learn_from;) {
    const bool above = start.size() - rest.size() < layout.rows_start;
    const std::string_view line = take_first_line(rest);
    csv::split_row(line, layout.dialect.separator, cells);
    if (!above && std::ranges::any_of(cells, starts_with_digit)) {
      rows.push_back(cells);
      ++rows_by_width[cells.size()];
    } else if (above || (rows.empty() && line.find_first_of("0123456789") == line.npos)) {
      if (!trimmed(line).empty() && layout.preamble.size() < 1000)
        layout.preamble.emplace_back(trimmed(line));
    }
  }
  std::size_t most = 0;
  for (const auto& [width, count] : rows_by_width) {
    if (count < most) continue;
    most = count;
    layout.usual_cells = std::min(width, layout.header.size());
  }
  return rows;
}

// A later row may be wider than the first, which gave the log its `width`.
Columns columns_by_content(const FirstRows& rows, std::size_t width) {
  Columns columns;
  std::optional<std::size_t> power;
  for (const csv::Cells& cells : rows) {
    if (is_any_stamp(cells[0])) columns.time = 0;
    for (std::size_t i = 0; i < std::min(cells.size(), width); ++i) {
      if (cells[i].ends_with(" W") && (!power || i < *power)) power = i;
      if (cells[i].starts_with("GPU-")) columns.labels[label::gpu] = columns.labels[label::uuid] = i;
    }
  }
  if (power) columns.readings[slot::power].push_back({*power});
  return columns;
}

// A script that queries one GPU at a time logs an `index` that is always 0 beside its own count.
void prefer_varying_gpu_column(const std::vector<ColumnName>& names, const FirstRows& rows,
                               Columns& columns) {
  const auto varies = [&](std::size_t column) {
    return std::ranges::any_of(rows, [&](const csv::Cells& cells) {
      return starts_with_digit(cell_or_empty(cells, column)) &&
             cells[column] != cell_or_empty(rows[0], column);
    });
  };
  const auto first = columns.labels[label::gpu];
  if (!first || names[*first].name != "index" || varies(*first)) return;
  for (std::size_t i = *first + 1; i < names.size(); ++i) {
    if (names_gpu(names[i].name) && names[i].name != names[*first].name && names[i].unit.empty() &&
        varies(i)) {
      columns.labels[label::gpu] = i;
      return;
    }
  }
}

void apply_column_options(const std::string& name, const ReadOptions& options,
                          const std::vector<ColumnName>& names, Layout& layout) {
  const auto find = [&](const std::string& given) {
    const auto found = std::ranges::find(names, ColumnName(given).name, &ColumnName::name);
    const auto number = found != names.end() ? found - names.begin() + 1 : parse_integer(given).value_or(0);
    if (number < 1 || static_cast<std::size_t>(number) > names.size()) {
      throw InputError({name}, fmt::format("there is no column '{}'", printable(given, 60)),
                       "give a number from 1, or one of: " + printable(joined(layout.header, ", "), 2000));
    }
    return static_cast<std::size_t>(number - 1);
  };
  Columns& columns = layout.columns;
  if (!options.time_column.empty()) columns.time = find(options.time_column);
  if (!options.gpu_column.empty()) columns.labels[label::gpu] = find(options.gpu_column);
  if (!options.host_column.empty()) columns.labels[label::host] = find(options.host_column);
  if (!options.power_column.empty()) {
    const std::size_t index = find(options.power_column);
    columns.readings[slot::power] = {{index, column_scale(names[index], slot::power).value_or(1)}};
  }
}

void find_side_by_side(const std::vector<ColumnName>& names, Layout& layout) {
  const auto first = layout.columns.labels[label::gpu];
  auto& power = layout.columns.readings[slot::power];
  if (!first || power.empty()) return;
  for (std::size_t i = *first + 1; i < names.size(); ++i) {
    const std::size_t shift = i - *first;
    if (names[i].name == names[*first].name && power[0].index + shift < names.size() &&
        names[power[0].index + shift].name == names[power[0].index].name) {
      layout.shifts.push_back(shift);
    }
  }
  if (layout.shifts.size() == 1) return;
  std::erase_if(power,
                [&](const ReadingColumn& column) { return column.index >= *first + layout.shifts[1]; });
}

// Two sensors' values must not mix, so each reading keeps the first of its columns that has any.
void settle_readings(const FirstRows& rows, Layout& layout) {
  for (std::size_t reading = slot::power + 1; reading < slot::count; ++reading) {
    auto& candidates = layout.columns.readings[reading];
    const auto filled = std::ranges::find_if(candidates, [&](const ReadingColumn& column) {
      return std::ranges::any_of(rows, [&](const csv::Cells& cells) {
        return starts_with_digit(cell_or_empty(cells, column.index));
      });
    });
    if (filled != candidates.end()) candidates.front() = *filled;
    candidates.resize(std::min<std::size_t>(candidates.size(), 1));
  }
}

DateOrder date_order_of(const std::string& name, const std::vector<std::string_view>& stamps) {
  const auto count = [&](DateOrder order) {
    return std::ranges::count_if(
        stamps, [&](std::string_view text) { return parse_stamp(text, order).form != Stamp::Form::bad; });
  };
  const auto plain = count(DateOrder::unknown);
  const auto day_first = count(DateOrder::day_first), month_first = count(DateOrder::month_first);
  if (plain > 0 || std::max(day_first, month_first) == 0) return DateOrder::unknown;
  if (day_first != month_first)
    return day_first > month_first ? DateOrder::day_first : DateOrder::month_first;
  throw LogError(
      "invalid_timestamp_sample", {name},
      fmt::format("the date in '{}' may start with the day or the month", printable(stamps[0], 40)),
      "give --date-order dmy or --date-order mdy");
}

void learn_stamps(const std::string& name, const FirstRows& rows, const ColumnName& column, Layout& layout) {
  std::vector<std::string_view> texts;
  for (const csv::Cells& cells : rows) texts.push_back(cell_or_empty(cells, layout.columns.time.value()));
  if (layout.date_order == DateOrder::unknown) layout.date_order = date_order_of(name, texts);
  layout.stamps_in_ms = column.unit == "ms" || column.name.ends_with("_ms");

  std::map<Stamp::Form, std::vector<Duration>> by_form;
  for (const std::string_view text : texts) {
    const Stamp stamp = parse_stamp(text, layout.date_order, layout.stamps_in_ms);
    if (stamp.form != Stamp::Form::bad) by_form[stamp.form].push_back(stamp.since_epoch);
  }
  if (by_form.empty()) return;
  const auto& [form, values] =
      *std::ranges::max_element(by_form, {}, [](const auto& entry) { return entry.second.size(); });
  layout.stamp_form = form;

  // Read as seconds, a spreadsheet's days since 1900 would make the energy 86,400 times too small.
  const auto [first, last] = std::ranges::minmax(values);
  if (form == Stamp::Form::number && to_seconds(first) > 36'526 && to_seconds(last) < 73'050 &&
      last > first && to_seconds(last - first) < 1e-3 * static_cast<double>(values.size())) {
    throw LogError(
        "invalid_timestamp_sample", {name},
        fmt::format("the time '{}' looks like a spreadsheet's count of days", printable(texts[0], 40)),
        "use the original log, or format the column as yyyy-mm-dd hh:mm:ss.000");
  }
}

}  // namespace

bool is_log_header(const csv::Cells& cells) {
  const auto mentions_power = [](std::string_view cell) { return lowered(cell).find("power") != cell.npos; };
  if (std::ranges::any_of(cells, is_any_stamp) || std::ranges::none_of(cells, mentions_power)) return false;
  const auto empty = static_cast<std::size_t>(std::ranges::count(cells, std::string_view()));
  return cells.size() - empty > 1 &&
         !guess_columns(std::vector<ColumnName>(cells.begin(), cells.end())).readings[slot::power].empty();
}

Layout find_layout(const std::string& name, std::string_view start, const ReadOptions& options) {
  Layout layout;
  const bool headed = take_dmon_header(start, layout) || take_table_header(name, start, options, layout);
  if (layout.header.size() > csv::max_columns) {
    throw LogError("telemetry_file_unreadable", {name}, "the log has more than the limit of 16,384 columns",
                   "log fewer fields");
  }
  const FirstRows rows = take_first_rows(start, layout);
  std::vector<ColumnName> names(layout.header.begin(), layout.header.end());
  for (ColumnName& column : names) {
    if (layout.is_dmon() && column.name == "totec") column.unit = "mj";
  }
  layout.columns = headed ? guess_columns(names) : columns_by_content(rows, names.size());
  if (!layout.is_dmon()) {
    layout.collector = headed ? guess_collector(names) : "nvidia-smi";
  }
  prefer_varying_gpu_column(names, rows, layout.columns);
  apply_column_options(name, options, names, layout);
  find_side_by_side(names, layout);
  settle_readings(rows, layout);
  layout.date_order = options.date_order;
  if (layout.columns.time) learn_stamps(name, rows, names[*layout.columns.time], layout);
  return layout;
}

}  // namespace wattmark::telemetry
