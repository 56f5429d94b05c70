/* database.h - a read-only connection to a file that may be damaged or made by a stranger.
 * One thread uses it at a time. Every function that returns int gives 0, or -1 with a message that
 * names the file. */
#ifndef NAVIGATOR_DATA_DATABASE_H
#define NAVIGATOR_DATA_DATABASE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "analyse/base/error.h"

struct database;

/* Whether the path is meant as a database, and so is not for the analyser. That includes an empty file and
 * SQL text, for which database_open() has messages of its own. */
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

/* Is called for each row, and returns false if the row shows that the database is damaged. The row's strings
 * last until it returns. */
typedef bool database_row_fn(sqlite3_stmt *row, void *context);

/* Runs one statement, within bounds on its rows and processor time that grow with the file's size.
 * The SQL is the program's own: anything else goes in the bindings, which may be NULL. */
int database_query(struct database *db, const char *sql, const struct bindings *bindings,
		   database_row_fn *each, void *context, struct error *err);

/* Sets *number to the single value that the statement gives, or to 0 if it gives none. */
int database_number(struct database *db, const char *sql, const struct bindings *bindings, int64_t *number,
		    struct error *err);

int database_has_table(struct database *db, const char *table, bool *has, struct error *err);

/* A column as a number; SQL's NULL reads as -1. */
int64_t database_known(sqlite3_stmt *row, int column);

/* A column as a string; SQL's NULL reads as "". */
const char *database_text(sqlite3_stmt *row, int column);

#endif
