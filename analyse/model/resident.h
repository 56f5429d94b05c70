/* resident.h - what the resident size of a process was made of, in figures and in words. */
#ifndef ANALYSE_MODEL_RESIDENT_H
#define ANALYSE_MODEL_RESIDENT_H

#include "analyse/base/text.h"
#include "analyse/model/records.h"

enum { RESIDENT_MOST_SHARES = 6 };

struct resident_share {
	const char *name;    /* such as "live heap" */
	const char *meaning; /* what else a reader must know of it, or NULL */
	int64_t bytes;
};

/* Spells a size in MiB, whatever it is, so that the parts of one size can be compared at a glance. */
struct number_text resident_text(double bytes);

/* Returns the reading of that process for the moment "peak" or "last", or NULL. */
const struct resident_parts *resident_find(const struct resident_parts *parts, uint32_t count,
					   int64_t process, const char *moment);

/* Fills `shares` with the parts that are known, and returns their number. They add up to the reading's size,
 * and the last is the rest. */
uint32_t resident_shares(const struct resident_parts *parts,
			 struct resident_share shares[RESIDENT_MOST_SHARES]);

/* Whether the reading is so far below the process's peak that it may not show what that was made of. */
bool resident_misses_peak(const struct resident_parts *parts);

/* Whether two readings of a process differ by enough for both to be worth showing. */
bool resident_differs(const struct resident_parts *peak, const struct resident_parts *last);

/* Returns an interned sentence for reports on the heap if most of the resident size of these processes was
 * outside it, and otherwise NULL. */
const char *resident_outside_heap(const struct resident_parts *parts, uint32_t count,
				  struct strings *strings);

#endif
