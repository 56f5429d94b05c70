#include "analyse/base/grouping.h"

struct grouping grouping_make(uint32_t *groups, uint32_t count, uint32_t group_count)
{
	struct grouping grouping = { allocate(count, sizeof(uint32_t)),
				     allocate((size_t)group_count + 2, sizeof(uint32_t)) };

	for (uint32_t i = 0; i < count; i++)
		if (groups[i] != NO_INDEX)
			grouping.starts[groups[i] + 2]++;
	for (uint32_t i = 2; i < group_count + 2; i++)
		grouping.starts[i] += grouping.starts[i - 1];
	for (uint32_t i = 0; i < count; i++)
		if (groups[i] != NO_INDEX)
			grouping.order[grouping.starts[groups[i] + 1]++] = i;
	free(groups);
	return grouping;
}

void grouping_free(struct grouping *grouping)
{
	free(grouping->order);
	free(grouping->starts);
}
