# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completes the pmcdirect command.

# The words that "pmcdirect [COMMAND] --help" shows after an indent: commands, or options.
_pmcdirect_words() {
	"$@" --help 2>/dev/null | sed -nE 's/^  +(-., )?([-a-z]+)([ =].*)?$/\2/p'
}

_pmcdirect() {
	local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} words i

	COMPREPLY=()
	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == -- ]]; then
			((i + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
			return
		fi
	done

	if ((COMP_CWORD == 1)); then
		words="$(_pmcdirect_words "$program") --help --version"
	elif [[ $previous == -e || $previous == --event || ($command == list && $word != -*) ]]; then
		# Only the last name of a list is completed.
		words=$("$program" list 2>/dev/null | cut -d ' ' -f 1)
		mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$words" -- "${word##*,}")
		return
	elif [[ $command == stat && ($previous == -M || $previous == --metrics) ]]; then
		words=$("$program" list --metrics 2>/dev/null | awk '/^[^ ]/ { print $1, $2 }')
		mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$words" -- "${word##*,}")
		return
	elif [[ $command =~ ^(stat|record)$ && ($previous == -p || $previous == --pid) ]]; then
		words=$(cd /proc && echo [0-9]*)
	elif [[ $command == stat && ($previous == -t || $previous == --tid) ]]; then
		words=$(printf '%s\n' /proc/[0-9]*/task/* | cut -d / -f 5)
	elif [[ $command == stat && ($previous == -G || $previous == --cgroup) ]]; then
		words=$(cd /sys/fs/cgroup 2>/dev/null && compgen -d -S / -- "$word")
		compopt -o nospace 2>/dev/null
	elif [[ $command == roofs && ($previous == -t || $previous == --threads) ]]; then
		words=all
	elif [[ $word == -* ]]; then
		words="$(_pmcdirect_words "$program" "$command") --help"
	elif [[ $command == record && ($previous != -* || $previous == -[agl]) ]] ||
		[[ $command == stat && ($previous != -* || $previous == --pre || $previous == --post) ]]; then
		words=$(compgen -c -- "$word")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _pmcdirect pmcdirect
