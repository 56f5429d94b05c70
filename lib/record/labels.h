/* labels.h - packs the labels of a call tree's root into one integer. The low bits stand for the thread, the
 * next two for its state, and the rest for the marked regions that are open. Signal-safe. */
#ifndef LIB_RECORD_LABELS_H
#define LIB_RECORD_LABELS_H

#include "lib/base/base.h"

enum {
	LABELS_OWN_THREADS = 4096, /* later threads are merged by name */
	LABELS_NONE = LABELS_OWN_THREADS + 1,
	THREAD_NAME_BYTES = 16,
};

enum { LABELS_STATE_SHIFT = 13, LABELS_REGION_SHIFT = 15, LABELS_REGION_DEPTH = 64 };

enum labels_state { STATE_NONE, STATE_USER, STATE_KERNEL, STATE_WAITING };

struct labels {
	uint32_t thread; /* 0: merged by name */
	int tid;
	char thread_name[THREAD_NAME_BYTES];
};

/* Returns the labels of the calling thread, whose number is `number`, with its present name. The result is
 * never 0. */
uint32_t labels_of_thread(uint32_t number);

/* Returns the labels that take the place of `id` when its thread gets this name. */
uint32_t labels_rename(uint32_t id, const char *name);

/* Updates the name of a running thread from /proc, unless its labels are merged by name. */
void labels_refresh(uint32_t id);

/* Returns what the thread's bits of `id` stand for. */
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

/* A stack of open regions: the innermost, and the path of those around it. */
struct region_path {
	uint32_t outer, site; /* a named frame */
	uint32_t depth;
};

/* Returns the path made of `outer` and then the region `site`. Returns `outer` itself beyond
 * LABELS_REGION_DEPTH, and when memory or ids have run out. This takes a lock and makes two system calls, so
 * callers should keep the answer. */
uint32_t labels_region_path(uint32_t outer, uint32_t site);
const struct region_path *labels_get_region(uint32_t path);

/* Stores the sites of a path, innermost first, and returns their number. */
uint32_t labels_region_sites(uint32_t path, uint32_t sites[LABELS_REGION_DEPTH]);

#endif
