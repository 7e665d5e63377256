#include "base/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/text.hpp"

namespace wattmark {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string unknown_key_remedy(std::string_view word, std::span<const std::string> names) {
  if (names.empty()) return "remove it";
  const std::string nearest = nearest_word(word, names);
  const std::size_t most_edits = std::min(std::max<std::size_t>(2, nearest.size() / 3), nearest.size() - 1);
  if (word.size() <= nearest.size() + most_edits &&
      edit_distance(lowered(word), lowered(nearest)) <= most_edits)
    return "rename it to '" + nearest + "' or remove it";
  return "remove it, or use one of: " + printable(joined(names, ", "), 1000);
}

}  // namespace wattmark
