#include "eval/swebench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "eval/asking.hpp"
#include "eval/rows.hpp"
#include "eval/swebench_docker.hpp"
#include "eval/swebench_files.hpp"
#include "net/proxy.hpp"
#include "workload/tokenizer/hub.hpp"

namespace wattmark::eval {
namespace {

constexpr const char* lite_dataset = "princeton-nlp/SWE-bench_Lite";
constexpr std::size_t lite_tasks = 300;
constexpr const char* agent_version = "2.4.5";
constexpr const char* harness_version = "4.1.0";

constexpr const char* print_versions = R"(from importlib.metadata import version
print("versions", version("mini-swe-agent"), version("swebench")))";

// `mini-extra`, with one class replaced, so that the installed package stays as it is.
constexpr const char* agent_script = R"(from minisweagent.run.benchmarks import swebench
from minisweagent.run.utilities.mini_extra import main


class Agent(swebench.ProgressTrackingAgent):
    """Hands in the working tree's changes if nothing was submitted, unless the time ran out."""

    def run(self, *args, **kwargs):
        try:
            info = dict(super().run(*args, **kwargs))
        except Exception as error:
            swebench.logger.exception("Error processing instance %s", self.instance_id)
            info = {"exit_status": type(error).__name__}
        if info.get("exit_status") == "TimeExceeded":
            info["submission"] = ""
        elif not info.get("submission"):
            diff = self.env.execute({"command": "git diff"})
            found = diff["returncode"] == 0 and diff["output"].startswith("diff --git")
            info["submission"] = diff["output"] if found else ""
        return info


swebench.ProgressTrackingAgent = Agent
main()
)";

std::int64_t whole_seconds(double seconds) {
  return static_cast<std::int64_t>(std::ceil(seconds));
}

// Fills in the model, and returns whether the server is simulated. The agent would try a dead one for
// minutes, task after task.
std::optional<bool> greet(load::Target& target, const Control& control) {
  target.stream = target.ignore_eos = false;
  target.extra_body.clear();
  const StopFlag never{false};
  const load::Endpoint endpoint(target, workload::Endpoint::chat, never);
  target.model = endpoint.model();
  const std::vector<std::string> prompts{endpoint.prompt_json("Say hello.")};
  std::vector<std::optional<Response>> responses(1);
  const Control quiet{control.stopped, [](const load::Progress&) {}, control.note};
  if (!ask_all({endpoint, prompts, 1, 8, {.delay_s = 0.25}}, responses, quiet)) return std::nullopt;
  const Response response = responses.front().value_or(Response{});
  if (!response.cause.empty())
    throw Failure("the server does not answer a chat request: " + response.error,
                  "check its URL, model and key");
  return response.simulated;
}

// One run of the agent and then the harness, in one folder.
class SwebenchRun {
 public:
  SwebenchRun(const SwebenchSettings& settings, const Programs& programs, std::size_t tasks,
              const load::Plan& server, const std::string& folder, const Control& control)
      : settings_(settings),
        programs_(programs),
        tasks_(tasks),
        server_(server),
        control_(control),
        docker_(programs, folder, control),
        files_{folder, docker_.run_id(), "openai/" + server.target.model} {}

  std::optional<Result> run() {
    const std::size_t kept = files_.keep_sound_predictions();
    if (kept > 0) control_.note(fmt::format("keeping {} of {} patches from the earlier run", kept, tasks_));
    if (kept < tasks_ && !write_patches()) return std::nullopt;
    if (!test_patches()) return std::nullopt;
    return files_.result(tasks_);
  }

 private:
  struct Stage {
    const char* activity;
    double timeout_s;
    std::function<std::size_t()> count_done;
    std::optional<double> grace_s;  // From when all are done.
  };

  // The fault that the program ended with, which may be none. Empty if it was stopped.
  std::optional<std::string> follow(const Programs::Command& command, const Stage& stage) {
    control_.note(fmt::format("{}, logging to {}", stage.activity, command.log_path));
    const auto running = programs_.start(command);
    const Instant start = steady_clock().now();
    Instant next_count = start;
    std::optional<Instant> all_done_at;
    std::size_t done = 0;
    while (!control_.stopped()) {
      if (auto fault = running->fault(std::chrono::milliseconds(100))) return fault;
      const Instant now = steady_clock().now();
      if (now >= next_count) {
        done = std::max(done, stage.count_done());
        next_count = now + std::clamp<Duration>((now - start) / 20, std::chrono::milliseconds(100),
                                                std::chrono::seconds(10));
      }
      if (done >= tasks_ && !all_done_at) all_done_at = now;
      if (stage.grace_s && all_done_at && to_seconds(now - *all_done_at) >= *stage.grace_s) return "";
      if (to_seconds(now - start) >= stage.timeout_s)
        return fmt::format("did not finish within {:g} s", stage.timeout_s);
      control_.show({.phase = stage.activity,
                     .elapsed = now - start,
                     .share_done = static_cast<double>(done) / static_cast<double>(tasks_)});
    }
    return std::nullopt;
  }

  std::string dataset(const char* usual) const {
    return settings_.data.empty() ? usual : files_.folder + "/data";
  }

  // Laid over the agent's stock swebench.yaml. JSON is YAML.
  json::object agent_config() const {
    constexpr std::int64_t pull_timeout_s = 1800;  // The stock 120 s is too short for many pulls at once.
    const net::Url url = net::parse_url(server_.target.url);
    const std::string api_base =
        fmt::format("{}://{}{}", url.tls ? "https" : "http", url.authority(), load::api_root(url.path));
    json::array run_args{"--rm", "--label", docker_.label()};
    if (workload::tokenizer::hub_is_offline()) run_args.emplace_back("--pull=never");
    const std::int64_t task_s = whole_seconds(settings_.case_timeout_s);
    return {{"agent",
             {{"step_limit", settings_.step_limit}, {"cost_limit", 0}, {"wall_time_limit_seconds", task_s}}},
            {"environment",
             {{"run_args", std::move(run_args)},
              {"pull_timeout", pull_timeout_s},
              {"container_timeout", fmt::format("{}s", 2 * task_s)}}},
            {"model",
             {{"model_name", files_.model},
              {"cost_tracking", "ignore_errors"},
              {"model_kwargs", {{"api_base", api_base}, {"temperature", 0}}}}}};
  }

  Programs::Command agent_command() const {
    const std::string script = files_.folder + "/run_agent.py", config = files_.folder + "/agent.yaml";
    write_file(script, agent_script);
    write_file(config, pretty_json(agent_config()));
    Programs::Command command{
        .argv = {settings_.python, script, "swebench", "-c", "swebench.yaml", "-c", config, "--subset",
                 dataset("lite"), "--split", "test", "--environment-class", "docker", "--workers",
                 std::to_string(server_.pacing.concurrency.value_or(1)), "--output",
                 files_.folder + "/agent"},
        .folder = files_.folder,
        .log_path = files_.folder + "/agent.log"};
    if (settings_.limit) command.argv.insert(command.argv.end(), {"--slice", fmt::format("0:{}", tasks_)});

    // The key goes by a variable, as the agent copies its configuration into every trajectory.
    const load::Target& target = server_.target;
    command.env = {{"OPENAI_API_KEY", target.api_key.empty() ? "none" : target.api_key},
                   {"LITELLM_LOCAL_MODEL_COST_MAP", "True"}};
    if (!target.ca_file.empty()) command.env["SSL_VERIFY"] = std::filesystem::absolute(target.ca_file);
    if (const net::Url url = net::parse_url(target.url); !net::proxy_for(url))
      command.env["no_proxy"] = net::no_proxy_with(url.host);
    return command;
  }

  bool write_patches() {
    const Programs::Command command = agent_command();
    const auto count = [this] { return files_.patches().size(); };
    const auto fault =
        follow(command, {"writing patches", settings_.agent_timeout_s, count, settings_.exit_grace_s});
    if (!fault) return false;
    docker_.remove_containers();
    if (count() == tasks_) return true;
    throw Failure(fmt::format("the agent {} with {} of {} predictions",
                              fault->empty() ? "ended" : *fault + ",", count(), tasks_),
                  fmt::format("see {}; --resume goes on from there", printable(command.log_path)));
  }

  bool test_patches() {
    // At its usual cache level the harness removes every task image that is newer than itself, others' too.
    const Programs::Command command{
        .argv = {settings_.python, "-m", "swebench.harness.run_evaluation", "--dataset_name",
                 dataset(lite_dataset), "--split", "test", "--predictions_path", files_.write_predictions(),
                 "--run_id", files_.run_id, "--max_workers", std::to_string(settings_.score_workers),
                 "--timeout", std::to_string(whole_seconds(settings_.instance_timeout_s)), "--namespace",
                 "swebench", "--cache_level", "instance"},
        .folder = files_.folder,
        .log_path = files_.folder + "/harness.log"};
    const auto fault = follow(
        command, {"testing patches", settings_.score_timeout_s, [this] { return files_.tasks_tested(); }});
    if (!fault || fault->empty()) return fault.has_value();
    throw Failure("the harness " + *fault,
                  fmt::format("see {}; --resume keeps the patches", printable(command.log_path)));
  }

  const SwebenchSettings& settings_;
  const Programs& programs_;
  std::size_t tasks_;
  const load::Plan& server_;
  const Control& control_;
  DockerShare docker_;
  SwebenchFiles files_;
};

class Swebench final : public Task {
 public:
  Swebench(SwebenchSettings settings, const Programs& programs)
      : settings_(std::move(settings)), programs_(programs) {
    // The programs start in the run's folder.
    if (settings_.python.find('/') != std::string::npos)
      settings_.python = std::filesystem::absolute(settings_.python);
    if (!settings_.data.empty()) read_tasks();
    tasks_ = std::min<std::size_t>(tasks_, settings_.limit.value_or(tasks_));
  }

  json::object protocol() const override {
    return {{"dataset", rows_.empty() ? std::string(lite_dataset) : "sha256:" + sha256_hex(rows_)},
            {"tasks", tasks_},
            {"agent", fmt::format("mini-swe-agent {}", agent_version)},
            {"harness", fmt::format("swebench {}", harness_version)},
            {"temperature", 0},
            {"step_limit", settings_.step_limit},
            {"case_timeout_s", whole_seconds(settings_.case_timeout_s)},
            {"instance_timeout_s", whole_seconds(settings_.instance_timeout_s)}};
  }

  void check() const override {
    check_packages();
    check_docker(programs_, settings_.min_free_gib);
    if (!rows_.empty() || !workload::tokenizer::hub_is_offline()) return;
    const std::string load = fmt::format(
        "from datasets import load_dataset\nfor name in '{}', 'princeton-nlp/SWE-Bench_Lite': "
        "load_dataset(name, split='test')",  // The harness's spelling, and the agent's.
        lite_dataset);
    if (programs_.ask({settings_.python, "-c", load}, std::chrono::minutes(5)).fault.empty()) return;
    throw InputError("SWE-bench Lite is not in Hugging Face's cache, and this run is offline",
                     "give a JSONL file of its tasks with --data or the matrix's 'accuracy.data'");
  }

  std::optional<Result> run(const load::Plan& server, const std::string& folder,
                            const Control& control) const override {
    const net::Url url = net::parse_url(server.target.url);
    if (!server.target.headers.empty() || !url.credentials.empty() || !url.query.empty()) {
      throw InputError("the agent cannot be given headers, or a URL with a password or a query",
                       "leave them out; a key goes in OPENAI_API_KEY");
    }
    load::Plan greeted = server;
    const auto simulated = greet(greeted.target, control);
    if (!simulated) return std::nullopt;
    if (!rows_.empty()) write_file(folder + "/data/test.jsonl", rows_);
    auto result = SwebenchRun(settings_, programs_, tasks_, greeted, folder, control).run();
    if (result) result->evaluation.deployment.simulated = *simulated;
    return result;
  }

  bool leaves_logs() const override { return true; }

  void release(const std::string& folder, const Control& control) const override {
    const DockerShare taken_over(programs_, folder, control);
  }

 private:
  void read_tasks() {
    std::set<std::string> ids;
    for_each_row(settings_.data, [&](const json::value& row, const Location& where) {
      const std::string id = required_text(row, "instance_id", where);
      required_text(row, "problem_statement", where);
      if (!is_task_id(id) || !ids.insert(id).second) {
        throw InputError(where, fmt::format("the id '{}' is repeated, or names no image", printable(id, 60)),
                         "give each task its own id from SWE-bench");
      }
      rows_ += compact_json(row) + '\n';
    });
    tasks_ = ids.size();
  }

  void check_packages() const {
    const auto answer = programs_.ask({settings_.python, "-c", print_versions}, std::chrono::minutes(1));
    std::string last_line;
    for_each_line(answer.text, [&](std::string_view line, std::size_t) { last_line = line; });
    if (last_line == fmt::format("versions {} {}", agent_version, harness_version)) return;
    throw InputError(
        fmt::format("SWE-bench needs mini-swe-agent {} and swebench {}, but {} {}", agent_version,
                    harness_version, printable(settings_.python),
                    last_line.empty() ? answer.fault : "says: " + printable(last_line)),
        fmt::format(
            "pip install mini-swe-agent=={} swebench=={}, or name a Python that has them with --python or "
            "the matrix's 'accuracy.python'",
            agent_version, harness_version));
  }

  SwebenchSettings settings_;
  const Programs& programs_;
  std::size_t tasks_ = lite_tasks;
  std::string rows_;  // Of the user's own file.
};

}  // namespace

std::unique_ptr<Task> swebench_task(SwebenchSettings settings, const Programs& programs) {
  return std::make_unique<Swebench>(std::move(settings), programs);
}

}  // namespace wattmark::eval
