/* export.h - writes a profile's pages as files that need no server. */
#ifndef NAVIGATOR_CLI_EXPORT_H
#define NAVIGATOR_CLI_EXPORT_H

#include <stdio.h>

#include "navigator/data/store.h"

/* Fails unless the folder is absent, empty or an earlier export. */
int export_check(const char *folder, struct error *err);

/* Replaces an earlier export's pages, and tells `out` what was written and what was left out. */
int export_write(struct store *store, const char *folder, uint32_t limit, FILE *out, struct error *err);

#endif
