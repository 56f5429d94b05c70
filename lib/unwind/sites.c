/* sites.c - makes the site and the rule of a new address, and keeps the site cache. Only the holder of the
 * sites lock adds sites or changes the cache. */
#include "lib/unwind/sites.h"

#include "lib/base/arena.h"
#include "lib/base/fault_guard.h"
#include "lib/base/intern.h"
#include "lib/base/lock.h"
#include "lib/base/pages.h"
#include "lib/base/private_fds.h"
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/signals/altstack.h"
#include "lib/unwind/code_reader.h"
#include "lib/unwind/generated.h"

#include <string.h>

enum {
	FIRST_CACHE_BITS = 10,
	SPILL_SLOTS = 256, /* linear probing runs on into these and never wraps; the last stays empty */
	LOCKED_STACK_BYTES = 48 << 10,
	FILES_STACK_BYTES = 12 << 10,
};

static _Alignas(64) struct site_slot first_cache[(1 << FIRST_CACHE_BITS) + SPILL_SLOTS];

HOT_DATA _Atomic uintptr_t sites_cache;
HOT_DATA _Atomic uint32_t sites_generation;

static struct lock sites_lock;
static struct intern_table sites, rules;
static size_t cache_used;

void sites_start(void)
{
	sites_cache = (uintptr_t)first_cache | (64 - FIRST_CACHE_BITS);
	generated_start();
}

struct site *sites_get(uint32_t id)
{
	return intern_item(&sites, id, sizeof(struct site));
}

const struct rule *sites_rule(uint32_t id)
{
	return intern_item(&rules, sites_get(id)->rule, sizeof(struct rule));
}

static struct site_slot *cache_slots(uintptr_t cache)
{
	return (struct site_slot *)(cache & ~UINT64_C(63));
}

static size_t cache_size(uintptr_t cache)
{
	return (UINT64_C(1) << (64 - (cache & 63))) + SPILL_SLOTS;
}

static bool cache_put(uintptr_t cache, uintptr_t pc, site_entry entry)
{
	struct site_slot *slot = cache_slots(cache) + (pc * GOLDEN_RATIO >> (cache & 63));

	while (slot->pc && slot->pc != pc)
		slot++;
	if (slot == cache_slots(cache) + cache_size(cache) - 1)
		return false;
	cache_used += !slot->pc;
	store_release(&slot->entry, entry);
	store_release(&slot->pc, pc);
	return true;
}

/* Doubles the site cache. Other threads may still be reading the old table, so it stays mapped. Its memory is
 * given back, after which it reads as zeros and every look-up in it misses. */
static void cache_grow(void)
{
	uintptr_t old = sites_cache;
	size_t bytes = cache_size(old - 1) * sizeof(struct site_slot);
	struct site_slot *slots = pages_map_dense(bytes);

	if (!slots)
		return;
	uintptr_t cache = (uintptr_t)slots | ((old & 63) - 1);

	cache_used = 0;
	for (struct site_slot *slot = cache_slots(old); slot < cache_slots(old) + cache_size(old); slot++)
		if (slot->entry)
			cache_put(cache, slot->pc, slot->entry);
	store_release(&sites_cache, cache);
	if (cache_slots(old) != first_cache)
		pages_clear(cache_slots(old), cache_size(old) * sizeof(struct site_slot));
}

/* Packs `rule` into a quick rule. Returns 0 if it does not fit. */
static uint32_t quick_rule(const struct rule *rule)
{
	const struct rule_expr *fp = &rule->preserved[rule_index(ARCH_FP)];
	const int32_t word = sizeof(uintptr_t);
	bool saves_fp = fp->kind == EXPR_LOAD && fp->base == EXPR_BASE_CFA && fp->offset < rule->pc.offset;
	int32_t slot = saves_fp ? fp->offset : rule->pc.offset, cfa = rule->cfa.offset;

	if (rule->kind != RULE_FRAME || rule->cfa.kind != EXPR_VALUE ||
	    (rule->cfa.base != ARCH_SP && rule->cfa.base != ARCH_FP) || rule->pc.kind != EXPR_LOAD ||
	    rule->pc.base != EXPR_BASE_CFA || rule->pc.offset > -word ||
	    !(saves_fp || (fp->kind == EXPR_VALUE && fp->base == ARCH_FP)) || slot % word ||
	    slot < -QUICK_SLOT_MAX * word || cfa % word || cfa < 0 || cfa / word >> (32 - QUICK_CFA_SHIFT))
		return 0;

	uint32_t quick = QUICK | (rule->cfa.base == ARCH_FP ? QUICK_FROM_FP : 0) |
			 (saves_fp ? QUICK_SAVES_FP : 0) | (uint32_t)(-slot / word) << QUICK_SLOT_SHIFT |
			 (uint32_t)(cfa / word) << QUICK_CFA_SHIFT;

	return quick_return_bytes(quick) == (uintptr_t)-rule->pc.offset ? quick : 0;
}

uint32_t sites_add(const struct site *key)
{
	return intern(&sites, key, offsetof(struct site, name), sizeof(*key));
}

bool sites_describe(struct site *site, const struct description *description, uintptr_t address)
{
	/* The name is copied, as its object may be unloaded or its file overwritten. */
	site->name = description->name ? arena_copy(description->name, strlen(description->name)) : NULL;
	site->function_offset = description->start ? (uint32_t)(address - description->start) : 0;
	site->rule = intern(&rules, &description->rule, sizeof(struct rule), sizeof(struct rule));
	return site->rule;
}

static uint32_t site_in_object(struct object *object, uintptr_t address)
{
	struct site key = { .offset = address - object->start, .file = objects_file_id(object) };
	uint32_t id = key.file ? sites_add(&key) : 0;

	if (!id || sites_get(id)->rule)
		return id;

	struct description description = describe_in_object(object, address);

	return sites_describe(sites_get(id), &description, address) ? id : 0;
}

struct lookup {
	uintptr_t pc;
	site_entry entry;
	bool no_memory;
};

static void learn(void *argument)
{
	struct lookup *lookup = argument;
	uintptr_t address = lookup->pc - 1;
	struct object *object = objects_find(address, &lookup->no_memory);

	if (lookup->no_memory ||
	    (object ? !image_segment(&object->image, PT_LOAD, PF_X, address)
		    : address >> GENERATED_ADDRESS_BITS ||
			      (!sys_readable(address & -sizeof(address)) && !arch_is_trampoline(lookup->pc))))
		return;

	uint32_t id = object ? site_in_object(object, address) : generated_site(address);

	lookup->no_memory = !id;
	if (!id)
		return;
	/* Without a quick rule each walk comes to sites_confirm(), which looks whether generated code has
	 * changed. */
	lookup->entry = (site_entry)id << 32 |
			(object || sites_get(id)->generated->is_registered ? quick_rule(sites_rule(id)) : 0) |
			(exports_own_address(address) ? QUICK_OWN : 0);
	if (2 * cache_used > cache_size(sites_cache))
		cache_grow();
	cache_put(sites_cache, lookup->pc, lookup->entry);
}

struct guarded_call {
	void (*work)(void *);
	void *argument;
};

static void run_guarded(void *argument)
{
	const struct guarded_call *call = argument;

	fault_guard_run(call->work, call->argument);
}

bool sites_run_locked(void (*work)(void *), void *argument)
{
	static char stack[LOCKED_STACK_BYTES];
	struct guarded_call call = { work, argument };
	uint64_t mask = fault_guard_open();
	bool locked = lock_take(&sites_lock);

	if (locked && altstack_has_room(LOCKED_STACK_BYTES))
		run_guarded(&call);
	else if (locked)
		arch_call_on_stack(run_guarded, &call, stack + sizeof(stack));
	if (locked)
		lock_release(&sites_lock);
	fault_guard_close(mask);
	return locked;
}

site_entry sites_learn(uintptr_t pc, bool *no_memory)
{
	struct lookup lookup = { .pc = pc, .entry = sites_cached(pc) };

	const struct site *site = lookup.entry ? sites_get(site_id(lookup.entry)) : NULL;

	/* An object may have been loaded where generated code was. */
	if (site && (site->file || (site->generated->state == LIFE_GOES_ON && !objects_cover(pc - 1))))
		return lookup.entry;
	lookup.entry = 0;
	*no_memory = pc > SYS_PAGE && (!sites_run_locked(learn, &lookup) || lookup.no_memory);
	return lookup.entry;
}

site_entry sites_confirm(site_entry entry, uintptr_t pc, bool may_fault)
{
	struct lookup lookup = { .pc = pc };

	if (generated_is_current(sites_get(site_id(entry))->generated, may_fault))
		return entry;
	sites_run_locked(learn, &lookup);
	return lookup.entry;
}

struct intern_request {
	const struct site *key;
	uint32_t id;
};

static void intern_site(void *argument)
{
	struct intern_request *request = argument;

	request->id = sites_add(request->key);
}

uint32_t sites_intern(const struct site *key)
{
	struct intern_request request = { key, 0 };

	sites_run_locked(intern_site, &request);
	return request.id;
}

struct reading {
	uint32_t id;
	uintptr_t next;
	bool is_after_call;
};

static void read_code(void *argument)
{
	const struct reading *reading = argument;
	struct site *site = sites_get(reading->id);

	if (sites_rule(reading->id)->kind != RULE_NONE)
		return;

	struct code_path path;
	struct rule rule =
		site->file ? code_reader_rule(reading->next, reading->is_after_call, &path)
			   : generated_read_code(site->generated, reading->next, reading->is_after_call);

	site->rule = intern(&rules, &rule, sizeof(rule), sizeof(rule)) ?: site->rule;
}

void sites_read_code(uint32_t id, uintptr_t next, bool is_after_call)
{
	sites_run_locked(read_code, &(struct reading){ id, next, is_after_call });
}

void sites_open_files(void (*work)(void *), void *argument)
{
	static _Alignas(16) char stack[FILES_STACK_BYTES];
	uint64_t mask = sys_block_signals();

	private_fds_run(work, argument, stack + sizeof(stack));
	sys_restore_signals(mask);
}

static bool forget_slot(struct site_slot *slot, void (*dropped)(struct site *, void *), void *argument)
{
	if (!slot || !slot->entry)
		return false;
	if (dropped)
		dropped(sites_get(site_id(slot->entry)), argument);
	store_relaxed(&slot->entry, 0);
	return true;
}

void sites_forget(uintptr_t start, uintptr_t end, void (*dropped)(struct site *, void *), void *argument)
{
	uintptr_t cache = sites_cache;
	bool has_dropped = false;

	if (end - start < cache_size(cache) / 4) {
		for (uintptr_t address = start; address < end; address++)
			has_dropped |= forget_slot(sites_slot(cache, address + 1), dropped, argument);
	} else {
		for (struct site_slot *slot = cache_slots(cache);
		     slot < cache_slots(cache) + cache_size(cache); slot++)
			if (load_relaxed(&slot->pc) - 1 - start < end - start)
				has_dropped |= forget_slot(slot, dropped, argument);
	}
	if (has_dropped)
		sites_generation++;
}

static void forget_object(struct object *object)
{
	sites_forget(object->start, object->end, NULL, NULL);
	objects_forget(object);
	sites_generation++;
}

static void forget_unloaded(void *fresh)
{
	for (struct object *object; (object = objects_first_unloaded(fresh));)
		forget_object(object);
}

void sites_check_objects(const struct image *fresh)
{
	sites_run_locked(forget_unloaded, (void *)fresh);
}
