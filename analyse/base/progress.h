/* progress.h - tells a waiting user what is going on, on stderr. Silent until progress_enable().
 * Only the thread that enabled it is heard. */
#ifndef ANALYSE_BASE_PROGRESS_H
#define ANALYSE_BASE_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Verbose gives a line per step. Otherwise one line is kept up to date, once a second has passed and
 * only on a terminal. */
void progress_enable(bool verbose);

void progress_step(const char *action, const char *object);

/* How far the step has come; total is 0 if unknown. It reads the clock, so call it every so often. */
void progress_update(uint64_t done, uint64_t total);

/* The same, cheap enough for every turn of a loop. */
static inline void progress_count(uint64_t done, uint64_t total)
{
	if (done % 16384 == 0)
		progress_update(done, total);
}

/* Erases the line and shows no other. */
void progress_end(void);

#endif
