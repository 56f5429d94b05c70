/* rank_spill.h - holds the amounts of MPI ranks while the inputs are read.
 * Only at the end is it known whether the ranks are few enough to keep their trees, and which frames are one
 * function. All but the last few megabytes wait in a nameless file under $TMPDIR, so memory does not grow
 * with the job. */
#ifndef ANALYSE_MODEL_RANK_SPILL_H
#define ANALYSE_MODEL_RANK_SPILL_H

#include "analyse/model/profile.h"

struct spooled {
	uint32_t node, column;
	struct amount amount;
};

/* Amounts in a row that have the same labels. */
struct stretch {
	struct labels labels;
	uint64_t start, size; /* in bytes */
};

/* Starts as all zeroes. */
struct spool {
	ARRAY(struct stretch) stretches;
	uint32_t *nodes, *columns; /* if set, they translate what is read back, and are the spool's to free */

	ARRAY(unsigned char) waiting;
	uint64_t written;
	int fd; /* if anything is written */
	ARRAY(unsigned char) bytes;
	ARRAY(struct spooled) items;
};

/* The amounts that follow have these labels. */
void spool_label(struct spool *spool, const struct labels *labels);

/* A failure's cause names the temporary folder, and no input. */
int spool_add(struct spool *spool, const struct spooled *item, struct error *err);

/* Leaves a stretch's amounts in spool->items. */
int spool_read(struct spool *spool, uint32_t stretch, struct error *err);

void spool_free(struct spool *spool);

#endif
