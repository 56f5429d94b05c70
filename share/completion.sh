# shellcheck shell=bash
# Bash completion for ipp, ipp-analyse and ipp-navigator. The options come from each program's --help.

# The lines of the help as "OPTION ARGUMENT", one for each name of an option.
_ipp_options() {
	"$1" --help 2>/dev/null | sed -n 's/^ \+\(-[^ ,]*\(, -[^ ]*\)\?\)\( [^ ]\+\)\?\( .*\)\?$/\1\3/p' |
		sed 's/^\([^ ,]*\), \([^ ]*\)\(.*\)/\1\3\n\2\3/'
}

_ipp_offer() {
	mapfile -t COMPREPLY < <(compgen "$@" -- "${COMP_WORDS[COMP_CWORD]#=}")
}

# The words that the help lists for an option, as in "thread, process or rank".
_ipp_listed() {
	"$1" --help 2>/dev/null | sed -n "s/,\\| or / /g; s/^ *$2 .*\\] //p"
}

# Completes the last item of a list with commas.
_ipp_offer_list() {
	local word=${COMP_WORDS[COMP_CWORD]#=}
	local last=${word##*,}

	mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$1" -- "$last")
}

_ipp() {
	local -A arguments=()
	local name argument at word=${COMP_WORDS[COMP_CWORD]} program=${COMP_WORDS[0]}

	while read -r name argument; do
		arguments[$name]=$argument
	done < <(_ipp_options "${program/#\~/$HOME}")

	for ((at = 1; at < COMP_CWORD; at++)); do
		name=${COMP_WORDS[at]}
		if [[ $name != -* ]]; then
			[[ ${program##*/} != ipp ]] || return 0 # the rest is the profiled program's
		elif [[ ${arguments[$name]-} ]]; then
			# Bash makes words of their own from the signs in --event=cycles:1000.
			[[ ${COMP_WORDS[at + 1]} != = ]] || ((++at))
			((++at))
			while ((at < COMP_CWORD)) && [[ ${COMP_WORDS[at + 1]} == :* ]]; do
				((at += 2))
			done
			((at >= COMP_CWORD)) || continue
			argument=${arguments[$name]}
			[[ $argument != *\|* ]] || _ipp_offer -W "${argument//|/ }"
			[[ $argument != *\[,* ]] || _ipp_offer_list "$(_ipp_listed "${program/#\~/$HOME}" "$name")"
			return 0
		fi
	done
	if [[ $word == -* ]]; then
		_ipp_offer -W "${!arguments[*]}"
	elif [[ ${program##*/} == ipp && $word != */* ]]; then
		_ipp_offer -c
	fi
}

complete -o default -F _ipp ipp ipp-analyse ipp-navigator
