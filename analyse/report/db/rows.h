/* rows.h - collects the rows of tables into batches for a sink. It is private to this folder. */
#ifndef ANALYSE_REPORT_DB_ROWS_H
#define ANALYSE_REPORT_DB_ROWS_H

#include "analyse/report/db/tables.h"

struct table_writer {
	struct sink *sink;
	struct strings *strings;
	const struct profile *profile;
	const struct view *view;
	struct batch batch;
};

/* Gives the sink the rows that are waiting. */
void rows_flush(struct table_writer *w);

/* The name of the table must outlive the writer. */
static inline void rows_add(struct table_writer *w, const char *table, const struct cell *cells,
			    uint32_t count)
{
	struct batch *batch = &w->batch;

	if (batch->table != table || (size_t)(batch->rows + 1) * count > LENGTH(batch->cells))
		rows_flush(w);
	batch->table = table;
	batch->columns = count;
	struct cell *row = batch->cells + (size_t)batch->rows++ * count;
	/* Copied so, the cells go from registers to the batch. memcpy() would wait for them to reach the
	 * stack. */
#pragma GCC unroll 9
	for (uint32_t i = 0; i < count; i++) {
		row[i].type = cells[i].type;
		row[i].integer = cells[i].integer;
	}
}

/* Adds a row of the given cells followed by the record's fields. */
void rows_add_record(struct table_writer *w, const char *table, const struct cell *first, uint32_t count,
		     const void *record, const struct field *fields);

#define ROW(w, table, ...)                                            \
	do {                                                          \
		const struct cell cells_[] = { __VA_ARGS__ };         \
		rows_add(w, table, cells_, (uint32_t)LENGTH(cells_)); \
	} while (0)

/* Adds a row for each record of a list from `start` on; the cells before its fields may use `i` and `record`.
 */
#define RECORDS(w, table, list, start, fields, ...)                                          \
	for (uint32_t i = (start); i < (list).count; i++) {                                  \
		const typeof(*(list).items) *record = &(list).items[i];                      \
		const struct cell cells_[] = { __VA_ARGS__ };                                \
		rows_add_record(w, table, cells_, (uint32_t)LENGTH(cells_), record, fields); \
	}

static inline struct cell integer(int64_t value)
{
	return (struct cell){ CELL_INTEGER, .integer = value };
}

static inline struct cell integer_if(bool known, int64_t value)
{
	return known ? integer(value) : (struct cell){ .type = CELL_NULL };
}

static inline struct cell real(double value)
{
	return (struct cell){ CELL_REAL, .real = value };
}

static inline struct cell text(struct table_writer *w, const char *value)
{
	return (struct cell){ value ? CELL_TEXT : CELL_NULL, .text = text_valid(value, w->strings) };
}

/* Turns an index into an id, which counts from 1. */
static inline struct cell id(int64_t index)
{
	return integer_if(index != ABSENT, index + 1);
}

/* In time_tables.c: fills the tables of the time axis and of the resident size. `numbers` has the id of each
 * node, and `place_order` the position of each place in ipp_values. */
void time_tables_fill(struct table_writer *w, const uint32_t *numbers, const uint32_t *place_order);

#endif
