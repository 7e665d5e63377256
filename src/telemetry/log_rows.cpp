#include "telemetry/log_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "telemetry/log_values.hpp"

namespace wattmark::telemetry {
namespace {

// A GPU may come with a few sets of labels, as when its `field` is empty in some rows.
constexpr std::size_t max_label_sets = 8 * max_gpus;
constexpr std::size_t max_label_bytes = 256;

// Not "[N/A]", "NaN" or a spreadsheet's "#VALUE!".
bool is_usable_label(std::string_view text) {
  if (text.empty() || text.size() > max_label_bytes || text[0] == '[' || text[0] == '#') return false;
  return text.size() != 3 || !(equal_ignoring_case(text, "n/a") || equal_ignoring_case(text, "nan"));
}

}  // namespace

const ParsedBlock& RowParser::parse(std::string_view block, std::size_t first_line) {
  block_.rows.clear();
  block_.bad_time_rows = 0;
  block_.cut_last_line = false;
  block_.first_skipped = {};
  for (line_ = first_line; !block.empty(); ++line_) {
    const auto end = block.find('\n');
    if (end == std::string_view::npos) {
      csv::split_row(block, layout_->dialect.separator, cells_);
      block_.cut_last_line = !is_not_a_row(block);
      if (block_.cut_last_line && is_first_skip()) {
        block_.first_skipped = {line_, "the last line has no line end, so it may be cut"};
      }
      break;
    }
    parse_line(block.substr(0, end));
    block.remove_prefix(end + 1);
  }
  return block_;
}

void RowParser::parse_line(std::string_view line) {
  const bool quotes_closed = csv::split_row(line, layout_->dialect.separator, cells_);
  if (cells_.size() > csv::max_columns) {
    throw LogError("telemetry_file_unreadable", {name_, line_},
                   "the row has more than the limit of 16,384 columns", "log fewer fields");
  }
  const auto time_column = layout_->columns.time;
  const Stamp stamp = time_column ? stamp_of_row() : Stamp{};
  if (stamp.form == Stamp::Form::bad && is_not_a_row(line)) return;
  if (stamp.form == Stamp::Form::bad && time_column) {
    ++block_.bad_time_rows;
    if (is_first_skip()) {
      block_.first_skipped = {line_, fmt::format("'{}' is not a time such as 2026-06-10 20:34:26.165",
                                                 printable(cell(*time_column, 0), 40))};
    }
    return;
  }
  const bool trusted = drop_doubtful_cells(quotes_closed);
  for (const std::size_t shift : layout_->shifts) parse_gpu(stamp, shift, trusted);
}

// A blank line, a comment, or the header and preamble again.
bool RowParser::is_not_a_row(std::string_view line) const {
  if (std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  if (layout_->is_dmon() && cells_[0] == "GPU") return false;
  if (std::ranges::find(layout_->preamble, trimmed(line)) != layout_->preamble.end()) return true;
  if (std::ranges::equal(cells_, layout_->header, equal_ignoring_case)) return true;
  if (is_log_header(cells_)) {
    const Columns other = guess_columns(std::vector<ColumnName>(cells_.begin(), cells_.end()));
    if (!other.time && !other.labels[label::gpu]) return false;  // A message that mentions power.
    // A header that starts inside a cut row has that row's cells before its own.
    if (cells_.size() > layout_->header.size() && cells_[0].find_first_of("0123456789") == 0) return false;
    if (cells_[0].ends_with(layout_->header[0]) && cells_[0] != layout_->header[0]) return false;
    throw LogError("telemetry_file_unreadable", {name_, line_}, "a header with other columns starts here",
                   "split the log at this line");
  }
  return cells_[0].starts_with('#');
}

Stamp RowParser::stamp_of_row() const {
  const Stamp stamp =
      parse_stamp(cell(layout_->columns.time.value(), 0), layout_->date_order, layout_->stamps_in_ms);
  const Stamp::Form usual = layout_->stamp_form;
  if (stamp.form == usual || usual == Stamp::Form::bad) {
    return usual == Stamp::Form::bad && stamp.form == Stamp::Form::time_of_day ? Stamp{} : stamp;
  }
  // What is left of a broken date may read as a small number or a time of day.
  const bool remnant =
      stamp.form == Stamp::Form::number && stamp.since_epoch < std::chrono::seconds(1'000'000'000);
  return remnant || stamp.form == Stamp::Form::time_of_day || usual == Stamp::Form::time_of_day ? Stamp{}
                                                                                                : stamp;
}

// Returns whether the cells that are left lie under their headings.
bool RowParser::drop_doubtful_cells(bool quotes_closed) {
  const std::size_t columns = layout_->header.size();
  while (cells_.size() > columns && cells_.back().empty()) cells_.pop_back();
  if (cells_.size() > columns) {
    if (is_first_skip()) {
      block_.first_skipped = {line_,
                              fmt::format("the row has {} cells for {} columns", cells_.size(), columns)};
    }
    return false;
  }
  // The last cell of a short row may have lost digits.
  if (!quotes_closed || cells_.size() < layout_->usual_cells) cells_.pop_back();
  return true;
}

void RowParser::parse_gpu(Stamp stamp, std::size_t shift, bool trusted) {
  ParsedRow& row = block_.rows.emplace_back(ParsedRow{stamp});
  if (!trusted) return;  // Cells that slid into the id's place must not found a GPU.
  row.labels = labels_of_row(shift);
  const auto& columns = layout_->columns.readings;
  for (std::size_t i = 0; i < columns[slot::power].size() && row.power_column == ParsedRow::no_power; ++i) {
    if (const double watts = reading(slot::power, columns[slot::power][i], shift); watts >= 0) {
      row.readings[slot::power] = watts;
      row.power_column = static_cast<std::uint16_t>(i);
    }
  }
  for (std::size_t i = slot::power + 1; i < slot::count; ++i) {
    if (!columns[i].empty()) row.readings[i] = reading(i, columns[i][0], shift);
  }
  if (row.labels == ParsedRow::no_gpu && is_first_skip())
    block_.first_skipped = {line_, "the row names no GPU"};
  if (row.power_column == ParsedRow::no_power && is_first_skip()) {
    const std::string_view text = cell(columns[slot::power][0].index, shift);
    block_.first_skipped = {line_, text.empty()
                                       ? "the row has no power reading, or is cut short"
                                       : fmt::format("'{}' is not a power reading", printable(text, 40))};
  }
}

std::string_view RowParser::cell(std::size_t column, std::size_t shift) const {
  if (shift > 0 && column >= layout_->columns.labels[label::gpu].value()) column += shift;
  return column < cells_.size() ? cells_[column] : std::string_view();
}

double RowParser::reading(std::size_t slot, const ReadingColumn& column, std::size_t shift) const {
  const std::string_view text = cell(column.index, shift);
  const csv::DecimalMark mark = layout_->dialect.decimal_mark;
  const double value = parse_reading(text, slot, column.scale, mark);
  if (std::isnan(value) && csv::is_ambiguous_number(without_unit(text), mark)) {
    throw LogError("telemetry_file_unreadable", {name_, line_},
                   fmt::format("'{}' may hold a decimal mark or a thousands mark", printable(text, 40)),
                   "use the original log, or save it with decimal points and no thousands marks");
  }
  return value;
}

std::uint32_t RowParser::labels_of_row(std::size_t shift) {
  if (layout_->is_dmon() && (cells_.empty() || cells_[0] != "GPU")) return ParsedRow::no_gpu;
  std::array<std::string_view, label::count> texts;
  bool as_expected = !labels_.empty();
  for (std::size_t i = 0; i < label::count; ++i) {
    const auto column = layout_->columns.labels[i];
    if (!column) continue;
    const std::string_view text = cell(*column, shift);
    if (is_usable_label(text)) {
      texts[i] = text;
    } else if (i == label::gpu || i == label::host) {
      return ParsedRow::no_gpu;
    }
    as_expected = as_expected && texts[i] == labels_[successors_[previous_]][i];
  }
  if (as_expected) return previous_ = successors_[previous_];

  std::string key;
  for (const std::string_view text : texts) key.append(text).push_back('\n');
  const auto [entry, added] = labels_by_key_.try_emplace(key, static_cast<std::uint32_t>(labels_.size()));
  if (added) {
    if (labels_.size() == max_label_sets) {
      throw LogError("telemetry_file_unreadable", {name_, line_},
                     "the log has more than the limit of 4,096 GPUs",
                     "split it, or name the right column with --gpu-column");
    }
    std::ranges::copy(texts, labels_.emplace_back().begin());
    successors_.push_back(0);
  }
  successors_[previous_] = entry->second;
  return previous_ = entry->second;
}

}  // namespace wattmark::telemetry
