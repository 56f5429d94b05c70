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
#include "navigator/base/attempt.h"

enum {
	MAX_STRING_BYTES = 16 << 20,
	STEPS_PER_BUDGET_CHECK = 100000,
	WRITER_WAIT_MS = 2000,
	MOST_OPENINGS = 10
};
enum { BUDGET_SECONDS = 5, BYTES_PER_EXTRA_SECOND = 10000000, LEAST_ROW_BYTES = 4 };

/* Real queries take a few of SQLite's steps for each byte of the file. */
enum { BUDGET_STEPS_PER_BYTE = 200 };

/* SQLite takes some 10 ms for these. */
enum { QUICK_STEPS = 1000000 };

/* One connection, and the statement that it runs. */
struct query {
	struct database *db;
	sqlite3 *connection;
	struct query *next_idle;
	struct attempt_cleanup cleanup;
	sqlite3_stmt *statement;
	struct error *err;
	int status; /* what SQLite returned last */
	int64_t rows, steps_left;
	double deadline_seconds; /* a limit on steps is not enough, since one step can take long */
	bool gave_up;
	bool is_slow; /* it was stopped, since it is too much for a quick attempt */
};

/* All connections are opened at the start, since the file may be removed or replaced afterwards. */
struct database {
	const char *name;
	int64_t size;
	struct query queries[DATABASE_CONNECTIONS];
	pthread_mutex_t lock; /* guards `idle` */
	pthread_cond_t has_idle;
	struct query *idle;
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
	query->is_slow = attempt_is_quick() &&
			 query->db->size * BUDGET_STEPS_PER_BYTE - query->steps_left >= QUICK_STEPS;
	return query->gave_up || query->is_slow;
}

static int fail(const struct query *query, struct error *err)
{
	if (query->gave_up)
		return error_set(err, "%s: gave up on a query that costs more than the file's size explains",
				 query->db->name);
	return error_set(err, "%s: cannot read the profile: %s", query->db->name,
			 sqlite3_errmsg(query->connection));
}

static int connect_read_only(struct query *query, const char *path, struct error *err)
{
	if (sqlite3_open_v2(path, &query->connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) !=
		    SQLITE_OK ||
	    sqlite3_exec(query->connection, "PRAGMA trusted_schema = OFF", NULL, NULL, NULL) != SQLITE_OK)
		return fail(query, err);
	sqlite3_limit(query->connection, SQLITE_LIMIT_LENGTH, MAX_STRING_BYTES);
	sqlite3_busy_timeout(query->connection, WRITER_WAIT_MS);
	sqlite3_progress_handler(query->connection, STEPS_PER_BUDGET_CHECK, over_budget, query);
	return 0;
}

static int connect_all(struct database *db, const char *path, struct error *err)
{
	for (size_t i = DATABASE_CONNECTIONS; i--;) {
		db->queries[i] = (struct query){ db, .next_idle = db->idle };
		db->idle = &db->queries[i];
		if (connect_read_only(db->idle, path, err))
			return -1;
	}
	return 0;
}

/* Whether the path has come to name another file since the first connection was opened. */
static bool was_replaced(const struct database *db)
{
	int has_moved = 0;
	sqlite3_file_control(db->queries[DATABASE_CONNECTIONS - 1].connection, "main", SQLITE_FCNTL_HAS_MOVED,
			     &has_moved);
	return has_moved;
}

struct database *database_open(const char *path, const char *name, struct error *err)
{
	/* With a folder in front, names such as "file:x" and ":memory:" mean nothing special. */
	char *plain_path = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);
	struct database *db = NULL;
	int rc = 0;
	for (int tries = 0; rc == 0 && tries < MOST_OPENINGS && (!db || was_replaced(db)); tries++) {
		database_close(db);
		db = allocate(1, sizeof *db);
		*db = (struct database){ name, .lock = PTHREAD_MUTEX_INITIALIZER,
					 .has_idle = PTHREAD_COND_INITIALIZER };
		rc = check_file(db, path, err) ?: connect_all(db, plain_path, err);
	}
	free(plain_path);
	if (rc)
		database_close(db);
	return rc ? NULL : db;
}

void database_close(struct database *db)
{
	for (size_t i = 0; db && i < DATABASE_CONNECTIONS; i++)
		sqlite3_close(db->queries[i].connection);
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

static struct query *take_connection(struct database *db)
{
	pthread_mutex_lock(&db->lock);
	while (!db->idle)
		pthread_cond_wait(&db->has_idle, &db->lock);
	struct query *query = db->idle;
	db->idle = query->next_idle;
	pthread_mutex_unlock(&db->lock);
	return query;
}

static void give_back(void *context)
{
	struct query *query = context;
	struct database *db = query->db;
	sqlite3_finalize(query->statement);
	pthread_mutex_lock(&db->lock);
	query->next_idle = db->idle;
	db->idle = query;
	pthread_cond_signal(&db->has_idle);
	pthread_mutex_unlock(&db->lock);
}

struct query *database_select(struct database *db, const char *sql, const struct bindings *bindings,
			      struct error *err)
{
	struct query *query = take_connection(db);
	*query = (struct query){ db, query->connection, .err = err,
				 .steps_left = db->size * BUDGET_STEPS_PER_BYTE };
	attempt_push(&query->cleanup, give_back, query);
	query->deadline_seconds =
		thread_seconds() + BUDGET_SECONDS + (double)db->size / BYTES_PER_EXTRA_SECOND;
	query->status = sqlite3_prepare_v2(query->connection, sql, -1, &query->statement, NULL);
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
	attempt_pop();
	give_back(query);
	return rc;
}

int query_end(struct query *query)
{
	if (query->status == SQLITE_NOMEM)
		attempt_lack_memory();
	if (query->is_slow)
		attempt_take_long();
	return release(query, query->status == SQLITE_DONE ? 0 : fail(query, query->err));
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

/* SQLite also returns NULL if it has no memory for the text. */
static const char *text_or_null(struct query *query, int column)
{
	const char *text = (const char *)sqlite3_column_text(query->statement, column);
	if (!text && sqlite3_errcode(query->connection) == SQLITE_NOMEM)
		xmalloc_failed(1);
	return text;
}

const char *query_text(struct query *query, int column)
{
	return text_or_null(query, column) ?: "";
}

const char *query_intern(struct query *query, int column, struct strings *strings)
{
	return strings_intern(strings, text_or_null(query, column));
}
