/* memory.c - the peak resident sizes of a job's ranks and hosts. */
#include "analyse/overview/overview.h"

#include <inttypes.h>
#include <math.h>

#define BYTES(overview, bytes) (overview)->job.spell(UNIT_BYTES, bytes).text

/* max-rss also covers the program that ran before an exec, and the parent before a fork. */
static double *find_peaks(const struct profile *profile)
{
	double *peaks = allocate(profile->processes.count, sizeof(*peaks));

	for (uint32_t i = 0; i < profile->resident_parts.count; i++) {
		const struct resident_parts *parts = &profile->resident_parts.items[i];

		if (parts->process != ABSENT)
			peaks[parts->process] =
				fmax(peaks[parts->process],
				     (double)(parts->peak > parts->size ? parts->peak : parts->size));
	}
	for (uint32_t i = 0; i < profile->processes.count; i++)
		peaks[i] = peaks[i] > 0 ? peaks[i] : fmax((double)profile->processes.items[i].max_rss, 0);
	return peaks;
}

static int compare_groups(const void *left, const void *right, void *unused)
{
	const struct overview_group *a = left, *b = right;

	(void)unused;
	return COMPARE(a->rank, b->rank) ?: string_compare(a->host, b->host);
}

static int compare_memory(const void *left, const void *right, void *unused)
{
	const struct overview_group *a = left, *b = right;

	(void)unused;
	return COMPARE(b->memory, a->memory) ?: COMPARE(a->rank, b->rank) ?: string_compare(a->host, b->host);
}

/* Sorts the groups, and joins those of one rank or, among hosts, of one name. */
static void join_groups(struct overview_groups *groups)
{
	uint32_t kept = 0;

	array_sort(groups, compare_groups, NULL);
	for (uint32_t i = 0; i < groups->count; i++) {
		const struct overview_group *group = &groups->items[i];
		struct overview_group *last = kept ? &groups->items[kept - 1] : NULL;

		if (!last || last->rank != group->rank ||
		    (group->rank == ABSENT && last->host != group->host)) {
			groups->items[kept++] = *group;
			continue;
		}
		last->ranks += group->ranks;
		last->processes += group->processes;
		last->memory += group->memory;
		last->useful += group->useful;
	}
	groups->count = kept;
}

static void find_groups(struct overview *overview, const double *peaks)
{
	const struct job *job = &overview->job;
	const struct balance *balance = &overview->balance;

	for (uint32_t i = 0; i < job->profile->processes.count; i++)
		if (job_rank(job, i) != ABSENT)
			*array_push(&overview->ranks) =
				(struct overview_group){ job->profile->processes.items[i].host,
							 job_rank(job, i),
							 0,
							 1,
							 peaks[i] / job->runs,
							 0 };
	join_groups(&overview->ranks);
	for (uint32_t i = 0; i < overview->ranks.count; i++) {
		struct overview_group *rank = &overview->ranks.items[i];

		rank->ranks = 1;
		rank->useful = balance->is_of_ranks && balance->members.count == overview->ranks.count
				       ? balance->members.items[i].useful
				       : NAN;
		*array_push(&overview->hosts) = *rank;
		overview->hosts.items[i].rank = ABSENT;
	}
	for (uint32_t i = 0; !job->has_ranks && i < job->profile->processes.count; i++)
		*array_push(&overview->hosts) = (struct overview_group){
			job->profile->processes.items[i].host, ABSENT, 0, 1, peaks[i] / job->runs, NAN
		};
	join_groups(&overview->hosts);
	for (uint32_t i = 0; i < overview->hosts.count; i++)
		overview->hosts.items[i].useful /= fmax(overview->hosts.items[i].ranks, 1);
	array_sort(&overview->ranks, compare_memory, NULL);
	array_sort(&overview->hosts, compare_memory, NULL);
}

static double mean_memory(const struct overview_groups *groups)
{
	double sum = 0;

	for (uint32_t i = 0; i < groups->count; i++)
		sum += groups->items[i].memory;
	return sum / groups->count;
}

static const char *describe_ranks(const struct overview *overview)
{
	struct strings *strings = overview->job.profile->strings;
	const struct overview_group *rank = overview->ranks.items, *host = overview->hosts.items;

	return strings_format(
		strings, "%s in rank %" PRId64 ", and %s in the average rank; up to %s on %s%s.",
		BYTES(overview, rank->memory), rank->rank, BYTES(overview, mean_memory(&overview->ranks)),
		BYTES(overview, host->memory), host->host ?: "one host",
		overview->hosts.count > 1 ? strings_format(strings, ", and %s on the average host",
							   BYTES(overview, mean_memory(&overview->hosts)))
					  : "");
}

void overview_find_memory(struct overview *overview)
{
	const struct profile *profile = overview->job.profile;
	double *peaks = find_peaks(profile);
	uint32_t most = 0;

	find_groups(overview, peaks);
	for (uint32_t i = 0; i < profile->processes.count; i++)
		most = peaks[i] > peaks[most] ? i : most;
	if (profile->processes.count && peaks[most] > 0 && overview->ranks.count > 1)
		overview->memory = describe_ranks(overview);
	else if (profile->processes.count && peaks[most] > 0)
		overview->memory =
			profile->processes.count == 1
				? strings_format(profile->strings, "%s.", BYTES(overview, peaks[most]))
				: strings_format(profile->strings, "%s in the largest process, %s.",
						 BYTES(overview, peaks[most]),
						 profile->processes.items[most].program ?: "?");
	free(peaks);
}
