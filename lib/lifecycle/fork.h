/* fork.h - gives the child of a fork a profile of its own. */
#ifndef LIB_LIFECYCLE_FORK_H
#define LIB_LIFECYCLE_FORK_H

/* Once, at the start. */
void fork_start(void);

#endif
