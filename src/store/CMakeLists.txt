wattmark_library(store PUBLIC wattmark_records PRIVATE SQLite::SQLite3 simdjson::simdjson PkgConfig::utf8proc)
