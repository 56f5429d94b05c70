#include "lib/unwind/guess.h"

#include "lib/base/arch_sampling.h"
#include "lib/base/fault_guard.h"
#include "lib/loader/objects.h"

static _Atomic uint32_t newest;

struct look {
	uintptr_t pc;
	bool follows_call;
};

static void look_at_code(void *argument)
{
	struct look *look = argument;
	uintptr_t callee;

	look->follows_call = arch_follows_call(look->pc, &callee);
}

bool guess_follows_call(uintptr_t pc)
{
	site_entry entry = sites_cached(pc);
	struct site *site = entry ? sites_get(site_id(entry)) : NULL;
	struct look look = { .pc = pc };

	/* Generated code may have changed. The next step notices that, so only a refusal needs a second look.
	 */
	if (site && site->follows_call > !site->file)
		return site->follows_call - 1;

	uint64_t mask = fault_guard_open();

	fault_guard_run(look_at_code, &look);
	fault_guard_close(mask);
	if (site)
		site->follows_call = (uint8_t)(1 + look.follows_call);
	return look.follows_call;
}

bool guess_may_return_to(uintptr_t pc)
{
	bool no_memory = false;

	if (guess_follows_call(pc) || arch_is_trampoline(pc))
		return true;

	site_entry entry = objects_cover(pc - 1) ? sites_learn(pc, &no_memory) : 0;

	return entry && sites_rule(site_id(entry))->kind == RULE_SIGNAL;
}

void guess_note(uint32_t id)
{
	struct site *site = sites_get(id);

	if (load_relaxed(&site->is_guessed) || atomic_exchange(&site->is_guessed, true))
		return;
	site->older_guessed = load_relaxed(&newest);
	while (!atomic_compare_exchange_weak(&newest, &site->older_guessed, id))
		continue;
}

uint32_t guess_next(uint32_t site)
{
	return site ? sites_get(site)->older_guessed : load_acquire(&newest);
}
