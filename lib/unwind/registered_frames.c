/* registered_frames.c - the hooks on the functions of libgcc and of LLVM's libunwind that take a table, and
 * the tables that they have seen. Programs look these names up to learn which unwinder they have, so nothing
 * is exported. */
#include "lib/unwind/registered_frames.h"

#include "lib/base/arena.h"
#include "lib/base/fault_guard.h"
#include "lib/loader/redirect.h"
#include "lib/unwind/code_ranges.h"

enum { CHAIN_BITS = 14, PART_ENTRIES = 32, FREED_KEPT = 256 };

/* Up to PART_ENTRIES entries of a table, so that the search in a large one is short. */
struct part {
	struct code_range code;
	struct part *next;
	const uint8_t *table, *first, *end; /* `end` is NULL in the last part */
	uint64_t number;                    /* later tables have higher ones */
	struct generated_moment registered, since;
	bool is_used;
};

/* A table has no stated end, so it is read under the fault guard. */
static const struct cfi_section all_memory = { .end = (const uint8_t *)UINTPTR_MAX };

static struct part *chains[1 << CHAIN_BITS], *spare;
static struct code_ranges parts;
static _Atomic uint64_t count;

/* The code that was given up last, whether or not it had been on a stack. What has been overwritten here is
 * taken to have been everywhere. */
static struct freed {
	uintptr_t start, end;
	struct generated_moment moment;
} freed[FREED_KEPT];
static uint64_t freed_count;
static struct generated_moment freed_anywhere;

uint64_t registered_frames_count(void)
{
	return load_relaxed(&count);
}

static struct part **chain_of(const uint8_t *table)
{
	return &chains[(uintptr_t)table * GOLDEN_RATIO >> (64 - CHAIN_BITS)];
}

static const uint8_t *table_of(const struct forwarded_call *call)
{
	return (const uint8_t *)call->arguments[0];
}

static struct generated_moment last_freed(uintptr_t start, uintptr_t end, struct generated_moment last)
{
	for (size_t i = 0; i < FREED_KEPT && i < freed_count; i++)
		if (freed[i].start < end && start < freed[i].end)
			last = generated_later(last, freed[i].moment);
	return last;
}

/* Of a table that is replaced without a word, it is not known when its code was freed. */
static void drop(const uint8_t *table, struct generated_moment now, bool is_announced)
{
	for (struct part **link = chain_of(table), *part; (part = *link);) {
		if (part->table != table) {
			link = &part->next;
			continue;
		}

		struct freed *oldest = &freed[freed_count++ % FREED_KEPT];

		freed_anywhere = generated_later(freed_anywhere, oldest->moment);
		*oldest = (struct freed){ part->code.start, part->code.end,
					  is_announced ? now : part->registered };
		*link = part->next;
		code_ranges_remove(&parts, &part->code);
		if (part->is_used)
			generated_end_lives(part->code.start, part->code.end, now);
		part->next = spare;
		spare = part;
	}
}

static void take_back(void *call)
{
	if (*chain_of(table_of(call)))
		drop(table_of(call), generated_now(), true);
}

/* libgcc takes a whole section, which begins with a common entry. LLVM's libunwind takes one entry. */
static void read_part(struct part *part)
{
	struct cfi_entry entry;

	part->code = (struct code_range){ .start = UINTPTR_MAX };
	part->end = part->first;
	for (unsigned i = 0; part->end && i < PART_ENTRIES; i++) {
		const uint8_t *next = cfi_read(&all_memory, part->end, &entry);

		part->end = entry.end && part->end == part->table ? NULL : next;
		part->code.start =
			entry.end && entry.start < part->code.start ? entry.start : part->code.start;
		part->code.end = entry.end > part->code.end ? entry.end : part->code.end;
	}
}

static void add(void *call)
{
	struct part fresh = { .table = table_of(call), .number = count + 1, .registered = generated_now() };

	drop(fresh.table, fresh.registered, false);
	gdb_jit_note_compiler(((const struct forwarded_call *)call)->caller.pc);
	for (fresh.first = fresh.table; fresh.first; fresh.first = fresh.end) {
		read_part(&fresh);

		struct part *part = fresh.code.start >= fresh.code.end ? NULL : spare ?: arena_take(sizeof(*part));

		if (!part)
			continue;
		if (generated_newest()) /* the code that was there may have been freed without a word */
			generated_end_lives(fresh.code.start, fresh.code.end, fresh.registered);
		spare = spare ? spare->next : NULL;
		fresh.since = last_freed(fresh.code.start, fresh.code.end, freed_anywhere);
		fresh.next = *chain_of(fresh.table);
		*part = fresh;
		*chain_of(fresh.table) = part;
		code_ranges_add(&parts, &part->code);
		count = fresh.number;
	}
}

struct search {
	uintptr_t address;
	struct part *part, *best;
	struct cfi_entry *entry;
	struct generated_moment replaced; /* the last registration for the address, apart from the best */
};

static void search_part(void *argument)
{
	struct search *search = argument;
	struct part *part = search->part, *older = part;
	const uint8_t *at = part->first;
	struct cfi_entry entry;

	for (unsigned i = 0;; i++) {
		if (!at || at == part->end || i == PART_ENTRIES)
			return;
		at = cfi_read(&all_memory, at, &entry);
		if (cfi_covers(&entry, search->address))
			break;
	}
	if (!search->best || part->number > search->best->number) {
		older = search->best;
		search->best = part;
		*search->entry = entry;
	}
	if (older && older->number != search->best->number)
		search->replaced = generated_later(search->replaced, older->registered);
}

static void visit_part(struct code_range *range, void *search)
{
	((struct search *)search)->part = (struct part *)range;
	fault_guard_run(search_part, search);
}

bool registered_frames_find(uintptr_t address, struct cfi_entry *entry, struct generated_moment *since)
{
	struct search search = { address, .entry = entry };

	code_ranges_visit(&parts, address, visit_part, &search);
	*since = search.best ? generated_later(search.best->since, search.replaced)
			     : last_freed(address, address + 1, search.replaced);
	if (search.best)
		search.best->is_used = true;
	return search.best;
}

// clang-format off
#define FUNCTIONS(X) \
	X(__register_frame, add) X(__register_frame_info, add) X(__register_frame_info_bases, add) \
	X(__unw_add_dynamic_fde, add) X(__unw_add_dynamic_eh_frame_section, add) \
	X(__deregister_frame, take_back) X(__deregister_frame_info, take_back) X(__deregister_frame_info_bases, take_back) \
	X(__unw_remove_dynamic_fde, take_back) X(__unw_remove_dynamic_eh_frame_section, take_back)
// clang-format on

#define INDEX(name, work) OF##name,
enum { FUNCTIONS(INDEX) FUNCTION_COUNT };

static struct redirect functions[FUNCTION_COUNT];

#define DEFINE_HOOK(name, work)                                     \
	static USED void *before##name(struct forwarded_call *call) \
	{                                                           \
		sites_run_locked(work, call);                       \
		return functions[OF##name].next;                    \
	}                                                           \
	ARCH_FORWARDER(redirected##name, before##name);
FUNCTIONS(DEFINE_HOOK)

#define ROW(name, work) { #name, .hook = (void *)redirected##name },
static struct redirect functions[FUNCTION_COUNT] = { FUNCTIONS(ROW) };

void registered_frames_start(void)
{
	static struct redirect_set set = { functions, FUNCTION_COUNT, .is_seldom_called = true };

	redirect_add(&set);
}
