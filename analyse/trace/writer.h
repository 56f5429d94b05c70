/* writer.h - what each form of a trace provides. It is given one process at a time, so that memory does not
 * grow with the number of ranks. */
#ifndef ANALYSE_TRACE_WRITER_H
#define ANALYSE_TRACE_WRITER_H

#include "analyse/driver/format.h"
#include "analyse/trace/log.h"

#define TRACE_FULL_TEXT "[trace full: later regions are missing]"

struct trace_writer {
	/* Returns its state, or NULL. `origin_ns`, since 1970, is where the time axis begins. */
	void *(*open)(const struct request *request, uint64_t origin_ns, struct strings *strings,
		      struct error *err);

	/* The trace has at least one thread. */
	int (*add)(void *state, const struct trace *trace, struct error *err);

	/* Frees the state. With null notes it abandons the output, and leaves the error as it is. */
	int (*close)(void *state, const struct notes *notes, struct error *err);
};

extern const struct trace_writer chrome_writer, otf2_writer;

/* What tracks are called. */
const char *trace_process_title(const struct trace_process *process, struct strings *strings);
const char *trace_thread_title(const struct trace_thread *thread, struct strings *strings);

#endif
