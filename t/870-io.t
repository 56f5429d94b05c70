#!/bin/sh
# ipp --io records reading and writing, by stack and by file.
# tags: parallel
. "$(dirname "$0")/record.sh"

# scene NAME [ARGUMENT]: records it in a fresh folder, with $MODES too.
scene() {
	# shellcheck disable=SC2086 # a list of words
	fresh && ipp -q --io ${MODES:-} -o out.gz "$SCRATCH/${PROGRAM:-scenes}" "$@" >stdout 2>stderr
}

# sums COUNTER PATTERN...
sums() {
	counter=$1 && shift
	for pattern; do sum out.gz "$counter" "$pattern"; done | xargs
}

# by_path COUNTER: each file and its amount, with this folder left out.
by_path() {
	ipp-analyse --csv --flat --by path -r "$1" out*.gz 2>"$SCRATCH/notes" |
		tr -d '"' | awk -F, -v here="$(pwd -P)/" 'NR > 1 { print (index($1, here) ? substr($1, length(here) + 1) : $1), $2 }' | sort | xargs
}

# sizes COUNTER: the bars, as MIN:COUNT:BYTES.
sizes() {
	gzip -dc out.gz | sed -n "s/.*ipp:sizes=counter=$1,min=\([0-9]*\),max=[0-9]*,count=\([0-9]*\),bytes=\([0-9]*\).*/\1:\2:\3/p" | xargs
}

warnings() {
	gzip -dc out*.gz | sed -n 's/.*ipp:warning=//p'
}

posix_is_right() {
	same "[pipe] 5 copy 30 data 500" "$(by_path IO_WRITTEN)" && same "data 535" "$(by_path IO_READ)" &&
		same "copy 1 data 1" "$(by_path IO_OPENS)" && same "data 3" "$(by_path IO_SYNCS)" &&
		same "4:1:5 8:1:10 16:1:20 64:5:500" "$(sizes IO_READ)" && same 23 "$(row out.gz IO_TIME posix | cut -d " " -f 1)" &&
		same "" "$(warnings)"
}

streams_are_right() {
	same "20 15000 10001 6" "$(sums IO_WRITTEN ";header;" ";lines;" ";characters;" "streams;[_a-z]*dprintf")" &&
		same "10 10000 10001" "$(sums IO_READ ";read_header;" ";scan;" ";read_characters;")" &&
		by_path IO_WRITTEN | grep -E "^direct 6 flushed 5000 stderr [0-9]+ stdout 10 text 20011 wide 5$" && same "" "$(warnings)"
}

check 'the subject builds, also with the fortified and the 64-bit names' '
	cc -O1 -g -D_GNU_SOURCE -fno-builtin -pthread -I"$TOP" -o scenes "$T/subjects/io.c" -lrt &&
	cc -O1 -g -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -pthread -I"$TOP" -o fortified "$T/subjects/io.c" -lrt
'
check 'calls, bytes, sizes, opens and syncs of the POSIX calls are exact' '
	scene posix && posix_is_right && same "100 100 10" "$(sums IO_WRITTEN ";posix;writev$" ";make;write$" ";sendfile$")" &&
	PROGRAM=fortified scene posix && posix_is_right && same 100 "$(sums IO_READ ";__pread64_chk$")"
'
check 'a file has its absolute path through links, chdir, dup, reused numbers and vfork; the rest have brackets' '
	scene names && ipp-analyse --folded --by path -r IO_WRITTEN out.gz >folded && same 2 "$(grep -ac "/in/odd (.*name.* 50*$" folded)" &&
	for wanted in "/first 1112" "/in/first 7" "/in/\[unnamed\] 66" "/in/gone 8" "\[memory file\] 9" "\[socket\] 11" "\[pipe\] 6"; do
		same "${wanted##* }" "$(grep -a "^path \($(pwd -P)\)*${wanted% *};" folded | awk "{ n += \$NF } END { print n }")" || exit
	done
'
check 'in stdio a call has the bytes that it has put into the buffer or taken out, whoever flushes' '
	scene streams && streams_are_right && PROGRAM=fortified scene streams && streams_are_right
'
check 'the requests are those that reach the kernel, and what is read ahead in vain goes to the close or the last call' '
	scene streams && sizes IO_WRITTEN | grep -E " 8:501:5010 .*4096:4:16384$" && same "502 15000" "$(row out.gz IO_WRITTEN lines)" &&
	same "3996 4196" "$(sums IO_READ ";fclose$" ";peek;")"
'
check 'threads that share a stream have their own bytes' '
	scene threads && same 800000 "$(sums IO_WRITTEN "shared_writer;lines;fprintf$")" && same "shared 800000" "$(by_path IO_WRITTEN)" &&
	same 800000 "$(sums IO_READ "shared_reader;fgets$")" && same "" "$(warnings)"
'
check 'no close is passed over when threads reuse numbers at once' '
	scene reuse && same 40000 "$(row out.gz IO_TIME close | cut -d " " -f 1)" && same "/dev/null 40000 /dev/zero 40000" "$(by_path IO_OPENS)"
'
check 'freopen belongs to its files, even when it flushes' '
	scene reopened && same "new 20 old 10" "$(by_path IO_WRITTEN)" && same "new old" "$(by_path IO_TIME | cut -d " " -f 1,3)" &&
	same 4 "$(by_path IO_TIME | wc -w)"
'
check 'reads that only meet the end of a file keep their count' '
	scene at_end && same "77 0" "$(row out.gz IO_READ at_end)" && ipp-analyse --flat -r IO_READ out.gz | grep " at_end$"
'
check 'beyond the bound files are added up by folder, but a folder of few keeps its names' '
	scene many && by_path IO_WRITTEN >paths && grep -F "results/last 7" paths && grep -F "scratch/[other files] 428" paths &&
	same 3507 "$(sum out.gz IO_WRITTEN)" && grep "added up by folder" "$SCRATCH/notes"
'
check_full 'and the folders are bounded too' '
	scene many 3000 && same 6507 "$(sum out.gz IO_WRITTEN)" && between 4096 4700 "$(gzip -dc out.gz | grep -c kind=path)"
'
check 'bytes lie in the bin of their call, and a long call is spread over those that it spans' '
	scene phases && for range in "--to 100ms" "--from 85%"; do
		ipp-analyse --folded -r IO_WRITTEN $range out.gz | awk "{ n += \$NF } END { print n }"
	done >bytes && same "1000 30" "$(xargs <bytes)" && between 390e6 500e6 "$(sums IO_TIME "wait_in_read;read$")" &&
	between 180e6 220e6 "$(ipp-analyse --folded -r IO_TIME --from 350ms --to 550ms out.gz | awk "{ print \$NF }")"
'
check 'a call in progress is in a snapshot with its time so far, and counts once' '
	scene dumped && set -- $(for dump in during.gz out.gz; do
		query $dump IO_TIME "SELECT sum(self_calls), sum(self_count) FROM mainrows JOIN symbols ON symbols.id = symbol_id WHERE name = \"read\""
	done) && same "1 1" "$1 $3" &&
	between 90e6 2e9 "$2" && between 100e6 2e9 $(($4 - $2))
'
check 'a call that a fatal signal ends is counted with its time, and one left by longjmp draws a warning' '
	fresh && exits 142 ipp -q --io -o out.gz "$SCRATCH/scenes" killed && set -- $(row out.gz IO_TIME read) && same 1 "$1" &&
	between 190e6 2e9 "$2" && scene abandoned && between 0 50e6 "$(sums IO_TIME ";read$")" && grep "left by longjmp" "$SCRATCH/notes"
'
check_full 'a program that hardly computes gets its checkpoints from the hooks' '
	fresh && { exec ipp -q --io -o out.gz "$SCRATCH/scenes" slow & } && wait_for test -e out.part.gz
	kill -s KILL $! && between 10 600 "$(sum out.part.gz IO_WRITTEN)"
'
check 'a reset and a pause leave out their bytes, even if those are flushed later' '
	scene controlled && same "text 30" "$(by_path IO_WRITTEN)" && same "" "$(warnings)"
'
check 'a buffer that a fork has copied counts twice, and one that is never flushed draws a warning' '
	scene forks && same "text 20" "$(by_path IO_WRITTEN)" && same 20 "$(wc -c <text)" && same "" "$(warnings)" &&
	scene unflushed && same 10 "$(sum out.gz IO_WRITTEN)" && grep "never reached their file" "$SCRATCH/notes"
'
check 'mapped files, aio and raw system calls draw warnings' '
	for MODES in "" --mmap; do
		scene unseen && same 1048576 "$(sum out.gz IO_WRITTEN)" && grep "mapped files.*/data" "$SCRATCH/notes" &&
		grep "aio" "$SCRATCH/notes" && grep "IO_WRITTEN lacks megabytes" "$SCRATCH/notes" || exit
	done
'
check "but the sampler's own reading of the kernel's symbols does not" 'MODES=-pp scene in_kernel && same "" "$(warnings | grep IO_)"'
check 'a call of liburing draws one, here of a stand-in' '
	echo "int io_uring_submit(void) { return 7; }" | cc -shared -fPIC -o ring.so -xc - &&
	echo "int io_uring_submit(void); int main(void) { return io_uring_submit() != 7; }" >ring.c && cc -o ring ring.c ./ring.so &&
	ipp --io -o out.gz ./ring 2>&1 | grep "writes through io_uring"
'
check 'with the other modes, -fd among them, each has its own figures and the library adds none' '
	MODES="-fd -pp -pr -mp --trace --dump-every 1h" && scene posix && posix_is_right && same "4 2" "$(sum out.gz FD_USED) $(sum out.gz FD_LIVE)" &&
	scene streams && streams_are_right && same 7 "$(sum out.gz FD_USED ";streams")"
'
check 'libipp.so, preloaded by hand, does the same' '
	fresh && must env LD_PRELOAD="$BUILD/lib/libipp.so" IPP_OPTIONS="-q --io -fd -o out.gz" "$SCRATCH/scenes" posix && posix_is_right
'
check "a library's own getline is left alone, and a wrapper of printf keeps its calls" '
	echo "double getline(double x) { return x * 2; } int other(void) { return 0; }" >own.c &&
	echo "int puts(const char *); int printf(const char *format, ...) { return puts(\"wrapped\"); }" >wrapper.c &&
	echo "double getline(double); int printf(const char *, ...); int main(void) { printf(\"%d\", 1); return getline(2) != 4; }" >main.c &&
	cc -w -shared -fPIC -o own.so own.c && cc -shared -fPIC -o wrapper.so wrapper.c && cc -w -o main main.c ./own.so &&
	same wrapped "$(LD_PRELOAD=$PWD/wrapper.so must ipp -q --io -o out.gz ./main)" && same 8 "$(sum out.gz IO_WRITTEN)" &&
	grep "getline from own.so" "$SCRATCH/notes"
'
finish
