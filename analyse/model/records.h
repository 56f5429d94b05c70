/* records.h - the things a profile describes, and a table of each one's fields.
 * The dump reader, the dump writer and the database all walk those tables, so a new field is one member,
 * one row and one column. ipp-dump(5) says what the fields mean.
 * Strings are interned and NULL when unknown; numbers are ABSENT when unknown. */
#ifndef ANALYSE_MODEL_RECORDS_H
#define ANALYSE_MODEL_RECORDS_H

#include <stdbool.h>

#include "analyse/base/array.h"

#define DUMP_VERSION 1
#define DUMP_MAX_TICK_SECONDS 1000000 /* in the header */
#define TRACE_MAGIC "ipp-trace\n"

#define ABSENT INT64_C(-1)

struct process {
	const char *run, *host;
	int64_t pid, start_ns; /* with the two above, its identity */
	int64_t snapshot, ppid, duration_ns, user_ns, system_ns, max_rss, threads, mpi_rank, mpi_size;
	const char *program, *command, *end, *version;
	int64_t exit_status; /* given only if it is not 0 */
};

/* How many runs these processes are from; see runs.h. */
uint32_t processes_count_runs(const struct process *processes, uint32_t count);

struct labels {
	int64_t process; /* an index */
	int64_t thread, tid;
	const char *thread_name, *region, *state;
	const char *path; /* of the file that a call has worked on, or of its group; see path_groups.h */
};

struct object {
	const char *path; /* empty for markers and generated code */
	const char *build_id;
	int64_t size, mtime_ns, vaddr;
	/* The members above are the key, since only some of a job's dumps have the next. */
	const char *checksum;
};

/* The checksum of an object for which the dumps give different ones. It matches no file. */
#define CHECKSUM_MIXED "mixed"

/* A symbol that the library has copied from an object's file. */
struct stored_function {
	int64_t object; /* an index */
	int64_t start, size, resolver;
	const char *binding, *unit, *name;
};

/* Says why a process has not stored the functions of an object. */
struct unread_names {
	int64_t object; /* an index */
	const char *cause;
};

enum unit { UNIT_COUNT, UNIT_BYTES, UNIT_NANOSECONDS, UNIT_NANOJOULES };
extern const char *const unit_names[];
enum combine { COMBINE_SUM, COMBINE_MAX };
enum method { METHOD_EXACT, METHOD_SAMPLED };

/* The counter whose value at a stack is how often its innermost function was called there. */
#define COUNTER_CALLS "CALLS"
#define COUNTER_CALL_COUNT "CALL_COUNT" /* like COUNTER_CALLS, from -finst */
#define COUNTER_LIB_CALLS "LIB_CALLS"   /* from --count */

#define COUNTER_CALL_TIME "CALL_TIME"
#define COUNTER_REGION_TIME "REGION_TIME"

/* How often each thread has entered the body of each OpenMP construct. */
#define COUNTER_OPENMP_ENTRIES "OPENMP_ENTRIES"

/* From --mpi and --io. The count of a time is of calls, and that of bytes is of the calls that moved any. */
#define COUNTER_MPI_TIME "MPI_TIME"
#define COUNTER_MPI_BYTES "MPI_BYTES"
#define COUNTER_IO_TIME "IO_TIME"
#define COUNTER_IO_READ "IO_READ"
#define COUNTER_IO_WRITTEN "IO_WRITTEN"
#define COUNTER_IO_OPENS "IO_OPENS"
#define COUNTER_IO_SYNCS "IO_SYNCS"

/* The time of a script's lines. request_counter() prefers it to REGION_TIME as the default if the script has
 * marked no region, or if the report shows source lines. */
#define COUNTER_SCRIPT_TIME "SCRIPT_TIME"

/* Counts each thread once, at the stack where it stood when the dump was written. */
#define COUNTER_THREAD_STACKS "THREAD_STACKS"

/* Ends the name of a counter that holds only the number of an event's samples, as in CYCLES_SAMPLES. */
#define COUNTER_SAMPLES_SUFFIX "_SAMPLES"

struct counter {
	const char *name;
	enum unit unit;
	int64_t period; /* it divides every value; for inputs that differ, their greatest common divisor */
	enum combine combine;
	enum method method;
	int64_t interval, error;
};

enum frame_kind {
	FRAME_NATIVE,
	FRAME_GENERATED,
	FRAME_MARKER,
	FRAME_KERNEL,
	FRAME_REGION,
	FRAME_SCRIPT,
	FRAME_PYTHON
};
extern const char *const frame_kind_names[];

/* One address within one function. Where code was inlined, a node's frame is the innermost function's, and
 * inline_parent leads outwards to the function that holds the code. */
struct frame {
	uint64_t offset;
	const char *recorded_name; /* as the profiler wrote it */
	uint32_t object;
	uint16_t is_return;   /* the offset is a return address, one past the call */
	uint16_t is_guessed;  /* the step to its caller was a guess, and not from unwind tables */
	uint64_t parent_mark; /* 0 in a node's frame; a unique number in a frame that is an inline_parent */
	const char *groups;   /* of a region: names, with blanks between them */
	/* Set by profile_frame(): the kind, file and line of a frame that is only a name, or the symoff of
	 * generated code, whose address may lie in different functions in different processes. */
	const char *origin;
	/* The members above are the key. */
	const char *name;    /* mangled */
	uint64_t symoff;     /* from the start of the symbol or, without a name, of the unwind-table range */
	const char *jumper;  /* without a name: a short function that jumps to this one */
	const char *alias;   /* another function whose identical code was folded into this copy */
	const char *program; /* in MAIN__: the name that Fortran's PROGRAM statement gives it */
	const char *source;
	uint32_t line;          /* 0 if unknown */
	uint32_t inline_parent; /* 0 for none */
	enum frame_kind kind;
	bool resolved; /* its object's files can add nothing to it */
};

/* Whether the frame has no address, and is known only by its kind, name, file and line. */
static inline bool frame_is_named(const struct frame *frame)
{
	return frame->kind >= FRAME_KERNEL && !frame->object && !frame->offset;
}

/* Each of the next seven records belongs to the process whose index is its first member. */
struct loss {
	int64_t process;
	const char *counter, *cause;
	int64_t count;
};

struct heap_point {
	int64_t process, time_ns, heap, rss;
};

struct heap_peak {
	int64_t process, time_ns, heap;
};

struct heap_sizes {
	int64_t process, min, max, count, bytes;
};

/* One bar of the histogram of MPI_BYTES, IO_READ or IO_WRITTEN. */
struct size_bar {
	int64_t process;
	const char *counter;
	int64_t min, max, count, bytes;
};

struct resident_point {
	int64_t process, time_ns, size;
};

struct resident_parts {
	int64_t process;
	const char *moment;
	int64_t time_ns, size, peak, files, ipp, heap, free, allocator;
};

/* The time axis of one process, or of the sum of some ranks, as its dump gives it. */
struct recorded_axis {
	int64_t start_ns, width_ns, bins;
};

/* Its times count from the start of the job. */
struct time_range {
	int64_t from_ns, to_ns;
};

/* The fact time-error. Its numbers are in periods of the counter. */
struct time_error_fact {
	const char *counter;
	int64_t stack, estimated;
};

enum field_type { FIELD_TEXT, FIELD_NUMBER, FIELD_CHOICE };

struct field {
	const char *name; /* NULL ends a table */
	size_t offset;
	enum field_type type;
	const char *const *choices; /* the names of an enum, up to a NULL */
};

extern const struct field process_fields[], labels_fields[], object_fields[], counter_fields[], loss_fields[],
	heap_point_fields[], heap_peak_fields[], heap_sizes_fields[], stored_function_fields[],
	resident_point_fields[], resident_parts_fields[], recorded_axis_fields[], time_range_fields[],
	time_error_fields[], size_bar_fields[];

/* Sets every text and number of the record to unknown, and every choice to its first value. */
void record_clear(void *record, const struct field *fields);

/* Orders records by their fields, in the table's order. */
int record_compare(const void *a, const void *b, const struct field *fields);

/* field_text() reads a FIELD_TEXT or a FIELD_CHOICE, and field_number() reads a FIELD_NUMBER. */
const char *field_text(const void *record, const struct field *field);
int64_t field_number(const void *record, const struct field *field);

#endif
