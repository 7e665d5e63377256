wattmark_library(base
  PUBLIC Boost::json fmt::fmt Threads::Threads
  PRIVATE OpenSSL::Crypto PkgConfig::utf8proc PkgConfig::yaml)
