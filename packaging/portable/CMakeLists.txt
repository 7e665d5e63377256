# The tarball's binary: the same objects as `wattmark`, linked so that it asks the system for glibc 2.34 alone.
add_executable(portable EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/src/cli/main.cpp fmt.cpp old_glibc.cpp openssl.cpp)
set_target_properties(portable PROPERTIES OUTPUT_NAME wattmark-portable UNITY_BUILD OFF BUILD_WITH_INSTALL_RPATH ON
                                          INSTALL_RPATH $ORIGIN/../lib/wattmark)
target_include_directories(portable PRIVATE ${PROJECT_SOURCE_DIR}/src)

# By file, since the targets would bring their shared libraries along.
get_property(own GLOBAL PROPERTY WATTMARK_LIBRARIES)
add_dependencies(portable ${own})
list(TRANSFORM own REPLACE .+ $<TARGET_FILE:\\0>)
set(others archive boost_container boost_json bz2 crypto lzma nettle pcre2-8 sqlite3 ssl uring utf8proc yaml z zstd)
list(TRANSFORM others REPLACE .+ -l:lib\\0.a)
# Debian has simdjson only as a shared library, so the tarball carries that.
target_link_libraries(portable PRIVATE -Wl,--start-group ${own} ${others} -Wl,--end-group -lsimdjson)
# Nothing is exported: the system's libcurl and libpq must find the system's OpenSSL, not ours.
target_link_options(portable PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL
                                     -Wl,-Map,${PROJECT_BINARY_DIR}/wattmark-portable.map)

# What scripts/package makes the small library beside simdjson from.
add_library(simdjson_runtime STATIC EXCLUDE_FROM_ALL old_glibc.cpp unwind.cpp)
set_target_properties(simdjson_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
add_dependencies(portable simdjson_runtime)
