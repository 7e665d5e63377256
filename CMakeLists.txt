cmake_minimum_required(VERSION 3.25)
project(wattmark VERSION 1.0.0 LANGUAGES CXX)

option(WATTMARK_TESTS "Build the tests" ON)
option(WATTMARK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# In tier order: a folder uses only those before it.
foreach(folder base net records telemetry workload load eval matrix launch mesh mock store ingest power planning
               report sweep api ci setup cli)
  add_subdirectory(src/${folder})
endforeach()

# These spend their time in other folders or in waiting, so more optimisation would only slow the build.
foreach(folder launch sweep ci setup cli)
  target_compile_options(wattmark_${folder} PRIVATE $<$<CONFIG:Release>:-Og>)
endforeach()

include(cmake/install.cmake)
add_subdirectory(packaging/portable)

if(WATTMARK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
