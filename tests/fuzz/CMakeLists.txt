set(parsers wattmark_ci wattmark_ingest wattmark_matrix wattmark_mesh)
wattmark_tests(fuzz ${parsers})

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

# The same targets under libFuzzer, for scripts/fuzz.
file(GLOB targets CONFIGURE_DEPENDS *.cpp)
list(FILTER targets EXCLUDE REGEX "_test\\.cpp$")
add_executable(fuzzer EXCLUDE_FROM_ALL ${targets})
target_link_libraries(fuzzer PRIVATE ${parsers})
target_compile_options(fuzzer PRIVATE -O1)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,address,undefined LINKER:--allow-multiple-definition)

# The first definition at the link wins.
add_library(no_hint OBJECT EXCLUDE_FROM_ALL no_hint.cpp)
target_compile_definitions(no_hint PRIVATE UNDER_LIBFUZZER)
target_link_libraries(no_hint PRIVATE wattmark_base)
target_link_libraries(fuzzer PRIVATE no_hint)

# instrument(FOLDER GLOB...): only parsers are compiled for coverage and with sanitizers, which is slow. At the link
# they come before their plain copies in the libraries, and so replace them.
function(instrument folder)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/${folder}/)
  list(TRANSFORM ARGN APPEND .cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(instrumented_${folder} OBJECT EXCLUDE_FROM_ALL ${sources})
  get_target_property(needs wattmark_${folder} LINK_LIBRARIES)
  target_link_libraries(instrumented_${folder} PRIVATE wattmark_${folder} ${needs})
  target_compile_options(instrumented_${folder} PRIVATE -O1 -fsanitize=fuzzer-no-link,address,undefined
                                                        -fno-sanitize-recover=all -fno-omit-frame-pointer)
  set_target_properties(instrumented_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(fuzzer PRIVATE instrumented_${folder})
endfunction()

instrument(base csv* encoding json* prometheus text* time* yaml)
instrument(ci glob)
instrument(eval shell_words)
instrument(ingest data_js)
instrument(load chunk reply_reader scraper_ledger)
instrument(matrix *)
instrument(mesh handoff json_walk order stream_meter)
instrument(net event_stream http_parser server_reader url)
instrument(report slo)
instrument(store sample_codec)
instrument(telemetry content digest log_* sample_columns stale value_counts)
instrument(workload * tokenizer/*)
