#include "analyse/transform/fold_ranks.h"

#include "analyse/base/progress.h"
#include "analyse/transform/member_costs.h"

static int64_t rank_of(const struct profile *profile, const struct spool *spool, uint32_t stretch)
{
	return profile->processes.items[spool->stretches.items[stretch].labels.process].mpi_rank;
}

static void store_block(struct profile *profile, const struct balance *balance, int64_t rank)
{
	struct rank_block block = { .rank = rank, .column = balance->column };
	int64_t period = balance->view.counter.period;
	size_t room = balance->present.count;

	if (!room)
		return;
	for (uint32_t i = 0; i < balance->present.count; i++)
		room += balance->shares[balance->present.items[i]].mpi_cumulative > 0;
	block.costs = allocate(room, sizeof(*block.costs));
	for (uint32_t i = 0; i < balance->present.count; i++) {
		const struct share *share = &balance->shares[balance->present.items[i]];
		uint32_t frame = balance->frames[balance->present.items[i]];

		block.costs[block.count++] =
			(struct rank_cost){ frame, false, (share->self - share->mpi_self) * period,
					    (share->cumulative - share->mpi_cumulative) * period };
		if (share->mpi_cumulative)
			block.costs[block.count++] =
				(struct rank_cost){ frame, true, share->mpi_self * period,
						    share->mpi_cumulative * period };
	}
	*array_push(&profile->rank_blocks) = block;
}

static int tabulate(struct profile *profile, struct balance *balance, struct spool *spool, struct error *err)
{
	for (uint32_t i = 0; i < spool->stretches.count; i++) {
		int64_t rank = rank_of(profile, spool, i);

		progress_update(i, spool->stretches.count);
		if (spool_read(spool, i, err) < 0)
			return -1;
		for (uint32_t k = 0; k < spool->items.count; k++)
			if (spool->items.items[k].column == balance->column)
				balance_add(balance, spool->items.items[k].node,
					    spool->items.items[k].amount);
		if (i + 1 < spool->stretches.count && rank_of(profile, spool, i + 1) == rank)
			continue;
		balance_sum(balance);
		store_block(profile, balance, rank);
		balance_clear(balance);
	}
	return 0;
}

static int tabulate_column(struct profile *profile, uint32_t column, struct spool *spools, uint32_t count,
			   struct error *err)
{
	struct recipe recipe = { .run = profile,
				 .counter = profile->columns.items[column].counter.name,
				 .style = NAMES_MANGLED };
	struct balance balance;
	int rc = balance_open(&balance, &recipe, KEY_RANK, err);

	progress_step("tabulating", recipe.counter);
	for (uint32_t i = 0; rc == 0 && i < count; i++)
		rc = tabulate(profile, &balance, &spools[i], err);
	balance_close(&balance);
	return rc;
}

static int add_amounts(struct profile *profile, struct spool *spool, bool summed, struct error *err)
{
	for (uint32_t i = 0; i < spool->stretches.count; i++) {
		struct labels labels = spool->stretches.items[i].labels;

		progress_update(i, spool->stretches.count);
		if (summed)
			labels.process = labels.tid = ABSENT;
		uint32_t index = profile_labels(profile, &labels);
		if (spool_read(spool, i, err) < 0)
			return -1;
		for (uint32_t k = 0; k < spool->items.count; k++) {
			const struct spooled *item = &spool->items.items[k];

			if (profile_add(profile, item->column,
					profile_place(profile, (struct place){ item->node, index }),
					item->amount, err) < 0)
				return -1;
		}
	}
	return 0;
}

int settle_ranks(struct profile *profile, struct spool *spools, uint32_t count, struct error *err)
{
	struct rank_set ranks = profile_ranks(profile);
	bool summed = rank_set_size(&ranks) > RANKS_WITH_TREES;
	int rc = 0;

	progress_step("adding", "the ranks");
	for (uint32_t i = 0; rc == 0 && i < count; i++)
		rc = add_amounts(profile, &spools[i], summed, err);
	for (uint32_t column = 0; summed && rc == 0 && column < profile->columns.count; column++)
		if (profile->columns.items[column].total.value)
			rc = tabulate_column(profile, column, spools, count, err);
	if (summed)
		rank_set_add_part(&profile->summed_ranks, &ranks, &(struct rank_set){ 0 }, false);
	rank_set_free(&ranks);
	return rc;
}
