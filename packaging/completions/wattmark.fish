# Completion for wattmark. The program says what fits, so this never needs to change.

function __wattmark_complete
    set -l before (commandline -opc)
    set -l typed (commandline -ct)
    set -l flag ''
    if set -l parts (string match -r -- '^(--[^=]+)=(.*)' "$typed")
        set -a before $parts[2]
        set flag $parts[2]=
        set typed $parts[3]
    end
    set -l program (string replace -r -- '^~/' "$HOME/" $before[1])
    set -l lines ($program __complete $before[2..] "$typed" 2>/dev/null)
    switch "$lines[1]"
        case files
            set lines (__fish_complete_path "$typed")
        case folders
            set lines (__fish_complete_directories "$typed" '')
        case '*'
            set -e lines[1]
    end
    string join -- \n $flag$lines
end

complete -c wattmark -f -a '(__wattmark_complete)'
