wattmark_library(workload
  PUBLIC wattmark_records
  PRIVATE ${CMAKE_DL_LIBS} OpenSSL::Crypto PkgConfig::pcre2 PkgConfig::utf8proc simdjson::simdjson)
target_include_directories(wattmark_workload SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
