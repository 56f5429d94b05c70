/* Reads the finished report in igprof's six tables into a graph. They are all that igprof's own databases
 * hold. In ipp's they give the first pages without the wait for the call tree. */
#include <math.h>

#include "analyse/model/noise.h"
#include "navigator/data/baseline_match.h"
#include "navigator/data/slice.h"

struct mainrow {
	uint64_t rank;
	uint32_t id, function;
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

	/* The rest is about the side that is being read. The last two are by row of its table `mainrows`. */
	enum side side;
	const struct run *run;
	struct error *err;
	ARRAY(struct mainrow) mainrows;
	ARRAY(struct function) functions;
};

/* Reads a value and the calls that follow it. Returns false if the value is too large for the view's period.
 */
static bool read_cost(const struct tables_reader *reader, struct query *query, int column, struct cost *cost)
{
	const int64_t period = reader->run->counters.items[reader->run->reported].counter.period;
	cost->calls = query_int(query, column + 1);
	return !__builtin_mul_overflow(query_int(query, column), period / reader->slice->view.counter.period,
				       &cost->value);
}

static int read_summary(const struct tables_reader *reader)
{
	const struct run *run = reader->run;
	struct view *view = &reader->slice->view;
	struct cost *total = &reader->slice->total[reader->side];
	struct query *query =
		database_select(run->db, "SELECT total_count, total_freq FROM summary", NULL, reader->err);
	while (query_next(query))
		if (!read_cost(reader, query, 0, total))
			return query_refuse(query);
	view->sample_weights[reader->side] = noise_sample_weight(&run->counters.items[run->reported].counter,
								 view->counter.period, *total);
	return query_end(query);
}

/* Gives each row of `mainrows` its function. For a function that only the baseline has, the stored columns
 * are 0. */
static void add_rows(struct tables_reader *reader)
{
	struct slice *slice = reader->slice;
	uint32_t *matches = baseline_match(slice->view.functions.items, slice->view.functions.count,
					   reader->functions.items, reader->functions.count);
	for (uint32_t i = 0; i < reader->mainrows.count; i++) {
		struct mainrow *mainrow = &reader->mainrows.items[i];
		const struct mainrow *own =
			reader->side == SIDE_RUN ? mainrow : &(struct mainrow){ .id = NO_INDEX };
		if ((mainrow->function = matches[i]) == reader->rows.count) {
			slice_add_function(slice, &reader->functions.items[i], own->id);
			array_push(&reader->rows)->rank = (uint32_t)mainrow->rank;
			*array_push(&slice->stored_selves) = own->stored_self;
			*array_push(&slice->stored_totals) = own->stored_total;
		}
		reader->rows.items[mainrow->function].self[reader->side] = mainrow->self;
		reader->rows.items[mainrow->function].total[reader->side] = mainrow->total;
	}
	free(matches);
}

/* The paths of a row, whose caller is 0, or of an edge, without those that have no cost in the counter. */
#define PATHS(column, callee, caller)                                                       \
	" " column " - ifnull((SELECT paths FROM ipp_empty_paths WHERE callee_id = " callee \
	" AND caller_id = " caller "), 0)"

/* Starts a query that uses PATHS(). igprof's databases, and ipp's older ones, do not say which paths are
 * empty. */
static struct query *select_with_paths(const struct tables_reader *reader, const char *sql)
{
	static const char stand_in[] =
		"WITH ipp_empty_paths (callee_id, caller_id, paths) AS (SELECT 0, 0, 0)";
	const struct run *run = reader->run;
	return database_select(
		run->db,
		run->has_empty_paths ? sql : strings_format(reader->slice->strings, "%s %s", stand_in, sql),
		NULL, reader->err);
}

static int read_mainrows(struct tables_reader *reader)
{
	/* igprof's id columns have no type, and SQLite uses their indexes only if a + strips the type of the
	 * column that they are compared with. */
	static const char sql[] =
		"SELECT m.id, m.symbol_id, s.name, f.name, pct, self_count, self_calls," PATHS(
			"self_paths", "m.id",
			"0") ","
			     " cumulative_count, total_calls," PATHS(
				     "total_paths", "m.id",
				     "0") " FROM mainrows m"
					  " CROSS JOIN symbols s ON s.id = +m.symbol_id"
					  " LEFT JOIN files f ON f.id = +s.filename_id ORDER BY m.id";
	struct query *query = select_with_paths(reader, sql);
	reader->mainrows.count = reader->functions.count = 0;
	while (query_next(query)) {
		struct mainrow row = { (uint64_t)query_int(query, 0),
				       .id = (uint32_t)query_int(query, 1) - 1 };
		if (row.rank > UINT32_MAX || !read_cost(reader, query, 5, &row.self) ||
		    !read_cost(reader, query, 8, &row.total))
			return query_refuse(query);
		row.stored_self.percent = slice_percent(reader->slice, (struct cost[SIDES]){ row.self });
		row.stored_self.paths = query_int(query, 7);
		row.stored_total = (struct table_columns){ query_real(query, 4), query_int(query, 10) };
		*array_push(&reader->mainrows) = row;
		struct function *function = array_push(&reader->functions);
		function->scope = function->name =
			strings_intern(reader->slice->strings, query_text(query, 2));
		function->file = strings_intern(reader->slice->strings, query_text(query, 3));
	}
	add_rows(reader);
	return query_end(query);
}

/* Returns the function whose rank is in the column, or NO_INDEX. */
static uint32_t function_at(const struct tables_reader *reader, struct query *query, int column)
{
	const struct mainrow *rows = reader->mainrows.items;
	const uint64_t rank = (uint64_t)query_int(query, column);
	const uint32_t count = COUNT_UP_TO(rows, reader->mainrows.count, rank, rank);
	return rows && count && rows[count - 1].rank == rank ? rows[count - 1].function : NO_INDEX;
}

static int read_edges(struct tables_reader *reader, enum direction direction)
{
	static const char *const sql[] = {
		[TO_CALLEES] = "SELECT parent_id, self_id, pct, from_parent_count, from_parent_calls," PATHS(
			"from_parent_paths", "self_id", "parent_id") " FROM children",
		[TO_CALLERS] = "SELECT self_id, child_id, pct, to_child_count, to_child_calls," PATHS(
			"to_child_paths", "child_id", "self_id") " FROM parents",
	};
	struct slice *slice = reader->slice;
	struct graph *graph = &slice->graph;
	struct query *query = select_with_paths(reader, sql[direction]);
	while (query_next(query)) {
		const struct edge_key key = { function_at(reader, query, 0), function_at(reader, query, 1),
					      direction };
		/* igprof also writes edges to functions that have no row. */
		if (key.caller == NO_INDEX || key.callee == NO_INDEX)
			continue;
		const uint32_t index = slice->view.has_baseline
					       ? table_intern(&reader->edges, &key, sizeof key)
					       : graph->edges.count;
		if (index == graph->edges.count) {
			*array_push(&graph->edges) = (struct graph_edge){ key.caller, .callee = key.callee };
			*array_push(&graph->edge_lists[direction]) = index;
			array_extend(&slice->stored_edges, graph->edges.count);
		}
		if (!read_cost(reader, query, 3, &graph->edges.items[index].sides[reader->side]))
			return query_refuse(query);
		if (reader->side == SIDE_RUN)
			slice->stored_edges.items[index] =
				(struct table_columns){ query_real(query, 2), query_int(query, 5) };
	}
	return query_end(query);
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

int slice_read_igprof_tables(struct slice *slice, const struct run *const runs[SIDES], struct error *err)
{
	struct tables_reader reader = { .slice = slice, .err = err };
	bool failed = false;
	for (; !failed && reader.side < slice_sides(slice); reader.side++) {
		reader.run = runs[reader.side];
		failed = read_summary(&reader) || read_mainrows(&reader) || read_edges(&reader, TO_CALLEES) ||
			 read_edges(&reader, TO_CALLERS);
	}
	table_free(&reader.edges);
	array_free(&reader.mainrows);
	array_free(&reader.functions);
	slice_take_rows(slice, reader.rows.items, !slice->view.has_baseline);
	slice->graph.is_relative = looks_relative(slice);
	slice_finish(slice);
	return failed ? -1 : 0;
}
