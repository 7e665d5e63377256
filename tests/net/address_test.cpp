// URLs, proxy rules and headers.
#include <gmock/gmock.h>

#include <cstdlib>

#include "base/environment.hpp"
#include "net/http.hpp"
#include "net/proxy.hpp"
#include "support/scratch.hpp"

namespace wattmark::net {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Url, IsReadAsPeopleWriteItAndPrintedWithoutSecrets) {
  for (const auto& [given, shown] : {std::pair{"localhost:8000", "http://localhost:8000"},
                                     {" HTTPS://Api.Test:443/V1 ", "https://api.test/V1"},
                                     {"http://[::1]:81/v1#part", "http://[::1]:81/v1"},
                                     {"https://me:p@ss@host.test/v1?key=http://x", "https://host.test/v1"}}) {
    EXPECT_EQ(parse_url(given).text(), shown);
  }
  const Url url = parse_url("https://me:a%2Fb%@[::1]?key=1");
  EXPECT_EQ(std::tuple(url.credentials, url.host, url.port, url.path, url.query),
            std::tuple("me:a/b%", "::1", 443, "", "?key=1"));
}

TEST(Url, ABadOneIsRefusedWithoutBeingQuoted) {
  for (const char* given :
       {"ftp://me:secret@host", "me:secret@", "me:secret@host:0", "me:secret@host:65536",
        "me:secret@host:", "me:secret@[::1]x", "host/secret\r\nX: y", "host/secret path"}) {
    const std::string error = testing::input_error_of([&] { parse_url(given); });
    EXPECT_THAT(error, HasSubstr("the URL ")) << given;
    EXPECT_THAT(error, Not(HasSubstr("secret")));
  }
}

TEST(Url, LoopbackIsKnownByAddressNotByItsLook) {
  for (const char* host : {"LOCALHOST", "127.0.0.1", "127.9.9.9", "::1"})
    EXPECT_TRUE(is_loopback(host)) << host;
  for (const char* host : {"127.0.0.1.test", "localhost.test", "128.0.0.1", "::"})
    EXPECT_FALSE(is_loopback(host)) << host;
}

TEST(Proxy, NoProxyCoversDomainsPortsAndRanges) {
  for (const auto& [url, list, covered] : {std::tuple{"api.corp.test", "other.test, .corp.test", true},
                                           {"api.corp.test", "other.test CORP.test", true},
                                           {"corp.test", "*.corp.test", true},
                                           {"notcorp.test", "corp.test", false},
                                           {"corp.test", "*", true},
                                           {"corp.test", ", ,.", false},
                                           {"corp.test:81", "corp.test:81", true},
                                           {"corp.test:82", "corp.test:81", false},
                                           {"[::1]:81", "[::1]:81", true},
                                           {"[2001:db8::7]", "2001:db8::/32", true},
                                           {"192.0.2.127", "192.0.2.0/25", true},
                                           {"192.0.2.128", "192.0.2.0/25", false},
                                           {"192.0.2.1", "198.51.100.0/-1", false}}) {
    EXPECT_EQ(bypasses_proxy(parse_url(url), list), covered) << url << " in " << list;
  }
}

TEST(Proxy, AHostIsAddedToTheListThatIsInForce) {
  const std::string own_lower = environment_variable("no_proxy").value_or(""),
                    own_upper = environment_variable("NO_PROXY").value_or("");
  const auto set_lists = [](const char* lower, const char* upper) {
    ::setenv("no_proxy", lower, 1);
    ::setenv("NO_PROXY", upper, 1);
  };
  for (const auto& [lower, upper, list] :
       {std::tuple{"a", "b", "a,node"}, {"", "b", "b,node"}, {"", "", "node"}, {"*", "", "*"}}) {
    set_lists(lower, upper);
    EXPECT_EQ(no_proxy_with("node"), list);
  }
  set_lists(own_lower.c_str(), own_upper.c_str());
}

TEST(Proxy, CredentialsAreBase64) {
  EXPECT_EQ(basic_authorization("Aladdin:open sesame"), "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
  EXPECT_EQ(basic_authorization("me"), "Basic bWU6");
}

TEST(Header, CannotBreakOutOfItsLineAndIsNotQuotedWhenBad) {
  EXPECT_EQ(parse_header(" X-Key :  a: b ").value, "a: b");
  for (const char* given : {"secret", ": secret", "X secret: a", "X: secret\r\nY: z"}) {
    const std::string error = testing::input_error_of([&] { parse_header(given); });
    EXPECT_THAT(error, HasSubstr("header"));
    EXPECT_THAT(error, Not(HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace wattmark::net
