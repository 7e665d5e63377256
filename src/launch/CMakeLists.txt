wattmark_library(launch PUBLIC wattmark_matrix)
