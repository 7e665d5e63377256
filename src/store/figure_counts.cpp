#include "store/figure_counts.hpp"

#include "store/sql.hpp"

namespace wattmark::store {

std::map<std::string, FigureCount> figure_counts(const Store& store) {
  std::map<std::string, FigureCount> counts;
  if (!store.database().has_version(2)) return counts;
  // Each run's highest attempt comes last, and so is the one that stays.
  Statement rows(store.database(),
                 "SELECT run_id, count(*), max(simulated) FROM figures "
                 "GROUP BY run_id, attempt ORDER BY run_id, attempt");
  while (rows.next_row()) {
    std::string run_id;
    FigureCount count;
    rows.read(run_id, count.figures, count.any_simulated);
    counts[run_id] = count;
  }
  return counts;
}

}  // namespace wattmark::store
