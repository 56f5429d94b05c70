/* regions.h - what the files of the region profiler share. A region is a scope that the host marks with
 * ipp.h. Signal-safe.
 *
 * nesting.c enters and ends regions, and lookup.c is its slow path. jumps.c follows longjmp(), query.c makes
 * reports inside the host, and regions.c is the profiler. */
#ifndef LIB_MODES_REGIONS_REGIONS_H
#define LIB_MODES_REGIONS_REGIONS_H

#include "lib/base/text.h"
#include "lib/record/threads.h"

enum {
	REGIONS_MAX_DEPTH = 2000, /* deeper regions are recorded side by side at this depth */
	REGIONS_MAX_TEXT = 1024,
	COST_BITS = 8, /* the hooks' costs are in ticks, with this many fraction bits */
};

_Static_assert(REGIONS_MAX_DEPTH + 1 < TREE_MAX_DEPTH, "a path also has its root");

/* The record of one node in a thread's tree. Its time is self time, without that of the regions inside. */
struct region_record {
	uint64_t hits, ticks;
	uint64_t inner_cost; /* the part of `ticks` that went into recording the regions inside */
	struct path path;
	struct region_record *outer;
	uint32_t site, depth, label_path;
};

struct open_region {
	struct region_record *record;
	uint64_t ticket;      /* higher in inner regions; no two threads share one */
	const char *function; /* __func__ of a macro's region, or else null; only ever compared */
	bool is_traced;
	bool is_of_module; /* an interpreter's module holds its ticket, and warns if it is left open */
};

/* A slot of the cache that makes entering a region fast. The key is a hash of the mark in the host's code and
 * of the path of the region around it. */
struct region_slot {
	uint64_t key;
	struct region_record *record;
};

struct regions_recorder {
	struct recorder recorder;
	struct open_region *top, *bottom, *last; /* the stack; `bottom` stands for the thread itself */
	uint64_t since;                          /* the time up to which records have been charged */
	uint64_t ticket;
	struct region_slot *slots;
	uint32_t mask, used;
	size_t capacity; /* of open regions */
	/* `generation` is the one for which the cache is valid, and `labels` are those of the bottom
	 * record. */
	uint32_t generation, labels;
	/* The bottom record: a copy of `outer`, which is the root or, in an OpenMP worker, the record of the
	 * opener's innermost region. The time between regions goes to this copy, which no dump reads. */
	struct region_record base;
	char name[REGIONS_MAX_TEXT];
};

/* Null unless regions are recorded and the library has met this thread. */
extern HIDDEN THREAD_LOCAL struct regions_recorder *regions_self;

/* The time that recording one hit adds to the region itself (`own`), and to the region around it. The second
 * depends on whether the mark is a macro or has its name as text, which must be hashed. */
struct region_costs {
	uint64_t own, of_macro, of_text;
};

extern HIDDEN struct region_costs regions_costs;

/* Rises when a program or library attaches. That empties the caches, since the new object's strings may lie
 * at the addresses of an unloaded one's. */
extern HIDDEN _Atomic uint32_t regions_generation;

/* Whether another profiler is on, whose records then get the open regions as a label. */
extern HIDDEN bool regions_are_labels;

/* Charges the innermost region up to now. Any thread may call it while hooks are frozen. */
void regions_charge(struct regions_recorder *self);

/* Ends `outermost` and all regions inside it. Only the thread itself may call, after recorder_enter(). */
void regions_close(struct regions_recorder *self, struct open_region *outermost);

/* Warns of a region from ipp_region_begin() that is open as its thread or process ends. */
void regions_warn_unended(const struct regions_recorder *self);

/* Measures regions_costs. It is called once, before the host runs. */
void regions_calibrate(void);

struct region_record *regions_record(uint32_t id);

/* The functions from here to regions_reopen_after_fork() are for the thread that owns `self`. They must not
 * be re-entered, so a hook blocks signals first. Without memory they return 0, NULL or false.
 *
 * regions_site() returns a region's site, and builds its name in `buffer`. If `function` is not null, `name`
 * may be a C++ signature. */
uint32_t regions_site(char buffer[REGIONS_MAX_TEXT], const char *name, const char *groups, const char *file,
		      unsigned line, const char *function);
struct region_record *regions_record_inside(struct regions_recorder *self, struct region_record *outer,
					    uint32_t site);
bool regions_cache_add(struct regions_recorder *self, uint64_t key, struct region_record *record);
void regions_cache_clear(struct regions_recorder *self);

/* Brings the cache and the bottom record up to date, and makes room for one more open region. */
bool regions_prepare_entry(struct regions_recorder *self);

/* For the child of a fork: gives the open regions records in the child's tree. */
void regions_reopen_after_fork(struct regions_recorder *self);

/* Returns NULL if the key is not in the cache. */
INLINE struct region_record *regions_cache_find(const struct regions_recorder *self, uint64_t key)
{
	for (uint32_t i = (uint32_t)key & self->mask;; i = (i + 1) & self->mask)
		if (likely(self->slots[i].key == key) || !self->slots[i].record)
			return self->slots[i].record;
}

struct region_sink;

/* The first gives the tree of all threads to the sink. The second prints it to standard error, if this
 * process is one that should under --regions-report. The caller holds the dump lock and has frozen hooks. */
void regions_print_tree(const struct region_sink *sink);
void exit_report_print(bool has_data);

/* Asks that this process be the one to print for its parallel job. Signal-safe. */
void exit_report_claim(void);

/* A record's self time, and the estimated cost of the hooks that has been subtracted from it. */
struct region_time {
	uint64_t self_ns, overhead_ns;
};

struct region_time regions_time(const struct region_record *record);

struct ipp_region;

/* The members of struct ipp_interface that concern regions; ipp.h says what they do. Any thread may call
 * them, from a signal handler too, and also when regions are not being recorded. */
int regions_attach(void);
uint64_t regions_enter(const char *name, const char *groups, const char *file, unsigned line,
		       const char *function);
uint64_t regions_begin(const char *name, const char *groups, const char *file, unsigned line);
uint32_t regions_define(const char *name, const char *groups, const char *file, unsigned line);
uint64_t regions_begin_defined(uint32_t site, int is_hit);
void regions_leave(uint64_t ticket);
void regions_end(const char *function);
int regions_find(const char *name, struct ipp_region *region);
size_t regions_report(int kind, const char *root, double min_percent, char *buffer, size_t size);

/* Adds to `text` the name of a region, made from a C++ function's signature. `function` is the plain name, as
 * __func__ has it. If that is null, or if `signature` is not a signature, `signature` is added whole. */
void signature_add_name(struct text *text, const char *signature, const char *function, unsigned line);

#endif
