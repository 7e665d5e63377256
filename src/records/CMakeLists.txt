wattmark_library(records PUBLIC wattmark_base)
