/* trace.h - logs the entries and exits of regions, and MPI's messages, for --trace. See ipp-trace(5).
 * The log is kept in memory, up to --trace-size, and goes to a file only when a dump does. Signal-safe. */
#ifndef LIB_MODES_REGIONS_TRACE_H
#define LIB_MODES_REGIONS_TRACE_H

#include "lib/base/base.h"

struct thread;

/* Call these only if trace_profiler.is_on. */

/* Only `thread` itself may call, after recorder_enter() on its region recorder, which keeps signal handlers
 * and dumps out. `site` is the region's site, and `ticks` is the hook's reading of the clock. Every entry
 * must be followed by its exit, innermost first, however the region ends. Regions that are open at a dump
 * need no call. After a reset or a fork, an exit may come whose entry has been forgotten. */
void trace_enter(struct thread *thread, uint32_t site, uint64_t ticks);
void trace_exit(struct thread *thread, uint32_t site, uint64_t ticks);

/* The rest has the same rules. */

/* An exit that trace_resume() may take back, so that a loop of polls becomes one region. trace_resume()
 * stands for trace_enter() if it returns true, as it does if the thread has just suspended the same region.
 */
void trace_suspend(struct thread *thread, uint32_t site, uint64_t ticks);
bool trace_resume(struct thread *thread, uint32_t site, uint64_t ticks);

/* The values and the fields are those of ipp-trace(5). The kinds after TRACE_IRECV have only a number. */
enum trace_message_kind {
	TRACE_SEND,
	TRACE_RECV,
	TRACE_ISEND,
	TRACE_IRECV,
	TRACE_IRECV_POSTED,
	TRACE_ISEND_DONE,
	TRACE_CANCELLED
};

struct trace_message {
	enum trace_message_kind kind;
	uint64_t number;
	uint32_t members, serial, peer, tag;
	uint64_t bytes;
};

/* Logs a message within the innermost open region. A full trace drops it. */
void trace_message(struct thread *thread, const struct trace_message *message, uint64_t ticks);

/* Logs a record of members, whose fields after the id are encoded already. Returns false if the trace is
 * full. */
bool trace_define_members(uint32_t id, const void *fields, size_t size);

#endif
