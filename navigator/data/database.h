/* database.h - read-only connections to a file that may be damaged or made by a stranger. Any thread may
 * query it. Every function that returns int gives 0, or -1 with a message that names the file. */
#ifndef NAVIGATOR_DATA_DATABASE_H
#define NAVIGATOR_DATA_DATABASE_H

#include <stdbool.h>
#include <stdint.h>

#include "analyse/base/error.h"
#include "analyse/base/strings.h"

/* So many threads can query at once, and any more wait. */
enum { DATABASE_CONNECTIONS = 9 };

struct database;

/* Whether the path is meant as a database, and so is not for the analyser. That includes an empty file, SQL
 * text, a pipe and a file that cannot be opened, for which database_open() has messages of its own. */
bool database_is_meant(const char *path);

/* Returns NULL on failure. The name is for messages, and must outlive the database. */
struct database *database_open(const char *path, const char *name, struct error *err);
void database_close(struct database *db);
const char *database_name(const struct database *db);

/* The values of the parameters :text, :id, :first and :last. A statement uses those it needs. */
struct bindings {
	const char *text;
	int64_t id, first, last;
};

/* A statement that is being run:
 *
 *	struct query *query = database_select(db, "SELECT ...", NULL, err);
 *	while (query_next(query))
 *		if (!use(query_int(query, 0)))
 *			return query_refuse(query);
 *	return query_end(query);
 *
 * The query holds one of the connections, so exactly one query_end() or query_refuse() must follow. Until
 * then the thread must neither start another query nor ask for a slice, since either can deadlock. */
struct query;

/* Starts a statement, within bounds on its rows and processor time that grow with the file's size. The SQL is
 * the program's own: anything else goes in the bindings, which may be NULL. A failure shows in query_end().
 */
struct query *database_select(struct database *db, const char *sql, const struct bindings *bindings,
			      struct error *err);

/* Moves to the next row. Returns false after the last one, or after a failure. */
bool query_next(struct query *query);
int query_end(struct query *query);

/* Ends the query because its current row shows that the database is damaged, and returns -1. */
int query_refuse(struct query *query);

/* These read a column of the current row. SQL's NULL reads as 0, except in query_known(), where it is ABSENT,
 * and in query_text(), where it is "". The text lasts until the next row, unless query_intern() puts it in a
 * pool; there NULL stays NULL. */
int64_t query_int(struct query *query, int column);
int64_t query_known(struct query *query, int column);
double query_real(struct query *query, int column);
const char *query_text(struct query *query, int column);
const char *query_intern(struct query *query, int column, struct strings *strings);

/* Sets *number to the single value that the statement gives, or to 0 if it gives none. */
int database_number(struct database *db, const char *sql, const struct bindings *bindings, int64_t *number,
		    struct error *err);

int database_has_table(struct database *db, const char *table, bool *has, struct error *err);

/* Fails, and says what is lacking, unless this is a profile database. Only igprof's six tables are required.
 * It is in schema_check.c. */
int database_check_schema(struct database *db, struct error *err);

#endif
