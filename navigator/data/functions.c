#include "navigator/data/functions.h"

#include <stddef.h>

/* Every query gives these columns, then the percentage and the three of the edge. */
#define SELECT_FUNCTION                                                          \
	"SELECT m.id, s.name, f.name, m.self_count, m.self_calls, m.self_paths," \
	" m.cumulative_count, m.total_calls, m.total_paths, "
enum column { RANK, NAME, FILE_NAME, SELF, CUMULATIVE = SELF + 3, PERCENT = CUMULATIVE + 3, EDGE };

/* clang-format off */
/* igprof's id columns have no type, and SQLite uses their indexes only if a + strips the other side's. */
#define JOIN_NAMES " CROSS JOIN symbols s ON s.id = +m.symbol_id LEFT JOIN files f ON f.id = +s.filename_id"
#define FUNCTIONS_FROM(source) SELECT_FUNCTION "m.pct, 0, 0, 0 FROM " source " m" JOIN_NAMES
#define MATCHING \
	" FROM mainrows m WHERE :text = '' OR contains((SELECT name FROM symbols WHERE id = +m.symbol_id), :text)"

/* LIST and RELATED cut out the window before they join the names, which are slow to sort. */
#define ORDER_IN_WINDOW(order) " ORDER BY " order " LIMIT :limit OFFSET :offset"
#define LIST(order) FUNCTIONS_FROM("(SELECT *" MATCHING ORDER_IN_WINDOW(order) ")") " ORDER BY " order

/* Each table holds every edge. In both, self_id is the function at the far end from `key`. */
#define RELATED(table, key, prefix, order) \
	SELECT_FUNCTION "e.pct, e.value, e.calls, e.paths FROM (" \
		"SELECT self_id, pct, " prefix "count value, " prefix "calls calls, " prefix "paths paths" \
		" FROM " table " WHERE " key " = :id" ORDER_IN_WINDOW("value DESC, self_id") \
	") e CROSS JOIN mainrows m ON m.id = e.self_id" JOIN_NAMES " ORDER BY " order
/* clang-format on */

static const struct {
	const char *rows, *count;
} relations[] = {
	[RELATION_CALLERS] = { RELATED("parents", "child_id", "to_child_", "e.value, m.id DESC"),
			       "SELECT count(*) FROM parents WHERE child_id = :id" },
	[RELATION_CALLEES] = { RELATED("children", "parent_id", "from_parent_", "e.value DESC, m.id"),
			       "SELECT count(*) FROM children WHERE parent_id = :id" },
};

struct visit {
	function_fn *each;
	void *context;
};

static struct cost cost_at(sqlite3_stmt *row, int column)
{
	return (struct cost){
		.value = sqlite3_column_int64(row, column),
		.calls = sqlite3_column_int64(row, column + 1),
		.paths = sqlite3_column_int64(row, column + 2),
	};
}

static void take_function(sqlite3_stmt *row, void *context)
{
	const struct visit *visit = context;
	const struct function function = {
		.rank = sqlite3_column_int64(row, RANK),
		.name = database_text(row, NAME),
		.file = database_text(row, FILE_NAME),
		.self = cost_at(row, SELF),
		.cumulative = cost_at(row, CUMULATIVE),
		.edge = cost_at(row, EDGE),
		.percent = sqlite3_column_double(row, PERCENT),
	};
	visit->each(&function, visit->context);
}

int functions_list(struct database *db, enum function_order order, const char *search, struct window window,
		   function_fn *each, void *context, struct error *err)
{
	const char *sql = LIST("m.id");
	if (order == ORDER_SELF) {
		/* Sorting by magnitude cannot use the index, so it is kept for comparisons. */
		int64_t least;
		if (database_number(db, "SELECT min(self_count) FROM mainrows", NULL, &least, err))
			return -1;
		sql = least < 0 ? LIST("abs(m.self_count) DESC, m.id") : LIST("m.self_count DESC, m.id");
	}
	const struct bindings bindings = { .text = search, .limit = window.limit, .offset = window.offset };
	return database_query(db, sql, &bindings, take_function, &(struct visit){ each, context }, err);
}

int functions_count(struct database *db, const char *search, int64_t *count, struct error *err)
{
	return database_number(db, "SELECT count(*)" MATCHING, &(struct bindings){ .text = search }, count,
			       err);
}

int functions_find(struct database *db, int64_t rank, function_fn *each, void *context, struct error *err)
{
	return database_query(db, FUNCTIONS_FROM("mainrows") " WHERE m.id = :id LIMIT 1",
			      &(struct bindings){ .id = rank }, take_function,
			      &(struct visit){ each, context }, err);
}

int functions_related(struct database *db, int64_t rank, enum relation relation, struct window window,
		      function_fn *each, void *context, struct error *err)
{
	const struct bindings bindings = { .id = rank, .limit = window.limit, .offset = window.offset };
	return database_query(db, relations[relation].rows, &bindings, take_function,
			      &(struct visit){ each, context }, err);
}

int functions_count_related(struct database *db, int64_t rank, enum relation relation, int64_t *count,
			    struct error *err)
{
	return database_number(db, relations[relation].count, &(struct bindings){ .id = rank }, count, err);
}
