#include "analyse/report/call_counts.h"

#include <inttypes.h>
#include <string.h>

static const struct call_counter {
	const char *name;
	bool has_whole_stacks, is_by_name;
} call_counters[] = {
	{ COUNTER_CALL_COUNT, true, false },
	{ COUNTER_CALLS, false, false },
	{ COUNTER_LIB_CALLS, false, true },
};

bool call_counts_are_in(const struct counter *counter)
{
	for (size_t i = 0; i < LENGTH(call_counters); i++)
		if (!strcmp(counter->name, call_counters[i].name))
			return true;
	return false;
}

bool call_counts_replace_events(const struct report *report)
{
	const struct counter *counter = &report->view->counter;

	return !report->options->igprof &&
	       (call_counts_are_in(counter) ||
		(counter->method == METHOD_SAMPLED && counter->unit != UNIT_BYTES));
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

/* Like view_match_functions(), for the counter of --count, which knows a function by its name alone. Where
 * several functions have that name, the one that costs most is chosen. */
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

static struct counted_call call_at(const struct view *other, const uint32_t *matches, uint32_t node)
{
	const struct node *nodes = other->tree.nodes.items;
	struct counted_call call = { .caller = matches[nodes[nodes[node].parent].key],
				     .callee = matches[nodes[node].key] };

	for (enum side side = 0; side < SIDES; side++)
		call.counts[side] = view_self(other, side, node).value * other->counter.period;
	return call;
}

/* Takes the calls of each function of which the other view has counted more than any before it. */
static void take_larger(struct call_counts *counts, const struct view *view, const struct view *other,
			const uint32_t *matches)
{
	struct call_count *own = allocate(view->functions.count, sizeof(*own));
	bool *is_taken = allocate(view->functions.count, sizeof(*is_taken));
	uint32_t kept = 0;

	for (uint32_t node = 1; node < other->tree.nodes.count; node++) {
		struct counted_call call = call_at(other, matches, node);

		*(call.caller == call.callee ? &own[call.callee].recursive : &own[call.callee].calls) +=
			call.counts[SIDE_RUN];
	}
	counts->functions = counts->functions ?: allocate(view->functions.count, sizeof(*own));
	for (uint32_t i = 1; i < view->functions.count; i++) {
		struct call_count *best = &counts->functions[i];

		is_taken[i] = own[i].calls + own[i].recursive > best->calls + best->recursive;
		if (is_taken[i])
			*best = own[i];
		best->lacks_cost =
			best->calls && view->functions.items[i].kind == FRAME_NATIVE && !has_object(view, i);
		counts->has_recursion |= best->recursive > 0;
	}
	for (uint32_t i = 0; i < counts->calls.count; i++) {
		const struct counted_call *call = &counts->calls.items[i];

		if (!is_taken[call->callee])
			counts->calls.items[kept++] = *call;
	}
	counts->calls.count = kept;
	/* A function that only the baseline has called keeps the calls of the first counter that has any. */
	for (uint32_t i = 1; i < view->functions.count; i++)
		is_taken[i] |= !counts->functions[i].calls && !counts->functions[i].recursive;
	for (uint32_t i = 0; i < kept; i++)
		is_taken[counts->calls.items[i].callee] = false;
	for (uint32_t node = 1; node < other->tree.nodes.count; node++) {
		struct counted_call call = call_at(other, matches, node);

		if (is_taken[call.callee] && (call.counts[SIDE_RUN] || call.counts[SIDE_BASELINE]))
			*array_push(&counts->calls) = call;
	}
	free(is_taken);
	free(own);
}

static bool is_recorded(const struct view_spec *spec, const char *counter)
{
	return profile_find_counter(spec->run, counter) != NO_INDEX &&
	       (!spec->baseline || profile_find_counter(spec->baseline, counter) != NO_INDEX);
}

/* A caller and a callee alone do not tell which stacks a pattern picks, or how deep a recursion is. */
static bool needs_whole_stacks(const struct view_spec *spec)
{
	return spec->picks_stacks || (spec->split_recursion && !spec->options.igprof);
}

int call_counts_find(struct call_counts *counts, const struct view_spec *spec, const struct view *view,
		     const struct graph *graph, struct error *err)
{
	int rc = 0;

	*counts = (struct call_counts){ 0 };
	for (const struct call_counter *counter = call_counters;
	     rc == 0 && counter < call_counters + LENGTH(call_counters); counter++) {
		struct view_spec own = *spec;
		struct view other;

		if (!is_recorded(spec, counter->name))
			continue;
		if (spec->hides_frames || (!counter->has_whole_stacks && needs_whole_stacks(spec))) {
			counts->are_withheld = true;
			continue;
		}
		own.counter = counter->name;
		rc = view_from_spec(&own, &other, err);
		if (rc == 0) {
			uint32_t *matches = counter->is_by_name ? match_names(view, graph, &other)
								: view_match_functions(view, &other);

			take_larger(counts, view, &other, matches);
			free(matches);
		}
		view_free(&other);
	}
	return rc;
}

void call_counts_free(struct call_counts *counts)
{
	free(counts->functions);
	array_free(&counts->calls);
}

static void replace_events(struct graph *graph, const struct view *view, const struct call_counts *counts)
{
	for (enum side side = 0; side < SIDES; side++) {
		for (uint32_t i = 0; i < view->functions.count; i++)
			graph->rows[i].self[side].calls = graph->rows[i].total[side].calls = 0;
		for (uint32_t i = 0; i < graph->edges.count; i++)
			graph->edges.items[i].sides[side].calls = 0;
	}
	for (uint32_t i = 0; i < counts->calls.count; i++) {
		const struct counted_call *call = &counts->calls.items[i];
		struct graph_edge wanted = { .caller = call->caller, .callee = call->callee };
		struct graph_row *row = &graph->rows[call->callee];

		if (call->caller == call->callee || !row->rank || !graph->rows[call->caller].rank)
			continue;
		struct graph_edge *edge =
			table_entry(&graph->edges, &wanted, offsetof(struct graph_edge, paths));
		for (enum side side = 0; side < SIDES; side++) {
			edge->sides[side].calls += call->counts[side];
			row->self[side].calls = row->total[side].calls += call->counts[side];
		}
	}
	graph->has_counted_calls = true;
}

static void note_recursion(const struct report *report, const struct graph *graph,
			   const struct call_counts *counts)
{
	uint32_t most = 0;

	for (uint32_t i = 1; i < report->view->functions.count; i++)
		if (graph->rows[i].rank && counts->functions[i].recursive > counts->functions[most].recursive)
			most = i;
	if (most)
		notes_add(report->notes,
			  "The counted calls leave out a function's calls to itself, of which %s has most, "
			  "%" PRId64 "; --flat shows them.",
			  graph->rows[most].function->name, counts->functions[most].recursive);
}

int call_counts_build_graph(struct graph *graph, const struct report *report, struct error *err)
{
	struct call_counts counts = { 0 };
	int rc = 0;

	graph_sum(graph, report->view);
	if (call_counts_replace_events(report))
		rc = call_counts_find(&counts, report->spec, report->view, graph, err);
	if (counts.functions) {
		note_recursion(report, graph, &counts);
		replace_events(graph, report->view, &counts);
	} else if (counts.are_withheld && !call_counts_are_in(&report->view->counter)) {
		notes_add(report->notes,
			  "The numbers of calls are numbers of samples, since the filters would falsify the "
			  "counted calls.");
	}
	call_counts_free(&counts);
	graph_list(graph, report->view, report->options->is_relative);
	return rc;
}
