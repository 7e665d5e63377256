wattmark_library(cli
  PUBLIC wattmark_base
  PRIVATE CLI11::CLI11 wattmark_load)
target_compile_definitions(wattmark_cli PRIVATE WATTMARK_VERSION="${PROJECT_VERSION}")

add_executable(wattmark main.cpp)
target_link_libraries(wattmark PRIVATE wattmark_cli)
