#include "report/slo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/significant.hpp"
#include "base/text.hpp"
#include "report/measures.hpp"
#include "report/point_view.hpp"

namespace wattmark::report {
namespace {

// Those that every point has a key for, from one that has each latency and GPU count.
std::vector<std::string> figure_names() {
  store::StoredPoint sample;
  sample.deployment.prefill_gpus = sample.deployment.decode_gpus = 1;
  records::Summary& summary = sample.summary;
  for (auto* latency :
       {&summary.ttft_ms, &summary.tpot_ms, &summary.itl_ms, &summary.e2e_ms, &summary.second_token_ms,
        &summary.first_answer_ms, &summary.ttft_from_due_ms, &summary.e2e_from_due_ms}) {
    latency->emplace();
  }
  std::vector<std::string> names{std::string(error_share), std::string(goodput_share)};
  for (const auto& field : records::to_json(records::MeasuredPower{})) {
    const std::string key(field.key());
    if (key.ends_with("_w") || key.find("joules_per_") != std::string::npos) names.push_back("power." + key);
  }
  for (const auto& field : point_json(sample)) {
    const std::string key(field.key());
    if (key.find("_per_s") != std::string::npos || key.ends_with("gpus") || key == "concurrency")
      names.push_back(key);
    if (!key.ends_with("_ms") && key != "requests") continue;
    for (const auto& statistic : field.value().as_object())
      names.push_back(key + "." + std::string(statistic.key()));
  }
  return names;
}

// `part` is a view into `whole`, and gets a mark under it.
InputError fault_at(std::string_view whole, std::string_view part, std::string_view problem,
                    std::string remedy) {
  constexpr std::size_t shown_before = 60, shown_after = 40;
  const auto at = static_cast<std::size_t>(part.data() - whole.data());
  const std::size_t from = at > shown_before ? at - shown_before : 0;
  std::string before(whole.substr(from, at - from));
  // One byte is then one cell, so the mark lines up.
  std::ranges::replace_if(
      before, [](char c) { return c < ' ' || c > '~'; }, '?');
  return {
      fmt::format("{}\n    {}{}\n    {:{}}{:~<{}}", problem, before, printable(whole.substr(at), shown_after),
                  "", before.size(), "^", std::clamp<std::size_t>(part.size(), 1, shown_after)),
      std::move(remedy)};
}

// Without the white space at its ends, and still a view into the same text if nothing else is left.
std::string_view core_of(std::string_view text) {
  const std::string_view core = trimmed(text);
  return core.empty() ? text.substr(text.size()) : core;
}

std::string nearest_figure(std::string_view given, const std::vector<std::string>& names) {
  const std::string word = lowered(given);
  if (std::ranges::count(names, word + ".p99") > 0) return word + ".p99";
  if (word.starts_with("err") || word.starts_with("fail")) return std::string(error_share);
  if (word == "goodput") return std::string(goodput_share);
  if (word == "power" || word == "power_w" || word == "watt") return "watts";
  return nearest_word(word, names);
}

Slo parse_slo(std::string_view whole, std::string_view text) {
  const std::string form =
      "give a figure, a sign and a number, in quotes: 'ttft_ms.p99<500' or 'interactivity_tokens_per_s>=30'";
  const auto sign = text.find_first_of("<>=");
  if (sign == std::string_view::npos || text[sign] == '=') {
    throw fault_at(whole, text.substr(std::min(sign, text.size()), 1),
                   "this limit lacks <, <=, > or >=", form);
  }
  const bool inclusive = text.substr(sign + 1).starts_with('=');
  const std::string_view name = core_of(text.substr(0, sign));
  const std::string_view number = core_of(text.substr(sign + (inclusive ? 2 : 1)));
  if (name.empty()) throw fault_at(whole, name, "this limit names no figure", form);
  Slo slo{name == "watts" ? "power.avg_total_gpu_power_w" : std::string(name), text[sign] == '<', inclusive};
  static const std::vector<std::string> names = figure_names();
  if (std::ranges::count(names, slo.figure) == 0) {
    throw fault_at(whole, name, "this limit names no known figure",
                   fmt::format("the nearest is '{}'", nearest_figure(name, names)));
  }

  const bool is_share = slo.figure == error_share || slo.figure == goodput_share;
  const bool percent = is_share && number.ends_with('%');
  const auto limit = parse_double(trimmed(number.substr(0, number.size() - (percent ? 1 : 0))));
  if (!limit) {
    const std::size_t digits = std::min(number.find_first_not_of("0123456789."), number.size());
    if (digits > 0 && parse_double(number.substr(0, digits)))
      throw fault_at(whole, number.substr(digits),
                     "this limit goes on after its number; the unit is the figure's", form);
    throw fault_at(whole, number, "this limit needs a number here", form);
  }
  // 99.9 / 100 is a little over 0.999, which 999 good requests of 1000 would then miss.
  slo.limit = percent ? to_significant(*limit / 100, 15) : *limit;
  if (is_share && (slo.limit < 0 || slo.limit > 1))
    throw fault_at(whole, number, "a share lies from 0 to 1", "write it like 0.01 or 1%");
  return slo;
}

std::optional<double> share_in(const json::value& point, std::string_view figure) {
  const json::value* requests = member(point, "requests");
  if (requests == nullptr) return std::nullopt;
  const auto completed = number_member(*requests, "completed"), failed = number_member(*requests, "failed");
  const std::optional<double> errors = failed_share(completed, failed);
  if (!errors || figure == error_share) return errors;
  const auto good = number_member(point, "goodput_requests_per_s"),
             all = number_member(point, "requests_per_s");
  if (!good || !all || *all == 0) return std::nullopt;
  return std::round(*good / *all * *completed) / (*completed + *failed);
}

}  // namespace

std::string Slo::text() const {
  return fmt::format("{}{}{}{}", figure, at_most ? '<' : '>', inclusive ? "=" : "", limit);
}

std::optional<double> Slo::figure_in(const json::value& point) const {
  if (figure == error_share || figure == goodput_share) return share_in(point, figure);
  const auto dot = figure.find('.');
  if (dot == std::string::npos) return number_member(point, figure);
  const json::value* group = member(point, figure.substr(0, dot));
  return group != nullptr ? number_member(*group, figure.substr(dot + 1)) : std::nullopt;
}

bool Slo::holds(const json::value& point) const {
  const auto value = figure_in(point);
  return value && allows(*value);
}

bool Slo::allows(double value) const {
  return value == limit ? inclusive : (value < limit) == at_most;
}

std::vector<Slo> parse_slos(std::string_view text) {
  std::vector<Slo> slos;
  for (const std::string_view part : split(text, ',')) slos.push_back(parse_slo(text, part));
  return slos;
}

}  // namespace wattmark::report
