/* bindings.c - a library of bindings is one that defines the PMPI_ name of MPI_Init() for Fortran. */
#include "lib/modes/mpi/bindings.h"

#include "lib/loader/find_object.h"
#include "lib/process/lookup.h"
#include "lib/unwind/sites.h"

enum { VERDICTS = 4096 };

/* A direct-mapped cache. An entry is twice a site's id, plus 1 if the site lies in bindings. */
static _Atomic uint32_t verdicts[VERDICTS];

static RARE bool lies_in_bindings(uintptr_t pc)
{
	struct found_object object;

	return find_object(pc - 1, false, &object) && object.link_map != lookup_object_after(NULL) &&
	       (lookup_in(object.link_map, "pmpi_init_").is_function ||
		lookup_in(object.link_map, "pmpi_init_f08_").is_function);
}

struct position mpi_bindings_skip(struct position at)
{
	for (;;) {
		bool no_memory = false;
		const site_entry entry = sites_cached(at.pc) ?: sites_learn(at.pc, &no_memory);
		const uint32_t site = site_id(entry), quick = (uint32_t)entry;
		uint32_t verdict = load_relaxed(&verdicts[site % VERDICTS]);

		if (unlikely(verdict / 2 != site && site)) {
			verdict = 2 * site + lies_in_bindings(at.pc);
			store_relaxed(&verdicts[site % VERDICTS], verdict);
		}

		const uintptr_t cfa = quick_cfa(quick, at);

		if (likely(!(verdict & 1)) || !(quick & QUICK) || cfa < at.sp + quick_slot_bytes(quick))
			return at;
		if (quick & QUICK_SAVES_FP)
			at.fp = *(const uintptr_t *)(cfa - quick_slot_bytes(quick));
		at.pc = arch_plain_address(*(const uintptr_t *)(cfa - quick_return_bytes(quick)));
		at.sp = cfa;
	}
}
