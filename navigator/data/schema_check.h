/* schema_check.h - tells a profile database from any other. Only igprof's six tables are required. */
#ifndef NAVIGATOR_DATA_SCHEMA_CHECK_H
#define NAVIGATOR_DATA_SCHEMA_CHECK_H

#include "navigator/data/database.h"

/* Returns 0, or -1 with a message that names the file and what it lacks. */
int schema_check(struct database *db, struct error *err);

#endif
