#include "api/host_guard.hpp"

#include <gtest/gtest.h>

namespace wattmark::api {
namespace {

net::HttpRequest addressed_to(const std::string& host) {
  return {.target = "/", .headers = {{"host", host}}};
}

TEST(HostGuard, AdmitsNamesForThisMachineOnAnyPort) {
  const HostGuard guard("127.0.0.1");
  for (const char* host :
       {"127.0.0.1", "127.0.0.1:8750", "localhost:9", "LocalHost", "[::1]", "[::1]:8750"}) {
    EXPECT_TRUE(guard.admits(addressed_to(host))) << host;
  }
}

TEST(HostGuard, RefusesNamesThatOnlyLookLocal) {
  const HostGuard guard("127.0.0.1");
  for (const char* host :
       {"", ":80", "[]", "example.test", "localhost.example.test", "127.0.0.1.example.test:8750",
        "localhost:80@example.test", "example.test:localhost", "[::1].example.test"}) {
    EXPECT_FALSE(guard.admits(addressed_to(host))) << host;
  }
  EXPECT_FALSE(guard.admits({.target = "/"}));
}

TEST(HostGuard, KnowsLoopbackByAddressAndNotBySpelling) {
  const HostGuard guard("127.1");
  EXPECT_TRUE(guard.admits(addressed_to("127.1:8750")));
  EXPECT_FALSE(guard.admits(addressed_to("example.test")));
}

TEST(HostGuard, AdmitsAnyNameWhenToldToServeOthers) {
  const HostGuard guard("0.0.0.0");
  EXPECT_FALSE(guard.on_loopback());
  EXPECT_TRUE(guard.admits(addressed_to("example.test")));
}

}  // namespace
}  // namespace wattmark::api
