#include "navigator/data/profile.h"

#include <stdio.h>
#include <string.h>

#define INCOMPLETE "%s: is not a complete profile database: "

static const struct required_table {
	const char *name, *columns[10];
} required_tables[] = {
	{ "summary", { "counter", "total_count", "total_freq", "tick_period" } },
	{ "files", { "id", "name" } },
	{ "symbols", { "id", "name", "filename_id" } },
	{ "mainrows",
	  { "id", "symbol_id", "self_count", "cumulative_count", "self_calls", "total_calls", "self_paths",
	    "total_paths", "pct" } },
	{ "children",
	  { "self_id", "parent_id", "from_parent_count", "from_parent_calls", "from_parent_paths", "pct" } },
	{ "parents", { "self_id", "child_id", "to_child_count", "to_child_calls", "to_child_paths", "pct" } },
};

static const char *const unit_names[] = {
	[UNIT_COUNT] = "count",
	[UNIT_BYTES] = "bytes",
	[UNIT_NANOSECONDS] = "nanoseconds",
};

static int count_columns(struct database *db, const char *table, int64_t *count, struct error *err)
{
	return database_number(db, "SELECT count(*) FROM pragma_table_info(:text)",
			       &(struct bindings){ .text = table }, count, err);
}

struct column_search {
	const char *name;
	bool found;
};

static void match_column(sqlite3_stmt *row, void *context)
{
	struct column_search *search = context;
	search->found |= strcasecmp(database_text(row, 0), search->name) == 0;
}

static int check_table(struct database *db, const struct required_table *table, struct error *err)
{
	int64_t columns;
	if (count_columns(db, table->name, &columns, err))
		return -1;
	if (columns == 0)
		return error_set(err, INCOMPLETE "it has no table '%s'", database_path(db), table->name);

	for (const char *const *column = table->columns; *column; column++) {
		struct column_search search = { .name = *column };
		if (database_query(db, "SELECT name FROM pragma_table_info(:text)",
				   &(struct bindings){ .text = table->name }, match_column, &search, err))
			return -1;
		if (!search.found)
			return error_set(err, INCOMPLETE "table '%s' has no column '%s'", database_path(db),
					 table->name, *column);
	}
	return 0;
}

static int check_contents(struct database *db, struct error *err)
{
	for (size_t i = 0; i < sizeof required_tables / sizeof *required_tables; i++)
		if (check_table(db, &required_tables[i], err))
			return -1;

	struct summary summary;
	int64_t nameless;
	if (profile_summary(db, &summary, err) ||
	    database_number(db,
			    "SELECT count(*) FROM mainrows m LEFT JOIN symbols s ON s.id = +m.symbol_id"
			    " WHERE s.id IS NULL",
			    NULL, &nameless, err))
		return -1;
	if (nameless > 0)
		return error_set(err, INCOMPLETE "table 'symbols' lacks %lld of the functions",
				 database_path(db), (long long)nameless);
	return 0;
}

int profile_check(struct database *db, struct error *err)
{
	if (database_begin(db, err))
		return -1;
	const int rc = check_contents(db, err);
	database_end(db);
	return rc;
}

/* igprof's databases declare no units, so there the counter's name has to tell. */
static void take_summary(sqlite3_stmt *row, void *context)
{
	struct summary *summary = context;
	const char *counter = database_text(row, 0);
	*summary = (struct summary){
		.unit = strncmp(counter, "MEM_", strlen("MEM_")) == 0 ? UNIT_BYTES : UNIT_COUNT,
		.period = 1,
		.maximum = sqlite3_strglob("*_MAX", counter) == 0,
		.total = sqlite3_column_int64(row, 1),
		.calls = sqlite3_column_int64(row, 2),
		.functions = sqlite3_column_int64(row, 4),
		.relative = sqlite3_column_int(row, 5),
	};
	snprintf(summary->counter, sizeof summary->counter, "%s", counter);

	const double tick_seconds = sqlite3_column_double(row, 3);
	if (strcmp(counter, "PERF_TICKS") == 0 && tick_seconds > 0) {
		summary->unit = UNIT_NANOSECONDS;
		summary->period = tick_seconds * 1e9;
		summary->sampled = true;
	}
}

static void take_declaration(sqlite3_stmt *row, void *context)
{
	struct summary *summary = context;
	summary->unit = UNIT_COUNT;
	for (size_t unit = 0; unit < sizeof unit_names / sizeof *unit_names; unit++)
		if (strcmp(database_text(row, 0), unit_names[unit]) == 0)
			summary->unit = (enum unit)unit;
	summary->period = sqlite3_column_double(row, 1);
	summary->maximum = strcmp(database_text(row, 2), "max") == 0;
	summary->sampled = strcmp(database_text(row, 3), "sampled") == 0;
}

/* Runs a query on a table that igprof's databases lack, if it is there. */
static int query_optional(struct database *db, const char *table, const char *sql, database_row_fn *each,
			  void *context, struct error *err)
{
	int64_t columns;
	if (count_columns(db, table, &columns, err))
		return -1;
	return columns > 0 ? database_query(db, sql, NULL, each, context, err) : 0;
}

int profile_summary(struct database *db, struct summary *summary, struct error *err)
{
	int64_t rows;
	if (database_number(db, "SELECT count(*) FROM summary", NULL, &rows, err))
		return -1;
	if (rows != 1)
		return error_set(err, INCOMPLETE "table 'summary' has %lld rows instead of one",
				 database_path(db), (long long)rows);

	/* No table says that a profile is a comparison made with -D, but its percentages show it. */
	if (database_query(
		    db,
		    "SELECT counter, total_count, total_freq, tick_period, (SELECT count(*) FROM mainrows),"
		    " EXISTS (SELECT 1 FROM (SELECT * FROM mainrows ORDER BY id LIMIT 100)"
		    "  WHERE abs(abs(pct) - abs(100.0 * cumulative_count / total_count)) > 0.1)"
		    " FROM summary",
		    NULL, take_summary, summary, err))
		return -1;
	return query_optional(db, "ipp_counters",
			      "SELECT unit, period, combine, method FROM ipp_counters"
			      " WHERE name = (SELECT counter FROM summary) AND period > 0",
			      take_declaration, summary, err);
}

struct note_visit {
	profile_note_fn *each;
	void *context;
};

static void take_note(sqlite3_stmt *row, void *context)
{
	const struct note_visit *visit = context;
	visit->each(database_text(row, 0), visit->context);
}

int profile_notes(struct database *db, profile_note_fn *each, void *context, struct error *err)
{
	struct note_visit visit = { each, context };
	return query_optional(db, "ipp_notes", "SELECT text FROM ipp_notes ORDER BY id", take_note, &visit,
			      err);
}
