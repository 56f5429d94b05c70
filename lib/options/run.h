/* run.h - what ties the processes of one run together. It travels in the environment, after the user's
 * options. The launcher starts a run; without one, the first process that loads the library does. */
#ifndef LIB_OPTIONS_RUN_H
#define LIB_OPTIONS_RUN_H

#include "lib/options/job.h"

/* How dumps and the names of files spell a run's id. */
#define RUN_ID_FORMAT "%016lx"

/* Starts a run with the caller as its launched process: fills options->run, whose strings are static,
 * and options->handover, and adds the first to `words`. Returns 0, or minus the error number if the working
 * folder has no name. */
int run_start(struct options *options, const struct job *job, struct text *words);

/* For a job that was started inside the run: of the processes that have this rank, one at a time holds the
 * claim. */
bool run_claim_rank(const struct run *run, uint64_t rank);
void run_release_rank(const struct run *run, uint64_t rank);

/* Whether the caller is the launched process. Signal-safe, like the rest. */
bool run_launched_me(const struct run *run);

/* Identifies the file that descriptor 2 is now; 0 if it is closed. */
uint64_t run_stderr_id(void);

/* Adds `path`, made absolute. */
void run_add_path(const struct run *run, const char *path, struct text *text);

/* Adds `words`, with `handover` in place of any earlier one. */
void run_add_handover(const char *words, const struct handover *handover, struct text *text);

/* Whether `words` belong to this run, and not to another that was started inside it. */
bool run_owns(const struct run *run, const char *words);

#endif
