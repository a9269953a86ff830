function __hame_words
    set --local current (commandline --current-token --cut-at-cursor)
    hame completion -- (commandline --tokenize --current-process --cut-at-cursor)[2..] "$current" 2>/dev/null
end
complete --command hame --condition 'count (__hame_words) >/dev/null' --no-files --arguments '(__hame_words)'
