/* profiler.h - what every source of events provides. A new one is a file here and a row in profiler.c.
 * Functions that a profiler has no use for are null. All but start() must be signal-safe. */
#ifndef LIB_RECORD_PROFILER_H
#define LIB_RECORD_PROFILER_H

#include "lib/base/arch.h"
#include "lib/base/base.h"

enum profiler_id {
	PROFILER_CPU,
	PROFILER_WALL,
	PROFILER_EVENTS,
	PROFILER_HEAP,
	PROFILER_MMAP,
	PROFILER_FD,
	PROFILER_THROWS,
	PROFILER_REGIONS,
	PROFILER_SCRIPT,
	PROFILER_TRACE,
	PROFILER_FINST,
	PROFILER_PG,
	PROFILER_COUNTED,
	PROFILER_COUNT
};

enum { PROFILER_MAX_COUNTERS = 16 };

/* As declared in the dump; see ipp-dump(5). */
struct counter {
	const char *name, *unit;
	uint64_t period;
	bool is_max, is_sampled;
	uint64_t interval, error;
};

struct value {
	uint64_t count, value, peak;
};

/* Where a thread began: the frame that calls its start routine, if known, and that routine. */
struct thread_origin {
	struct position caller;
	uintptr_t routine;
	bool is_first; /* in this program, or since a fork */
};

struct recorder;

struct profiler {
	struct counter *counters;
	unsigned counter_count;
	size_t recorder_bytes; /* its state for one thread, which begins with a struct recorder */

	/* Returns whether the options ask for this profiler and it can work. */
	bool (*start)(void);

	/* Switches its hooks on, once the rest of the library is ready for them. */
	void (*activate)(void);

	/* On the thread itself. The recorder may have served other threads before. */
	void (*thread_begin)(struct recorder *recorder, const struct thread_origin *origin);
	void (*thread_end)(struct recorder *recorder);

	/* Brings the records up to date: `wholly` before a dump, and not so before a reset, a pause or a
	 * resume. Hooks are frozen. */
	void (*settle)(bool wholly);

	/* May give warnings, before the dump that ends a program. */
	void (*review)(void);

	/* Forgets what is not in the trees. `in_fork`: in a child, where old memory must be left as it is. */
	void (*reset)(bool in_fork);

	void (*read)(uint32_t record, struct value *values); /* one for each counter */
	void (*clear)(uint32_t record);
	void (*write_facts)(void);

	/* Whether it has recorded more than a process does by merely existing. If null: any record at all. */
	bool (*has_data)(void);
};

extern HIDDEN const struct profiler heap_profiler, mmap_profiler, wall_profiler, fd_profiler, throws_profiler,
	regions_profiler, script_profiler, trace_profiler, finst_profiler, pg_profiler, count_profiler;

/* The options decide how many counters these have. */
extern HIDDEN struct profiler cpu_profiler, events_profiler;

/* Null for those that are off. */
extern HIDDEN const struct profiler *profilers[PROFILER_COUNT];

#define FOR_EACH_PROFILER(id)                                                                             \
	for (enum profiler_id id = 0; id < PROFILER_COUNT; id++) /* NOLINT(bugprone-macro-parentheses) */ \
		if (profilers[id])

void profilers_start(void);
void profilers_activate(void);
void profilers_settle(bool wholly);

/* Forgets everything that has been recorded. */
void profilers_reset(bool in_fork);

bool profilers_have_data(void);

enum loss { LOSS_NO_MEMORY, LOSS_INTERRUPTED, LOSS_COUNT };

void profilers_lose(enum profiler_id id, enum loss cause, uint64_t events);
uint64_t profilers_lost(enum profiler_id id, enum loss cause);
const char *profilers_loss_text(enum loss cause);

#endif
