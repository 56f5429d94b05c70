#!/bin/sh
# ipp -fd records who opens descriptors, and who leaves them open.
# tags: background
. "$(dirname "$0")/record.sh"

# ways DUMP COUNTER: "name=number" for each of the subject's functions.
ways() {
	ipp-analyse --folded -r "$2" "$1" | awk 'match($0, /;way_[a-z0-9]+/) { n[substr($0, RSTART + 5, RLENGTH - 5)] += $NF }
		END { for (way in n) print way "=" n[way] }' | sort | xargs
}

# used DUMP: the total of FD_USED, less the group file that openpty() opens in an older glibc.
used() {
	echo $(($(sum "$1" FD_USED) - $(sum "$1" FD_USED ";grantpt;")))
}

check 'every way to get a descriptor is seen, and the arguments pass unchanged' '
	fresh && ipp -fd -o keep.gz "$S/descriptors" keep && same 640 "$(stat -c %a made)" &&
	same "accept=1 creat=1 dup2=1 dup=1 epoll=1 eventfd=1 fcntl=1 fopen=1 freopen=1 inotify=1 memfd=1 mkstemp=1 open=1 openat=1 opendir=1 openpty=2 pipe=4 popen=1 recvmsg=1 setmntent=1 signalfd=1 socketpair=2 syscall=1 timerfd=1 tmpfile=1" "$(ways keep.gz FD_LIVE)" &&
	same "3 2 2 3" "$(for way in accept dup2 freopen recvmsg; do sum keep.gz FD_USED "way_$way(;|$)"; done | xargs)"
'
check 'and so is every way to close one' '
	fresh && ipp -fd -o close.gz "$S/descriptors" close && same "0 36" "$(sum close.gz FD_LIVE) $(used close.gz)"
'
check 'three leaked descriptors are listed with their line, beside threads, vfork and a reopened stdout' '
	fresh && ipp -fd -o out.gz "$S/descriptors" three &&
	same "3 100 80000" "$(sum out.gz FD_LIVE) $(sum out.gz FD_USED leak_three) $(sum out.gz FD_USED pass_on)" &&
	ipp-analyse --leaks out.gz >leaks && grep "^Leaked: 3 descriptors" leaks && grep "leak_three.*descriptors.c:[0-9]" leaks
'
check 'it combines with the other modes, whose own files do not count' '
	fresh && ipp -pp -mp -fd --throws --dump-every 0.01 -o out.gz "$S/descriptors" three && same 3 "$(sum out.gz FD_LIVE)"
'
check 'a descriptor counts once where one hooked function calls another' '
	fresh && echo "#include <dlfcn.h>
		int open(const char *, int, ...), pipe2(int *, int);
		int creat(const char *name, int mode) { return open(name, 0101, mode); }
		int pipe(int *ends) { return pipe2(ends, 0); }
		int dup(int fd) { return ((int (*)(int))dlsym(RTLD_NEXT, \"dup\"))(fd); }" >tracer.c &&
	cc -D_GNU_SOURCE -shared -fPIC -o tracer.so tracer.c -ldl &&
	LD_PRELOAD=$PWD/tracer.so ipp -fd -o out.gz "$S/descriptors" close 2>err && exits 1 grep warning err &&
	same "0 36" "$(sum out.gz FD_LIVE) $(used out.gz)"
'
check 'in Python, what is live is what the kernel has open' '
	fresh && open=$(ipp -fd -o out.gz /usr/bin/python3 -c "
import os, select, socket, sqlite3, subprocess, tempfile
inherited = len(os.listdir(\"/proc/self/fd\"))
held = [tempfile.TemporaryFile(), socket.socketpair(), select.epoll(), os.pipe(), sqlite3.connect(\"db\"), os.scandir()]
subprocess.run(\"true\", capture_output=True)
print(len(os.listdir(\"/proc/self/fd\")) - inherited, flush=True)
os._exit(0)") &&
	same "8 8" "$open $(sum out.gz FD_LIVE)"
'
if [ "$(uname -m)" = x86_64 ]; then
	check 'syscall() writes nothing to the stack of its caller, in the mode or not' '
		cc -o stack "$T/subjects/syscall-stack.c" && ./stack && ipp -o out.gz ./stack && ipp -fd -o out.gz ./stack
	'
else
	skip 'syscall() writes nothing to the stack of its caller, in the mode or not' 'all its arguments are in registers'
fi
finish
