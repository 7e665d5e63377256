# bench/run builds its own copy. This one is for the tests of the harness, and for lint.
add_executable(bench_floor ${PROJECT_SOURCE_DIR}/bench/floor.cpp)
