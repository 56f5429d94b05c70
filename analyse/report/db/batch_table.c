#include "analyse/report/db/batch_table.h"

struct batch_table {
	sqlite3_vtab base;
	const struct batch **batch;
};

struct batch_cursor {
	sqlite3_vtab_cursor base;
	const struct cell *row, *end;
	uint32_t columns;
};

static int table_connect(sqlite3 *db, void *batch, int argc, const char *const *argv, sqlite3_vtab **result,
			 char **message)
{
	char sql[sizeof("CREATE TABLE x()") + MOST_COLUMNS * sizeof(",c99")],
		*end = stpcpy(sql, "CREATE TABLE x(");

	(void)argc, (void)argv, (void)message;
	for (unsigned i = 0; i < MOST_COLUMNS; i++)
		end += sprintf(end, "c%u%c", i, i + 1 < MOST_COLUMNS ? ',' : ')');
	const int rc = sqlite3_declare_vtab(db, sql);
	if (rc != SQLITE_OK)
		return rc;
	struct batch_table *table = allocate(1, sizeof(*table));
	table->batch = batch;
	*result = &table->base;
	return SQLITE_OK;
}

static int table_plan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
	(void)table, (void)plan;
	return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *table)
{
	free(table);
	return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
	(void)table;
	*result = allocate(1, sizeof(struct batch_cursor));
	return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *cursor)
{
	free(cursor);
	return SQLITE_OK;
}

static int cursor_start(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int argc,
			sqlite3_value **argv)
{
	struct batch_cursor *cursor = (struct batch_cursor *)base;
	const struct batch *batch = *((struct batch_table *)base->pVtab)->batch;

	(void)plan, (void)plan_text, (void)argc, (void)argv;
	cursor->row = batch->cells;
	cursor->end = batch->cells + (size_t)batch->rows * batch->columns;
	cursor->columns = batch->columns;
	return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
	struct batch_cursor *cursor = (struct batch_cursor *)base;

	cursor->row += cursor->columns;
	return SQLITE_OK;
}

static int cursor_has_ended(sqlite3_vtab_cursor *base)
{
	const struct batch_cursor *cursor = (struct batch_cursor *)base;

	return cursor->row == cursor->end;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
	const struct cell *cell = &((struct batch_cursor *)base)->row[column];

	if (cell->type == CELL_INTEGER || cell->type == CELL_ROW_NUMBER)
		sqlite3_result_int64(result, cell->integer);
	else if (cell->type == CELL_REAL)
		sqlite3_result_double(result, cell->real);
	else if (cell->type == CELL_TEXT)
		sqlite3_result_text(result, cell->text, -1, SQLITE_STATIC);
	else
		sqlite3_result_null(result);
	return SQLITE_OK;
}

int batch_table_add(sqlite3 *db, const struct batch **batch)
{
	/* A module without xCreate is itself a table, under its own name. */
	static const sqlite3_module module = { .xConnect = table_connect,
					       .xBestIndex = table_plan,
					       .xDisconnect = table_disconnect,
					       .xOpen = cursor_open,
					       .xClose = cursor_close,
					       .xFilter = cursor_start,
					       .xNext = cursor_next,
					       .xEof = cursor_has_ended,
					       .xColumn = cursor_column };

	return sqlite3_create_module(db, BATCH_TABLE, &module, batch);
}
