#!/bin/sh
# Names of real programs: right, or else absent.
# tags: background sanitized
. "$(dirname "$0")/dumps.sh"

# build NAME COMPILER FLAG...: builds the subject and profiles it into NAME.gz.
build() {
	build_name=$1 build_compiler=$2
	shift 2
	"$build_compiler" -O2 -o "$build_name" "$T/subjects/names-app.c" "$SCRATCH/libnames.so" -ldl "$@" &&
		ipp -q -mp -o "$build_name.gz" "./$build_name"
}

# stack SIZE ARGUMENT...: the stack that allocated SIZE bytes, from main on if that has a name.
stack() {
	stack_size=$1
	shift
	ipp-analyse --folded "$@" | sed -n "s/.*;main;/main;/; s/ $stack_size\$//p"
}

# address FILE SYMBOL: where it starts, in decimal.
address() {
	printf %d "0x$(nm "$1" | sed -n "s/ . $2\$//p")"
}

# identity FILE: the fact that describes it.
identity() {
	echo "!object=vaddr=0,build-id=$(readelf -n "$1" | sed -n 's/.*Build ID: //p') $SCRATCH/$1"
}

all_named() {
	same "main;file_static" "$(stack 1001 "$@")" && same "main;has_cold_part;rare" "$(stack 1004 "$@")" &&
		same "main;ends_in_call;leave" "$(stack 1005 "$@")" && same "main;holds_inlines" "$(stack 2005 "$@")" &&
		same "main;library_entry;chosen_variant;library_static" "$(stack 2001 "$@")"
}

# one_warning PATTERN DUMP: one warning says why the program's file is not used, and its own frames have only the names
# that the dump stores.
one_warning() {
	same "main;file_static" "$(stack 1001 "$2")" && cp "$2" nameless.gz && forget_names nameless.gz &&
		ipp-analyse --folded nameless.gz >out 2>err && same 1 "$(wc -l <err)" && grep "$1" err &&
		grep ";@{[a-z-]*+0x[0-9a-f]*} 1001" out && grep ";library_static 2001" out
}

line_of() {
	echo "$1|names-app.c|$(grep -n "line of $1" "$T/subjects/names-app.c" | cut -d: -f1)"
}

# lines_are_right DUMP: the inlined allocation has the file and line of each function around it.
lines_are_right() {
	ipp-analyse --db lines.db "$1" && selects "$(line_of inner_inline && line_of outer_inline && line_of holds_inlines)" lines.db "
		WITH RECURSIVE chain(id) AS (
			SELECT frame_id FROM ipp_nodes n JOIN ipp_values ON node_id = n.id WHERE counter_id = 1 AND value = 1002
			UNION ALL SELECT inline_parent_id FROM ipp_frames JOIN chain USING (id))
		SELECT name, substr(path, -11), line FROM chain CROSS JOIN ipp_frames USING (id)
		JOIN ipp_functions f ON f.id = function_id JOIN ipp_sources s ON s.id = source_id"
}

library() {
	gcc -O2 -g -shared -fPIC "$T/subjects/names-library.c" -o "$@"
}

check 'static functions, libraries, IFUNC targets, cold parts and calls that never return are named' '
	library libnames.so && build pie gcc -g -pie -fPIE && nm pie | grep has_cold_part.cold && all_named pie.gz 2>err && [ ! -s err ]
'
check 'so they are without PIE, with link-time optimisation, and from clang' '
	build fixed gcc -no-pie && all_named fixed.gz && build lto gcc -g -flto && all_named lto.gz &&
	build other clang -g && all_named other.gz
'
check 'plugins that were unloaded keep their own names' '
	library one.so -DHIDDEN=in_one -DSIZE=3001 && library two.so -DHIDDEN=in_two -DSIZE=3002 &&
	ipp -q -mp -o plugins.gz ./pie ./one.so ./two.so &&
	same "main;library_entry;chosen_variant;in_one" "$(stack 3001 plugins.gz)" &&
	same "main;library_entry;chosen_variant;in_two" "$(stack 3002 plugins.gz)"
'
check '--inlines shows inlined functions as frames' '
	for program in pie lto other; do
		same "main;holds_inlines;outer_inline;inner_inline" "$(stack 1002 --inlines $program.gz)" || exit
	done
'
check 'the database has the file and line of every function at an address' '
	build dwarf4 gcc -gdwarf-4 -gz && build dwo gcc -g -gsplit-dwarf &&
	for program in pie dwarf4 dwo lto other; do lines_are_right $program.gz || exit; done
'
check 'in stripped code, the addresses of one function are one row, named by its offset' '
	build bare gcc -s && start=$(printf %x "$(address pie holds_inlines)") &&
	stack 2005 bare.gz | grep ";@{bare+0x$start}\$"
'
check 'a rebuilt binary gives one warning and no wrong name' '
	build changed gcc && gcc -O0 -o changed "$T/subjects/names-app.c" ./libnames.so -ldl &&
	one_warning "changed has changed since the run" changed.gz
'
check 'a missing binary does too, until --symbol-path finds it' '
	build moved gcc && mkdir away && mv moved away && one_warning "moved is missing" moved.gz &&
	all_named --symbol-path nowhere --symbol-path away moved.gz && mkfifo moved && one_warning "not an ELF file" moved.gz
'
check 'a section of a type that libbfd does not know costs no name' '
	build future gcc && stub=$(objdump -d future | sed -n "s/^0*\([0-9a-f]*\) <malloc@plt>:/\1/p") &&
	headers=$(readelf -h future | sed -n "s/.*Start of section headers: *\([0-9]*\).*/\1/p") &&
	index=$(readelf -SW future | sed -n "s/.*\[ *\([0-9]*\)\] \.interp .*/\1/p") &&
	printf "\177" | dd of=future bs=1 seek=$((headers + 64 * index + 4)) conv=notrunc && all_named future.gz &&
	dump "$(identity future)" "$CPU" "?@$SCRATCH/future+$((0x$stub + 1)) 1" | folds_to "malloc@plt 1"
'
check 'without a build id or a checksum, size and time decide' '
	build plain gcc -Wl,--build-id=none && zcat plain.gz | sed "s/,checksum=[0-9a-f]*//" | gzip >old.gz && mv old.gz plain.gz &&
	all_named plain.gz && touch -d yesterday plain && one_warning "has changed" plain.gz
'
check 'a debug file is found by its link, and only if its checksum fits' '
	gcc -O2 -g -Wl,--build-id=none -o linked "$T/subjects/names-app.c" "$PWD/libnames.so" -ldl && mkdir .debug &&
	objcopy --only-keep-debug linked .debug/linked.dbg && objcopy -S --add-gnu-debuglink=.debug/linked.dbg linked &&
	ipp -q -mp -o linked.gz ./linked && all_named linked.gz && lines_are_right linked.gz &&
	echo >>.debug/linked.dbg && stack 1001 linked.gz | grep "@{linked+0x[0-9a-f]*}\$"
'
check 'a debug file is found by build id, even when the binary is gone' '
	build split gcc -g -no-pie && forget_names split.gz && id=$(readelf -n split | sed -n "s/.*Build ID: //p") &&
	file=debug/.build-id/$(echo "$id" | sed "s,..,&/,").debug && mkdir -p "$(dirname "$file")" &&
	objcopy --only-keep-debug split "$file" && strip split && all_named --symbol-path debug split.gz &&
	ipp-analyse --merge -o early.gz split.gz && rm split && all_named --symbol-path debug split.gz &&
	all_named --symbol-path debug early.gz && ipp-analyse --symbol-path away early.gz 2>err >out &&
	same 1 "$(wc -l <err)" && grep "/split without a name" err &&
	objcopy --only-keep-debug fixed "$file" && stack 1001 --symbol-path debug split.gz | grep "@{split+0x[0-9a-f]*}\$"
'
check 'a merged dump needs no binaries' '
	build gone gcc -g && ipp-analyse --merge --output all.gz gone.gz && ipp-analyse --inlines gone.gz >before &&
	ipp-analyse --merge gone.gz gone.gz >twice && ipp-analyse --merge gone.gz all.gz | cmp - twice &&
	rm gone && ipp-analyse --inlines all.gz 2>&1 | cmp - before && all_named all.gz && lines_are_right all.gz
'
check "an address past a function's end is not that function" '
	start=$(address pie ends_in_call) && size=$((0x$(nm -S pie | sed -n "s/.* \(.*\) t ends_in_call\$/\1/p"))) &&
	dump "$CPU" "$(identity pie)" "?@$PWD/pie+$((start + size - 1)) 1" "?@$PWD/pie+$((start + size)) 2" "?@$PWD/pie+999999 4" >edge &&
	ipp-analyse --folded edge >out && grep -x "ends_in_call 1" out && grep -x "@{pie+0xf423f} 4" out
'
check 'PLT stubs are named, that of an IFUNC too' '
	stub() { objdump -d libnames.so | sed -n "s/^0*\(.*\) <$1@plt>:/0x\1/p"; } &&
	dump "$CPU" "$(identity libnames.so)" "?@$PWD/libnames.so+$(($(stub malloc) + 6)) 1" \
		"?@$PWD/libnames.so+$(($(stub ".ABS.*"))) 2" >stubs && folds_to "$(lines "dispatched@plt 2" "malloc@plt 1")" stubs
'
check 'time in the vDSO is shown there, without a warning' '
	gcc -O2 -o clock "$T/subjects/names-clock.c" && ipp -q -pp -o clock.gz ./clock &&
	ipp-analyse --folded -ml clock.gz 2>err | grep "libc.so.6;\[vdso\] " && exits 1 grep vdso err
'

# igprof's dump of `fixed`, a program at 0x400000: main calls ends_in_call, whose call returns past its end.
igprof_dump() {
	igprof_end=$(($(address fixed ends_in_call) + 0x$(nm -S fixed | sed -n 's/.* \(.*\) t ends_in_call$/\1/p') - 0x400000))
	lines 'P=(ID=1 N=(app) T=0.005000)' "C1 FN0=(F0=($1)+$(($(address fixed main) + 9 - 0x400000)) N=($2))+$3" \
		"C2 FN1=(F0+$igprof_end N=(@?0x1))+0" \
		"C3 FN2=(F0+$(($(address fixed leave) - 0x400000)) N=(@?0x2))+0 V0=(PERF_TICKS):(1,1,1)"
}

check "igprof's dumps use the files on disk only with -g, and look up return addresses one byte back" '
	igprof_dump ./fixed main 9 >old && ipp-analyse --folded old | grep -x "main;@{fixed+0x[0-9a-f]*};@{fixed+0x[0-9a-f]*} 1" &&
	folds_to "main;ends_in_call;leave 1" -g old && igprof_dump fixed main 9 >bare.pp &&
	(mkdir elsewhere && cd elsewhere && PATH=$PATH:$SCRATCH && folds_to "main;ends_in_call;leave 1" --igprof -g ../bare.pp)
'
check 'with -g, stripped code is grouped by its unwind tables' '
	strip -o lean fixed && igprof_dump ./lean @?0x3 0 >old &&
	ipp-analyse --folded -g old | grep "^@{lean+0x$(printf %x $(($(address fixed main) - 0x400000)))};"
'
check '-g does not trust a file that contradicts the dump, or is newer' '
	igprof_dump ./fixed main 8 >old && ipp-analyse --folded -g old 2>err | grep "^main;@{fixed" && grep "has changed" err &&
	igprof_dump ./fixed @?0x3 0 >old && folds_to "main;ends_in_call;leave 1" -g old && touch -d yesterday old &&
	ipp-analyse --folded -g old 2>err | grep "^@{fixed" && grep "has changed" err
'
check 'generated code is named from its map, for each process, unless the map is ambiguous' '
	for pid in 1 2; do dump "!process=pid=$pid,start-ns=1" "$CPU" "main;?@+4100 1" "main;?@+8200 2" "main;?@+4112 4" >jit$pid; done &&
	lines "1000 10 LazyCompile:*f a.js:1" "2000 10 g" "2004 10 h" >away/perf-1.map && lines "0x1000 0x20 k" >away/perf-2.map &&
	folds_to "$(lines "main;@?0x1010{<dynamically-generated>} 4" "main;@?0x2008{<dynamically-generated>} 4" \
		"main;LazyCompile:*f a.js:1 1" "main;k 5")" --symbol-path away jit1 jit2
'
check 'a map in /tmp is used only if it can be from the run' '
	map=/tmp/perf-$$.map && trap "rm -f $map" EXIT && lines "1000 10 compiled" >"$map" &&
	jit() { dump "!process=pid=$$,host=$1,start-ns=$(date -d "$2" +%s)000000000,duration-ns=1" "$CPU" "?@+4100 1" >jit; } &&
	unnamed() { folds_to "@?0x1004{<dynamically-generated>} 1" jit 2>err && grep "$1" err; } &&
	jit "$(uname -n)" "@$(stat -c %Y "$map")" && folds_to "compiled 1" jit && jit elsewhere now && unnamed "another host" &&
	jit "$(uname -n)" tomorrow && unnamed "older than the run" && jit "$(uname -n)" yesterday && unnamed "newer than the run"
'
check "a Fortran module's procedure is readable" '
	gfortran -o simulate "$T/subjects/names-module.f90" && ipp -q -mp -o simulate.gz ./simulate &&
	same "main;MAIN__;mesh_tools::refine_grid" "$(stack 4000 simulate.gz)"
'
check "so are C++ names of any usual length, and Rust's" '
	word=$(head -c 3000 /dev/zero | tr "\0" x) &&
	dump "$CPU" "_Z1fSs 1" "_ZN3000${word}3runEv 2" "_ZN4mesh6refine17h0123456789abcdeeE 3" >mangled &&
	folds_to "$(lines "f(std::string) 1" "mesh::refine 3" "$word::run() 2")" mangled
'
V0=_RNvNtCs1234_5crate4mesh4grow
if [ "$(c++filt "$V0")" = "$V0" ]; then
	skip "and those in Rust's v0 mangling" 'this release of binutils does not know it'
else
	check "and those in Rust's v0 mangling" 'dump "$CPU" "$V0 4" | folds_to "crate::mesh::grow 4"'
fi
check_full 'a real Rust program has readable names' '
	rustc -o crate "$T/subjects/names-crate.rs" && ipp -q -mp -o crate.gz ./crate &&
	stack 4321 crate.gz | grep "names_crate::main;names_crate::mesh::refine"
'
check '-g refuses a newer file even if the stored names still fit, and says when it cannot check' '
	igprof_dump ./fixed main 9 >old && touch -d yesterday old && ipp-analyse --folded -g old 2>err | grep "^main;@{fixed" &&
	grep "has changed" err && folds_to "main;ends_in_call;leave 1" -g --symbol-path . old 2>err && grep "newer than the dump" err &&
	gzip <old | ipp-analyse --folded -g 2>&1 | grep "from a pipe has no date"
'
check 'copies of a binary in several folders are one, and any copy names them all' '
	for job in 1 2 3; do mkdir job$job && cp pie job$job && ipp -q -mp -o job$job.gz job$job/pie || exit; done &&
	rm job1/pie job3/pie && same "main;file_static" "$(stack 3003 job[123].gz 2>err)" && [ ! -s err ] &&
	ipp-analyse --merge -o jobs.gz job[123].gz && same "main;file_static" "$(stack 3003 jobs.gz)"
'
check 'inlined functions without a linkage name keep their scopes, and join their own copy' '
	g++ -O2 -g -o scopes "$T/subjects/names-scopes.cc" && ipp -q -mp -o scopes.gz ./scopes &&
	same "main;tracks();(anonymous namespace)::Muon::fit" "$(stack 1000 --inlines scopes.gz)" &&
	same "main;calorimeter();(anonymous namespace)::Jet::fit" "$(stack 20 --inlines scopes.gz)" &&
	stack 300 --inlines scopes.gz | grep -x "main;tracks();tracks()::{unnamed:[0-9]*}::operator()" &&
	same "main;helper(unsigned long)" "$(stack 650000 --inlines scopes.gz)" &&
	lines "#include <cstdlib>" "void *volatile kept;" "namespace { union Cell { void fill() { kept = malloc(77); } }; }" \
		"int main() { Cell().fill(); }" | g++ -xc++ -O2 -g -o cell - && ipp -q -mp -o cell.gz ./cell &&
	same "main;(anonymous namespace)::Cell::fill" "$(stack 77 --inlines cell.gz)"
'
# contained MODULE COUNT: a Fortran module whose contained procedure, step, allocates COUNT reals.
contained() {
	lines "module $1" "real, pointer :: p(:)" contains "subroutine run()" "call step()" contains "subroutine step()" \
		"allocate(p($2))" "end subroutine" "end subroutine" "end module" >"$1.f90"
}
check 'local functions of one name in two files are two functions' '
	contained muon 2000 && contained jet 6 && lines "use muon, a => run, q => p" "use jet" "call a()" "call run()" end >both.f90 &&
	gfortran -o both muon.f90 jet.f90 both.f90 && ipp -q -mp -o both.gz ./both &&
	same "main;MAIN__;muon::run;step [muon.f90]" "$(stack 8000 both.gz)" && same "main;MAIN__;jet::run;step [jet.f90]" "$(stack 24 both.gz)" &&
	lines "use jet" "call run()" end >one.f90 && gfortran -o one jet.f90 one.f90 && ipp -q -mp -o one.gz ./one &&
	same "main;MAIN__;jet::run;step" "$(stack 24 one.gz)"
'
check 'the clone of a global function is not taken for a namesake' '
	lines "#include <stdlib.h>" "void *volatile p; __attribute__((cold, noinline)) void rare(void) { p = 0; }" \
		"__attribute__((noinline)) void step(int n) { if (n == 1) { rare(); p = malloc(77); } p = malloc(5); }" \
		"int main(int n) { step(n); }" >split.c && gcc -O2 -o split split.c && nm split | grep " t step.cold" &&
	ipp -q -mp -o split.gz ./split && same "main;step" "$(stack 82 split.gz)"
'
check 'a name that the linker folded with another is said to be a guess' '
	lines "#include <stdlib.h>" "void *volatile p;" "void muon(int n) { p = malloc(n); }" "void jet(int n) { p = malloc(n); }" \
		"int main(int n) { muon(77); if (n > 5) jet(n); }" >icf.c && gcc -ffunction-sections -fuse-ld=gold -Wl,--icf=all -o icf icf.c &&
	ipp -q -mp -o icf.gz ./icf && ipp-analyse icf.gz | grep "^Note: jet has the same code as muon"
'
check 'unnamed code of two builds is neither added nor subtracted, and the cure is told' '
	dump "$CPU" "!object=build-id=aa /opt/none/app" "?@/opt/none/app+16 5" >before && dump "$CPU" "!object=build-id=bb /opt/none/app" "?@/opt/none/app+16 7" >after &&
	ipp-analyse --folded before after >out && same "5 7" "$(cut -d " " -f 2 out | sort -n | xargs)" &&
	ipp-analyse --folded -b before after >out 2>err && same "-5 7" "$(cut -d " " -f 2 out | sort -n | xargs)" && grep "merge the baseline before" err
'
check 'stripped code, missing lines and a mistyped folder each get a note' '
	ipp-analyse --symbol-path nowhere bare.gz >out && grep "^Note: .*% of MEM_TOTAL is in code of .*/bare without a name" out &&
	grep "^Note: --symbol-path nowhere is not a folder" out && ipp-analyse --inlines fixed.gz | grep "^Note: .*/fixed without source lines"
'
finish
