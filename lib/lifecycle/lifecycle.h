/* lifecycle.h - what the files of this folder call in one another. start.c calls each *_start() function
 * once, and fork.c calls each *_after_fork() function in the child. All but the *_start() ones are
 * signal-safe. */
#ifndef LIB_LIFECYCLE_LIFECYCLE_H
#define LIB_LIFECYCLE_LIFECYCLE_H

#include <signal.h>
#include <stdbool.h>

/* Registers the exit handlers. `is_first` says that no other constructor has run, so that no other exit
 * handler can run after the library's. */
void exit_start(bool is_first);
void exit_after_fork(void);

/* Writes the last dump, and arranges for `sig` to end the process as soon as the caller returns. The caller
 * is a signal handler that has blocked all signals. */
void exit_by_signal(int sig, siginfo_t *info, ucontext_t *context);

/* Writes the last dump at once, when the process is sure to end but may do so by SIGKILL. `end` is the text
 * for the dump's `end` field. */
void exit_early(const char *end);

/* Writes a provisional dump, when the process may end without passing any hook. A later dump replaces it. */
void exit_prepare(const char *end);

/* The calling thread calls the first just before an exec, and the second if that has failed. The first does
 * not return if another thread is ending the process. Otherwise no thread starts to do so in between, since
 * the signal that stops the others would stay pending in the new program. */
void exit_hold_off(void);
void exit_allow(void);

void fork_start(void);

/* Redirects MPI_Abort(), if the process is a rank. */
void mpi_abort_start(void);

void snapshots_start(void);
void snapshots_after_fork(void);

#endif
