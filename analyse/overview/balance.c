#include "analyse/overview/balance.h"

#include <inttypes.h>
#include <math.h>

#include "analyse/transform/member_costs.h"

enum { LEAST_TICKS_IN_STEP = 8 };

/* The variance of a count of ticks whose times are known, in ticks squared. Each end of a step rounds one,
 * and the kernel looks at CPU timers only at its own ticks. */
#define ROUNDING_VARIANCE 0.5

/* Threads count as one team if they begin within this share of the run after the busiest one. */
#define TEAM_START_SHARE 0.1

struct tally {
	struct balance *balance;
	const struct job *job;
	const struct column *column; /* the samples, or MPI_TIME */
	uint32_t *members;           /* by lane, or NO_INDEX */
	bool has_first_threads;      /* the ranks' first threads do work */
	double weight;               /* of the column's amounts */
	uint32_t bins_in_step, steps;
	float *useful; /* by member and then by step */
};

static uint32_t member_of_rank(const struct balance *balance, int64_t rank)
{
	const uint32_t count = rank == ABSENT ? 0
					      : COUNT_UP_TO(balance->members.items, balance->members.count,
							    rank, (uint64_t)rank);

	return count && balance->members.items[count - 1].rank == rank ? count - 1 : NO_INDEX;
}

static void find_ranks(struct tally *tally, const struct rank_set *ranks)
{
	const struct job *job = tally->job;
	struct balance *balance = tally->balance;
	double in_first_threads = 0;

	for (const struct rank_range *range = ranks->ranges.items; range < array_end(&ranks->ranges); range++)
		for (uint64_t rank = range->first; rank <= range->last; rank++)
			*array_push(&balance->members) =
				(struct balance_member){ ABSENT, (int64_t)rank, ABSENT, 0 };
	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++)
		in_first_threads += lane->is_counted && lane->thread == 1 ? lane->threads : 0;
	tally->has_first_threads = 2 * in_first_threads > balance->members.count * job->runs;
	tally->weight = tally->has_first_threads ? 1.0 / job->runs
						 : 1 / fmax(job->threads / balance->members.count, 1);
	for (uint32_t i = 0; i < job->lanes.count; i++) {
		const struct lane *lane = &job->lanes.items[i];
		const bool is_first =
			lane->thread == 1 && lane->process != ABSENT && job->is_principal[lane->process];

		if (tally->has_first_threads ? is_first : lane->is_counted)
			tally->members[i] = member_of_rank(balance, job_rank(job, lane->process));
	}
}

/* Threads that come and go, as for one task each, have no balance to speak of. */
static void find_threads(struct tally *tally)
{
	const struct job *job = tally->job;
	const struct bin_range bins = job->profile->bins;
	const struct lane *busiest = NULL;

	for (const struct lane *lane = job->lanes.items; lane < array_end(&job->lanes); lane++)
		if (lane->is_counted && (!busiest || lane_useful(lane) > lane_useful(busiest)))
			busiest = lane;
	for (uint32_t i = 0; busiest && 2 * busiest->span >= job->duration && i < job->lanes.count; i++) {
		const struct lane *lane = &job->lanes.items[i];
		const bool is_early =
			lane->bins.first <= busiest->bins.first + TEAM_START_SHARE * (bins.end - bins.first);

		if (!lane->is_counted || lane->process == ABSENT || lane->thread == ABSENT ||
		    busiest->process == ABSENT ||
		    job->profile->processes.items[lane->process].run !=
			    job->profile->processes.items[busiest->process].run ||
		    (busiest->is_openmp ? !lane->is_openmp || lane->process != busiest->process
					: !is_early || (lane->process != busiest->process &&
							4 * lane->span < busiest->span)))
			continue;
		tally->members[i] = tally->balance->members.count;
		*array_push(&tally->balance->members) =
			(struct balance_member){ lane->process, ABSENT, lane->thread, 0 };
	}
	tally->balance->is_of_openmp = busiest && busiest->is_openmp;
	tally->weight = 1;
}

static void add(struct tally *tally, uint32_t member, struct bin_range bins, double amount)
{
	const struct bin_range all = tally->job->profile->bins;

	if (member == NO_INDEX)
		return;
	if (!tally->steps)
		tally->balance->members.items[member].useful += amount;
	for (uint32_t bin = bins.first; tally->steps && bin < bins.end; bin++)
		if (bin >= all.first && bin < all.end)
			tally->useful[(size_t)member * tally->steps +
				      (bin - all.first) / tally->bins_in_step] +=
				(float)(amount / (bins.end - bins.first));
}

/* With MPI_TIME, the useful time is what the calls leave of a rank's life. */
static double factor_of(const struct tally *tally, uint32_t place)
{
	const struct job *job = tally->job;
	const struct place at = job->profile->places.items[place];
	const enum spending spending =
		spending_in_state(job->spendings[at.node], job->profile->labels.items[at.labels].state);

	if (tally->column == job->mpi_time)
		return -tally->weight;
	if (tally->balance->is_of_ranks)
		return spending_is_mpi(spending) ? 0 : tally->weight;
	return spending <= SPENT_QUEUED ? tally->weight : 0;
}

static void add_place(struct tally *tally, uint32_t place, uint32_t bin, int64_t value)
{
	const struct lane *lane = job_lane(tally->job, place);

	if (lane)
		add(tally, tally->members[lane - tally->job->lanes.items], (struct bin_range){ bin, bin + 1 },
		    factor_of(tally, place) * (double)value);
}

/* Merged dumps of earlier versions do not tell a summed rank's first thread apart, nor do its flat profiles.
 */
static void add_summed_ranks(struct tally *tally)
{
	const struct job *job = tally->job;
	const struct profile *profile = job->profile;
	const uint32_t column = (uint32_t)(tally->column - profile->columns.items);
	const bool is_of_mpi = tally->column == job->mpi_time;
	const double each_thread = 1 / fmax(job->threads / tally->balance->members.count, 1);
	bool only_first = false;

	for (uint32_t i = 0; i < job->rows->count; i++)
		only_first |= tally->has_first_threads && job->rows->items[i].is_first_thread;
	for (uint32_t i = 0; tally->steps && i < job->rows->count; i++) {
		const struct rank_row *row = &job->rows->items[i];

		if (row->column == column && (row->is_first_thread || !only_first))
			add(tally, member_of_rank(tally->balance, row->rank), row->bins,
			    (only_first ? tally->weight : each_thread) *
				    (double)(is_of_mpi ? -row->value : row->value - row->mpi_value));
	}
	for (uint32_t i = 0; !tally->steps && i < profile->rank_blocks.count; i++) {
		const struct rank_block *block = &profile->rank_blocks.items[i];

		for (struct rank_walk walk = { 0 }; block->column == column && rank_block_step(block, &walk);)
			if (!walk.cost.frame && (walk.cost.part == COST_IN_MPI) == is_of_mpi)
				add(tally, member_of_rank(tally->balance, block->rank), profile->bins,
				    (walk.cost.part == COST_OUTSIDE_MPI ? each_thread : -each_thread) *
					    (double)walk.cost.cumulative);
	}
}

static struct bin_range bins_of_step(const struct tally *tally, uint32_t step)
{
	const struct bin_range all = tally->job->profile->bins;
	const uint32_t first = all.first + step * tally->bins_in_step;

	return (struct bin_range){ first, first + tally->bins_in_step < all.end ? first + tally->bins_in_step
										: all.end };
}

static void add_amounts(struct tally *tally)
{
	const struct job *job = tally->job;
	const struct column *column = tally->column;
	struct timed_list own =
		tally->steps && column != job->samples ? job_times(job, column) : (struct timed_list){ 0 };
	const struct timed_list *times = tally->steps && column == job->samples ? &job->sample_times : &own;

	for (uint32_t i = 0; i < times->count; i++)
		add_place(tally, times->items[i].place, times->items[i].bin, times->items[i].value);
	array_free(&own);
	for (uint32_t place = 0; !tally->steps && place < column->amounts.count; place++)
		add_place(tally, place, 0, column->amounts.items[place].value);
	add_summed_ranks(tally);
	for (uint32_t process = 0; column == job->mpi_time && process < job->profile->processes.count;
	     process++) {
		for (uint32_t step = 0; job->is_principal[process] && step < (tally->steps ?: 1); step++) {
			const struct bin_range bins =
				tally->steps ? bins_of_step(tally, step) : job->profile->bins;

			add(tally, member_of_rank(tally->balance, job_rank(job, process)), bins,
			    job_life(job, process, bins) / job->runs);
		}
	}
}

static void note_stretch(struct balance *balance, struct slow_stretch stretch)
{
	struct slow_stretch *worst = balance->stretches;

	if (stretch.excess > worst[0].excess) {
		worst[1] = stretch.member == worst[0].member ? worst[1] : worst[0];
		worst[0] = stretch;
	} else if (stretch.excess > worst[1].excess && stretch.member != worst[0].member) {
		worst[1] = stretch;
	}
}

/* Sampling makes some member look the slowest in every step. So the members' variance is compared with what
 * sampling alone would give them, and only the share of the excess that the rest explains is kept. */
static void compare_steps(const struct tally *tally, double tick)
{
	struct balance *balance = tally->balance;
	const uint32_t count = balance->members.count;
	struct slow_stretch stretch = { 0 };
	double excess = 0, variance = 0, of_sampling = 0;

	for (uint32_t step = 0; step < tally->steps; step++) {
		double sum = 0, squares = 0, most = 0;
		uint32_t slowest = 0;

		for (uint32_t member = 0; member < count; member++) {
			const double useful = fmax(tally->useful[(size_t)member * tally->steps + step], 0);

			balance->members.items[member].useful += useful;
			sum += useful;
			squares += useful * useful;
			of_sampling +=
				tick *
				(useful * fmax(1 - useful / balance->step, 0) + ROUNDING_VARIANCE * tick) /
				count;
			slowest = useful > most ? member : slowest;
			most = fmax(most, useful);
		}
		variance += (squares - sum * sum / count) / (count - 1);
		excess += most - sum / count;
		if (slowest != stretch.member || !step)
			stretch = (struct slow_stretch){ slowest, bins_of_step(tally, step), 0 };
		stretch.bins.end = bins_of_step(tally, step).end;
		stretch.excess += most - sum / count;
		note_stretch(balance, stretch);
	}
	if (balance->stretches[1].excess < balance->stretches[0].excess / 5)
		balance->stretches[1].excess = 0;
	balance->max_over_time = variance > of_sampling ? excess * sqrt(1 - of_sampling / variance) : 0;
}

static void compare_members(const struct tally *tally)
{
	struct balance *balance = tally->balance;
	const struct job *job = tally->job;
	const double count = balance->members.count;
	const double tick =
		tally->column == job->samples ? (double)job->samples->counter.period * tally->weight : 0;

	if (tally->steps)
		compare_steps(tally, tick);
	for (uint32_t i = 0; i < balance->members.count; i++) {
		const double useful = balance->members.items[i].useful =
			fmin(fmax(balance->members.items[i].useful, 0), job->duration);

		balance->mean += useful / count;
		balance->slowest = useful > balance->max ? i : balance->slowest;
		balance->max = fmax(balance->max, useful);
	}
	if (tally->steps)
		balance->max_over_time =
			fmin(fmax(balance->mean + balance->max_over_time, balance->max), job->duration);

	const double deviation = sqrt(tick * (balance->mean * (1 - balance->mean / job->duration) + tick));

	balance->is_noise = balance->max - balance->mean <= (sqrt(2 * log(count)) + 1) * deviation;
}

void balance_find(struct balance *balance, const struct job *job)
{
	const struct profile *profile = job->profile;
	struct rank_set ranks = profile_ranks(profile);
	struct tally tally = { balance, job, job->samples,
			       .members = allocate(job->lanes.count, sizeof(uint32_t)) };

	*balance = (struct balance){ .is_of_ranks = rank_set_size(&ranks) > 1 };
	for (uint32_t i = 0; i < job->lanes.count; i++)
		tally.members[i] = NO_INDEX;
	if (balance->is_of_ranks && (job->samples || job->mpi_time))
		find_ranks(&tally, &ranks);
	else if (job->samples)
		find_threads(&tally);
	if (balance->is_of_ranks && job->mpi_time && (tally.has_first_threads || !job->samples))
		tally.column = job->mpi_time;
	if (tally.column && balance->members.count > 1 && job->duration > 0) {
		const double least = tally.column == job->samples
					     ? LEAST_TICKS_IN_STEP * (double)job->samples->counter.period
					     : 1;

		if (job_is_timed(job, tally.column) &&
		    (job->rows->count || !profile->summed_ranks.ranges.count)) {
			tally.bins_in_step =
				(uint32_t)fmin(ceil(least / (double)profile->axis.width_ns), TIME_MOST_BINS);
			tally.steps = (profile->bins.end - profile->bins.first - 1) / tally.bins_in_step + 1;
			tally.useful =
				allocate((size_t)balance->members.count * tally.steps, sizeof(*tally.useful));
			balance->step = (double)tally.bins_in_step * (double)profile->axis.width_ns;
		}
		add_amounts(&tally);
		compare_members(&tally);
	}
	free(tally.useful);
	free(tally.members);
	rank_set_free(&ranks);
}

void balance_free(struct balance *balance)
{
	array_free(&balance->members);
}

const char *balance_member_name(const struct balance *balance, const struct job *job, uint32_t index)
{
	const struct balance_member *member = &balance->members.items[index];
	struct strings *strings = job->profile->strings;
	bool is_one_process = true;

	if (balance->is_of_ranks)
		return strings_format(strings, "rank %" PRId64, member->rank);
	for (uint32_t i = 0; i < balance->members.count; i++)
		is_one_process &= balance->members.items[i].process == member->process;
	if (is_one_process)
		return strings_format(strings, "thread %" PRId64, member->thread);
	return strings_format(strings, "thread %" PRId64 " of pid %" PRId64, member->thread,
			      job->profile->processes.items[member->process].pid);
}

const char *balance_movement(const struct balance *balance, const struct job *job)
{
	const struct time_axis *axis = &job->profile->axis;
	const bool is_in_order = balance->stretches[1].excess <= 0 ||
				 balance->stretches[0].bins.first < balance->stretches[1].bins.first;
	const char *clause = "";

	for (unsigned i = 0; i < LENGTH(balance->stretches); i++) {
		const struct slow_stretch *stretch = &balance->stretches[is_in_order ? i : 1 - i];

		if (stretch->excess > 0)
			clause = strings_format(job->profile->strings, "%s%s%s%s from %s to %s", clause,
						i ? ", and " : "",
						balance_member_name(balance, job, stretch->member),
						i ? "" : " is the slowest",
						time_axis_edge_text(axis, stretch->bins.first).text,
						time_axis_edge_text(axis, stretch->bins.end).text);
	}
	return clause;
}
