#include "power/meter_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.hpp"

namespace wattmark::power {
namespace {

std::vector<std::string> words_in(std::string_view title) {
  std::vector<std::string> words(1);
  for (const char c : title) {
    if (std::isalpha(static_cast<unsigned char>(c)) != 0) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_word(std::string_view title, std::string_view listed) {
  const std::vector<std::string_view> wanted = split(listed, ' ');
  return std::ranges::any_of(words_in(lowered(title)), [&](const std::string& word) {
    return std::ranges::find(wanted, word) != wanted.end();
  });
}

// "Feed A (W)" and "Feed B (kW)" have one stem. "Power" and "Power L1" do not, nor phase "L1" and bank "B1".
std::string stem_of(const std::string& name) {
  std::string plain = lowered(name), stem;
  std::ranges::replace_if(
      plain, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  for (const std::string_view word : split(plain, ' ')) {
    if (word.empty() || meter_unit(word)) continue;
    const std::size_t digit = word.find_first_of("0123456789");
    if (digit == std::string_view::npos) {
      stem += word.size() == 1 || has_word(word, "left right primary secondary") ? "@" : word;
    } else {
      stem += joined(words_in(word), "#") + '#';
    }
    stem += ' ';
  }
  return stem;
}

}  // namespace

std::optional<MeterUnit> meter_unit(std::string_view word) {
  constexpr std::array<MeterUnit, 6> units{{{"W", 1, false},
                                            {"kW", 1e3, false},
                                            {"MW", 1e6, false},
                                            {"Wh", 3.6e3, true},
                                            {"kWh", 3.6e6, true},
                                            {"MWh", 3.6e9, true}}};
  if (word.starts_with('m')) return std::nullopt;
  std::string plain = lowered(word);
  if (plain == "watt" || plain == "watts") plain = "w";
  if (plain == "kilowatt" || plain == "kilowatts") plain = "kw";
  for (const MeterUnit& unit : units) {
    if (equal_ignoring_case(unit.name, plain)) return unit;
  }
  return std::nullopt;
}

std::optional<MeterUnit> unit_in_title(std::string_view title) {
  std::optional<MeterUnit> last;
  for (const std::string& word : words_in(title)) {
    if (const auto unit = meter_unit(word)) {
      last = unit;
    } else if (last && !last->counter && has_word(word, "h hr hrs hour hours")) {
      last = meter_unit(std::string(last->name) + "h");
    }
  }
  return last;
}

bool names_a_time(std::string_view title) {
  return has_word(title, "time date timestamp datetime ts epoch") && !has_word(title, "zone") &&
         !unit_in_title(title);
}

bool names_a_feed(std::string_view title) {
  return has_word(
             title,
             "feed pdu outlet inlet circuit device meter name host hostname sensor phase channel metric") &&
         !has_word(title,
                   "a v hz c va kva current voltage amps volts temp temperature status state load factor pf");
}

bool names_a_reading(std::string_view title) {
  if (has_word(
          title,
          "va kva var kvar vah kvah kvarh apparent reactive factor pf peak max maximum min minimum limit "
          "threshold cap rated capacity status state cost price")) {
    return false;
  }
  return unit_in_title(title) || has_word(title, "power pwr activepower realpower energy value reading");
}

std::set<std::string> parts_of_the_load(std::set<std::string> names, const std::string& flag,
                                        const Location& where) {
  const auto is_total = [](const std::string& name) { return has_word(name, "total sum"); };
  if (std::ranges::any_of(names, is_total))
    std::erase_if(names, [&](const std::string& name) { return !is_total(name); });
  std::set<std::string> stems;
  for (const std::string& name : names) stems.insert(stem_of(name));
  if (stems.size() <= 1) return names;
  const std::vector<std::string> listed(names.begin(), names.end());
  throw InputError(where,
                   fmt::format("it is not clear which of these add up to the load: '{}'",
                               printable(joined(listed, "', '"))),
                   fmt::format("name each that does with {}", flag));
}

}  // namespace wattmark::power
