# shellcheck shell=sh
# calls.sh - for the tests of -pg, -finst and --count. Source it in place of lib.sh.
. "$(dirname "$0")/record.sh"

# compile FLAG...: with $compiler, or else cc.
compile() {
	"${compiler:-cc}" -O2 -g -D_GNU_SOURCE -pthread -Wno-psabi -I"$TOP" "$@"
}

# build FOLDER FLAG...: makes the program `calls` and its library there.
build() (
	mkdir -p "$1" && cd "$1" && shift && echo 'OLD { }; NEW { global: *; } OLD;' >versions &&
		compile "$@" -shared -fPIC -Wl,--version-script=versions -o libcalls.so "$T/subjects/calls-library.c" &&
		compile "$@" -o calls "$T/subjects/calls.c" -L. -lcalls -Wl,--enable-new-dtags,-rpath,'$ORIGIN'
)

# build_plugins FOLDER FLAG...
build_plugins() (
	cd "$1" && shift && for name in first second; do
		compile "$@" -DPLUGIN=$name -shared -fPIC -o $name.so "$T/subjects/calls-library.c" -L. -lcalls || exit
	done
)

# stacks COUNTER PATTERN [OPTION...]: the matching stacks of out.gz, sorted and on one line.
stacks() {
	stacks_counter=$1 stacks_pattern=$2
	shift 2
	ipp-analyse --folded -r "$stacks_counter" "$@" out.gz 2>"$SCRATCH/notes" | grep -E "$stacks_pattern" | sort | paste -sd ,
}

# column TITLE FUNCTION [OPTION...]: a cell of --flat for out.gz.
column() {
	column_title=$1 column_name=$2
	shift 2
	ipp-analyse --flat "$@" out.gz | awk -v title="$column_title" -v name="$column_name" '
		$1 == "flat" { for (i = 1; i <= NF; i++) if ($i == title) at = i }
		at && ($NF == name || (NF > 1 && $(NF - 1) == name && $NF ~ /^\[/)) { print $at }' | tr -d "',"
}

ARGUMENTS='134567123456789 320.5 111 888 1'
ARGUMENTS=$(printf '%s\n%s' "$ARGUMENTS" "$ARGUMENTS")
