#include "navigator/data/slice.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/base/text.h"
#include "navigator/base/hash.h"

/* In an address, a name of more than MAX_KEY_BYTES is replaced by its start and its hash. */
enum { MAX_KEY_BYTES = 100, KEY_START_CHARACTERS = 40, HASH_DIGITS = 16 };

static int compare_totals(const void *left, const void *right, void *context)
{
	const struct graph_row *rows = context;
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return COMPARE(cost_change_size(rows[b].total), cost_change_size(rows[a].total))
		       ?: COMPARE(rows[a].rank, rows[b].rank);
}

static int compare_hashes(const void *left, const void *right, void *context)
{
	const struct slice *slice = context;
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct function_key *keys = slice->keys.items;
	const struct function *functions = slice->view.functions.items;
	return COMPARE(keys[a].hash, keys[b].hash) ?: strcmp(path_short(functions[a].file), path_short(functions[b].file)) ?: COMPARE(keys[a].id, keys[b].id);
}

static int largest_edge_first(const struct graph *graph, const struct graph_edge *a,
			      const struct graph_edge *b, enum direction direction)
{
	return COMPARE(cost_change_size(b->sides), cost_change_size(a->sides))
		       ?: COMPARE(graph_edge_end(graph, a, direction)->rank,
				  graph_edge_end(graph, b, direction)->rank);
}

void slice_add_function(struct slice *slice, const struct function *function, uint32_t id)
{
	const char *name = function->name;
	*array_push(&slice->view.functions) = *function;
	*array_push(&slice->keys) =
		(struct function_key){ name, .hash = hash_text(HASH_START, name), .id = id };
}

void slice_take_rows(struct slice *slice, struct graph_row *rows, bool keep_ranks)
{
	struct graph *graph = &slice->graph;
	graph->rows = rows;
	for (uint32_t i = 0; i < slice->view.functions.count; i++) {
		rows[i].function = &slice->view.functions.items[i];
		*array_push(&graph->shown) = i;
	}
	if (keep_ranks)
		return;
	array_sort(&graph->shown, compare_totals, rows);
	for (uint32_t i = 0; i < graph->shown.count; i++)
		rows[graph->shown.items[i]].rank = i + 1;
}

/* Shortens the long names in the keys, and tells functions of one name apart by their file and by a number.
 */
static void finish_keys(struct slice *slice)
{
	struct strings *strings = slice->strings;
	const struct function *functions = slice->view.functions.items;
	for (uint32_t i = 0, nth = 1; i < slice->keys.count; i++) {
		const uint32_t own = slice->by_hash[i], previous = slice->by_hash[i ? i - 1 : 0];
		struct function_key *key = &slice->keys.items[own], *before = &slice->keys.items[previous];
		const bool shares_name = i && before->hash == key->hash;
		if (!*key->name || strnlen(key->name, MAX_KEY_BYTES + 1) > MAX_KEY_BYTES)
			key->name = strings_format(strings, "%.*s~%016" PRIx64,
						   (int)text_prefix(key->name, KEY_START_CHARACTERS),
						   key->name, key->hash);
		if (shares_name) {
			before->file = path_short(functions[previous].file);
			key->file = path_short(functions[own].file);
		}
		nth = shares_name && strcmp(before->file, key->file) == 0 ? nth + 1 : 1;
		if (nth > 1)
			key->nth = strings_format(strings, "%u", nth);
	}
}

void slice_finish(struct slice *slice)
{
	graph_link_edges(&slice->graph, largest_edge_first);
	slice->by_self = graph_sorted_functions(&slice->graph, graph_compare_selves, slice->graph.rows);
	slice->by_hash = graph_sorted_functions(&slice->graph, compare_hashes, slice);
	finish_keys(slice);
}

void slice_free(struct slice *slice)
{
	void *const arrays[] = { slice->keys.items,
				 slice->by_self,
				 slice->by_hash,
				 slice->stored_selves.items,
				 slice->stored_totals.items,
				 slice->stored_edges.items,
				 slice->widths,
				 slice->lines,
				 slice->view_nodes };
	for (size_t i = 0; i < LENGTH(arrays); i++)
		free(arrays[i]);
	for (enum side side = 0; side < SIDES; side++) {
		free(slice->totals[side]);
		array_free(&slice->label_values[side]);
	}
	table_free(&slice->holdings);
	strings_destroy(slice->strings);
	graph_free(&slice->graph);
	view_free(&slice->view);
}

/* Returns how many functions come before the first whose hash, or else whose rank, is at least `wanted`. */
static uint32_t count_below(const struct slice *slice, bool by_hash, uint64_t wanted)
{
	uint32_t low = 0, high = slice->graph.shown.count;
	while (low < high) {
		const uint32_t middle = low + (high - low) / 2;
		if ((by_hash ? slice->keys.items[slice->by_hash[middle]].hash
			     : slice_row(slice, middle, false)->rank) < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Returns the row at an index of by_hash, or NULL if the rows with this hash end before it. */
static const struct graph_row *row_with_hash(const struct slice *slice, uint32_t index, uint64_t hash)
{
	return index < slice->keys.count && slice->keys.items[slice->by_hash[index]].hash == hash
		       ? &slice->graph.rows[slice->by_hash[index]]
		       : NULL;
}

/* A file may have been renamed since the address was made, so the best match among the functions of that name
 * is taken even if its file differs. */
static const struct graph_row *find_hash(const struct slice *slice, uint64_t hash, const char *file,
					 const char *nth)
{
	const struct graph_row *best = NULL, *row;
	int best_score = -1;
	for (uint32_t i = count_below(slice, true, hash); (row = row_with_hash(slice, i, hash)); i++) {
		const int score = 2 * !string_compare(path_short(row->function->file), file) +
				  !string_compare(slice_key(slice, row)->nth, nth);
		if (!best || score > best_score || (score == best_score && row->rank < best->rank)) {
			best = row;
			best_score = score;
		}
	}
	return best;
}

/* Returns the hash with which a key's shortened name ends, or else that of the name itself. */
static uint64_t hash_in_key(const char *name)
{
	const char *tilde = strrchr(name, '~');
	return tilde && strlen(tilde + 1) == HASH_DIGITS ? strtoull(tilde + 1, NULL, 16)
							 : hash_text(HASH_START, name);
}

bool slice_key_names(const char *key_name, const char *name)
{
	return strcmp(key_name, name) == 0 || hash_in_key(key_name) == hash_text(HASH_START, name);
}

const struct graph_row *slice_find(const struct slice *slice, const char *name, const char *file,
				   const char *nth)
{
	return find_hash(slice, hash_text(HASH_START, name), file, nth)
		       ?: find_hash(slice, hash_in_key(name), file, nth);
}

const struct graph_row *slice_find_id(const struct slice *slice, const char *name, uint32_t id)
{
	const uint64_t hash = hash_text(HASH_START, name);
	const struct graph_row *row;
	for (uint32_t i = count_below(slice, true, hash); (row = row_with_hash(slice, i, hash)); i++)
		if (slice_key(slice, row)->id == id)
			break;
	return row;
}

const struct graph_row *slice_find_rank(const struct slice *slice, int64_t rank)
{
	const uint32_t index = count_below(slice, false, (uint64_t)rank);
	return index < slice->graph.shown.count && slice_row(slice, index, false)->rank == rank
		       ? slice_row(slice, index, false)
		       : NULL;
}

double slice_percent(const struct slice *slice, const struct cost sides[SIDES])
{
	const int64_t whole = slice_whole(slice);
	return whole ? 100 * (double)sides[SIDE_RUN].value / (double)whole : 0;
}

struct table_columns slice_row_columns(const struct slice *slice, const struct graph_row *row, bool is_self)
{
	if (slice->stored_totals.count)
		return (is_self ? slice->stored_selves : slice->stored_totals).items[row - slice->graph.rows];
	return (struct table_columns){ slice_percent(slice, is_self ? row->self : row->total), row->paths };
}

struct table_columns slice_edge_columns(const struct slice *slice, const struct graph_edge *edge)
{
	if (slice->stored_edges.count)
		return slice->stored_edges.items[edge - slice->graph.edges.items];
	return (struct table_columns){ slice_percent(slice, edge->sides), edge->paths };
}

struct node_costs slice_node_self(const struct slice *slice, uint32_t node)
{
	if (slice->view.counter.combine != COMBINE_SUM)
		return view_self_costs(&slice->view, node);
	const struct node *nodes = slice->view.tree.nodes.items;
	struct node_costs self = slice_node_total(slice, node);
	for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling)
		for (enum side side = 0; side < slice_sides(slice); side++)
			self.sides[side].value -= slice->totals[side][child];
	return self;
}

bool *slice_nodes_under(const struct slice *slice, const struct graph_row *row)
{
	const struct node *nodes = slice->view.tree.nodes.items;
	const uint32_t function = (uint32_t)(row - slice->graph.rows), count = slice->view.tree.nodes.count;
	bool *under = allocate(count, sizeof *under);
	for (uint32_t node = 0; node < count; node++)
		under[node] = nodes[node].key == function || under[nodes[node].parent];
	return under;
}
