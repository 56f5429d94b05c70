# shellcheck shell=sh
# python.sh - what must hold for every release of Python, as functions. $PYTHON is the interpreter. Source it in place
# of lib.sh.
. "$(dirname "$0")/record.sh"

PYTHON=/usr/bin/python3
PYTHONDONTWRITEBYTECODE=1 PYTHONIOENCODING=utf-8
export PYTHONDONTWRITEBYTECODE PYTHONIOENCODING
unset PYTHONMALLOC

# plays OPTIONS SCENE...
plays() {
	plays_options=$1
	shift
	# shellcheck disable=SC2086 # a list of words
	ipp -q $plays_options -o out.gz "$PYTHON" "$T/python/scenes.py" "$@"
}

# ask EXPRESSION: prints its value in this release.
ask() {
	"$PYTHON" -c "import sys, sysconfig; config = sysconfig.get_config_var; print($1)"
}

has_gil() {
	[ "$(ask "not config('Py_GIL_DISABLED')")" = True ]
}

# places FILE LEAST MOST: each allocation of those sizes, with the functions and lines of its stack that are in FILE.
places() {
	query out.gz MEM_MAX "WITH RECURSIVE stacks(size, node, text) AS (
		SELECT value, node_id, '' FROM ipp_values JOIN ipp_counters ON id = counter_id WHERE name = 'MEM_MAX' AND value BETWEEN $2 AND $3
		UNION ALL SELECT size, parent_id, CASE WHEN path LIKE '%/$1' AND kind = 'python' THEN ';' || name || ':' || line ELSE '' END || text
		FROM stacks JOIN ipp_nodes n ON n.id = node JOIN ipp_frames f ON f.id = frame_id
		JOIN ipp_functions u ON u.id = function_id LEFT JOIN ipp_sources s ON s.id = source_id)
		SELECT size, substr(text, 2) FROM stacks WHERE ifnull(node, 0) = 0 ORDER BY 1"
}

stacks_are_those_of_tracebacks() {
	ipp -q -mp -o out.gz "$PYTHON" "$T/python/shapes.py" >printed && between 35 50 "$(wc -l <printed)" &&
		sed "s/$/;probe:$(grep -n "malloc(here())" "$T/python/shapes.py" | cut -d : -f 1)/; s/;probe:[0-9]*;probe:/;probe:/" printed |
		awk '{ size = $1; sub(/^[0-9]* /, ""); largest[$0] = size } END { for (stack in largest) print largest[stack], stack }' |
			sort >expected && places shapes.py 1000000 1000100 >found &&
		same "$(cut -d " " -f 2 expected | sort -u)" "$(cut -d " " -f 2 found | sort -u)" && same "" "$(comm -23 expected found)"
}

lines_are_right_in_a_long_module() {
	plays -mp long && grep -n malloc long.py | sed 's/\(.*\):malloc(\(.*\))/\2 <module>:\1/' >expected &&
		places long.py 500000 501499 | diff expected -
}

reused_code_has_its_own_name() {
	plays -mp reuses 300 && ipp-analyse --folded -r MEM_MAX out.gz 2>/dev/null |
		sed -n 's/.*;reuses;f\([0-9]*\);.* 10\([0-9]\{4\}\)$/\1 \2/p' >found &&
		same "300 300" "$(wc -l <found) $(awk '$1 == $2' found | wc -l)"
}

time_is_shared_as_it_was_spent() {
	plays "--frequency 1000" computes && between 80 125 "$(sum out.gz PERF_TICKS ";<module>;computes;cheap;spin")" &&
		between 270 340 "$(sum out.gz PERF_TICKS ";<module>;computes;dear;spin")" &&
		between 170 300 "$(sum out.gz PERF_TICKS ";collects;.garbage collector.")" &&
		same 0 "$(sum out.gz PERF_TICKS ";spin;.garbage collector.|;<module>;.*(Py_|_PyEval)")"
}

blocked_threads_have_their_frames() {
	plays "-pr --frequency 1000" waits && between 370 500 "$(sum out.gz WALL_TICKS ";Thread.run;sleeps")" &&
		between 350 1500 "$(sum out.gz WALL_TICKS ";<module>;waits;Thread.join")" &&
		between 0 40 "$(sum out.gz WALL_TICKS "Thread.join;.*GIL")" &&
		if has_gil; then between 100 800 "$(sum out.gz WALL_TICKS ";competes;spin;.waiting for the GIL.;.*pthread_cond")"; fi
}

other_modes_and_children_have_them() {
	plays "-mp -fd --mmap" resources && same 1 "$(sum out.gz FD_LIVE ";resources;opens")" &&
		same 1048576 "$(sum out.gz MMAP_MAX ";resources;maps(;[^;]*mmap[^;]*)?$")" &&
		between 222222 223000 "$(sum out.p*.gz MEM_TOTAL ";<module>;resources;in_child;")" &&
		between 1 30 "$(zgrep -c kind=python out.p*.gz)"
}

deep_stacks_keep_their_ends() {
	plays -mp deep && same 333333 "$(sum out.gz MEM_MAX ";<module>;deep;descend;.*;descend;.stack gap.;descend;.*descend;.*ffi")"
}

small_objects_are_counted() {
	floats=$(ask "200000 * sys.getsizeof(0.5)") pairs=$(ask "200000 * sys.getsizeof((0, 0))")
	plays --python-heap objects && between $((pairs - 200000)) $((pairs + 10000)) "$(sum out.gz MEM_PEAK ";pairs$")" &&
		between $((floats + 1580000)) $((floats + 1700000)) "$(sum out.gz MEM_PEAK ";floats")" &&
		between 3000000 3000200 "$(sum out.gz MEM_PEAK ";large$")" && between 0 200000 "$(sum out.gz MEM_LIVE ";objects;")" &&
		exits 1 grep python-heap "$SCRATCH/notes"
}

arenas_are_counted_or_said_to_be_missing() {
	plays -mp objects && counted=$(sum out.gz MEM_PEAK ";pairs$") && grep -e "--python-heap records them" "$SCRATCH/notes" &&
		between 3000000 3000200 "$(sum out.gz MEM_PEAK ";large$")" &&
		if has_gil && [ -z "${PYTHONMALLOC:-}" ]; then between 11e6 15e6 "$counted"; else grep mimalloc "$SCRATCH/notes"; fi
}

# build_host FLAG...
# shellcheck disable=SC2120 # t/191 passes flags
build_host() {
	c++ -O2 -fno-builtin -fno-optimize-sibling-calls -pthread -o "$SCRATCH/embeds" "$T/runtimes/embeds.cc" "$@" -ldl
}

# hosts OPTIONS SCENE: the C++ host loads this release's library.
hosts() {
	[ -e "$SCRATCH/embeds" ] || build_host || return
	# shellcheck disable=SC2086 # a list of words
	must env PYTHONHOME="$(ask sys.prefix)" ipp -q $1 -o out.gz "$SCRATCH/embeds" \
		"$(ask "config('LIBDIR') + '/libpython' + config('LDVERSION') + '.so'")" "$2"
}

THROUGH_HOST='^_start;.*;main;host_runs_python;<module>;outer;host_calls_back;<module>;inner;host_allocates$'

calls_through_a_host_are_in_order() {
	hosts -mp once && same 111111 "$(sum out.gz MEM_TOTAL "$THROUGH_HOST")"
}

a_lost_state_does_no_harm() {
	hosts -mp loses && same "300000 111111" "$(sum out.gz MEM_TOTAL "host_loses_state$") $(sum out.gz MEM_TOTAL "$THROUGH_HOST")"
}

# survives_soak SECONDS OPTIONS
survives_soak() {
	# shellcheck disable=SC2086 # a list of words
	same ok "$(must timeout -s KILL 120 ipp -q -pp --frequency 10000 $2 -o out.gz "$PYTHON" -W ignore "$T/python/soak.py" "$1")" &&
		between 5 90 "$(share out.gz PERF_TICKS ";repeat;calls")" && exits 1 grep "could not be read" "$SCRATCH/notes" &&
		grep subinterpreters "$SCRATCH/notes"
}
