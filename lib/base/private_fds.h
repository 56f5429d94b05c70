/* private_fds.h - opens files without taking a number in the host's table of descriptors. Another of the
 * host's threads could close that number or dup2() onto it at any moment, and the library would then write to
 * the host's file. Signal-safe. */
#ifndef LIB_BASE_PRIVATE_FDS_H
#define LIB_BASE_PRIVATE_FDS_H

#include "lib/base/base.h"

/* Set by a thread of the library's that has a table of descriptors to itself, and so needs no other thread.
 */
extern HIDDEN THREAD_LOCAL bool private_fds_are_own;

/* Gives the calling thread an empty table of its own. Returns false if it still shares the host's. */
bool private_fds_unshare(void);

/* Runs `work` on the stack that ends at `top`, and waits for it. If the process has other threads, `work`
 * runs in a short-lived thread that shares the caller's thread-local variables and has a copy of the table of
 * descriptors. The caller must have blocked all signals. errno is kept. */
void private_fds_run(void (*work)(void *), void *argument, void *top);

/* Like private_fds_run(), but the thread's table is empty, so `work` must not print. A copy would keep open
 * what the host closes meanwhile: its locks would stay held, its ports bound, and epoll would go on reporting
 * it. Work that is done unasked while the host runs uses this. */
void private_fds_run_empty(void (*work)(void *), void *argument, void *top);

/* Like private_fds_run(), but `work` gets 3 KiB of the caller's stack, and the caller need not block
 * signals. It does not wait until the kernel has stopped counting the thread, since -e would pay for that at
 * the start of each of the host's threads. */
void private_fds_run_small(void (*work)(void *), void *argument);

#endif
