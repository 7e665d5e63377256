# shellcheck shell=bash
# Finds llama.cpp's server, or installs conda-forge's CPU build of it into the cache folder.
# Source common.sh first.

llama_prefix=${cache:?}/llama

# The build that the tests know comes first; other platforms may have only another.
install_llama_server() {
  conda_create "$llama_prefix" 'llama.cpp=9222=cpu*' "about 1 GB" || conda_create "$llama_prefix" 'llama.cpp=*=cpu*'
}

# Prints the path of llama-server, or says how to get it and fails.
find_llama_server() {
  if [[ -n ${WATTMARK_LLAMA_SERVER:-} ]]; then
    command -v "$WATTMARK_LLAMA_SERVER" && return
    echo "WATTMARK_LLAMA_SERVER is not a program: $WATTMARK_LLAMA_SERVER" >&2
    return 1
  fi
  command -v llama-server && return
  if "$llama_prefix/bin/llama-server" --version &>/dev/null || install_llama_server; then
    echo "$llama_prefix/bin/llama-server"
    return
  fi
  echo "llama.cpp is not installed. Put llama-server on PATH, or micromamba or conda to have it installed." >&2
  return 1
}
