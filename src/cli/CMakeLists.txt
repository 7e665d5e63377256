wattmark_library(cli
  PUBLIC wattmark_base
  PRIVATE CLI11::CLI11 wattmark_api wattmark_load wattmark_matrix wattmark_mesh wattmark_mock wattmark_planning wattmark_report
          wattmark_store wattmark_sweep)
set_source_files_properties(command.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(wattmark_cli PRIVATE WATTMARK_VERSION="${PROJECT_VERSION}")

add_executable(wattmark main.cpp)
target_link_libraries(wattmark PRIVATE wattmark_cli)
