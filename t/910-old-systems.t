#!/bin/sh
# Old kernels and old glibc. Before glibc 2.35 the library finds objects by itself, and is not the first to be constructed.
. "$(dirname "$0")/sampling.sh"
unset MAKEFLAGS MAKELEVEL

FALLBACK=$BUILD/t/fallback/bin/ipp
OLD=$BUILD/foreign/old
SYSROOT=$OLD/x86_64-conda-linux-gnu/sysroot

check 'the hazards pass with the fallback forced on' '
	"$T/hazards/run.sh" "$S/hazards" "$FALLBACK" -pp -mp -o profile.gz
'
check 'the fallback sees the constructors of libraries, and names and unwinds plugins' '
	echo "#include <stdlib.h>
		void *kept; __attribute__((constructor)) void prepare(void) { kept = malloc(4321); }" >early.c &&
	cc -shared -fPIC -o libearly.so early.c && cp libearly.so plugin.so &&
	LD_PRELOAD=$PWD/libearly.so "$FALLBACK" -mp -o out.gz /usr/bin/python3 -c "import ctypes; ctypes.CDLL(\"./plugin.so\")" &&
	same "8642 4321 0" "$(sum out.gz MEM_TOTAL ";prepare$") $(sum out.gz MEM_TOTAL "^_start;.*dlopen.*;prepare$") $(sum out.gz MEM_TOTAL broken)"
'
check 'the fallback does not take a gap between the segments of a program for a part of it' '
	echo "#include <stdlib.h>
		#include <string.h>
		#include <sys/mman.h>
		extern char __ehdr_start[];
		char *copied(void *(*take)(size_t)) { return (char *)take(77) + 1; }
		int main(void) {
			char *gap = __ehdr_start + (1 << 20), *code = mmap(gap, 64, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
			if (code != gap) return 1;
			__builtin___clear_cache(memcpy(code, copied, 64), code + 64);
			return !((__typeof__(copied) *)code)(malloc);
		}" >gaps.c && cc -O1 -fpie -pie -Wl,-z,max-page-size=0x200000 -o gaps gaps.c &&
	"$FALLBACK" -mp -o out.gz ./gaps && same 77 "$(sum out.gz MEM_TOTAL "dynamically-generated")"
'
if echo '#include <linux/seccomp.h>' | cc -E -dM - | grep -q SECCOMP_ADDFD_FLAG_SEND; then
	check 'with the answers of Linux 4.18 to newer calls and fields, every mode records and warns of nothing' '
		cc -O2 -pthread -I"$TOP" -o other-kernel "$T/subjects/other-kernel.c" &&
		if has_event page-faults; then events="-e page-faults:u,task-clock"; fi &&
		must ./other-kernel 4.18 ipp -pp -pr $events -mp -fd --mmap --frequency 2000 --dump-every 1h -o out.gz "$S/ending" computes 2>err &&
		exits 1 grep warning err && between 150 260 "$(sum out.gz PERF_TICKS ";computes")" &&
		between 150 1000 "$(sum out.gz WALL_TICKS ";computes")" && same 1000 "$(sum out.gz MEM_TOTAL before_end)" &&
		{ [ -z "$events" ] || between 5e7 2e8 "$(sum out.gz TASK_CLOCK ";computes")"; }
	'
else
	skip 'with the answers of Linux 4.18' 'the headers of the kernel are older than 5.14'
fi

if [ -n "${IPP_TEST_FULL:-}" ] && { [ "$(uname -m)" != x86_64 ] || ! command -v micromamba >/dev/null; }; then
	skip 'under glibc 2.28' 'it needs micromamba, on x86-64'
	finish
	exit
fi

# Makes wrappers of the old compilers. Their programs load glibc 2.28 when they run, and are linked with libpthread
# and libdl, which later releases of glibc hold in libc.
make_compilers() {
	mkdir -p old/bin && for names in cc:gcc gcc:gcc c++:g++ g++:g++; do
		cat >"old/bin/${names%:*}" <<-END || return
			#!/bin/sh
			case " \$* " in
			*" -shared "* | *" -c "* | *" -E "* | *" -S "* | *" -print-"* | *" -dumpmachine "*) ;;
			*) set -- "\$@" -Wl,--as-needed -pthread -ldl -Wl,--dynamic-linker=$SYSROOT/lib64/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,$SYSROOT/lib64:$OLD/lib ;;
			esac
			exec $OLD/bin/x86_64-conda-linux-gnu-${names#*:} -isystem $OLD/include -B$OLD/lib "\$@"
		END
	done && chmod +x old/bin/*
}

# in_old COMMAND...: with that build and those compilers.
in_old() {
	env -u IPP_TEST_FULL PATH="$SCRATCH/old/bin:$PATH" IPP_BUILD="$SCRATCH/old" "$@"
}

check_full 'the library and the launcher build against glibc 2.28 and libunwind 1.8, with gcc 8 and no warning' '
	"$T/foreign.sh" old "$OLD" && make_compilers && B=$SCRATCH/old &&
	in_old make -s -j2 -C "$TOP" B="$B" CFLAGS="-O2 -g -Werror" recorder \
		"$B/lib/libipp-stub.a" "$B/lib/libipp-stub.so" $(for subject in cpu heap new frames ending control children churn descriptors throws \
		heap-blocks compare/libipp.so; do echo "$B/t/$subject"; done) &&
	ln -s "$BUILD/bin/ipp-analyse" old/bin/ && ln -sf "$OLD/lib/libgcc_s.so.1" old/lib/ipp/ &&
	old/bin/ipp -mp -o out.gz old/t/ending return && zcat out.gz | grep -F libc-2.28.so && readlink -f old/lib/ipp/libunwind.so.8 | grep "\.8\.[1-9]"
'
check_full 'they pass the hazards there' '
	in_old make -s -j2 -C "$TOP" B="$SCRATCH/old" hazards &&
	in_old env GCONV_PATH="$SYSROOT/usr/lib64/gconv" "$T/hazards/run.sh" old/t/hazards ipp -pp -mp -fd --throws --regions -o profile.gz
'
check_full 'and the tests of unwinding, endings, control, descriptors and throws' '
	in_old prove "$T"/130-* "$T"/150-* "$T"/160-* "$T"/850-* "$T"/860-*
'
check_full 'the other programs call nothing of glibc that 2.28 lacks' '
	names() { sed -n "s/.* \([^ @]*\)@*GLIBC_.*/\1/p" | sed "s/@$//" | sort -u; } &&
	nm -D --defined-only "$SYSROOT"/lib64/lib[cmdpr]*-2.28.so | names >offered && between 2000 9000 "$(wc -l <offered)" &&
	nm -D -u "$BUILD/bin/ipp-analyse" "$BUILD/bin/ipp-navigator" | names >linked &&
	find "$BUILD/obj/analyse" "$BUILD/obj/navigator" -name "*.o" -exec nm -u {} + | awk "{ print \$2 }" | sort -u | comm -12 - linked >used &&
	grep -x fopen used && same "" "$(comm -23 used offered | grep -vxE "[fl]?stat|fstatat")" # glibc 2.28 has those as macros
'
finish
