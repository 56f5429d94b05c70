#!/bin/sh
# The host's libraries may use the names of our hooks for things of their own.
# tags: background sanitized
. "$(dirname "$0")/record.sh"

cat >variables.c <<'END'
int accept = 7, mcount[4];
const int dup = 30;
int *last = &mcount[3];
int step(void) { return ++accept + ++mcount[3] + ++*last; }
END
echo 'extern int accept; int plugin(void) { return ++accept; }' >plugin.c
cat >user.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
extern int accept, step(void);
extern const int dup;
int main(void)
{
	printf("%d ", accept + dup);
	printf("%d ", step());
	printf("%d\n", ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin"))());
}
END

check 'variables called accept and mcount are the same as without ipp, also copied into the program or used by a plugin' '
	cc -shared -fPIC -fno-builtin -Wl,-z,relro,-z,now -o libvariables.so variables.c && cc -shared -fPIC -o plugin.so plugin.c &&
	for flags in "-fPIC -pie" "-fno-pie -no-pie"; do
		cc $flags -o user user.c ./libvariables.so -ldl &&
		for prefix in env "ipp -o out.gz" "ipp -fd -mp -pg -o out.gz" "env LD_PRELOAD=$BUILD/lib/libipp.so"; do
			same "37 11 9" "$(must $prefix ./user)" || exit
		done || exit
	done
'
check 'under -fd, functions called accept and pipe keep their arguments and results, and open nothing' '
	echo "double accept(double a, double b) { return a / b; }
		int pipe(long a, long b, long c, long d, long e, long f, long g) { return a + g; }" >functions.c &&
	echo "double accept(double, double); int pipe(long, long, long, long, long, long, long), printf(const char *, ...);
		int main(void) { printf(\"%g %d\", accept(1, 4), pipe(8, 0, 0, 0, 0, 0, -8)); }" >caller.c &&
	cc -shared -fPIC -o libfunctions.so functions.c && cc -o caller caller.c ./libfunctions.so &&
	same "0.25 0" "$(ipp -fd -o out.gz ./caller 2>err)" && same 0 "$(sum out.gz FD_USED)" &&
	same "accept pipe" "$(grep "passes over" err | grep -o "[a-z]* from libfunctions.so" | cut -d " " -f 1 | sort | xargs)"
'
check 'so do functions that have the name of any other hook, in every mode' '
	names=$(nm -D --defined-only "$BUILD/lib/libipp.so" | cut -d " " -f 3 |
		grep -vE "^(_|ipp_|igprof_|pthread_|posix_)|^(malloc|calloc|realloc|free|abort)$") && echo "$names" | grep -x kill &&
	for name in $names; do
		echo "double $name(double a, long b, long c, long d, long e, long f, long g, long h) { return a + b + g + h; }" >&3
		echo "double $name(double, long, long, long, long, long, long, long);" >&4
		echo "if ($name(0.5, 1L << 40, 0, 0, 0, 0, 2, 4) != (1L << 40) + 6.5) return perror(\"$name\"), 1;"
	done >calls 3>all.c 4>all.h && cc -w -fno-builtin -shared -fPIC -o liball.so all.c &&
	{ cat all.h && echo "void perror(const char *); int main(void) {" && cat calls && echo "}"; } >all-caller.c &&
	cc -w -fno-builtin -o all-caller all-caller.c ./liball.so && ./all-caller &&
	for modes in -pp "-pr -mp -fd --mmap --throws --io --regions -pg -finst --dump-every 1h"; do
		ipp $modes -o out.gz ./all-caller && ipp-analyse out.gz >/dev/null &&
		must env LD_PRELOAD="$BUILD/lib/libipp.so" IPP_OPTIONS="$modes -o out.gz" ./all-caller || exit
	done
'
check 'each mode that passes over some has a warning of its own' '
	ipp -mp -fd -o out.gz ./all-caller && ipp-analyse out.gz >report 2>&1 && grep -e "-mp passes over" report && grep -e "-fd passes over" report
'
# Each kill gets two zeros first. Should a call reach libc after all, it then sends no signal.
check 'so does one in a library that uses dlsym for its own ends, or is merely preloaded' '
	echo "#include <dlfcn.h>
		double kill(int pid, int sig, double a) { return a / 4; }
		void *find(void) { return dlsym(0, \"kill\"); }
		int one(void) { return 1; }" >finder.c && cc -w -fno-builtin -shared -fPIC -o libfinder.so finder.c -ldl &&
	echo "double accept(double a, double b) { return a / b; } int one(void) { return 1; }" | cc -shared -fPIC -o libplain.so -xc - &&
	echo "double accept(double, double), kill(int, int, double); int main(void) { return accept(1, 4) + kill(0, 0, 1) != 0.5; }" >both.c &&
	cc -w -fno-builtin -o both both.c ./libfinder.so ./libplain.so &&
	LD_PRELOAD=$PWD/libplain.so ipp -d -fd -o out.gz ./both 2>err && grep "accept from libplain.so" err && grep "kill from libfinder.so" err
'
check 'one with a version of its own gets its calls although libc comes first, in a plugin too' '
	echo "MC_1 { global: *; };" >map &&
	echo "double kill(int pid, int sig, double a) { return a / 4; } double own(void) { return kill(0, 0, 2); }" >versioned.c &&
	cc -w -fno-builtin -shared -fPIC -Wl,--version-script=map -o libversioned.so versioned.c &&
	echo "double kill(int, int, double), own(void); int step(void) { return kill(0, 0, 1) + own() != 0.75; }" >middle.c &&
	echo "int step(void); int main(void) { return step(); }" >linked.c &&
	echo "#include <dlfcn.h>
		int main(void) { return ((int (*)(void))dlsym(dlopen(\"./libmiddle.so\", RTLD_LAZY), \"step\"))(); }" >loading.c &&
	for binding in lazy now; do
		cc -w -fno-builtin -shared -fPIC -Wl,-z,$binding -o libmiddle.so middle.c "$PWD/libversioned.so" &&
		cc -o linked linked.c ./libmiddle.so && cc -o loading loading.c -ldl &&
		for prefix in env "ipp -o out.gz" "ipp -t none" "env LD_PRELOAD=$BUILD/lib/libipp.so"; do
			must $prefix ./linked && must $prefix ./loading || exit
		done || exit
	done
'
check 'two plugins that have the same version each keep their own, also if it is chosen at run time' '
	echo "static double quarter(int pid, int sig, double a) { return a / N; } static void *choose(void) { return quarter; }
		double kill(int, int, double) __attribute__((ifunc(\"choose\"))); int step(void) { return 1 / kill(0, 0, 1); }" >twin.c &&
	for n in 2 4; do cc -w -fno-builtin -DN=$n -shared -fPIC -Wl,--version-script=map -o twin$n.so twin.c || exit; done &&
	echo "#include <dlfcn.h>
		static int step(const char *name) { return ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), \"step\"))(); }
		int main(void) { int first = step(\"./twin2.so\"); return 10 * first + step(\"./twin4.so\"); }" >twins.c &&
	cc -o twins twins.c -ldl && exits 24 ./twins && exits 24 ipp -o out.gz ./twins
'
check 'a preloaded wrapper of sigaction with functions of its own does not turn the hook off' '
	echo "#include <dlfcn.h>
		int sigaction(int sig, void *a, void *b) { return ((int (*)(int, void *, void *))dlsym(RTLD_NEXT, \"sigaction\"))(sig, a, b); }
		void begin(void) {} void end(void) {}" >chaining.c && cc -D_GNU_SOURCE -shared -fPIC -o libchaining.so chaining.c -ldl &&
	LD_PRELOAD=$PWD/libchaining.so ipp -o out.gz perl -e "\$SIG{PROF} = q(DEFAULT); 1 until (times)[0] > 0.05"
'
check 'but one that stands in front of that of libc is followed' '
	echo "#include <dlfcn.h>
		int dup(int fd) { return ((int (*)(int))dlsym(RTLD_NEXT, \"dup\"))(fd); }" >tracer.c &&
	echo "int dup(int); int main(void) { dup(1); }" >traced.c &&
	cc -D_GNU_SOURCE -shared -fPIC -o libtracer.so tracer.c -ldl && cc -o traced traced.c ./libtracer.so &&
	ipp -fd -o out.gz ./traced 2>err && exits 1 grep warning err && same 1 "$(sum out.gz FD_LIVE)"
'
check 'also between two copies of the exports' '
	for order in "ipp/libipp-core.so ipp/libipp-descriptors.so TRACER libipp.so" "libipp.so TRACER ipp/libipp-descriptors.so"; do
		preload=$(echo "$order" | sed "s|[^ ]*libipp|$BUILD/lib/&|g; s|TRACER|$PWD/libtracer.so|") &&
		must timeout 20 env LD_PRELOAD="$preload" IPP_OPTIONS="-fd -o out.gz" ./traced && same 1 "$(sum out.gz FD_USED)" &&
		must timeout 20 env LD_PRELOAD="$preload" ./traced || exit
	done
'
finish
