/* exit.h - writes the last dump, however the process ends. Signal-safe, but for exit_start(). */
#ifndef LIB_LIFECYCLE_EXIT_H
#define LIB_LIFECYCLE_EXIT_H

#include <signal.h>
#include <stdbool.h>

/* `is_first`: no other constructor has run, so no exit handler can come after ours. */
void exit_start(bool is_first);
void exit_after_fork(void);

/* Writes the dump and sees to it that `sig` ends the process as soon as the caller, a signal handler with
 * all signals blocked, returns. */
void exit_by_signal(int sig, siginfo_t *info, ucontext_t *context);

/* For an end that is certain, but may come as SIGKILL: writes the last dump now. */
void exit_early(const char *end);

/* For an end that may follow without the library's knowledge. A later dump replaces this one. */
void exit_prepare(const char *end);

#endif
