#include "cli/eval_run.hpp"

#include <fmt/core.h>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cli/label_flags.hpp"
#include "cli/load_runner.hpp"
#include "eval/lm_eval_file.hpp"
#include "load/endpoint.hpp"
#include "matrix/host.hpp"
#include "report/eval_view.hpp"
#include "report/live_view.hpp"
#include "report/summary_file.hpp"
#include "sweep/new_run.hpp"
#include "sweep/offline.hpp"
#include "sweep/score_keeping.hpp"

namespace wattmark::cli {
namespace {

void append_score_to_job_summary(const store::StoredEvaluation& evaluation, const std::string& verdict) {
  const std::string path = matrix::this_host().variable("GITHUB_STEP_SUMMARY");
  if (path.empty()) return;
  const std::string text =
      fmt::format("### Accuracy\n\n{}\n{}\n",
                  report::markdown_table(report::evaluations_table({&evaluation, 1}), "Protocol"),
                  report::markdown_text(verdict));
  report::append_to_summary_file(path, [&](std::size_t max_bytes) {
    if (text.size() <= max_bytes) return std::string(text);
    fmt::print(stderr, "warning: the job summary is full, so the score is not in it\n");
    return std::string();
  });
}

int print_judged(const store::StoredEvaluation& evaluation, const eval::Gate& gate, bool as_json) {
  const std::vector<std::string> faults = gate.faults(evaluation);
  std::string verdict = gate.threshold || gate.draft_threshold ? "Passed." : "";
  if (!faults.empty()) verdict = fmt::format("Failed: {}.", joined(faults, "; "));
  if (as_json) {
    json::object document = report::evaluation_json(evaluation);
    document["draft_threshold"] = or_null(gate.draft_threshold);
    document["passed"] = verdict.empty() ? json::value() : json::value(faults.empty());
    document["faults"] = json::array(faults.begin(), faults.end());
    fmt::print("{}", pretty_json(document));
    if (!faults.empty()) fmt::print(stderr, "{}\n", verdict);
  } else {
    fmt::print("{}{}", report::evaluation_text(evaluation), verdict.empty() ? "" : "\n" + verdict + "\n");
  }
  std::fflush(stdout);
  if (evaluation.complete != true) fmt::print(stderr, "Add --resume to try only those items again.\n");
  append_score_to_job_summary(evaluation, verdict);
  return faults.empty() ? exit_done : exit_failed;
}

}  // namespace

void EvalRun::declare_server(Command& command) {
  load::Target& target = server.target;
  target.api_key = environment_variable("OPENAI_API_KEY").value_or("");
  command.section("Server");
  command.text("--url", target.url, "URL", "An OpenAI-compatible server or router, with or without /v1");
  command.text("--model", target.model, "NAME", "Model to score (default: the server's first)");
  command.option("--api-key", "KEY", "Bearer key (default: OPENAI_API_KEY)",
                 [&target](const std::string& key) { target.api_key = trimmed(key); });
  command.text("--ca-file", target.ca_file, "FILE", "Trust these certificates instead of the system's");
}

void EvalRun::declare_result(Command& command) {
  command.section("What is being scored");
  command.text("--name", case_name, "NAME", "A name for the result");
  command.text("--hardware", deployment.hardware, "NAME", "Such as h100");
  command.text("--engine", deployment.engine, "NAME", "Such as vllm");
  command.text("--precision", deployment.precision, "NAME", "Such as fp8");
  add_setting_flag(command, deployment);
  command.section("Result");
  command.number("--threshold", gate.threshold, {0, 1}, "A lower score fails");
  command.flag("--resume", resume, "Go on from an earlier run with the same server and settings");
  command.flag("--offline", offline, "Download nothing");
  command.text("--log-dir", log_root, "DIR", "Holds logs and unfinished work");
  command.text("--output", output, "FILE", "Also write the scores in lm-eval's format");
  command.text("--db", db, "FILE|URL", "The store");
  command.flag("--json", json, "Print the result as JSON");
}

void EvalRun::check() const {
  if (server.target.url.empty())
    throw InputError("--url is missing", "give the server's, such as --url http://localhost:8000");
  net::parse_url(server.target.url);
  for (const std::string& url : server.metrics_urls) net::parse_url(url);
  require_writable_folder(log_root);
  if (!output.empty()) require_writable_file(output);
  if (offline) sweep::go_offline();
}

int EvalRun::run(const eval::Task& task, std::uint32_t concurrency) {
  task.check();
  const StopFlag& stop = stop_on_signals();
  server.target.model = load::Endpoint(server.target, workload::Endpoint::chat, stop).model();
  deployment.model = server.target.model;
  const net::Url url = net::parse_url(server.target.url);
  const eval::Sitting sitting{task,
                              case_name,
                              deployment,
                              concurrency,
                              gate,
                              url.authority() + load::api_root(url.path),
                              sweep::new_run(matrix::this_host())};
  store::Store store(db, store::Access::write);

  report::LiveView view;
  const eval::Control control{[&] { return stop.load(); },
                              [&](const load::Progress& progress) { view.show(progress); },
                              [&](std::string_view text) { view.note(text); }};
  const eval::Folders folders{log_root, log_root, resume};
  std::optional<store::StoredEvaluation> stored;
  if (resume && !eval::has_unfinished_work(sitting, log_root))
    stored = sweep::settling(sitting, store::evaluations(store, store::Attempts::all));
  if (stored) {
    view.note(fmt::format("keeping evaluation {} from the store", stored->id));
    stored->threshold = gate.threshold;
  } else {
    eval::sit(sitting, server, folders, control,
              [&](const eval::Result& result) { stored = sweep::keep_score(store, result); });
  }
  view.clear();
  if (!stored) throw Failure("interrupted", "add --resume to go on from here");
  if (!output.empty()) write_file(output, pretty_json(eval::lm_eval_document(*stored)));
  return print_judged(*stored, gate, json);
}

}  // namespace wattmark::cli
