#compdef whither
# Completion for zsh. The program itself knows its commands and options.
local -a offers
offers=(${(f)"$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
if (( $#offers )); then
    offers=("${(@)offers/$'\t'/:}")
    _describe whither offers
else
    compset -P '--*='
    _files
fi
