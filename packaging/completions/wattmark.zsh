#compdef wattmark
# The program says what fits, so this never needs to change.

local line
local -a before lines offers
before=("${(@Q)words[2,CURRENT-1]}")
if compset -P 1 '--*='; then before+=("${IPREFIX%=}"); fi
lines=("${(@f)$(${~words[1]} __complete "${before[@]}" "$PREFIX" 2>/dev/null)}")

case $lines[1] in
  files) _files ;;
  folders) _files -/ ;;
  *)
    for line in "${(@)lines[2,-1]}"; do offers+=("${${line/$'\t'/:}%:}"); done
    _describe wattmark offers
    ;;
esac
