#pragma once

#include <string_view>

// Why a request failed. Programs rely on these names. Any other HTTP error is "http_" and its status.
namespace wattmark::load::cause {

constexpr std::string_view connect = "connect";
constexpr std::string_view tls = "tls";
constexpr std::string_view proxy = "proxy";
constexpr std::string_view client_limit = "client_limit";
constexpr std::string_view timeout = "timeout";
constexpr std::string_view throttled = "throttled";
constexpr std::string_view context_overflow = "context_overflow";
constexpr std::string_view stream_error = "stream_error";
constexpr std::string_view cut_off = "cut_off";
constexpr std::string_view no_output = "no_output";
constexpr std::string_view malformed = "malformed";
constexpr std::string_view too_large = "too_large";

}  // namespace wattmark::load::cause
