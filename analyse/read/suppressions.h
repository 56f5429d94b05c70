/* suppressions.h - reads LeakSanitizer's suppression files, which list the leaks to ignore. */
#ifndef ANALYSE_READ_SUPPRESSIONS_H
#define ANALYSE_READ_SUPPRESSIONS_H

#include "analyse/base/array.h"
#include "analyse/base/error.h"

/* Starts as all zeroes. */
struct suppressions {
	ARRAY(char *) globs; /* patterns for fnmatch(), which this struct owns */
};

/* Adds the "leak:PATTERN" lines of a file. Returns -1, with a message that names the file, if it cannot be
 * read or has a line of another kind. Call suppressions_free() in either case. */
int suppressions_read(struct suppressions *suppressions, const char *path, struct error *err);
void suppressions_free(struct suppressions *suppressions);

#endif
