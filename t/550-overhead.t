#!/bin/sh
# The samples in ipp's own hooks are in no row, path or total, and are stated apart.
# tags: sanitized
. "$(dirname "$0")/dumps.sh"

dump "$CPU" "main;churn 20" "main;churn;[ipp_overhead] 200" "main;compute 100" "[broken_stack];lost 40" \
	"[broken_stack];lost;[ipp_overhead] 40" | sed "s/\[ipp_/[ipp /; s/\[broken_/[broken /" >hooked
NOTE='PERF_TICKS leaves out the 1.20s that ipp itself took, 60.0% of the 2.00s recorded; -nf shows it as [ipp overhead].'

check 'the ranking and the hottest path are those of the program' '
	squeezed --summary hooked >out && cat out && ! grep overhead out && grep -Fx "PERF_TICKS 800ms in 160 samples" out &&
	same "500ms 62.50% 62.50% 500ms 62.50% compute" "$(grep -A 1 "^flat" out | tail -n 1)" &&
	same "500ms 62.50% compute" "$(tail -n 1 out)" && grep -Fx "100ms 12.50% 100.00% 100ms 12.50% churn" out
'
check 'every report that leaves it out says how much that is' '
	for format in --summary --flat --text --tree "--top 1" "--list churn" --json --flame --callgrind --sqlite; do
		ipp-analyse $format hooked >out && same 1 "$(grep -cF "$NOTE" out)" || exit
	done &&
	ipp-analyse --flat -b hooked hooked | grep -F "In the baseline: $NOTE"
'
check 'the shares in notes are of the total that the report states' '
	ipp-analyse --flat hooked | grep "^Note: 25.0% of PERF_TICKS has unknown callers" &&
	ipp-analyse --flat -nf hooked | grep "^Note: 20.0% of PERF_TICKS has unknown callers" &&
	ipp-analyse --flat --focus churn hooked >out && grep "12.5% of PERF_TICKS is left" out && grep "the 1.00s that ipp" out &&
	ipp-analyse --flat --focus churn -nf hooked | grep "55.0% of PERF_TICKS is left" &&
	ipp-analyse --flat --hide overhead hooked | grep "100.0% of PERF_TICKS is left"
'
check '-nf, --igprof, --folded and --merge keep it, without the note' '
	has_line "1.20s 60.00% 60.00% 1.20s 60.00% [ipp overhead]" --flat -nf hooked &&
	ipp-analyse --igprof hooked 2>err | grep -F "60.00       1.20  [ipp overhead]" &&
	ipp-analyse --folded hooked 2>>err | grep -Fx "main;churn;[ipp overhead] 200" &&
	ipp-analyse --merge -o merged hooked 2>>err && ! grep "leaves out" err squeezed.out &&
	ipp-analyse --flat merged | grep -F "$NOTE"
'
check 'the report of a database lacks it, and its call tree has it under the role profiler' '
	ipp-analyse --db hooked.db hooked && selects 160 hooked.db "SELECT total_count FROM summary" &&
	selects "|160 profiler|240" hooked.db "SELECT group_concat(part, char(32)) FROM (
		SELECT ifnull(role, char()) || char(124) || sum(value) part FROM ipp_values JOIN ipp_nodes n ON n.id = node_id
		JOIN ipp_frames f ON f.id = frame_id JOIN ipp_functions u ON u.id = function_id GROUP BY role ORDER BY role)"
'
check 'a real run with -pp -mp is not headed by the profiler' '
	lines "#include <stdlib.h>" "#include <time.h>" "void *volatile p;" \
		"int main(void) { while (clock() < 3e5) for (int i = 0; i < 9999; i++) free(p = malloc(8)); }" >churn.c &&
	gcc -O1 -o churn churn.c && ipp -q -pp -mp -o out.gz ./churn && ipp-analyse --summary out.gz >out && cat out &&
	grep "^Note: PERF_TICKS leaves out the .* that ipp itself took" out && same 1 "$(grep -c overhead out)"
'
finish
