/* Reads one counter of the heap into a slice of holdings. The heap page shows several counters, and a call
 * tree for each would take many times the memory and the time. So this file keeps only the stack of the
 * current row, and sums as it moves from one stack to the next. */
#include "analyse/transform/clients.h"
#include "analyse/transform/leaks.h"
#include "navigator/base/hash.h"
#include "navigator/data/range.h"
#include "navigator/data/value_rows.h"

/* What is known of one function of the stacks. */
struct summed_function {
	struct cost total[SIDES];
	uint32_t open;   /* how many of the levels have it */
	uint32_t depth;  /* the least of its levels */
	uint32_t number; /* among the slice's functions */
	enum owner owner;
	bool is_met, can_be_client;
};

/* One recorded node of the current stack. A node that a view would fold repeats the level above it. */
struct level {
	uint64_t path;     /* a hash of the functions from the root to here */
	struct cost total; /* of the rows at and below it so far */
	uint32_t node, function, client, depth;
	struct nearest_clients nearest;
	enum verdict verdict;
	bool is_folded;
};

/* One row of values. */
struct held_row {
	uint64_t path; /* as in its level */
	struct cost cost;
	uint32_t function, client;
	enum side side;
	bool is_leak;
};

struct holdings_reader {
	struct slice *slice;
	const struct stacks *stacks;
	enum side side;
	struct summed_function *functions;
	ARRAY(struct level) levels; /* only the first `height` are in use */
	uint32_t height;
	ARRAY(uint32_t) missing;
	ARRAY(struct held_row) rows;
	bool has_odd_row; /* the value or the calls of some row are not positive */
};

static struct summed_function *meet(const struct holdings_reader *reader, uint32_t index, uint32_t depth)
{
	const struct function *function = &reader->stacks->functions.items[index];
	struct summed_function *summed = &reader->functions[index];
	if (!summed->is_met) {
		*summed = (struct summed_function){ .depth = depth, .is_met = true };
		summed->can_be_client = index && clients_include(function);
		summed->owner = index ? leaks_owner(function, &(struct suppressions){ 0 }) : OWNER_PROGRAM;
	}
	if (depth < summed->depth)
		summed->depth = depth;
	summed->open++;
	return summed;
}

static void enter(struct holdings_reader *reader, uint32_t node)
{
	const struct stacks *stacks = reader->stacks;
	const uint32_t function = stacks_frame(stacks, reader->side, node)->function;
	if (reader->height == reader->levels.count)
		array_extend(&reader->levels, (size_t)reader->height + 1);
	struct level *level = &reader->levels.items[reader->height++];
	*level = level[-1];
	level->node = node;
	level->total = (struct cost){ 0 };
	level->is_folded = stacks->nodes[reader->side].items[node].continues_parent ||
			   view_folds_role(&reader->slice->view, stacks->functions.items[function].role);
	if (level->is_folded)
		return;
	const struct summed_function *summed = meet(reader, function, ++level->depth);
	level->path = hash_word(level->path, function);
	level->function = function;
	level->client = clients_step(&level->nearest, function, summed->can_be_client);
	level->verdict = leaks_verdict(level->verdict, summed->owner);
}

static void leave(struct holdings_reader *reader)
{
	const enum combine combine = reader->slice->view.counter.combine;
	struct level *level = &reader->levels.items[--reader->height];
	struct summed_function *summed = &reader->functions[level->function];
	if (!level->is_folded && --summed->open == 0)
		cost_add(&summed->total[reader->side], level->total, combine);
	if (reader->height)
		cost_add(&level[-1].total, level->total, combine);
}

/* Makes the node the last of the levels. A node's id is higher than those of its ancestors. */
static void move_to(struct holdings_reader *reader, uint32_t node)
{
	for (uint32_t last; (last = reader->levels.items[reader->height - 1].node) != node;) {
		if (last > node) {
			leave(reader);
		} else {
			*array_push(&reader->missing) = node;
			node = reader->stacks->nodes[reader->side].items[node].parent;
		}
	}
	while (reader->missing.count)
		enter(reader, reader->missing.items[--reader->missing.count]);
}

static void take_value(void *context, uint32_t node, uint32_t label __attribute__((unused)), struct cost cost)
{
	struct holdings_reader *reader = context;
	move_to(reader, node);
	struct level *level = &reader->levels.items[reader->height - 1];
	cost_add(&level->total, cost, reader->slice->view.counter.combine);
	*array_push(&reader->rows) =
		(struct held_row){ level->path,   cost,         level->function,
				   level->client, reader->side, level->verdict == VERDICT_LEAK };
	reader->has_odd_row |= cost.value <= 0 || cost.calls <= 0;
}

/* Adds the functions that were met, in the order in which a slice of the call tree has them. */
static void add_functions(const struct holdings_reader *reader)
{
	struct slice *slice = reader->slice;
	ARRAY(struct graph_row) rows = { 0 };
	for (uint32_t id = 0; id < reader->stacks->functions.count; id++) {
		struct summed_function *summed = &reader->functions[id];
		if (!summed->is_met)
			continue;
		summed->number = rows.count;
		slice_add_function(slice, &reader->stacks->functions.items[id], id);
		*array_push(&rows) = (struct graph_row){ .depth = summed->depth,
							 .paths = 1,
							 .total = { summed->total[SIDE_RUN],
								    summed->total[SIDE_BASELINE] } };
	}
	slice->graph.rows = rows.items;
	graph_rank(&slice->graph, &slice->view);
}

/* Rows with the same functions count as one stack, as in a view. That decides whether the stack has a value
 * and calls, and whether it grew, but only if there are odd rows, as for blocks of no bytes or for growth. So
 * only then are they sorted to bring them together. */
static void add_holdings(struct holdings_reader *reader)
{
	struct slice *slice = reader->slice;
	if (reader->has_odd_row)
		array_sort(&reader->rows, compare_first_uint64, NULL);
	for (const struct held_row *row = reader->rows.items, *end = array_end(&reader->rows); row != end;) {
		struct cost held[SIDES] = { 0 };
		struct holding key = { reader->functions[row->function].number,
				       reader->functions[row->client].number, .is_leak = row->is_leak };
		for (const uint64_t path = row->path; row != end && row->path == path; row++)
			cost_add(&held[row->side], row->cost, slice->view.counter.combine);
		slice_add_growth(slice, held[SIDE_RUN].value);
		key.has_value = held[SIDE_RUN].value || held[SIDE_BASELINE].value;
		key.has_calls = held[SIDE_RUN].calls || held[SIDE_BASELINE].calls;
		view_add_costs(&slice->view,
			       table_entry(&slice->holdings, &key,
					   offsetof(struct holding, has_calls) + sizeof key.has_calls)
				       ->held,
			       held);
	}
}

int slice_read_holdings(struct slice *slice, const struct stacks *stacks, const struct run *const runs[SIDES],
			const struct scope *scope, struct error *err)
{
	struct holdings_reader reader = {
		slice, stacks, .functions = allocate(stacks->functions.count, sizeof *reader.functions)
	};
	int rc = 0;
	slice->is_growth = range_is_growth(runs[SIDE_RUN], scope);
	array_extend(&reader.levels, 1);
	for (; rc == 0 && reader.side < slice_sides(slice); reader.side++) {
		reader.levels.items[reader.height++] = (struct level){ .path = HASH_START };
		meet(&reader, 0, 0);
		rc = value_rows_read(slice, stacks, reader.side, runs[reader.side], scope, take_value,
				     &reader, err);
		while (reader.height)
			leave(&reader);
		slice->total[reader.side] = reader.functions[0].total[reader.side];
	}
	add_functions(&reader);
	add_holdings(&reader);
	slice_finish(slice);
	array_free(&reader.rows);
	array_free(&reader.missing);
	array_free(&reader.levels);
	free(reader.functions);
	return rc;
}
