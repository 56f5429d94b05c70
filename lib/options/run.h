/* run.h - a run is the launched process and all its descendants. What ties them together is struct run, which
 * travels in IPP_OPTIONS after the user's options. The launcher starts a run; without the launcher, the first
 * process that loads the library does. */
#ifndef LIB_OPTIONS_RUN_H
#define LIB_OPTIONS_RUN_H

#include "lib/options/job.h"

/* How dumps and the names of files spell a run's id. */
#define RUN_ID_FORMAT "%016lx"

/* Starts a run with the caller as its launched process. Fills options->run, whose strings are static, and
 * options->handover, and adds the --run-* options to `words`. Returns 0, or minus the error number if the
 * working folder has no name and -o is not an absolute path. */
int run_start(struct options *options, const struct job *job, struct text *words);

/* These are for a parallel job that was started inside the run, where several processes may have one rank.
 * The claim is a lock file, so only one of them at a time gets true. */
bool run_claim_rank(const struct run *run, uint64_t rank);
void run_release_rank(const struct run *run, uint64_t rank);

/* Whether the caller is the launched process. This and the functions below are signal-safe. */
bool run_launched_me(const struct run *run);

/* Returns a hash that identifies the file on descriptor 2, or 0 if that is closed. */
uint64_t run_stderr_id(void);

/* Adds `path` to `text`, after the run's folder if it is relative. */
void run_add_path(const struct run *run, const char *path, struct text *text);

/* Adds `words`, a value of IPP_OPTIONS, to `text`, with `handover` in place of any earlier --exec-*
 * options. */
void run_add_handover(const char *words, const struct handover *handover, struct text *text);

/* Whether `words` belong to this run, and not to another that was started inside it. */
bool run_owns(const struct run *run, const char *words);

#endif
