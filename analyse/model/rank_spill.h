/* rank_spill.h - holds the amounts of MPI ranks while the inputs are read.
 * Only at the end is it known whether the ranks are few enough to keep their trees, and which frames are one
 * function. All but the last few megabytes wait in a nameless file under $TMPDIR, so memory does not grow
 * with the job. A time spill holds the timed parts of any process's amounts in the same way. */
#ifndef ANALYSE_MODEL_RANK_SPILL_H
#define ANALYSE_MODEL_RANK_SPILL_H

#include "analyse/model/profile.h"

struct spilled_amount {
	uint32_t node, column;
	uint32_t bin; /* NO_INDEX unless it is a timed part */
	struct amount amount;
	uint32_t path; /* its number in profile->paths */
};

/* A run of consecutive amounts that have the same labels. The path may change with each amount, so it is not
 * among those. */
struct spill_segment {
	struct labels labels;
	struct recorded_axis axis; /* of timed parts */
	uint64_t start, size;      /* in bytes */
};

/* Starts as all zeroes. */
struct rank_spill {
	ARRAY(struct spill_segment) segments;
	uint32_t *nodes, *columns, *paths; /* if set, they renumber what is read back; the spill frees them */

	ARRAY(unsigned char) waiting;
	uint64_t written;
	int fd; /* open only if `written` is not 0 */
	ARRAY(unsigned char) bytes;
	ARRAY(struct spilled_amount) items;
};

/* The amounts that follow have these labels. The axis is that of their bins, or NULL. */
void rank_spill_label(struct rank_spill *spill, const struct labels *labels,
		      const struct recorded_axis *axis);

/* The message of a failure names the temporary folder, so the caller need not blame an input. */
int rank_spill_add(struct rank_spill *spill, const struct spilled_amount *item, struct error *err);

/* Leaves a segment's amounts in spill->items. */
int rank_spill_read(struct rank_spill *spill, uint32_t segment, struct error *err);

void rank_spill_free(struct rank_spill *spill);

#endif
