/* Tells a profile database from any other. */
#include <strings.h>

#include "analyse/base/array.h"
#include "navigator/data/database.h"

#define INCOMPLETE "%s: is not a complete profile database: "

enum { NEWEST_VERSION = 1 };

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

static int check_table(struct database *db, const struct required_table *table, struct error *err)
{
	bool present;
	if (database_has_table(db, table->name, &present, err))
		return -1;
	if (!present)
		return error_set(err, INCOMPLETE "it has no table '%s'", database_name(db), table->name);

	for (const char *const *column = table->columns; *column; column++) {
		struct query *query = database_select(db, "SELECT name FROM pragma_table_info(:text)",
						      &(struct bindings){ .text = table->name }, err);
		for (present = false; query_next(query);)
			present |= strcasecmp(query_text(query, 0), *column) == 0;
		if (query_end(query))
			return -1;
		if (!present)
			return error_set(err, INCOMPLETE "table '%s' has no column '%s'", database_name(db),
					 table->name, *column);
	}
	return 0;
}

int database_check_schema(struct database *db, struct error *err)
{
	int64_t version;
	if (database_number(db, "PRAGMA user_version", NULL, &version, err))
		return -1;
	if (version > NEWEST_VERSION)
		return error_set(
			err,
			"%s: database version %lld needs a newer ipp-navigator; this one reads version %d",
			database_name(db), (long long)version, NEWEST_VERSION);
	for (size_t i = 0; i < LENGTH(required_tables); i++)
		if (check_table(db, &required_tables[i], err))
			return -1;

	int64_t rows, nameless;
	if (database_number(db, "SELECT count(*) FROM summary", NULL, &rows, err))
		return -1;
	if (rows != 1)
		return error_set(err, INCOMPLETE "table 'summary' has %lld rows instead of one",
				 database_name(db), (long long)rows);
	/* igprof's id columns have no type, and SQLite uses their indexes only if a + strips the type of the
	 * column that they are compared with. */
	if (database_number(db,
			    "SELECT count(*) FROM mainrows m LEFT JOIN symbols s ON s.id = +m.symbol_id"
			    " WHERE s.id IS NULL",
			    NULL, &nameless, err))
		return -1;
	if (nameless > 0)
		return error_set(err, INCOMPLETE "table 'symbols' lacks %lld of the functions",
				 database_name(db), (long long)nameless);
	return 0;
}
