# Completion for fish. The program itself knows its commands and options.
function __whither_offers
    set -l words (commandline --tokenize --cut-at-cursor --current-process)
    set -l typed (commandline --cut-at-cursor --current-token)
    whither --complete $words[2..] "$typed" 2>/dev/null
end

complete --command whither --no-files --arguments '(__whither_offers)' \
    --condition '__whither_offers | string length --quiet'
