/* db.c - --db: writes the tables into an SQLite database. */
#include "analyse/report/db/db.h"

#include <sqlite3.h>

#include "analyse/driver/analysis.h"
#include "analyse/report/db/batch_table.h"

struct db_sink {
	struct sink sink;
	sqlite3 *db;
	const char *name;
	struct error *err;
	bool failed;
	sqlite3_stmt *statement; /* copies `batch` into `table` */
	const char *table;
	const struct batch *batch;
};

static bool succeeded(struct db_sink *d, int rc)
{
	if (rc != SQLITE_OK && rc != SQLITE_DONE && !d->failed) {
		error_set(d->err, "%s: cannot write: %s", d->name,
			  rc == SQLITE_NOMEM ? sqlite3_errstr(rc) : sqlite3_errmsg(d->db));
		d->failed = true;
	}
	return !d->failed;
}

static void execute(struct sink *sink, const char *statements)
{
	struct db_sink *d = (struct db_sink *)sink;

	if (!d->failed)
		succeeded(d, sqlite3_exec(d->db, statements, NULL, NULL, NULL));
}

static bool prepare(struct db_sink *d, const struct batch *batch)
{
	sqlite3_str *sql = sqlite3_str_new(d->db);

	/* OR FAIL spares SQLite the means to undo a statement. */
	sqlite3_str_appendf(sql, "INSERT OR FAIL INTO %s SELECT ", batch->table);
	for (uint32_t i = 0; i < batch->columns; i++)
		sqlite3_str_appendf(sql, batch->cells[i].type == CELL_ROW_NUMBER ? "%sNULL" : "%sc%u",
				    i ? ", " : "", i);
	sqlite3_str_appendall(sql, " FROM " BATCH_TABLE);
	char *text = sqlite3_str_finish(sql);
	sqlite3_finalize(d->statement);
	d->statement = NULL;
	d->table = batch->table;
	succeeded(d, text ? sqlite3_prepare_v2(d->db, text, -1, &d->statement, NULL) : SQLITE_NOMEM);
	sqlite3_free(text);
	return !d->failed;
}

static void insert(struct sink *sink, const struct batch *batch)
{
	struct db_sink *d = (struct db_sink *)sink;

	if (d->failed || (d->table != batch->table && !prepare(d, batch)))
		return;
	d->batch = batch;
	succeeded(d, sqlite3_step(d->statement));
	sqlite3_reset(d->statement);
}

/* Larger pages fill a tenth faster, but each table takes at least one, which would bloat a small database. */
static bool wants_large_pages(const struct profile *profile)
{
	return profile->tree.nodes.count > 100000 || profile->rank_blocks.count > 1000;
}

static int db_write(const struct report *report, struct output *out, struct error *err)
{
	struct db_sink d = { .sink = { execute, insert }, .name = out->name, .err = err };

	if (!out->temporary)
		return error_set(err, "%s: a database must be a regular file; --sqlite writes to anything",
				 out->name);
	/* The unix-none VFS takes no locks: no other process knows the temporary file, and clusters' file
	 * systems often have none. The prefix ./ keeps SQLite from taking a relative name for a URI. */
	const char *path = strings_format(report->profile->strings, "%s%s",
					  *out->temporary == '/' ? "" : "./", out->temporary);
	if (succeeded(&d, sqlite3_open_v2(path, &d.db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
					  "unix-none"))) {
		succeeded(&d, batch_table_add(d.db, &d.batch));
		if (wants_large_pages(report->profile))
			execute(&d.sink, "PRAGMA page_size=16384;");
		execute(&d.sink, "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF;");
		if (tables_write(report, &d.sink, err) < 0)
			d.failed = true;
	}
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
	int rc = analysis_run(&request, &notes, err);

	notes_free(&notes);
	strings_destroy(notes.strings);
	return rc;
}
