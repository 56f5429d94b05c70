/* names.h - where each dump goes: STEM[.pPID][.sNNNN].gz. No process replaces another's from the same run.
 * For the thread that has the turn to dump. */
#ifndef LIB_DUMP_NAMES_H
#define LIB_DUMP_NAMES_H

#include "lib/dump/dump.h"
#include "lib/dump/target.h"

struct destination {
	char path[PATH_MAX]; /* absolute, or "|command" */
	enum target_kind kind;
	bool compress;
	bool is_main;      /* the very name that -o gave */
	unsigned snapshot; /* its number, or 0 */
};

/* Returns 0, or minus an error number. */
int names_choose(const struct dump_request *request, struct destination *destination);

/* The absolute path with which the names of all the run's files begin. */
void names_add_stem(struct text *text);

/* Whether this is a dump of the present run. */
bool names_is_of_run(const char *path);

void names_after_fork(void);

#endif
