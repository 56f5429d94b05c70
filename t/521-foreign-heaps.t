#!/bin/sh
# The profiles of tcmalloc, jemalloc and Go are read with their own tools' totals, and without the allocator's frames.
# tags: parallel sanitized
. "$(dirname "$0")/exchange.sh"
HEAPS=$SEEDS/gperftools

g++ -O0 -g -o plain "$T/subjects/foreign-heap.cc" && g++ -O0 -g -DTCMALLOC -c -o tc.o "$T/subjects/foreign-heap.cc" &&
	g++ -o shared tc.o -ltcmalloc && g++ -o static tc.o -Wl,-Bstatic -ltcmalloc -Wl,-Bdynamic -lunwind -pthread &&
	gcc -nostdlib -static -Wl,-Ttext=0x10000,--build-id=none,-z,noexecstack -o tiny "$SEEDS/gmon-program.s" || exit

# agrees_with_pprof PROGRAM PROFILE: pprof's script adds up fractions, where ipp and go's pprof drop those of each line.
agrees_with_pprof() {
	google-pprof --text --show_bytes "$1" "$2" >theirs &&
		for name in small_blocks large_blocks; do
			between 0 "$(grep -c @ "$2")" $(($(awk -v name=$name '$6 == name { print $4 }' theirs) - $(own "main;$name" "$2"))) || return
		done
}

check "tcmalloc's sample is scaled up, and charged to the callers of the allocator" '
	TCMALLOC_SAMPLE_PARAMETER=16384 ./shared && agrees_with_pprof shared sample && same 41943040 "$(own "main;large_blocks" sample)" &&
	ipp-analyse --flat sample >out && grep "MEM_LIVE is an estimate.* 16384 bytes" out && ! grep tcmalloc out &&
	exports_id "$(build_id shared)" sample
'
check "tcmalloc's growth has a counter of its own, which is exact" '
	same 41943040 "$(own "main;large_blocks" -r MEM_GROWTH growth 2>err)" && ! grep estimate err &&
	same "$(awk -F "[:[]" "NR == 1 { print \$3 + 0 }" growth)" "$(own ".*" growth)" &&
	sed s/growth/growthz/ "$HEAPS/growth" >growthz && same 7000 "$(own ".*" -r MEM_GROWTH growthz)"
'
check 'an allocator that is linked into the program is dropped by its names, also from a merged dump' '
	TCMALLOC_SAMPLE_PARAMETER=16384 ./static && agrees_with_pprof static sample && same 41943040 "$(own "main;large_blocks" growth)" &&
	ipp-analyse --merge -o merged growth && folds_to "$(ipp-analyse --folded growth)" merged
'
check 'a rebuilt program lends no build id' '
	touch -d yesterday sample && ipp-analyse --pprof -o out.pb.gz sample && ! zcat out.pb.gz | grep -a "$(build_id static)"
'
check 'a sample that was taken with sampling off is refused' './shared && refused 1 "sample: line .*sampling was off" sample'
# jemalloc rounds each block of 1000 bytes up to 1024. Its 1,250 samples or so have an error of 3%.
check "jemalloc's profile has the true amounts" '
	MALLOC_CONF=prof:true,prof_final:true,prof_accum:true,lg_prof_sample:0,prof_prefix:all LD_PRELOAD=libjemalloc.so.2 ./plain &&
	for counter in MEM_LIVE MEM_TOTAL; do
		same "20480000 41943040" "$(own "main;small_blocks" -r $counter all.*.heap) $(own "main;large_blocks" -r $counter all.*.heap)" || exit
	done &&
	MALLOC_CONF=prof:true,prof_final:true,lg_prof_sample:14,prof_prefix:some LD_PRELOAD=libjemalloc.so.2 ./plain &&
	between 16000000 25000000 "$(own "main;small_blocks" some.*.heap 2>err)" && grep "MEM_LIVE is an estimate" err &&
	refused 1 "no counter MEM_TOTAL" -r MEM_TOTAL some.*.heap
'
# With an interval of 5000 bytes, a block of 5000 stands for 7909.9 bytes, and one of 1000 for 5516.7.
check "jemalloc's sums are scaled up, and its threads are not counted again" '
	folds_to "$(lines "@{app+0x1100};@{app+0x1010} 7910" "@{app+0x1100};@{app+0x1020} 11033")" "$HEAPS/jemalloc" &&
	same 29977 "$(own ".*" -r MEM_TOTAL "$HEAPS/jemalloc")" && sed "s/\$/\r/; G" "$HEAPS/jemalloc" >crlf && same 18943 "$(own ".*" crlf)"
'
check "jemalloc's lines on fragmentation change no amount" '
	sed -e "7a f: 1200 5000 5120 29 0 0" -e "/^MAPPED/i frag_util: 0 3 48 12288 256 1 2 300 1" "$HEAPS/jemalloc" >more &&
	same 2 "$(grep -c "^ *f" more)" && same 18943 "$(own ".*" more)"
'
check 'heapz_v2 is read with its brief list of libraries' '
	folds_to "$(lines "@{app+0x1100};@{app+0x1010} 7909" "@{app+0x1100};@{libmesh.so+0x3020} 11033")" "$HEAPS/brief-map" 2>err &&
	grep "/opt/none/app is missing" err && ! grep tcmalloc err && exports_id 0123abcd "$HEAPS/brief-map"
'
check 'heap/N has an interval of half its rate, and needs no list of libraries' '
	same 7909 "$(own ".*" "$HEAPS/go-heap" 2>err)" && grep "once in 5000 bytes" err && grep "no list of libraries.*--binary" err &&
	same 29975 "$(own ".*" -r MEM_TOTAL "$HEAPS/go-heap")" &&
	sed s,/10000,/2, "$HEAPS/go-heap" >every && same 5000 "$(own ".*" every 2>err)" && ! grep estimate err
'
check 'a CPU profile without a list of libraries gets its names from --binary' '
	cp "$HEAPS/cpu-without-list" cpu && same 7 "$(own ".*" cpu 2>err)" && grep "no list of libraries.*--binary" err &&
	same 5 "$(own _start --binary tiny cpu)" && refused 1 "cannot use absent" --salvage --binary absent cpu &&
	gcc -pie -fPIE -o moving "$T/subjects/reports-work.c" && same 7 "$(own "@.0x.*" --binary moving cpu 2>err)" && grep -e -no-pie err
'
check 'stacks that the writer left out are noted' '
	sed 2d "$HEAPS/heap" >short && same 2000 "$(own ".*" short 2>err)" && grep "MEM_LIVE lacks 5000 of the 7000 bytes" err &&
	same 7000 "$(own ".*" "$HEAPS/heap" 2>err)" && ! grep lacks err
'
check 'heap profiles that are added up are noted, however many cores read them' '
	same 25943 "$(own ".*" --jobs 2 "$HEAPS/heap" "$HEAPS/jemalloc" 2>err)" && grep "are added up" err
'
check 'damaged heap profiles are refused with the cause' '
	head -n 8 "$HEAPS/jemalloc" >bad && refused 1 "bad: line 8: truncated.*jemalloc" bad && same 7910 "$(own ".*" --salvage bad)" &&
	head -n 11 "$HEAPS/jemalloc" >bad && refused 1 "truncated: the list" bad &&
	sed 6d "$HEAPS/jemalloc" >bad && refused 1 "line 6: expected .t" bad &&
	sed 2d "$HEAPS/go-heap" >bad && refused 1 "truncated" bad &&
	sed s,/10000,, "$HEAPS/go-heap" >bad && refused 1 "lacks the sampling rate" --salvage bad &&
	sed s/growth/heap_v3/ "$HEAPS/growth" >bad && refused 1 "heap_v3. is none of heapprofile, " bad
'
check "the frames that a profile.proto asks to drop are dropped, and its build ids are kept" '
	folds_to "$(lines "main;fill 120" "main;pool::keep() 3")" --inlines "$SEEDS/pprof/dropped-frames" &&
	exports_id 0123abcd "$SEEDS/pprof/dropped-frames"
'
check "an imported build id is passed on, but does not lead to names at offsets that are no addresses" '
	mkdir -p copies && cp plain copies && ipp -q -mp -o own.gz ./plain && ipp-analyse --pprof -o own.pb.gz own.gz &&
	exports_id "$(build_id plain)" own.pb.gz &&
	address=$(nm plain | sed -n "s/^0*\([0-9a-f]*\) T main\$/\1/p") &&
	lines "a 1 1.0: PERF_RECORD_MMAP2 1/1: [0x1000(0x1000) @ 0 <$(build_id plain)>]: r-xp $PWD/plain" \
		"a 1 2.0: 1 cpu-clock: $address elsewhere ($PWD/plain)" >script && folds_to "elsewhere 1" --symbol-path copies script
'
finish
