/* perf_map.h - names generated code from the perf-PID.map file that a JIT compiler wrote for it. The file is
 * sought in the folders of --symbol-path, and then in /tmp. */
#ifndef ANALYSE_SYMBOLS_PERF_MAP_H
#define ANALYSE_SYMBOLS_PERF_MAP_H

#include "analyse/symbols/resolve.h"
#include "analyse/symbols/symbol_table.h"

/* Caches the map of the process that was last asked about. It starts as all zeroes apart from `options`. Each
 * thread needs its own; since it does not use libbfd, several threads may look names up at once. */
struct perf_map {
	const struct symbol_options *options;
	bool loaded;
	struct process process;
	struct symbol_table table; /* the caller ends with symbol_table_free() */
};

/* This fits read_options.name_generated, with a struct perf_map as the context. It returns an interned name,
 * or NULL if the map has none or several for the address, as when memory was reused for other code. A map
 * that cannot be trusted or read adds a warning to the profile. */
const char *perf_map_name(void *context, struct profile *profile, const struct process *process,
			  uint64_t address);

#endif
