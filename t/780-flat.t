#!/bin/sh
# The columns that --flat takes from other counters: calls, and ratios of hardware events.
# tags: background sanitized
. "$(dirname "$0")/calls.sh"

# event NAME FUNCTION SAMPLES PERIOD: lines as from perf script.
event() {
	for _ in $(seq "$3"); do
		printf 'app 1 1.0: %s %s:\n\t1000 %s+0x1 (/no/app)\n\t2000 main+0x1 (/no/app)\n\n' "$4" "$1" "$2"
	done
}

check 'instructions per cycle and miss rates are per function, where there are samples enough' '
	{ event cycles dense 20 1000 && event instructions dense 10 5000 && event cycles sparse 30 1000 &&
		event instructions sparse 3 1000 && event cycles rare 9 1000 && event instructions rare 1 1000 &&
		event cache-references sparse 10 200 && event cache-misses sparse 5 100 && event branch-misses dense 4 7; } >script &&
	ipp-analyse --merge -o out.gz script && ipp-analyse --flat out.gz &&
	same "2.50 0.10 - -" "$(for name in dense sparse rare main; do column IPC $name; done | xargs)" &&
	same "- 25.00%" "$(column cache-miss dense) $(column cache-miss sparse)" && same "" "$(column branch-miss dense)" &&
	same 0.92 "$(column IPC main --sort total)" && same 2.50 "$(column IPC dense -r INSTRUCTIONS)"
'
check '--sort calls puts the most called first' '
	build all -pg -finstrument-functions && ipp -finst -o out.gz all/calls tree &&
	same "leaf branch" "$(ipp-analyse --flat --sort calls out.gz | awk "on { print \$NF } \$1 == \"flat\" { on = 1 }" | head -n 2 | xargs)"
'
check 'filters narrow the counts of whole stacks, and withhold what they would falsify' '
	ipp -finst -o out.gz all/calls tree && same 3000 "$(column calls leaf --focus branch)" && same "" "$(column calls branch --hide leaf)" &&
	ipp -pp -pg -o out.gz all/calls timed && ipp-analyse --flat --focus timed out.gz | grep "would falsify" &&
	same "" "$(column calls slow --focus timed)"
'
check 'calls are told apart by thread' '
	ipp -finst -o out.gz all/calls threads &&
	same "16 100005" "$(column calls leaf --by thread,function | uniq -c | xargs)"
'
check 'a piece that the compiler has split off a function is no second call' '
	echo "__attribute__((noipa)) void piece(void) __asm__(\"whole.part.0\"); void piece(void) {}
		void whole(void) { piece(); } int main(void) { whole(); whole(); }" >split.c &&
	cc -pg -o split split.c && ipp -pg -o out.gz ./split && same "main;whole 2" "$(stacks CALLS whole)"
'
check 'nor is one that the function jumps to, but a caller that has the rest inlined does call it' '
	echo "volatile int n; __attribute__((noipa)) void piece(void) __asm__(\"whole.part.0\"); void piece(void) { n++; }
		__attribute__((noipa)) void whole(int k) { if (k) piece(); }
		int main(void) { for (n = 0; n < 4;) whole(1); whole(0); piece(); return 0; }" >jump.c &&
	cc -O2 -pg -o jump jump.c && ipp -pg -o out.gz ./jump && same "main;whole 6" "$(stacks CALLS whole)"
'
check 'nor is a thread that enters one of its OpenMP regions' '
	echo "void leaf(void) {} void sweep(void) { _Pragma(\"omp parallel for num_threads(3)\") for (int i = 0; i < 30; i++) leaf(); }
		int main(void) { for (int i = 0; i < 10; i++) sweep(); }" >regions.c &&
	cc -fopenmp -pg -o regions regions.c && OMP_WAIT_POLICY=passive ipp -pp -pg -o out.gz ./regions &&
	same "10 300" "$(column calls sweep) $(column calls leaf)"
'
check 'the calls of a function that glibc picks at run time meet its time, and no other is said to cost nothing' '
	echo "#include <string.h>
		static char text[1 << 20], copy[1 << 20];
		int main(void) { memset(text, 1, sizeof(text) - 1);
			for (int i = 0; i < 3000; i++) memcpy(copy, text, strlen(text)); }" >picked.c &&
	cc -fno-builtin -o picked picked.c && ipp -pp --frequency 1000 --count strlen --count memcpy -o out.gz ./picked &&
	ipp-analyse --flat out.gz >table && same "3000 -" "$(column calls memcpy) $(column total/call memcpy)" &&
	grep "no stack has that name" table &&
	if grep " __strlen_" table; then grep -E " 3.000 +[0-9.]+.s +[0-9.]+.s +__strlen_" table && exits 1 grep " strlen$" table; else
		same "3000 -" "$(column calls strlen) $(column total/call strlen)"; fi
'
finish
