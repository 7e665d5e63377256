#include "net/download.hpp"

#include <curl/curl.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <memory>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/write_all.hpp"

namespace wattmark::net {
namespace {

struct CurlFunctions {
  decltype(&::curl_easy_init) init;
  decltype(&::curl_easy_cleanup) cleanup;
  decltype(&::curl_easy_setopt) set;
  decltype(&::curl_easy_perform) perform;
  decltype(&::curl_easy_getinfo) info;
  decltype(&::curl_easy_strerror) describe;
  decltype(&::curl_slist_append) append;
  decltype(&::curl_slist_free_all) free_list;
};

// Loaded at first use: linking libcurl's thirty libraries would double every command's start-up time.
const CurlFunctions& libcurl() {
  static const CurlFunctions functions = [] {
    void* library = ::dlopen("libcurl.so.4", RTLD_NOW);
    const auto find = [&]<class Function>(Function& function, const char* name) {
      function = library != nullptr ? reinterpret_cast<Function>(::dlsym(library, name)) : nullptr;
      if (function == nullptr)
        throw Failure(std::string("cannot load libcurl: ") + ::dlerror(),
                      "install it (Debian and Ubuntu: libcurl4; RHEL: libcurl)");
    };
    CurlFunctions found{};
    find(found.init, "curl_easy_init");
    find(found.cleanup, "curl_easy_cleanup");
    find(found.set, "curl_easy_setopt");
    find(found.perform, "curl_easy_perform");
    find(found.info, "curl_easy_getinfo");
    find(found.describe, "curl_easy_strerror");
    find(found.append, "curl_slist_append");
    find(found.free_list, "curl_slist_free_all");
    return found;
  }();
  return functions;
}

struct CurlTransfer {
  const Download& request;
  CURL* curl = nullptr;
  Downloaded answer;
  std::uint64_t bytes = 0;
  int write_errno = 0;

  int status() const {
    long code = 0;
    libcurl().info(curl, CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }
};

std::size_t take_curl_body(char* bytes, std::size_t, std::size_t count, void* state) {
  auto& transfer = *static_cast<CurlTransfer*>(state);
  transfer.bytes += count;
  transfer.answer.too_large = transfer.bytes > transfer.request.max_bytes;
  if (transfer.answer.too_large) return 0;
  if (transfer.request.file == nullptr || transfer.status() != 200) {
    // Beside a file, memory only holds the start of an error page.
    if (transfer.request.file == nullptr || transfer.bytes <= mebibyte)
      transfer.answer.body.append(bytes, count);
    return count;
  }
  if (write_all(*transfer.request.file, {bytes, count})) return count;
  transfer.write_errno = errno;
  return 0;
}

std::size_t take_curl_header(char* bytes, std::size_t, std::size_t count, void* state) {
  constexpr std::size_t max_headers = 1000;
  Headers& headers = static_cast<CurlTransfer*>(state)->answer.headers;
  const std::string_view line(bytes, count);
  if (line.starts_with("HTTP/")) {
    headers.clear();
  } else if (const auto colon = line.find(':'); colon != std::string_view::npos) {
    headers.push_back({std::string(line.substr(0, colon)), std::string(trimmed(line.substr(colon + 1)))});
  }
  return headers.size() > max_headers ? 0 : count;
}

int curl_should_stop(void* state, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  const StopFlag* stop = static_cast<CurlTransfer*>(state)->request.stop;
  return stop != nullptr && *stop ? 1 : 0;
}

void set_curl_options(CurlTransfer& transfer) {
  const Download& request = transfer.request;
  const auto set = [&](CURLoption option, auto value) { libcurl().set(transfer.curl, option, value); };
  set(CURLOPT_URL, request.url.c_str());
  // The libcurl of RHEL 9 and Ubuntu 22.04 predates these options' successors, and would allow any protocol.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  constexpr long secure = CURLPROTO_HTTPS, either = secure | CURLPROTO_HTTP;
  set(CURLOPT_PROTOCOLS, either);
  set(CURLOPT_REDIR_PROTOCOLS, request.url.starts_with("https:") ? secure : either);
#pragma GCC diagnostic pop
  set(CURLOPT_FOLLOWLOCATION, request.follow_redirects ? 1L : 0L);
  set(CURLOPT_MAXREDIRS, 10L);
  set(CURLOPT_CONNECTTIMEOUT, 15L);
  set(CURLOPT_LOW_SPEED_LIMIT, 1024L);
  set(CURLOPT_LOW_SPEED_TIME, request.stall_s);
  set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(request.max_bytes));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_USERAGENT, "wattmark");
  set(CURLOPT_ACCEPT_ENCODING, "");
  set(CURLOPT_WRITEFUNCTION, take_curl_body);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_HEADERFUNCTION, take_curl_header);
  set(CURLOPT_HEADERDATA, &transfer);
  set(CURLOPT_XFERINFOFUNCTION, curl_should_stop);
  set(CURLOPT_XFERINFODATA, &transfer);
  set(CURLOPT_NOPROGRESS, 0L);
  if (const auto bundle = environment_variable("SSL_CERT_FILE")) set(CURLOPT_CAINFO, bundle->c_str());
  if (request.bearer_token.empty()) return;
  // libcurl drops this when a redirect changes the scheme, host or port.
  set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  set(CURLOPT_XOAUTH2_BEARER, request.bearer_token.c_str());
}

}  // namespace

Downloaded download(const Download& request) {
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(nullptr, libcurl().free_list);
  for (const Header& header : request.headers) {
    check_header(header);
    headers.reset(libcurl().append(headers.release(), (header.name + ": " + header.value).c_str()));
  }
  const std::unique_ptr<CURL, void (*)(CURL*)> curl(libcurl().init(), libcurl().cleanup);
  if (!curl) throw Failure("cannot start libcurl");
  CurlTransfer transfer{request, curl.get()};
  set_curl_options(transfer);
  libcurl().set(curl.get(), CURLOPT_HTTPHEADER, headers.get());

  const CURLcode code = libcurl().perform(curl.get());
  if (transfer.write_errno != 0)
    throw Failure("cannot write a download: " + errno_text(transfer.write_errno));
  Downloaded& answer = transfer.answer;
  answer.status = transfer.status();
  answer.too_large = answer.too_large || code == CURLE_FILESIZE_EXCEEDED;
  if (code != CURLE_OK) {
    answer.fault = answer.too_large ? fmt::format("it is larger than {} MiB", request.max_bytes / mebibyte)
                                    : libcurl().describe(code);
  }
  const char* redirect = nullptr;
  libcurl().info(curl.get(), CURLINFO_REDIRECT_URL, &redirect);
  if (redirect != nullptr) answer.redirect_url = redirect;
  return std::move(answer);
}

void check_token(std::string_view variable, std::string_view token) {
  if (std::ranges::all_of(token, [](unsigned char c) { return std::isgraph(c) != 0; })) return;
  throw InputError(fmt::format("{} has a space or a control character in it", variable),
                   "set it to the token alone");
}

}  // namespace wattmark::net
