#pragma once

#include <curl/curl.h>

namespace wattmark::workload::tokenizer {

struct CurlFunctions {
  decltype(&::curl_easy_init) init;
  decltype(&::curl_easy_cleanup) cleanup;
  decltype(&::curl_easy_setopt) set;
  decltype(&::curl_easy_perform) perform;
  decltype(&::curl_easy_getinfo) info;
  decltype(&::curl_easy_strerror) describe;
};

// Loaded at first use: linking libcurl's thirty libraries would double every command's start-up time.
// Throws Failure if it is not installed.
const CurlFunctions& libcurl();

}  // namespace wattmark::workload::tokenizer
