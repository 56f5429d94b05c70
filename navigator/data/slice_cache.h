/* slice_cache.h - keeps the slices that pages asked for last. Any thread may call these functions.
 * The cache's lock is never held while a slice is built, so a thread waits only for the very slice that it
 * wants. */
#ifndef NAVIGATOR_DATA_SLICE_CACHE_H
#define NAVIGATOR_DATA_SLICE_CACHE_H

#include <pthread.h>

#include "navigator/data/slice.h"

struct slice_cache {
	pthread_mutex_t lock; /* guards the two lists, and the entries' counts of users */
	pthread_cond_t claim_ended;
	struct cached *newest;
	struct claim *claims; /* on the keys whose slices are being built */
};

#define SLICE_CACHE_EMPTY                                                                  \
	{                                                                                  \
		.lock = PTHREAD_MUTEX_INITIALIZER, .claim_ended = PTHREAD_COND_INITIALIZER \
	}

/* Fills a zeroed slice, and returns 0 or -1. */
typedef int slice_build_fn(struct slice *slice, void *context);

/* Returns the slice with this key, which lasts until slice_cache_drop(). If the cache lacks it, that is too
 * much for a quick attempt. It is then built, unless another thread is already doing so, and old slices are
 * freed to make room. The result is NULL if `build` fails. */
const struct slice *slice_cache_use(struct slice_cache *cache, uint64_t key, slice_build_fn *build,
				    void *context);
void slice_cache_drop(struct slice_cache *cache, const struct slice *slice);

/* Frees every slice that is not in use. */
void slice_cache_empty(struct slice_cache *cache);

#endif
