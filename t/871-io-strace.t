#!/bin/sh
# For each file, --io has the bytes and the requests that strace sees.
# tags: parallel
. "$(dirname "$0")/record.sh"

as_strace() {
	python3 "$T/against-strace.py" "$@" >stdout 2>stderr
	strace_status=$?
	tail -n 20 stderr
	return "$strace_status"
}

if ! strace -o /dev/null true 2>/dev/null; then
	skip 'against strace' 'strace cannot trace here'
	finish
	exit
fi

check 'random mixtures of calls on streams' '
	cc -O1 -D_GNU_SOURCE -pthread -I"$TOP" -o scenes "$T/subjects/io.c" -lrt && fresh && as_strace ../scenes mixture 1
'
check_full 'more of them, and every kind of call' '
	for scene in posix streams threads forks "mixture 2" "mixture 3" "mixture 4" "mixture 5"; do
		fresh && as_strace ../scenes $scene || exit
	done
'
check 'Fortran' 'fresh && gfortran -o ../units "$T/subjects/io-units.f90" && as_strace ../units'
check 'C++ streams, with cout on stdio and on its own' '
	fresh && c++ -o ../streams "$T/subjects/io-streams.cc" && as_strace ../streams && as_strace ../streams unsynchronised
'
check_full "Python, whose frames the stacks have" '
	fresh && cat >script.py <<-EOF &&
		import gzip, json, pickle, shutil
		def save():
		    with open("a.json", "w") as file:
		        json.dump(list(range(50000)), file)
		save()
		with gzip.open("a.gz", "wb") as file:
		    pickle.dump(json.load(open("a.json")), file)
		shutil.copy("a.gz", "b.gz")
		print(len(pickle.load(gzip.open("b.gz"))))
	EOF
	as_strace /usr/bin/python3 script.py && ipp -q --io -o out.gz /usr/bin/python3 script.py &&
	same "$(wc -c <a.json)" "$(sum out.gz IO_WRITTEN ";save[^a-z]")"
'
check_full 'tar and gzip' '
	fresh && as_strace tar -C "$TOP" -czf lib.tgz lib && as_strace tar -xzf lib.tgz && as_strace gzip -d lib.tgz
'
check_full 'the compiler, the assembler and the linker' 'fresh && as_strace c++ -O1 -g -o streams "$T/subjects/io-streams.cc"'
check_full 'sqlite3' '
	fresh && as_strace sqlite3 data.db "CREATE TABLE t AS SELECT value, randomblob(99) b FROM generate_series(1, 50000);
		CREATE INDEX i ON t(b); DELETE FROM t WHERE value % 3 = 0; VACUUM; SELECT value FROM t"
'
check_full 'LAMMPS, with dumps and restart files' '
	fresh && { sed "/^variable/,\$d" "$T/bench/melt.lmp" && printf "%s\n" "dump text all atom 5 melt.txt" "dump raw all atom 5 melt.bin" \
		"restart 100 melt.restart" "run 500" "write_data melt.data" "clear" "read_restart melt.restart.500"; } >melt.lmp &&
	as_strace lmp -in melt.lmp
'
finish
