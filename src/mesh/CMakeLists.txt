wattmark_library(mesh PUBLIC wattmark_net)
