/* rank_stretches.h - makes what is kept of a summed rank's time: for each bin and state its cost, the part of
 * that inside MPI calls, and its dominant stack. The result for one process depends on no other input. */
#ifndef ANALYSE_TRANSFORM_RANK_STRETCHES_H
#define ANALYSE_TRANSFORM_RANK_STRETCHES_H

#include "analyse/model/dominant.h"
#include "analyse/model/rank_spill.h"

struct stretch_part {
	uint32_t group, node;
	int64_t value;
};

struct stretch_builder {
	struct profile *profile;
	struct view view; /* only its functions and its tree are used; all zeroes if no ranks are summed */
	struct dominant dominant;
	bool *in_mpi; /* by node of the profile */
	bool may_fall[PROFILE_MAX_COUNTERS];

	/* The rest is of the process whose parts are being added. */
	struct time_axis axis;
	TABLE(struct rank_stretch) groups;
	ARRAY(struct stretch_part) parts;
};

/* The profile's tree must be complete. Call stretch_builder_close() even after a failure. */
int stretch_builder_open(struct stretch_builder *builder, struct profile *profile, struct error *err);

/* Takes one part of a summed rank. Those of one process must come in a row. */
void stretch_builder_add(struct stretch_builder *builder, const struct labels *labels,
			 const struct spilled_amount *part, int64_t time_ns);

/* Adds the stretches of the last process to the profile, and frees the builder. */
void stretch_builder_close(struct stretch_builder *builder);

#endif
