# shellcheck shell=bash
# Completion for bash. The program itself knows its commands and options.
_whither() {
    local words=() word offer typed=${COMP_WORDS[COMP_CWORD]}
    # Bash splits --format=json into three words.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || words+=("$word")
    done
    [[ $typed != = ]] || typed=
    COMPREPLY=()
    while IFS=$'\t' read -r offer _; do
        COMPREPLY+=("$offer")
    done < <("${1/#\~/$HOME}" --complete "${words[@]}" "$typed" 2>/dev/null)
}
complete -o default -F _whither whither
