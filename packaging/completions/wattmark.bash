# shellcheck shell=bash
# Completion for wattmark. The program says what fits, so this never needs to change.

_wattmark() {
  local word words=() lines=()
  # Bash makes three words of --flag=value.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  mapfile -t lines < <("${1/#\~\//$HOME/}" __complete "${words[@]}" "$2" 2>/dev/null)
  COMPREPLY=()
  case ${lines[0]:-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    *) for word in "${lines[@]:1}"; do COMPREPLY+=("${word%%$'\t'*}"); done ;;
  esac
}

complete -F _wattmark wattmark
