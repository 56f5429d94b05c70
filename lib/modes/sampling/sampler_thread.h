/* sampler_thread.h - the helper thread that takes those samples which a signal cannot take without disturbing
 * the host. It exists only if a profiler has added a poller. It has its own table of descriptors. */
#ifndef LIB_MODES_SAMPLING_SAMPLER_THREAD_H
#define LIB_MODES_SAMPLING_SAMPLER_THREAD_H

#include "lib/base/base.h"

/* A poller runs on the sampler thread, between fault_guard_open() and fault_guard_close(). None is started
 * during a dump. It returns the nanoseconds until it is due again. */
typedef uint64_t sampler_thread_poller(void);

/* Call this from a profiler's start(). Adding the same poller twice in a row changes nothing. */
void sampler_thread_add(sampler_thread_poller *poller);

/* Whether a poller may open files. If this is false, a file would take a number in the host's table. */
extern HIDDEN bool sampler_thread_has_own_files;

#endif
