#!/bin/sh
# However a process ends, it ends as it would alone and leaves its profile.
. "$(dirname "$0")/record.sh"

# status COMMAND...: how it ended, with signals at their defaults. A shell could not tell exit 143 from SIGTERM.
status() {
	perl -e '$SIG{$_} = "DEFAULT" for qw(INT QUIT PIPE HUP); system { $ARGV[0] } @ARGV; print $? & ~128' -- "$@"
}

# survives END SCENE...
survives() {
	end=$1
	shift
	for modes in -mp '-pp -mp'; do
		# shellcheck disable=SC2086 # a list of words
		fresh && same "$(status "$S/ending" "$@")" "$(status ipp $modes -o out.gz "$S/ending" "$@")" &&
			same "out.gz 1000" "$(files) $(sum out.gz MEM_LIVE before_end)" &&
			same "$end" "$(query out.gz MEM_LIVE 'SELECT ending FROM ipp_processes')" || return
	done
}

for scene in return exit exit-in-thread _exit _Exit quick_exit last-thread; do
	check "$scene" 'survives exit $scene'
done
# The daemon allocates, since an idle one leaves a dump only if it happens to count a tick. $(...) waits for it.
check 'daemon' '
	for modes in -mp "-pp -mp"; do
		fresh && same 0 "$(status ipp $modes -o out.gz "$S/ending" daemon)" && same "out.gz out.pPID.gz" "$(files)" &&
		same "1000 exit" "$(sum out.gz MEM_LIVE before_end) $(query out.gz MEM_LIVE "SELECT ending FROM ipp_processes")" &&
		same "200 exit" "$(sum out.p*.gz MEM_LIVE) $(query out.p*.gz MEM_LIVE "SELECT ending FROM ipp_processes")" || exit
	done
'
for pair in ABRT:abort ABRT:assert ABRT:abort-handled ABRT:abort-ignored SEGV:fault SEGV:fault-blocked SEGV:overflow \
	SEGV:fault-in-handler SEGV:overflow-in-thread SEGV:overflow-handled BUS:bus-error FPE:division ILL:illegal PIPE:broken-pipe \
	TERM:one-shot-handler; do
	check "${pair#*:}" 'survives "SIG${pair%:*}" "${pair#*:}"'
done
for name in INT QUIT TERM HUP PIPE ALRM XCPU USR1 USR2 PROF SEGV; do
	check "SIG$name from outside" 'survives SIG$name signal "$(perl -MPOSIX -e "print SIG$name")"'
done

check 'a signal that was ignored at the start stays ignored' '
	fresh && trap "" TERM PROF && same alive "$(ipp -q -o out.gz sh -c "kill -TERM \$\$; kill -PROF \$\$; echo alive")"
'
check 'a forked child has a profile of its own; one that does nothing, or is from vfork, has no file' '
	fresh && ipp -pp -mp -o out.gz "$S/ending" forks && same "out.gz out.pPID.gz" "$(files)" &&
	same "1000 0" "$(sum out.gz MEM_TOTAL before_end) $(sum out.gz MEM_TOTAL in_child)" &&
	same "200 200" "$(sum out.p*.gz MEM_LIVE) $(sum out.p*.gz MEM_LIVE "^_start;.*in_child")"
'
check '-pk keeps the parent'"'"'s profile in the child' '
	fresh && ipp -mp -pk -o out.gz "$S/ending" forks &&
	same "1000 1200" "$(for dump in out.p*.gz; do sum "$dump" MEM_LIVE; done | sort | xargs)" &&
	ipp-analyse out*.gz | grep "counts that part more than once"
'
check 'but the timeline of its heap starts at the fork' '
	fresh && ipp -mp -pk -o out.gz "$S/ending" forks-late &&
	same "1 3000 1" "$(query out.p*.gz MEM_LIVE "SELECT count(*) > 4, max(heap), max(time_ns) <= duration_ns FROM ipp_heap_points, ipp_processes")"
'
check 'after an exec the main name is the new program'"'"'s, and each program has its own time' '
	fresh && ipp -o out.gz "$S/ending" execs && same "out.gz out.pPID.gz" "$(files)" &&
	same "second exit" "$(query out.gz PERF_TICKS "SELECT program, ending FROM ipp_processes")" &&
	between 19 26 "$(sum out.gz PERF_TICKS)" && between 39 46 "$(sum out.p*.gz PERF_TICKS)"
'
check 'in a chain of execs no dump replaces another' '
	fresh && ipp -mp -o out.gz env env "$S/ending" execs && same "out.gz out.pPID.gz out.pPID.s0001.gz out.pPID.s0002.gz" "$(files)" &&
	same 2000 "$(ipp-analyse --folded ./*.gz | awk "/before_end/ { sum += \$NF } END { print sum }")"
'
check 'with -t, a program keeps the main name if its successor does not match' '
	fresh && ipp -t ending -o out.gz "$S/ending" execs && same out.gz "$(files)" && between 39 46 "$(sum out.gz PERF_TICKS)"
'
check 'a failed exec resumes profiling, and leaves one dump' '
	fresh && ipp -pp -mp -o out.gz "$S/ending" exec-fails && same out.gz "$(files)" &&
	same 1030 "$(sum out.gz MEM_TOTAL "before_end|after_failure")" && between 35 44 "$(sum out.gz PERF_TICKS "exec_fails")"
'
check 'an exec of a file that cannot be run costs no dump' '
	created() { fresh && strace -f -o ../calls -e trace=openat ipp -mp -o out.gz "$S/ending" "$1" && grep -c O_CREAT ../calls; } &&
	once=$(created return) && same "$once" "$(created exec-fails)"
'
check 'an exit that races with an exec in another thread ends with the status of one of them' '
	fresh && for round in $(seq 100); do exits 5 ipp -q -o out.gz "$S/ending" exit-against-exec $((round % 10 * 20)) || exit; done
'
check 'a sample that is pending at an exec does not end the new program' '
	fresh && ipp -q -o out.gz "$S/ending" execs-blocked &&
	if env ipp -q -e page-faults:u -o /dev/null true; then ipp -q -e page-faults:u -o out.gz "$S/ending" execs-blocked; fi
'
check 'a reader that has stalled does not keep SIGTERM from ending the process' '
	fresh && mkfifo pipe && exec 3<>pipe && for output in pipe "|touch started; exec sleep 60"; do
		{ exec ipp -mp -o "$output" /usr/bin/python3 -c "import os, signal; os.kill(os.getpid(), signal.SIGTERM)" 2>../err & } &&
		exits 143 wait $! && grep "cannot write the profile: Its reader has stalled" ../err || exit
	done && rm started &&
	{ exec ipp -mp -o "$output" /usr/bin/python3 -c "exit(3)" 2>../err & } && wait_for test -e started && kill $! &&
	exits 3 wait $! && grep "Its reader has stalled" ../err
'
check 'nor if the program has taken SIGTERM itself, and ends because of it' '
	fresh && mkfifo pipe && exec 3<>pipe && { dd if=/dev/zero of=pipe oflag=nonblock bs=4096 || :; } &&
	{ exec timeout -s KILL 60 ipp -o pipe perl -e "\$SIG{TERM} = sub { exit 3 }; kill TERM => \$\$; sleep 60" 2>../handler & } && first=$! &&
	exits 3 timeout -s KILL 60 ipp -o pipe /usr/bin/python3 -c "import os, signal as s
s.pthread_sigmask(s.SIG_BLOCK, [15]); os.kill(os.getpid(), 15); s.sigwait([15]); exit(3)" 2>../waiter &&
	exits 3 wait $first && grep "Its reader has stalled" ../handler && grep "Its reader has stalled" ../waiter
'
check 'an exec that only a wrapper can make succeed is preceded by a dump' '
	echo "#include <dlfcn.h>
		int execve(const char *path, char **argv, char **envp)
		{ return ((int (*)(const char *, char **, char **))dlsym(RTLD_NEXT, \"execve\"))(\"/bin/true\", argv, envp); }" >moved.c &&
	echo "void *malloc(unsigned long); int execve(); int main(int n, char **argv) { malloc(77); return execve(\"/dev/null/x\", argv, 0); }" >mover.c &&
	cc -w -D_GNU_SOURCE -shared -fPIC -o moved.so moved.c -ldl && cc -w -fno-builtin -o mover mover.c && made=$PWD && fresh &&
	LD_PRELOAD=$made/moved.so ipp -mp -o out.gz "$made/mover" && same 77 "$(sum out*.gz MEM_TOTAL main)"
'
check 'an exec that drops the environment is said to end the profile' '
	fresh && ipp -mp -o out.gz env -i true 2>../err && grep "true is not profiled" ../err && grep "wrote out.p" ../err
'
check 'a write that fails gives a message, the same status, and leaves the earlier dump whole' '
	fresh && ipp -o out.gz true && cp out.gz ../before &&
	{ (ulimit -f 1 && exits 3 ipp -mp -o out.gz /usr/bin/python3 -c "exit(3)") 2>&1 || echo wrong status; } | cat >../err &&
	same "ipp: $PWD/out.gz: cannot write the profile: File too large" "$(cat ../err)" && cmp out.gz ../before && same out.gz "$(files)" &&
	exits 3 ipp -q -o /dev/full "$S/ending" exit 2>../err && grep "No space left" ../err
'
if unshare -rm mount -t tmpfs none . 2>/dev/null; then
	check 'so does a disk that is really full' '
		fresh && unshare -rm sh -c "mount -t tmpfs -o size=16k none . && cd \"$PWD\" && ipp -o out.gz true && cp out.gz ../before &&
			ipp -mp -o out.gz /usr/bin/python3 -c pass && cmp out.gz ../before && ls -A" >../list 2>../err &&
		same out.gz "$(cat ../list)" && grep "out.gz: cannot write the profile: No space left on device" ../err
	'
	check 'the first process of a container is spared the signals that it would be spared alone' '
		fresh && same alive "$(must unshare -rpf --mount-proc ipp -q -o out.gz sh -c "kill -TERM 1; kill -PROF 1; echo alive")" &&
		same out.gz "$(files)"
	'
	check 'its children are not, and leave their dumps' '
		fresh && unshare -rpf --mount-proc ipp -q -mp -o out.gz perl -e "fork or do { @x = (1) x 999; kill TERM => \$\$ }; wait" &&
		same SIGTERM "$(query out.p*.gz MEM_TOTAL "SELECT ending FROM ipp_processes")"
	'
else
	skip 'a full disk, and the first process of a container' 'no namespaces here'
fi
check 'a full pipe on descriptor 2 does not hold up the end' '
	fresh && mkfifo pipe && exec 3<>pipe && { dd if=/dev/zero of=pipe oflag=nonblock bs=1 || :; } &&
	timeout -s KILL 30 ipp -o out.gz "$S/ending" return 2>&3 && test -s out.gz
'
check 'an exec of a static program draws a warning' '
	echo "int main(void) { return 0; }" | cc -static -xc -o static - && ipp -o out.gz env ./static 2>err && grep "./static is statically linked" err
'
check 'a closing line that nobody reads does not change the status' '
	fresh && same 768 "$(perl -e "pipe R, W; close R; open STDERR, q(>&W); \$SIG{PIPE} = q(DEFAULT); system @ARGV; print \$?" \
		ipp -o out.gz "$S/ending" exit)"
'
finish
