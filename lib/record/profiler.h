/* profiler.h - what each profiler provides, and the calls that reach all those that are on.
 * The rest of the library knows profilers only through struct profiler. lib/options/modes.h lists them. */
#ifndef LIB_RECORD_PROFILER_H
#define LIB_RECORD_PROFILER_H

#include "lib/base/arch.h"
#include "lib/base/pool.h"
#include "lib/options/modes.h"

enum { PROFILER_MAX_COUNTERS = 16 };

/* Whether a counter has a time axis (axis.h), and whether its amounts can also fall. */
enum timing { TIMING_NONE, TIMING_SUM, TIMING_LEVEL };

/* A counter as the dump declares it; see ipp-dump(5). */
struct counter {
	const char *name, *unit;
	uint64_t period;
	bool is_max, is_sampled;
	enum timing timing;
	uint64_t interval, error;
	uint64_t time_error; /* about how much of one record may change before the axis hears of it */
};

/* What the dump says about one counter at one node. */
struct value {
	uint64_t count, value, peak;
};

/* A record holds a node's numbers. The default record is an array of these, one for each counter. */
struct tally {
	_Atomic uint64_t count, amount;
};

/* Where a thread began: the frame that calls its start routine, if known, and that routine. */
struct thread_origin {
	struct position caller;
	uintptr_t routine;
	bool is_first; /* it is the first thread of this program, or of this forked child */
};

enum loss { LOSS_NO_MEMORY, LOSS_INTERRUPTED, LOSS_COUNT };

struct recorder;
struct dump_request;
struct destination;

/* Any member that a profiler has no use for stays zero. The functions from thread_begin() on must be
 * signal-safe. */
struct profiler {
	struct counter *counters;
	struct pool *records;
	size_t record_bytes; /* 0 for the default record */
	/* The size of its state for one thread, which begins with a struct recorder. 0 means a plain struct
	 * recorder. */
	size_t recorder_bytes;
	uint64_t tick_ns; /* the period for the first line of the dump, where igprof's readers look for it */
	const char *report; /* the option of ipp-analyse that the closing line advises, if it has data */

	/* Called first in every profiled process, whether or not the options ask for this profiler. */
	void (*prepare)(void);
	/* Called if the options ask for this profiler. Returns whether it can work. */
	bool (*start)(void);
	/* Called when the rest of the library is ready, after is_active has been set and just before its
	 * group of hooks is enabled. */
	void (*activate)(void);
	/* Called when the loader has relocated another object, before that object's constructors. */
	void (*object_loaded)(void);

	/* Both are called on the thread itself. The recorder may have served other threads before. */
	void (*thread_begin)(struct recorder *recorder, const struct thread_origin *origin);
	void (*thread_end)(struct recorder *recorder);
	/* Called by the hooks on popen() and pidfd_spawn(), which the library needs in every mode. */
	void (*descriptor_opened)(int fd, struct position caller);

	/* Called in a signal handler, after every few milliseconds of the thread's CPU time. */
	void (*pulse)(void);
	/* The calling thread stays where it is until a dump has been written, and then says that it goes on.
	 * `context` is null unless a signal has interrupted it. */
	void (*thread_stops)(const ucontext_t *context);
	void (*thread_resumes)(void);

	/* Called with the dump lock, before the hooks are frozen. */
	void (*before_dump)(const struct dump_request *request);
	/* Brings the records up to date while hooks are frozen. `wholly` is true before a dump, and false
	 * before a reset, a pause or a resume. */
	void (*settle)(bool wholly);
	/* May log warnings. It is called before the dump that ends a program. */
	void (*review)(void);
	/* Forgets what is not in the records. With `in_fork` the caller is a forked child, which must leave
	 * the old memory untouched. */
	void (*reset)(bool in_fork);
	/* Fills one value for each counter. If null, the record must be the default one. */
	void (*read)(const void *record, struct value *values);
	/* For axis_scan(): whether an item of `records` is a record. If null, all are. */
	bool (*is_record)(const void *item);
	/* Empties a record at a reset. If null, the record is zeroed. */
	void (*clear)(void *record);
	/* Whether it has recorded more than any process causes just by starting. If null, any record
	 * counts. */
	bool (*has_data)(void);

	/* Adds its own facts to a dump. */
	void (*write_facts)(void);
	/* Adds stacks that have no values, after the trees. */
	void (*write_empty_stacks)(void);
	/* Writes a file of its own after a dump. Returns that file's path if it lies beside the dump, and
	 * otherwise NULL. */
	const char *(*after_dump)(const struct dump_request *request, const struct destination *dump);
	/* Removes that file, when the dump has been removed. */
	void (*dump_removed)(const struct destination *dump);
	/* Called in place of the last dump, in a forked child that has too little data for one. */
	void (*dump_skipped)(void);

	unsigned counter_count; /* of `counters` */
	bool uses_clock;        /* clock_start() is called for it, just before start() */
	bool is_sampler;        /* settle() takes from its next samples, so a checkpoint goes without */
	bool has_failed; /* start() sets it if the counters are to be declared, but nothing can be recorded */

	/* profiler.c sets the rest. */
	bool is_on;     /* it has started, and so every thread has a recorder for it */
	bool is_active; /* its hooks are to record */
	uint8_t index;  /* in a thread's recorders */
	struct profiler *next;
	_Atomic uint64_t losses[LOSS_COUNT];
};

#define MODE_PROFILER(member, name, ...) extern HIDDEN struct profiler name; /* NOLINT */
MODES(MODE_PROFILER)

extern HIDDEN struct profiler *profilers_first;

/* Visits the profilers that are on. */
#define FOR_EACH_PROFILER(each) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	for (struct profiler *each = profilers_first; each; each = each->next)

/* Calls the function `member` of each profiler that is on and has one. */
#define PROFILERS_CALL(member, ...)                     \
	FOR_EACH_PROFILER(profiler_) {                  \
		if (profiler_->member)                  \
			profiler_->member(__VA_ARGS__); \
	}

/* The two steps of the start, in this order. */
void profilers_start(void);
void profilers_activate(void);

/* Forgets everything that has been recorded. */
void profilers_reset(bool in_fork);

bool profiler_has_data(const struct profiler *profiler);

INLINE void *profiler_record(const struct profiler *profiler, uint32_t id)
{
	return pool_item(profiler->records, id, profiler->record_bytes);
}

/* Fills one value for each of the profiler's counters. */
void profiler_read(const struct profiler *profiler, uint32_t id, struct value *values);

/* Counts events that could not be recorded. Reports say how many there were, and why. */
INLINE void profiler_lose(struct profiler *profiler, enum loss cause, uint64_t events)
{
	profiler->losses[cause] += events;
}

#endif
