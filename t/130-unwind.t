#!/bin/sh
# The tuned stack capture against plain libunwind, frame by frame; and code that comes, goes or has no tables.
# tags: parallel
. "$(dirname "$0")/record.sh"

# agrees STACKS OPTIONS PROGRAM...: at least that many stacks are compared, and none differs.
agrees() {
	least=$1 options=$2
	shift 2
	must env LD_PRELOAD="$BUILD/t/compare/libipp.so" IPP_OPTIONS="$options -q -o out.gz" "$@" >/dev/null 2>compared
	cat compared && grep -q "^compared: .* 0 wrong$" compared &&
		between "$least" 1e9 "$(awk '/^compared/ { print $2 }' compared)"
}

check 'allocations under every kind of frame' 'agrees 20000 -mp "$S/frames" && same 0 "$(sum out.gz MEM_TOTAL broken)"'
check 'samples under every kind of frame' 'agrees 20 "--frequency 1000" "$S/frames"'
check 'the same with frame pointers everywhere' '
	cc -O1 -fno-omit-frame-pointer -fno-builtin -pthread -I"$TOP" -o frames "$T/subjects/frames.c" && agrees 20000 -mp ./frames
'
check 'every allocation of python3, through the extensions that it loads' '
	PYTHONMALLOC=malloc agrees 100000 -mp /usr/bin/python3 -c "import json, decimal, sqlite3; json.loads(json.dumps([[str(i)] for i in range(9000)]))"
'
check 'every allocation of cc1plus' '
	printf "#include <vector>\nint f(std::vector<int> v) { v.resize(9); return v[3]; }\n" | g++ -E -xc++ - >t.ii &&
	agrees 30000 -mp "$(g++ -print-prog-name=cc1plus)" -quiet -O2 -fpreprocessed t.ii -o /dev/null
'
check 'a plugin that takes the addresses of an unloaded one gets its own rules and names, even once deleted' '
	for plugin in 1 2; do
		echo "#include <stdlib.h>
			void *take_$plugin(void) { volatile char room[${plugin}000]; room[0] = 0; return (char *)malloc($plugin) + room[0]; }" >p.c &&
		cc -O2 -shared -fPIC -o p$plugin.so p.c || exit
	done &&
	echo "#include <dlfcn.h>
		void *use(char *path, char *name) { void *p = dlopen(path, RTLD_NOW), *f = dlsym(p, name); ((void *(*)(void))f)(); dlclose(p); return f; }
		int main(void) { for (int i = 0; i < 50; i++) if (use(\"./p1.so\", \"take_1\") != use(\"./p2.so\", \"take_2\")) return 1; }" >host.c &&
	cc -o host host.c && ipp -mp -o out.gz ./host && rm p2.so &&
	same "50 100" "$(sum out.gz MEM_TOTAL "^_start;.*;use;take_1$") $(sum out.gz MEM_TOTAL "^_start;.*;use;take_2$")"
'
check 'allocations by a library constructor are seen, under the loader' '
	echo "#include <stdlib.h>
		void *kept; __attribute__((constructor)) void prepare(void) { kept = malloc(4321); }" >early.c &&
	cc -shared -fPIC -o libearly.so early.c && LD_PRELOAD=$PWD/libearly.so ipp -mp -o out.gz true &&
	same "4321 0" "$(sum out.gz MEM_TOTAL ";prepare$") $(sum out.gz MEM_TOTAL broken)"
'
check 'an entry point without tables, as old start files have, ends a stack that is whole' '
	objcopy -R .eh_frame "$(library Scrt1.o)" bare.o && echo "#include <stdlib.h>
		int main(void) { return !malloc(77); }" >bare.c && cc -O0 -fpie -pie -nostartfiles -o bare bare.o "$(library crti.o)" bare.c "$(library crtn.o)" &&
	ipp -mp -o out.gz ./bare && same 77 "$(sum out.gz MEM_TOTAL "^_start;.*;main$")"
'
check 'generated code that keeps data in the frame pointer has a whole stack, and wrong tables end it in a marked frame' '
	for name in jit_code wrong_tables; do
		cc -O2 -pthread -Wl,--fatal-warnings -o $name "$T/hazards/$name.c" && ipp -pp -mp -o $name.gz ./$name || exit
	done && same "$(sum jit_code.gz MEM_TOTAL callback)" "$(sum jit_code.gz MEM_TOTAL "^_start;.*;main;[^;]*;callback")" &&
	between 40 100 "$(share wrong_tables.gz MEM_TOTAL "^\[broken stack\];.*;callback")"
'
finish
