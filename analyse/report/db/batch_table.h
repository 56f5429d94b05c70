/* batch_table.h - shows a batch of rows to SQLite as a virtual table. One INSERT ... SELECT copies them from
 * there in less time than it takes to bind them to a statement, and serves any number of rows. */
#ifndef ANALYSE_REPORT_DB_BATCH_TABLE_H
#define ANALYSE_REPORT_DB_BATCH_TABLE_H

#include <sqlite3.h>

#include "analyse/report/db/tables.h"

/* Its columns are c0, c1 and so on. It is no part of the database's file. */
#define BATCH_TABLE "batch"

/* From now on the table has the rows of *batch, which may change between statements. Returns SQLite's result
 * code. */
int batch_table_add(sqlite3 *db, const struct batch **batch);

#endif
