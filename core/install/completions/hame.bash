# shellcheck shell=bash
_hame() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" completion -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _hame hame
