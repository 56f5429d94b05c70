#include "navigator/data/slice_cache.h"

/* When the cache passes either limit, the slices that no page is using are freed, the oldest first. */
enum { CACHED_SLICES = 16, CACHED_NODES = 20000000 };

struct cached {
	struct slice slice; /* first, so that slice_cache_drop() can find its entry */
	uint64_t key;
	unsigned users;
	struct cached *older;
};

static void free_entries(struct cached *cached)
{
	for (struct cached *older; cached; cached = older) {
		older = cached->older;
		slice_free(&cached->slice);
		free(cached);
	}
}

const struct slice *slice_cache_use(struct slice_cache *cache, uint64_t key, const struct slice *fresh)
{
	struct cached *found = fresh ? allocate(1, sizeof *found) : NULL, *evicted = NULL;
	uint64_t slices = 0, nodes = 0;
	if (fresh)
		*found = (struct cached){ *fresh, .key = key };
	pthread_mutex_lock(&cache->lock);
	for (struct cached **link = &cache->newest, *cached; (cached = *link);) {
		nodes += cached->slice.view.tree.nodes.count;
		if (!fresh && cached->key == key) {
			*link = cached->older;
			found = cached;
		} else if (fresh && !cached->users && (++slices >= CACHED_SLICES || nodes > CACHED_NODES)) {
			*link = cached->older;
			cached->older = evicted;
			evicted = cached;
		} else {
			link = &cached->older;
		}
	}
	if (found) {
		found->users++;
		found->older = cache->newest;
		cache->newest = found;
	}
	pthread_mutex_unlock(&cache->lock);
	free_entries(evicted);
	return found ? &found->slice : NULL;
}

void slice_cache_drop(struct slice_cache *cache, const struct slice *slice)
{
	pthread_mutex_lock(&cache->lock);
	((struct cached *)slice)->users--;
	pthread_mutex_unlock(&cache->lock);
}

void slice_cache_free(struct slice_cache *cache)
{
	free_entries(cache->newest);
	pthread_mutex_destroy(&cache->lock);
}
