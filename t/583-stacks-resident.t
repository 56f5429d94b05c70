#!/bin/sh
# --stacks says where the threads stood, and --summary what the resident size was made of.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"

STANDING='!counter=name=THREAD_STACKS,unit=count'
M=1048576

# process FIELDS [FACT...]: a heap profile.
process() {
	process_fields=$1
	shift
	dump "!process=run=1,program=app,start-ns=1,end=exit,$process_fields" "$HEAP" "main 1,8 1,8 1,8" "$@"
}

# resident DUMP...: those lines of the summary, without what is in parentheses.
resident() {
	squeezed --summary "$@" | sed -n '/^MEM_TOTAL/q; s/ (.*//; /^Resident/,$p'
}

check 'the rank outside the barrier comes first, also in a merged dump of summed ranks' '
	python3 "$T/unit/analyse-times.py" job job 70 && ipp-analyse --merge -o job.gz job && for input in job job.gz; do
		same "$(lines "## 1 thread: thread 1 of rank 17" "#0 load_table" "#1 main" "## 69 threads: thread 1 of ranks 0-16,18-69" \
			"#0 MPI_Barrier" "#1 main" "## 70 threads: thread 2 of ranks 0-69" "#0 progress")" \
			"$(squeezed --stacks $input | sed -n "s/ in .*//; /^#/p")" || exit
	done &&
	has_line "## 2 threads: thread 1 of ranks 3-4" --stacks --ranks 3-4 --thread 1 job.gz &&
	has_line "and 2 more; --limit shows them" --stacks --limit 1 job
'
check 'the threads of a real deadlock are shown with their lines' '
	lines "#include <pthread.h>" "#include <signal.h>" "#include <unistd.h>" "pthread_barrier_t all;" \
		"void *worker(void *p) { pthread_barrier_wait(&all); for (;;) pause(); }" \
		"int main(void) { pthread_t t; pthread_barrier_init(&all, 0, 2); pthread_create(&t, 0, worker, 0);" \
		"pthread_barrier_wait(&all); return raise(SIGTERM); }" >hang.c && gcc -g -pthread -o hang hang.c &&
	exits 143 ipp -q -o out.gz ./hang && ipp-analyse --stacks out.gz >report && grep -Fx "## 1 thread: thread 2 (hang)" report &&
	grep "main at .*hang.c:7$" report && grep -Fx "Ending: hang was ended by SIGTERM" report
'
check 'the stacks change no other report, and are sought in the latest dump that has them' '
	head="!process=run=1,host=h,pid=1,start-ns=1,duration-ns=1,end=snapshot,snapshot=1" && mkdir both &&
	dump "$head" "$CPU" "main;work 3" "main;idle" >without &&
	dump "$head" "$CPU" "$STANDING" "main;work 3" "main;idle" "!labels=thread=1" "main;wait;work 0 1" | sed "s/ V0:(0,0,0) / /" >both/run.s0001 &&
	for format in --summary "--text -p" --json "--igprof --json" --pprof; do
		ipp-analyse $format -o wanted without && ipp-analyse $format -o got both/run.s0001 && cmp wanted got || exit
	done &&
	folds_to "main;wait;work 1" -r thread_stacks both/run.s0001 && refused 1 "without: .*--dump-signal.*SIGTERM" --stacks without &&
	dump "!process=run=1,host=h,pid=1,start-ns=1,duration-ns=2,end=exit" "$CPU" "main;work 4" >both/run &&
	has_line "## 1 thread: thread 1" --stacks both && refused 2 "does not apply" --stacks --from 1 both
'
check 'the summary splits the peak, and the end if that differs' '
	peak="!resident=moment=peak,size=$((1500 * M)),peak=$((1501 * M)),files=$((20 * M)),ipp=$M,heap=$((1000 * M)),free=$((79 * M))" &&
	process "pid=1,max-rss=$((9999 * M))" "$peak" "$(echo "$peak" | sed s/=peak,/=last,/)" >flat &&
	same "$(lines "Resident 1'"'"'501MiB at its peak" "1'"'"'000MiB live heap" "79.0MiB allocator'"'"'s free memory" "20.0MiB files" \
		"1.0MiB ipp itself" "400MiB the rest")" "$(resident flat)" &&
	process pid=2 "!resident=moment=peak,size=$((100 * M)),peak=$((200 * M)),allocator=$((60 * M))" \
		"!resident=moment=last,size=$((10 * M)),allocator=$((6 * M))" >falls &&
	same "$(lines "Resident 200MiB at its peak" "The peak fell between two readings. These are the parts of the highest, 100MiB." \
		"highest last" "100MiB 10.0MiB in all" "60.0MiB 6.0MiB allocator'"'"'s heaps" "40.0MiB 4.0MiB the rest")" "$(resident falls)" &&
	ipp-analyse --merge -o merged falls flat && resident merged | grep "501MiB at its peak in app\[1\]; the peaks of 2 processes add up to 1.701MiB"
'
check 'an old dump gives its peak, and a damaged fact is refused' '
	process "pid=1,max-rss=$((5 * M))" >old && same "Resident 5.0MiB at its peak; its parts were not recorded" "$(resident old)" &&
	process pid=1 "!resident=moment=peak,size=big" >bad && refused 1 "bad: line .*not a valid size" bad &&
	process pid=1 "!resident-sizes=5:100 4:100" >bad && refused 1 "bad: line .*in the order of time" --merge bad
'
check 'a report on the heap says when most of the memory is elsewhere' '
	process pid=1 "!resident=moment=peak,size=$((500 * M)),files=$M,ipp=$M,heap=$((10 * M)),free=$((400 * M))" >kept &&
	ipp-analyse --leaks kept | grep "live heap was only 10.0MiB .* 500MiB; 400MiB was the allocator" &&
	ipp-analyse --flat flat >report && exits 1 grep Note report
'
finish
