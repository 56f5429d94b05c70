/* registered_frames.c - the hooks on the functions of libgcc and of LLVM's libunwind that take a table, and
 * the tables that they have seen. Programs look these names up to learn which unwinder they have, so nothing
 * is exported. */
#include "lib/unwind/registered_frames.h"

#include "lib/base/arena.h"
#include "lib/base/fault_guard.h"
#include "lib/loader/redirect.h"
#include "lib/unwind/generated.h"

enum { CHAIN_BITS = 10 };

struct table {
	struct table *next;
	const uint8_t *first;
	uintptr_t start, end; /* of all its code */
	uint64_t number;      /* later tables have higher ones */
	bool is_one_entry, is_used;
};

/* A table has no stated end, so it is read under the fault guard. */
static const struct cfi_section all_memory = { .end = (const uint8_t *)UINTPTR_MAX };

static struct table *chains[1 << CHAIN_BITS], *spare;
static _Atomic uint64_t count;

uint64_t registered_frames_count(void)
{
	return load_relaxed(&count);
}

static struct table **chain_of(const uint8_t *first)
{
	return &chains[(uintptr_t)first * GOLDEN_RATIO >> (64 - CHAIN_BITS)];
}

static const uint8_t *table_of(const struct forwarded_call *call)
{
	return (const uint8_t *)call->arguments[0];
}

static void take_back(void *call)
{
	const uint8_t *first = table_of(call);
	struct table **link = chain_of(first);

	while (*link && (*link)->first != first)
		link = &(*link)->next;

	struct table *table = *link;

	if (!table)
		return;
	*link = table->next;
	if (table->is_used)
		generated_end_lives(table->start, table->end);
	table->next = spare;
	spare = table;
}

/* libgcc takes a whole section, which begins with a common entry. LLVM's libunwind takes one entry. */
static void add(void *call)
{
	const uint8_t *first = table_of(call);
	struct table fresh = { .first = first, .start = UINTPTR_MAX };
	struct cfi_entry entry;

	take_back(call);
	gdb_jit_note_compiler(((const struct forwarded_call *)call)->caller.pc);
	for (const uint8_t *at = first, *next; at && !fresh.is_one_entry; at = next) {
		next = cfi_read(&all_memory, at, &entry);
		fresh.is_one_entry = entry.end && at == first;
		fresh.start = entry.end && entry.start < fresh.start ? entry.start : fresh.start;
		fresh.end = entry.end > fresh.end ? entry.end : fresh.end;
	}

	struct table *table = !fresh.end ? NULL : spare ?: arena_take(sizeof(*table));

	if (!table)
		return;
	if (generated_newest()) /* the code that was there may have been freed without a word */
		generated_end_lives(fresh.start, fresh.end);
	spare = spare ? spare->next : NULL;
	fresh.next = *chain_of(first);
	fresh.number = ++count;
	*table = fresh;
	*chain_of(first) = table;
}

struct search {
	const struct table *table;
	uintptr_t address;
	struct cfi_entry entry;
	bool is_found;
};

static void search_table(void *argument)
{
	struct search *search = argument;

	search->is_found = cfi_search(&all_memory, search->table->first, search->address, &search->entry);
}

bool registered_frames_find(uintptr_t address, struct cfi_entry *entry)
{
	struct table *best = NULL;

	for (size_t chain = 0; count && chain < COUNT(chains); chain++) {
		for (struct table *table = chains[chain]; table; table = table->next) {
			struct search search = { table, .address = address };

			if (address < table->start || address >= table->end ||
			    (best && best->number > table->number) ||
			    !fault_guard_run(search_table, &search) || !search.is_found)
				continue;
			best = table;
			*entry = search.entry;
		}
	}
	if (best)
		best->is_used = true;
	return best;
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
