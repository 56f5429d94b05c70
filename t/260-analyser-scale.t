#!/bin/sh
# The analyser on inputs that are large in one dimension, and with too little memory.
# A sanitizer cannot start under a limit on the address space, so this file runs without one.
# tags: parallel
. "$(dirname "$0")/dumps.sh"

scale() {
	python3 "$T/unit/analyse-scale.py" "$@"
}

# sound_database INPUT...: --db makes a sound file, whose large tables are those that SQLite makes of --sqlite.
sound_database() {
	rm -f scripted.db && ipp-analyse --db direct.db "$@" && ipp-analyse --sqlite "$@" | sqlite3 scripted.db &&
		selects ok direct.db 'PRAGMA integrity_check' && for table in nodes values times rank_values ranks; do
		same "$(sqlite3 scripted.db ".sha3sum ipp_$table")" "$(sqlite3 direct.db ".sha3sum ipp_$table")" || return
	done
}

# within SECONDS ARGUMENT...: the analyser needs no more CPU time than that.
within() {
	# shellcheck disable=SC3045 # dash and bash have it
	(ulimit -t "$1" && shift && exec ipp-analyse "$@")
}

# limited KIBIBYTES ARGUMENT...: runs the analyser in a fresh folder, where it leaves its output and its messages.
limited() {
	rm -rf got && mkdir got && limited_size=$1 && shift &&
		(cd got && exec prlimit --as="$((limited_size * 1024))" ipp-analyse "$@" >out 2>err)
}

# starves STEP ARGUMENT...: under a limit that rises by so many kibibytes, the analyser fails cleanly until it gives
# all that it gives without a limit.
starves() {
	starves_step=$1 starves_size=4096 starves_failures=0
	shift
	limited 4000000 "$@" && rm -rf want && mv got want || return
	until prlimit --as="$((starves_size * 1024))" ipp-analyse --version 2>&1 | grep -q '^ipp-analyse[: ] *[o0-9]'; do
		starves_size=$((starves_size + 2048)) && between 0 200000 $starves_size || return
	done
	until limited $starves_size "$@"; do
		same '1 ipp-analyse: out of memory' "$? $(cat got/err)" && same 'err out' "$(find got -type f | cut -c5- | sort | xargs)" || return
		starves_size=$((starves_size + starves_step)) starves_failures=$((starves_failures + 1))
	done
	between 5 10000 $starves_failures && diff -r want got
}

check 'the database has integers of every width and sign' '
	numbers=$(for bits in 1 7 15 23 31 39 47 55; do for step in -1 0 1; do echo $(((1 << bits) + step)); done; done) &&
	dump "!process=pid=1,start-ns=0,duration-ns=15000000" "!time-axis=start-ns=0,width-ns=10000000,bins=2" \
		"!counter=name=MEM_LIVE,unit=bytes,timed=1" "$(for n in $numbers; do echo "f$n 0"; done)" \
		"!times=$(for n in $numbers; do echo "0:1:$n;1"; done | xargs)" >widths && sound_database widths &&
	selects "48 -36028797018963969" direct.db "SELECT count(*) || char(32) || min(value) FROM ipp_times"
'
check 'and tables of several levels of pages' '
	scale write bins 120 bins && sound_database bins &&
	selects 2 direct.db "SELECT max(length(path)) / 4 FROM dbstat WHERE name = '\''ipp_times'\''"
'
check 'calls of many split-off parts from one function take linear time' '
	scale write parts 40000 parts && within 2 --folded parts >out && same 40001 "$(wc -l <out)"
'
check 'without enough memory for the symbols or the lines of a binary, there is an error and no report' '
	ipp -q -mp -o own.gz ipp-navigator --version && starves 1500 --merge -o file ../own.gz
'
check_full 'so it is at each small step of the limit, for reading, demangling, databases and merging on threads' '
	ipp -q -mp -o cxx.gz clang-format --version && python3 "$T/subjects/ranks-job.py" 1 70 job >/dev/null &&
	starves 64 --text --inlines ../own.gz && starves 64 --db file --source ../own.gz && starves 256 --flat ../cxx.gz &&
	starves 256 --db file ../bins && starves 256 --merge --jobs 2 -o file.gz ../job && starves 64 --pprof -o file ../own.gz
'
check_full 'the database is sound with many nodes, and with ranks between whose rows other tables are filled' '
	scale write nodes 200000 nodes && sound_database nodes && scale write ranks 20000 ranks && sound_database ranks && sound_database job
'
check_full 'the names of thousands of inlined functions in one unit take linear time' '
	seq 10000 | awk "BEGIN { print \"#include <stdlib.h>\" } END { print \"int main(void) {\" calls \"}\" }
		{ calls = calls \"f\" \$1 \"();\"; print \"static inline __attribute__((always_inline)) void f\" \$1 \"(void) { if (!malloc(1)) abort(); }\" }" >many.c &&
	cc -g -o many many.c && ipp -q -mp -o out.gz ./many && within 2 --folded --inlines out.gz >out && same 10000 "$(grep -c ";main;f[0-9]* 1$" out)"
'
check_full 'at ten times the size in any dimension, no command takes over thirty times as long' 'scale compare'
finish
