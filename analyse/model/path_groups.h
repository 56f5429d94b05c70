/* path_groups.h - numbers the paths of the files that a job has used, and bounds how many there are.
 * Beyond PATHS_MOST, all paths are replaced by patterns such as /data/out.*.h5. The patterns come in levels,
 * each of which joins whole groups of the one before, and the lowest level that fits is taken. More paths
 * never lower it, so the result does not depend on the order of the inputs or on earlier merges. */
#ifndef ANALYSE_MODEL_PATH_GROUPS_H
#define ANALYSE_MODEL_PATH_GROUPS_H

#include "analyse/base/array.h"
#include "analyse/base/strings.h"

enum { PATHS_MOST = 8192, PATH_LAST_LEVEL = 12 };

struct numbered_path {
	const char *name;
	uint32_t number;
};

/* Starts as all zeroes. Numbers count from 1, and 0 stands for no path. */
struct path_groups {
	uint32_t level;
	ARRAY(const char *) names; /* by number less one, at the current level; several may be equal */
	TABLE(struct numbered_path) distinct;
};

/* Returns the number of the path's group, which stays valid when the level rises. NULL and "" give 0. */
uint32_t path_groups_add(struct path_groups *groups, const char *path, struct strings *strings);

/* Makes the level at least this one, which must not be above PATH_LAST_LEVEL. */
void path_groups_raise(struct path_groups *groups, uint32_t level, struct strings *strings);

static inline const char *path_groups_name(const struct path_groups *groups, uint32_t number)
{
	return number ? groups->names.items[number - 1] : NULL;
}

#define PATH_GROUPS_NOTE_START "The job used over "

/* Returns the interned note for a report that shows paths, or NULL if they are not grouped. */
const char *path_groups_sentence(const struct path_groups *groups, struct strings *strings);

void path_groups_free(struct path_groups *groups);

#endif
