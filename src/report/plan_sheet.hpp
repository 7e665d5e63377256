#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "report/table.hpp"

// What every plan's CSV is written with.
namespace wattmark::report {

// A row draws on several nested objects. Columns are added for each in turn, from the outermost.
class PlanSheet {
 public:
  // Paths into the next object. A column is named by its path's last key, or by what comes before a "=".
  PlanSheet& columns(std::string_view paths) {
    std::vector<std::string>& level = levels_.emplace_back();
    for (const std::string_view column : split(paths, ',')) {
      const std::size_t equals = column.find('=');
      const bool named = equals != std::string_view::npos;
      titles_.emplace_back(named ? column.substr(0, equals) : column.substr(column.rfind('.') + 1));
      level.emplace_back(named ? column.substr(equals + 1) : column);
    }
    return *this;
  }

  void add_row(std::initializer_list<const json::value*> objects) {
    auto level = levels_.begin();
    for (const json::value* object : objects) {
      for (const std::string& path : *level++)
        rows_ += (object != nullptr ? csv_cell(*object, path) : "") + ',';
    }
    rows_.back() = '\n';
  }

  std::string text() const { return csv::text_row(titles_) + rows_; }

 private:
  std::vector<std::vector<std::string>> levels_;
  std::vector<std::string> titles_;
  std::string rows_;
};

inline const std::string study_columns =
    "study=label,model,workload=workload_label,simulated,interactivity_basis";
inline const std::string name_columns = "series,hardware,engine,precision,imported_from,unofficial";
inline const std::string run_columns = "date,run_id,run_url";
inline const std::string point_columns = "point_id,case,concurrency,layout=layout_label," + run_columns;
inline const std::string tariff_columns = "price_table,tier,own_usd_per_gpu_hour";

}  // namespace wattmark::report
