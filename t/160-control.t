#!/bin/sh
# Steering a profile from inside, through ipp.h, and from outside, through snapshots.
. "$(dirname "$0")/record.sh"

phases() {
	sum "$1" "${2:-MEM_TOTAL}" ';(first|second|third|fourth)($|;)'
}

# sleeper THREADS OPTION...: starts one in a fresh folder as $pid, which is killed when the check ends.
sleeper() {
	threads=$1
	shift
	fresh || return
	exec ipp -mp "$@" -o out.gz "$S/control" sleeping "$threads" >"$PWD.out" &
	pid=$!
	trap 'kill -KILL $pid' EXIT
	wait_for grep -q ok "$PWD.out"
}

for flags in 'cc -fpie -pie' 'cc -fno-pie -no-pie' 'clang -fno-pie -no-pie'; do
	check "ipp.h finds the library with $flags, and does nothing without it" '
		$flags -O2 -D_GNU_SOURCE -pthread -I"$TOP" -o control "$T/subjects/control.c" && same absent "$(./control pausing)" &&
		same present "$(ipp -mp -o out.gz ./control pausing)" && same 4021 "$(phases out.gz)"
	'
done
check 'ipp.h compiles cleanly as old C and as C++, links statically, and can be compiled away' '
	printf "#include <ipp.h>\nint main(void) { ipp_reset(); return ipp_find_interface() ? 5 : ipp_dump(NULL); }\n" >use.c &&
	for compiler in "cc -std=c89" "g++ -xc++ -std=c++98" "clang++ -xc++"; do
		$compiler -Wall -Wextra -pedantic -Werror -I"$TOP/lib" -o use use.c && ./use && exits 5 ipp -o out.gz ./use || exit
	done &&
	cc -static -I"$TOP/lib" -o use use.c && ./use && cc -DIPP_DISABLE -I"$TOP/lib" -o use use.c && ipp -o /dev/null ./use
'
check '-pd starts paused; a pause counts neither time nor blocks, but follows frees' '
	ipp -pp -mp -pd -o out.gz "$S/control" pausing && same "4020 4000" "$(phases out.gz) $(phases out.gz MEM_LIVE)" &&
	between 38 44 "$(sum out.gz PERF_TICKS)" && same 0 "$(sum out.gz PERF_TICKS ";(first|third)")"
'
check 'ipp_reset forgets counts, live blocks and the peak' '
	ipp -pp -mp -o out.gz "$S/control" resetting && between 18 23 "$(sum out.gz PERF_TICKS)" &&
	same "300 300 300" "$(sum out.gz MEM_TOTAL) $(sum out.gz MEM_LIVE) $(sum out.gz MEM_PEAK)"
'
check 'regions shorter than a period keep their stacks' '
	ipp -pd -o out.gz "$S/control" events && between 85 125 "$(sum out.gz PERF_TICKS)" && between 80 100 "$(share out.gz PERF_TICKS ";event(;|$)")"
'
check 'ipp_reset from a signal handler that has interrupted a hook loses nothing' '
	timeout 60 ipp -mp -o out.gz "$S/control" resets-in-handler && same 7 "$(sum out.gz MEM_LIVE)" &&
	same 0 "$(query out.gz MEM_LIVE "SELECT count(*) FROM ipp_losses")"
'
check 'ipp_dump writes a numbered snapshot or a named file, and resets nothing' '
	fresh && same 0 "$(ipp -pp -mp -o out.gz "$S/control" dumping named.gz)" && same "named.gz out.gz out.s0001.gz" "$(files)" &&
	same "1 21 321" "$(phases out.s0001.gz) $(phases named.gz) $(phases out.gz)" && gzip -t named.gz &&
	between 59 66 "$(sum out.gz PERF_TICKS)"
'
check 'ipp_dump reports a failure' '
	fresh && same -1 "$(ipp -o out.gz "$S/control" dumping none/x 2>../err)" && grep "none/x: cannot write" ../err
'
check 'igprof_dump_now writes plain text, a pipe or a snapshot' '
	fresh && ipp -mp -o out.gz "$S/control" igprof plain.gz && grep "^P=" plain.gz &&
	ipp -mp -o out.gz "$S/control" igprof "| gzip -c >piped.gz" && ipp -mp -o out.gz "$S/control" igprof "" &&
	same "1 1 1" "$(phases plain.gz) $(phases piped.gz) $(phases out.s0001.gz)"
'
check '-D takes the flag file and dumps a program that is asleep, without waking it' '
	sleeper 0 -D flag && touch flag && wait_for test -e out.s0001.gz && touch flag && wait_for test -e out.s0002.gz &&
	same "out.s0001.gz out.s0002.gz 1" "$(files) $(phases out.s0002.gz)" && same ok "$(cat "$PWD.out")"
'
check '--dump-signal does the same' '
	sleeper 0 --dump-signal sigusr2 && kill -USR2 $pid && wait_for test -e out.s0001.gz && kill -USR2 $pid &&
	wait_for test -e out.s0002.gz && same 1 "$(phases out.s0002.gz)" && same ok "$(cat "$PWD.out")"
'
for flags in -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2; do
	check "with $flags, it does not cut short a wait that unblocks every signal" '
		cc -O2 $flags -pthread -I"$TOP" -o masked "$T/subjects/masked-waits.c" -ldl &&
		{ [ $flags = -U_FORTIFY_SOURCE ] || nm -D masked | grep __ppoll_chk; } && fresh &&
		for call in sigsuspend pselect epoll_pwait epoll_pwait2 ppoll sigpause; do
			ipp -mp --dump-signal USR2 -o "$call.gz" ../masked "$call" && test -e "$call.s0001.gz" || exit
		done
	'
done
check 'it does not end a process that -t leaves alone' '
	same alive "$(ipp -q -t none --dump-signal USR2 sh -c "kill -USR2 \$\$; echo alive")"
'
check 'nor a program that is started without the library, or with every action reset' '
	signals="kill -USR2 \$\$; echo alive" &&
	same alive "$(ipp -q --dump-signal USR2 -o /dev/null env -i /bin/sh -c "$signals")" &&
	same alive "$(ipp -q --dump-signal USR2 -o /dev/null env --default-signal -i /bin/sh -c "$signals")" &&
	same alive "$(ipp -q --dump-signal USR2 -t none env --default-signal -i /bin/sh -c "$signals")"
'
check 'nor one that is spawned with an empty mask by a parent that is not profiled and has a handler' '
	same 0 "$(ipp -q --dump-signal USR2 -t none /usr/bin/python3 -c "import os, signal
signal.signal(signal.SIGUSR2, print)
print(os.waitpid(os.posix_spawn(\"/usr/bin/perl\", [\"perl\", \"-e\", \"kill USR2 => \$\$\"], {}, setsigmask=[]), 0)[1])")"
'
check 'sent to the whole group again and again, it ends no child that is just starting' '
	for way in system popen spawn fork vfork; do
		fresh && must setsid -w ipp -q --dump-signal USR2 -o /dev/null "$S/children" $way || exit
	done
'
check 'snapshots never take a descriptor from the host' '
	cc -O2 -pthread -o descriptors "$T/hazards/own_descriptors.c" && fresh && ipp --dump-every 10ms -o out.gz ../descriptors && test -e out.s0005.gz
'
check '--dump-every leaves consistent snapshots of busy threads, and SIGKILL the last of them' '
	sleeper 4 --dump-every 0.05 && wait_for test -e out.s0012.gz && kill -KILL $pid && last=0 &&
	for dump in out.s000[5-9].gz out.s001*.gz; do
		set -- $(row "$dump" MEM_TOTAL busy) $(row "$dump" MEM_LIVE busy) && same "$2 $4" "$(($1 * 64)) $(($3 * 64))" &&
		between "$last" 1e18 "$1" && between 0 64 "$3" && last=$1 || exit
	done && between 1 1e18 "$last"
'
check 'a forked child writes snapshots of its own' '
	fresh && ipp -mp --dump-every 0.05 -o out.gz "$S/control" forking >../out && pid=$(grep -v ok ../out) &&
	trap "kill -KILL $pid" EXIT && wait_for test -e "out.p$pid.s0002.gz" && same 1 "$(phases "out.p$pid.s0002.gz")"
'
check 'the snapshots'"'"' thread does not outlive the last thread of the host' '
	fresh && timeout 20 ipp -mp --dump-every 100 -o out.gz "$S/ending" last-thread && same out.gz "$(files)"
'
finish
