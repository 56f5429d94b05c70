#include "lib/base/peek.h"

THREAD_LOCAL bool peek_faults_are_blocked;

/* Each member is the distance from itself to an instruction. */
struct peek_entry {
	int32_t load, next;
};

extern HIDDEN const struct peek_entry __start_ipp_peeks[], __stop_ipp_peeks[];

/* The linker defines the bounds only if the section is there. */
__asm__(".pushsection ipp_peeks, \"a\"; .balign 4; .long 0, 0; .popsection");

static uintptr_t target_of(const int32_t *distance)
{
	return (uintptr_t)distance + (uintptr_t)(intptr_t)*distance;
}

bool peek_recover(ucontext_t *context)
{
	uintptr_t *pc = (uintptr_t *)arch_context_slot(context, ARCH_PC);

	for (const struct peek_entry *entry = __start_ipp_peeks; entry < __stop_ipp_peeks; entry++) {
		if (target_of(&entry->load) == *pc) {
			*pc = target_of(&entry->next);
			return true;
		}
	}
	return false;
}
