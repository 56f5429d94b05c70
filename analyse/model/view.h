/* view.h - one counter of a profile as a tree of functions, which is what most reports show.
 * transform/ builds and rewrites views. Values are in periods of the counter: ticks, bytes or counts.
 * The tree may hold stacks that have no value in this counter, since all counters of a profile share one
 * tree. */
#ifndef ANALYSE_MODEL_VIEW_H
#define ANALYSE_MODEL_VIEW_H

#include "analyse/model/profile.h"

/* ROLE_PROFILER is that of igprof's library and of [ipp overhead]. A view leaves out their self cost. */
enum role { ROLE_PLAIN, ROLE_ALLOCATOR, ROLE_PROFILER };

/* Function 0 is the root, <spontaneous>. */
struct function {
	const char *symbol; /* mangled */
	const char *scope;  /* keeps equal symbols apart; usually the file */
	const char *source; /* this and the line are set only in a view by line */
	uint32_t line;
	uint32_t group;   /* 0 unless costs are told apart by label */
	uint32_t inlined; /* 0 unless costs are told apart by their place in inlined code */
	/* The members above are the key. */
	enum role role;
	enum frame_kind kind;
	const char *jumper, *alias, *program; /* as in a frame */
	const char *file;                     /* of its object */
	const char *file_scope; /* keeps files of one base name apart, as `scope` does for symbols */
	const char *name;       /* demangled, as reports show it; view_from_spec() sets it last */
};

/* The labels that a view tells apart, as people read them; NULL where unknown or not asked for. */
struct group {
	const char *thread, *process, *rank, *region, *state, *host, *path;
};

/* A line of an inlined function; see inlined.h. */
struct inlined_place {
	const char *symbol, *source;
	uint64_t line;
};

struct cost {
	int64_t value, calls;
};

/* Without a baseline, that side is all zeroes. */
enum side { SIDE_RUN, SIDE_BASELINE, SIDES };

struct view {
	struct strings *strings;
	struct counter counter;
	bool has_baseline;
	/* The counter is a growth in a range of time, and so may be negative. No side of a view is: a stack's
	 * fall is moved to the other side, which raises the totals of both sides by `lift`. has_baseline is
	 * then always set, and is_growth_alone says that the second side has nothing but the falls. */
	bool is_growth_alone;
	struct cost lift;
	bool has_unused_rule;         /* some rule for merging functions matched nothing */
	bool has_groups;              /* each child of the root stands for a group, and is no frame */
	double sample_weights[SIDES]; /* the mean value of a sample; 0 where values are exact */
	TABLE(struct group) groups;
	TABLE(struct inlined_place) inlined_places;
	TABLE(struct function) functions;
	struct tree tree;               /* its keys are functions */
	ARRAY(struct cost) self[SIDES]; /* by node; those beyond the end are zero */
	uint32_t *frame_functions;      /* by frame of the run's profile, as they were before any rewriting */
	/* If asked for, by node of the run's profile: the node that has its cost, or NO_INDEX. */
	ARRAY(uint32_t) mapped_nodes;
};

void view_init(struct view *view, struct strings *strings, const struct counter *counter);
void view_free(struct view *view);

/* Returns the index of the function, which is added unless its key is there. */
uint32_t view_function(struct view *view, const struct function *function);

/* Returns, for free(), the function of `view` for each function of the other view, or 0 where it has none.
 * The other view gains the functions that it lacks, which the result does not cover. */
uint32_t *view_match_functions(const struct view *view, struct view *other);

void view_add(struct view *view, enum side side, uint32_t node, struct cost cost);

enum rebuild_flag {
	REBUILD_COLLAPSE = 1,       /* a node also joins a parent that has its function */
	REBUILD_KEEP_OUTERMOST = 2, /* the root's children never join, which gives igprof's counts of paths */
};

/* Makes the tree anew with these functions, one per node, and joins equal siblings. */
void view_rebuild(struct view *view, const uint32_t *functions, unsigned flags);

/* Returns, for free(), each node's value on one side together with that of its descendants. */
int64_t *view_side_totals(const struct view *view, enum side side);

struct node_costs {
	struct cost sides[SIDES];
};

/* Returns, for free(), each node's cost together with that of its descendants, on both sides. */
struct node_costs *view_cumulative_costs(const struct view *view);

/* Returns, for free(), how wide each node is in a flame graph. A stack is as wide as its larger side, so that
 * what has vanished since the baseline is still seen. Widths add up even where the values are maxima. */
double *view_widths(const struct view *view);

/* Whether the frames of functions with this role are left out of the view's stacks. An allocator's cost
 * belongs to its caller, and a profiler's frames are not the program's. */
static inline bool view_folds_role(const struct view *view, enum role role)
{
	return role == ROLE_PROFILER || (role == ROLE_ALLOCATOR && string_starts(view->counter.name, "MEM_"));
}

/* Returns how many nodes have a value of their own, and in *nodes, for free(), those nodes: the largest
 * first, and equals in the order of their names. */
uint32_t view_largest_nodes(const struct view *view, uint32_t **nodes);

/* Compares two uint32_t node numbers by the names of their functions; the context is the view. */
int view_compare_names(const void *left, const void *right, void *context);

static inline const struct function *view_node_function(const struct view *view, uint32_t node)
{
	return &view->functions.items[view->tree.nodes.items[node].key];
}

static inline struct cost view_self(const struct view *view, enum side side, uint32_t node)
{
	return node < view->self[side].count ? view->self[side].items[node] : (struct cost){ 0 };
}

static inline struct node_costs view_self_costs(const struct view *view, uint32_t node)
{
	return (struct node_costs){ { view_self(view, SIDE_RUN, node),
				      view_self(view, SIDE_BASELINE, node) } };
}

static inline void cost_add(struct cost *sum, struct cost part, enum combine combine)
{
	sum->value = combined(combine, sum->value, part.value);
	sum->calls += part.calls;
}

/* Adds `part` to `sum` on both sides, as the view's counter combines values. */
static inline void view_add_costs(const struct view *view, struct cost sum[SIDES],
				  const struct cost part[SIDES])
{
	for (enum side side = 0; side < SIDES; side++)
		cost_add(&sum[side], part[side], view->counter.combine);
}

static inline struct cost cost_change(const struct cost sides[SIDES])
{
	return (struct cost){ sides[SIDE_RUN].value - sides[SIDE_BASELINE].value,
			      sides[SIDE_RUN].calls - sides[SIDE_BASELINE].calls };
}

/* The magnitude of the change in value, which without a baseline is that of the value. It cannot overflow. */
static inline uint64_t cost_change_size(const struct cost sides[SIDES])
{
	uint64_t change = (uint64_t)sides[SIDE_RUN].value - (uint64_t)sides[SIDE_BASELINE].value;

	return sides[SIDE_RUN].value < sides[SIDE_BASELINE].value ? -change : change;
}

/* The larger of the two sides' values. */
static inline int64_t cost_size(const struct cost sides[SIDES])
{
	return combined(COMBINE_MAX, sides[SIDE_RUN].value, sides[SIDE_BASELINE].value);
}

/* Takes the lift out of one side's total. */
static inline struct cost view_true_total(const struct view *view, struct cost total)
{
	return (struct cost){ total.value - view->lift.value, total.calls - view->lift.calls };
}

/* The node's own value, less the baseline's. */
static inline int64_t view_self_value(const struct view *view, uint32_t node)
{
	return view_self(view, SIDE_RUN, node).value - view_self(view, SIDE_BASELINE, node).value;
}

#endif
