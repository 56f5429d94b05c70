#!/bin/sh
# Old kernels, old glibc, and the libraries and packages of Fedora and Enterprise Linux.
# Before glibc 2.35 the library finds objects by itself, and is not the first to be constructed.
. "$(dirname "$0")/sampling.sh"
unset MAKEFLAGS MAKELEVEL

FALLBACK=$BUILD/t/fallback/bin/ipp
OLD=$BUILD/foreign/old
SYSROOT=$OLD/x86_64-conda-linux-gnu/sysroot
LIBRARIES=$BUILD/foreign/old-libraries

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

# old_headers FOLDER MICROHTTPD_H: rewrites today's headers into those of binutils 2.30 and libmicrohttpd 0.9.59, as far
# as ipp can tell. Of libiberty's headers, FOLDER gets those that binutils-devel has.
old_headers() {
	mkdir -p "$1" && cp /usr/include/libiberty/libiberty.h /usr/include/libiberty/ansidecl.h "$1" &&
		sed -e 's/^rust_demangle_callback/absent/' -e '/define DMGL_NO_RECURSE_LIMIT/d' -e '/int d_counting;/d' \
			-e '/^ *DEMANGLE_COMPONENT_\(TPARM_OBJ\|VENDOR_EXPR\|XOBJ_MEMBER_FUNCTION\),/d' \
			/usr/include/libiberty/demangle.h >"$1/demangle.h" &&
		sed -e 's/^enum MHD_Result$/enum/' -e 's/enum MHD_Result/int/' -e 's/\(define MHD_VERSION\) .*/\1 0x00095900/' \
			"$2" >"$1/microhttpd.h"
}

# lacks PART HEADER TEXT PACKAGES [FLAG...]: with TEXT in place of HEADER, needs.sh fails and names these packages alone.
lacks() {
	lacks_part=$1 lacks_packages=$4
	fresh && mkdir -p "$(dirname "$2")" && echo "$3" >"$2" && shift 4 &&
		exits 1 "$TOP/share/needs.sh" "$lacks_part" cc -I. "$@" 2>err &&
		same "$lacks_packages" "$(sed -n 's/.* install \(.*\) (Debian, Ubuntu) or \(.*\) (Fedora.*/\1 \2/p' err)"
}

# setup_with_dnf INSTALLED GOAL...: what `make setup` says where there is dnf, and rpm has the packages that match INSTALLED.
setup_with_dnf() {
	mkdir -p fedora && ln -sf "$(command -v dirname)" fedora/ && ln -sf /bin/false fedora/dnf &&
		printf '#!/bin/sh\ncase $3 in %s) ;; *) exit 1 ;; esac\n' "$1" >fedora/rpm && chmod +x fedora/rpm && shift &&
		setup_command=$(make -s -n -C "$TOP" B="$SCRATCH/unbuilt" setup | tr -d '\\\n') &&
		PATH=$PWD/fedora /bin/sh -c "cd \"\$0\" && $setup_command \"\$@\"" "$TOP" "$@"
}

check "the source needs no header of libiberty that binutils-devel lacks, and compiles with those of Enterprise Linux 8" '
	fresh && old_headers include /usr/include/microhttpd.h && mkdir include/libiberty &&
	for header in /usr/include/libiberty/*.h; do echo "#error not in binutils-devel" >"include/libiberty/${header##*/}"; done &&
	echo "#include <demangle.h>" >include/libiberty/demangle.h &&
	users=$(grep -rlE "libiberty|microhttpd|hashtab" --include="*.[ch]" "$TOP/analyse" "$TOP/navigator") &&
	cc -fsyntax-only -Werror -std=gnu11 -D_GNU_SOURCE -DIPP_VERSION=\"0\" -I"$TOP" -I"$BUILD/gen" -isystem include $users
'
check 'a library that is missing or too old is named, for Debian and for Fedora' '
	lacks analyse libiberty/demangle.h "#include <absent.h>" "libiberty-dev binutils-devel" &&
	lacks analyse sqlite3.h "int sqlite3_open();" "libsqlite3-dev sqlite-devel" && grep "older than 3.26" err &&
	lacks analyse pcre2.h "#define PCRE2_ANCHORED 1" "libpcre2-dev pcre2-devel" &&
	lacks analyse elfutils/libdw.h "int dwarf_nextcu();" "libdw-dev elfutils-devel" &&
	lacks navigator microhttpd.h "enum { MHD_USE_POLL };" "libmicrohttpd-dev libmicrohttpd-devel"
'
check 'libzstd is asked for only if libbfd calls it' '
	fresh && for callee in ZSTD_decompress inflate; do
		mkdir $callee && echo "void $callee(void); int bfd_openr(void) { $callee(); return 0; }" | cc -xc -c -o bfd.o - &&
		ar rc $callee/libbfd.a bfd.o || exit
	done && archives=$PWD &&
	lacks analyse zstd.h "#error not installed" "libzstd-dev libzstd-devel" -L"$archives/ZSTD_decompress" &&
	"$TOP/share/needs.sh" analyse cc -I. -L"$archives/inflate"
'
check 'with dnf, make setup names the packages that are missing, as README does' '
	fresh && setup_with_dnf none >all && exits 1 grep Debian all && grep EPEL all &&
	same "$(sed -n "s/ *sudo dnf install//p" all | xargs -n 1 | sort)" \
		"$(sed -n "/dnf install/,/^$/{s/dnf install\|graphviz.*\|\\\\//g;p;}" "$TOP/README" | xargs -n 1 | sort)" &&
	setup_with_dnf "[!s]*" ltrace >some && grep -x "  sudo dnf install sqlite-devel" some && grep -x "  ltrace" some &&
	setup_with_dnf "*" >none && same "" "$(cat none)"
'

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
	in_old prove "$T"/130-* "$T"/150-* "$T"/160-* "$T"/850-* "$T"/860-* "$T"/870-*
'
check_full 'the other programs call nothing of glibc that 2.28 lacks' '
	names() { sed -n "s/.* \([^ @]*\)@*GLIBC_.*/\1/p" | sed "s/@$//" | sort -u; } &&
	nm -D --defined-only "$SYSROOT"/lib64/lib[cmdpr]*-2.28.so | names >offered && between 2000 9000 "$(wc -l <offered)" &&
	nm -D -u "$BUILD/bin/ipp-analyse" "$BUILD/bin/ipp-navigator" | names >linked &&
	find "$BUILD/obj/analyse" "$BUILD/obj/navigator" -name "*.o" -exec nm -u {} + | awk "{ print \$2 }" | sort -u | comm -12 - linked >used &&
	grep -x fopen used && same "" "$(comm -23 used offered | grep -vxE "[fl]?stat|fstatat")" # glibc 2.28 has those as macros
'
# Only the private library is built anew, so the stacks are still compared with those of today's libunwind.
check_full 'with libunwind 1.3.1 from a folder in LDFLAGS, the tests of unwinding pass' '
	"$T/foreign.sh" old-libraries "$LIBRARIES" && B=$SCRATCH/unwind && mkdir -p unwind/t/compare &&
	cp -RP "$BUILD/bin" "$BUILD/lib" unwind/ && cp -P "$S"/compare/* unwind/t/compare/ && cp "$S/frames" unwind/t/ &&
	make -s -C "$TOP" B="$B" WERROR=1 CPPFLAGS="-isystem $LIBRARIES/libunwind/include" LDFLAGS="-L$LIBRARIES/libunwind/lib" \
		"$B/lib/ipp/libipp-private.so" &&
	cmp "$LIBRARIES/libunwind/lib/libunwind-x86_64.so.8" unwind/lib/ipp/libunwind-x86_64.so.8 &&
	env -u IPP_TEST_FULL IPP_BUILD="$B" prove "$T"/130-*
'
# The old compiler brings the libiberty.a of its time. The tests compile their subjects with today's compilers.
check_full 'the analyser and the navigator build with gcc 8 and libraries of its age, and no warning' '
	"$T/foreign.sh" old-libraries "$LIBRARIES" && B=$SCRATCH/tools && old_headers tools/include "$LIBRARIES/include/microhttpd.h" &&
	sed "1i #pragma GCC system_header" "$LIBRARIES/binutils/include/bfd.h" >tools/include/bfd.h &&
	in_old make -s -j2 -C "$TOP" B="$B" WERROR=1 CPPFLAGS="-I$B/include -isystem $LIBRARIES/include" \
		LDFLAGS="-no-pie -L$LIBRARIES/binutils/lib -L$LIBRARIES/lib -Wl,-rpath,$SYSROOT/lib64:$LIBRARIES/lib" "$B/bin/ipp-analyse" "$B/bin/ipp-navigator" &&
	grep -c "GNU Binutils) 2\.31" tools/bin/ipp-analyse && nm tools/bin/ipp-analyse | grep " w rust_demangle_callback" &&
	LD_TRACE_LOADED_OBJECTS=1 tools/bin/ipp-navigator >loaded && same 4 "$(grep -cE "lib(dw|sqlite3|pcre2-8|microhttpd).* $LIBRARIES/" loaded)"
'
check_full 'and pass the tests of reports, input, names, leaks, databases and pages' '
	ls tools/bin/ipp-analyse tools/bin/ipp-navigator &&
	ln -s "$BUILD/bin/ipp" "$LIBRARIES/bin/sqlite3" tools/bin/ && ln -s "$BUILD/lib" "$BUILD/t" tools/ &&
	ln -s "$LIBRARIES/binutils/bin/x86_64-conda-linux-gnu-c++filt" tools/bin/c++filt &&
	env -u IPP_TEST_FULL IPP_BUILD="$SCRATCH/tools" prove "$T"/2[0-3]0-* "$T"/3[013]0-* "$T"/4[0-267]0-* "$T"/500-*
'
finish
