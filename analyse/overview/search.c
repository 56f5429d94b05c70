#include "analyse/overview/search.h"

#include <math.h>

#include "analyse/base/names.h"

enum { LEAST_TICKS = 10 };

bool search_matters(const struct search *search, double saving)
{
	const struct job *job = search->job;

	return saving >= job->duration * FINDINGS_LEAST_PERCENT / 100 && saving >= FINDINGS_LEAST_SAVING_NS &&
	       (!job->samples || saving * job->threads >= LEAST_TICKS * (double)job->samples->counter.period);
}

void search_add(struct search *search, struct finding finding)
{
	struct findings *findings = search->findings;
	uint32_t at = findings->count < FINDINGS_MOST ? findings->count++ : FINDINGS_MOST;

	finding.saving = fmin(finding.saving, search->job->duration);
	for (; at && findings->items[at - 1].saving < finding.saving; at--)
		if (at < FINDINGS_MOST)
			findings->items[at] = findings->items[at - 1];
	if (at < FINDINGS_MOST)
		findings->items[at] = finding;
}

const char *search_name(const struct search *search, const struct function *function)
{
	return name_shorten(function->name, NAME_WIDTH, search->job->profile->strings);
}

struct culprit search_worst(const struct search *search, struct culprit_search wanted)
{
	struct culprit culprit = { 0 };

	culprits_find(search->culprits, wanted, &culprit, 1);
	return culprit;
}

const char *search_blame(const struct search *search, const struct culprit *culprit, double whole)
{
	const double percent = fmin(100 * culprit->time / (whole * search->job->threads), 100);
	const bool has_call = culprit->call && culprit->call->symbol[0] != '[';

	if (!culprit->caller && !has_call)
		return "";
	if (!culprit->caller || !has_call)
		return SAY(search, " %.0f%% of that is in %s.", percent,
			   search_name(search, culprit->caller ?: culprit->call));
	return SAY(search, " %.0f%% of that is in %s, called by %s.", percent,
		   search_name(search, culprit->call), search_name(search, culprit->caller));
}

const char *search_subject(const struct search *search)
{
	return search->job->threads < 1.5 * search->job->runs ? "The program" : "The average thread";
}

double search_mean_of_callers(const struct search *search, enum spending spending)
{
	const struct job *job = search->job;
	const uint32_t ranks = job->rank_count * job->runs;

	return fmin(job_mean(job, spending) * job->threads / fmin(fmax(ranks, 1), job->threads),
		    job->duration);
}
