#include "net/error_message.hpp"

#include <gtest/gtest.h>

namespace wattmark::net {

TEST(ErrorMessage, IsFoundInEachEnginesShape) {
  for (const char* body :
       {R"({"error":{"code":400,"message":"no"}})", R"({"object":"error","message":"no"})",
        R"({"error":"no"})", R"({"detail":"no"})", R"({"error":"Bad Request","message":"no"})",
        R"({"error":{"message":""},"detail":"no"})", " no\n"}) {
    EXPECT_EQ(error_message(body), "no") << body;
  }
  EXPECT_EQ(error_message(R"({"detail":[1]})"), R"({"detail":[1]})");
}

}  // namespace wattmark::net
