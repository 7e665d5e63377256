#include "report/power_batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/csv.hpp"
#include "base/text.hpp"
#include "power/estimate.hpp"

namespace wattmark::report {
namespace {

constexpr std::string_view batch_inputs = "hardware,basis,gpu_w,grace_w,module_w,pue";
constexpr std::string_view batch_outputs =
    "pre_fan_w,fan_w,modules_w,regulator_w,tray_fixed_w,switch_trays_w,conversion_w,dc_w,efficiency,"
    "supply_loss_w,ac_w,facility_w,ac_per_gpu_w,facility_per_gpu_w";
constexpr std::string_view batch_details =
    "ac_low_w,ac_high_w,facility_low_w,facility_high_w,band_origin,detail,system_power_profile";

using BatchColumns = std::map<std::string_view, std::optional<std::size_t>>;

// One row in the making. Its JSON echoes each input, as a number where it is one.
class BatchRow {
 public:
  BatchRow(const csv::Reader& reader, const BatchColumns& columns) : reader_(reader), columns_(columns) {}

  json::object modelled(const records::Catalog& catalog, std::optional<double> pue) {
    const std::string hardware = lowered(text("hardware"));
    cells_["hardware"] = hardware;
    power::UnitInput input{
        .gpu_w = number("gpu_w"), .grace_w = number("grace_w"), .module_w = number("module_w")};
    input.basis = basis_of(input);
    if (!pue) pue = number("pue");
    if (pue) cells_["pue"] = *pue;

    power::Derived<power::Estimate> result = power::estimate(hardware, input, catalog, pue);
    const auto* refusal = std::get_if<power::Refusal>(&result);
    if (!fault_.empty() && (refusal == nullptr || refusal->reason != power::Reason::hardware))
      result = power::Refusal{power::Reason::model_domain, fault_};
    add_result(result);
    return std::move(cells_);
  }

 private:
  std::string_view text(std::string_view name) const {
    const auto column = columns_.at(name);
    return column ? reader_.cell(*column) : std::string_view();
  }

  std::optional<double> number(std::string_view name) {
    std::string_view cell = text(name);
    if (name.ends_with("_w") && cell.size() > 1 && (cell.ends_with('W') || cell.ends_with('w')) &&
        parse_double(trimmed(cell.substr(0, cell.size() - 1)))) {
      cell = trimmed(cell.substr(0, cell.size() - 1));
    }
    if (cell.empty()) return std::nullopt;
    const csv::DecimalMark mark = reader_.dialect().decimal_mark;
    // The reader words the error: "1,234" is the whole file's fault, not this row's.
    const auto value = csv::is_ambiguous_number(cell, mark) ? reader_.number(columns_.at(name).value())
                                                            : csv::parse_number(cell, mark);
    cells_[name] = value ? json::value(*value) : json::value(printable(cell));
    if (!value && fault_.empty())
      fault_ = fmt::format("{} is '{}', not a finite number", name, printable(cell, 40));
    return value;
  }

  power::MeasuredBasis basis_of(const power::UnitInput& input) {
    using power::MeasuredBasis;
    std::string given = lowered(text("basis"));
    std::ranges::replace_if(
        given, [](char c) { return c == '_' || c == ' '; }, '-');
    if (given.empty()) {
      const auto implied = input.grace_w ? MeasuredBasis::gpu_plus_grace : MeasuredBasis::chassis;
      given = name_of(input.module_w ? MeasuredBasis::module : implied);
    }
    cells_["basis"] = given;
    for (const auto basis : {MeasuredBasis::chassis, MeasuredBasis::module, MeasuredBasis::gpu_plus_grace}) {
      if (given == name_of(basis)) return basis;
    }
    fault_ = fmt::format("the basis '{}' is not chassis, module or gpu-plus-grace", printable(given, 40));
    return MeasuredBasis::chassis;
  }

  void add_result(const power::Derived<power::Estimate>& result) {
    if (const auto* refusal = std::get_if<power::Refusal>(&result)) {
      cells_["status"] = name_of(refusal->reason);
      cells_["detail"] = refusal->detail;
      return;
    }
    const auto& estimate = std::get<power::Estimate>(result);
    cells_["pue"] = estimate.pue;
    cells_["status"] = "ok";
    for (const auto& figure : to_json(estimate.runs.front().breakdown)) cells_[figure.key()] = figure.value();
    if (estimate.band) {
      cells_["ac_low_w"] = estimate.band->low.ac_w;
      cells_["ac_high_w"] = estimate.band->high.ac_w;
      cells_["facility_low_w"] = estimate.band->low.facility_w;
      cells_["facility_high_w"] = estimate.band->high.facility_w;
      cells_["band_origin"] = estimate.band->origin;
      if (estimate.band->may_overload) cells_["detail"] = "the top of the band would overload the supplies";
    }
    cells_["system_power_profile"] = label_of(estimate.provenance);
  }

  const csv::Reader& reader_;
  const BatchColumns& columns_;
  json::object cells_;
  std::string fault_;
};

// Whole numbers keep a ".0", as in the published cases.
std::string batch_cell(const json::value* value) {
  if (value == nullptr || value->is_null()) return {};
  if (value->is_string()) return csv::text_cell(value->get_string());
  const std::string text = fmt::format("{}", value->as_double());
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

csv::Reader open_batch(const std::string& path) {
  csv::Reader reader(TextStream(path, 64 * mebibyte), [](const csv::Cells& cells) {
    return cells.size() > 1 && std::ranges::any_of(cells, [](std::string_view cell) {
             return equal_ignoring_case(cell, "hardware");
           });
  });
  if (!reader.column("hardware") || (!reader.column("gpu_w") && !reader.column("module_w"))) {
    throw InputError(
        reader.where(), fmt::format("the columns are {}", printable(joined(reader.header(), ", "))),
        fmt::format("name them from {}; hardware and one of gpu_w and module_w are needed", batch_inputs));
  }
  return reader;
}

std::vector<std::string> unread_columns(const csv::Reader& reader) {
  std::vector<std::string> titles = reader.header();
  const std::string known = fmt::format("{},status,{},{}", batch_inputs, batch_outputs, batch_details);
  for (const std::string_view name : split(known, ',')) {
    if (const auto column = reader.column(name)) titles[*column].clear();
  }
  std::erase(titles, "");
  return titles;
}

}  // namespace

BatchResult run_power_batch(const std::string& path, const records::Catalog& catalog,
                            const BatchOptions& options) {
  std::string header = fmt::format("{},status,{}", batch_inputs, batch_outputs);
  if (options.details || options.json) header += fmt::format(",{}", batch_details);
  const std::vector<std::string_view> columns = split(header, ',');

  csv::Reader reader = open_batch(path);
  BatchResult result{.text = options.json ? "{\"label\": \"modelled\", \"cases\": [" : header + '\n'};
  result.unread_columns = unread_columns(reader);
  BatchColumns inputs;
  for (const std::string_view name : split(batch_inputs, ',')) inputs[name] = reader.column(name);
  while (reader.next()) {
    const Location where = reader.where();
    if (++result.rows > max_batch_rows)
      throw InputError(where, fmt::format("there are more than {} rows", max_batch_rows), "split the file");
    const auto& cells = reader.cells();
    if (cells.size() > reader.header().size() && !cells.back().empty()) {
      throw InputError(
          where, fmt::format("this row has {} cells under {} columns", cells.size(), reader.header().size()),
          "put quotes around a cell that holds the separator");
    }
    const json::object row = BatchRow(reader, inputs).modelled(catalog, options.pue);
    if (const std::string_view status = row.at("status").as_string(); status != "ok") {
      result.refusals.push_back(fmt::format("{}:{}: {}: {}", where.file, where.line, status,
                                            std::string_view(row.at("detail").as_string())));
    }
    if (options.json) {
      json::object ordered;
      for (const std::string_view name : columns)
        ordered[name] = row.contains(name) ? row.at(name) : json::value();
      result.text += (result.rows > 1 ? ",\n  " : "\n  ") + compact_json(ordered);
    } else {
      for (const std::string_view name : columns) result.text += batch_cell(row.if_contains(name)) + ',';
      result.text.back() = '\n';
    }
  }
  if (result.rows == 0)
    throw InputError({path}, "there are no rows under the header", "add one for each case");
  if (options.json) result.text += "\n]}\n";
  return result;
}

}  // namespace wattmark::report
