wattmark_library(workload
  PUBLIC wattmark_records
  PRIVATE CURL::libcurl OpenSSL::Crypto PkgConfig::pcre2 PkgConfig::utf8proc simdjson::simdjson)
