#include "report/republished.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string_view>

#include "planning/likeness.hpp"
#include "store/catalog.hpp"

namespace wattmark::report {
namespace {

// As ".../runs/7" and "...?buildId=7" do. A link to a job's front page is the same every night.
bool has_run_number(std::string_view link) {
  for (std::size_t at = link.find_first_of("/="); at != std::string_view::npos;
       at = link.find_first_of("/=", at + 1)) {
    const std::size_t end = std::min(link.find_first_not_of("0123456789", at + 1), link.size());
    if (end > at + 1 &&
        (end == link.size() || std::string_view("/?&#").find(link[end]) != std::string_view::npos))
      return true;
  }
  return false;
}

}  // namespace

Imprint imprint_of(const records::Point& point) {
  if (!planning::is_imported(point)) return std::nullopt;
  std::vector<std::optional<double>> figures{point.summary.duration_s};
  for (const Measure& measure : measures()) {
    if (measure.of) figures.push_back(measure.of(point));
  }
  return std::pair(point.deployment.image, std::move(figures));
}

Imprint imprint_of(const store::StoredEvaluation& evaluation) {
  // A history keeps neither answers nor a protocol.
  if (evaluation.items > 0 || !evaluation.protocol.empty()) return std::nullopt;
  std::vector<std::optional<double>> figures{evaluation.score, evaluation.strict_score,
                                             evaluation.robust_score, evaluation.draft_acceptance};
  figures.emplace_back(evaluation.few_shot);
  return std::pair(evaluation.deployment.image, std::move(figures));
}

Imprint imprint_of(const KeyedFigures& imported) {
  std::vector<std::optional<double>> figures;
  figures.reserve(imported.size());
  for (const auto& figure : imported) figures.push_back(figure.second);
  return std::pair(std::string(), std::move(figures));
}

std::vector<std::size_t> originals_among(const std::vector<const records::Run*>& runs,
                                         const std::function<Imprint(std::size_t)>& imprint_at) {
  // Few links are shared, and only their results need an imprint.
  std::map<std::string_view, std::string_view> first_run_of;
  std::set<std::string_view> shared;
  for (const records::Run* run : runs) {
    if (first_run_of.try_emplace(run->url, run->id).first->second != run->id && has_run_number(run->url))
      shared.insert(run->url);
  }
  std::vector<std::size_t> originals(runs.size());
  std::iota(originals.begin(), originals.end(), std::size_t{0});
  std::map<std::pair<std::string_view, Imprint>, std::size_t> firsts;
  for (std::size_t at = 0; at < runs.size(); ++at) {
    if (!shared.contains(runs[at]->url)) continue;
    Imprint imprint = imprint_at(at);
    if (!imprint) continue;
    const std::size_t first = firsts.try_emplace({runs[at]->url, std::move(imprint)}, at).first->second;
    if (runs[first]->id != runs[at]->id) originals[at] = first;
  }
  return originals;
}

}  // namespace wattmark::report
