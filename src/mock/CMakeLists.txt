wattmark_library(mock PUBLIC wattmark_net PRIVATE simdjson::simdjson)
