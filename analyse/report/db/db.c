/* db.c - --db: writes the tables into an SQLite database. */
#include "analyse/report/db/db.h"

#include <sqlite3.h>

#include "analyse/driver/analysis.h"
#include "analyse/report/db/btree.h"

/* These tables have nearly all rows, which come in the order of their keys. btree.c writes them. */
static const struct {
	const char *name;
	uint32_t key_columns; /* as for btree_open() */
} large_tables[] = { { "ipp_nodes", 0 }, { "ipp_values", 3 }, { "ipp_times", 4 }, { "ipp_rank_values", 3 } };

struct db_sink {
	struct sink sink;
	sqlite3 *db;
	const char *name;
	struct error *err;
	bool failed;
	sqlite3_stmt *statement; /* inserts `rows` rows into `table` */
	const char *table;
	uint32_t rows;
	struct btree_file file;
	bool has_file;                             /* it is the turn of btree.c */
	struct btree *trees[LENGTH(large_tables)]; /* NULL for a table that is not being filled so */
	bool is_begun[LENGTH(large_tables)];
};

static bool fail(struct db_sink *d, const char *cause)
{
	if (!d->failed)
		error_set(d->err, "%s: cannot write: %s", d->name, cause);
	d->failed = true;
	return false;
}

static bool succeeded(struct db_sink *d, int rc)
{
	return rc == SQLITE_OK || rc == SQLITE_DONE ? !d->failed : fail(d, sqlite3_errmsg(d->db));
}

/* The new transaction does not look at the file until its first statement. */
static bool take_file(struct db_sink *d)
{
	if (!d->has_file && !d->failed &&
	    succeeded(d, sqlite3_exec(d->db, "COMMIT; BEGIN", NULL, NULL, NULL)))
		d->has_file = btree_file_take(&d->file);
	return d->has_file;
}

/* Returns whether SQLite may go on. */
static bool release_file(struct db_sink *d)
{
	if (d->has_file)
		btree_file_release(&d->file);
	d->has_file = false;
	return d->file.error ? fail(d, strerror(d->file.error)) : !d->failed;
}

static bool finish_trees(struct db_sink *d)
{
	for (size_t i = 0; i < LENGTH(d->trees); i++) {
		if (d->trees[i] && take_file(d)) {
			btree_finish(d->trees[i]);
		} else if (d->trees[i]) {
			fail(d, "cannot read it back");
			free(d->trees[i]);
		}
		d->trees[i] = NULL;
	}
	return release_file(d);
}

static void execute(struct sink *sink, const char *statements)
{
	struct db_sink *d = (struct db_sink *)sink;

	if (finish_trees(d))
		succeeded(d, sqlite3_exec(d->db, statements, NULL, NULL, NULL));
}

/* Returns 0 if the table has an index or a trigger, which only SQLite can keep up. */
static uint32_t find_root_page(struct db_sink *d, const char *table)
{
	static const char sql[] = "SELECT rootpage * (count(*) = 1) FROM sqlite_master WHERE tbl_name = ?";
	sqlite3_stmt *query = NULL;
	uint32_t root = 0;

	if (release_file(d) && succeeded(d, sqlite3_prepare_v2(d->db, sql, -1, &query, NULL)) &&
	    succeeded(d, sqlite3_bind_text(query, 1, table, -1, SQLITE_STATIC)) &&
	    sqlite3_step(query) == SQLITE_ROW)
		root = (uint32_t)sqlite3_column_int64(query, 0);
	return succeeded(d, sqlite3_finalize(query)) ? root : 0;
}

/* Returns NULL if the table's rows must be given to SQLite. */
static struct btree *find_tree(struct db_sink *d, const char *table)
{
	for (size_t i = 0; i < LENGTH(large_tables); i++) {
		if (strcmp(table, large_tables[i].name) != 0)
			continue;
		const uint32_t root = d->is_begun[i] ? 0 : find_root_page(d, table);

		d->is_begun[i] = true;
		if (root && take_file(d))
			d->trees[i] = btree_open(&d->file, root, large_tables[i].key_columns);
		return d->trees[i];
	}
	return NULL;
}

static bool prepare(struct db_sink *d, const struct batch *batch)
{
	sqlite3_str *sql = sqlite3_str_new(d->db);

	sqlite3_str_appendf(sql, "INSERT INTO %s VALUES ", batch->table);
	for (uint32_t i = 0; i < batch->rows * batch->columns; i++)
		sqlite3_str_appendall(sql, i % batch->columns ? ",?" : i ? "),(?" : "(?");
	sqlite3_str_appendall(sql, ")");
	char *text = sqlite3_str_finish(sql);
	sqlite3_finalize(d->statement);
	d->statement = NULL;
	d->table = batch->table;
	d->rows = batch->rows;
	succeeded(d, text ? sqlite3_prepare_v2(d->db, text, -1, &d->statement, NULL) : SQLITE_NOMEM);
	sqlite3_free(text);
	return !d->failed;
}

static int bind(sqlite3_stmt *statement, int position, const struct cell *cell)
{
	if (cell->type == CELL_INTEGER)
		return sqlite3_bind_int64(statement, position, cell->integer);
	if (cell->type == CELL_REAL)
		return sqlite3_bind_double(statement, position, cell->real);
	if (cell->type == CELL_TEXT)
		return sqlite3_bind_text(statement, position, cell->text, -1, SQLITE_STATIC);
	return sqlite3_bind_null(statement, position);
}

static void insert(struct sink *sink, const struct batch *batch)
{
	struct db_sink *d = (struct db_sink *)sink;
	struct btree *tree = d->failed ? NULL : find_tree(d, batch->table);

	if (tree) {
		if (!take_file(d) || !btree_append(tree, batch))
			fail(d, "a row cannot be appended to its table");
		return;
	}
	if (!release_file(d) || ((d->table != batch->table || d->rows != batch->rows) && !prepare(d, batch)))
		return;
	for (uint32_t i = 0; i < batch->rows * batch->columns; i++)
		succeeded(d, bind(d->statement, (int)i + 1, &batch->cells[i]));
	succeeded(d, sqlite3_step(d->statement));
	sqlite3_reset(d->statement);
}

static int db_write(const struct report *report, struct output *out, struct error *err)
{
	struct db_sink d = { .sink = { execute, insert },
			     .name = out->name,
			     .err = err,
			     .file = { .fd = fileno(out->stream) } };

	if (!out->temporary)
		return error_set(err, "%s: a database must be a regular file; --sqlite writes to anything",
				 out->name);
	/* The unix-none VFS takes no locks: no other process knows the temporary file, and clusters' file
	 * systems often have none. The prefix ./ keeps SQLite from taking a relative name for a URI. */
	const char *path = strings_format(report->profile->strings, "%s%s",
					  *out->temporary == '/' ? "" : "./", out->temporary);
	if (succeeded(&d, sqlite3_open_v2(path, &d.db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
					  "unix-none"))) {
		execute(&d.sink, strings_format(report->profile->strings,
						"PRAGMA page_size=%d; PRAGMA locking_mode=NORMAL; PRAGMA "
						"journal_mode=OFF; PRAGMA synchronous=OFF;",
						BTREE_PAGE_SIZE));
		if (tables_write(report, &d.sink, err) < 0)
			d.failed = true;
	}
	finish_trees(&d);
	sqlite3_finalize(d.statement);
	succeeded(&d, sqlite3_close(d.db));
	return d.failed ? -1 : 0;
}

const struct format db_format = {
	.option = { "--db", NULL, "FILE", "that database itself", option_set_text,
		    .offset = offsetof(struct request, output) },
	.write = db_write,
	.data = DATA_WHOLE_PROFILE,
	.times = TIMES_ON_AXIS,
	.keeps_threads = true,
};

int db_from_dumps(const char *path, const char *const *inputs, uint32_t count, bool with_source,
		  bool is_native, struct error *err)
{
	struct request request = { &db_format, .output = path, .inputs = { (const char **)inputs, count, 0 },
				   .native = is_native, .source = with_source };
	struct notes notes = { .strings = strings_create() };

	lack_of_memory_is_fatal = true;
	int rc = analysis_run(&request, &notes, err);
	lack_of_memory_is_fatal = false;
	notes_free(&notes);
	strings_destroy(notes.strings);
	return rc;
}
