/* suppressions.h - the leaks that a user has excused, as patterns for fnmatch(). */
#ifndef ANALYSE_READ_SUPPRESSIONS_H
#define ANALYSE_READ_SUPPRESSIONS_H

#include "analyse/base/array.h"
#include "analyse/base/error.h"

/* Starts as all zeroes. */
struct suppressions {
	ARRAY(char *) globs;
};

/* Adds the "leak:PATTERN" lines of a LeakSanitizer suppression file. */
int suppressions_read(struct suppressions *suppressions, const char *path, struct error *err);
void suppressions_free(struct suppressions *suppressions);

#endif
