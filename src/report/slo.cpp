#include "report/slo.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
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
  std::vector<std::string> names;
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

Slo parse_slo(std::string_view text) {
  const auto sign = text.find_first_of("<>");
  const bool inclusive = sign != std::string_view::npos && text.substr(sign + 1).starts_with('=');
  const auto limit = sign == std::string_view::npos
                         ? std::nullopt
                         : parse_double(trimmed(text.substr(sign + (inclusive ? 2 : 1))));
  if (!limit) {
    throw InputError(fmt::format("--slo cannot be '{}'", printable(text, 60)),
                     "give a figure, a sign and a number, in quotes: 'ttft_ms.p99<500' or "
                     "'interactivity_tokens_per_s>=30'");
  }
  Slo slo{std::string(trimmed(text.substr(0, sign))), text[sign] == '<', inclusive, *limit};
  const std::vector<std::string> names = figure_names();
  if (std::ranges::count(names, slo.figure) == 0) {
    throw InputError(fmt::format("--slo names no figure in '{}'", printable(slo.figure, 60)),
                     fmt::format("the nearest is '{}'", nearest_word(slo.figure, names)));
  }
  return slo;
}

}  // namespace

std::string Slo::text() const {
  return fmt::format("{}{}{}{}", figure, at_most ? '<' : '>', inclusive ? "=" : "", limit);
}

std::optional<double> Slo::figure_in(const json::value& point) const {
  const auto dot = figure.find('.');
  if (dot == std::string::npos) return number_member(point, figure);
  const json::value* group = member(point, figure.substr(0, dot));
  return group != nullptr ? number_member(*group, figure.substr(dot + 1)) : std::nullopt;
}

bool Slo::holds(const json::value& point) const {
  const auto value = figure_in(point);
  return value && (*value == limit ? inclusive : (*value < limit) == at_most);
}

std::vector<Slo> parse_slos(std::string_view text) {
  std::vector<Slo> slos;
  for (const std::string_view part : split(text, ',')) slos.push_back(parse_slo(part));
  return slos;
}

}  // namespace wattmark::report
