#!/bin/sh
# Ways to the heap that do not pass the name of malloc: allocators' own entries, and plugins that bind past the hooks.
# tags: parallel
. "$(dirname "$0")/record.sh"

cat >plugin.c <<'END'
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
void (*deleter)(void *) = free;
static void *in_thread(void *unused) { return malloc(70); }
void *plugin(void *first, void *second)
{
	pthread_t thread;
	void *volatile kept = malloc(5000);
	free(first);
	deleter(second);
	open("/dev/null", O_RDONLY);
	pthread_create(&thread, 0, in_thread, 0);
	pthread_join(thread, 0);
	return deleter;
}
END
cat >host.c <<'END'
#include <dlfcn.h>
#include <stdlib.h>
void *gives(void) { return malloc(1000); }
int main(int argc, char **argv)
{
	void *handle = argc > 2 ? dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW) : dlopen("plugin.so", atoi(argv[1]) | RTLD_DEEPBIND);
	void *(*plugin)(void *, void *) = dlsym(handle, "plugin");
	return getenv("ALONE") ? !plugin(0, 0) : plugin(gives(), gives()) != (void *)free;
}
END

plugin_with() {
	cc -w -shared -fPIC -fno-builtin -pthread -o plugin.so plugin.c "$@"
}

for pair in jemalloc:libjemalloc.so.2 tcmalloc:libtcmalloc_minimal.so.4 mimalloc:libmimalloc.so.2 tbb:libtbbmalloc_proxy.so.2; do
	check "the entries of ${pair%:*} count once, through the PLT or the GOT, and also when sampled" '
		for way in "-fplt -mp" "-fno-plt --sample-heap=1"; do
			cc -O2 -fno-builtin -D_GNU_SOURCE ${way% *} -I"$TOP" -o entries "$T/subjects/allocator-entries.c" &&
			LD_PRELOAD=$(library "${pair#*:}") ipp ${way#* } -o out.gz ./entries "${pair%:*}" 2>err && exits 1 grep warning err &&
			same "4 1000, 0 0, 4 400" "$(row out.gz MEM_LIVE keeps), $(row out.gz MEM_LIVE frees), $(row out.gz MEM_TOTAL frees)" || exit
		done
	'
done
check 'one that cannot be followed draws a warning' '
	cc -O2 -D_GNU_SOURCE -DIN_PLACE -I"$TOP" -o entries "$T/subjects/allocator-entries.c" &&
	LD_PRELOAD=$(library libjemalloc.so.2) ipp -mp -o out.gz ./entries jemalloc && ipp-analyse out.gz 2>&1 | grep "cannot follow .* xallocx"
'
check 'every entry of these allocators is followed or warned of' '
	for allocator in libmimalloc.so.2 libtcmalloc_minimal.so.4 libtbbmalloc.so.2; do nm -D --defined-only "$(library $allocator)"; done |
		sed "s/.* //; s/@.*//" | grep -E "^(mi|tc|scalable)_.*(alloc|free|new|delete|dup)" |
		grep -vE "^mi_heap|malloc_.*size$|_(stats|mode|command|nallocx|deferred_free)$" | sort >offered && between 80 200 "$(wc -l <offered)" &&
	strings "$BUILD/lib/libipp.so" >known && same "" "$(while read -r name; do grep -qx "$name" known || echo "$name"; done <offered)"
'
check 'a function of another library that has such a name is left alone' '
	echo "long tc_new(long a) { return a; }" | cc -shared -fPIC -o libtimecode.so -xc - &&
	echo "long tc_new(long); int main(void) { return tc_new(4096) != 4096; }" >timecode.c && cc -o timecode timecode.c ./libtimecode.so &&
	LD_PRELOAD=$(library libjemalloc.so.2) ipp -mp -o out.gz ./timecode && same 0 "$(sum out.gz MEM_TOTAL ";main")"
'
check 'the strdup of an allocator counts once, whether or not it calls malloc by name' '
	echo "#include <string.h>
		void *__libc_malloc(size_t);
		void *malloc(size_t size) { return __libc_malloc(size); }
		char *strdup(const char *text) { return strcpy(TAKE(strlen(text) + 1), text); }" >allocator.c &&
	echo "char *strdup(const char *); int main(void) { for (int i = 0; i < 100000; i++) strdup(\"123456789\"); }" >copier.c &&
	for take in malloc __libc_malloc; do
		cc -shared -fPIC -fno-builtin -DTAKE=$take -o liballocator.so allocator.c && cc -fno-builtin -o copier copier.c ./liballocator.so &&
		ipp -mp -o out.gz ./copier && same "100000 1000000" "$(row out.gz MEM_LIVE main)" &&
		ipp --sample-heap 100 -o out.gz ./copier && between 9e5 11e5 "$(sum out.gz MEM_TOTAL)" || exit
	done
'
check 'a plugin under RTLD_DEEPBIND is recorded, however it is bound, and is found on the run path of its host' '
	cc -w -D_GNU_SOURCE -o host host.c -ldl -Wl,-rpath,"$PWD" &&
	for way in 1:-fplt 2:-fplt 2:-fno-plt 1:-Wl,-z,now,-z,relro; do
		plugin_with "${way#*:}" && ./host "${way%:*}" && ipp -mp -fd -o out.gz ./host "${way%:*}" 2>err && exits 1 grep warning err &&
		same "5000 70 0 1" "$(sum out.gz MEM_LIVE ";plugin$") $(sum out.gz MEM_LIVE "in_thread$") $(sum out.gz MEM_LIVE gives) $(sum out.gz FD_LIVE)" ||
			exit
	done
'
check 'one that has another allocator than the program keeps it, with a warning' '
	plugin_with && for binding in 1 2; do
		ALONE=1 LD_PRELOAD=$(library libjemalloc.so.2) ipp -mp -o out.gz ./host $binding && same 0 "$(sum out.gz MEM_LIVE ";plugin$")" &&
		ipp-analyse out.gz 2>&1 | grep "plugin.so was loaded with RTLD_DEEPBIND .* malloc" || exit
	done && ALONE=1 LD_PRELOAD=$(library libjemalloc.so.2) ipp -o out.gz ./host 1 2>err && exits 1 grep warning err
'
check 'so is one that is noticed late, or has a namespace of its own' '
	plugin_with -nostartfiles && ALONE=1 ipp -mp -o out.gz ./host 1 && ipp-analyse out.gz 2>&1 | grep "plugin.so .* noticed late" &&
	for mode in -mp -fd; do ALONE=1 ipp $mode -o out.gz ./host 2 apart && ipp-analyse out.gz 2>&1 | grep "loads with dlmopen" || exit; done
'
finish
