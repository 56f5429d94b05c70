/* regions.h - what the files of the region profiler share. Signal-safe. */
#ifndef LIB_MODES_REGIONS_REGIONS_H
#define LIB_MODES_REGIONS_REGIONS_H

#include "lib/base/text.h"
#include "lib/record/threads.h"

enum {
	REGIONS_MAX_DEPTH = 2000, /* deeper regions are recorded side by side at this depth */
	REGIONS_MAX_TEXT = 1024,
	COST_BITS = 8, /* costs are in fractions of a tick */
};

_Static_assert(REGIONS_MAX_DEPTH + 1 < TREE_MAX_DEPTH, "a path also has its root");

/* One place in a thread's tree. Times are its own, without those of the regions inside. */
struct region_record {
	uint64_t hits, ticks;
	uint64_t inner_cost; /* the part of `ticks` that went into recording the regions inside */
	struct path path;
	struct region_record *outer;
	uint32_t site, depth, label_path;
};

struct open_region {
	struct region_record *record;
	uint64_t ticket;      /* rises inwards, and no two threads share one */
	const char *function; /* null for a region without a scope; only ever compared */
	bool is_traced;
	bool is_of_module; /* an interpreter's module holds its ticket, and does its own warning */
};

/* From the hash of a mark and of the place where it is met, to the place that it leads to. */
struct region_slot {
	uint64_t key;
	struct region_record *record;
};

struct regions_recorder {
	struct recorder recorder;
	struct open_region *top, *bottom, *last; /* the bottom one is the thread itself */
	uint64_t since;                          /* the time up to which records have been charged */
	uint64_t ticket;
	struct region_slot *slots;
	uint32_t mask, used;
	size_t capacity;             /* of open regions */
	uint32_t generation, labels; /* those for which the slots and the bottom record hold */
	char name[REGIONS_MAX_TEXT];
};

/* Null unless regions are recorded and the library has met this thread. */
extern HIDDEN THREAD_LOCAL struct regions_recorder *regions_self;

/* What one hit adds to its own time, and to that of the region around it. */
struct region_costs {
	uint64_t own, of_macro, of_text;
};

extern HIDDEN struct region_costs regions_costs;

/* Rises when a program or library attaches, since its strings may lie where another's were. */
extern HIDDEN _Atomic uint32_t regions_generation;

/* Whether other profilers want the open regions as a label. */
extern HIDDEN bool regions_are_labels;

/* nesting.c. The first charges the innermost region up to now, and is for any thread while hooks are frozen;
 * the second ends `outermost` and all inside it, and is for the thread itself, inside its hook. */
void regions_charge(struct regions_recorder *self);
void regions_close(struct regions_recorder *self, struct open_region *outermost);

/* Warns of a region from ipp_region_begin() that is open as its thread or process ends. */
void regions_warn_unended(const struct regions_recorder *self);

/* Measures regions_costs. Once, before the host runs. */
void regions_calibrate(void);

/* lookup.c, for the thread itself with signals blocked. Those that make something return 0 or NULL without
 * memory. A `function` that is not null makes `name` a C++ signature. */
uint32_t regions_site(char buffer[REGIONS_MAX_TEXT], const char *name, const char *groups, const char *file,
		      unsigned line, const char *function);
struct region_record *regions_record_inside(struct regions_recorder *self, struct region_record *outer,
					    uint32_t site);
struct region_record *regions_record(uint32_t id);
bool regions_cache_add(struct regions_recorder *self, uint64_t key, struct region_record *record);
void regions_cache_clear(struct regions_recorder *self);

/* Brings the slots and the bottom record up to date, and makes room for one more open region. */
bool regions_prepare_entry(struct regions_recorder *self);

/* For the child of a fork: finds the open regions their places in its tree. */
void regions_reopen_after_fork(struct regions_recorder *self);

INLINE struct region_record *regions_cache_find(const struct regions_recorder *self, uint64_t key)
{
	for (uint32_t i = (uint32_t)key & self->mask;; i = (i + 1) & self->mask)
		if (likely(self->slots[i].key == key) || !self->slots[i].record)
			return self->slots[i].record;
}

/* jumps.c. Unless the options need them, programs do not pass through its hooks. */
void jumps_prepare(bool is_wanted);

/* query.c, in the turn to dump: --regions-report. */
void regions_print(void);

/* A record's time, and what has been taken off it. */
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

/* `function` is the plain name, as __func__ has it. If that is null, or `signature` is none, it is added
 * whole. */
void signature_add_name(struct text *text, const char *signature, const char *function, unsigned line);

#endif
