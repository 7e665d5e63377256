# shellcheck shell=bash
# Checks GitHub workflows with actionlint: the one on PATH, or conda-forge's, or one built from its Go module.
# Source common.sh first.

actionlint_version=1.7.12

install_actionlint() {
  local prefix=$1
  conda_create "$prefix" "actionlint=$actionlint_version" && return
  have go || return
  say "Building actionlint with Go into $prefix"
  GOBIN=$prefix/bin go install "github.com/rhysd/actionlint/cmd/actionlint@v$actionlint_version"
}

check_actionlint() {
  local program prefix=${cache:?}/actionlint
  program=$(command -v actionlint) || program=$prefix/bin/actionlint
  if [[ ! -x $program ]] && ! install_actionlint "$prefix" >&2; then
    say "actionlint could not be installed. Put it on PATH, or micromamba, conda or Go to have it installed."
    return 1
  fi
  need_command shellcheck shellcheck # Without it, actionlint passes over the steps' scripts.
  (cd "${root:?}" && "$program" .github/workflows/*.yml examples/github/workflows/*.yml)
}
