/* log.h - reads one trace file, as ipp-trace(5) defines it. The strings are interned in the caller's pool. */
#ifndef ANALYSE_TRACE_LOG_H
#define ANALYSE_TRACE_LOG_H

#include <stdio.h>

#include "analyse/model/notes.h"
#include "analyse/trace/messages.h"

#define NS_PER_SECOND UINT64_C(1000000000)

struct trace_process {
	const char *run, *host;
	uint64_t pid, start_ns;      /* with the two above, its identity */
	uint64_t rank_plus_1, ranks; /* 0 outside a parallel job */
	const char *program, *command, *end;
	uint64_t begin_ns, duration_ns, duration_ticks; /* of the log */
	uint64_t dropped;
	uint64_t version; /* of the format */
};

struct trace_region {
	const char *name, *groups, *file; /* the last two may be empty */
	uint64_t line;
};

struct trace_definition {
	uint64_t id; /* must come first, since regions are sorted by their first member */
	struct trace_region region;
};

/* Events that are still encoded. */
struct trace_span {
	const uint8_t *start, *end;
	uint64_t ticks;
};

struct trace_thread {
	uint64_t number, tid; /* `number` must come first, since threads are sorted by their first member */
	const char *name;

	/* The rest is private to log.c. */
	ARRAY(struct trace_span) spans;
	uint64_t sound_events;
	ARRAY(uint32_t) open_before; /* the regions that the log began in, innermost first */
};

/* Starts as all zeroes. */
struct trace {
	struct trace_process process;
	TABLE(struct trace_definition) regions;
	TABLE(struct trace_members) members;
	TABLE(struct trace_thread) threads; /* in order of number */
	uint8_t *bytes;
	/* If the caller sets has_range, trace_walk() keeps to this time, which counts from the log's start.
	 */
	bool has_range;
	int64_t from_ns, to_ns;
};

enum trace_step_kind { STEP_ENTER, STEP_EXIT, STEP_FULL, STEP_MESSAGE };

struct trace_step {
	enum trace_step_kind kind;
	bool is_cut;     /* the true entry was earlier, or the true exit later, than the log shows */
	uint32_t region; /* an index; none for STEP_FULL and STEP_MESSAGE */
	uint64_t ns;     /* since the log began */
	const struct trace_message *message; /* for STEP_MESSAGE; valid during the visit */
};

/* Reads only the header, which describes the process. Returns 1 for a trace, 0 for any other file, or -1 for
 * a damaged header. */
int trace_peek(struct trace_process *process, FILE *stream, const char *name, struct strings *strings,
	       struct error *err);

/* Reads and checks the whole file. With `salvage`, damage gives a note and not a failure, and the undamaged
 * part is kept. Call trace_free() even after a failure. */
int trace_read(struct trace *trace, FILE *stream, const char *name, bool salvage, struct notes *notes,
	       struct error *err);
void trace_free(struct trace *trace);

/* Calls `visit` for each of a thread's steps, in order of time. Every entry has its exit. */
typedef void trace_visitor(void *context, const struct trace_step *step);
void trace_walk(const struct trace *trace, const struct trace_thread *thread, trace_visitor *visit,
		void *context);

#endif
