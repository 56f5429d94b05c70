#!/bin/sh
# The heap's and the address space's counters, against answers that are known to the byte.
# tags: parallel
. "$(dirname "$0")/record.sh"

forms_are_exact() {
	for form in malloc calloc realloc reallocarray aligned_alloc memalign posix_memalign "$@"; do
		same "$form 2 512 2 320 1 320" "$form $(for counter in MEM_TOTAL MEM_MAX MEM_LIVE; do
			row forms.gz $counter "by_$form"
		done | xargs)" || return
	done
}

news_are_exact() {
	same "12 1200 0 0" "$(row new.gz MEM_TOTAL takes_and_frees) $(row new.gz MEM_LIVE takes_and_frees)" &&
		same "8 800 8 800" "$(row new.gz MEM_TOTAL takes_and_keeps) $(row new.gz MEM_LIVE takes_and_keeps)" &&
		same 77 "$(sum new.gz MEM_TOTAL 'takes_after_failing$')"
}

check 'every C form counts its calls, bytes, largest request and what stays; failures count nothing' '
	ipp -mp -o forms.gz "$S/heap" forms && forms_are_exact valloc pvalloc
'
check 'every operator new and delete counts once, with the size that was asked for' 'ipp -mp -o new.gz "$S/new" && news_are_exact'
for allocator in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
	check "$allocator stays in use and is profiled, preloaded or linked" '
		path=$(library $allocator) && same 112 "$(LD_PRELOAD=$path ipp -mp -o out.gz "$S/heap" rounding)" &&
		LD_PRELOAD=$path ipp -pp -mp -o new.gz "$S/new" && news_are_exact &&
		g++ -O2 -std=c++17 -I"$TOP" -o linked "$T/subjects/new.cc" -Wl,--no-as-needed "$path" &&
		ipp -mp -o new.gz ./linked && news_are_exact &&
		LD_PRELOAD=$path ipp -mp -o out.gz "$S/heap" shared && same "500 2000000" "$(row out.gz MEM_LIVE at_peak)"
	'
done
check 'an allocator that calls mmap is not entered from inside itself while the hooks are looked up' '
	cc -O2 -fno-builtin -shared -fPIC -o mapping.so "$T/subjects/mapping-malloc.c" &&
	LD_PRELOAD=$PWD/mapping.so ipp -mp --mmap -o out.gz "$S/ending" return && same 1000 "$(sum out.gz MEM_TOTAL ";before_end$")"
'
check 'a weak reference that finds the hook on operator new gets a working one, also after its plugin is closed' '
	cc -O2 -o weak "$T/subjects/weak-new.c" -ldl && echo "void *malloc(unsigned long); void *_Znwm(unsigned long n) { return malloc(n); }" |
		cc -shared -fPIC -o own-new.so -xc - &&
	for mode in -pp -mp; do ipp $mode -o out.gz ./weak && ipp $mode -o out.gz ./weak ./own-new.so || exit; done
'
check 'jemalloc reads its settings as it does alone' '
	LD_PRELOAD=$(library libjemalloc.so.2) MALLOC_CONF=stats_print:true ipp -q -mp -o out.gz "$S/ending" return 2>&1 | grep -c "Begin jemalloc"
'
check 'an allocator inside the executable draws a warning, which reports repeat' '
	cc -O2 -I"$TOP" -o own "$T/subjects/own-malloc.c" && ipp -mp -o out.gz ./own 2>err && grep "own has its own malloc" err &&
	ipp-analyse out.gz 2>&1 | grep "has its own malloc" && ipp -pp -o out.gz ./own 2>err && exits 1 grep warning err
'
check 'so does an operator new with a pool of its own, but not one that calls malloc' '
	echo "#include <string>
		#ifdef POOL
		static char pool[999], *next = pool;
		void *operator new(size_t size) { return (next += size) - size; }
		#else
		void *operator new(size_t size) { void *block = malloc(size); return block ? block : throw std::bad_alloc(); }
		#endif
		int main() { return (new std::string(100, 1))->empty(); }" >own.cc &&
	g++ -DPOOL -o own own.cc && ipp -mp -o out.gz ./own 2>err && grep "own has its own operator new" err &&
	g++ -o own own.cc && ipp -mp -o out.gz ./own 2>err && exits 1 grep warning err && same 133 "$(sum out.gz MEM_TOTAL main)"
'
check 'a program that only takes the address of malloc draws none' '
	echo "#include <stdlib.h>
		void *(*volatile take)(size_t); int main(void) { take = malloc; return !take(55); }" >address.c &&
	cc -O2 -fno-pie -no-pie -o address address.c && ipp -mp -o out.gz ./address 2>err && exits 1 grep warning err &&
	same 55 "$(sum out.gz MEM_TOTAL "main$")"
'
for threads in 1 8; do
	check "churn has exactly the calls and bytes that it prints, with $threads threads" '
		ipp -pp -mp -o churn.gz "$S/churn" 200000 32 $threads >printed &&
		same "$(cat printed)" "$(row churn.gz MEM_TOTAL churn_allocate | sed "s/ / calls /; s/$/ bytes/")" &&
		same "0 0" "$(row churn.gz MEM_LIVE churn_allocate)" &&
		same 4096 "$(ipp-analyse -r MEM_TOTAL --folded churn.gz | grep -c churn_allocate)"
	'
done
check 'the table of live blocks agrees with a plain array' 'for seed in 1 2 3; do "$S/heap-blocks" $seed || exit; done'
check 'MEM_PEAK is who held the bytes at the one moment that the heap was largest' '
	ipp -mp -o peak.gz "$S/heap" peak && same "3 12000 1 1000" "$(row peak.gz MEM_PEAK at_peak) $(row peak.gz MEM_PEAK throughout)" &&
	same 13000 "$(sum peak.gz MEM_PEAK)" && same 13000 "$(query peak.gz MEM_PEAK "SELECT heap FROM ipp_heap_peaks")" &&
	same 25000 "$(ipp-analyse -r MEM_LIVE --value peak --folded peak.gz | awk "{ sum += \$NF } END { print sum }")"
'
check 'blocks freed by another thread leave MEM_LIVE, and the peak is within its stated bound' '
	ipp -mp -o shared.gz "$S/heap" shared && same "500 2000000" "$(row shared.gz MEM_LIVE at_peak)" &&
	bound=$(query shared.gz MEM_PEAK "SELECT error FROM ipp_counters WHERE name = \"MEM_PEAK\"") && same 196608 "$bound" &&
	between $((8000000 - bound)) 8000000 "$(sum shared.gz MEM_PEAK at_peak)" && same 0 "$(sum shared.gz MEM_PEAK ";late")"
'
check 'MEM_TEMP has the blocks freed before their thread allocates again, by whichever thread' '
	ipp -mp -o temp.gz "$S/heap" temporaries && same "11 1100 0 0" "$(row temp.gz MEM_TEMP temporary) $(row temp.gz MEM_TEMP lasting)"
'
check 'recording goes on after a handler has left a hook by longjmp' '
	ipp -mp -o jump.gz "$S/heap" jump && same "1000 10000" "$(row jump.gz MEM_LIVE late)"
'
check 'the histogram has each request once' '
	same "513 1024 1 1000 2049 4096 3 12000 4097 8192 2 12000" \
		"$(query peak.gz MEM_TOTAL "SELECT min_size, max_size, count, bytes FROM ipp_heap_sizes ORDER BY 1" | xargs)"
'
check '--dump-on-growth writes a dump per step, and -b shows what grew' '
	fresh && ipp --dump-on-growth 10M -o out.gz "$S/heap" growth && same "out.gz out.s0001.gz out.s0002.gz out.s0003.gz" "$(files)" &&
	same "10 10485760" "$(row out.s0001.gz MEM_LIVE large)" && same "30 31457280" "$(row out.s0003.gz MEM_LIVE large)" &&
	ipp-analyse -r MEM_LIVE --folded -b out.s0001.gz out.s0003.gz | grep ";large 20971520$" && cp out.gz ../growth.gz
'
check 'the timeline rises to the peak in both the heap and the resident size' '
	same "36700160 1 1 1" "$(query growth.gz MEM_LIVE "SELECT max(heap), max(rss) - min(rss) > 25e6, count(*) >= 30,
		(SELECT time_ns FROM ipp_heap_peaks) BETWEEN 17e7 AND max(time_ns) FROM ipp_heap_points")"
'
check 'the resident size falls at once with the heap, and soon without it' '
	ipp -mp -o out.gz "$S/heap" falls && same "2 1 0" "$(query out.gz MEM_LIVE "SELECT group_concat(rss >> 26, char(32)) FROM
		(SELECT * FROM (SELECT * FROM ipp_heap_points WHERE rss ORDER BY time_ns DESC LIMIT 3 OFFSET 1) ORDER BY time_ns)")"
'
check 'with threads it has the new highs of the resident size, and the page says that the rest is missing' '
	ipp -mp -o out.gz "$S/heap" growth-with-thread && same "1 1 1" "$(query out.gz MEM_LIVE "SELECT max(rss) - min(rss) > 25e6,
		count(rss) >= 20, count(*) - count(rss) >= 5 FROM ipp_heap_points")" &&
	ipp-navigator --export threads out.gz && grep -rq "measured only at its new highs" threads &&
	ipp-navigator --export single growth.gz && exits 1 grep -rq "measured only at its new highs" single
'
check 'a level that lasts has its whole time in the timeline, and a spike is not spread over the quiet time after it' '
	ipp -mp -o out.gz "$S/heap" steps && same "1 1 1" "$(query out.gz MEM_LIVE "SELECT max(heap) = 150 << 20,
		sum(ns * (heap = 100 << 20)) > 39e7, sum(ns * (heap > 100 << 20)) < 1e8
		FROM (SELECT heap, time_ns - lag(time_ns, 1, 0) OVER (ORDER BY time_ns) AS ns FROM ipp_heap_points)")"
'
check 'nor does it drop to nothing while threads hold their changes back' '
	ipp -mp -o out.gz "$S/heap" level-with-thread &&
	same "1 1" "$(query out.gz MEM_LIVE "SELECT count(*) >= 5, min(heap) >= 1 << 20 FROM (SELECT heap FROM ipp_heap_points ORDER BY time_ns LIMIT 99 OFFSET 2)")"
'
check 'the timeline stays bounded' '
	ipp -mp -o long.gz "$S/heap" long-run && between 100 513 "$(query long.gz MEM_LIVE "SELECT count(*) FROM ipp_heap_points")"
'
check 'blocks freed by atexit handlers and destructors are not leaks' '
	ipp -mp -o leaks.gz "$S/heap" leaks at-exit && ipp-analyse --leaks leaks.gz >report && grep lasting report &&
	exits 1 grep -wE "early|late|puts" report
'
check '--sample-heap is unbiased for small and large blocks, and says that it estimates' '
	ipp --sample-heap 32K -o sampled.gz "$S/heap" mixture && ipp-analyse sampled.gz 2>&1 | grep -i estimate &&
	set -- $(row sampled.gz MEM_TOTAL small) $(row sampled.gz MEM_TOTAL large) $(row sampled.gz MEM_LIVE large) &&
	between 1.84e6 2.16e6 $1 && between 1.84e8 2.16e8 $2 && between 1900 2100 $3 && between 1.9e8 2.1e8 $4 &&
	between 930 1070 $5 && between 0.95e8 1.05e8 $6 && same "0 0" "$(row sampled.gz MEM_LIVE small)" &&
	same "100 100000" "$(sum sampled.gz MEM_MAX small) $(row sampled.gz MEM_MAX large | cut -d" " -f2)"
'
check '--sample-heap counts operator new once' '
	ipp --sample-heap 1 -o new.gz "$S/new" && news_are_exact
'
check '-mo records the usable size, or what the allocator added' '
	usable=$(ipp -mo include -o out.gz "$S/heap" rounding) && same "1 $usable" "$(row out.gz MEM_LIVE small)" &&
	ipp -mo delta -o out.gz "$S/heap" rounding && same "1 $((usable - 100))" "$(row out.gz MEM_LIVE small)" &&
	ipp-analyse out.gz | grep "only what the allocator added" && ipp -mp -mo none -o out.gz "$S/heap" rounding && same "1 100" "$(row out.gz MEM_LIVE small)"
'
check '-mo asks the allocator that is in use about the blocks of operator new too' '
	echo "#include <cstdio>
		#include <malloc.h>
		extern \"C\" __attribute__((noipa)) char *take() { char *block = new char[100]; return *block = 1, block; }
		int main() { std::printf(\"%zu\", malloc_usable_size(take())); }" >rounded.cc && g++ -o rounded rounded.cc &&
	for allocator in libc.so.6 libjemalloc.so.2 libtcmalloc_minimal.so.4; do
		usable=$(LD_PRELOAD=$(library $allocator) ipp -mo include -o out.gz ./rounded) && between 101 128 "$usable" &&
		same "1 $usable" "$(row out.gz MEM_LIVE take)" || exit
	done
'
check 'an operator new in a library counts once, with a pool of its own or, under -mo, on top of malloc' '
	echo "#include <cstdlib>
		alignas(16) static char pool[999], *next = pool;
		void *operator new(size_t size) { return getenv(\"POOL\") ? (next += size) - size : malloc(size); }" >foreign.cc &&
	echo "extern \"C\" void *take() { return new long[12]; } int main() { return !take(); }" >taker.cc &&
	g++ -shared -fPIC -o libforeign.so foreign.cc && g++ -o taker taker.cc -Wl,--no-as-needed ./libforeign.so &&
	POOL=1 ipp -mp -o out.gz ./taker && same "1 96" "$(row out.gz MEM_LIVE take)" &&
	ipp -mo delta -o out.gz ./taker && same "1 8" "$(row out.gz MEM_LIVE take)"
'
check '-mo does not ask malloc_usable_size about the pieces of a pool, or the blocks of an allocator that lacks it' '
	echo "#include <cstring>
		alignas(16) static char pool[1 << 20];
		static size_t used = 16;
		static void *cut(size_t size) { return memset(pool + used, 0x41, 16), used += (size + 31) & -16, pool + used - size; }
		#ifdef NEW
		void *operator new(size_t size) { return cut(size); }
		#else
		extern \"C\" void *malloc(size_t size) { return cut((size + 15) & -16); }
		extern \"C\" void free(void *) {}
		#endif" >pool.cc &&
	for flags in -DNEW -DMALLOC; do
		g++ $flags -shared -fPIC -o libforeign.so pool.cc && ipp -mo include -o out.gz ./taker &&
		same "1 96" "$(row out.gz MEM_LIVE take)" && ipp-analyse out.gz 2>&1 | grep "counts no rounding for some blocks" || exit
	done
'
check 'both ends of a very deep recursion are right, wherever it has changed' '
	ipp -mp -o out.gz "$S/heap" recursion && same $((20000 + 10000 + 500 + 9000 + 19900 + 19000)) "$(sum out.gz MEM_TOTAL ";small$")" &&
	same "500 19900" "$(sum out.gz MEM_TOTAL ";detour;.*stack gap") $(sum out.gz MEM_TOTAL "stack gap.*;detour;")"
'
check 'the pieces of mappings agree with a plain array' 'for seed in 1 2 3; do "$S/mapped-pieces" $seed || exit; done'
check '--mmap follows partial unmapping, overlays, mremap and sbrk, and leaves malloc out' '
	ipp --mmap -o out.gz "$S/heap" mappings && same "2 45056" "$(row out.gz MMAP_TOTAL mapper)" &&
	same "2 24576 1 4096 1 12288 1 4000" "$(for name in mapper overlayer remapper breaker; do row out.gz MMAP_LIVE $name; done | xargs)" &&
	same "2 40960" "$(row out.gz MMAP_MAX mapper)" && same 70536 "$(sum out.gz MMAP_TOTAL)"
'
check '--mmap sees a plugin, also under RTLD_DEEPBIND, and names a binary that calls through a pointer' '
	echo "#include <sys/mman.h>
		void *(*volatile pointer)(void *, size_t, int, int, int, off_t);
		int mapper(void) { return !MAP(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }" >mapper.c &&
	maps() { cc -shared -fPIC "$@" -o mapper.so mapper.c && ipp --mmap -o out.gz /usr/bin/python3 -c \
		"import ctypes, os; ctypes.CDLL(\"./mapper.so\", os.RTLD_DEEPBIND).mapper()" 2>err; } &&
	maps -DMAP=mmap && same "1 8192" "$(row out.gz MMAP_LIVE mapper)" && exits 1 grep mapper.so err &&
	maps -DMAP=mmap -nostartfiles && same "1 8192" "$(row out.gz MMAP_LIVE mapper)" && grep "calls from mapper.so: it noticed" err &&
	maps "-DMAP=(pointer = mmap)" && ipp-analyse out.gz 2>&1 | grep "mapper.so may make through function pointers"
'
check 'calls, bytes and the peak of the sqlite3 shell are those that valgrind finds' '
	set -- sqlite3 :memory: "CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000)
		SELECT i, printf(\"%d\", i * i) s FROM n; SELECT length(group_concat(upper(s))) FROM t" &&
	valgrind --tool=dhat --dhat-out-file=dhat.json "$@" 2>dhat && ipp -mp -o out.gz "$@" &&
	figure() { sed -n "s/,//g; s/.*$1: *\([0-9]*\) bytes in \([0-9]*\) blocks/\2 \1/p" dhat; } &&
	same "$(figure Total)" "$(row out.gz MEM_TOTAL "<spontaneous>")" && same "$(figure t-gmax)" "$(row out.gz MEM_PEAK "<spontaneous>")"
'
finish
