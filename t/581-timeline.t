#!/bin/sh
# --timeline finds the phases of a run, and --trace json draws a sampled one.
# tags: parallel sanitized
. "$(dirname "$0")/dumps.sh"

for scene in steady cycle three threads; do
	python3 "$T/unit/analyse-times.py" scene $scene >next && mv next $scene || exit 1
done

# phases ARGUMENT...: the times, the cores and the first function of each stretch.
phases() {
	squeezed --timeline "$@" | awk '$1 ~ /^[0-9.]+s$/ { print $1, $2, $4, $NF }'
}

# slices FILE: the track, start, length and stack of each slice without children, and the counters, of a trace.
slices() {
	python3 -c '
import json, sys
stack, last, names = [], None, {}
for e in json.load(open(sys.argv[1]))["traceEvents"]:
    if e["ph"] == "M" and e["name"] == "process_name": names[e["pid"]] = e["args"]["name"].split(" (")[0]
    if e["ph"] == "C": print(names[e["pid"]], e["name"], round(e["ts"] / 1000), e["args"]["bytes"])
    if e["ph"] == "B": stack.append(e["name"]); last = e["ts"]
    if e["ph"] == "E" and last is not None: print(names[e["pid"]], round(last / 1000), round((e["ts"] - last) / 1000), ";".join(stack)); last = None
    if e["ph"] == "E": assert stack.pop() == e["name"]
assert not stack' "$1"
}

check 'phases that end in the same leaves are told apart, a short start-up too' '
	same "$(lines "0s 0.2s 1.0 setup" "0.2s 7s 1.0 loop" "7s 10s 1.0 output")" "$(phases three)" &&
	grep "^--from" squeezed.out && has_line "PERF_TICKS: 6.80s in all" --flat --from 0.2s --to 7s three
'
check 'noise and a quick cycle make no phases' '
	same "0s 10s 1.0 loop" "$(phases steady)" && same "0s 9.6s 4.0 main" "$(phases cycle)"
'
check_full 'nor do they with other seeds' '
	for seed in $(seq 2 60); do
		SEED=$seed python3 "$T/unit/analyse-times.py" scene steady >other && same "0s 10s 1.0 loop" "$(phases other)" || exit
	done
'
check 'more threads, and none, are phases' '
	same "$(lines "0s 3s 1.0 loop" "3s 6s 8.0 loop" "6s 7s 0.0 recorded" "7s 10s 1.0 loop")" "$(phases threads | sed "s/main$/loop/")" &&
	grep -E "^ +3s +6s .* 4.0MiB " squeezed.out && grep -E "^ +0s +3s .* 1.0MiB " squeezed.out
'
check 'it takes a limit, a range and filters, and refuses what it would ignore' '
	same "$(lines "0s 7s 1.0 loop" "7s 10s 1.0 output")" "$(phases --limit 2 three)" && grep "may be more than 2" squeezed.out &&
	same "$(lines "5s 7s 1.0 loop" "7s 10s 1.0 output")" "$(phases --from 5 three)" &&
	same "$(lines "0s 7s 0.0 recorded" "7s 10s 1.0 main")" "$(phases --focus output three)" &&
	refused 2 "does not apply" --timeline -b three three && refused 2 "does not apply" --timeline --by thread three &&
	refused 1 "MEM_MAX .* no times" --timeline -r MEM_MAX three
'
check 'a sampled trace has the dominant stack of each step, the resident size, and a note' '
	python3 "$T/unit/analyse-times.py" job job 66 && ipp-analyse --merge -o job.gz job &&
	for inputs in job/run.r17 job job.gz; do
		ipp-analyse --trace json $inputs >trace.json && grep -q "this one is sampled" trace.json && slices trace.json >all &&
		same "$(lines "0 1000 main;compute" "1000 1000 main;load_table" "resident 0 1048576" "resident 1000 4194304")" \
			"$(sed -n "s/^rank 17: app //p" all)" || exit
	done &&
	same 65 "$(grep -c "1000 1000 main;MPI_Barrier;poll" all)" &&
	same "$(lines "0s 1s 66.0 compute" "1s 2s 66.0 MPI_Barrier")" "$(phases job.gz)" &&
	refused 1 "record with ipp --trace" --trace otf2 -o x.otf2 job
'
check 'a real heap profile has a timeline without samples of time' '
	lines "#include <stdlib.h>" "#include <unistd.h>" "void *volatile p;" \
		"void load(void) { for (int i = 0; i < 20; i++) p = malloc(1 << 20), usleep(5000); }" \
		"void churn(void) { for (int i = 0; i < 20; i++) free(p = malloc(1 << 19)), usleep(5000); }" \
		"int main(void) { load(); churn(); return 0; }" >heap.c && gcc -o heap heap.c && ipp -q -mp -o out.gz ./heap &&
	squeezed --timeline out.gz >report && grep -Fx -- "--from --to MEM_TOTAL heap resident functions" report &&
	grep "% cum load" report && grep " 20\..MiB .*% cum churn" report
'
finish
