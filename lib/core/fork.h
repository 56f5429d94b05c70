/* fork.h - gives the child of a fork a profile of its own. */
#ifndef LIB_CORE_FORK_H
#define LIB_CORE_FORK_H

/* Once, at the start. */
void fork_start(void);

#endif
