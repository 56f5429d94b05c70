/* slice.h - one counter of a profile, narrowed to some labels: the analyser's view and graph of it, and the
 * indexes by which pages find their rows. One of four readers fills a slice, and from then on any thread may
 * read it. */
#ifndef NAVIGATOR_DATA_SLICE_H
#define NAVIGATOR_DATA_SLICE_H

#include "analyse/model/graph.h"
#include "navigator/data/stacks.h"

/* What identifies a function outside its slice. */
struct function_key {
	/* These three name it in an address, in this run and the next. The last two are NULL unless they are
	 * needed to tell it from functions of the same name. */
	const char *name, *file, *nth;
	uint64_t hash; /* of its whole name */
	uint32_t id;   /* its id in the run's ipp_functions or symbols, less 1, if the run has it */
};

/* The columns of igprof's tables that do not follow from a cost: ipp-analyse -D stores other percentages. */
struct table_columns {
	double percent;
	int64_t paths;
};

struct line_cost {
	struct cost self[SIDES], total[SIDES];
};

/* The cost that one set of labels has at one node. */
struct label_value {
	uint32_t node, label; /* of the view, and of that side's run */
	int64_t value, calls;
};

/* What some of the stacks that end in one function hold for one client; see analyse/transform/clients.h. */
struct holding {
	uint32_t function, client;
	bool is_leak;
	bool has_value, has_calls; /* each of the stacks has, on some side */
	/* The members above are the key. */
	struct cost held[SIDES];
};

/* The view serves only for reading. It has no pool of strings, and its functions have no hash index, so
 * view_function() and the analyser's transforms that add functions must not be given it. It may also lack
 * the self costs of its nodes, which slice_node_self() gives. */
struct slice {
	struct strings *strings;
	struct view view;   /* has only the functions and stacks that have values */
	struct graph graph; /* each row's edges are ordered by the size of their change, the largest first */
	struct cost total[SIDES];
	ARRAY(struct function_key) keys; /* by function */
	uint32_t *by_self, *by_hash;     /* graph.shown in two other orders */
	const char *caveat;              /* a sentence to show with the slice, or NULL */
	bool is_flat;                    /* calls, paths and edges were not kept */
	bool is_growth;                  /* its values are changes within a range, and may be negative */
	/* With is_growth, these are the sums of the run's positive values, and of the others' sizes. */
	int64_t gains, falls;
	struct cost overhead; /* the run's cost in ipp's own hooks, which is in no node and no total */

	/* Only a slice of igprof's tables has these. The first two are by function, and the last is by edge.
	 */
	ARRAY(struct table_columns) stored_selves, stored_totals, stored_edges;

	/* Only a slice of the call tree has these. In any other, `stacks` is NULL and the view has no nodes.
	 */
	const struct stacks *stacks;
	int64_t *totals[SIDES];  /* by node; NULL for a side that is absent */
	double *widths;          /* by node; NULL if they are the run's totals */
	struct line_cost *lines; /* by line of `stacks` */
	ARRAY(struct label_value) label_values[SIDES];
	/* Only without filters and a range. By node of the run's stacks: the view's node plus 1, or 0. */
	uint32_t *view_nodes;

	/* Only a slice of holdings has these. It has no edges, and its rows have only totals and ranks. */
	TABLE(struct holding) holdings;
};

/* Each reader is given a slice of which only strings, view.counter and view.has_baseline are set.
 * runs[SIDE_BASELINE] is NULL, or has that counter in the same tables. They are in call_tree.c, holdings.c,
 * igprof_tables.c and rank_tables.c. */
int slice_read_call_tree(struct slice *slice, const struct stacks *stacks,
			 const struct run *const runs[SIDES], const struct scope *scope, struct error *err);
int slice_read_holdings(struct slice *slice, const struct stacks *stacks, const struct run *const runs[SIDES],
			const struct scope *scope, struct error *err);
int slice_read_igprof_tables(struct slice *slice, const struct run *const runs[SIDES], struct error *err);
int slice_read_rank(struct slice *slice, const struct run *run, uint32_t counter, int64_t mpi_rank,
		    struct error *err);

/* A reader fills its slice in three steps. It adds the functions. It makes the graph's rows and
 * edge_lists, by graph_sum() or by slice_take_rows(). Then it calls slice_finish(). */
void slice_add_function(struct slice *slice, const struct function *function, uint32_t id);

/* Counts the run's own value of one stack among the gains or the falls, if the slice is of growth. */
static inline void slice_add_growth(struct slice *slice, int64_t value)
{
	if (slice->is_growth)
		*(value > 0 ? &slice->gains : &slice->falls) += llabs(value);
}

/* Takes over one row per function. With `keep_ranks` the rows must be in the order of their ranks. Otherwise
 * they are ranked here by the size of their change, and their old ranks only break ties. */
void slice_take_rows(struct slice *slice, struct graph_row *rows, bool keep_ranks);
void slice_finish(struct slice *slice);
void slice_free(struct slice *slice);

/* The row at an index below graph.shown.count, in the order of rank or of self cost. */
static inline const struct graph_row *slice_row(const struct slice *slice, uint32_t index, bool by_self)
{
	return &slice->graph.rows[by_self ? slice->by_self[index] : slice->graph.shown.items[index]];
}

static inline const struct function_key *slice_key(const struct slice *slice, const struct graph_row *row)
{
	return &slice->keys.items[row - slice->graph.rows];
}

/* These three return NULL if there is no such row. The name of slice_find() is that of a key, or a whole
 * name, and `file` and `nth` may be NULL. slice_find_id() serves to join the tables of one database. */
const struct graph_row *slice_find(const struct slice *slice, const char *name, const char *file,
				   const char *nth);
const struct graph_row *slice_find_id(const struct slice *slice, const char *name, uint32_t id);
const struct graph_row *slice_find_rank(const struct slice *slice, int64_t rank);

/* Whether the name in a key or an address stands for this whole name. */
bool slice_key_names(const char *key_name, const char *name);

/* What percentages are of. Growth may add up to nothing, so there it is what stacks gained or, if none did,
 * what they gave back. */
static inline int64_t slice_whole(const struct slice *slice)
{
	return slice->is_growth ? slice->gains ?: slice->falls : slice->total[SIDE_RUN].value;
}

/* The run's value as a percentage of that. */
double slice_percent(const struct slice *slice, const struct cost sides[SIDES]);

/* These give the columns as igprof's tables hold them or, for any other slice, as they follow from the graph.
 */
struct table_columns slice_row_columns(const struct slice *slice, const struct graph_row *row, bool is_self);
struct table_columns slice_edge_columns(const struct slice *slice, const struct graph_edge *edge);

/* How many sides the slice has: the baseline counts only if it is compared. */
static inline unsigned slice_sides(const struct slice *slice)
{
	return slice->view.has_baseline ? SIDES : 1;
}

/* A node's value together with that of its descendants. Calls are not summed. */
static inline struct node_costs slice_node_total(const struct slice *slice, uint32_t node)
{
	return (struct node_costs){ { { slice->totals[SIDE_RUN][node], 0 },
				      { slice->view.has_baseline ? slice->totals[SIDE_BASELINE][node] : 0,
					0 } } };
}

/* A node's own value. Do not use its calls. It may take as long as a visit to each of the node's children. */
struct node_costs slice_node_self(const struct slice *slice, uint32_t node);

/* See view_widths(). */
static inline double slice_node_width(const struct slice *slice, uint32_t node)
{
	return slice->widths ? slice->widths[node] : (double)slice->totals[SIDE_RUN][node];
}

/* Returns, for free(), whether each node is the function's or lies below one that is. */
bool *slice_nodes_under(const struct slice *slice, const struct graph_row *row);

/* The larger of the two sides' values, whatever their signs. */
static inline uint64_t cost_magnitude(const struct cost sides[SIDES])
{
	const uint64_t run = cost_change_size((struct cost[SIDES]){ sides[SIDE_RUN] }),
		       baseline = cost_change_size((struct cost[SIDES]){ sides[SIDE_BASELINE] });
	return run > baseline ? run : baseline;
}

/* These add values, and leave calls alone. Nothing bounds the values in a database's tables, so unlike
 * cost_add() they let a sum wrap around. */
static inline void value_add(struct cost *sum, int64_t value, enum combine combine)
{
	sum->value = combine == COMBINE_SUM ? (int64_t)((uint64_t)sum->value + (uint64_t)value)
					    : combined(combine, sum->value, value);
}

static inline void values_add(struct cost sum[SIDES], const struct cost part[SIDES], enum combine combine)
{
	for (enum side side = 0; side < SIDES; side++)
		value_add(&sum[side], part[side].value, combine);
}

#endif
