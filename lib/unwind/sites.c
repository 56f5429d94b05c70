/* sites.c - makes the site and the rule of a new address, and keeps the site cache. Only the holder of the
 * sites lock adds sites or changes the cache. */
#include "lib/unwind/sites.h"

#include "lib/base/arena.h"
#include "lib/base/fault_guard.h"
#include "lib/base/intern.h"
#include "lib/base/lock.h"
#include "lib/base/pages.h"
#include "lib/base/sys.h"
#include "lib/loader/exports.h"
#include "lib/loader/private_library.h"
#include "lib/loader/symbols.h"
#include "lib/signals/altstack.h"
#include "lib/unwind/start_files.h"

#include <string.h>
#include <sys/auxv.h>

enum {
	FIRST_CACHE_BITS = 10,
	SPILL_SLOTS = 256, /* linear probing runs on into these and never wraps; the last stays empty */
	LOCKED_STACK_BYTES = 48 << 10,
	ENTRY_BYTES = 64,
};

static _Alignas(64) struct site_slot first_cache[(1 << FIRST_CACHE_BITS) + SPILL_SLOTS];

_Atomic uintptr_t sites_cache;
_Atomic uint32_t sites_generation;

static struct lock sites_lock;
static struct intern_table sites, rules;
static size_t cache_used;
static uintptr_t entry_point;

void sites_start(void)
{
	entry_point = getauxval(AT_ENTRY);
	sites_cache = (uintptr_t)first_cache | (64 - FIRST_CACHE_BITS);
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

/* The rule for code that has changed neither sp nor any register that it must preserve, and has its return
 * address in a register. */
static struct rule leaf_rule(enum rule_kind kind)
{
	struct rule rule = { .kind = kind,
			     .cfa = { .kind = EXPR_VALUE, .base = ARCH_SP },
			     .pc = { .kind = EXPR_VALUE, .base = ARCH_RETURN_COLUMN } };

	for (unsigned reg = 0; reg < ARCH_REGISTERS; reg++)
		if (rule_preserves(reg))
			rule.preserved[rule_index(reg)] =
				(struct rule_expr){ .kind = EXPR_VALUE, .base = (uint8_t)reg };
	return rule;
}

/* The rule for Arm code that has pushed fp and the return address, and nothing else. */
static struct rule frame_record_rule(void)
{
	struct rule rule = leaf_rule(RULE_FRAME);

	rule.cfa.offset = 16;
	rule.pc = (struct rule_expr){ .kind = EXPR_LOAD, .base = EXPR_BASE_CFA, .offset = -8 };
	rule.preserved[rule_index(ARCH_FP)] =
		(struct rule_expr){ .kind = EXPR_LOAD, .base = EXPR_BASE_CFA, .offset = -16 };
	return rule;
}

struct rule_query {
	const struct image *image;
	uintptr_t address, range_start;
	struct rule rule;
};

static void query_rule(void *argument)
{
	struct rule_query *q = argument;

	private_api->find_rule(q->image, q->address, &q->rule, &q->range_start);
}

/* On Arm the PLT pushes two words, the second of them the return address, before it jumps to the loader's
 * resolver of lazy bindings. glibc's tables for the resolver leave those words out of its frame. That shows,
 * from its third instruction on, as a return address above the CFA. This puts them back into the rule of `q`.
 */
static void mend_resolver_rule(struct rule_query *q)
{
	const int32_t word = sizeof(uintptr_t);
	struct rule_query body = { .image = q->image, .address = q->range_start + sizeof(uint32_t[2]) };

	if (!fault_guard_run(query_rule, &body) || body.rule.pc.base != EXPR_BASE_CFA ||
	    body.rule.pc.offset != word)
		return;
	q->rule.cfa.offset += 2 * word;
	q->rule.pc.offset -= q->rule.pc.base == EXPR_BASE_CFA ? 2 * word : 0;
	for (struct rule_expr *saved = q->rule.preserved; saved < q->rule.preserved + RULE_PRESERVED; saved++)
		saved->offset -= saved->base == EXPR_BASE_CFA ? 2 * word : 0;
}

/* Gives a new site its name and its rule. A few kinds of code that have no unwind tables are recognised by
 * their address or their instructions. */
static void describe(struct site *site, struct object *object, uintptr_t address)
{
	struct rule_query q = { .address = address, .rule.kind = object ? RULE_NONE : RULE_NO_OBJECT };

	if (object) {
		q.image = &object->image;
		if (private_api && !fault_guard_run(query_rule, &q))
			q.rule = (struct rule){ .kind = RULE_NONE };
		if (!ARCH_CALL_PUSHES && q.rule.kind == RULE_FRAME && range_holds(&objects_loader, address))
			mend_resolver_rule(&q);

		const char *name = symbols_find(object, address, &q.range_start);

		/* The name is copied, as the object may be unloaded or its file overwritten. */
		site->name = name ? arena_copy(name, strlen(name)) : NULL;
	}
	int pushed =
		q.rule.kind == RULE_NONE && !ARCH_CALL_PUSHES ? start_files_arm_frame(q.image, address) : -1;

	if (arch_is_trampoline(address + 1))
		q.rule = (struct rule){ .kind = RULE_SIGNAL };
	else if (q.rule.kind == RULE_NONE && ARCH_CALL_PUSHES && start_files_cover(q.image, address))
		q.rule = leaf_rule(RULE_START_FILE);
	else if (pushed >= 0)
		q.rule = pushed ? frame_record_rule() : leaf_rule(RULE_FRAME);
	else if (q.rule.kind == RULE_NONE && address - entry_point < ENTRY_BYTES)
		q.rule.kind = RULE_END; /* _start() has no unwind tables in older glibc */
	else if (q.rule.kind == RULE_NONE && arch_is_bare_plt(address + 1))
		q.rule = leaf_rule(RULE_FRAME);
	site->function_offset = q.range_start ? (uint32_t)(address - q.range_start) : 0;
	site->rule = intern(&rules, &q.rule, sizeof(q.rule), sizeof(q.rule));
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
		    : !sys_readable(address & -sizeof(address)) && !arch_is_trampoline(lookup->pc)))
		return;

	struct site key = { .offset = address - (object ? object->start : 0),
			    .file = object ? objects_file_id(object) : 0 };
	uint32_t id =
		object && !key.file ? 0 : intern(&sites, &key, offsetof(struct site, name), sizeof(key));

	if (id && !sites_get(id)->rule)
		describe(sites_get(id), object, address);
	lookup->no_memory = !id || !sites_get(id)->rule;
	if (lookup->no_memory)
		return;
	lookup->entry = (site_entry)id << 32 | quick_rule(sites_rule(id)) |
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

/* Runs `work` under the sites lock and the fault guard, with at least LOCKED_STACK_BYTES of stack. Returns
 * false, without running it, if the lock is abandoned. */
static bool run_locked(void (*work)(void *), void *argument)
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

	/* A cached site without a file was generated code. It is stale if an object has since been loaded
	 * there. */
	if (lookup.entry && (sites_get(site_id(lookup.entry))->file || !objects_cover(pc - 1)))
		return lookup.entry;
	lookup.entry = 0;
	*no_memory = pc > SYS_PAGE && (!run_locked(learn, &lookup) || lookup.no_memory);
	return lookup.entry;
}

struct intern_request {
	const struct site *key;
	uint32_t id;
};

static void intern_site(void *argument)
{
	struct intern_request *request = argument;

	request->id = intern(&sites, request->key, offsetof(struct site, name), sizeof(struct site));
}

uint32_t sites_intern(const struct site *key)
{
	struct intern_request request = { key, 0 };

	run_locked(intern_site, &request);
	return request.id;
}

static void forget_object(struct object *object)
{
	uintptr_t cache = sites_cache;

	for (struct site_slot *slot = cache_slots(cache); slot < cache_slots(cache) + cache_size(cache);
	     slot++)
		if (load_relaxed(&slot->pc) - 1 - object->start < object->end - object->start)
			store_relaxed(&slot->entry, 0);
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
	run_locked(forget_unloaded, (void *)fresh);
}
