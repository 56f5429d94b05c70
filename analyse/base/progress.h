/* progress.h - tells a waiting user on standard error what is going on.
 * These functions do nothing in a thread that has not called progress_enable(). */
#ifndef ANALYSE_BASE_PROGRESS_H
#define ANALYSE_BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* With `verbose`, each step prints a line. Otherwise one line is kept up to date, only on a terminal and only
 * once a second has passed. */
void progress_enable(bool verbose);

/* Begins a step, such as "reading" and the name of a file. */
void progress_step(const char *action, const char *object);

/* Says how far the step has come; `total` is 0 if unknown. It reads the clock, so do not call it for every
 * item. */
void progress_update(uint64_t done, uint64_t total);

/* Like progress_update(), but cheap enough for every turn of a loop. */
static inline void progress_count(uint64_t done, uint64_t total)
{
	if (done % 16384 == 0)
		progress_update(done, total);
}

/* Erases the line that is kept up to date, and stops drawing it. */
void progress_end(void);

#endif
