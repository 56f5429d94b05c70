/* database.h - a read-only connection to a file that may be damaged or made by a stranger.
 * One thread uses it at a time. Every function that returns int gives 0, or -1 with a message that
 * names the file. */
#ifndef NAVIGATOR_DATA_DATABASE_H
#define NAVIGATOR_DATA_DATABASE_H

#include <sqlite3.h>
#include <stdint.h>

#include "analyse/base/error.h"

/* The processor time that one transaction may take. Waiting for a slow disk does not count. */
#define DATABASE_BUDGET_SECONDS 5

struct database;

/* Returns NULL on failure. The path is kept, and must outlive the database. */
struct database *database_open(const char *path, struct error *err);
void database_close(struct database *db);
const char *database_path(const struct database *db);

/* Queries run between these two: they see one state of the file and share one budget. */
int database_begin(struct database *db, struct error *err);
void database_end(struct database *db);

/* The values of the parameters :text, :id, :limit and :offset. A statement uses those it needs. */
struct bindings {
	const char *text;
	int64_t id, limit, offset;
};

/* Called for each row. The row's strings last until it returns. */
typedef void database_row_fn(sqlite3_stmt *row, void *context);

/* Runs one statement, which may call contains(HAYSTACK, NEEDLE), a plain search that ignores ASCII case.
 * The SQL is the program's own: anything else goes in the bindings, which may be NULL. */
int database_query(struct database *db, const char *sql, const struct bindings *bindings,
		   database_row_fn *each, void *context, struct error *err);

/* Sets *number to the single value that the statement gives, or to 0 if it gives none. */
int database_number(struct database *db, const char *sql, const struct bindings *bindings, int64_t *number,
		    struct error *err);

/* A column as a string; SQL's NULL reads as "". */
const char *database_text(sqlite3_stmt *row, int column);

#endif
