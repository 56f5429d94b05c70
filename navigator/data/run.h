/* run.h - what one database says about its run as a whole. It does not change after run_open(). */
#ifndef NAVIGATOR_DATA_RUN_H
#define NAVIGATOR_DATA_RUN_H

#include "analyse/base/strings.h"
#include "analyse/model/time_axis.h"
#include "navigator/data/database.h"

/* The labels by which a profile can be split or narrowed. */
enum facet { FACET_RANK, FACET_PROCESS, FACET_THREAD, FACET_REGION, FACET_STATE, FACET_PATH, FACETS };

/* The value of a facet that a label does not set. */
#define FACET_UNSET "-"

/* One set of labels. Its values go into addresses, and are the same in another run of the program. Its titles
 * are what pages show. */
struct label {
	const char *values[FACETS], *titles[FACETS];
	uint32_t process; /* its id, or 0 */
	uint32_t rank;    /* an index of the run's ranks, or NO_INDEX */
};

/* What one value of each facet is called: "MPI rank", "process" and so on. */
extern const char *const facet_nouns[FACETS];

/* The part of a profile that a page is about. */
struct scope {
	uint32_t counter;           /* an index of the run's counters */
	const char *values[FACETS]; /* NULL for a facet that is not narrowed */
	const char *since, *until;  /* as TIME is spelled; NULL for an end of the run */
};

static inline bool scope_has_range(const struct scope *scope)
{
	return scope->since || scope->until;
}

/* Whether the scope narrows a facet that varies within one process. */
static inline bool scope_splits_process(const struct scope *scope)
{
	return scope->values[FACET_THREAD] || scope->values[FACET_REGION] || scope->values[FACET_STATE] ||
	       scope->values[FACET_PATH];
}

/* How many facets the scope narrows. */
unsigned scope_filters(const struct scope *scope);

struct run_counter {
	struct counter counter;
	int64_t id;
	bool is_timed;
	struct time_error time_error;
};

struct mpi_rank {
	int64_t number;
	bool has_tree;
	const char *value; /* the number as text */
};

struct function_id {
	uint64_t id;
};

struct run {
	struct database *db;
	/* The pool is the store's, and both sides share it. Nothing may be added to it after run_open(); a
	 * slice and a page have pools of their own. */
	struct strings *strings;
	ARRAY(struct run_counter) counters;
	uint32_t reported; /* the counter of igprof's six tables */
	ARRAY(const char *) notes;
	ARRAY(struct process) processes; /* by id less 1, as are the labels */
	uint32_t summed_runs;            /* how many ipp commands or MPI jobs those are from */
	ARRAY(struct label) labels;
	ARRAY(struct mpi_rank) ranks; /* in order */
	struct time_axis axis;        /* it has no bins if the database has none */
	struct bin_range bins;        /* that have data: all, unless the database was made for a range */
	ARRAY(int64_t) start_offsets; /* by process: its start, counted from that of the job */
	ARRAY(struct resident_parts) resident_peaks;
	ARRAY(struct function_id) python_functions; /* in order */
	bool varies[FACETS];                        /* whether the facet has values to split by */
	bool has_tree, has_source, has_heap_points, has_empty_paths, has_rank_table, has_ratios;
	bool has_traffic;      /* it has the tables of messages and files, and a path in its labels */
	bool has_messages;     /* those tables have rows on MPI */
	bool has_summed_ranks; /* the call trees of some ranks are kept only as a sum */
};

/* Takes over the database. Call run_close() even after a failure. */
int run_open(struct run *run, struct database *db, struct strings *strings, struct error *err);
void run_close(struct run *run);

/* Returns the index of the counter with this name, in any letter case, or NO_INDEX. */
uint32_t run_find_counter(const struct run *run, const char *name);

/* Returns the counter with this name if the run, which may be NULL, has its costs by MPI rank. Otherwise
 * returns NULL. */
const struct run_counter *run_ranked_counter(const struct run *run, const char *name);

/* Returns the MPI rank whose number is spelled so, or NULL. The value may be NULL. */
const struct mpi_rank *run_find_rank(const struct run *run, const char *value);

/* Returns the index of the MPI rank with this number, or NO_INDEX. */
uint32_t run_rank_index(const struct run *run, int64_t number);

/* Whether the counter is a cost, and so has pages of its own. */
bool run_shows_counter(const struct run *run, uint32_t counter);

/* Whether the function with this id in ipp_functions is one of Python's. */
bool run_is_python(const struct run *run, uint64_t id);

/* Whether the process with this id exists, and matches the scope's process and MPI rank. */
bool scope_has_process(const struct scope *scope, const struct run *run, int64_t id);

/* Whether the label has each of the values that are not NULL. A region includes those inside it. */
bool label_matches(const struct label *label, const char *const wanted[FACETS]);

#endif
