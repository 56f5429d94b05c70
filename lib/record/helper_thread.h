/* helper_thread.h - the library's own threads, which no profiler counts among the host's. */
#ifndef LIB_RECORD_HELPER_THREAD_H
#define LIB_RECORD_HELPER_THREAD_H

#include "lib/base/sys.h"

#include <pthread.h>

/* A servant must keep this signal of glibc's open: setuid() waits until every thread has taken it. */
#define SERVANT_SETUID_SIGNAL SIGNAL_BIT(__SIGRTMIN + 1)

/* The thread begins with signals blocked. Returns whether it has been started. Allocates, and keeps errno. */
bool servant_start(pthread_t *thread, void *(*routine)(void *));

#endif
