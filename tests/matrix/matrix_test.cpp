#include "matrix/matrix.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "matrix/listing.hpp"
#include "support/scratch.hpp"

namespace wattmark::matrix {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;

// The case starts on line 6, and `rest` on line 7.
std::string one_case(const std::string& rest, const std::string& backend = "mock") {
  std::string text = "defaults: {isl: 8, osl: 4, concurrency: 1}\nmodels:\n  m:\n    backend: " + backend +
                     "\n    suites: {s: [{\n      name: c,\n";
  return text + "      " + rest + "\n    }]}\n";
}

std::vector<Case> cases_of(const std::string& text, const Variables& environment = {},
                           const Selection& selection = {}) {
  const testing::Scratch scratch;
  return resolve(scratch.write("m.yaml", text), selection, {.environment = environment});
}

Case case_of(const std::string& text, const Variables& environment = {}) {
  return cases_of(text, environment).front();
}

std::string error_of(const std::string& text, const Selection& selection = {}) {
  return testing::input_error_of([&] { cases_of(text, {}, selection); });
}

std::string argv_of(const Case& resolved) {
  return joined(resolved.roles().front().invocation.argv, "|");
}

const std::string layered = R"(
defaults:
  benchmark: {random_range_ratio: 0.5, num_prompts_multiplier: 3, request_rate: inf}
  env: {common: {A: defaults, B: defaults, GONE: x}}
  runner: {slurm_submit_runner: here}
backends:
  mock:
    env: {common: {B: backend}, decode: {C: backend}}
    service: {decode: {extra_args: --from backend}}
models:
  m:
    backend: mock
    precision: FP8
    gpus: 2
    env_by_runner: {here: {common: {D: runner}}, elsewhere: {common: {A: no}}}
    server: {common_args: {ttft_ms: 1, itl_ms: 2}}
    suites:
      smoke:
        - &first {name: one, isl: [100, 200], osl: 10, concurrency: [1, 4]}
      nightly:
        - <<: *first
          name: two
          env: {common: {C: case, D: case, GONE: null, EMPTY: ""}}
          server: {common_args: {itl_ms: "", extra_args: '--json {"a":"b"}'}}
          benchmark: {num_prompts_multiplier: 5, seed: 7}
)";

TEST(Matrix, LaterLayersWinAndMapsMergeDeeply) {
  const auto cases = cases_of(layered);
  EXPECT_EQ(argv_of(cases[0]),
            "wattmark|mock|--host|${ROLE_IP}|--port|${PORT}|--ttft-ms|1|--itl-ms|2|--from|backend");
  EXPECT_EQ(argv_of(cases[1]),
            R"(wattmark|mock|--host|${ROLE_IP}|--port|${PORT}|--ttft-ms|1|--json|{"a":"b"}|--from|backend)");
  EXPECT_THAT(cases[1].roles()[0].invocation.env,
              ElementsAre(Pair("A", "defaults"), Pair("B", "backend"), Pair("C", "backend"),
                          Pair("D", "runner"), Pair("EMPTY", "")));
  EXPECT_EQ(compact_json(to_json(cases[1])["concurrency"]), "[1,4]");
  EXPECT_EQ(cases[1].deployment.gpus, 2U);
  EXPECT_TRUE(cases[1].deployment.simulated);
}

TEST(Matrix, EachLengthAndConcurrencyIsAPointSizedByItsConcurrency) {
  const Case two = cases_of(layered)[1];
  ASSERT_EQ(two.levels.size(), 4U);
  const load::Plan plan = plan_for(two, two.levels[3]);
  EXPECT_EQ(fmt::format("{}-{} {}-{}", plan.workload.input->min, plan.workload.input->max,
                        plan.workload.output->min, plan.workload.output->max),
            "100-200 5-10");
  EXPECT_EQ(plan.extent.requests, 20U);
  EXPECT_EQ(plan.warm_up.requests, 8U);
  EXPECT_FALSE(plan.pacing.requests_per_s);
}

TEST(Matrix, LengthsNeverShareASeedAndNoSeedMeansAFreshOne) {
  const auto cases = cases_of(layered);
  EXPECT_EQ(plan_for(cases[1], cases[1].levels[0]).seed, 7U);
  EXPECT_NE(plan_for(cases[1], cases[1].levels[2]).seed, 7U);
  EXPECT_NE(plan_for(cases[0], cases[0].levels[0]).seed, plan_for(cases[0], cases[0].levels[0]).seed);
}

TEST(Matrix, SelectsBySuiteAndGlobAndRefusesWhatMatchesNothing) {
  EXPECT_EQ(cases_of(layered, {}, {.suites = {"nightly"}}).front().name, "two");
  EXPECT_EQ(cases_of(layered, {}, {.cases = {"t*"}}).size(), 1U);
  EXPECT_THAT(error_of(layered, {.suites = {"nitely"}}),
              HasSubstr("no suite matches 'nitely'\n  fix: the nearest is 'nightly'"));
  EXPECT_THAT(error_of(layered, {{"smoke"}, {"two"}}), HasSubstr("no case matches 'two'"));
}

TEST(Matrix, AnyMisspeltKeyIsNamedWithItsLineAndTheRightKey) {
  const std::set<std::string_view> named_by_the_user{"mock", "m",         "smoke", "nightly",
                                                     "here", "elsewhere", "a"};
  std::size_t tried = 0;
  for (auto colon = layered.find(':'); colon != std::string::npos; colon = layered.find(':', colon + 1)) {
    const auto start = layered.find_last_not_of("abcdefghijklmnopqrstuvwxyz_", colon - 1) + 1;
    const std::string key = layered.substr(start, colon - start);
    if (key.empty() || named_by_the_user.contains(key) || layered.substr(0, start).ends_with("elsewhere: {"))
      continue;
    const auto line =
        std::count(layered.begin(), layered.begin() + static_cast<std::ptrdiff_t>(colon), '\n') + 1;
    EXPECT_THAT(
        error_of(std::string(layered).insert(colon, "x")),
        HasSubstr(fmt::format(":{}: error: unknown key '{}x'\n  fix: rename it to '{}'", line, key, key)));
    ++tried;
  }
  EXPECT_GT(tried, 40U);
}

TEST(Matrix, FaultsNameTheirLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {one_case("request_rate: 2"),
       ":7: error: unknown key 'request_rate'\n  fix: move it under 'benchmark'"},
      {one_case("server: {hardware: x}"), "fix: move it out of 'server'"},
      {one_case("benchmark: {max_context_length: 9}"), ":7: error: key 'max_context_length' has no effect"},
      {one_case("server: {common_args: {threads: 2}}"),
       ":7: error: key 'threads' has no effect: the case's backend has no flag for it"},
      {one_case("server: {url: 'host:1', command: x}"), ":7: error: key 'command' has no effect"},
      {one_case("concurrency: [1, 0]"), ":7: error: 'concurrency' cannot be '0'"},
      {one_case("concurrency: [2, 2]"), ":7: error: 'concurrency' lists 2 twice"},
      {one_case("concurrency: []"), ":7: error: 'concurrency' cannot be empty"},
      {one_case("osl: [1, 2]"), ":7: error: 'osl' cannot be a list"},
      {one_case("osl: null"), "case 'c' has no 'osl'"},
      {one_case("benchmark: 3"), ":7: error: 'benchmark' cannot be '3'"},
      {one_case("topology: 2p1d"), "has topology '2p1d', but its workers are 1P1D"},
      {one_case("decode: {workers: 2}"), "has several workers and no router"},
      {one_case("prefill: {}, model_path: m", "llama.cpp"), "which llama.cpp cannot"},
      {one_case("env: {prefill: {A: 1}}"),
       ":7: error: key 'A' has no effect: the case has no prefill workers"},
      {one_case("env: {router: {A: 1}}"), ":7: error: key 'A' has no effect: the case has no router"},
      {one_case("env: {decode: {PREFILL_KV_TRANSFER_CONFIG: x}}"),
       ":7: error: PREFILL_KV_TRANSFER_CONFIG has no effect"},
      {one_case("model_path: m, env: {decode: {DECODE_KV_TRANSFER_CONFIG: '{a'}}", "atom"),
       "that is not JSON"},
      {one_case("model_path: m, decode: {cudagraph: '1-4'}", "atom"),
       ":7: error: 'cudagraph' cannot be '1-4'"},
      {one_case("model_path: m, decode: {cudagraph: auto}, concurrency: 99999", "atom"), "over the limit"},
      {one_case("model_path: m, env: {common: {HIP_VISIBLE_DEVICES: '0,1'}}", "atom"),
       "needs 8 GPUs for server"},
      {one_case("model_path: m, prefill: {tp: 4}, decode: {tp: 4}, pd_worker_layout: single_node, env: "
                "{common: {ATOM_DP_BASE_PORT: 1}}",
                "atom"),
       "sets ATOM_DP_BASE_PORT"},
      {one_case("router: {policy: fastest}"), ":7: error: 'policy' cannot be 'fastest'"},
      {one_case("router: {command: 'lb ${PORT}'}"), "does not tell its router where the workers are"},
      {one_case("prefill: {workers: 2}, pd_worker_layout: single_node"), "use 'packed_nodes'"},
      {one_case("prefill: {tp: 16}, pd_worker_layout: packed_nodes"), "puts 16 GPUs on a node of 8"},
      {one_case("prefill: {workers: 11}, pd_worker_layout: packed_nodes"),
       "port 8020 to both prefill-10 and decode-0"},
      {one_case("prefill: {port: 65000}, run_eval: true"), "needs a port above 65535"},
      {one_case("prefill: {workers: 2}, nodes: 'a, b'"), "needs 3 nodes, and 'nodes' lists 2"},
      {one_case("accuracy: {fewshot: 5}"),
       ":7: error: key 'fewshot' has no effect: it needs 'run_eval: true'"},
      {one_case("eval_only: true"), "has 'eval_only' without 'run_eval'"},
      {one_case("run_eval: true, concurrency: [1, 2], accuracy: {task: swebench_lite}"), "takes just one"},
      {one_case("sweep: {decode.itl_ms: 1}"), ":7: error: 'decode.itl_ms' cannot be '1'"},
      {one_case("sweep: {decode.itlms: [1]}"),
       ":7: error: unknown key 'itlms'\n  fix: rename it to 'itl_ms'"},
      {one_case("server: {common_args: {parallel: 2}}"),
       ":7: error: unknown key 'parallel'\n  fix: give the server's own flags in extra_args; otherwise "
       "remove it, or use one of: "},
      {one_case("sweep: {osl: [1, 1]}"), ":7: error: 'osl' lists a value twice"},
      {one_case("sweep: {osl: [1, 2], exclude: [{isl: 1}]}"), ":7: error: 'isl' is not swept"},
      {one_case("sweep: {osl: [1, 2], exclude: [{osl: 3}]}"), ":7: error: 'osl' cannot be '3'"},
      {one_case("sweep: {osl: [1], exclude: [{osl: 1}]}"), "excludes every one"},
      {one_case("sweep: {a: &l [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], b: *l, c: *l, d: *l, e: *l}"),
       "limit of 10000 cases"},
      {one_case("hardware: '${NOPE}'"), ":7: error: the environment variable NOPE is not set"},
      {one_case("server: {url: 'ftp://host'}"), ":7: error:"},
      {one_case("", "lama"), "has backend 'lama', which is not built in"},
      {one_case("", "llama.cpp"), "has no 'model_path'"},
      {one_case("server: {command: serve}", "own"), "does not say which port"},
      {one_case("server: {common_args: {extra_args: --port 80}}"), "does not say which port"},
      {one_case("server: {command: 'cd x && serve ${PORT}'}", "own"),
       ":7: error: 'command' is written for a shell"},
      {one_case("}, {name: c"), "the suite already has a case 'c'"},
      {one_case("") + "backends: {spare: {}}", ":9: error: no model has backend 'spare'"},
      {"models: {m: {backend: mock}}", "model 'm' has no 'suites'"},
      {"", "it has no 'models'"}};
  for (const auto& [text, message] : faults) EXPECT_THAT(error_of(text), HasSubstr(message));
}

TEST(Matrix, RefusesMorePointsThanItsLimit) {
  std::string list = "1";
  for (int i = 2; i <= 400; ++i) list += fmt::format(",{}", i);
  EXPECT_THAT(error_of(one_case("isl: [" + list + "], concurrency: [" + list + "]")),
              HasSubstr("limit of 100000 points"));
}

TEST(Matrix, VariablesExpandOnceTrimmedAndAPathStaysOneArgument) {
  const Case resolved =
      case_of(one_case("model_path: '${MODEL_PATH}/m', gpus: '${BLANK}', hardware: '${TWICE}',"
                       "server: {command: 'serve ${MODEL_PATH} --port=${PORT}'}",
                       "own"),
              {{"MODEL_PATH", " /my models\n"}, {"TWICE", "${PORT}"}, {"PORT", "1"}, {"BLANK", " "}});
  EXPECT_EQ(argv_of(resolved), "serve|/my models/m|--port=${PORT}");
  EXPECT_EQ(resolved.deployment.hardware, "${PORT}");
  EXPECT_FALSE(resolved.deployment.gpus);
}

TEST(Matrix, TheModelPathComesFromItsVariableThenItsRunner) {
  const auto text = one_case(
      "model_path: a, model_path_by_runner: {r: b, q: c}, runner: {slurm_submit_runner: r}", "llama.cpp");
  EXPECT_THAT(argv_of(case_of(text)), HasSubstr("--model|b|"));
  EXPECT_THAT(argv_of(case_of(text, {{"ATOMESH_MODEL_PATH_M", "d"}})), HasSubstr("--model|d|"));
}

TEST(Matrix, LlamaGetsASlotForEachRequestWithRoomForItsLongestPrompt) {
  const auto argv = [](const std::string& rest) {
    return argv_of(case_of(
        one_case("model_path: m, isl: [100, 700], osl: 44, concurrency: [8, 2], " + rest, "llama.cpp")));
  };
  EXPECT_EQ(argv(""),
            "llama-server|--model|m|--host|${ROLE_IP}|--port|${PORT}|--parallel|8|--ctx-size|8000|--metrics");
  EXPECT_THAT(argv("server: {common_args: {max_num_seqs: 2, max_model_len: 900}}"),
              HasSubstr("--parallel|2|--ctx-size|1800|"));
  EXPECT_THAT(argv("decode: {extra_args: -np 16}"), HasSubstr("${PORT}|--ctx-size|16000|--metrics|-np|16"));
}

TEST(Matrix, SettingsKeepFlagsAndEnvironmentButNoPorts) {
  const Case resolved =
      case_of(one_case("env: {common: {N: 1, HTTP_PORT: 2}}, server: {command: "
                       "'serve --port ${PORT} big --tp=2 --seed -1 --lora a --eager --lora b'}",
                       "own"));
  EXPECT_THAT(resolved.deployment.settings,
              ElementsAre(Pair("--eager", ""), Pair("--lora", "a b"), Pair("--seed", "-1"), Pair("--tp", "2"),
                          Pair("N", "1"), Pair("command", "serve big")));
}

TEST(Matrix, SecretsReachTheServerButNothingThatIsShown) {
  for (const std::string rest :
       {"decode: {extra_args: --api-key s3cr3t}", "decode: {extra_args: --hf-token=s3cr3t}",
        "decode: {extra_args: -e HF_TOKEN=s3cr3t}", "decode: {extra_args: '--plain x${MY_KEY}'}",
        "decode: {extra_args: '--mirror https://me:s3cr3t@host/x'}",
        "decode: {extra_args: '--mirror https://host/x?a=1&token=s3cr3t'}",
        "decode: {extra_args: [-c, 'serve --password \"s3cr3t\"; wait']}",
        "decode: {extra_args: [--api-key, first, 'and s3cr3t']}",
        R"(decode: {extra_args: '--config {"a":1,"api_key":"s3cr3t"}'})",
        "decode: {extra_args: [--header, 'X-Api-Key: s3cr3t']}", "decode: {extra_args: --accessToken s3cr3t}",
        "env: {common: {AWS_SECRET_ACCESS_KEY: s3cr3t}}",
        "env: {common: {A: s3cr3t}}, server: {api_key: s3cr3t}"}) {
    const auto cases = cases_of(one_case(rest), {{"MY_KEY", "s3cr3t"}});
    std::string given = argv_of(cases[0]);
    for (const auto& [name, value] : cases[0].roles()[0].invocation.env) given += value;
    EXPECT_THAT(given, HasSubstr("s3cr3t"));
    EXPECT_THAT(
        listing(cases, true) + listing(cases, false) + compact_json(records::to_json(cases[0].deployment)),
        Not(HasSubstr("s3cr3t")));
  }
  EXPECT_THAT(
      listing(cases_of(one_case("decode: {extra_args: --api-key abc --max-tokens 5 --return-token-ids 1}")),
              false),
      HasSubstr("--api-key *** --max-tokens 5 --return-token-ids 1"));
}

TEST(Matrix, TheAmbientKeyGoesOnlyToAUrl) {
  const Variables environment{{"OPENAI_API_KEY", "ambient"}};
  EXPECT_EQ(case_of(one_case(""), environment).plan.target.api_key, "");
  EXPECT_EQ(case_of(one_case("decode: {extra_args: --api-key own}"), environment).plan.target.api_key, "own");
  EXPECT_EQ(case_of(one_case("server: {url: 'host:1'}"), environment).plan.target.api_key, "ambient");
}

TEST(Matrix, OnlyListedPrefixesOfTheHostsVariablesEnterAContainer) {
  const Case resolved =
      case_of(one_case("image: i, model_path: /w, runner: {forward_env: [NCCL_], mounts: /d}"));
  const Variables host{
      {"ATOMESH_X", "1"}, {"STATE_CHECKPOINT_X", "2"}, {"NCCL_DEBUG", "3"}, {"HOME", "4"}, {"X_MODEL_", "5"}};
  EXPECT_THAT(forwarded(resolved.cluster, host),
              ElementsAre(Pair("ATOMESH_X", "1"), Pair("NCCL_DEBUG", "3"), Pair("STATE_CHECKPOINT_X", "2")));
  EXPECT_THAT(resolved.cluster.mounts, ElementsAre("/w", "/d"));
}

void add_schema_keys(const json::value& root, const json::value& schema, const std::string& prefix,
                     std::set<std::string>& paths) {
  if (const auto target = string_member(schema, "$ref"))
    add_schema_keys(root, root.at("$defs").at(split(*target, '/').back()), prefix, paths);
  const json::value* properties = member(schema, "properties");
  if (properties == nullptr) return;
  for (const auto& property : properties->as_object()) {
    const std::string path = prefix + std::string(property.key());
    paths.insert(path);
    // Under `service` are the roles' own blocks again.
    if (prefix != "service.") add_schema_keys(root, property.value(), path + ".", paths);
  }
}

TEST(Matrix, TheSchemaHasJustTheKeysThatAreRead) {
  const auto schema =
      parse_json(read_text_file(testing::source_path("docs/matrix.schema.json"), mebibyte), {});
  std::set<std::string> paths;
  for (const char* part : {"case", "model"}) add_schema_keys(schema, schema.at("$defs").at(part), "", paths);
  EXPECT_THAT(paths, ::testing::ContainerEq(case_keys()));
}

TEST(Matrix, ExtraBodyKeepsYamlTypes) {
  const Case resolved =
      case_of(one_case("benchmark: {extra_body: {a: 0, b: '0', c: [True, .5, no], d: {e: ~}}}"));
  EXPECT_EQ(compact_json(resolved.plan.target.extra_body),
            R"({"a":0,"b":"0","c":[true,0.5,"no"],"d":{"e":null}})");
}

}  // namespace
}  // namespace wattmark::matrix
