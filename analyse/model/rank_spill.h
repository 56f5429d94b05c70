/* rank_spill.h - holds the amounts of MPI ranks while the inputs are read.
 * Only at the end is it known whether the ranks are few enough to keep their trees, and which frames are one
 * function. All but the last few megabytes wait in a nameless file under $TMPDIR, so memory does not grow
 * with the job. */
#ifndef ANALYSE_MODEL_RANK_SPILL_H
#define ANALYSE_MODEL_RANK_SPILL_H

#include "analyse/model/profile.h"

struct spilled_amount {
	uint32_t node, column;
	struct amount amount;
};

/* A run of consecutive amounts that have the same labels. */
struct spill_segment {
	struct labels labels;
	uint64_t start, size; /* in bytes */
};

/* Starts as all zeroes. */
struct rank_spill {
	ARRAY(struct spill_segment) segments;
	uint32_t *nodes, *columns; /* if set, they renumber what is read back; the spill frees them */

	ARRAY(unsigned char) waiting;
	uint64_t written;
	int fd; /* open only if `written` is not 0 */
	ARRAY(unsigned char) bytes;
	ARRAY(struct spilled_amount) items;
};

/* The amounts that follow have these labels. */
void rank_spill_label(struct rank_spill *spill, const struct labels *labels);

/* The message of a failure names the temporary folder, so the caller need not blame an input. */
int rank_spill_add(struct rank_spill *spill, const struct spilled_amount *item, struct error *err);

/* Leaves a segment's amounts in spill->items. */
int rank_spill_read(struct rank_spill *spill, uint32_t segment, struct error *err);

void rank_spill_free(struct rank_spill *spill);

#endif
