# shellcheck shell=bash
# Finds llama.cpp's server, or installs conda-forge's CPU build of it into the cache folder.

llama_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/wattmark/llama

install_llama_server() {
  local installer package
  installer=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  echo "Installing llama.cpp from conda-forge into $llama_prefix (about 1 GB)."
  # The build that the tests know comes first; other platforms may have only another.
  for package in 'llama.cpp=9222=cpu*' 'llama.cpp=*=cpu*'; do
    rm -rf "$llama_prefix"
    "$installer" create --yes --quiet --prefix "$llama_prefix" --override-channels --channel conda-forge "$package" &&
      return
  done
  return 1
}

# Prints the path of llama-server, or says how to get it and fails.
find_llama_server() {
  if [[ -n ${WATTMARK_LLAMA_SERVER:-} ]]; then
    command -v "$WATTMARK_LLAMA_SERVER" && return
    echo "WATTMARK_LLAMA_SERVER is not a program: $WATTMARK_LLAMA_SERVER" >&2
    return 1
  fi
  command -v llama-server && return
  if "$llama_prefix/bin/llama-server" --version &>/dev/null || install_llama_server >&2; then
    echo "$llama_prefix/bin/llama-server"
    return
  fi
  echo "llama.cpp is not installed. Put llama-server on PATH, or micromamba or conda to have it installed." >&2
  return 1
}
