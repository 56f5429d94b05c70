/* inputs.h - finds the traces that a request's inputs stand for, and the order of their tracks. */
#ifndef ANALYSE_TRACE_INPUTS_H
#define ANALYSE_TRACE_INPUTS_H

#include "analyse/driver/request.h"
#include "analyse/trace/log.h"

struct trace_source {
	const char *path;
	struct trace_process process;
	struct trace whole; /* of a pipe, which can be read only once; otherwise zeroes */
};

struct trace_sources {
	struct trace_source *items;
	uint32_t count, capacity;
};

/* Gives the latest trace of each process that is asked for, and at least one, by MPI rank and then by start.
 * Follow with trace_sources_free(), after a failure too. */
int trace_sources_find(struct trace_sources *sources, const struct request *request, struct notes *notes,
		       struct error *err);
void trace_sources_free(struct trace_sources *sources);

/* Fills source->whole, unless that has been done. */
int trace_source_load(struct trace_source *source, bool salvage, struct notes *notes, struct error *err);

#endif
