#include "navigator/data/database.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "analyse/base/libiberty.h"
#include "analyse/model/records.h"

enum { MAX_STRING_BYTES = 16 << 20, STEPS_PER_BUDGET_CHECK = 100000, WRITER_WAIT_MS = 2000 };
enum { BUDGET_SECONDS = 5, BYTES_PER_EXTRA_SECOND = 10000000, LEAST_ROW_BYTES = 4 };

/* Real queries take a few of SQLite's steps for each byte of the file. */
enum { BUDGET_STEPS_PER_BYTE = 200 };

struct query {
	struct database *db;
	sqlite3_stmt *statement;
	struct error *err;
	int status; /* what SQLite returned last */
	int64_t rows, steps_left;
	double deadline_seconds; /* a limit on steps is not enough, since one step can take long */
	bool gave_up;
};

struct database {
	sqlite3 *connection;
	const char *name;
	int64_t size;
	pthread_mutex_t lock; /* held while the query runs */
	struct query query;
};

static const char magic[] = "SQLite format 3";

/* Reads the first bytes of a file, and refuses any but a regular one, since SQLite would block on a pipe. */
static int read_start(const char *path, char start[sizeof magic], struct stat *status, struct error *err)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return error_set(err, "%s: cannot open: %s", path, strerror(errno));
	int rc = 0;
	memset(start, 0, sizeof magic);
	if (fstat(fd, status) != 0 || !S_ISREG(status->st_mode))
		rc = error_set(err, "%s: is not a regular file", path);
	else if (read(fd, start, sizeof magic) < 0)
		rc = error_set(err, "%s: cannot read: %s", path, strerror(errno));
	close(fd);
	return rc;
}

static bool is_sql(const char *start)
{
	return string_starts(start, "PRAGMA") || string_starts(start, "BEGIN") || string_starts(start, "--");
}

bool database_is_meant(const char *path)
{
	char start[sizeof magic];
	struct stat status;
	struct error ignored;
	if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
		return false;
	return read_start(path, start, &status, &ignored) || status.st_size == 0 || is_sql(start) ||
	       memcmp(start, magic, sizeof magic) == 0;
}

/* Says what is wrong with a file that is no database. SQLite has the same message for all of them. */
static int check_file(struct database *db, const char *path, struct error *err)
{
	char start[sizeof magic];
	struct stat status = { 0 };
	if (read_start(path, start, &status, err))
		return -1;
	db->size = status.st_size;
	if (db->size == 0)
		return error_set(err, "%s: is empty; did the analysis fail?", path);
	if (memcmp(start, magic, sizeof magic) == 0)
		return 0;
	if (is_sql(start))
		return error_set(
			err, "%s: is SQL text, not a database; make one with: sqlite3 DATABASE <FILE", path);
	return error_set(err, "%s: is not an SQLite database", path);
}

static double thread_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int over_budget(void *context)
{
	struct query *query = context;
	query->steps_left -= STEPS_PER_BUDGET_CHECK;
	query->gave_up = query->steps_left < 0 || thread_seconds() > query->deadline_seconds;
	return query->gave_up;
}

static int fail(const struct database *db, struct error *err)
{
	if (db->query.gave_up)
		return error_set(err, "%s: gave up on a query that costs more than the file's size explains",
				 db->name);
	return error_set(err, "%s: cannot read the profile: %s", db->name, sqlite3_errmsg(db->connection));
}

static int connect_read_only(struct database *db, const char *path, struct error *err)
{
	/* With a folder in front, names such as "file:x" and ":memory:" mean nothing special. */
	char *name = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);
	const int rc =
		sqlite3_open_v2(name, &db->connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
	free(name);
	if (rc != SQLITE_OK ||
	    sqlite3_exec(db->connection, "PRAGMA trusted_schema = OFF", NULL, NULL, NULL) != SQLITE_OK)
		return fail(db, err);
	sqlite3_limit(db->connection, SQLITE_LIMIT_LENGTH, MAX_STRING_BYTES);
	sqlite3_busy_timeout(db->connection, WRITER_WAIT_MS);
	sqlite3_progress_handler(db->connection, STEPS_PER_BUDGET_CHECK, over_budget, &db->query);
	return 0;
}

struct database *database_open(const char *path, const char *name, struct error *err)
{
	struct database *db = allocate(1, sizeof *db);
	*db = (struct database){ .name = name, .lock = PTHREAD_MUTEX_INITIALIZER };
	if (check_file(db, path, err) || connect_read_only(db, path, err)) {
		database_close(db);
		return NULL;
	}
	return db;
}

void database_close(struct database *db)
{
	if (db)
		sqlite3_close(db->connection);
	free(db);
}

const char *database_name(const struct database *db)
{
	return db->name;
}

/* A name that the statement lacks has index 0, which SQLite declines to bind. */
static void bind_all(sqlite3_stmt *statement, const struct bindings *values)
{
	sqlite3_bind_text(statement, sqlite3_bind_parameter_index(statement, ":text"), values->text, -1,
			  SQLITE_STATIC);
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":id"), values->id);
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":first"), values->first);
	sqlite3_bind_int64(statement, sqlite3_bind_parameter_index(statement, ":last"), values->last);
}

struct query *database_select(struct database *db, const char *sql, const struct bindings *bindings,
			      struct error *err)
{
	struct query *query = &db->query;
	pthread_mutex_lock(&db->lock);
	*query = (struct query){ .db = db, .err = err, .steps_left = db->size * BUDGET_STEPS_PER_BYTE };
	query->deadline_seconds =
		thread_seconds() + BUDGET_SECONDS + (double)db->size / BYTES_PER_EXTRA_SECOND;
	query->status = sqlite3_prepare_v2(db->connection, sql, -1, &query->statement, NULL);
	if (query->status == SQLITE_OK && bindings)
		bind_all(query->statement, bindings);
	return query;
}

bool query_next(struct query *query)
{
	if (!query->statement || (query->status = sqlite3_step(query->statement)) != SQLITE_ROW)
		return false;
	/* Only an SQL view can give more rows than the file has room for, and it may never end. */
	query->gave_up = ++query->rows > query->db->size / LEAST_ROW_BYTES;
	return !query->gave_up;
}

static int release(struct query *query, int rc)
{
	sqlite3_finalize(query->statement);
	pthread_mutex_unlock(&query->db->lock);
	return rc;
}

int query_end(struct query *query)
{
	return release(query, query->status == SQLITE_DONE ? 0 : fail(query->db, query->err));
}

int query_refuse(struct query *query)
{
	error_set(query->err, "%s: is damaged, in row %lld%s", query->db->name, (long long)query->rows,
		  strstr(sqlite3_sql(query->statement), " FROM ") ?: "");
	return release(query, -1);
}

int database_number(struct database *db, const char *sql, const struct bindings *bindings, int64_t *number,
		    struct error *err)
{
	struct query *query = database_select(db, sql, bindings, err);
	for (*number = 0; query_next(query);)
		*number = query_int(query, 0);
	return query_end(query);
}

int database_has_table(struct database *db, const char *table, bool *has, struct error *err)
{
	int64_t columns;
	const int rc = database_number(db, "SELECT count(*) FROM pragma_table_info(:text)",
				       &(struct bindings){ .text = table }, &columns, err);
	*has = columns > 0;
	return rc;
}

int64_t query_int(struct query *query, int column)
{
	return sqlite3_column_int64(query->statement, column);
}

int64_t query_known(struct query *query, int column)
{
	return sqlite3_column_type(query->statement, column) == SQLITE_NULL ? ABSENT
									    : query_int(query, column);
}

double query_real(struct query *query, int column)
{
	return sqlite3_column_double(query->statement, column);
}

const char *query_text(struct query *query, int column)
{
	return (const char *)sqlite3_column_text(query->statement, column) ?: "";
}

const char *query_intern(struct query *query, int column, struct strings *strings)
{
	return strings_intern(strings, (const char *)sqlite3_column_text(query->statement, column));
}
