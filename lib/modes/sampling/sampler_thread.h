/* sampler_thread.h - a thread of the library's own, for samples that a signal cannot take without disturbing
 * the host. It exists only if a source has a duty for it. It has descriptors of its own, takes none of the
 * host's signals, and ends with the host's last thread. */
#ifndef LIB_MODES_SAMPLING_SAMPLER_THREAD_H
#define LIB_MODES_SAMPLING_SAMPLER_THREAD_H

#include "lib/base/base.h"

/* Runs between fault_guard_open() and fault_guard_close(), and not during a dump. Returns the time until it
 * is due again.
 */
typedef uint64_t sampler_thread_poller(void);

/* From a profiler's start(). To repeat the call changes nothing. */
void sampler_thread_add(sampler_thread_poller *poller);

/* For a duty: whether it may open files. If not, it would take a number in the host's table. */
extern HIDDEN bool sampler_thread_has_own_files;

#endif
