/* tables.h - fills the tables of share/schema.sql, for a sink that writes either SQL or a database. */
#ifndef ANALYSE_REPORT_DB_TABLES_H
#define ANALYSE_REPORT_DB_TABLES_H

#include "analyse/report/report.h"

struct cell {
	enum { CELL_NULL, CELL_INTEGER, CELL_REAL, CELL_TEXT } type;
	union {
		int64_t integer;
		double real;
		const char *text; /* valid UTF-8 */
	};
};

/* Rows come in batches, since one statement per row would take most of the time. */
struct batch {
	const char *table;
	uint32_t columns, rows;
	struct cell cells[960]; /* SQLite before 3.32 binds at most 999 */
};

/* Receives the statements and the rows. A sink remembers its first failure, which its owner reports after
 * tables_write(). */
struct sink {
	void (*execute)(struct sink *sink, const char *statements);
	void (*insert)(struct sink *sink, const struct batch *batch);
};

/* Writes all tables in one transaction, so that SQL which is cut short changes no database. The result does
 * not tell of the sink's own failures. */
int tables_write(const struct report *report, struct sink *sink, struct error *err);

#endif
