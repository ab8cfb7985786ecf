# Bash completion for rvbox. The command itself knows its subcommands and options.
_rvbox() {
    local subcommand=${COMP_WORDS[1]} words
    ((COMP_CWORD > 1)) || subcommand=
    words=$("${COMP_WORDS[0]}" --complete "$subcommand" "$3" "$2" 2>/dev/null)
    COMPREPLY=($(compgen -W "$words" -- "$2"))
}
complete -o default -F _rvbox rvbox
