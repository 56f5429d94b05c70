/* private_fds.h - opens files without taking a number in the host's table of descriptors. Another of the
 * host's threads could close that number or dup2() onto it at any moment, and we would then write to its
 * file. Signal-safe. */
#ifndef LIB_BASE_PRIVATE_FDS_H
#define LIB_BASE_PRIVATE_FDS_H

/* Runs `work` on the stack that ends at `top`, and waits for it. If the process has other threads, `work`
 * runs in a short-lived one that has the caller's thread-local variables and a copy of the descriptors. The
 * caller has blocked all signals. errno is kept. */
void private_fds_run(void (*work)(void *), void *argument, void *top);

/* The same with a few KiB of the caller's stack. It blocks signals itself. */
void private_fds_run_small(void (*work)(void *), void *argument);

#endif
