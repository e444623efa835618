/** The hidden command that the scripts call. It prints `word<TAB>description` lines, or none to ask for file names. */
export const COMPLETE = '__complete';

export const SCRIPTS = {
  bash: `_rukpakctl() {
  local word rest
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    COMPREPLY+=("$word")
  done < <("\${COMP_WORDS[0]}" ${COMPLETE} -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _rukpakctl rukpakctl
`,
  zsh: `#compdef rukpakctl
_rukpakctl() {
  local -a found
  found=(\${(f)"$("\${words[1]}" ${COMPLETE} -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if (( $#found )); then _describe rukpakctl found; else _files; fi
}
if [[ $funcstack[1] == _rukpakctl ]]; then _rukpakctl "$@"; else compdef _rukpakctl rukpakctl; fi
`,
  fish: `function __rukpakctl_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found ($words[1] ${COMPLETE} -- $words[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c rukpakctl -f -a '(__rukpakctl_complete)'
`,
};
