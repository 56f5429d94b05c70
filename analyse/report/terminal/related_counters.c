/* related_counters.c - the columns of --flat that come from other counters: counts of calls, ratios such
 * as instructions per cycle, and the time and bytes of MPI or of files. With a baseline there are none. */
#include "analyse/report/terminal/flat.h"

static bool has_counter(const struct report *report, const char *counter)
{
	return !report->spec->baseline && profile_find_counter(report->spec->run, counter) != NO_INDEX;
}

/* Sets *costs, for free(), to the counter's cost for each function of the report's view. The values are in
 * the counter's unit. */
static int find_costs(const struct report *report, const char *counter, bool cumulative, struct cost **costs,
		      struct error *err)
{
	struct view other;
	struct graph graph;
	struct view_spec spec = *report->spec;

	spec.counter = counter;
	int rc = view_from_spec(&spec, &other, err);
	*costs = allocate(report->view->functions.count, sizeof(**costs));
	if (rc == 0) {
		uint32_t known = other.functions.count;

		graph_build(&graph, &other, false);
		uint32_t *matches = view_match_functions(report->view, &other);
		for (uint32_t i = 1; i < known; i++) {
			struct cost cost = (cumulative ? graph.rows[i].total : graph.rows[i].self)[SIDE_RUN];

			if (matches[i])
				(*costs)[matches[i]] =
					(struct cost){ cost.value * other.counter.period, cost.calls };
		}
		free(matches);
		graph_free(&graph);
	}
	view_free(&other);
	return rc;
}

/* The flat profiles of summed ranks have no counts, so totals by host that come from them get no such
 * columns. */
static int find_traffic(struct related_counters *related, const struct report *report, struct error *err)
{
	int rc = 0;

	if (view_needs_rank_totals(report->profile, &report->spec->options.keys))
		return 0;
	for (enum traffic traffic = 0; rc == 0 && traffic < TRAFFICS; traffic++) {
		const struct traffic_counter *other = &traffic_counters[traffic];

		if (other->column && traffic_shares_mode(other->name, report->view->counter.name) &&
		    has_counter(report, other->name))
			rc = find_costs(report, other->name, true, &related->traffic[traffic], err);
	}
	return rc;
}

int related_counters_find(struct related_counters *related, const struct report *report,
			  const struct graph *graph, bool cumulative, struct error *err)
{
	uint32_t count = report->view->functions.count;

	*related = (struct related_counters){ 0 };
	if (traffic_of_counter(report->view->counter.name) < TRAFFICS)
		return find_traffic(related, report, err);
	int rc = report->spec->baseline || call_counts_are_in(&report->view->counter)
			 ? 0
			 : call_counts_find(&related->calls, report->spec, report->view, graph, err);
	for (size_t k = 0; rc == 0 && k < RATIO_COUNT; k++) {
		struct cost *above = NULL, *below = NULL;

		if (!has_counter(report, ratios[k].numerator) || !has_counter(report, ratios[k].denominator))
			continue;
		rc = find_costs(report, ratios[k].numerator, cumulative, &above, err)
			     ?: find_costs(report, ratios[k].denominator, cumulative, &below, err);
		related->ratios[k] = allocate(count, sizeof(struct number_text));
		for (uint32_t i = 0; rc == 0 && i < count; i++)
			related->ratios[k][i] =
				ratio_text(&ratios[k], above[i].value, below[i].value, below[i].calls);
		free(above);
		free(below);
	}
	return rc;
}

void related_counters_free(struct related_counters *related)
{
	call_counts_free(&related->calls);
	for (size_t k = 0; k < RATIO_COUNT; k++)
		free(related->ratios[k]);
	for (enum traffic traffic = 0; traffic < TRAFFICS; traffic++)
		free(related->traffic[traffic]);
}
