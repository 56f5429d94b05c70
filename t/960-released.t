#!/bin/sh
# Programs and scripts that were written against a release keep working.
#
# Each folder of t/released holds what one release offered: its headers, programs that use them, and tables called
# *.uses. A row of a table has these columns, with tabs between them:
#   NAMES       What the row stands for, such as the spellings of a flag. The command runs once with each as $name.
#               A first name of "=" means that the command uses them all, and runs once.
#   COMMAND     It runs in an empty folder, with the functions below, and must succeed.
#   PATTERN...  Extended expressions that its output must match or, after a "!", must not. Blanks are squeezed, and
#               each line starts and ends with "~", which is taken out of the output itself.
# So an addition to the interface passes, and a removal or a new meaning fails. Never change a released folder. For a
# new release, add one with what is new in it, and add its files to t/released/SHA256SUMS.
. "$(dirname "$0")/sampling.sh"
# shellcheck source=navigator/lib.sh
. "$T/navigator/lib.sh"
unset COLUMNS

TAB=$(printf '\t')
V1=$T/formats/v1

# record OPTIONS PROGRAM...: gives the options to ipp, or if $preloaded is set to the library. Lists the files made.
record() {
	record_options="-o out.gz $1"
	shift
	if [ -n "${preloaded:-}" ]; then
		env LD_PRELOAD="$BUILD/lib/libipp.so" IPP_OPTIONS="$record_options" "$@"
	else
		eval "ipp $record_options \"\$@\""
	fi && echo "files: $(files)"
}

# folded COUNTER [DUMP]
folded() {
	ipp-analyse --folded -r "$1" "${2:-out.gz}" 2>/dev/null
}

# sql QUERY ARGUMENT...: asks the database that the analyser makes with those arguments.
sql() {
	sql_query=$1
	shift
	ipp-analyse --db sql.db "$@" 2>/dev/null && sqlite3 sql.db "$sql_query"
}

# columns NAME,NAME... ARGUMENT...: those columns of the analyser's CSV, with "|" between them.
columns() {
	columns_names=$1
	shift
	ipp-analyse --csv -o table.csv "$@" 2>/dev/null && sqlite3 :memory: ".import --csv table.csv t" "SELECT $columns_names FROM t"
}

# page ADDRESS: the text of the page below its notes, with "|" in place of the markup.
page() {
	answers 200 "$1" && sed '1,/<\/aside>/d; s/<[^>]*>/|/g' body | tr -s '|'
}

matches() {
	case $1 in
	!*) exits 1 grep -Eq -e "${1#!}" "$SCRATCH/seen" ;;
	*) grep -Eq -e "$1" "$SCRATCH/seen" ;;
	esac
}

# row_holds COMMAND PATTERNS
row_holds() (
	started= # a server that the check has started is not this row's to end
	fresh || exit
	(eval "$1") >"$SCRATCH/printed" 2>&1 </dev/null || { echo "$name: failed: $1" && tail -n 5 "$SCRATCH/printed" && exit 1; }
	awk '{ gsub(/~/, ""); $1 = $1; printf "~%s", $0 } END { print "~" }' "$SCRATCH/printed" >"$SCRATCH/seen" && IFS=$TAB && set -f &&
		for pattern in $2; do
			matches "$pattern" || { echo "$name: expected $pattern in: $(cut -c -600 "$SCRATCH/seen")" && exit 1; }
		done
)

# table_holds TABLE [PATTERN]: its rows hold, or those of them that match the basic expression.
table_holds() {
	grep '^[^#]' "$release/$1.uses" | grep -e "${2:-.}" >"$SCRATCH/rows" && broken=0 &&
		while IFS=$TAB read -r names command patterns; do
			case $names in "= "*) names=$(echo "${names#= }" | tr ' ' ,) ;; esac
			for name in $names; do row_holds "$command" "${patterns:?}" || broken=$((broken + 1)); done
		done <"$SCRATCH/rows" && same 0 "$broken"
}

check 'the files of the releases are unchanged' 'unchanged_since_release "$T/released"'

for release in "$T"/released/*/; do
	release=${release%/} && version=${release##*/} && job=$release/job.dump
	program=$SCRATCH/$version/program

	check "$version: its programs build, with its own headers and with those of today" '
		mkdir -p "$version/today" && cd "$version" &&
		g++ -O1 -g -fno-optimize-sibling-calls -o program "$release/program.cc" -ldl &&
		g++ -O0 -pg -finstrument-functions -fno-plt -o program-counted "$release/program.cc" -ldl &&
		gcc -o program-linked "$release/linked.c" -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lipp-stub &&
		gfortran -o program-fortran "$release/ipp.f90" "$release/program.f90" -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lipp-stub &&
		MAKEFLAGS= make -s -C "$TOP" B="$(realpath --relative-to="$TOP" "$BUILD")" install DESTDIR="$PWD/today" PREFIX= &&
		cd today && cp "$release"/program.* "$release/linked.c" . &&
		g++ -O1 -Iinclude -o program program.cc -ldl && gcc -o program-linked linked.c lib/libipp-stub.a &&
		gfortran -o program-fortran include/ipp.f90 program.f90 lib/libipp-stub.a
	'
	check "$version: programs that were built with its headers run as they did" 'table_holds functions'
	check "$version: so do their sources, built anew" 'program=$SCRATCH/$version/today/program && table_holds functions'
	if [ -e "$release/lua.uses" ]; then check "$version: the functions of the Lua module" 'table_holds lua'; fi
	check "$version: the flags of ipp, and the counters that they record" 'table_holds ipp'
	check "$version: the same flags in IPP_OPTIONS" 'preloaded=yes && table_holds ipp "[ $TAB]record "'
	check "$version: the flags of ipp-analyse" 'table_holds ipp-analyse'
	check "$version: the flags of ipp-navigator" 'table_holds ipp-navigator'
	check "$version: the routes of the navigator and their parameters" 'serve "$job" && table_holds routes'
	check "$version: the tables and columns of the database" 'table_holds sql'
done
finish
