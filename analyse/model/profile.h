/* profile.h - everything the inputs said, merged. An amount belongs to (labels, stack, counter).
 * Readers add to a profile, symbols/ then names its frames, and from there on it is only read.
 * Amounts are in their counter's unit, so time is in nanoseconds. Item 0 of objects, frames and labels
 * stands for none. The strings belong to a pool that outlives the profile. */
#ifndef ANALYSE_MODEL_PROFILE_H
#define ANALYSE_MODEL_PROFILE_H

#include "analyse/base/error.h"
#include "analyse/base/strings.h"
#include "analyse/model/path_groups.h"
#include "analyse/model/rank_block.h"
#include "analyse/model/rank_pairs.h"
#include "analyse/model/ranks.h"
#include "analyse/model/records.h"
#include "analyse/model/resident_points.h"
#include "analyse/model/time_axis.h"
#include "analyse/model/tree.h"

/* ipp-dump(5) states these limits. While totals stay below PROFILE_MAX_TOTAL, no sum or difference of two
 * amounts can overflow. */
#define PROFILE_MAX_DEPTH 100000
#define PROFILE_MAX_NODES 100000000
#define PROFILE_MAX_COUNTERS 256
#define PROFILE_MAX_DUMPS 1000000000
#define PROFILE_MAX_TOTAL (INT64_MAX / 2)

struct amount {
	int64_t count, value, peak;
};

/* A stack under one set of labels. */
struct place {
	uint32_t node, labels;
};

struct place_link {
	struct place place;
	uint32_t index;
};

/* The part of a place's amount that came about in one bin. */
struct timed_amount {
	uint32_t place, bin;
	int64_t count, value;
};

struct column {
	struct counter counter;
	ARRAY(struct amount) amounts; /* by place; those beyond its end are zero */
	struct amount total;
	struct amount falls; /* the sum of the negative amounts that were added, which only a range has */
	uint32_t dumps;      /* how many of the dumps recorded it */
	bool periods_differ;
	uint32_t timed_dumps;             /* how many of them with times */
	ARRAY(struct timed_amount) times; /* empty in a part; a key may repeat, so use times_list() */
	struct time_error time_error;
};

/* What a process of a summed rank cost in one state and one bin of times_stretch_axis(). */
struct rank_stretch {
	int64_t process;
	const char *state;
	uint32_t column, bin;
	int64_t thread; /* 1 for the process's first thread, and 0 for the others or for all */
	/* The members above are the key. */
	int64_t value, mpi_value;
	uint32_t node; /* its dominant stack, in the profile that was loaded; see times_stretch_node() */
	uint32_t zero; /* in place of padding */
};

struct warning {
	const char *text;
	uint32_t is_local; /* it is about this analysis, so a merged dump does not pass it on */
};

/* Records the input in which a process was first met. The first four members identify the process. */
struct first_dump {
	const char *run, *host;
	int64_t pid, start_ns;
	uint32_t process;
	const char *input;
};

struct source_line {
	const char *path, *text;
	uint32_t number;
};

struct profile {
	struct strings *strings;
	struct tree tree; /* its keys are frames */
	TABLE(struct frame) frames;
	TABLE(struct object) objects;
	TABLE(struct stored_function) stored_functions;
	TABLE(struct unread_names) unread_names;
	TABLE(struct process) processes;
	TABLE(struct labels) labels;
	ARRAY(struct place) places;
	ARRAY(struct column) columns; /* the first is the default */
	ARRAY(struct loss) losses;
	ARRAY(struct heap_point) heap_points;
	ARRAY(struct heap_peak) heap_peaks;
	ARRAY(struct heap_sizes) heap_sizes;
	ARRAY(struct resident_parts) resident_parts;
	ARRAY(struct source_line) source_lines; /* file after file; empty unless they were asked for */
	TABLE(struct warning) warnings;
	uint32_t dumps;          /* a merged dump counts as those that went into it */
	uint32_t ranged_dumps;   /* how many of those had been cut to a range of time before they were read */
	uint32_t imported_heaps; /* how many are heap profiles of gperftools or jemalloc */
	bool has_imports;        /* an input is another tool's, which may not record what it lost */
	bool has_lineless_input; /* an input's format gives no source lines, however the program was built */
	bool has_unread_dwarf;   /* a binary has DWARF that could not be read, and a warning says why */
	bool has_bare_addresses; /* an input holds no names at all, so only files on disk can give them */
	bool is_salvaged;        /* the end of an input is missing */
	double scale;            /* by which the recorded amounts were multiplied; 0 if they were not */
	int64_t oldest_input_ns; /* when the oldest input file was written; ABSENT if none is a file */

	/* The traffic of MPI and of files. It is not loaded if the labels are dropped. */
	struct path_groups paths;
	ARRAY(struct size_bar) size_bars;
	struct rank_pairs rank_pairs;
	bool lacks_traffic; /* sizes and pairs are left out, since they cannot follow a filter or a range */
	bool lacks_pairs;   /* some pairs are left out, since only a part of their block of senders was asked
			       for */

	/* The stacks of these ranks are there only as a sum, under labels without a process. */
	struct rank_set summed_ranks;
	ARRAY(struct rank_block) rank_blocks;
	bool lacks_stacks;     /* only some ranks of a sum were asked for, so the sum is left out */
	bool lacks_rank_costs; /* a filter has changed the sum, which the blocks cannot follow */
	bool *kept_labels;     /* in a part, by set of labels: whether --thread keeps it; NULL for all */
	const struct profile *whole; /* for a part, the profile whose labels it shares; otherwise NULL */

	/* If to_ns is not 0, the amounts are only those of this time, and those of *_LIVE are changes. */
	struct time_range range;
	bool joins_ranges;            /* that range covers those of several inputs */
	TABLE(const char *) left_out; /* the names of counters that the inputs have and the profile lacks */

	/* The next members are filled only if the profile is loaded with times or with a range. */
	struct time_axis axis;
	struct bin_range bins;                    /* those of the range, or else all */
	ARRAY(int64_t) start_offsets;             /* by process: its start, counted from that of its run */
	ARRAY(struct recorded_axis) process_axes; /* by process; it ends before the first that has none */
	int64_t summed_width_ns;                  /* of the widest bins of an input's summed ranks */
	const char *input_without_axis;           /* the name of the first such input, or NULL */
	int64_t unread_start_ns, unread_end_ns;   /* the span of the ranks that --ranks leaves out, or 0 */
	struct packed_list resident_points;       /* see resident_points.h */
	struct packed_list rank_stretches;        /* of struct rank_stretch */
	ARRAY(uint32_t) moved_places; /* in a part, by place of its whole: the part's place plus one, or 0 */

	ARRAY(uint32_t) first_places;         /* by node: a place plus one */
	TABLE(struct place_link) more_places; /* the further places of nodes that have several */
	TABLE(struct first_dump) first_dumps;
};

void profile_init(struct profile *profile, struct strings *strings);

/* A part is what a filter leaves of a profile; see transform/select.h. It starts with the whole's frames,
 * counters and warnings, and no stacks. It borrows the other records, so it may be given only places, amounts
 * and warnings, and must not outlive the whole. */
void profile_init_part(struct profile *part, const struct profile *whole);

/* The profile may be all zeroes. */
void profile_free(struct profile *profile);

/* These return the index of the record, which is added unless an equal one is there. */
uint32_t profile_object(struct profile *profile, const struct object *object);
uint32_t profile_labels(struct profile *profile, const struct labels *labels);
uint32_t profile_place(struct profile *profile, struct place place);

/* Returns the index of the set of labels that has those of `labels`, and the path with this number in
 * profile->paths. For the number 0, that is `labels` itself. */
uint32_t profile_labels_with_path(struct profile *profile, uint32_t labels, uint32_t path);

/* Gives the labels their paths at the last level of grouping, and joins the places that become equal. Call it
 * once all inputs are read, and before any times are placed. */
void profile_regroup_paths(struct profile *profile);

/* Leaves out the sizes and the pairs of ranks, which are known only for all calls of the whole run. */
void profile_drop_traffic(struct profile *profile);

/* Returns the frame's index. If a frame with its key is there, the more detailed of the two is kept. */
uint32_t profile_frame(struct profile *profile, const struct frame *frame);

/* Adds a frame to serve as another's inline_parent. It never equals another frame, and no node may have it.
 */
uint32_t profile_inline_parent(struct profile *profile, const struct frame *frame);

/* Returns interned text that differs between builds of an object, or NULL if the dump does not tell them
 * apart. */
const char *object_identity(const struct object *object, struct strings *strings);

/* Copies of one binary, as in the folders of a batch's jobs, have one build id. Returns, for free(), the copy
 * that stands for each object: the one whose path sorts first. */
uint32_t *profile_originals(const struct profile *profile);

/* The stacks below this frame have no values. Each is the first address of the body of an OpenMP construct.
 */
#define MARKER_OPENMP_CONSTRUCTS "[OpenMP constructs]"

/* Returns the node of that frame at depth 1, or 0. */
uint32_t profile_constructs_node(const struct profile *profile);

/* Returns, for rank_set_free(), the MPI ranks that are there. */
struct rank_set profile_ranks(const struct profile *profile);

/* Sets the message for a stack that is deeper than PROFILE_MAX_DEPTH, and returns -1. */
int profile_refuse_depth(struct error *err);

/* Sets the message for a request that needs more than is kept of the summed ranks, and returns -1. */
int profile_refuse_summed(const struct profile *profile, struct error *err);

/* Returns a copy with the same key but no name or source, so that profile_frame() prefers any fuller
 * description. */
struct frame frame_bare(const struct frame *frame);

/* Whether its name is that of a function that a compiler has made of an OpenMP construct or task. */
bool frame_is_outlined(const struct frame *frame);

/* Follows inline_parent to its end. */
static inline const struct frame *profile_outer_frame(const struct profile *profile, uint32_t frame)
{
	while (profile->frames.items[frame].inline_parent)
		frame = profile->frames.items[frame].inline_parent;
	return &profile->frames.items[frame];
}

/* Adds the process and sets its index. Fails if another snapshot of it is there, since their amounts overlap.
 */
int profile_process(struct profile *profile, const struct process *process, const char *input,
		    uint32_t *index, struct error *err);

/* Adds one dump's counter, or merges it with the one of that name. */
int profile_counter(struct profile *profile, const struct counter *counter, uint32_t *column,
		    struct error *err);

/* Returns the counter's column, or NO_INDEX. Case does not matter, and a name of NULL is the default. */
uint32_t profile_find_counter(const struct profile *profile, const char *name);

/* Likewise, but returns the column itself, or NULL. */
const struct column *profile_find_column(const struct profile *profile, const char *name);

/* Like profile_find_counter(), for a name that the user gave. If the profile has no such counter but has the
 * number of that event's samples, the name stands for those. */
uint32_t profile_choose_counter(const struct profile *profile, const char *name);

/* Whether the inputs have a counter of this name, in any case, that the profile lacks. */
bool profile_left_out(const struct profile *profile, const char *name);

/* Makes the profile's range take in this one too. */
void profile_widen_range(struct profile *profile, struct time_range range);

/* Notes the time of a process that is not read, so that the job's time does not depend on --ranks. */
void profile_note_unread(struct profile *profile, int64_t start_ns, int64_t duration_ns);

void column_add_time_error(struct column *column, struct time_error error);

/* Fails, and changes nothing, if the sum of the sizes of the counter's amounts would pass the limit. Only the
 * count and value of a change, in a profile of a range, may be negative. */
int profile_add(struct profile *profile, uint32_t column, uint32_t place, struct amount amount,
		struct error *err);

/* Adds all that `whole` has at its place `from` to a place of one of its parts. */
int profile_copy_amounts(struct profile *part, struct place to, const struct profile *whole, uint32_t from,
			 struct error *err);

/* The text is one whole sentence, from the pool. A repeated one is kept once. */
void profile_add_warning(struct profile *profile, const char *text, bool is_local);

/* These add a warning from the arguments of printf(). The second sets its is_local. */
#define profile_warn(profile, ...) \
	profile_add_warning(profile, strings_format((profile)->strings, __VA_ARGS__), false)
#define profile_warn_locally(profile, ...) \
	profile_add_warning(profile, strings_format((profile)->strings, __VA_ARGS__), true)

static inline bool profile_is_ranged(const struct profile *profile)
{
	return profile->range.to_ns != 0;
}

/* Whether the start and the duration of a process are known, and fit on a time axis. */
static inline bool process_has_times(const struct process *process)
{
	return process->start_ns >= 0 && process->duration_ns >= 0 &&
	       process->duration_ns < TIME_MAX_NS - process->start_ns;
}

static inline struct amount column_amount(const struct column *column, uint32_t place)
{
	return place < column->amounts.count ? column->amounts.items[place] : (struct amount){ 0 };
}

static inline bool amount_is_zero(struct amount amount)
{
	return !amount.count && !amount.value && !amount.peak;
}

static inline int64_t combined(enum combine combine, int64_t a, int64_t b)
{
	return combine == COMBINE_SUM ? a + b : a > b ? a : b;
}

static inline void amount_add(struct amount *sum, struct amount part, enum combine combine)
{
	sum->count += part.count;
	sum->value = combined(combine, sum->value, part.value);
	sum->peak = combined(combine, sum->peak, part.peak);
}

/* Returns the longest period that divides both. */
int64_t common_period(int64_t a, int64_t b);

#endif
