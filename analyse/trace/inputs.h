/* inputs.h - finds the traces that a request's inputs stand for, which may be traces, the dumps beside them,
 * folders or lists. It also puts them in the order of their tracks. */
#ifndef ANALYSE_TRACE_INPUTS_H
#define ANALYSE_TRACE_INPUTS_H

#include "analyse/driver/request.h"
#include "analyse/trace/log.h"

struct trace_input {
	const char *path;
	struct trace_process process;
	struct trace whole; /* zeroes until trace_input_load(); a pipe is loaded at once */
};

struct trace_inputs {
	struct trace_input *items;
	uint32_t count, capacity;
	bool has_met_trace; /* some file was a trace or may have been, even if it was refused */
};

/* Finds the latest trace of each process that is asked for, sorted by MPI rank and then by start, and fails
 * if there is none. Call trace_inputs_free() even after a failure. */
int trace_inputs_find(struct trace_inputs *inputs, const struct request *request, struct notes *notes,
		      struct error *err);
void trace_inputs_free(struct trace_inputs *inputs);

/* Fills input->whole, unless that has been done. */
int trace_input_load(struct trace_input *input, bool salvage, struct notes *notes, struct error *err);

#endif
