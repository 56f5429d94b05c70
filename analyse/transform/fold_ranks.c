#include "analyse/transform/fold_ranks.h"

#include "analyse/base/progress.h"
#include "analyse/transform/interpreter.h"
#include "analyse/transform/member_costs.h"

static int64_t rank_of(const struct profile *profile, const struct rank_spill *spill, uint32_t segment)
{
	return profile->processes.items[spill->segments.items[segment].labels.process].mpi_rank;
}

static void store_block(struct profile *profile, const struct member_costs *per_member, int64_t rank)
{
	struct rank_block block = { .rank = rank,
				    .column = per_member->column,
				    .period = per_member->view.counter.period };

	for (uint32_t i = 0; i < per_member->present.count; i++) {
		const uint32_t function = per_member->present.items[i];

		for (unsigned part = 0; part <= COST_IDLE; part++) {
			struct rank_cost cost =
				share_part(&per_member->shares[function], (enum cost_part)part);

			cost.frame = per_member->frames[function];
			if (part == COST_OUTSIDE_MPI || cost.self || cost.cumulative)
				rank_block_add(&block, cost);
		}
	}
	rank_block_finish(&block);
	if (block.bytes.count)
		*array_push(&profile->rank_blocks) = block;
}

/* The stacks that a default report shows, from which the flat profiles are made. */
struct shown_stacks {
	const struct profile *profile;
	uint32_t *nodes; /* for those of the whole profile; NULL if they are the same */
};

static int tabulate(struct profile *profile, const struct shown_stacks *shown,
		    struct member_costs *per_member, struct rank_spill *spill, struct error *err)
{
	for (uint32_t i = 0; i < spill->segments.count; i++) {
		int64_t rank = rank_of(profile, spill, i);

		progress_update(i, spill->segments.count);
		if (rank_spill_read(spill, i, err) < 0)
			return -1;
		for (uint32_t k = 0; k < spill->items.count; k++) {
			const struct spilled_amount *item = &spill->items.items[k];

			if (item->column == per_member->column)
				member_costs_add(per_member,
						 shown->nodes ? shown->nodes[item->node] : item->node,
						 item->amount);
		}
		if (i + 1 < spill->segments.count && rank_of(profile, spill, i + 1) == rank)
			continue;
		member_costs_sum(per_member);
		store_block(profile, per_member, rank);
		member_costs_clear(per_member);
	}
	return 0;
}

static int tabulate_column(struct profile *profile, const struct shown_stacks *shown, uint32_t column,
			   struct rank_spill *spills, uint32_t count, struct error *err)
{
	struct view_spec spec = { .run = shown->profile,
				  .counter = profile->columns.items[column].counter.name,
				  .style = NAMES_MANGLED };
	struct member_costs per_member;
	int rc = member_costs_open(&per_member, &spec, KEY_RANK, err);

	progress_step("tabulating", spec.counter);
	for (uint32_t i = 0; rc == 0 && i < count; i++)
		rc = tabulate(profile, shown, &per_member, &spills[i], err);
	member_costs_close(&per_member);
	return rc;
}

static int tabulate_columns(struct profile *profile, struct rank_spill *spills, uint32_t count,
			    struct error *err)
{
	struct shown_stacks shown = { .profile = profile };
	struct profile part = { 0 };
	int rc = 0;

	if (interpreter_has_python(profile)) {
		rc = interpreter_hide(&part, profile, &(struct interpreter_kept){ 0 }, &shown.nodes, err);
		shown.profile = &part;
	}
	for (uint32_t column = 0; rc == 0 && column < profile->columns.count; column++)
		if ((profile->columns.items[column].total.value ||
		     profile->columns.items[column].falls.value) &&
		    column != profile_find_counter(profile, COUNTER_THREAD_STACKS))
			rc = tabulate_column(profile, &shown, column, spills, count, err);
	profile_free(&part);
	free(shown.nodes);
	return rc;
}

/* A rank keeps its THREAD_STACKS, which are few, and are of use only while they say whose they are. */
static int add_amounts(struct profile *profile, struct rank_spill *spill, bool summed, struct error *err)
{
	const uint32_t thread_stacks = profile_find_counter(profile, COUNTER_THREAD_STACKS);

	for (uint32_t i = 0; i < spill->segments.count; i++) {
		struct labels labels[] = { spill->segments.items[i].labels, spill->segments.items[i].labels };
		uint32_t indices[] = { NO_INDEX, NO_INDEX };

		progress_update(i, spill->segments.count);
		labels[true].process = labels[true].tid = ABSENT;
		if (rank_spill_read(spill, i, err) < 0)
			return -1;
		for (uint32_t k = 0; k < spill->items.count; k++) {
			const struct spilled_amount *item = &spill->items.items[k];
			const bool is_summed = summed && item->column != thread_stacks;

			if (indices[is_summed] == NO_INDEX)
				indices[is_summed] = profile_labels(profile, &labels[is_summed]);
			const struct place place = {
				item->node, profile_labels_with_path(profile, indices[is_summed], item->path)
			};
			if (profile_add(profile, item->column, profile_place(profile, place), item->amount,
					err) < 0)
				return -1;
		}
	}
	return 0;
}

int fold_ranks(struct profile *profile, struct rank_spill *spills, uint32_t count, bool summed,
	       struct error *err)
{
	struct rank_set ranks = profile_ranks(profile);
	int rc = 0;

	progress_step("adding", "the ranks");
	for (uint32_t i = 0; rc == 0 && i < count; i++)
		rc = add_amounts(profile, &spills[i], summed, err);
	if (summed && rc == 0)
		rc = tabulate_columns(profile, spills, count, err);
	if (summed)
		rank_set_add_part(&profile->summed_ranks, &ranks, &(struct rank_set){ 0 }, false);
	rank_set_free(&ranks);
	return rc;
}
