#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <set>
#include <thread>

#include "base/text_file.hpp"
#include "launch/gpu_memory.hpp"
#include "launch/launcher.hpp"
#include "launch/log.hpp"
#include "support/scratch.hpp"

namespace wattmark::launch {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

class LocalLaunch : public ::testing::Test {
 protected:
  std::unique_ptr<Server> start(std::vector<std::string> argv, double stop_timeout_s = 60) {
    const std::vector<matrix::Role> roles{{.ports = {{"PORT", {}}},
                                           .invocation = {std::move(argv), {{"AT", "${ROLE_IP}:${PORT}"}}},
                                           .stop_timeout_s = stop_timeout_s}};
    const Placed placed = local_launcher()->place(roles, scratch_.path("")).front();
    url_ = placed.url;
    return local_launcher()->start(placed);
  }

  // Waits for them.
  std::vector<std::string> logged_lines(std::size_t count) const {
    while (log_tail(log_, count).size() < count) std::this_thread::sleep_for(2ms);
    return log_tail(log_, count);
  }

  void expect_logged_processes_gone(std::size_t count) const {
    for (const std::string& pid : logged_lines(count)) EXPECT_NE(::kill(std::stoi(pid), 0), 0) << pid;
  }

  testing::Scratch scratch_;
  std::string url_;
  std::string log_ = scratch_.path("server.log");
};

TEST_F(LocalLaunch, ArgumentsArriveAsTextAndPlaceholdersAreFilled) {
  const auto server =
      start({"sh", "-c", R"(printf '%s|http://%s' "$0" "$AT" >&2; exit 3)", "a 'b' $(c)\n\"d\""});
  EXPECT_EQ(server->ending(60s), "exited with code 3");
  EXPECT_EQ(read_text_file(log_, mebibyte), "a 'b' $(c)\n\"d\"|" + url_);
}

TEST_F(LocalLaunch, SaysHowItEnded) {
  EXPECT_EQ(start({"sh", "-c", "kill -KILL $$"})->ending(60s), "was killed by signal 9 (Killed)");
  EXPECT_EQ(start({"no-such-server"})->ending(60s),
            "could not be run (no-such-server: No such file or directory)");
  EXPECT_EQ(start({"sleep", "1000"})->ending(10ms), std::nullopt);
}

TEST_F(LocalLaunch, AServerGetsToFinishAfterTerm) {
  const auto server = start(
      {"sh", "-c", "trap 'sleep 0.2; echo saved; exit' TERM; echo up; while :; do sleep 0.01; done 2>&-"});
  logged_lines(1);
  server->stop();
  EXPECT_THAT(log_tail(log_, 1), ElementsAre("saved"));
}

TEST_F(LocalLaunch, WhatIgnoresTermOrLeftTheSessionIsEndedToo) {
  auto server = start(
      {"sh", "-c", "trap '' TERM; echo $$; (setsid sleep 1000 & echo $!); sleep 1000 & echo $!; wait"}, 0.1);
  logged_lines(3);
  server.reset();
  expect_logged_processes_gone(3);
}

TEST_F(LocalLaunch, WorkersEndWhenTheirParentHasDied) {
  const auto server = start({"sh", "-c", "setsid sleep 1000 & echo $!; sleep 1000 & echo $!; exit 1"}, 1);
  EXPECT_EQ(server->ending(60s), "exited with code 1");
  server->stop();
  expect_logged_processes_gone(2);
}

TEST_F(LocalLaunch, StoppingOneServerLeavesAnother) {
  const auto first = start({"sleep", "1000"}, 1);
  const auto second = start({"sleep", "1000"}, 1);
  first->stop();
  EXPECT_EQ(second->ending(50ms), std::nullopt);
}

TEST_F(LocalLaunch, RolesOfDifferentNodesNeverShareAPortHere) {
  const std::string free = local_launcher()->place({{matrix::Role{.ports = {{"PORT", {}}}}}}, "").front().url;
  const matrix::Port built_in{std::stoi(free.substr(free.rfind(':') + 1)), matrix::Port::Source::built_in};
  std::vector<matrix::Role> roles(300, {.ports = {{"PORT", {8010}}}});
  std::set<std::string> urls;
  for (const Placed& placed : local_launcher()->place(roles, "")) urls.insert(placed.url);
  EXPECT_EQ(urls.size(), roles.size());

  roles.assign(2, {.ports = {{"PORT", built_in}}});
  EXPECT_THROW(local_launcher()->place(roles, ""), Failure);
}

TEST(LaunchLog, ACasesNameCannotLeaveTheRootOrReuseAFolder) {
  const testing::Scratch scratch;
  EXPECT_EQ(make_log_folder(scratch.path("logs"), "../a b", {}),
            scratch.path("logs/.._a_b-19700101T000000Z"));
  EXPECT_EQ(make_log_folder(scratch.path("logs"), "../a b", {}),
            scratch.path("logs/.._a_b-19700101T000000Z-2"));
}

TEST(LaunchLog, TheTailIsTheLastLinesWithoutControlCharacters) {
  const testing::Scratch scratch;
  const auto log = scratch.write("log", std::string(mebibyte, 'x') + "\n10%\r90%\n\n\x1b[2Jout of memory\n");
  EXPECT_THAT(log_tail(log, 2), ElementsAre("90%", " [2Jout of memory"));
  EXPECT_THAT(log_tail(scratch.path("none"), 2), ElementsAre());
}

TEST(GpuMemory, NamesTheGpusThatAnEarlierJobStillHolds) {
  const testing::Scratch scratch;
  const auto nvidia_smi = scratch.write("nvidia-smi", "#!/bin/sh\nprintf '0, 4\\n1, 40960\\n2, [N/A]\\n'\n");
  ::chmod(nvidia_smi.c_str(), 0700);
  write_file(scratch.path("drm/card3/device/mem_info_vram_used"), "2147483648\n");
  write_file(scratch.path("drm/renderD128/device/mem_info_vram_used"), "2147483648\n");
  EXPECT_THAT(held_gpu_memory(nvidia_smi, scratch.path("drm")),
              ElementsAre("GPU 1 already has 40.0 GiB of memory in use",
                          "GPU card3 already has 2.0 GiB of memory in use"));
  EXPECT_THAT(held_gpu_memory(scratch.path("none"), scratch.path("none")), ElementsAre());
}

}  // namespace
}  // namespace wattmark::launch
