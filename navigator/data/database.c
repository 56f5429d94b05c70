#include "navigator/data/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAX_STRING_BYTES = 16 << 20, STEPS_PER_BUDGET_CHECK = 1000, WRITER_WAIT_MS = 2000 };

struct database {
	sqlite3 *connection;
	const char *path;
	double deadline_seconds;
	bool gave_up;
};

#define IS_A_DUMP "is a dump, not a database; make one with: ipp-analyse --db DATABASE DUMP"
#define IS_COMPRESSED "is compressed, not a database; if it is a dump, run: ipp-analyse --db DATABASE DUMP"
#define IS_SQL "is SQL text, not a database; make one with: sqlite3 DATABASE <FILE"

/* The files that people pass by mistake, by their first bytes. */
static const struct mistake {
	const char *start, *advice;
} mistakes[] = {
	{ "P=(", IS_A_DUMP }, { "\x1f\x8b", IS_COMPRESSED }, { "BZh", IS_COMPRESSED },
	{ "PRAGMA", IS_SQL }, { "BEGIN", IS_SQL },           { "--", IS_SQL },
};

static int check_start(int fd, const char *path, struct error *err)
{
	static const char magic[] = "SQLite format 3";
	struct stat status;
	if (fstat(fd, &status) == 0 && !S_ISREG(status.st_mode))
		return error_set(err, "%s: is not a regular file", path);

	char start[sizeof magic] = "";
	const ssize_t size = read(fd, start, sizeof start);
	if (size < 0)
		return error_set(err, "%s: cannot read: %s", path, strerror(errno));
	if (size == 0)
		return error_set(err, "%s: is empty; did the analysis fail?", path);
	if (memcmp(start, magic, sizeof magic) == 0)
		return 0;
	for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
		if (strncmp(start, mistakes[i].start, strlen(mistakes[i].start)) == 0)
			return error_set(err, "%s: %s", path, mistakes[i].advice);
	return error_set(err, "%s: is not an SQLite database", path);
}

/* SQLite would block on a pipe, and has one message for every file that it cannot use. */
static int check_file(const char *path, struct error *err)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return error_set(err, "%s: cannot open: %s", path, strerror(errno));
	const int rc = check_start(fd, path, err);
	close(fd);
	return rc;
}

static double thread_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int over_budget(void *context)
{
	struct database *db = context;
	db->gave_up = thread_seconds() > db->deadline_seconds;
	return db->gave_up;
}

static int fail(const struct database *db, struct error *err)
{
	if (db->gave_up)
		return error_set(err, "%s: gave up on a query after %d seconds", db->path,
				 DATABASE_BUDGET_SECONDS);
	return error_set(err, "%s: cannot read the profile: %s", db->path, sqlite3_errmsg(db->connection));
}

/* Unlike LIKE, this has no wildcards and takes linear time whatever the needle. */
static void contains(sqlite3_context *call, int count __attribute__((unused)), sqlite3_value **arguments)
{
	const char *haystack = (const char *)sqlite3_value_text(arguments[0]);
	const char *needle = (const char *)sqlite3_value_text(arguments[1]);
	sqlite3_result_int(call, haystack && needle && strcasestr(haystack, needle));
}

static int connect_read_only(struct database *db, struct error *err)
{
	/* With a folder in front, names such as "file:x" and ":memory:" mean nothing special. */
	char *name;
	if (asprintf(&name, "%s%s", db->path[0] == '/' ? "" : "./", db->path) < 0)
		return error_set(err, "%s: out of memory", db->path);
	const int rc = sqlite3_open_v2(name, &db->connection, SQLITE_OPEN_READONLY, NULL);
	free(name);
	if (rc != SQLITE_OK ||
	    sqlite3_exec(db->connection, "PRAGMA trusted_schema = OFF", NULL, NULL, NULL) != SQLITE_OK ||
	    sqlite3_create_function(db->connection, "contains", 2, SQLITE_UTF8, NULL, contains, NULL, NULL) !=
		    SQLITE_OK)
		return fail(db, err);
	sqlite3_limit(db->connection, SQLITE_LIMIT_LENGTH, MAX_STRING_BYTES);
	sqlite3_busy_timeout(db->connection, WRITER_WAIT_MS);
	return 0;
}

struct database *database_open(const char *path, struct error *err)
{
	if (check_file(path, err))
		return NULL;
	struct database *db = calloc(1, sizeof *db);
	if (!db) {
		error_set(err, "%s: out of memory", path);
		return NULL;
	}
	db->path = path;
	if (connect_read_only(db, err)) {
		database_close(db);
		return NULL;
	}
	return db;
}

void database_close(struct database *db)
{
	sqlite3_close(db->connection);
	free(db);
}

const char *database_path(const struct database *db)
{
	return db->path;
}

int database_begin(struct database *db, struct error *err)
{
	db->deadline_seconds = thread_seconds() + DATABASE_BUDGET_SECONDS;
	db->gave_up = false;
	sqlite3_progress_handler(db->connection, STEPS_PER_BUDGET_CHECK, over_budget, db);
	return sqlite3_exec(db->connection, "BEGIN", NULL, NULL, NULL) == SQLITE_OK ? 0 : fail(db, err);
}

void database_end(struct database *db)
{
	sqlite3_progress_handler(db->connection, 0, NULL, NULL);
	/* This fails only if an error has ended the transaction already. */
	sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
}

/* A name that the statement lacks has index 0, which SQLite declines to bind. */
static void bind_all(sqlite3_stmt *statement, const struct bindings *values)
{
	sqlite3_bind_text(statement, sqlite3_bind_parameter_index(statement, ":text"), values->text, -1,
			  SQLITE_STATIC);
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":id"), values->id);
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":limit"), values->limit);
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":offset"), values->offset);
}

int database_query(struct database *db, const char *sql, const struct bindings *bindings,
		   database_row_fn *each, void *context, struct error *err)
{
	sqlite3_stmt *statement;
	if (sqlite3_prepare_v2(db->connection, sql, -1, &statement, NULL) != SQLITE_OK)
		return fail(db, err);
	if (bindings)
		bind_all(statement, bindings);
	int step;
	/* SQLite checks the budget by its own steps, which leaves out the time spent on each row. */
	while ((step = sqlite3_step(statement)) == SQLITE_ROW && !over_budget(db))
		each(statement, context);
	const int rc = step == SQLITE_DONE ? 0 : fail(db, err);
	sqlite3_finalize(statement);
	return rc;
}

static void take_number(sqlite3_stmt *row, void *context)
{
	*(int64_t *)context = sqlite3_column_int64(row, 0);
}

int database_number(struct database *db, const char *sql, const struct bindings *bindings, int64_t *number,
		    struct error *err)
{
	*number = 0;
	return database_query(db, sql, bindings, take_number, number, err);
}

const char *database_text(sqlite3_stmt *row, int column)
{
	const unsigned char *text = sqlite3_column_text(row, column);
	return text ? (const char *)text : "";
}
