/* perf_map.h - names generated code from the perf-PID.map that its compiler wrote. */
#ifndef ANALYSE_SYMBOLS_PERF_MAP_H
#define ANALYSE_SYMBOLS_PERF_MAP_H

#include "analyse/symbols/resolve.h"

struct perf_map_entry {
	uint64_t start, end;
	uint64_t reach; /* the highest end of this entry and those before it */
	const char *name;
};

/* Holds the map of the process last asked about. Start it as all zeroes but for the options. */
struct perf_map {
	const struct symbol_options *options;
	bool loaded;
	struct process process;
	ARRAY(struct perf_map_entry) entries;
};

/* For read_options.name_generated, with a struct perf_map as the context. An address that the map gives to
 * several functions stays unnamed. */
const char *perf_map_name(void *context, struct profile *profile, const struct process *process,
			  uint64_t address);

void perf_map_free(struct perf_map *map);

#endif
