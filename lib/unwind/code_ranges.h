/* code_ranges.h - finds the ranges that hold an address, among many that may overlap. The caller owns the
 * ranges, and holds the sites lock. Signal-safe. */
#ifndef LIB_UNWIND_CODE_RANGES_H
#define LIB_UNWIND_CODE_RANGES_H

#include "lib/base/base.h"

enum { CODE_RANGES_BITS = 14 };

struct code_range {
	struct code_range *next;
	uintptr_t start, end;
};

/* Starts as zeros. */
struct code_ranges {
	uint64_t levels; /* those that have been used */
	struct code_range *chains[1 << CODE_RANGES_BITS];
};

/* The range must not be empty, and must not change until it is removed. */
void code_ranges_add(struct code_ranges *ranges, struct code_range *range);
void code_ranges_remove(struct code_ranges *ranges, struct code_range *range);

/* Calls `visit` for each range that holds `address`. It may remove that range. */
void code_ranges_visit(struct code_ranges *ranges, uintptr_t address,
		       void (*visit)(struct code_range *, void *), void *argument);

#endif
