/* code_sites.h - gives a position in one of Python's code objects the site of its function and line.
 *
 * Code objects are freed all the time, and the next one often gets the same address, with a name and a file
 * that do too. So the function that frees them is replaced by one that first counts the death, and a position
 * is cached under the count for its address. Sites are shared by all code with the same name, file and line,
 * and hold copies of those, since the dump comes after Python has ended. Any thread may call. Signal-safe. */
#ifndef LIB_PYTHON_CODE_SITES_H
#define LIB_PYTHON_CODE_SITES_H

#include "lib/python/lines.h"
#include "lib/unwind/sites.h"

enum { CODE_DEATH_BITS = 12, CODE_CACHE_BITS = 13, CODE_CACHE_WAYS = 2 };

/* The site of a frame that the interpreter has made for its own ends, and that Python's tracebacks leave out
 * too. */
enum { CODE_SITE_HIDDEN = MARKER_END };

/* `check` is the key xor the site, so a reader notices an entry that another thread has half written. */
struct code_cache_entry {
	_Atomic uint64_t check, site;
};

struct code_cache {
	struct code_cache_entry entries[1 << CODE_CACHE_BITS][CODE_CACHE_WAYS];
	_Atomic uint32_t deaths[1 << CODE_DEATH_BITS]; /* by a hash of the address */
};

/* Null until a site has been made. */
extern HIDDEN struct code_cache *_Atomic code_cache;

/* Where the last look-up in a long table of lines has ended. A module's body is run from top to bottom, and
 * may be huge. It starts as zeros, and serves one caller at a time. */
struct code_bookmark {
	uint64_t life;
	struct line_cursor cursor;
};

INLINE _Atomic uint32_t *code_deaths(struct code_cache *cache, uintptr_t code)
{
	return &cache->deaths[code * GOLDEN_RATIO >> (64 - CODE_DEATH_BITS)];
}

/* A number that no other code object has had. */
INLINE uint64_t code_life(struct code_cache *cache, uintptr_t code)
{
	uint64_t life = code * GOLDEN_RATIO;

	return ((life ^ life >> 32) + load_acquire(code_deaths(cache, code))) * GOLDEN_RATIO;
}

INLINE uint64_t code_key(uint64_t life, uintptr_t position)
{
	return ((life ^ life >> 32) + position) * GOLDEN_RATIO;
}

/* Returns 0 if the position is not in the cache. */
INLINE uint32_t code_site_cached(struct code_cache *cache, uintptr_t code, uintptr_t position)
{
	uint64_t key = code_key(code_life(cache, code), position);
	struct code_cache_entry *entry = cache->entries[key >> (64 - CODE_CACHE_BITS)];

	for (unsigned way = 0; way < CODE_CACHE_WAYS; way++) {
		uint64_t site = load_relaxed(&entry[way].site);

		if (likely((load_relaxed(&entry[way].check) ^ site) == key))
			return (uint32_t)site;
	}
	return 0;
}

/* Makes the site and caches it. `position` is the member of that name in the frame at `frame`. Returns 0 if
 * `code` is no live code object, if the position is not in it, or without memory. */
uint32_t code_site_learn(uintptr_t frame, uintptr_t code, uintptr_t position, struct code_bookmark *bookmark);

#endif
