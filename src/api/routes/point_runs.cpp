#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "api/refusal.hpp"
#include "api/routes/point_parts.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/labels.hpp"
#include "records/curve_key.hpp"
#include "report/point_power.hpp"
#include "report/point_view.hpp"
#include "store/figure_counts.hpp"
#include "store/request_presence.hpp"
#include "store/run_alias.hpp"

namespace wattmark::api {
namespace {

constexpr std::uint64_t log_page_bytes = std::uint64_t{64} << 10;
// What the list asks for at first, so that its cost does not grow with the store.
constexpr const char* first_runs_target = "/runs?limit=50";

struct ListedRun {
  store::StoredRun run;  // Its latest attempt.
  std::vector<const store::StoredPoint*> points;
  std::vector<const records::Deployment*> scored;
  store::FigureCount named;
};

// Newest first. Points that name no run are listed as one with an empty id.
const std::vector<ListedRun>& listed_runs(Results& results) {
  return results.kept("ListedRuns", [&] {
    std::map<std::string, ListedRun> by_id;
    if (results.store() != nullptr) {
      for (const store::StoredRun& run : store::runs(*results.store())) by_id[run.id].run = run;
      for (const auto& [id, count] : store::figure_counts(*results.store())) by_id[id].named = count;
    }
    for (const store::StoredEvaluation& score : results.evaluations())
      by_id[score.run.id].scored.push_back(&score.deployment);
    for (const store::StoredPoint& point : results.points()) by_id[point.run.id].points.push_back(&point);
    std::vector<ListedRun> runs;
    runs.reserve(by_id.size());
    for (auto& entry : by_id) runs.push_back(std::move(entry.second));
    std::ranges::sort(runs,
                      [](const ListedRun& a, const ListedRun& b) { return records::is_older(b.run, a.run); });
    return runs;
  });
}

json::object listed_run_json(const ListedRun& listed) {
  const store::StoredRun& run = listed.run;
  json::object out = to_json(run);
  out["label"] = planning::label_of(run);
  out["points"] = listed.points.size();
  out["evaluations"] = run.evaluations;
  out["figures"] = listed.named.figures;
  out["series"] = run.series;
  out["logs"] = run.logs;
  out["failed_rows"] = run.rows.failed;
  std::set<std::string> models, hardware;
  std::size_t invalid = 0;
  bool simulated = listed.named.any_simulated;
  const auto take = [&](const records::Deployment& deployment) {
    if (!deployment.model.empty()) models.insert(deployment.model);
    if (!deployment.hardware.empty()) hardware.insert(deployment.hardware);
    simulated |= deployment.simulated;
  };
  for (const records::Deployment* deployment : listed.scored) take(*deployment);
  for (const store::StoredPoint* point : listed.points) {
    take(point->deployment);
    if (!point->summary.verdict.valid) ++invalid;
  }
  out["invalid_points"] = invalid;
  out["simulated"] = simulated;
  out["models"] = json::array(models.begin(), models.end());
  out["hardware"] = json::array(hardware.begin(), hardware.end());
  return out;
}

json::value run_list(Results& results, const Parameters& parameters) {
  const std::vector<ListedRun>& runs = listed_runs(results);
  const std::int64_t limit = parameters.integer("limit").value_or(std::ssize(runs));
  json::array list;
  for (const ListedRun& run : runs) {
    if (std::ssize(list) < limit) list.emplace_back(listed_run_json(run));
  }
  json::object out{{"total", runs.size()}};
  out["runs"] = std::move(list);
  return out;
}

json::object run_point_json(Results& results, const store::StoredPoint& point) {
  const records::Summary& summary = point.summary;
  const auto at_p99 = [](const std::optional<Distribution>& all) {
    return all ? or_null(all->p99) : json::value();
  };
  json::object out{{"point_id", point.id},
                   {"case", text_or_null(point.case_name)},
                   {"model", text_or_null(point.deployment.model)},
                   {"deployment_label", text_or_null(planning::label_of(point.deployment))},
                   {"workload_label", planning::label_of(point.workload)},
                   {"pressure_label", planning::label_of(point.pressure)},
                   {"valid", summary.verdict.valid},
                   {"simulated", point.deployment.simulated}};
  out["pressure"] = to_json(point.pressure);
  out["has_requests"] = store::has_requests(*results.store(), point.id);
  out["total_tokens_per_s"] = or_null(summary.total_tokens_per_s);
  out["total_tokens_per_s_per_gpu"] =
      or_null(planning::per_gpu(summary.total_tokens_per_s, point.deployment));
  out["interactivity_tokens_per_s"] = or_null(summary.interactivity_tokens_per_s);
  out["ttft_p99_ms"] = at_p99(summary.ttft_ms);
  out["avg_power_w"] = summary.power ? or_null(summary.power->avg_power_w) : json::value();
  out["power_verdict"] = text_or_null(report::power_verdict(point));
  add_standing(results, point.id, out);
  return out;
}

json::value one_run(Results& results, const Parameters& parameters) {
  const std::string id = parameters.text("id").value();
  const std::vector<ListedRun>& runs = listed_runs(results);
  const auto found = std::ranges::find_if(runs, [&](const ListedRun& listed) { return listed.run.id == id; });
  if (found == runs.end())
    throw NotFound(fmt::format("there is no run '{}'", printable(id, 120)),
                   "`wattmark db runs` lists the runs");
  json::array points;
  for (const store::StoredPoint* point : found->points) points.emplace_back(run_point_json(results, *point));
  json::object out, skipped;
  for (const auto& [reason, count] : found->run.rows.skipped) skipped[reason] = count;
  out["run"] = listed_run_json(*found);
  out["points"] = std::move(points);
  out["skipped_rows"] = std::move(skipped);
  out["logs"] = files_json(store::logs_of_run(*results.store(), id, found->run.attempt));
  out["sources"] = files_json(store::sources_of_run(*results.store(), id, found->run.attempt));
  return out;
}

std::vector<std::string> every_run(Results& results) {
  std::vector<std::string> targets;
  for (const ListedRun& listed : listed_runs(results))
    targets.push_back(target_of("/run", {{"id", listed.run.id}}));
  return targets;
}

json::value run_aliases(Results& results, const Parameters&) {
  json::array list;
  if (results.store() != nullptr) {
    for (const store::RunAlias& alias : store::aliases(*results.store(), wall_now()))
      list.emplace_back(to_json(alias));
  }
  json::object out;
  out["aliases"] = std::move(list);
  return out;
}

// Servers colour their output, and redraw a line after a carriage return.
std::string readable_log(std::string_view bytes) {
  std::string plain;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (bytes.substr(at, 2) == "\x1b[") {
      at = std::min(bytes.find_first_not_of("0123456789;?", at + 2), bytes.size());
    } else if (bytes.substr(at, 2) != "\r\n") {
      plain += bytes[at] == '\r' ? '\n' : bytes[at];
    }
  }
  std::vector<std::string> lines;
  for (const std::string_view line : split(plain, '\n')) lines.push_back(printable(line, 3 * log_page_bytes));
  return joined(lines, "\n");
}

json::value log_page(Results& results, const Parameters& parameters) {
  const std::int64_t id = parameters.integer("file_id").value();
  std::vector<store::StoredFile> logs;
  if (results.store() != nullptr) {
    logs = store::logs_of_run(*results.store(), parameters.text("run").value(),
                              static_cast<std::uint32_t>(parameters.integer("attempt").value()));
  }
  const auto log = std::ranges::find(logs, id, &store::StoredFile::id);
  if (log == logs.end())
    throw NotFound(fmt::format("that run has no log {}", id), "/api/v1/run lists its logs");
  const std::uint64_t pages =
      std::max<std::uint64_t>(1, (log->size_bytes + log_page_bytes - 1) / log_page_bytes);
  const auto page = static_cast<std::uint64_t>(parameters.integer("page").value());
  if (page >= pages) throw NotFound(fmt::format("the log has {} pages", pages), "count from 0, at its end");

  const std::uint64_t end = log->size_bytes - page * log_page_bytes,
                      start = end - std::min(end, log_page_bytes);
  std::string bytes;
  std::uint64_t passed = 0;
  const bool kept = store::read_bytes(*results.store(), log->sha256, [&](std::string_view piece) {
    const std::uint64_t from = std::max(start, passed),
                        to = std::min<std::uint64_t>(end, passed + piece.size());
    if (from < to) bytes += piece.substr(from - passed, to - from);
    passed += piece.size();
    return passed < end;
  });
  if (!kept) throw NotFound("the store lacks this log's text", "`wattmark db verify` checks the store");
  return json::object{{"name", log->name}, {"page", page}, {"pages", pages}, {"text", readable_log(bytes)}};
}

}  // namespace

// Logs are not exported: servers print their keys in them.
Routes run_routes() {
  return {{"/runs", run_list,
           [](Results&) {
             return std::vector<std::string>{first_runs_target, "/runs"};
           }},
          {"/run", one_run, every_run},
          {"/run-aliases", run_aliases, [](Results&) { return std::vector<std::string>{"/run-aliases"}; }},
          {"/logs/{file_id}", log_page}};
}

}  // namespace wattmark::api
