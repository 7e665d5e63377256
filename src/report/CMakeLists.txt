wattmark_library(report PUBLIC wattmark_load wattmark_planning PRIVATE PkgConfig::utf8proc)
