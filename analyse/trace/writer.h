/* writer.h - the interface of each trace format that can be written. A writer is given one process at a time,
 * so that memory does not grow with the number of ranks. */
#ifndef ANALYSE_TRACE_WRITER_H
#define ANALYSE_TRACE_WRITER_H

#include "analyse/driver/format.h"
#include "analyse/trace/log.h"

#define TRACE_FULL_TEXT "[trace full: later regions are missing]"

struct trace_writer {
	/* Returns the writer's state, or NULL after a failure. The time axis begins at `origin_ns`, which
	 * counts from 1970. */
	void *(*open)(const struct request *request, uint64_t origin_ns, struct strings *strings,
		      struct error *err);

	/* Writes one process's trace, which has at least one thread. */
	int (*add)(void *state, const struct trace *trace, struct error *err);

	/* Finishes the output and frees the state. If `notes` is NULL, it abandons the output and leaves
	 * `err` as it is. */
	int (*close)(void *state, const struct notes *notes, struct error *err);
};

extern const struct trace_writer chrome_writer, otf2_writer;

/* Return the interned titles of the tracks. */
const char *trace_process_title(const struct trace_process *process, struct strings *strings);
const char *trace_thread_title(const struct trace_thread *thread, struct strings *strings);

#endif
