/* code_ranges.c - a hash table of cells. Those of level n have 2^n bytes. A range is filed under the cell in
 * which it starts, at a level where it cannot reach beyond the next cell. */
#include "lib/unwind/code_ranges.h"

enum { LOWEST_LEVEL = 6, HIGHEST_LEVEL = 63 };

static unsigned level_of(const struct code_range *range)
{
	unsigned level = LOWEST_LEVEL;

	while (level < HIGHEST_LEVEL && (range->end - range->start) >> level)
		level++;
	return level;
}

static struct code_range **chain_of(struct code_ranges *ranges, unsigned level, uintptr_t cell)
{
	return &ranges->chains[(cell + ((uint64_t)level << 48)) * GOLDEN_RATIO >> (64 - CODE_RANGES_BITS)];
}

void code_ranges_add(struct code_ranges *ranges, struct code_range *range)
{
	unsigned level = level_of(range);
	struct code_range **chain = chain_of(ranges, level, range->start >> level);

	ranges->levels |= UINT64_C(1) << level;
	range->next = *chain;
	*chain = range;
}

void code_ranges_remove(struct code_ranges *ranges, struct code_range *range)
{
	unsigned level = level_of(range);
	struct code_range **link = chain_of(ranges, level, range->start >> level);

	while (*link != range)
		link = &(*link)->next;
	*link = range->next;
}

void code_ranges_visit(struct code_ranges *ranges, uintptr_t address,
		       void (*visit)(struct code_range *, void *), void *argument)
{
	for (uint64_t levels = ranges->levels; levels; levels &= levels - 1) {
		unsigned level = (unsigned)__builtin_ctzll(levels);

		for (uintptr_t cell = (address >> level) - 1; cell != (address >> level) + 1; cell++) {
			for (struct code_range *range = *chain_of(ranges, level, cell), *next; range;
			     range = next) {
				next = range->next;
				if (range->start >> level == cell && address >= range->start &&
				    address < range->end && level_of(range) == level)
					visit(range, argument);
			}
		}
	}
}
