/* file.h - opens files for reading, and tells whether two are one. */
#ifndef ANALYSE_BASE_FILE_H
#define ANALYSE_BASE_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "analyse/base/error.h"

static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Opens a file in order to look at its start. Returns NULL for a path of NULL or "-", and for anything but a
 * readable regular file, since looking into a pipe would use up its bytes. */
static inline FILE *file_open_regular(const char *path)
{
	struct stat status;

	return path && strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode)
		       ? fopen(path, "re")
		       : NULL;
}

/* Opens an input, where "-" is standard input. A failure returns NULL and names the path. */
static inline FILE *file_open_input(const char *path, struct error *err)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;

	if (!file)
		error_set(err, "%s: cannot open: %m", path);
	return file;
}

/* Closes what the functions above returned, unless it is NULL or standard input. */
static inline void file_close(FILE *file)
{
	if (file && file != stdin)
		fclose(file);
}

#endif
