#include "launch/slurm.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.hpp"
#include "base/text.hpp"
#include "launch/node_commands.hpp"

namespace wattmark::launch {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Answers = std::map<std::string, Answer>;

Slurm answering(const Answers& by_program) {
  return Slurm([by_program](const std::vector<std::string>& argv) { return by_program.at(argv.front()); });
}

const Answer forgotten{"slurm_load_jobs error: Invalid job id specified\n", "exited with code 1"};
const Answer silence{"", "gave no answer in 60 s"};

TEST(SlurmAnswers, TheJobIdIsFoundAmongWarningsAndBeforeTheClustersName) {
  EXPECT_EQ(answering({{"sbatch", {"sbatch: warning: 2 things\n41;east\n"}}}).submit({"sbatch"}), "41");
  EXPECT_THROW(answering({{"sbatch", {"sbatch: queued\n"}}}).submit({"sbatch"}), Failure);
}

TEST(SlurmAnswers, NoAnswerIsNotAnEmptyQueueOrALostJob) {
  EXPECT_THROW(answering({{"squeue", silence}}).queue({}), Failure);
  EXPECT_THROW(answering({{"scontrol", silence}}).record("7", "ours"), Failure);
  EXPECT_TRUE(answering({{"squeue", {}}}).queue({}).empty());
}

TEST(SlurmAnswers, OnlyCompletedWithNoCodeOrSignalSucceeds) {
  for (const std::string state : {"COMPLETED", "FAILED", "CANCELLED by 0", "TIMEOUT", "OUT_OF_MEMORY",
                                  "NODE_FAIL", "PREEMPTED", "BOOT_FAIL", "DEADLINE"}) {
    for (const std::string code : {"0:0", "0:15", "3:0"}) {
      const Answer account{joined(std::vector<std::string>{"7|ours", state, code}, "|")};
      const auto job = answering({{"scontrol", forgotten}, {"sacct", account}}).record("7", "ours");
      ASSERT_TRUE(job && job->ended()) << state;
      EXPECT_EQ(job->succeeded(), state == "COMPLETED" && code == "0:0");
    }
  }
  for (const char* state : {"PENDING", "RUNNING", "COMPLETING", "SUSPENDED", "A_STATE_TO_COME"})
    EXPECT_FALSE(JobState{.state = state}.ended()) << state;
}

TEST(SlurmAnswers, AnotherJobWithTheSameIdIsNoRecordOfOurs) {
  const Answers reused{{"scontrol", {"JobId=7 JobName=theirs JobState=COMPLETED ExitCode=0:0\n"}},
                       {"sacct", {"7|theirs|COMPLETED|0:0\n"}}};
  EXPECT_FALSE(answering(reused).record("7", "ours"));
  EXPECT_TRUE(answering(reused).record("7", "theirs")->succeeded());
}

TEST(RoleScript, AShellPassesOnAnyBytesAsTheyAre) {
  Random random(1);
  constexpr std::string_view awkward = "'\"\\$`(){}[]*?~!#;&|<>= \t\r\n%-a\xff";
  for (int round = 0; round < 25; ++round) {
    std::string text;
    for (std::uint32_t left = random.below(12); left > 0; --left)
      text += awkward[random.below(awkward.size())];
    const auto output_of = [&](const matrix::Invocation& invocation) {
      return ask({"/bin/sh", "-c", role_script(invocation, "/cache")}, std::chrono::minutes(1)).output;
    };
    EXPECT_EQ(output_of({{"printf", "%s|", text, text}}), fmt::format("{0}|{0}|", text));
    EXPECT_EQ(output_of({{"printenv", "PLAIN", "odd.name"}, {{"PLAIN", text}, {"odd.name", text}}}),
              fmt::format("{0}\n{0}\n", text));
  }
}

std::string runner_line(matrix::ContainerRuntime runtime, std::string image, matrix::GpuVendor vendor) {
  const matrix::Cluster cluster{.gpu_vendor = vendor,
                                .container = runtime,
                                .image = std::move(image),
                                .mounts = {"/models", "/data:/in:ro"}};
  const NodeFacts node{.name = "n1", .job_folder = "/logs/job", .infiniband = false};
  return joined(runtime == matrix::ContainerRuntime::docker ? docker_run(cluster, node)
                                                            : script_runner(cluster, true, node, "true").argv,
                " ");
}

TEST(NodeCommands, EachRuntimeGetsItsOwnSpellingOfDevicesMountsAndImages) {
  using enum matrix::ContainerRuntime;
  using enum matrix::GpuVendor;
  EXPECT_THAT(runner_line(docker, "nvcr.io#nvidia/x:1", nvidia),
              HasSubstr("--shm-size 128G --gpus all --volume /models:/models --volume /data:/in:ro --volume "
                        "/logs/job:/logs/job --entrypoint /bin/sh -- nvcr.io/nvidia/x:1 "));
  EXPECT_THAT(runner_line(docker, "x", amd), HasSubstr("128G --device /dev/kfd --device /dev/dri --volume"));
  EXPECT_THAT(runner_line(docker, "x", amd), Not(HasSubstr("docker.sock")));
  EXPECT_THAT(runner_line(apptainer, "rocm/x:1", amd),
              HasSubstr("--rocm --bind /models:/models --bind /data:/in:ro"));
  EXPECT_THAT(runner_line(apptainer, "rocm/x:1", amd), HasSubstr(" docker://rocm/x:1 "));
  EXPECT_THAT(runner_line(apptainer, "/x.sif", nvidia), HasSubstr("--nv --bind"));
  EXPECT_THAT(runner_line(apptainer, "/x.sif", nvidia), HasSubstr(" /x.sif "));
  EXPECT_THAT(
      runner_line(pyxis, "nvcr.io/nvidia/x:1", nvidia),
      HasSubstr("--container-image=nvcr.io#nvidia/x:1 --container-mounts=/models:/models,/data:/in:ro,"));
  EXPECT_THAT(runner_line(pyxis, "vllm/vllm-openai:v0.1", nvidia), HasSubstr("=vllm/vllm-openai:v0.1 "));
}

}  // namespace
}  // namespace wattmark::launch
