/* sites.h - gives each code address that is met on a stack an id, a name and a rule.
 *
 * A site is (file, offset), so it survives its object and serves again if the file is loaded anew. Known
 * addresses are found in a cache without any lock. A new one passes a gate, one thread at a time and with
 * signals blocked, and runs on a stack of its own. Everything here is signal-safe. */
#ifndef LIB_UNWIND_SITES_H
#define LIB_UNWIND_SITES_H

#include "lib/base/pool.h"
#include "lib/private/rule.h"

/* Frames that stand for something other than code. They have no struct site. */
enum marker {
	MARKER_FIRST = 1 << POOL_ID_BITS,
	MARKER_UNSAMPLED = MARKER_FIRST,
	MARKER_OVERHEAD,
	MARKER_BROKEN,
	MARKER_GAP,
	MARKER_END,
};

struct site {
	uint64_t offset; /* from the object's lowest address; without a file, the address or a name's hash */
	uint32_t file;
	uint32_t named_kind;      /* 0 for code; see named.h */
	const char *name;         /* NULL without a dynamic symbol */
	uint32_t function_offset; /* from the symbol, or else from the start of the unwind-table range */
	uint32_t rule;
	uint32_t dump_serial, dump_id;
	const struct named *_Atomic named;
};

/* A site's id above its quick rule. 0 is unknown. */
typedef uint64_t site_entry;

struct site_slot {
	_Atomic uintptr_t pc;
	_Atomic site_entry entry;
};

/* The slots' address, with the hash's shift in its low bits so that the two change together. */
extern HIDDEN _Atomic uintptr_t sites_cache;

/* Rises when an object is unloaded: addresses remembered from before may mean something else now. */
extern HIDDEN _Atomic uint32_t sites_generation;

INLINE struct site_slot *sites_slot(uintptr_t cache, uintptr_t pc)
{
	struct site_slot *slot =
		(struct site_slot *)(cache & ~UINT64_C(63)) + (pc * GOLDEN_RATIO >> (cache & 63));

	for (uintptr_t stored; unlikely((stored = load_acquire(&slot->pc)) != pc); slot++)
		if (!stored)
			return NULL;
	return slot;
}

/* `pc` is as in struct position. */
INLINE site_entry sites_cached(uintptr_t pc)
{
	struct site_slot *slot = sites_slot(load_acquire(&sites_cache), pc);

	return likely(slot) ? load_acquire(&slot->entry) : 0;
}

INLINE uint32_t site_id(site_entry entry)
{
	return (uint32_t)(entry >> 32);
}

/* Like sites_cached(), but learns what is new. Returns 0 for an address that cannot be code,
 * or with *no_memory set. */
site_entry sites_learn(uintptr_t pc, bool *no_memory);

/* The site whose members before `name` are those of `key`; 0 when there is no memory. */
uint32_t sites_intern(const struct site *key);

struct site *sites_get(uint32_t id);
const struct rule *sites_rule(uint32_t id);

void sites_start(void);

/* The loader is freeing `block`. If that is an object's link map, the object is gone. */
void sites_loader_frees(const void *block);

/* Looks for objects that are gone. */
void sites_check_objects(void);

#endif
