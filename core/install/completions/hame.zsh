#compdef hame
local -a found
found=(${(f)"$(hame completion -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a found || _files
