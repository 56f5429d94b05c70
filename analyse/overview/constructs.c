#include "analyse/overview/constructs.h"

#include <math.h>
#include <string.h>

#include "analyse/base/names.h"
#include "analyse/transform/clients.h"

/* What one lane did in one body. */
struct share {
	uint32_t body, lane;
	/* The members above are the key. */
	double work, barrier, critical, entries;
};

struct finder {
	const struct job *job;
	TABLE(struct share) shares;
	struct largest {
		uint32_t node;
		double value;
	} * largest; /* by body: its node in the stack with the most time */
};

static struct share *share_of(struct finder *finder, uint32_t node, const struct lane *lane)
{
	const struct job *job = finder->job;
	const struct share key = { job->bodies.of_frames[job->profile->tree.nodes.items[node].key] - 1,
				   .lane = (uint32_t)(lane - job->lanes.items) };

	return table_entry(&finder->shares, &key, offsetof(struct share, work));
}

static void add_entries(struct finder *finder, const struct column *column)
{
	for (uint32_t place = 0; column && place < column->amounts.count; place++) {
		const uint32_t node =
			finder->job->bodies.innermost[finder->job->profile->places.items[place].node];
		const struct lane *lane = job_lane(finder->job, place);

		if (node && lane && column->amounts.items[place].value)
			share_of(finder, node, lane)->entries += (double)column->amounts.items[place].value;
	}
}

/* A thread's time in a nested construct is work for the one around it, if the thread is in that team too. */
static void add_samples(struct finder *finder, const struct column *column)
{
	const struct job *job = finder->job;
	const struct node *nodes = job->profile->tree.nodes.items;
	uint32_t *last_places = allocate(job->bodies.count, sizeof(*last_places)); /* against recursion */

	for (uint32_t place = 0; place < column->amounts.count; place++) {
		const uint32_t leaf = job->profile->places.items[place].node,
			       innermost = job->bodies.innermost[leaf];
		const double value = (double)column->amounts.items[place].value;
		const struct lane *lane = job_lane(job, place);

		for (uint32_t node =
			     lane && value > 0 && job->spendings[leaf] != SPENT_BY_PROFILER ? innermost : 0;
		     node; node = job->bodies.innermost[nodes[node].parent]) {
			struct share *share = share_of(finder, node, lane);
			const enum spending spending =
				node == innermost ? job->spendings[leaf] : SPENT_COMPUTING;

			if (last_places[share->body] == place + 1 ||
			    (node != innermost && share->entries <= 0))
				continue;
			last_places[share->body] = place + 1;
			if (value > finder->largest[share->body].value)
				finder->largest[share->body] = (struct largest){ node, value };
			*(spending == SPENT_AT_BARRIER    ? &share->barrier
			  : spending == SPENT_AT_CRITICAL ? &share->critical
							  : &share->work) += value;
		}
	}
	free(last_places);
}

static int compare_shares(const void *left, const void *right, void *context)
{
	const struct share *a = left, *b = right;
	const struct lane *lanes = context;

	return COMPARE(a->body, b->body) ?: COMPARE(lanes[a->lane].process, lanes[b->lane].process);
}

/* Adds one process's team, which begins at `share`, and returns its end. A thread that waits at a barrier has
 * less to do than another at that moment, so those waits also show an imbalance that moves. Samples of CPU
 * time miss the waits that are spent asleep. */
static const struct share *add_team(const struct finder *finder, const struct share *share,
				    struct construct *sum, double *teams)
{
	const struct lane *lanes = finder->job->lanes.items;
	const struct share *first = share, *end = array_end(&finder->shares);
	struct construct team = { .min = INFINITY };
	double copies = 0;

	for (; share < end && !compare_shares(first, share, (void *)lanes); share++) {
		const double threads = lanes[share->lane].threads;

		if (share->entries <= 0 && share->work <= 0 && share->barrier <= 0 && share->critical <= 0)
			continue;
		copies = fmax(copies, threads);
		team.threads += threads;
		team.min = fmin(team.min, share->work / threads);
		team.max = fmax(team.max, share->work / threads);
		team.openings = fmax(team.openings, share->entries / threads);
		team.mean += share->work;
		team.barrier += share->barrier;
		team.critical += share->critical;
	}
	if (copies <= 0)
		return share;
	*teams += copies;
	sum->threads += team.threads;
	sum->openings += team.openings * copies;
	sum->min += team.min * copies;
	sum->max += team.max * copies;
	sum->mean += team.mean / team.threads * copies;
	sum->barrier += team.barrier / team.threads * copies;
	sum->critical += team.critical / team.threads * copies;
	sum->saving +=
		fmax(team.max - (team.mean + team.critical) / team.threads, team.barrier / team.threads) *
		copies;
	return share;
}

/* Stripped binaries lack the names of bodies, which are never exported. */
static const struct function *named_opener(const struct job *job, uint32_t node)
{
	for (node = job->view.mapped_nodes.items[node]; node && node != NO_INDEX;
	     node = job->view.tree.nodes.items[node].parent)
		if (view_node_function(&job->view, node)->symbol[0] != '@' &&
		    clients_include(view_node_function(&job->view, node)))
			return view_node_function(&job->view, node);
	return NULL;
}

static struct construct finish(const struct finder *finder, uint32_t body, struct construct sum, double teams)
{
	const struct job *job = finder->job;
	const struct frame *start =
		profile_outer_frame(job->profile, job->bodies.functions.items[body].frame);
	const double tick = (double)job->samples->counter.period / teams;
	double *const figures[] = { &sum.threads, &sum.openings, &sum.min,      &sum.mean,
				    &sum.max,     &sum.barrier,  &sum.critical, &sum.saving };

	for (size_t i = 0; i < LENGTH(figures); i++)
		*figures[i] /= teams;
	sum.function =
		&job->view.functions.items[job->view.frame_functions[start - job->profile->frames.items]];
	sum.opener = sum.function->symbol[0] == '@' ? named_opener(job, finder->largest[body].node) : NULL;
	sum.source = start->line ? start->source : NULL;
	sum.line = start->line;

	const double by_work =
		(sqrt(2 * log(fmax(sum.threads, 1))) + 1) * sqrt(tick * sum.mean * (1 - 1 / sum.threads)) +
		tick;

	sum.is_noise =
		sum.saving > 0 && sum.max - sum.mean <= by_work && sum.barrier * sum.threads <= 4 * tick;
	return sum;
}

static int compare_constructs(const void *left, const void *right, void *unused)
{
	const struct construct *a = left, *b = right;

	(void)unused;
	return COMPARE(b->saving, a->saving) ?: COMPARE(b->max, a->max) ?: string_compare(a->function->name, b->function->name) ?: COMPARE(a->line, b->line);
}

void constructs_find(struct constructs *constructs, const struct job *job)
{
	struct finder finder = { .job = job, .largest = allocate(job->bodies.count, sizeof(struct largest)) };

	*constructs = (struct constructs){ 0 };
	if (job->bodies.count && job->samples) {
		add_entries(&finder, job->entries);
		add_samples(&finder, job->samples);
		array_sort(&finder.shares, compare_shares, job->lanes.items);
	}
	for (const struct share *share = finder.shares.items, *end = array_end(&finder.shares);
	     share < end;) {
		const uint32_t body = share->body;
		struct construct sum = { 0 };
		double teams = 0;

		while (share < end && share->body == body)
			share = add_team(&finder, share, &sum, &teams);
		if (sum.max > 0 || sum.barrier > 0 || sum.critical > 0)
			*array_push(&constructs->list) = finish(&finder, body, sum, teams);
	}
	array_sort(&constructs->list, compare_constructs, NULL);
	table_free(&finder.shares);
	free(finder.largest);
}

void constructs_free(struct constructs *constructs)
{
	array_free(&constructs->list);
}

const char *construct_name(const struct construct *construct, size_t width, struct strings *strings)
{
	enum { LEAST_WIDTH = 20 };
	const char *place =
		construct->source
			? strings_format(strings, " at %s:%u", path_short(construct->source), construct->line)
		: construct->opener ? strings_format(strings, ", in %s", construct->function->name)
				    : "";
	const size_t room = !width                                ? 0
			    : width > strlen(place) + LEAST_WIDTH ? width - strlen(place)
								  : LEAST_WIDTH;

	return strings_format(strings, "%s%s",
			      name_shorten((construct->opener ?: construct->function)->name, room, strings),
			      place);
}
