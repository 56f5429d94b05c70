/* sites.h - gives each code address that is met on a stack a site: an id, a name and an unwind rule.
 *
 * A site is identified by a file and an offset, so it outlives its object and serves again if the file is
 * loaded anew. A known address is found in a hash table, the site cache, without any lock. A new one is
 * looked up under the sites lock, with signals blocked and on a stack that is large enough for libunwind.
 * Sites are never freed. Any thread may call, and everything here is signal-safe. */
#ifndef LIB_UNWIND_SITES_H
#define LIB_UNWIND_SITES_H

#include "lib/base/image.h"
#include "lib/base/pool.h"
#include "lib/private/rule.h"

/* The site ids of frames that stand for something other than code, such as [unsampled]. They have no struct
 * site. */
enum marker {
	MARKER_FIRST = 1 << POOL_ID_BITS,
	MARKER_UNSAMPLED = MARKER_FIRST,
	MARKER_OVERHEAD,
	MARKER_BROKEN,
	MARKER_GAP,
	MARKER_END,
};

struct site {
	uint64_t offset; /* from the object's start; without a file, see generated.h, or a name's hash */
	uint32_t file;
	uint32_t named_kind;           /* 0 for code; see named_sites.h */
	const char *name;              /* NULL without a dynamic symbol */
	uint32_t function_offset;      /* from the start in its struct description */
	_Atomic uint32_t rule;         /* see sites_rule(); 0 until the address has been described */
	uint32_t dump_serial, dump_id; /* the last dump that has defined the site, and its id there */
	union {
		const struct named *_Atomic named;   /* with a named_kind */
		struct generated *_Atomic generated; /* with neither that nor a file */
	};
	uint32_t older_guessed; /* see guess.h */
	_Atomic bool is_guessed;
	_Atomic uint8_t
		follows_call; /* for a return address: 0 until it is known, and then 1 + whether it does */
};

/* What the walk needs of an address: the site's id in the high 32 bits, and its quick rule in the low ones. 0
 * stands for an unknown address. */
typedef uint64_t site_entry;

struct site_slot {
	_Atomic uintptr_t pc;
	_Atomic site_entry entry;
};

/* The address of the site cache's slots. Its low six bits hold the hash's shift, so that one store changes
 * both when the table grows. */
extern HIDDEN _Atomic uintptr_t sites_cache;

/* Rises whenever an object is unloaded, or generated code is given up. Whoever remembers code addresses must
 * then drop them, as another object may be loaded there. */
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

/* The entry of `pc`, which is as in struct position, or 0 if the site cache does not have it. `cache` is a
 * value of sites_cache. */
INLINE site_entry sites_cached_in(uintptr_t cache, uintptr_t pc)
{
	struct site_slot *slot = sites_slot(cache, pc);

	return likely(slot) ? load_acquire(&slot->entry) : 0;
}

INLINE site_entry sites_cached(uintptr_t pc)
{
	return sites_cached_in(load_acquire(&sites_cache), pc);
}

INLINE uint32_t site_id(site_entry entry)
{
	return (uint32_t)(entry >> 32);
}

/* Like sites_cached(), but makes a site for a new address. Returns 0 if the address cannot be code. It also
 * returns 0, and sets *no_memory, if there is no memory or the sites lock is abandoned. Generated code
 * without registered tables may have changed since its site was made; see sites_confirm(). */
site_entry sites_learn(uintptr_t pc, bool *no_memory);

/* Takes the entry of such code, and returns that of the code which is at `pc` now, or 0. With `may_fault` it
 * makes no system call for unchanged code, but the library must not have blocked the faults; see peek.h. */
site_entry sites_confirm(site_entry entry, uintptr_t pc, bool may_fault);

/* Returns the id of the site whose members before `name` are those of `key`, and makes it if need be. Returns
 * 0 when there is no memory. */
uint32_t sites_intern(const struct site *key);

struct site *sites_get(uint32_t id);
const struct rule *sites_rule(uint32_t id);

void sites_start(void);

/* Drops the addresses of the objects that the loader has unloaded from the site cache. `fresh` is as for
 * objects_first_unloaded(). */
void sites_check_objects(const struct image *fresh);

/* Replaces a site's RULE_NONE by what its code says. The arguments are those of code_reader_rule(). */
void sites_read_code(uint32_t id, uintptr_t next, bool is_after_call);

/* Runs `work` under the sites lock and the fault guard, with a large stack. Returns false, without running
 * it, if the lock is abandoned. The rest is for such work. */
bool sites_run_locked(void (*work)(void *), void *argument);

/* sites_intern() for a caller that has the lock. */
uint32_t sites_add(const struct site *key);

/* Gives a new site its name and its rule. Returns false when there is no memory. */
struct description;
bool sites_describe(struct site *site, const struct description *description, uintptr_t address);

/* Drops a range of addresses from the site cache, and calls `dropped`, which may be null, for their sites. */
void sites_forget(uintptr_t start, uintptr_t end, void (*dropped)(struct site *, void *), void *argument);

/* Runs `work` where it may open files. It has 12 KiB of stack, and must not fault. */
void sites_open_files(void (*work)(void *), void *argument);

#endif
