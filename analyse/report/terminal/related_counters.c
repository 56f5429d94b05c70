/* related_counters.c - the columns of --flat that come from other counters: counts of calls, and ratios such
 * as instructions per cycle. With a baseline there are none. */
#include "analyse/report/terminal/flat.h"

#include <string.h>

static bool has_counter(const struct report *report, const char *counter)
{
	return !report->spec->baseline && profile_find_counter(report->spec->run, counter) != NO_INDEX;
}

static int make_view(const struct report *report, const char *counter, struct view *view, struct error *err)
{
	struct view_spec spec = *report->spec;

	spec.counter = counter;
	return view_from_spec(&spec, view, err);
}

/* Returns, for free(), the function of `view` for each function of the other view, or 0 where it has none. */
static uint32_t *match_functions(const struct view *view, struct view *other)
{
	uint32_t known = other->functions.count, *matches = allocate(known, sizeof(*matches));

	for (uint32_t i = 1; i < view->functions.count; i++) {
		uint32_t same = view_function(other, &view->functions.items[i]);

		if (same < known)
			matches[same] = i;
	}
	return matches;
}

static bool has_object(const struct view *view, uint32_t function)
{
	return view->functions.items[function].file != view->functions.items[0].file;
}

/* Returns the name by which programs call the function. glibc picks one of several implementations at run
 * time, with names such as __strlen_avx2. memcpy() and memmove() share theirs, so those keep their symbols.
 */
static const char *called_name(const struct function *function, struct strings *strings)
{
	static const char *const kinds[] = { "_sse",  "_ssse3",   "_avx",   "_evex", "_fma",
					     "_erms", "_generic", "_asimd", "_sve" };
	const char *symbol = function->symbol, *base = path_base(function->file), *end = NULL;

	if (!string_starts(symbol, "__") || string_starts(symbol, "__memcpy") ||
	    string_starts(symbol, "__memmove") ||
	    !(string_starts(base, "libc.so") || string_starts(base, "libm.so") ||
	      string_starts(base, "libc-") || string_starts(base, "libm-")))
		return symbol;
	for (size_t i = 0; i < LENGTH(kinds); i++) {
		const char *at = strstr(symbol + 2, kinds[i]);

		end = at && (!end || at < end) ? at : end;
	}
	return end ? strings_format(strings, "%.*s", (int)(end - symbol - 2), symbol + 2) : symbol;
}

/* Like match_functions(), for the counter of --count, which knows a function by its name alone. Where several
 * functions have that name, the one that costs most is chosen. */
static uint32_t *match_names(const struct view *view, const struct graph *graph, const struct view *other)
{
	struct named_function {
		const char *symbol;
		uint32_t group, function;
	};
	TABLE(struct named_function) by_name = { 0 };
	uint32_t *matches = allocate(other->functions.count, sizeof(*matches));

	for (uint32_t i = 1; i < view->functions.count; i++) {
		struct named_function wanted = { called_name(&view->functions.items[i], view->strings),
						 view->functions.items[i].group, i };

		if (view->functions.items[i].kind != FRAME_NATIVE)
			continue;
		uint32_t *best =
			&table_entry(&by_name, &wanted, offsetof(struct named_function, function))->function;

		if (!has_object(view, *best) ||
		    graph->rows[i].total[SIDE_RUN].value > graph->rows[*best].total[SIDE_RUN].value)
			*best = i;
	}
	for (uint32_t i = 1; i < other->functions.count; i++) {
		struct named_function wanted = { other->functions.items[i].symbol,
						 other->functions.items[i].group, 0 };
		matches[i] =
			table_entry(&by_name, &wanted, offsetof(struct named_function, function))->function;
	}
	table_free(&by_name);
	return matches;
}

/* Takes the counts of calls from another view. Each way of counting misses some calls and invents none, so
 * where several were used, the largest count is kept. */
static void add_calls(struct related_counters *related, const struct view *view, const struct view *other,
		      const uint32_t *matches)
{
	struct call_count *counts = allocate(view->functions.count, sizeof(*counts));
	const struct node *nodes = other->tree.nodes.items;

	for (uint32_t node = 1; node < other->tree.nodes.count; node++) {
		uint32_t function = matches[nodes[node].key];

		*(function == matches[nodes[nodes[node].parent].key] ? &counts[function].recursive
								     : &counts[function].calls) +=
			view_self(other, SIDE_RUN, node).value * other->counter.period;
	}
	related->calls = related->calls ?: allocate(view->functions.count, sizeof(*counts));
	for (uint32_t i = 1; i < view->functions.count; i++) {
		struct call_count *best = &related->calls[i];

		if (counts[i].calls + counts[i].recursive > best->calls + best->recursive)
			*best = counts[i];
		best->lacks_cost =
			best->calls && view->functions.items[i].kind == FRAME_NATIVE && !has_object(view, i);
		related->has_recursion |= best->recursive > 0;
	}
	free(counts);
}

static int find_calls(struct related_counters *related, const struct report *report,
		      const struct graph *graph, struct error *err)
{
	static const struct {
		const char *counter;
		bool has_whole_stacks, is_by_name;
	} call_counters[] = {
		{ COUNTER_CALL_COUNT, true, false },
		{ COUNTER_CALLS, false, false },
		{ COUNTER_LIB_CALLS, false, true },
	};
	const struct view_spec *spec = report->spec;
	int rc = 0;

	for (size_t i = 0; i < LENGTH(call_counters); i++)
		if (!strcmp(report->view->counter.name, call_counters[i].counter))
			return 0;
	for (size_t i = 0; rc == 0 && i < LENGTH(call_counters); i++) {
		struct view other;

		if (!has_counter(report, call_counters[i].counter))
			continue;
		if (spec->hides_frames || (spec->picks_stacks && !call_counters[i].has_whole_stacks)) {
			related->calls_are_withheld = true;
			continue;
		}
		rc = make_view(report, call_counters[i].counter, &other, err);
		if (rc == 0) {
			uint32_t *matches = call_counters[i].is_by_name
						    ? match_names(report->view, graph, &other)
						    : match_functions(report->view, &other);

			add_calls(related, report->view, &other, matches);
			free(matches);
		}
		view_free(&other);
	}
	return rc;
}

/* Sets *costs, for free(), to the counter's cost for each function of the report's view. The values are in
 * the counter's unit. */
static int find_costs(const struct report *report, const char *counter, bool cumulative, struct cost **costs,
		      struct error *err)
{
	struct view other;
	struct graph graph;
	int rc = make_view(report, counter, &other, err);

	*costs = allocate(report->view->functions.count, sizeof(**costs));
	if (rc == 0) {
		uint32_t known = other.functions.count;

		graph_build(&graph, &other, false);
		uint32_t *matches = match_functions(report->view, &other);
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

int related_counters_find(struct related_counters *related, const struct report *report,
			  const struct graph *graph, bool cumulative, struct error *err)
{
	uint32_t count = report->view->functions.count;

	*related = (struct related_counters){ 0 };
	int rc = find_calls(related, report, graph, err);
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
	free(related->calls);
	for (size_t k = 0; k < RATIO_COUNT; k++)
		free(related->ratios[k]);
}
