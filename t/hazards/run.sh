#!/bin/sh
# Runs every hazard program under COMMAND and compares it with a native run.
#
# A hazard is a small, legitimate program that is hard on preloaded samplers and malloc hooks. It checks itself,
# prints "ok" and exits 0 (die_* then die as named). It passes if, in a fresh folder and within 10 s, it gives the
# native status and that line. -p also wants a file profile* there, which -c CHECKER must accept; -b keeps the
# binaries. In a source, "// flags: ..." adds flags and "// plugin: yes" also builds NAME.so with -DPLUGIN.
set -u

usage() {
	echo "usage: run.sh [-d SOURCE_DIR] [-b BUILD_DIR] [-p] [-c CHECKER] COMMAND..." >&2
	exit 2
}

# build SOURCE: makes $bin, and $bin.so for a plugin, unless they are up to date.
build() {
	[ -x "$bin" ] && [ -z "$(find "$1" "$src/hazard.h" -newer "$bin" 2>/dev/null)" ] && return
	rm -f "$bin" "$bin.native"
	case $1 in *.cc) cc="${CXX:-g++} -std=gnu++17" ;; *) cc=${CC:-gcc} ;; esac
	flags="-O2 -g -Wall -Wextra -pthread $(sed -n 's|^// flags: ||p' "$1") -ldl -lrt"
	# shellcheck disable=SC2086 # $cc and $flags are lists of words
	{ ! grep -q '^// plugin: yes' "$1" || $cc -DPLUGIN -shared -fPIC -o "$bin.so" "$1" $flags; } &&
		$cc -o "$bin" "$1" $flags
}

# launch [COMMAND...]: runs ./$name in a new folder $cwd; sets $status and fills $tmp/stdout.
launch() {
	cwd=$(mktemp -d "$tmp/cwd.XXXXXX") && ln -s "$bin" "$cwd/$name" || exit 2
	(cd "$cwd" && exec timeout -k 1 10 "$@" "./$name") </dev/null >"$tmp/stdout" 2>/dev/null &
	group=$!
	wait "$group" 2>/dev/null
	status=$?
	sweep
}

# timeout leads its own process group: end whatever the case left behind in it.
sweep() {
	[ -z "$group" ] || kill -s KILL -- "-$group" 2>/dev/null
	group=
}

# Prints each profile that CHECKER fails on.
unreadable() {
	for profile in "$cwd"/profile*; do
		[ ! -f "$profile" ] || timeout 60 "$checker" "$profile" >/dev/null 2>&1 || echo "$profile"
	done
}

# check SOURCE COMMAND...: succeeds, or sets $why.
check() {
	why="does not build" && build "$1" || return
	shift
	if [ ! -s "$bin.native" ]; then
		launch
		why="fails natively" && [ "$status" -ne 124 ] && [ "$(cat "$tmp/stdout")" = ok ] || return
		echo "$status $(cat "$tmp/stdout")" >"$bin.native"
	fi
	read -r expected line <"$bin.native"
	launch "$@"
	if [ "$status" -eq 124 ] || [ "$status" -eq 137 ]; then
		why=hang
	elif [ "$status" -ne "$expected" ]; then
		why="status $status, expected $expected"
	elif ! grep -aqFx -- "$line" "$tmp/stdout"; then
		why="no \"$line\" on stdout"
	elif $need_profile && [ -z "$(find "$cwd" -path "$cwd/profile*" -type f -size +0)" ]; then
		why="no profile"
	elif [ -n "$checker" ] && [ -n "$(unreadable)" ]; then
		why="$checker refuses its profile"
	else
		return 0
	fi
	return 1
}

src=$(dirname "$0") out='' need_profile=false checker='' group=''
while getopts d:b:c:p option; do
	case $option in
	d) src=$OPTARG ;;
	b) out=$OPTARG ;;
	c) checker=$OPTARG ;;
	p) need_profile=true ;;
	*) usage ;;
	esac
done
shift $((OPTIND - 1))
if [ $# -eq 0 ] || [ ! -d "$src" ]; then usage; fi
case $1 in /*) ;; */*) command=$PWD/$1 && shift && set -- "$command" "$@" ;; esac

tmp=$(mktemp -d) || exit 2
trap 'sweep; rm -rf "$tmp"' EXIT
trap 'exit 130' HUP INT TERM
mkdir -p "${out:=$tmp/build}" && out=$(realpath "$out") || exit 2
# shellcheck disable=SC3045 # every sh on Linux has ulimit -c
ulimit -c 0

passed=0 total=0
for source in "$src"/*.c "$src"/*.cc; do
	[ -f "$source" ] || continue
	name=$(basename "${source%.*}")
	bin=$out/$name total=$((total + 1))
	if check "$source" "$@"; then passed=$((passed + 1)); else echo "$name: $why"; fi
	rm -rf "$tmp"/cwd.*
done
echo "$passed of $total pass"
[ "$total" -gt 0 ] && [ "$passed" -eq "$total" ]
