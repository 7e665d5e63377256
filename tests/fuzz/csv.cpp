#include "base/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/encoding.hpp"
#include "base/replace.hpp"
#include "base/text.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

std::string read_table(std::string_view bytes) {
  return outcome_of([&] {
    csv::Reader reader(TextStream("table.csv", bytes, mebibyte));
    std::string seen = joined(reader.header(), "|");
    for (std::size_t last_line = reader.where().line; reader.next(); last_line = reader.where().line) {
      require(reader.where().line > last_line, "each row starts on a later line");
      seen += fmt::format("\n{}: {}", reader.where().line, joined(reader.cells(), "|"));
      // One only, as refusals are slow.
      seen += outcome_of([&] { return fmt::format("{}", reader.number(1).value_or(-1)); });
    }
    return seen;
  });
}

// Any text at all, quoted as a spreadsheet would, comes back as its cell.
void check_quoted_cells(std::string input) {
  make_spaces_plain(input);  // As every table's are.
  const char separator = ",;\t"[input.size() % 3];
  std::string row = "first";
  std::vector<std::string> cells{"first"};
  for (const std::string_view part : split(input, ',')) {
    cells.emplace_back(trimmed(part));
    row += fmt::format("{}\"{}\"", separator, with_all_replaced(cells.back(), "\"", "\"\""));
  }
  const std::string file = fmt::format("sep={}\nname{}value\n{}\n", separator, separator, row);
  csv::Reader reader(TextStream("table.csv", file, mebibyte),
                     [](const csv::Cells& header) { return header.front() == "name"; });
  require(reader.next(), "the row is read");
  require_same(joined(reader.cells(), "\x1F"), joined(cells, "\x1F"), "quoted cells come back");
  require(!reader.next(), "it is one row");
}

void check_written_cell(std::string_view text) {
  const std::string row = "a," + csv::text_cell(text) + ",z";
  csv::Cells cells;
  require(csv::split_row(row, ',', cells) && cells.size() == 3, "a written cell is one cell");
  require(row.find_first_of("\r\n\t") == std::string::npos, "a written cell is one line");
  require(cells[1].find_first_of("=+-@") != 0, "a written cell is no formula");
}

void check_number(std::string_view cell) {
  const auto digits_of = [](std::string_view text) {
    std::string digits;
    std::ranges::copy_if(text, std::back_inserter(digits), [](char c) { return c >= '0' && c <= '9'; });
    return digits;
  };
  const auto plain = parse_double(cell);
  require(!plain || csv::parse_number(cell, csv::DecimalMark::point) == plain, "a plain number is itself");
  for (const auto mark : {csv::DecimalMark::unknown, csv::DecimalMark::point, csv::DecimalMark::comma}) {
    const auto value = csv::parse_number(cell, mark);
    const auto digits = parse_double(digits_of(cell));
    if (!value || *value == 0 || !digits || cell.find_first_of("eE") != std::string_view::npos) continue;
    const double shift = std::log10(*digits) - std::log10(std::abs(*value));
    require(shift > -1e-6 && std::abs(shift - std::round(shift)) < 1e-6,
            "marks only place the decimal point");
  }
}

void fuzz_csv(std::string_view input) {
  const std::string table = read_table(input);
  const std::vector<std::string> savings = other_savings(input);
  for (const std::string& saved : savings) require_same(read_table(saved), table, "Windows changes nothing");
  if (!savings.empty()) check_quoted_cells(std::string(input));
  check_written_cell(input);
  check_number(input.substr(0, std::min<std::size_t>(input.find('\n'), 200)));
}

const Registered csv_target("csv", fuzz_csv);

}  // namespace
}  // namespace wattmark::fuzz
