#include "base/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace wattmark::csv {
namespace {

constexpr std::size_t sniffed_lines = 1000;
constexpr auto nowhere = std::string_view::npos;

void split_on_blanks(std::string_view row, Cells& cells) {
  for (auto at = row.find_first_not_of(" \t"); at != nowhere && cells.size() <= max_columns;) {
    const auto end = row.find_first_of(" \t", at);
    cells.push_back(row.substr(at, end - at));
    at = row.find_first_not_of(" \t", end);
  }
}

// Of a cell whose opening quote is just before `at`; null if there is none.
const char* closing_quote(const char* at, const char* end) {
  while ((at = static_cast<const char*>(std::memchr(at, '"', static_cast<std::size_t>(end - at)))) !=
         nullptr) {
    if (at + 1 == end || at[1] != '"') return at;
    at += 2;
  }
  return nullptr;
}

std::size_t filled_cells(const Cells& cells) {
  return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, std::string_view()));
}

std::vector<std::string_view> first_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t at = 0; at < text.size() && lines.size() < sniffed_lines;) {
    lines.push_back(text.substr(at, text.find('\n', at) - at));
    at += lines.back().size() + 1;
  }
  return lines;
}

std::optional<char> declared_separator(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || !equal_ignoring_case(line.substr(0, 4), "sep=")) return std::nullopt;
  return line[4];
}

// The first row that is as full as most, under the separator that splits the most rows alike.
std::pair<std::size_t, char> likeliest_header(std::span<const std::string_view> lines,
                                              std::string_view separators) {
  char separator = separators.back();
  std::size_t best_rows = 0, width = 1;
  Cells cells;
  for (const char candidate : separators) {
    std::map<std::size_t, std::size_t> rows_by_width;
    for (const std::string_view line : lines) {
      split_row(line, candidate, cells);
      if (filled_cells(cells) > 1) ++rows_by_width[filled_cells(cells)];
    }
    for (const auto& [filled, rows] : rows_by_width) {
      if (rows > best_rows || (rows == best_rows && filled > width)) {
        separator = candidate;
        best_rows = rows;
        width = filled;
      }
    }
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    split_row(lines[i], separator, cells);
    if (filled_cells(cells) >= width) return {i, separator};
  }
  return {lines.size(), separator};
}

// Reads `cell` with `mark` as its decimal mark, and with any other marks only between groups of three digits.
std::optional<double> number_with_mark(std::string_view cell, char mark) {
  std::string plain;
  if (cell.starts_with("\u2212")) {
    plain = "-";
    cell.remove_prefix(3);
  }
  std::size_t digits = 0;
  bool grouped = false;
  while (!cell.empty() && cell[0] != mark) {
    std::size_t group_mark = 0;
    for (const std::string_view known : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
      if (cell.starts_with(known)) group_mark = known.size();
    }
    if (group_mark > 0) {
      if (digits == 0 || digits > 3 || (grouped ? digits != 3 : plain[plain.size() - digits] == '0'))
        return {};
      grouped = true;
      digits = 0;
    } else {
      digits = cell[0] >= '0' && cell[0] <= '9' ? digits + 1 : 0;
      plain += cell[0];
    }
    cell.remove_prefix(std::max<std::size_t>(group_mark, 1));
  }
  if (grouped && digits != 3) return std::nullopt;
  if (!cell.empty()) plain.append(".").append(cell.substr(1));
  return parse_double(plain);
}

DecimalMark decimal_mark_of(std::span<const std::string_view> lines, char separator) {
  bool point = false, comma = false, doubtful_point = false;
  Cells cells;
  for (const std::string_view line : lines) {
    split_row(line, separator, cells);
    for (std::string_view cell : cells) {
      cell = cell.substr(0, cell.find_last_of("0123456789") + 1);  // Without any unit.
      if (cell.find_first_of(point && separator == ',' ? "," : ".,") == nowhere) continue;
      const bool by_point = number_with_mark(cell, '.').has_value();
      const bool by_comma = number_with_mark(cell, ',').has_value();
      point = point || (by_point && !by_comma);
      comma = comma || (by_comma && !by_point);
      doubtful_point = doubtful_point || (by_point && by_comma && cell.find('.') != nowhere);
    }
  }
  // Spreadsheets separate by semicolons where the comma is the decimal mark, so "2.385" may well be
  // thousands.
  if (separator == ';' && doubtful_point && !point) return DecimalMark::comma;
  if (point == comma) return DecimalMark::unknown;
  return point ? DecimalMark::point : DecimalMark::comma;
}

std::string column_key(std::string_view name) {
  std::string key = lowered(name);
  std::ranges::replace_if(
      key, [](char c) { return c == ' ' || c == '-'; }, '_');
  return key;
}

std::string with_single_quotes(std::string_view cell) {
  std::string text;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    text += cell[at];
    if (cell.substr(at).starts_with("\"\"")) ++at;
  }
  return text;
}

}  // namespace

bool split_row(std::string_view row, char separator, Cells& cells) {
  cells.clear();
  if (row.starts_with("\xEF\xBB\xBF")) row.remove_prefix(3);  // Left where two files were joined.
  if (separator == ' ') {
    split_on_blanks(row, cells);
    return true;
  }
  const auto blank = [separator](char c) { return c == ' ' || (c == '\t' && separator != '\t'); };
  const char* const end = row.data() + row.size();
  for (const char* at = row.data(); cells.size() <= max_columns; ++at) {
    while (at != end && blank(*at)) ++at;
    const char* first = at;
    const char* last = nullptr;
    if (at != end && *at == '"') {
      const char* const quote = closing_quote(at + 1, end);
      if (quote == nullptr) {
        cells.emplace_back(first, end);
        return false;
      }
      for (at = quote + 1; at != end && blank(*at);) ++at;
      if (at == end || *at == separator) {
        for (++first, last = quote; first != last && blank(*first);) ++first;
      }
    }
    if (last == nullptr) {
      while (at != end && *at != separator) ++at;
      last = at;
    }
    while (last != first && blank(last[-1])) --last;
    cells.emplace_back(first, last);
    if (at == end) break;
  }
  return true;
}

Header find_header(std::string_view text, const HeaderTest& is_header) {
  const std::vector<std::string_view> all_lines = first_lines(text);
  std::span<const std::string_view> lines = all_lines;
  std::string separators = "\t;,";  // On a tie the rarer character wins, as commas also occur inside cells.
  if (const auto declared = lines.empty() ? std::nullopt : declared_separator(lines[0])) {
    separators.assign(1, *declared);
    lines = lines.subspan(1);
  }

  Header header;
  std::size_t found = 0;
  Cells cells;
  for (std::size_t i = 0; is_header && !header.recognised && i < lines.size(); ++i) {
    for (const char separator : separators) {
      split_row(lines[i], separator, cells);
      const bool wider = cells.size() > header.cells.size() || (header.cells.size() == 1 && separator == ',');
      if (!wider || filled_cells(cells) == 0 || !is_header(cells)) continue;
      header = {.dialect = {separator}, .cells = cells, .recognised = true};
      found = i;
    }
  }
  if (!header.recognised) {
    std::tie(found, header.dialect.separator) = likeliest_header(lines, separators);
    if (found == lines.size()) return header;
    split_row(lines[found], header.dialect.separator, header.cells);
    header.recognised = !is_header;
  }
  header.start = static_cast<std::size_t>(lines[found].data() - text.data());
  header.end = std::min(header.start + lines[found].size() + 1, text.size());
  header.dialect.decimal_mark = decimal_mark_of(lines.subspan(found), header.dialect.separator);
  return header;
}

std::optional<double> parse_number(std::string_view cell, DecimalMark mark) {
  const auto by_point = number_with_mark(cell, '.'), by_comma = number_with_mark(cell, ',');
  if (!by_point || !by_comma || *by_point == *by_comma) return by_point ? by_point : by_comma;
  const bool has_comma = cell.find(',') != nowhere;
  if (mark == DecimalMark::comma) return has_comma ? by_comma : std::nullopt;
  return mark == DecimalMark::point || !has_comma ? by_point : std::nullopt;
}

bool is_ambiguous_number(std::string_view cell, DecimalMark mark) {
  return cell.find_first_of(".,") != nowhere && number_with_mark(cell, '.') && !parse_number(cell, mark);
}

Reader::Reader(TextStream stream, const HeaderTest& is_header) : stream_(std::move(stream)) {
  stream_.read(block_);
  for (std::string more; block_.size() < 65'536 && stream_.read(more);) block_ += more;
  const Header found = find_header(block_, is_header);
  if (found.cells.empty()) throw InputError({stream_.name()}, "the file is empty", "give a header and rows");
  dialect_ = found.dialect;
  recognised_ = found.recognised;
  at_ = found.start;
  lines_taken_ = static_cast<std::size_t>(std::ranges::count(std::string_view(block_).substr(0, at_), '\n'));
  read_row();
  header_ = cells_;
}

std::optional<std::size_t> Reader::column(std::string_view name) const {
  const auto found = std::ranges::find(header_, column_key(name), column_key);
  if (found == header_.end()) return std::nullopt;
  return static_cast<std::size_t>(found - header_.begin());
}

bool Reader::take_line(std::string& row) {
  if (at_ >= block_.size()) {
    at_ = 0;
    if (!stream_.read(block_)) return false;
  }
  const std::string_view line = std::string_view(block_).substr(at_, block_.find('\n', at_) - at_);
  require_utf8(line, {stream_.name(), ++lines_taken_});
  row += line;
  at_ += line.size() + 1;
  return true;
}

bool Reader::read_row() {
  std::string row;
  if (!take_line(row)) return false;
  line_ = lines_taken_;
  Cells views;
  while (!split_row(row, dialect_.separator, views)) {
    // Only an odd number of further quotes can close the cell, so the row is not split again for each line.
    for (bool open = true; open;) {
      row += '\n';
      const std::size_t start = row.size();
      if (row.size() > TextStream::max_line_bytes || !take_line(row)) {
        throw InputError(where(), "a quote that opens a cell is never closed", "close it or remove it");
      }
      open = std::ranges::count(std::string_view(row).substr(start), '"') % 2 == 0;
    }
  }
  if (views.size() > max_columns) {
    throw InputError(where(), "the row has more than the limit of 16,384 columns",
                     "check that it is the file you meant");
  }
  cells_.resize(views.size());
  std::ranges::transform(views, cells_.begin(), with_single_quotes);
  return true;
}

bool Reader::next() {
  while (read_row()) {
    const bool empty = std::ranges::all_of(cells_, [](const std::string& cell) { return cell.empty(); });
    if (!empty && cells_ != header_) return true;
  }
  return false;
}

std::string_view Reader::cell(std::size_t column) const {
  return column < cells_.size() ? std::string_view(cells_[column]) : std::string_view();
}

std::optional<double> Reader::number(std::size_t column) const {
  const std::string_view text = cell(column);
  if (text.empty()) return std::nullopt;
  if (const auto value = parse_number(text, dialect_.decimal_mark)) return value;
  const std::string what =
      fmt::format("'{}' in column '{}'", printable(text, 40),
                  column < header_.size() ? printable(header_[column], 60) : std::to_string(column + 1));
  if (is_ambiguous_number(text, dialect_.decimal_mark)) {
    throw InputError(where(), what + " may hold a decimal mark or a thousands mark",
                     "write it with a decimal point and no thousands mark, as in 1234.5");
  }
  throw InputError(where(), what + " is not a number", "write a plain number, as in 1234.5");
}

std::string text_cell(std::string_view text) {
  std::string cell = printable(text, std::string::npos);
  if (trimmed(cell).find_first_of("=+-@") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char c : cell) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string text_row(std::span<const std::string> texts) {
  std::string row;
  for (std::size_t i = 0; i < texts.size(); ++i) row.append(i > 0 ? "," : "").append(text_cell(texts[i]));
  return row + '\n';
}

}  // namespace wattmark::csv
