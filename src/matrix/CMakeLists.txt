wattmark_library(matrix PUBLIC wattmark_load)
