/* members.h - finds the ranks, processes or threads that a struct member_costs compares. */
#ifndef ANALYSE_TRANSFORM_MEMBERS_H
#define ANALYSE_TRANSFORM_MEMBERS_H

#include "analyse/transform/member_costs.h"

/* Fills the list of members. Returns, for free(), the member of each set of labels, or NO_INDEX. */
uint32_t *members_find(struct member_costs *per_member, const struct profile *profile, enum key over);

/* Returns the member that is this MPI rank, or NO_INDEX. The members must have been found with KEY_RANK. */
uint32_t members_with_rank(const struct member_costs *per_member, int64_t rank);

#endif
