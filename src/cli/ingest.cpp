#include "ingest/ingest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "base/yaml.hpp"
#include "cli/commands.hpp"
#include "cli/label_flags.hpp"
#include "cli/log_flags.hpp"
#include "store/location.hpp"

namespace wattmark::cli {
namespace {

struct IngestOptions {
  std::vector<ingest::Input> inputs;
  ingest::Options ingest;
  records::Parallelism engine;
  double clock_offset_s = 0;
  std::string db = store::default_location;
  bool json = false;
};

std::pair<std::string, std::string> ingest_pair(const char* flag, const std::string& given) {
  const std::size_t equals = given.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw InputError(fmt::format("{} cannot be '{}'", flag, printable(given, 60)), "write it as NAME=VALUE");
  return {printable(given.substr(0, equals), 4096), printable(given.substr(equals + 1), 4096)};
}

void read_model_table(const std::string& path, std::map<std::string, std::string>& table) {
  const yaml::Document document = yaml::read_file(path);
  const auto refuse = [&](std::size_t line) {
    return InputError({path, line}, "this is not a table of model names",
                      "write lines like 'openai/gpt-oss-120b: gptoss120b'");
  };
  if (document.root().kind != yaml::Kind::map) throw refuse(document.root().line);
  for (const yaml::Entry& entry : document.root().entries) {
    if (entry.value->kind != yaml::Kind::scalar || entry.value->text.empty()) throw refuse(entry.line);
    table[lowered(entry.key)] = lowered(entry.value->text);
  }
}

void check_ingest_flags(const IngestOptions& options) {
  const records::Deployment& deployment = options.ingest.deployment;
  if (deployment.prefill_gpus.has_value() != deployment.decode_gpus.has_value())
    throw InputError("--prefill-gpus and --decode-gpus go together", "give both, or only --gpus");
  if (deployment.prefill_gpus && deployment.decode_gpus && deployment.gpus &&
      *deployment.gpus != *deployment.prefill_gpus + *deployment.decode_gpus)
    throw InputError("--gpus is not the sum of --prefill-gpus and --decode-gpus", "leave it out");
  // A mistyped zone is the user's fault, and would otherwise be blamed on each log.
  telemetry::read_log("--time-zone", "timestamp,index,power.draw\n2026-01-01 00:00:00,0,1\n",
                      {.time_zone = options.ingest.logs.time_zone});
  const auto is_missing = [](const ingest::Input& input) {
    std::error_code unknown;
    return !store::is_postgres(input.path) && !std::filesystem::exists(input.path, unknown);
  };
  // So that a slip of the hand leaves no empty store behind.
  if (std::ranges::all_of(options.inputs, is_missing))
    throw InputError({printable(options.inputs.front().path)}, "there is no such file or folder",
                     "check the path");
}

void print_ingest_hints(const ingest::Outcome& outcome) {
  if (!outcome.unknown_names.empty()) {
    fmt::print(
        stderr, "note: unknown names are kept as they are.{}\n",
        outcome.unknown_names.contains("model") ? " To give a model another, use --model-name FROM=TO." : "");
  }
  if (outcome.unnamed_runs > 1) {
    fmt::print(stderr,
               "note: {} files name no run, so each is a run of its own. To make them one, give --run ID.\n",
               outcome.unnamed_runs);
  }
}

int run_ingest(IngestOptions& options) {
  check_ingest_flags(options);
  options.ingest.logs.clock_offset = from_seconds(options.clock_offset_s);
  records::Topology& topology = options.ingest.deployment.topology;
  topology.prefill = topology.decode = options.engine;
  if (!store::is_postgres(options.db)) options.ingest.own_store = options.db;

  store::Store store(options.db, store::Access::write);
  const ingest::Outcome outcome = ingest::ingest(store, options.inputs, options.ingest);
  fmt::print(stderr, "{}", ingest::problems_text(outcome));
  fmt::print("{}", options.json ? pretty_json(ingest::to_json(outcome)) : ingest::to_text(outcome));
  std::fflush(stdout);
  print_ingest_hints(outcome);
  if (!outcome.errors.empty()) return outcome.bad_input ? exit_bad_input : exit_failed;
  if (outcome.files.empty() && outcome.telemetry_warnings.empty())
    throw InputError("no file of a known format was found", "`wattmark ingest --help` lists the formats");
  return exit_done;
}

// What is typed is stored, so it must be text.
void add_stored_text(Command& command, const std::string& flag, std::string& value,
                     const std::string& placeholder, const std::string& help) {
  command.option(flag, placeholder, help,
                 [&value](const std::string& given) { value = printable(trimmed(given), 4096); });
}

void add_ingest_run_flags(Command& command, ingest::Options& options) {
  command.section("The run");
  add_stored_text(command, "--run", options.run.id, "ID",
                  "Its id (default: from a row's run_url, a run_ID folder, or else each file's SHA-256)");
  command.number("--attempt", options.attempt, {1, 1e6}, "Its attempt; readers see the highest (default 1)");
  command.option("--date", "DATE",
                 "When it ran, which decides whose curves stand (default: from its results)",
                 [&options](const std::string& given) {
                   options.run.date = parse_timestamp(given);
                   if (!options.run.date)
                     throw InputError(fmt::format("--date cannot be '{}'", printable(given, 40)),
                                      "write it like 2026-03-01 or 2026-03-01T12:00:00Z");
                 });
  add_stored_text(command, "--commit", options.run.commit, "SHA", "The commit that it tested");
  add_stored_text(command, "--branch", options.run.branch, "NAME", "Its branch");
  add_stored_text(command, "--run-url", options.run.url, "URL", "Its page");
  command.flag("--unofficial,!--official",
               "Show it as an overlay that replaces no curve, as for a pull request",
               [&options](bool given) { options.unofficial = given; });
  command.flag("--append-only,!--no-append-only", "Extend the curves of earlier runs with the same image",
               [&options](bool given) { options.append_only = given; });
  command.flag("--require-power", options.require_power,
               "Refuse it unless it has a publication manifest that holds");
  command.option("--tag", "NAME=VALUE", "A label for its points, shown in exports; may be repeated",
                 [&options](const std::string& given) {
                   const auto [name, value] = ingest_pair("--tag", given);
                   options.tags[name] = without_secrets(name, value);
                 });
}

void add_ingest_deployment_flags(Command& command, IngestOptions& options) {
  constexpr Range count{1, 1e6};
  records::Deployment& deployment = options.ingest.deployment;
  command.section("What raw results do not say (default: from name parts like tp8_isl1024_osl128)");
  add_stored_text(command, "--model", deployment.model, "NAME", "The model's short name");
  add_stored_text(command, "--hardware", deployment.hardware, "NAME", "The accelerator, such as h200");
  add_stored_text(command, "--engine,--framework", deployment.engine, "NAME", "The server, such as vllm");
  add_stored_text(command, "--precision", deployment.precision, "NAME", "Such as fp8");
  add_stored_text(command, "--speculation", deployment.speculation, "NAME", "Such as mtp");
  add_stored_text(command, "--offload", deployment.offload, "on|off", "Whether the KV cache is offloaded");
  add_stored_text(command, "--image", deployment.image, "NAME", "The container image");
  add_stored_text(command, "--fingerprint", deployment.fingerprint, "TEXT",
                  "Sets apart deployments that are otherwise alike");
  command.number("--gpus", deployment.gpus, count, "GPUs that did the work (default TP x PP x workers)");
  command.number("--prefill-gpus", deployment.prefill_gpus, count,
                 "Those of prefill, if the roles are split");
  command.number("--decode-gpus", deployment.decode_gpus, count, "Those of decode");
  command.number("--tp", options.engine.tp, count, "Tensor parallelism");
  command.number("--ep", options.engine.ep, count, "Expert parallelism");
  command.number("--pp", options.engine.pp, count, "Pipeline parallelism");
  command.number("--workers", options.engine.workers, count, "Copies of the engine");
  command.flag("--dp-attention", "Attention is data-parallel",
               [&options](bool given) { options.engine.dp_attention = given; });
  command.flag("--multi-node", "It spans nodes",
               [&deployment](bool given) { deployment.topology.multi_node = given; });
  command.flag("--simulated", deployment.simulated, "The server was a mock");
  command.number("--isl", options.ingest.isl, {1, 1e9}, "Input tokens asked for");
  command.number("--osl", options.ingest.osl, {1, 1e9}, "Output tokens asked for");
  command.number("--concurrency", options.ingest.concurrency, {1, 1e9}, "Requests in flight");
}

void add_ingest_reading_flags(Command& command, ingest::Options& options) {
  command.section("Reading");
  command.option("--model-name", "FROM=TO", "Add to the table of model names; may be repeated",
                 [&options](const std::string& given) {
                   const auto [from, to] = ingest_pair("--model-name", given);
                   options.model_names[lowered(from)] = lowered(to);
                 });
  command.option("--model-table", "FILE", "The same, from YAML lines of FROM: TO",
                 [&options](const std::string& path) { read_model_table(path, options.model_names); });
  command.number("--max-zip-mib", options.zip_mib, {1, static_cast<double>(ingest::max_zip_mib)},
                 "Refuse a zip that expands to more");
}

void add_ingest_log_flags(Command& command, IngestOptions& options) {
  command.section("Power logs (a column is a name, or a number from 1)");
  command.option("--gpu-ids", "LIST",
                 "The job's GPUs in a log beside a raw result, by index, UUID or bus address",
                 [&options](const std::string& given) {
                   for (const std::string_view id : split(given, ',')) {
                     if (!trimmed(id).empty()) options.ingest.gpu_ids.emplace_back(trimmed(id));
                   }
                 });
  add_log_flags(command, options.ingest.logs, options.clock_offset_s);
}

}  // namespace

void add_ingest(Command& root) {
  auto command = root.subcommand("ingest", "Store other tools' results, power logs and CI artifacts");
  auto& options = command.options<IngestOptions>();
  command.option(
      "path", "PATH",
      "Files, folders and zips of: InferenceX rows and artifacts; results of vllm bench serve, AIPerf, "
      "GuideLLM and "
      "lm-eval; data.js histories; power logs and bundles; server logs. Or another store, to merge",
      [&options](const std::string& path) { options.inputs.push_back({path}); }, true);
  command.text("--db", options.db, "FILE|URL", "The store to write");
  command.flag("--json", options.json, "Print the outcome as JSON");
  add_ingest_run_flags(command, options.ingest);
  add_ingest_deployment_flags(command, options);
  add_ingest_reading_flags(command, options.ingest);
  add_ingest_log_flags(command, options);
  command.action([&options] { return run_ingest(options); });
}

}  // namespace wattmark::cli
