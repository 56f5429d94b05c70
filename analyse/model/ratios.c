#include "analyse/model/ratios.h"

#include <stdio.h>
#include <string.h>

const struct ratio ratios[] = {
	{ "IPC", "instructions per cycle", "INSTRUCTIONS", "CYCLES", false },
	{ "cache-miss", "cache misses per reference", "CACHE_MISSES", "CACHE_REFERENCES", true },
	{ "branch-miss", "mispredictions per branch", "BRANCH_MISSES", "BRANCHES", true },
	{ "L1-miss", "first-level data cache misses per load", "L1_DCACHE_LOAD_MISSES", "L1_DCACHE_LOADS",
	  true },
	{ "LLC-miss", "last-level cache misses per load", "LLC_LOAD_MISSES", "LLC_LOADS", true },
	{ "TLB-miss", "data TLB misses per load", "DTLB_LOAD_MISSES", "DTLB_LOADS", true },
	{ "front-stall", "cycles without an instruction to issue", "STALLED_CYCLES_FRONTEND", "CYCLES",
	  true },
	{ "back-stall", "cycles spent waiting for data or a unit", "STALLED_CYCLES_BACKEND", "CYCLES", true },
	{ 0 },
};

_Static_assert(LENGTH(ratios) == RATIO_COUNT + 1, "RATIO_COUNT is that of the rows");

struct number_text ratio_text(const struct ratio *ratio, int64_t numerator, int64_t denominator,
			      int64_t denominator_samples)
{
	struct number_text result = { "-" };

	if (denominator > 0 && denominator_samples >= RATIO_LEAST_SAMPLES)
		snprintf(result.text, sizeof(result.text), "%.2f%s",
			 (ratio->is_percentage ? 100 : 1) * (double)numerator / (double)denominator,
			 ratio->is_percentage ? "%" : "");
	return result;
}

bool counter_is_related(const char *name)
{
	for (const struct ratio *ratio = ratios; ratio->title; ratio++)
		if (!strcmp(name, ratio->numerator) || !strcmp(name, ratio->denominator))
			return true;
	return !strcmp(name, COUNTER_CALLS) || !strcmp(name, COUNTER_CALL_COUNT) ||
	       !strcmp(name, COUNTER_LIB_CALLS);
}
