/* next.c - fills the slots of next.h. */
#include "lib/process/next.h"

#include "lib/process/lookup.h"

/* The linker defines the bounds of the section. */
extern HIDDEN struct next_slot __start_ipp_next[], __stop_ipp_next[];

void next_resolve_all(bool (*is_usual)(const char *name, const struct link_map *object))
{
	for (struct next_slot *slot = __start_ipp_next; slot < __stop_ipp_next; slot++) {
		struct definition next = lookup_next(slot->name);

		while (next.object && !(next.is_function && is_usual(slot->name, next.object)))
			next = lookup_after(next.object, slot->name);
		slot->address = next.address;
	}
}
