/* member_costs.h - the flat profile of each member of a run, one at a time. A member is an MPI rank, a
 * process or a thread. The costs come from the members' own trees or, for ranks whose trees were summed, from
 * the profile's rank_blocks. Values are in periods of the counter. */
#ifndef ANALYSE_TRANSFORM_MEMBER_COSTS_H
#define ANALYSE_TRANSFORM_MEMBER_COSTS_H

#include "analyse/base/grouping.h"
#include "analyse/transform/view_spec.h"

struct member {
	const char *name; /* short: "3" for a rank, "3/2" for its thread, "3:4711" for its process */
	int64_t mpi_rank, process, thread; /* or ABSENT */
	bool is_skipped;                   /* a caller may set it, to keep the member out of spreads_find() */
};

struct share {
	int64_t self, cumulative;
	int64_t mpi_self, mpi_cumulative;   /* the parts of those inside MPI calls; 0 for a maximum */
	int64_t idle_self, idle_cumulative; /* likewise, in OpenMP's waits and in MPI's own threads */
};

/* Returns one part of a share, without a frame. */
static inline struct rank_cost share_part(const struct share *share, enum cost_part part)
{
	return part == COST_IN_MPI ? (struct rank_cost){ 0, part, share->mpi_self, share->mpi_cumulative }
	       : part == COST_IDLE ? (struct rank_cost){ 0, part, share->idle_self, share->idle_cumulative }
				   : (struct rank_cost){ 0, part, share->self - share->mpi_self,
							 share->cumulative - share->mpi_cumulative };
}

struct member_costs {
	struct view view;             /* of all members together; it names the functions */
	ARRAY(struct member) members; /* ranks are in rising order */
	uint32_t helpers;             /* how many threads are left out because the MPI library started them */
	uint32_t unnumbered;     /* how many sums of threads, which a dump knows only by name, are left out */
	uint32_t *frames;        /* by function: one of its frames, or 0 */
	struct share *shares;    /* by function, of the loaded member; function 0 has its total */
	ARRAY(uint32_t) present; /* the functions whose shares are not 0, in no order */

	const struct profile *profile;
	uint32_t column;
	bool use_peak;
	struct grouping places, blocks; /* by member */
	uint32_t *outer_functions;      /* by frame, for member_costs_function() */
	enum cost_part *parts;          /* by node of the profile */
	bool *is_present;   /* by function; shares that may fall can add up to 0 and still be listed */
	bool *is_no_entry;  /* by function: it is in stacks, but never the call by which they enter MPI */
	bool *is_outermost; /* by node of the view: no ancestor has its function */
	struct share *sums; /* by node of the view: what has been added but not yet summed */
	uint64_t *pending;  /* a bit for each of the sums that is not 0 */
};

/* Whether the spec asks for the functions and values of the default report, which are all that rank_blocks
 * hold. */
bool member_costs_fits_table(const struct view_spec *spec);

/* `over` is KEY_RANK, KEY_PROCESS or KEY_THREAD; there may be no members. The spec's keys that are labels
 * are ignored. Its baseline is not subtracted, but functions are told apart as in a comparison with it. Fails
 * if the request needs trees that were summed. The result borrows the spec's profile. Call
 * member_costs_close() even after a failure. */
int member_costs_open(struct member_costs *per_member, const struct view_spec *spec, enum key over,
		      struct error *err);
void member_costs_close(struct member_costs *per_member);

/* Sets `shares` and `present` to those of one member. */
void member_costs_load(struct member_costs *per_member, uint32_t member);

/* Does the same from rank_blocks alone, and so leaves out whatever of the member still has its tree. */
void member_costs_load_summed(struct member_costs *per_member, uint32_t member);

/* These do the same for amounts that are not in the profile: clear, add each at its node of the profile, then
 * sum. */
void member_costs_clear(struct member_costs *per_member);
void member_costs_add(struct member_costs *per_member, uint32_t node, struct amount amount);
void member_costs_sum(struct member_costs *per_member);

/* Whether the function is an MPI call that the program itself makes. Fortran's bindings call C's, and listing
 * both would repeat the cost. */
bool member_costs_is_mpi_call(const struct member_costs *per_member, uint32_t function);

/* Returns the function of a frame or, if the frame was inlined, of the frame that holds its code. */
uint32_t member_costs_function(const struct member_costs *per_member, uint32_t frame);

/* For member_costs_open(), in members.c: fills the list of members. Returns, for free(), the member of each
 * set of labels, or NO_INDEX. */
uint32_t *members_find(struct member_costs *per_member, const struct profile *profile, enum key over);

#endif
