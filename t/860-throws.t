#!/bin/sh
# ipp --throws records C++ exceptions.
# tags: background
. "$(dirname "$0")/record.sh"

all_counted() {
	same "600 200 30 10 7 847" "$(for stack in 'by_hand\(int\);throw\(std::runtime_error\)$' 'by_hand\(int\);throw\(int\)$' \
		'by_library.*;throw\(std::out_of_range\)$' 'again\(\);throw\(\(anonymous namespace\)::local_error\)$' \
		'from_pointer.*;throw\(holding<std::map<int, \(anonymous namespace\)::local_error\*, std::less<int>' .; do
		sum "$1" THROWS "$stack"
	done | xargs)"
}

check 'throws and rethrows are counted by stack and type, in all threads' '
	same 842 "$(ipp --throws -o out.gz "$S/throws")" && all_counted out.gz &&
	ipp-analyse --flat out.gz | grep -E "^ *600 .* throw\(std::runtime_error\)"
'
check 'an exception that nobody catches is in the dump, and ends the program as ever' '
	exits 134 ipp --throws -mp -o out.gz "$S/throws" uncaught 2>err && grep "what():  by hand" err &&
	same "601 1" "$(sum out.gz THROWS "by_hand.int.;throw.std::runtime_error") $(sum out.gz THROWS "std::terminate.*;throw")"
'
check 'a runtime that comes with a plugin is found, shared or linked into it' '
	for runtime in "" -static-libstdc++; do
		c++ -O2 -fPIC -shared $runtime -o plugin.so "$T/subjects/throws.cc" &&
		for mode in --throws -pp; do
			same 842 "$(ipp $mode -o out$mode.gz /usr/bin/python3 -c "import ctypes; print(ctypes.CDLL(\"./plugin.so\").throw_all())")" || exit
		done && all_counted out--throws.gz || exit
	done
'
check 'it is not searched for again at each throw, which would show in the profile of the heap' '
	echo "void a() { throw 1; } void b() { throw 2.; }
		extern \"C\" void run() { for (int i = 0; i < 2000; i++) try { i % 2 ? a() : b(); } catch (...) {} }" >turns.cc &&
	c++ -fPIC -shared -o turns.so turns.cc && ipp --throws -mp -o out.gz /usr/bin/python3 -c "import ctypes; ctypes.CDLL(\"./turns.so\").run()" &&
	same 2000 "$(sum out.gz THROWS)" &&
	between 0 2000 $(($(sum out.gz MEM_TOTAL ";run;") - $(sum out.gz MEM_TOTAL ";run;.*__cxa_allocate_exception")))
'
check 'a runtime inside the executable cannot be seen, and that is said' '
	c++ -O1 -static-libstdc++ -o static "$T/subjects/throws.cc" && same 842 "$(ipp --throws -o out.gz ./static)" &&
	ipp-analyse --flat out.gz 2>&1 | grep "linked statically cannot be seen"
'
finish
