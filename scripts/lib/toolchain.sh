# shellcheck shell=bash
# What the build and the tests are made with. Source common.sh first.

library_packages=(libarchive-dev libboost1.81-dev libboost-json1.81-dev libcli11-dev libcurl4-openssl-dev
  libfast-float-dev libfmt-dev libhowardhinnant-date-dev libpcre2-dev libpq-dev libsimdjson-dev libsqlite3-dev
  libssl-dev liburing-dev libutf8proc-dev libyaml-dev libzstd-dev zlib1g-dev)
# What libarchive needs in turn when it is linked statically, and the rest that packages are made with.
static_packages=(libbz2-dev liblzma-dev nettle-dev)
# shellcheck disable=SC2034 # The scripts that source this use it.
packaging_packages=(dpkg-dev patchelf "${static_packages[@]}")

need_build_tools() {
  local packages=(g++ cmake ninja-build ccache mold pkg-config ca-certificates "${library_packages[@]}")
  # Node from anywhere else brings its own npm, and Debian's would conflict with it.
  have npm || packages+=(nodejs npm)
  need_packages "${packages[@]}" "$@"
}

need_test_tools() { need_build_tools libgtest-dev libgmock-dev librapidcheck-dev; }

# configure PRESET CMAKE_ARGUMENT...: quiet unless it fails.
configure() {
  local log
  log=$(cmake -S "${root:?}" --preset "$@" 2>&1) && return
  printf '%s\n' "$log" >&2
  die "CMake could not configure the $1 build" "see its message above"
}

# Ninja's default of two jobs more than there are cores only costs memory here.
compile_in() { cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "${@:2}" >&2; }

# compile PRESET BUILD_ARGUMENT...
compile() { compile_in "${root:?}/build/$1" "${@:2}"; }

# unit_tests PRESET: one at a time, as some watch real sockets and clocks.
unit_tests() { ctest --test-dir "${root:?}/build/$1" --output-on-failure --no-tests=error --progress; }
