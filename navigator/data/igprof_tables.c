#include "navigator/data/igprof_tables.h"

#include <math.h>

#include "analyse/model/noise.h"
#include "navigator/data/baseline_match.h"

struct mainrow {
	uint64_t rank;
	uint32_t id;
	struct cost self, total;
	struct table_columns stored_self, stored_total;
};

/* The tables `children` and `parents` need not agree, so each has edges of its own in the graph. */
struct edge_key {
	uint32_t caller, callee, direction;
};

struct tables_reader {
	struct slice *slice;
	ARRAY(struct graph_row) rows;
	TABLE(struct edge_key) edges; /* with a baseline, the keys of the graph's edges */

	/* The rest is about the side that is being read. The last three are by row of its table `mainrows`.
	 */
	enum side side;
	enum direction direction;
	struct strings *strings;
	int64_t scale; /* from the side's period to the view's */
	ARRAY(struct mainrow) mainrows;
	ARRAY(struct function) functions;
	uint32_t *matches;
};

static bool read_cost(const struct tables_reader *reader, sqlite3_stmt *row, int column, struct cost *cost)
{
	cost->calls = sqlite3_column_int64(row, column + 1);
	return !__builtin_mul_overflow(sqlite3_column_int64(row, column), reader->scale, &cost->value);
}

static bool take_total(sqlite3_stmt *row, void *context)
{
	const struct tables_reader *reader = context;
	return read_cost(reader, row, 0, &reader->slice->total[reader->side]);
}

static bool take_mainrow(sqlite3_stmt *row, void *context)
{
	struct tables_reader *reader = context;
	const char *name = strings_intern(reader->strings, database_text(row, 2));
	struct mainrow *mainrow = array_push(&reader->mainrows);
	*array_push(&reader->functions) = (struct function){
		.name = name, .scope = name, .file = strings_intern(reader->strings, database_text(row, 3))
	};
	*mainrow = (struct mainrow){ .rank = (uint64_t)sqlite3_column_int64(row, 0),
				     .id = (uint32_t)sqlite3_column_int64(row, 1) - 1,
				     .stored_self.paths = sqlite3_column_int64(row, 7),
				     .stored_total = { sqlite3_column_double(row, 4),
						       sqlite3_column_int64(row, 10) } };
	const bool fits = mainrow->rank <= UINT32_MAX && read_cost(reader, row, 5, &mainrow->self) &&
			  read_cost(reader, row, 8, &mainrow->total);
	mainrow->stored_self.percent = slice_percent(reader->slice, (struct cost[SIDES]){ mainrow->self });
	return fits;
}

static void add_rows(struct tables_reader *reader)
{
	struct slice *slice = reader->slice;
	const bool is_run = reader->side == SIDE_RUN;
	reader->matches = baseline_match(slice->view.functions.items, slice->view.functions.count,
					 reader->functions.items, reader->functions.count);
	for (uint32_t i = 0; i < reader->mainrows.count; i++) {
		const struct mainrow *mainrow = &reader->mainrows.items[i];
		if (reader->matches[i] == reader->rows.count) {
			slice_add_function(slice, &reader->functions.items[i],
					   is_run ? mainrow->id : NO_INDEX);
			array_push(&reader->rows)->rank = (uint32_t)mainrow->rank;
			*array_push(&slice->stored_selves) =
				is_run ? mainrow->stored_self : (struct table_columns){ 0 };
			*array_push(&slice->stored_totals) =
				is_run ? mainrow->stored_total : (struct table_columns){ 0 };
		}
		reader->rows.items[reader->matches[i]].self[reader->side] = mainrow->self;
		reader->rows.items[reader->matches[i]].total[reader->side] = mainrow->total;
	}
}

/* Returns the function whose rank is in the column, or NO_INDEX. */
static uint32_t function_at(const struct tables_reader *reader, sqlite3_stmt *row, int column)
{
	const uint64_t rank = (uint64_t)sqlite3_column_int64(row, column);
	const uint32_t count = COUNT_UP_TO(reader->mainrows.items, reader->mainrows.count, rank, rank);
	return count && reader->mainrows.items[count - 1].rank == rank ? reader->matches[count - 1]
								       : NO_INDEX;
}

static bool take_edge(sqlite3_stmt *row, void *context)
{
	struct tables_reader *reader = context;
	struct slice *slice = reader->slice;
	struct graph *graph = &slice->graph;
	const struct edge_key key = { function_at(reader, row, 0), function_at(reader, row, 1),
				      reader->direction };
	struct cost cost;
	/* igprof also writes edges to functions that have no row. */
	if (key.caller == NO_INDEX || key.callee == NO_INDEX)
		return true;
	if (!read_cost(reader, row, 3, &cost))
		return false;
	const uint32_t index = slice->view.has_baseline ? table_intern(&reader->edges, &key, sizeof key)
							: graph->edges.count;
	if (index == graph->edges.count) {
		*array_push(&graph->edges) =
			(struct graph_edge){ .caller = key.caller, .callee = key.callee };
		*array_push(&graph->edge_lists[reader->direction]) = index;
		array_extend(&slice->stored_edges, graph->edges.count);
	}
	graph->edges.items[index].sides[reader->side] = cost;
	if (reader->side == SIDE_RUN)
		slice->stored_edges.items[index] =
			(struct table_columns){ sqlite3_column_double(row, 2), sqlite3_column_int64(row, 5) };
	return true;
}

static int read_side(struct tables_reader *reader, const struct run *run, struct error *err)
{
	static const char *const edges[] = {
		[TO_CALLEES] = "SELECT parent_id, self_id, pct, from_parent_count, from_parent_calls,"
			       " from_parent_paths FROM children",
		[TO_CALLERS] = "SELECT self_id, child_id, pct, to_child_count, to_child_calls,"
			       " to_child_paths FROM parents",
	};
	const struct counter *counter = &run->counters.items[run->reported].counter;
	struct view *view = &reader->slice->view;
	reader->scale = counter->period / view->counter.period;
	reader->mainrows.count = reader->functions.count = 0;
	/* igprof's id columns have no type, and SQLite uses their indexes only if a + strips the type of the
	 * column that they are compared with. */
	if (database_query(run->db, "SELECT total_count, total_freq FROM summary", NULL, take_total, reader,
			   err) ||
	    database_query(
		    run->db,
		    "SELECT m.id, m.symbol_id, s.name, f.name, pct, self_count, self_calls, self_paths,"
		    " cumulative_count, total_calls, total_paths FROM mainrows m"
		    " CROSS JOIN symbols s ON s.id = +m.symbol_id"
		    " LEFT JOIN files f ON f.id = +s.filename_id ORDER BY m.id",
		    NULL, take_mainrow, reader, err))
		return -1;
	add_rows(reader);
	view->sample_weights[reader->side] =
		noise_sample_weight(counter, view->counter.period, reader->slice->total[reader->side]);
	int rc = 0;
	for (reader->direction = 0; rc == 0 && reader->direction < DIRECTIONS; reader->direction++)
		rc = database_query(run->db, edges[reader->direction], NULL, take_edge, reader, err);
	free(reader->matches);
	return rc;
}

/* No table says that a report is a comparison made with -D, but its percentages are then not shares of the
 * total. */
static bool looks_relative(const struct slice *slice)
{
	for (uint32_t i = 0; slice->total[SIDE_RUN].value && i < slice->stored_totals.count && i < 100; i++)
		if (fabs(fabs(slice->stored_totals.items[i].percent) -
			 fabs(slice_percent(slice, slice->graph.rows[i].total))) > 0.1)
			return true;
	return false;
}

int igprof_tables_read(struct slice *slice, const struct run *const runs[SIDES], struct error *err)
{
	struct tables_reader reader = { .slice = slice, .strings = runs[SIDE_RUN]->strings };
	int rc = 0;
	for (; rc == 0 && reader.side < SIDES && runs[reader.side]; reader.side++)
		rc = read_side(&reader, runs[reader.side], err);
	table_free(&reader.edges);
	array_free(&reader.mainrows);
	array_free(&reader.functions);
	slice_take_rows(slice, reader.rows.items, !slice->view.has_baseline);
	slice->graph.is_relative = looks_relative(slice);
	slice_finish(slice, reader.strings);
	return rc;
}
