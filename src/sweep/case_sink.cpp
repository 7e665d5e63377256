#include "sweep/case_sink.hpp"

#include <algorithm>

namespace wattmark::sweep {

void CaseSink::add_requests(std::span<const records::Request> requests) {
  const auto has_secret = [&](const records::Request& request) {
    return secrets_.hide(request.error) != request.error;
  };
  if (std::ranges::none_of(requests, has_secret)) return store_.add_requests(requests);
  std::vector<records::Request> hidden(requests.begin(), requests.end());
  for (records::Request& request : hidden) request.error = secrets_.hide(request.error);
  store_.add_requests(hidden);
}

void CaseSink::add_series(std::span<const records::Series> series) {
  // Servers publish their configuration as labels.
  std::vector<records::Series> hidden(series.begin(), series.end());
  for (records::Series& one : hidden) one.labels = secrets_.hide(one.labels);
  store_.add_series(hidden);
}

void CaseSink::finish_point(const records::Point& point) {
  records::Point finished = without_secrets(point);
  records::Verdict& verdict = finished.summary.verdict;
  if (!verdict.valid && server_ != nullptr) {
    // A dying server's connections close a moment before its end is known.
    const auto wait = std::chrono::seconds(point.summary.requests.failed > 0 ? 1 : 0);
    if (const auto ending = server_->ending(wait)) {
      verdict.reasons.insert(verdict.reasons.begin(),
                             "server_ended: the server " + *ending + " during the run");
    }
  }
  store_.finish_point(finished);
}

records::Point CaseSink::without_secrets(records::Point point) const {
  for (auto& entry : point.plan) secrets_.hide_in(entry.value());
  for (auto& [name, value] : point.workload.settings) value = secrets_.hide(value);
  for (auto& [cause, group] : point.summary.failures) group.example = secrets_.hide(group.example);
  for (std::string& reason : point.summary.verdict.reasons) reason = secrets_.hide(reason);
  for (std::string& warning : point.summary.verdict.warnings) warning = secrets_.hide(warning);
  return point;
}

}  // namespace wattmark::sweep
