#!/bin/sh
# Which names each mode puts in front of libc's, and what the program finds under all the others.
# tags: parallel
. "$(dirname "$0")/record.sh"

OWN_NAMES='__gmon_start__ igprof_dump_now ipp_exports ipp_resolve_export'
ALL_MODES='-pp -pr -mp --mmap -fd --throws --io --regions -pg -finst --count puts --dump-every 1h'
export OWN_NAMES ALL_MODES

# defined FILE...: the names that these export, one on each line. Versions that only old programs get are left out.
defined() {
	nm -D --defined-only "$@" | sed -n 's/^[0-9a-f]* . \([^@]*\)\(@@.*\)\{0,1\}$/\1/p' | sort -u
}

# preloaded OPTION...: the libraries of such a run, one on each line.
preloaded() {
	ipp -q "$@" -o /dev/null printenv LD_PRELOAD | tr : '\n'
}

# groups OPTION...: the same by their short names, on one line.
groups() {
	preloaded "$@" | sed 's|.*/libipp-||; s/\.so$//' | xargs
}

# in_every_mode COMMAND...: succeeds if the command prints the same as it does alone.
in_every_mode() {
	"$@" >alone && test -s alone || return
	for modes in -pp -mp --mmap -fd "$ALL_MODES"; do
		# shellcheck disable=SC2086 # a list of words
		ipp -q $modes -o /dev/null "$@" >profiled && diff alone profiled || return
		must env LD_PRELOAD="$BUILD/lib/libipp.so" IPP_OPTIONS="-q $modes -o /dev/null" "$@" >profiled &&
			diff alone profiled || return
	done
}

check 'each mode preloads only its own hooks' '
	same core "$(groups -pp -pu --mmap --count puts)" && same "core heap" "$(groups -mp)" &&
	same "core io" "$(groups --io)" && same "core heap" "$(groups --sample-heap 1M)" && same "core descriptors throws" "$(groups -fd --throws)" &&
	same "core waits helpers" "$(groups -pr)" && same "core helpers" "$(groups --dump-signal USR2)" &&
	same "core regions" "$(groups --trace)" && same "core pg" "$(groups -pg)" && same "core finst" "$(groups -finst)"
'
check '-pp replaces at most 65 functions, and none of them allocates or opens' '
	defined $(preloaded -pp) | grep -vxF "$(printf "%s\n" $OWN_NAMES)" >names && between 40 65 "$(wc -l <names)" &&
	exits 1 grep -xE "malloc|free|_Znwm|open|close|syscall|sched_yield|__cxa_throw|longjmp|mcount" names
'
check 'libipp.so has the names of all modes, and they are those of the system or of its own interface' '
	defined "$BUILD"/lib/ipp/libipp-[!p]*.so "$BUILD/lib/ipp/libipp-pg.so" >parts && defined "$BUILD/lib/libipp.so" >whole &&
	diff parts whole && { defined "$(library libc.so.6)" "$(library libstdc++.so.6)" "$(library libpthread.so.0)" \
		"$(library libdl.so.2)" "$(library librt.so.1)" "$(library libutil.so.1)" &&
		printf "%s\n" close_range closefrom epoll_pwait2 execveat free_aligned_sized free_sized fsmount fsopen fspick open_tree \
			__isoc23_fscanf __isoc23_scanf __isoc23_vfscanf __isoc23_vscanf \
			openat2 pidfd_getfd pidfd_open pidfd_spawn pidfd_spawnp; } | sort -u >system &&
	same "$OWN_NAMES" "$(comm -23 whole system | xargs)"
'
check 'the libraries link only glibc' '
	same "" "$(readelf -d "$BUILD/lib/libipp.so" $(preloaded $ALL_MODES) | grep NEEDED |
		grep -vE "\[(libc|libdl|libpthread|libipp-core|ld-linux[-a-z0-9_]*)\.so")"
'
check 'every other entry that this libc has for a hooked function is hooked too' '
	defined "$BUILD/lib/libipp.so" >hooked && nm -D --defined-only "$(library libc.so.6)" | grep -F @@GLIBC_2 | tr @ " " >libc &&
	awk "FILENAME == \"hooked\" { is_hooked[\$1] = 1; next }
		{ address[\$3] = \"at\" \$1; if (\$3 in is_hooked) is_taken[address[\$3]] = 1 }
		END { for (name in address) {
			plain = name; sub(/^__/, \"\", plain); sub(/(64)?(_chk|_2)?\$/, \"\", plain)
			if (!(name in is_hooked) && (address[name] in is_taken || plain in is_hooked)) print name
		} }" hooked libc | sort >missed && same __confstr_chk "$(xargs <missed)" # confstr is hooked only as the way in for ipp.h
'
check 'under the names of the mapping calls, dlsym and the address of a function give those of libc' '
	cc -O2 -D_GNU_SOURCE -I"$TOP" -o finds "$T/subjects/finds-names.c" -ldl &&
	in_every_mode ./finds in-libc mmap mmap64 munmap mremap brk sbrk __sbrk madvise shmat shmdt &&
	same 10 "$(grep -c "is that of libc" alone)" && in_every_mode ./finds addresses
'
check 'a function that this system lacks is not found, by dlsym or by a weak reference' '
	in_every_mode ./finds exists MPI_Abort PMPI_Abort $(defined "$BUILD/lib/libipp.so" | grep -vE "^(__gmon|igprof|ipp)_|throw") &&
	grep -x "_Znwm is missing" alone && grep -x "malloc exists" alone &&
	export PMI_RANK=1 PMI_SIZE=2 && in_every_mode ./finds exists MPI_Abort PMPI_Abort && in_every_mode ./finds weak
'
check 'MPI_Abort and a first throw, in a plugin and from a signal handler, do not wait for the loader' '
	cc -O2 -D_GNU_SOURCE -pthread -I"$TOP" -o held "$T/subjects/loader-held.c" -ldl &&
	cc -D_GNU_SOURCE -DPLUGIN -shared -fPIC -I"$TOP" -o held.so "$T/subjects/loader-held.c" &&
	echo "int MPI_Abort(int group, int code) { return code; }" | cc -shared -fPIC -o libmock.so -xc - &&
	echo "extern \"C\" int MPI_Abort(int, int); extern \"C\" int aborts() { return MPI_Abort(0, 7); }
		extern \"C\" int throws() { try { throw 8; } catch (int code) { return code; } }" >plugin.cc &&
	c++ -shared -fPIC -o plugin.so plugin.cc ./libmock.so &&
	exits 7 timeout -s KILL 30 env PMI_RANK=0 PMI_SIZE=1 ipp -o out.gz ./held ./plugin.so aborts &&
	same MPI_Abort "$(query out.gz PERF_TICKS "SELECT ending FROM ipp_processes")" &&
	exits 8 timeout -s KILL 30 ipp --throws -o out.gz ./held ./plugin.so throws && same 1 "$(sum out.gz THROWS)"
'
check 'MPI_Abort is seen through a pointer in data, which keeps whatever else the program stores there' '
	echo "int MPI_Abort(int, int), (*volatile handler)(int, int) = MPI_Abort; static int mild(int group, int code) { return 0; }
		int main(int argc, char **argv) { if (argc > 1) handler = mild; return handler(0, 7); }" >pointer.c &&
	cc -o pointer pointer.c ./libmock.so && export PMI_RANK=0 PMI_SIZE=1 && exits 7 ipp -o out.gz ./pointer &&
	same MPI_Abort "$(query out.gz PERF_TICKS "SELECT ending FROM ipp_processes")" && ipp -o out.gz ./pointer mild
'
check 'a mode whose library has been taken out of LD_PRELOAD says so' '
	must env LD_PRELOAD="$BUILD/lib/ipp/libipp-core.so" IPP_OPTIONS="-mp -o out.gz" "$S/ending" return &&
	ipp-analyse out.gz 2>&1 | grep -F -- "-mp misses calls, since LD_PRELOAD lacks libipp-heap.so" &&
	must env LD_PRELOAD="$BUILD/lib/ipp/libipp-core.so" IPP_OPTIONS="--dump-every 1h -o out.gz" "$S/ending" return &&
	ipp-analyse out.gz 2>&1 | grep "lacks libipp-helpers.so"
'
check 'a run inside a run does not keep the hooks of the outer one' '
	same "$(preloaded -fd)" "$(ipp -q -mp -t none ipp -q -fd -o /dev/null printenv LD_PRELOAD | tr : "\n")"
'

for level in -O0 -O1; do
	check_full "built with $level, which makes no tail calls, it passes the hazards and leaves no frame in any stack" '
		B=$SCRATCH/built$level && MAKEFLAGS= make -s -j2 -C "$TOP" B="$B" CFLAGS="$level -g -Werror" recorder &&
		HAZARD_HELPER_THREAD=1 "$T/hazards/run.sh" "$S/hazards" "$B/bin/ipp" -pp -pr -mp --mmap -fd --throws --io --regions -o profile.gz &&
		for subject in frames new "heap leaks" hazards/exception_storm hazards/thread_churn; do
			must "$B/bin/ipp" -pp -mp -fd --throws -o out.gz "$S/"$subject >/dev/null &&
			same 0 "$(query out.gz MEM_TOTAL "SELECT count(*) FROM files WHERE name LIKE \"%libipp%\"")" || exit
		done &&
		ln -s "$BUILD/bin/ipp-analyse" "$B/bin/" && ln -s "$BUILD/t" "$B/t" && ln -s "$BUILD"/lib/libipp-stub.* "$B/lib/" &&
		env -u IPP_TEST_FULL IPP_BUILD="$B" prove "$T"/120-* "$T"/150-* "$T"/770-* "$T"/850-* "$T"/860-* "$T"/870-*
	'
done
finish
