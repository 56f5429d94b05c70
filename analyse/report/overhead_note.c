#include "analyse/report/overhead_note.h"

#include "analyse/model/overhead.h"
#include "analyse/report/style.h"

void overhead_note_add(struct notes *notes, const struct profile *profile, uint32_t column,
		       enum notes_scope scope, const char *prefix)
{
	for (uint32_t i = 0; i < profile->columns.count; i++) {
		const struct column *own = &profile->columns.items[i];

		if (i != column && (scope != NOTES_EVERY_COUNTER ||
				    !string_compare(own->counter.name, COUNTER_THREAD_STACKS)))
			continue;
		double overhead = (double)overhead_split(profile, own, notes->keeps_overhead).overhead.value;
		double recorded = (double)own->total.value;

		if (overhead > 0)
			notes_add(notes,
				  "%s%s leaves out the %s that ipp itself took, %.1f%% of the %s recorded; "
				  "-nf shows it as " MARKER_OVERHEAD ".",
				  prefix, own->counter.name, amount_text(own->counter.unit, overhead).text,
				  100 * overhead / recorded, amount_text(own->counter.unit, recorded).text);
	}
}
