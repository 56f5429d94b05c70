#!/bin/sh
# The ipp command: its options and errors, the names of dumps, and what it says.
# tags: parallel
. "$(dirname "$0")/record.sh"

is_dump() {
	ipp-analyse "$1" >/dev/null 2>&1
}

program_of() {
	query "$1" "${2:-PERF_TICKS}" 'SELECT program FROM ipp_processes'
}

check '--help and --version print and exit 0' '
	ipp --version | grep "^ipp [0-9]" && ipp --help >help && grep -F -- --frequency help
'
check 'wrong usage is named, with status 2' '
	refused() { message=$1 && shift && exits 2 ipp "$@" 2>err && grep -F -- "$message" err; } &&
	refused "no program" && refused "no program" -pp -- && refused "unknown option -pmp" -pmp true &&
	refused "unknown option --freq" --freq 10 true && refused "option -ep is not in ipp" -ep true &&
	refused "-o needs a value" -o && refused "-o needs a value" -o "" true && refused "--mmap takes no" --mmap=1 true &&
	refused "--frequency 0" --frequency 0 true && refused "--frequency 1e3" --frequency 1e3 true &&
	refused "--sample-heap 5Q" --sample-heap 5Q true && refused "--sample-heap -1" --sample-heap -1 true &&
	refused "--sample-heap 9999" --sample-heap 99999999999999999999999 true &&
	refused "--dump-signal KILL" --dump-signal KILL true && refused "--dump-signal 27" --dump-signal 27 true &&
	refused "--dump-every 0" --dump-every 0 true && refused "-mo all" -mo all true &&
	refused "do not combine" -mo delta --sample-heap 1K true && refused "unknown option --run-id" --run-id 1 true
'
check 'sizes are read as people type them' '
	fresh && for size in 104857600 100M 100MB 100MiB 100m "100 mb" 102400K 0.09765625g; do
		ipp -q --sample-heap="$size" -o out.gz true &&
		same 104857600 "$(query out.gz MEM_TOTAL "SELECT DISTINCT interval FROM ipp_counters")" || exit
	done
'
check 'the program keeps its pid, status, arguments, input and output' '
	fresh && exits 9 ipp -q -o out.gz sh -c "exit 9" &&
	same "a b|-d||" "$(ipp -q -o out.gz -- printf "%s|" "a b" -d "")" && same in "$(echo in | ipp -q -o out.gz cat)" &&
	{ exec ipp -q -o out.gz sh -c "echo \$\$" >pid & wait $! && same $! "$(cat pid)"; }
'
check 'a program that is missing or cannot run gives 127 or 126, and no file' '
	fresh && exits 127 ipp -o out.gz no-such-program 2>../err && grep "no-such-program: command not found" ../err &&
	exits 127 ipp -o out.gz ./none && exits 126 ipp -o out.gz /etc/passwd && exits 126 ipp -o out.gz /tmp &&
	same "" "$(files)"
'
check 'an output that cannot be written stops the run before it starts' '
	fresh && mkdir folder && ln -s loop loop &&
	for output in /proc/missing/out.gz missing/ folder /proc/out.gz loop; do
		exits 1 ipp -o $output touch ran 2>../err && grep -F "$output: cannot write" ../err || exit
	done && same "folder loop" "$(files)"
'
check 'static programs draw a warning, also as interpreters, and still run' '
	fresh && echo "int main(void) { return 3; }" >three.c && cc -static -o static three.c &&
	exits 3 ipp ./static 2>err && grep "warning: ./static is statically linked" err &&
	printf "#!./static\n" >script && chmod +x script && exits 3 ipp ./script 2>err && grep "statically linked" err
'
if : >owned && [ "$(id -u)" -eq 0 ] && chown 65534 owned 2>/dev/null; then
	check 'so do setuid programs' '
		fresh && echo "int main(void) { return 3; }" | cc -xc -o setuid - && chown 65534 setuid && chmod u+s setuid &&
		exits 3 ipp ./setuid 2>err && grep "is setuid" err
	'
else
	skip 'so do setuid programs' 'needs root'
fi
check 'without -o the dump is ipp.PROGRAM.pPID.gz, and the closing line says what to type' '
	fresh && ipp "$S/ending" return 2>../err && same ipp.ending.pPID.gz "$(files)" && gzip -t ./*.gz &&
	same "ipp: wrote $(echo *); next: ipp-analyse $(echo *) | less" "$(cat ../err)"
'
check '.gz or -z compresses, and nothing else does' '
	fresh && ipp -o a.gz true && ipp -z -o b true && ipp -o c true && gzip -t a.gz && gzip -t <b && grep "^P=(HEX" c
'
check 'odd names work, and are quoted in the next command' '
	fresh && name="-a b'"'"'c)%é.gz" && cp /bin/true "./x) y%" && ipp -o "$name" "./x) y%" 2>../err &&
	same "x) y%" "$(program_of "./$name")" && sh -c "$(sed "s/.*next: //; s/ | less//" ../err)" | grep "^Counter"
'
check '-q says nothing, and -d says more' '
	fresh && same "" "$(ipp -q -t none true 2>&1; ipp -q true 2>&1)" && ipp -d true 2>&1 | grep "true\[[0-9]*\]: profiling"
'
check 'the closing line does not go into a file that the program has put in place of stderr' '
	fresh && ipp -o out.gz sh -c "exec 2>log; :" 2>err && is_dump out.gz && same "" "$(cat log err)"
'
check 'the closing line comes after output that the program had buffered' '
	fresh && ipp -o out.gz "$S/heap" leaks >log 2>&1 && same "done ipp:" "$(cut -d" " -f1 log | xargs)"
'
check 'children get pid names, and only the launched process speaks' '
	fresh && ipp -o out.gz sh -c "\"$S/ending\" return; \"$S/ending\" return; :" 2>../err &&
	same "out.gz out.pPID.gz out.pPID.gz" "$(files)" && same sh "$(program_of out.gz)" &&
	same 1 "$(wc -l <../err)" && grep "wrote out.gz and 2 more" ../err
'
check 'the closing line leads to the work: to the child of a wrapper, or to all the children of a build' '
	advice() { fresh && ipp "$@" 2>../err && sed "s/.*next: ipp-analyse //; s/ | less//; s/\.p[0-9][0-9]*/.pPID/" ../err; } &&
	work="\"$S/ending\" computes" && same out.pPID.gz "$(advice -o out.gz sh -c "/bin/true; $work; :")" &&
	same ipp.ending.pPID.gz "$(advice sh -c "$work; /bin/true; :")" && same out.pPID "$(advice -o out sh -c "$work; :")" &&
	same out.pPID.gz "$(advice -o out.gz "$S/ending" execs)" &&
	same out.gz "$(advice -o out.gz /usr/bin/python3 -c "import os; os.system(\"/bin/true\"); sum(range(10 ** 7))")" &&
	advice -o "my out.gz" sh -c "$work; $work; $work; :" >"$SCRATCH/names" && eval "ipp-analyse --folded $(cat ../names)" >../stacks &&
	between 57 70 "$(awk "/;computes/ { ticks += \$NF } END { print ticks }" ../stacks)"
'
check '-t picks programs by part of the base name; the first gets the main name' '
	fresh && mkdir ../ndin && cp /bin/true ../ndin/other && TMPDIR=$PWD ipp -t ndin -o out.gz \
		sh -c "../ndin/other; \"$S/ending\" computes; \"$S/ending\" return; :" 2>../err &&
	same "out.gz out.pPID.gz" "$(files)" && between 15 30 "$(sum out.gz PERF_TICKS)" && grep "wrote out.gz and 1 more" ../err
'
check 'of many programs that match at once, exactly one gets the main name' '
	fresh && ipp -q -t ending -o out.gz sh -c "for i in 1 2 3 4 5 6 7 8; do \"$S/ending\" return & done; wait" &&
	same 8 "$(find . -type f | wc -l)" && is_dump out.gz
'
check '-t that matches nothing draws a warning at the end, also after an exec' '
	fresh && TMPDIR=$PWD ipp -t none -o out.gz env true 2>../err && same "" "$(files)" &&
	same "ipp: warning: -t none matched no program, so nothing was profiled" "$(cat ../err)"
'
check 'a second run replaces the first, and a symbolic link stays one' '
	fresh && mkdir far && ln -s far/real.gz out.gz && ipp -o out.gz true && chmod 600 far/real.gz &&
	ipp -o out.gz "$S/ending" return && test -L out.gz && same ending "$(program_of far/real.gz)" &&
	same "far far/real.gz out.gz 600" "$(files) $(stat -c %a far/real.gz)"
'
check 'a named pipe, a descriptor and /dev/null are written in place' '
	fresh && mkfifo pipe && { cat pipe >copy & ipp -o pipe true && wait $!; } && test -p pipe && is_dump copy &&
	{ echo before && ipp -o /dev/stdout true; } >both && same before "$(head -n 1 both)" && sed 1d both >copy && is_dump copy &&
	ipp -o /dev/null sh -c "/bin/true; :" && same "both copy pipe" "$(files)"
'
check '-o takes a command, which runs unprofiled in the starting folder' '
	fresh && mkdir sub && ipp -mp -o "|gzip -c >piped.gz" sh -c "cd sub" && same "piped.gz sub" "$(files)" && is_dump piped.gz &&
	ipp -o "|exit 3" true 2>../err && grep "cannot write the profile: The command failed" ../err
'
check 'LD_PRELOAD and IPP_OPTIONS work without the launcher, for children too' '
	fresh && preload() { options=$1 && shift && env LD_PRELOAD="$BUILD/lib/libipp.so" IPP_OPTIONS="$options" "$@"; } &&
	preload "-mp -o \"my out.gz\"$(printf "\r")" bash -c "\"$S/ending\" return; :" && is_dump "my out.gz" &&
	same 1000 "$(sum "$(find . -name "*.p*.gz" ! -name "*.s0*")" MEM_TOTAL before_end)" && rm ./*.gz &&
	preload --nonsense /bin/true 2>../err && grep "IPP_OPTIONS: unknown option --nonsense" ../err &&
	LD_PRELOAD=$BUILD/lib/libipp.so "$S/new" && same "" "$(files)"
'
check 'under the name igprof it has igprof'"'"'s defaults' '
	ln -s "$BUILD/bin/ipp" igprof && fresh && same "" "$(must ../igprof -t bin/ -T /none /bin/true 2>&1)" &&
	files | grep -Ex "igprof\.true\.[0-9]+\.[0-9]{10}\.[0-9]{6}\.gz" && rm ./*.gz &&
	../igprof -z true && files | grep -Ex "igprof\.[0-9]+\.gz" && gzip -t ./*.gz && rm ./*.gz &&
	../igprof -o plain.gz true && grep "^P=" plain.gz && rm plain.gz &&
	../igprof -t sh -D flag -o out sh -c "touch flag; until [ -e out ]; do sleep 0.05; done" && same out "$(files)"
'
check 'a run inside a run has its own options and names' '
	fresh && ipp -q -t sh -o outer.gz sh -c "ipp -q -mp -o inner.gz \"$S/ending\" return; :" &&
	same "inner.gz outer.gz" "$(files)" && same 1000 "$(sum inner.gz MEM_TOTAL before_end)"
'
check 'a program with a sanitizer linked into it runs as it does alone, and is sampled' '
	fresh && echo "int main(void) { for (volatile int i = 0; i < 50000000; i++) {} return 5; }" >subject.c &&
	for compiler in "gcc -static-libtsan -fsanitize=thread" "clang -fsanitize=address"; do
		$compiler -no-pie -o subject subject.c && exits 5 timeout -s KILL 60 setarch -R ipp -o out.gz ./subject &&
		between 1 10000 "$(sum out.gz PERF_TICKS ";main")" || exit
	done
'
finish
