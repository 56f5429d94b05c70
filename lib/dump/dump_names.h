/* dump_names.h - where each dump goes: STEM[.rRANK][.pPID][.sNNNN].gz. No process replaces another's from the
 * same run. For the thread that has the turn to dump. */
#ifndef LIB_DUMP_DUMP_NAMES_H
#define LIB_DUMP_DUMP_NAMES_H

#include "lib/dump/dump.h"
#include "lib/options/output_target.h"

struct destination {
	char path[PATH_MAX]; /* absolute, or "|command" */
	enum output_target_kind kind;
	bool compress;
	bool is_main;      /* the very name that -o gave */
	unsigned snapshot; /* its number, or 0 */
};

/* Makes the folders that it needs. Returns 0, or minus an error number. */
int dump_names_choose(const struct dump_request *request, struct destination *destination);

/* The absolute path with which the names of all the run's files begin. */
void dump_names_add_stem(struct text *text);

/* A word for a shell in the run's folder, which matches the dumps of all ranks. */
void dump_names_add_job_wildcard(struct text *text);

/* Adds such a word for all dumps and returns true if -o has a field that differs between processes. */
bool dump_names_add_field_wildcard(struct text *text);

/* Decides at the start whether this process gets the main name, which is the one without a pid. */
void dump_names_claim_main(void);

/* Gives the claim up, once the dump with that name has been written. It needs no lock. */
void dump_names_release_main(void);

/* Whether this is a dump of the present run. */
bool dump_names_is_of_run(const char *path);

void dump_names_after_fork(void);

#endif
