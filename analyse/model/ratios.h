/* ratios.h - the counters that a report shows beside its own: hardware events that make a ratio, and counts
 * of calls. */
#ifndef ANALYSE_MODEL_RATIOS_H
#define ANALYSE_MODEL_RATIOS_H

#include "analyse/base/text.h"
#include "analyse/model/records.h"

struct ratio {
	const char *title; /* of a column; NULL ends the table */
	const char *meaning;
	const char *numerator, *denominator; /* counters */
	bool is_percentage;
};

extern const struct ratio ratios[];

enum { RATIO_COUNT = 8, RATIO_LEAST_SAMPLES = 10 };

/* Returns "1.25" or "3.10%" for amounts in the counters' units, or "-" if the denominator has too few
 * samples. */
struct number_text ratio_text(const struct ratio *ratio, int64_t numerator, int64_t denominator,
			      int64_t denominator_samples);

/* Whether a report of another counter may need this one. */
bool counter_is_related(const char *name);

#endif
