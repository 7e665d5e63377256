#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "planning/labels.hpp"
#include "report/measures.hpp"
#include "report/router_tracks.hpp"
#include "report/within_run.hpp"
#include "store/catalog.hpp"

namespace wattmark::report {

// One measurement of any kind, as a comparison sees it. It refers to what it was made from.
struct Result : TrackEntry {
  enum class Kind : std::uint8_t { point, cell, score, figure };

  Kind kind = Kind::point;
  std::string track;  // Equal for the results of one configuration, in any store or file.
  std::string name;   // Of a cell or a history's figure.
  const store::StoredPoint* point = nullptr;  // Also of a cell that was measured here.
  const store::StoredEvaluation* evaluation = nullptr;
  KeyedFigures figures;         // Unless it is a point.
  std::optional<double> items;  // How many requests or questions its shares are of.
  std::optional<std::uint32_t> concurrency;
  bool simulated = false;
  // Either is empty if there is nothing to read.
  std::function<WithinRun()> within_run;
  std::function<std::vector<records::EvaluationItem>()> answers;

  std::optional<double> figure(const Measure& measure) const;
  std::string_view case_name() const;
  // An empty one for an imported cell or figure.
  const records::Deployment& deployment() const;
  // Its configuration in the shape of a point. A score's protocol is its workload.
  records::Point setup() const;
  planning::Namesake namesake() const;
  // Why it is not valid.
  std::string fault() const;
};
using ResultList = std::vector<const Result*>;

Result result_of(const store::StoredPoint& point);
Result result_of(const TrackedCell& cell);
Result result_of(const store::StoredEvaluation& evaluation);
Result result_of(const records::NamedFigure& figure);

const char* name_of(Result::Kind kind);

// By date, then run. One without a date is the oldest.
bool is_earlier(const Result& a, const Result& b);

// Of two on one track. Scores compare only under one protocol.
bool is_asked_alike(const Result& a, const Result& b);

// Over those that have the figure.
std::optional<double> mean_figure(const ResultList& results, const Measure& measure);

// Each part is oldest first. Tracks are by kind, model, case and load.
std::vector<ResultList> split_by_track(ResultList results);
std::vector<ResultList> split_by_run(ResultList results);

// Takes out each result that republishes an earlier one, or is the same measurement as one of `counted`.
// Gives their number.
std::size_t drop_copies(ResultList& results, const ResultList& counted = {});

// A different label for each.
std::vector<std::string> labels_of(const ResultList& results);

}  // namespace wattmark::report
