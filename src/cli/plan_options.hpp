#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/power_flags.hpp"
#include "planning/cost.hpp"
#include "report/report.hpp"
#include "store/store.hpp"

// The flags that every `plan` command takes.
namespace wattmark::cli {

template <class Choice>
std::vector<std::pair<std::string, Choice>> plan_choices() {
  std::vector<std::pair<std::string, Choice>> choices;
  for (const std::string_view word : words_of(Choice()))
    choices.emplace_back(word, static_cast<Choice>(choices.size()));
  return choices;
}

struct PlanOptions {
  std::string db = store::default_location;
  report::Format format = report::Format::table;
  bool json = false;
  planning::Selection selection;
  PowerFlags power;
  planning::Tariff tariff;

  // With the selection's flags.
  void add_output_to(Command& command);
  void add_costs_to(Command& command);
  void note_unless_modelled(bool modelled, const char* remedy) const;

  // Both throw InputError.
  report::Format chosen_format() const;
  std::vector<planning::Study> studies_in(planning::Points points, const records::Catalog& catalog) const;
};

void add_plan_size(Command& plan);

}  // namespace wattmark::cli
