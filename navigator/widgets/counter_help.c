#include "navigator/widgets/counter_help.h"

#include <string.h>

#include "analyse/base/array.h"

const char *counter_help(const char *counter)
{
	static const char *const meanings[][2] = {
		{ "PERF_TICKS", "Processor time" },
		{ "WALL_TICKS", "Elapsed time of all threads" },
		{ "MEM_TOTAL", "Bytes requested" },
		{ "MEM_MAX", "Largest single request" },
		{ "MEM_LIVE", "Bytes not freed" },
		{ "MEM_PEAK", "Bytes held at the heap’s peak" },
		{ "MEM_TEMP", "Bytes in short-lived blocks" },
		{ "MMAP_TOTAL", "Bytes mapped" },
		{ "MMAP_MAX", "Largest single mapping" },
		{ "MMAP_LIVE", "Bytes still mapped" },
		{ "FD_USED", "Descriptors opened" },
		{ "FD_LIVE", "Descriptors not closed" },
		{ "THROWS", "Exceptions thrown" },
		{ "CALL_TIME", "Elapsed time in instrumented functions" },
		{ "LIB_CALLS", "Calls into libraries" },
		{ "REGION_TIME", "Elapsed time in regions" },
		{ "REGION_HITS", "Entries into regions" },
		{ "REGION_OVERHEAD", "The profiler’s own time in regions" },
		{ "SCRIPT_TIME", "Elapsed time in a script’s lines" },
	};
	for (size_t i = 0; i < LENGTH(meanings); i++)
		if (strcmp(counter, meanings[i][0]) == 0)
			return meanings[i][1];
	return "";
}
