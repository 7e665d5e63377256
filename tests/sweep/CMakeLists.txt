wattmark_tests(sweep wattmark_sweep)

# For bench/search, and for the tests of the search's accuracy.
add_executable(bench_search ${PROJECT_SOURCE_DIR}/bench/search_limits/simulator.cpp)
target_link_libraries(bench_search PRIVATE wattmark_sweep)
target_compile_options(bench_search PRIVATE -O1)
