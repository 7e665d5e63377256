# Not a test itself: the conformance tests compare its answers with the `tokenizers` package's.
add_executable(tokenize_driver driver.cpp)
target_link_libraries(tokenize_driver PRIVATE wattmark_workload)
