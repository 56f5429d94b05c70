/* modes.h - the list of what ipp can record. A new profiler is a file under lib/modes/ and a row here.
 *
 * A row makes a member of struct options, an option of the launcher and of IPP_OPTIONS, and a line of --help.
 * It switches its struct profiler on when that member is set. Profilers start, and their counters stand in
 * the dump, in the order of the rows. A row without an option is set by imply() in options.c. */
#ifndef LIB_OPTIONS_MODES_H
#define LIB_OPTIONS_MODES_H

/* X(member, profiler, FLAG or LIST, option, alias, argument, help) */
// clang-format off
#define MODES(X) \
	X(cpu, cpu_profiler, FLAG, "-pp", "--performance-profiler", NULL, "sample CPU time (the default)") \
	X(user, cpu_profiler, FLAG, "-pu", "--user-time", NULL, "sample user time only") \
	X(wall, cpu_profiler, FLAG, "-pr", "--real-time", NULL, "sample the wall clock, waiting included") \
	X(waits, wall_profiler, FLAG, "", NULL, NULL, NULL) \
	X(events, events_profiler, LIST, "-e", "--event", "EVENT[:PERIOD]", "sample a perf event; may be repeated") \
	X(heap, heap_profiler, FLAG, "-mp", "--memory-profiler", NULL, "record every use of the heap") \
	X(mmap, mmap_profiler, FLAG, "--mmap", NULL, NULL, "record the program's own mmap and sbrk") \
	X(descriptors, fd_profiler, FLAG, "-fd", "--file-descriptor", NULL, \
	  "record who opens descriptors, and leaves them open") \
	X(throws, throws_profiler, FLAG, "--throws", NULL, NULL, "record C++ exceptions, by stack and type") \
	X(mpi, mpi_profiler, FLAG, "--mpi", NULL, NULL, "record MPI's calls, their time and their bytes") \
	X(io, io_profiler, FLAG, "--io", NULL, NULL, "record reading and writing, by stack and file") \
	X(regions, regions_profiler, FLAG, "--regions", NULL, NULL, "record the regions marked with ipp.h") \
	X(script_lines, script_profiler, FLAG, "", NULL, NULL, NULL) \
	X(trace, trace_profiler, FLAG, "--trace", NULL, NULL, "also log each region, and with --mpi each call") \
	X(finst, finst_profiler, FLAG, "-finst", "--function-instrumentation", NULL, \
	  "count and time the calls in a -finstrument-functions build") \
	X(pg, pg_profiler, FLAG, "-pg", NULL, NULL, "count the calls in a -pg build") \
	X(counted, count_profiler, LIST, "--count", NULL, "PATTERN", \
	  "count calls of these library functions; may be repeated") \
	X(openmp, openmp_profiler, FLAG, "", NULL, NULL, NULL) \
	X(openers, openers_profiler, FLAG, "", NULL, NULL, NULL) \
	X(pulse, pulse_profiler, FLAG, "", NULL, NULL, NULL)

/* The members of struct options after which a group of hooks may be named; see lib/loader/exports.h. */
#define HOOK_GROUPS(X) MODES(X) X(helpers, , FLAG, )
// clang-format on

/* For each kind of row: the type of its member, and whether that member is set. */
#define MODE_TYPE_FLAG bool
#define MODE_TYPE_LIST struct option_list
#define MODE_IS_SET_FLAG(member) (member)
#define MODE_IS_SET_LIST(member) ((member).count > 0)

#define MODE_ID(member, ...) MODE_##member,
enum { MODES(MODE_ID) MODE_COUNT };

#endif
