/* labels.h - one integer for each set of labels that a tree can carry. Signal-safe.
 * Its low bits stand for the thread, the next for the state, and the rest for the open regions. */
#ifndef LIB_RECORD_LABELS_H
#define LIB_RECORD_LABELS_H

#include "lib/base/base.h"

enum {
	LABELS_OWN_THREADS = 256, /* later threads are merged by name */
	LABELS_NONE = LABELS_OWN_THREADS + 1,
	THREAD_NAME_BYTES = 16,
};

enum { LABELS_STATE_SHIFT = 10, LABELS_REGION_SHIFT = 12, LABELS_REGION_DEPTH = 64 };

enum labels_state { STATE_NONE, STATE_USER, STATE_KERNEL, STATE_WAITING };

struct labels {
	uint32_t thread; /* 0: merged by name */
	int tid;
	char thread_name[THREAD_NAME_BYTES];
};

/* The labels of the calling thread, which has that number, under the name that it has now. Never 0. */
uint32_t labels_of_thread(uint32_t number);

/* The labels of a thread after it has been given a name. */
uint32_t labels_rename(uint32_t id, const char *name);

/* Asks the kernel for the name of a running thread, if it has labels of its own. */
void labels_refresh(uint32_t id);

/* Those of the thread. */
const struct labels *labels_get(uint32_t id);

INLINE uint32_t labels_in_state(uint32_t id, enum labels_state state)
{
	return (id & ~(3U << LABELS_STATE_SHIFT)) | (uint32_t)state << LABELS_STATE_SHIFT;
}

INLINE enum labels_state labels_state(uint32_t id)
{
	return id >> LABELS_STATE_SHIFT & 3;
}

/* `path` is from labels_region_path(), or 0 for outside all regions. */
INLINE uint32_t labels_in_region(uint32_t id, uint32_t path)
{
	return (id & ((1U << LABELS_REGION_SHIFT) - 1)) | path << LABELS_REGION_SHIFT;
}

INLINE uint32_t labels_region(uint32_t id)
{
	return id >> LABELS_REGION_SHIFT;
}

struct region_path {
	uint32_t outer, site; /* a named frame */
	uint32_t depth;
};

/* The path that is `outer` and then the region `site`. It is `outer` itself beyond LABELS_REGION_DEPTH, and
 * when memory or ids have run out. This takes a lock and two system calls: keep the answer. */
uint32_t labels_region_path(uint32_t outer, uint32_t site);
const struct region_path *labels_get_region(uint32_t path);

#endif
