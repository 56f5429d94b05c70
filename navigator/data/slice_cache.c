#include "navigator/data/slice_cache.h"

#include "navigator/base/attempt.h"

/* When the cache passes either limit, the slices that no page is using are freed, the oldest first. */
enum { CACHED_SLICES = 16, CACHED_NODES = 20000000 };

struct cached {
	struct slice slice; /* first, so that slice_cache_drop() can find its entry */
	uint64_t key;
	unsigned users;
	struct cached *older;
};

/* It lies on the stack of the thread that builds the slice. */
struct claim {
	struct slice_cache *cache;
	uint64_t key;
	slice_build_fn *build;
	void *context;
	struct cached *built; /* NULL until it is whole */
	struct claim *next;
};

static void free_entries(struct cached *cached)
{
	for (struct cached *older; cached; cached = older) {
		older = cached->older;
		slice_free(&cached->slice);
		free(cached);
	}
}

static void evict(struct slice_cache *cache, uint64_t most_slices)
{
	struct cached *evicted = NULL;
	uint64_t slices = 0, nodes = 0;
	pthread_mutex_lock(&cache->lock);
	for (struct cached **link = &cache->newest, *cached; (cached = *link);) {
		nodes += cached->slice.view.tree.nodes.count;
		if (!cached->users && (++slices > most_slices || nodes > CACHED_NODES)) {
			*link = cached->older;
			cached->older = evicted;
			evicted = cached;
		} else {
			link = &cached->older;
		}
	}
	pthread_mutex_unlock(&cache->lock);
	free_entries(evicted);
}

/* These three need the lock. */
static struct cached *use_as_newest(struct slice_cache *cache, struct cached *cached)
{
	cached->users++;
	cached->older = cache->newest;
	return cache->newest = cached;
}

static struct cached *use_if_present(struct slice_cache *cache, uint64_t key)
{
	for (struct cached **link = &cache->newest, *cached; (cached = *link); link = &cached->older) {
		if (cached->key == key) {
			*link = cached->older;
			return use_as_newest(cache, cached);
		}
	}
	return NULL;
}

/* Returns the link to the claim on the key, or the NULL at the end of the list. */
static struct claim **find_claim(struct slice_cache *cache, uint64_t key)
{
	struct claim **link = &cache->claims;
	while (*link && (*link)->key != key)
		link = &(*link)->next;
	return link;
}

static void build_entry(void *context)
{
	struct claim *claim = context;
	struct cached *cached = allocate(1, sizeof *cached);
	cached->key = claim->key;
	if (claim->build(&cached->slice, claim->context))
		free_entries(cached);
	else
		claim->built = cached;
}

static void end_claim(void *context)
{
	struct claim *claim = context;
	struct slice_cache *cache = claim->cache;
	pthread_mutex_lock(&cache->lock);
	*find_claim(cache, claim->key) = claim->next;
	if (claim->built)
		use_as_newest(cache, claim->built);
	pthread_cond_broadcast(&cache->claim_ended);
	pthread_mutex_unlock(&cache->lock);
}

const struct slice *slice_cache_use(struct slice_cache *cache, uint64_t key, slice_build_fn *build,
				    void *context)
{
	struct claim claim = { cache, key, build, .context = context };
	const bool may_wait = !attempt_is_quick();
	struct cached *found;
	pthread_mutex_lock(&cache->lock);
	while (!(found = use_if_present(cache, key)) && may_wait && *find_claim(cache, key))
		pthread_cond_wait(&cache->claim_ended, &cache->lock);
	if (!found && may_wait)
		*find_claim(cache, key) = &claim;
	pthread_mutex_unlock(&cache->lock);
	if (found)
		return &found->slice;

	struct attempt_cleanup cleanup;
	attempt_take_long();
	attempt_push(&cleanup, end_claim, &claim);
	attempt_keep(build_entry, &claim);
	attempt_pop();
	end_claim(&claim);
	evict(cache, CACHED_SLICES);
	return claim.built ? &claim.built->slice : NULL;
}

void slice_cache_drop(struct slice_cache *cache, const struct slice *slice)
{
	pthread_mutex_lock(&cache->lock);
	((struct cached *)slice)->users--;
	pthread_mutex_unlock(&cache->lock);
}

void slice_cache_empty(struct slice_cache *cache)
{
	evict(cache, 0);
}
