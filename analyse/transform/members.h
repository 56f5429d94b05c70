/* members.h - the ranks, processes or threads that a balance compares. */
#ifndef ANALYSE_TRANSFORM_MEMBERS_H
#define ANALYSE_TRANSFORM_MEMBERS_H

#include "analyse/transform/member_costs.h"

/* Fills balance->members. Returns, for free(), the member of each set of labels, or NO_INDEX. */
uint32_t *members_find(struct member_costs *per_member, const struct profile *profile, enum key over);

/* Of a balance over ranks; NO_INDEX if it has no such member. */
uint32_t members_with_rank(const struct member_costs *per_member, int64_t rank);

#endif
