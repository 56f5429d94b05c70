/* wall.h - the time for which threads do not run; see wall.c. */
#ifndef LIB_MODES_TIME_WALL_H
#define LIB_MODES_TIME_WALL_H

#include <ucontext.h>

/* With -pr, at each sample of CPU time: this stack also stands for the time spent waiting for a CPU. */
void wall_sample(const ucontext_t *context);

#endif
