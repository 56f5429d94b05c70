/* phases.c - describes each bin by the shares of the large branches of the call tree, so that two phases
 * differ even if they end in the same leaves, and lets change_points.c cut that series. */
#include "analyse/transform/phases.h"

#include <math.h>

#include "analyse/model/change_points.h"

/* A branch has at least this part of the whole cost. */
enum { BRANCHES = 48 };

/* A phase lasts for so many samples, for so many bins that are not empty, and for this part of the time. The
 * first and the last may be shorter, since a start-up is worth a row however short it is. */
enum { LEAST_SAMPLES = 20, LEAST_BINS = 4, SHORTEST_PART = 64, LEAST_OUTER_SAMPLES = 10, OUTER_PART = 4 };

#define LEAST_CHANGE 0.2

/* The features are nodes of the view, each with its share of a bin. Feature 0 is the root, and as its share
 * is always 1, it holds how busy the bin was. */
struct features {
	uint32_t *of_node; /* the feature of the node, or of its nearest ancestor that is one */
	ARRAY(uint32_t) parents;
	double total;
};

/* A node is a feature if it has enough cost that is in no feature below it, or if features below it part ways
 * there. So a chain of callers counts once. */
static struct features choose_features(const struct timed_view *timed)
{
	const struct node *nodes = timed->view.tree.nodes.items;
	const uint32_t count = timed->view.tree.nodes.count;
	struct features features = { .of_node = allocate(count, sizeof(uint32_t)) };
	double *rest = allocate(count, sizeof(*rest));
	uint32_t *branches = allocate(count, sizeof(*branches));

	for (uint32_t i = 0; i < timed->costs.count; i++) {
		rest[timed->costs.items[i].node] += fabs((double)timed->costs.items[i].value);
		features.total += fabs((double)timed->costs.items[i].value);
	}
	for (uint32_t node = count; --node;) {
		features.of_node[node] = branches[node] > 1 || rest[node] > features.total / BRANCHES;
		rest[nodes[node].parent] += features.of_node[node] ? 0 : rest[node];
		branches[nodes[node].parent] += features.of_node[node] || branches[node];
	}
	array_extend(&features.parents, 1);
	for (uint32_t node = 1; node < count; node++) {
		uint32_t above = features.of_node[nodes[node].parent];

		if (features.of_node[node])
			*array_push(&features.parents) = above;
		features.of_node[node] = features.of_node[node] ? features.parents.count - 1 : above;
	}
	free(rest);
	free(branches);
	return features;
}

/* Wall time includes the threads that only wait, beside which the change of one busy thread is small. */
static double least_change(const struct timed_view *timed, double cost_per_bin)
{
	const struct counter *counter = &timed->view.counter;
	double threads = cost_per_bin * (double)counter->period / (double)timed->profile->axis.width_ns;

	if (string_compare(counter->name, "WALL_TICKS") != 0 || threads <= 0)
		return LEAST_CHANGE;
	return fmin(LEAST_CHANGE, 0.5 * timed->profile->processes.count / threads);
}

static uint32_t cut(const struct timed_view *timed, uint32_t most, uint32_t **edges)
{
	const struct profile *profile = timed->profile;
	const struct time_axis *axis = &profile->axis;
	const uint32_t first = profile->bins.first, steps = profile->bins.end - first;
	struct features features = choose_features(timed);
	const size_t width = features.parents.count;
	const double per_bin = features.total / steps, sample = timed->view.sample_weights[SIDE_RUN];
	double *values = allocate(steps * width, sizeof(*values)),
	       *weights = allocate(steps, sizeof(*weights));

	for (uint32_t i = 0; i < timed->costs.count; i++) {
		const struct timed_cost *cost = &timed->costs.items[i];

		if (cost->bin - first < steps)
			values[(cost->bin - first) * width + features.of_node[cost->node]] +=
				fabs((double)cost->value);
	}
	uint32_t filled = 0;
	for (uint32_t step = 0; step < steps; step++) {
		double *own = values + step * width;

		weights[step] = (double)(time_axis_edge_ns(axis, first + step + 1) -
					 time_axis_edge_ns(axis, first + step)) /
				(double)axis->width_ns;
		for (size_t i = width; --i;)
			own[features.parents.items[i]] += own[i];
		filled += own[0] > 0;
		for (size_t i = 1; own[0] > 0 && i < width; i++)
			own[i] /= own[0];
		/* The square root damps this, so that a machine that was busy for a while makes no phase. */
		own[0] = own[0] > 0 ? fmin(1.5, sqrt(own[0] / fmax(weights[step], 0.5) / per_bin) / 2) : 0;
	}
	double least_steps =
		!filled ? steps
			: fmax(fmax((double)steps / SHORTEST_PART, (double)LEAST_BINS * steps / filled),
			       LEAST_SAMPLES * sample / per_bin);
	/* Where costs come in a few bursts, each burst is a phase. */
	least_steps = fmin(least_steps, fmax(LEAST_BINS, (double)steps / LEAST_SAMPLES));
	double outer_steps =
		fmax(least_steps / OUTER_PART,
		     filled ? fmin(LEAST_OUTER_SAMPLES * sample / per_bin, (double)steps / OUTER_PART) : 0);
	struct series series = { values,
				 weights,
				 steps,
				 (uint32_t)width,
				 (uint32_t)fmax(least_steps, ceil(outer_steps)),
				 (uint32_t)ceil(outer_steps),
				 least_change(timed, per_bin) };
	uint32_t count = change_points_find(&series, most < steps ? most : steps, edges);
	free(values);
	free(weights);
	free(features.of_node);
	array_free(&features.parents);
	return count;
}

/* The shares of one function in one phase. */
struct shares {
	double self, total;
	uint32_t depth; /* the least of its nodes that have a cost there */
};

static void sum_phase(const struct timed_view *timed, struct phase *phase, struct shares *shares)
{
	const struct tree *tree = &timed->view.tree;
	double *costs = allocate(tree->nodes.count, sizeof(*costs));
	uint32_t *open = allocate(timed->view.functions.count, sizeof(*open));

	for (uint32_t i = 0; i < timed->costs.count; i++) {
		const struct timed_cost *cost = &timed->costs.items[i];

		if (cost->bin >= phase->bins.first && cost->bin < phase->bins.end) {
			phase->value += cost->value;
			costs[cost->node] += fabs((double)cost->value);
		}
	}
	for (struct tree_walk walk = { 0 }; tree_step(tree, &walk) && walk.node;) {
		const struct node *node = &tree->nodes.items[walk.node];
		struct shares *own = &shares[node->key];

		if (!walk.leaving) {
			open[node->key]++;
			own->self += costs[walk.node];
			continue;
		}
		costs[node->parent] += costs[walk.node];
		if (--open[node->key] || costs[walk.node] <= 0)
			continue;
		own->depth = own->total > 0 && own->depth < walk.depth ? own->depth : walk.depth;
		own->total += costs[walk.node];
	}
	for (uint32_t i = 1; costs[0] > 0 && i < timed->view.functions.count; i++) {
		shares[i].self /= costs[0];
		shares[i].total /= costs[0];
	}
	free(costs);
	free(open);
}

static bool precedes(const struct view *view, uint32_t function, uint32_t other)
{
	return string_compare(view->functions.items[function].name, view->functions.items[other].name) < 0;
}

static void find_top(const struct view *view, const struct shares *shares, struct phase_function *top)
{
	for (uint32_t i = 1; i < view->functions.count; i++) {
		struct phase_function next = { i, shares[i].self };

		for (uint32_t k = 0; next.share > 0 && k < PHASE_TOP_FUNCTIONS; k++)
			if (next.share > top[k].share ||
			    (next.share == top[k].share && precedes(view, next.function, top[k].function))) {
				struct phase_function displaced = top[k];

				top[k] = next;
				next = displaced;
			}
	}
}

/* `sums` has each function's cumulative shares in all phases, added up. */
static struct phase_function find_mark(const struct view *view, const struct shares *shares,
				       const double *sums, uint32_t others)
{
	const double least_lead = 0.1, near_best = 0.9, most = 0.75;
	double *leads = allocate(view->functions.count, sizeof(*leads)), best = 0;
	uint32_t mark = 0;

	for (uint32_t i = 1; others && i < view->functions.count; i++) {
		leads[i] = shares[i].total - (sums[i] - shares[i].total) / others;
		best = fmax(best, leads[i]);
	}
	bool is_apart = best >= least_lead;
	for (uint32_t i = 1; i < view->functions.count; i++) {
		int order = COMPARE(shares[i].depth, shares[mark].depth) * (is_apart ? 1 : -1);

		if ((is_apart ? leads[i] >= near_best * best : shares[i].total >= most) &&
		    (!mark || order < 0 || (!order && precedes(view, i, mark))))
			mark = i;
	}
	free(leads);
	return (struct phase_function){ mark, shares[mark].total };
}

static void describe(const struct timed_view *timed, const struct phases *phases)
{
	const size_t functions = timed->view.functions.count;
	struct shares *shares = allocate(phases->count * functions, sizeof(*shares));
	double *sums = allocate(functions, sizeof(*sums));

	for (uint32_t i = 0; i < phases->count; i++) {
		phases->items[i] = (struct phase){ .bins = phases->items[i].bins };
		sum_phase(timed, &phases->items[i], shares + i * functions);
		for (size_t k = 0; k < functions; k++)
			sums[k] += shares[i * functions + k].total;
	}
	for (uint32_t i = 0; i < phases->count; i++) {
		find_top(&timed->view, shares + i * functions, phases->items[i].top);
		phases->items[i].mark =
			find_mark(&timed->view, shares + i * functions, sums, phases->count - 1);
	}
	free(shares);
	free(sums);
}

/* Whether a reader could hardly tell the two apart. */
static bool look_alike(const struct phase *a, const struct phase *b)
{
	double first = (double)a->value / (a->bins.end - a->bins.first);
	double second = (double)b->value / (b->bins.end - b->bins.first);

	return a->mark.function == b->mark.function && a->top[0].function == b->top[0].function &&
	       fabs(a->mark.share - b->mark.share) < LEAST_CHANGE &&
	       fabs(first - second) <= fmax(fabs(first), fabs(second)) / 2;
}

struct phases phases_find(const struct timed_view *timed, uint32_t most)
{
	uint32_t *edges, count = cut(timed, most, &edges), first = timed->profile->bins.first;
	struct phases phases = { allocate(count, sizeof(struct phase)), count };

	for (uint32_t i = 0; i < count; i++)
		phases.items[i].bins = (struct bin_range){ first + edges[i], first + edges[i + 1] };
	free(edges);
	describe(timed, &phases);
	struct phase before = phases.items[0];
	phases.count = 1;
	for (uint32_t i = 1; i < count; i++) {
		const struct phase phase = phases.items[i];

		if (look_alike(&before, &phase))
			phases.items[phases.count - 1].bins.end = phase.bins.end;
		else
			phases.items[phases.count++] = phase;
		before = phase;
	}
	if (phases.count < count)
		describe(timed, &phases);
	return phases;
}
