/* trace_log.h - the trace as it lies in memory: trace.c appends to it, and trace_file.c writes it out. The
 * log is a sequence of blocks. Each block has one writer, and any thread may read as far as its `used`
 * bytes. */
#ifndef LIB_MODES_REGIONS_TRACE_LOG_H
#define LIB_MODES_REGIONS_TRACE_LOG_H

#include "lib/dump/dump_names.h"

#include <string.h>

/* The values are those of ipp-trace(5). */
enum trace_record { TRACE_END = 1, TRACE_PROCESS, TRACE_REGION, TRACE_EVENTS, TRACE_MEMBERS };
enum trace_event { TRACE_EXIT, TRACE_ENTER, TRACE_EXIT_UNLOGGED, TRACE_FULL, TRACE_EVENT_BITS = 2 };

enum { TRACE_NUMBER_BYTES = 10, TRACE_TEXT_BYTES = 4096 };

/* The part of --trace-size that is kept for the file's header and end. Blocks need no such reserve, since
 * they are smaller in the file than in memory. */
enum { TRACE_FRAMING_BYTES = 6 << 10 };

struct trace_block {
	_Atomic uint32_t size; /* with this header; 0 after the last block */
	_Atomic uint32_t type; /* from TRACE_REGION on; 0 while it is being set up */
	_Atomic uint32_t used; /* bytes of the data */

	/* For events only. */
	uint32_t thread, tid, labels;
	uint64_t first_ticks, last_ticks;
	uint32_t open; /* regions whose entry is in the log and whose exit is not yet */
	bool is_full;  /* there was no room for another block */

	_Alignas(32) uint8_t data[];
};

struct trace_log {
	char *memory;
	size_t size;
	uint64_t begin_ticks;      /* of the start, the fork or the last reset */
	uint64_t epoch_offset_ns;  /* CLOCK_REALTIME less CLOCK_MONOTONIC */
	uint32_t generation;       /* rises whenever the log is emptied */
	_Atomic bool has_messages; /* the file then needs version 2 */
};

extern HIDDEN struct trace_log trace_log;

/* The number of hits of regions for which the log had no room. */
uint64_t trace_dropped(void);

/* Writes a varint of at most TRACE_NUMBER_BYTES, and returns its end. */
INLINE uint8_t *trace_put_number(uint8_t *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*out++ = (uint8_t)(number | 0x80);
	*out++ = (uint8_t)number;
	return out;
}

static inline size_t trace_text_length(const char *text)
{
	size_t length = text ? strlen(text) : 0;

	return length < TRACE_TEXT_BYTES ? length : TRACE_TEXT_BYTES;
}

static inline uint8_t *trace_put_text(uint8_t *out, const char *text)
{
	size_t length = trace_text_length(text);

	return mempcpy(trace_put_number(out, length), text ? text : "", length);
}

/* The trace profiler's after_dump() and dump_removed(). The caller holds the dump lock. trace_file_write()
 * logs its own failures. */
const char *trace_file_write(const struct dump_request *request, const struct destination *dump);
void trace_file_remove(const struct destination *dump);

#endif
