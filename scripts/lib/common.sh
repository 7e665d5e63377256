# shellcheck shell=bash
# Sourced by every script: messages, and installing what a Debian 12 machine lacks.

# shellcheck disable=SC2034 # The scripts that source this use it.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/wattmark

say() { printf '==> %s\n' "$*" >&2; }

# die PROBLEM [REMEDY]
die() {
  printf 'error: %s\n' "$1" >&2
  if (($# > 1)); then printf '  fix: %s\n' "$2" >&2; fi
  exit 1
}

# The comment at the top of a script, from its third line on, is its usage.
usage() { sed -n '3,/^set/s/^# //p' "$0" >&2 && exit 2; }

have() { command -v "$1" >/dev/null; }

in_ci() { [[ -n ${CI:-} && $CI != false && $CI != 0 ]]; }

# need_packages PACKAGE...: installs those that are missing, and names them first.
need_packages() {
  if ! have apt-get; then
    say "This system has no apt; assuming that it has the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    have sudo || die "packages are missing, and installing them needs root" "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One broken source fails the update, though the others may hold all that is needed.
  "${apt[@]}" update >&2 || say "apt-get update failed; trying with the package lists at hand"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "apt-get could not install: ${missing[*]}" "see its message above; these are the package names of Debian 12"
}

# need_command COMMAND PACKAGE...: for a tool that people often get from somewhere other than apt.
need_command() { have "$1" || need_packages "${@:2}"; }

# need_venv NAME PIP_ARGUMENT...: makes sure that the Python environment $cache/NAME holds these requirements.
need_venv() {
  local venv=$cache/$1
  shift
  if ! "$venv/bin/python" -c 'import pip' 2>/dev/null; then
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv ca-certificates
    say "Creating a Python environment in $venv"
    python3 -m venv --clear "$venv" || die "could not create $venv"
  fi
  local pip=("$venv/bin/python" -m pip install --quiet --disable-pip-version-check)
  "${pip[@]}" --no-index "$@" &>/dev/null && return
  say "Installing into $venv with pip: $*"
  "${pip[@]}" "$@" >&2 || die "pip could not install: $*" "see its message above"
}

# conda_create PREFIX PACKAGE [SIZE]: makes PREFIX anew, from conda-forge. Fails without micromamba, mamba or conda.
conda_create() {
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  say "Installing $2 from conda-forge into $1${3:+ ($3)}"
  rm -rf "$1"
  "$installer" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" >&2
}

# stage TITLE COMMAND...: runs the command, and says how it ended and how long it took.
stage() {
  local title=$1 began=$SECONDS status=0
  say "$title"
  "${@:2}" || status=$?
  if ((status)); then say "$title: FAILED after $((SECONDS - began)) s"; else say "$title: done in $((SECONDS - began)) s"; fi
  return "$status"
}
