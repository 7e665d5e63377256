wattmark_library(net PUBLIC wattmark_base PRIVATE OpenSSL::SSL PkgConfig::uring)
