/* db.h - makes a database from dumps, for a caller that has no command line of ipp-analyse. */
#ifndef ANALYSE_REPORT_DB_DB_H
#define ANALYSE_REPORT_DB_DB_H

#include <stdbool.h>
#include <stdint.h>

#include "analyse/base/error.h"

/* Does what `ipp-analyse --db PATH [--source] [--native] -- INPUT...` does, so an input may also be a folder,
 * @LISTFILE or "-". The notes go only into the database, and a failure leaves the file at `path` as it was.
 * It prints nothing but progress, and that only after progress_enable(). Only one thread may call it at a
 * time. */
int db_from_dumps(const char *path, const char *const *inputs, uint32_t count, bool with_source,
		  bool is_native, struct error *err);

#endif
