#!/bin/sh
# What the library spends of the program's limits, and how its threads make way.
# tags: parallel
. "$(dirname "$0")/record.sh"

HELPERS='-pr --dump-every 1h'

# added PROGRAM OPTION...: the megabytes that such a run adds to what is mapped and resident, and the threads that it adds.
added() {
	program=$1
	shift
	{ "$program" sizes && ipp -q "$@" -o /dev/null "$program" sizes; } | xargs |
		awk 'NF == 6 { print int(($4 - $1) / 1024), int(($5 - $2) / 1024), $6 - $3 }'
}

allow_huge_stacks() {
	# shellcheck disable=SC3045 # every sh on Linux has ulimit -s
	ulimit -s 1000000
}

check '-pp maps under 10 MB, and all modes together under 16' '
	set -- $(added "$S/limits" -pp) && between 1 9 "$1" && between 0 4 "$2" && same 0 "$3" &&
	set -- $(added "$S/limits" -pp -mp --mmap -fd --throws --regions -pg -finst $HELPERS) && between 1 15 "$1" && same 2 "$3"
'
check 'helper threads do not take their stacks from ulimit -s' '
	allow_huge_stacks && set -- $(added "$S/limits" $HELPERS) && between 1 10 "$1" && same 2 "$3"
'
check 'nor a copy of 400 MB of thread-private arrays, in the program or in a library' '
	cc -O2 -D_GNU_SOURCE -DPRIVATE_MEGABYTES=400 -pthread -I"$TOP" -o private "$T/subjects/limits.c" &&
	echo "__thread char array[400 << 20];" | cc -shared -fPIC -o libarray.so -xc - &&
	cc -O2 -D_GNU_SOURCE -pthread -I"$TOP" -o linked "$T/subjects/limits.c" -Wl,--no-as-needed ./libarray.so &&
	for program in ./private ./linked; do
		set -- $(added $program $HELPERS) && between 1 10 "$1" && between 0 4 "$2" && same 2 "$3" || exit
	done
'
check 'they work where such arrays share a block with the variables of a sanitizer' '
	clang -fsanitize=memory -O2 -D_GNU_SOURCE -DPRIVATE_MEGABYTES=4 -pthread -I"$TOP" -o sanitized "$T/subjects/limits.c" && fresh &&
	must setarch -R ipp -pr -D flag -o out.gz ../sanitized changes-user-often && test -e out.s0001.gz
'
check 'they take no signal of the program, nor the program theirs' '
	fresh && ipp -pr --dump-signal USR2 -o out.gz "$S/limits" reads-signals && test -e out.s0001.gz
'
check 'they can be replaced when no signal can be queued, and write no snapshot for that' '
	for signal in RTMIN+1 USR2; do
		fresh && must timeout -s KILL 30 prlimit --sigpending=0 ipp -q -mp --dump-signal $signal -o out.gz \
			/usr/bin/python3 -S -c "import os; os.setgid(os.getgid())" && same out.gz "$(files)" || exit
	done
'
check 'without a timer under ulimit -i the program runs, and reports say that its time is unsampled' '
	must prlimit --sigpending=0 ipp -o out.gz "$S/ending" computes && ipp-analyse out.gz 2>&1 | grep "no timer (see ulimit -i)" &&
	between 18 26 "$(sum out.gz PERF_TICKS unsampled)"
'
if unshare -U true 2>/dev/null; then
	check 'helper threads make way for a new user namespace, asked for by unshare or by syscall, and come back' '
		for by_syscall in 0 1; do
			for modes in "" -fd; do
				fresh && ipp $modes -pr --dump-every 50ms -o out.gz "$S/limits" new-user-namespace $by_syscall &&
				test -e out.s0002.gz && between 20 200 "$(sum out.gz WALL_TICKS ";afterwards")" || exit
			done
		done
	'
else
	skip 'helper threads make way for a new user namespace' 'no namespaces here'
fi
if setpriv --reuid 65534 --regid 65534 --clear-groups true 2>/dev/null; then
	check 'they do not stay root when the program gives that up' '
		same 3 "$(ipp -q $HELPERS -o /dev/null "$S/limits" drops-privileges)"
	'
else
	skip 'they do not stay root when the program gives that up' 'needs root'
fi
finish
