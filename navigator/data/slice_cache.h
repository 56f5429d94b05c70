/* slice_cache.h - keeps the slices that pages asked for last. Any thread may call these functions.
 * The cache's lock is never held for long, so building one slice delays no page whose slice is ready. */
#ifndef NAVIGATOR_DATA_SLICE_CACHE_H
#define NAVIGATOR_DATA_SLICE_CACHE_H

#include <pthread.h>

#include "navigator/data/slice.h"

struct slice_cache {
	pthread_mutex_t lock;
	struct cached *newest;
};

/* Returns the slice with this key, or NULL. If `fresh` is not NULL, the key must be new: the cache then takes
 * over what `fresh` holds, and frees old slices to make room. The result lasts until slice_cache_drop(). */
const struct slice *slice_cache_use(struct slice_cache *cache, uint64_t key, const struct slice *fresh);
void slice_cache_drop(struct slice_cache *cache, const struct slice *slice);
void slice_cache_free(struct slice_cache *cache);

#endif
