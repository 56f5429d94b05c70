/* paths.h - turns the words that name inputs into files: a folder stands for the dumps in it, @FILE for
 * the files and folders that FILE lists, one on each line, and a quoted wildcard for what it matches.
 * The name of a dump stands for its checkpoint where dump_file.h says so. */
#ifndef ANALYSE_LOAD_PATHS_H
#define ANALYSE_LOAD_PATHS_H

#include "analyse/base/array.h"
#include "analyse/base/error.h"
#include "analyse/base/strings.h"

/* Starts as all zeroes. Call paths_free() even after a failure. The strings are interned. */
struct paths {
	const char **items;
	uint32_t count, capacity;
	ARRAY(const char *) notes; /* sentences on what was passed over */
};

/* `output` is the file that the report will replace, or NULL. If it lies in one of the folders, it is no
 * input, unless it is a recorded dump. */
int paths_expand(struct paths *paths, const char *const *words, uint32_t count, const char *output,
		 struct strings *strings, struct error *err);

void paths_free(struct paths *paths);

#endif
