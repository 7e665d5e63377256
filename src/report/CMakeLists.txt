wattmark_library(report PUBLIC wattmark_load wattmark_planning wattmark_power wattmark_store wattmark_telemetry
                 PRIVATE wattmark_matrix PkgConfig::utf8proc)
