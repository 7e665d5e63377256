wattmark_library(cli
  PUBLIC wattmark_base
  PRIVATE CLI11::CLI11 wattmark_load)
foreach(part matrix mock store planning report sweep api)
  if(TARGET wattmark_${part})
    target_link_libraries(wattmark_cli PRIVATE wattmark_${part})
  endif()
endforeach()
set_source_files_properties(command.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(wattmark_cli PRIVATE WATTMARK_VERSION="${PROJECT_VERSION}")

add_executable(wattmark main.cpp)
target_link_libraries(wattmark PRIVATE wattmark_cli)
