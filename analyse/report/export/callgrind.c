/* callgrind.c - --callgrind: Valgrind's Callgrind format, version 1, for one counter by line.
 * Its readers take a function's inclusive cost to be the sum of the calls to it, so a call to a function that
 * is already on the stack is written without cost. */
#include <ctype.h>
#include <inttypes.h>

#include "analyse/driver/format.h"
#include "analyse/report/call_counts.h"

/* A source line's own cost or, with a callee, the cost of its calls to that. `line` and `callee` index the
 * functions of the view by line. */
struct cost_line {
	uint32_t line, callee;
	struct cost sides[SIDES];
};

struct function_key {
	const char *symbol, *scope;
	uint32_t line; /* the first that was met, which stands for the function */
};

enum name_space { SPACE_OBJECT, SPACE_FILE, SPACE_FUNCTION, SPACES };

struct callgrind_writer {
	struct view view;
	uint32_t *first_lines; /* by line: its function's first line, which stands for the function */
	TABLE(struct cost_line) entries;
	TABLE(const char *) names[SPACES];
	bool has_counted_calls;
	FILE *out;
};

static void find_first_lines(struct callgrind_writer *w)
{
	TABLE(struct function_key) first_lines = { 0 };

	w->first_lines = allocate(w->view.functions.count, sizeof(*w->first_lines));
	for (uint32_t i = 0; i < w->view.functions.count; i++) {
		struct function_key first_line = { w->view.functions.items[i].symbol,
						   w->view.functions.items[i].scope, i };
		w->first_lines[i] =
			table_entry(&first_lines, &first_line, offsetof(struct function_key, line))->line;
	}
	table_free(&first_lines);
}

static void add_entry(struct callgrind_writer *w, uint32_t line, uint32_t callee,
		      const struct cost sides[SIDES], bool with_value)
{
	struct cost_line entry = { .line = line, .callee = callee };

	if (!cost_size(sides))
		return;
	struct cost_line *known = table_entry(&w->entries, &entry, offsetof(struct cost_line, sides));
	if (with_value)
		view_add_costs(&w->view, known->sides, sides);
}

static void find_entries(struct callgrind_writer *w)
{
	const struct view *view = &w->view;
	struct node_costs *costs = view_cumulative_costs(view);
	uint32_t *open = allocate(view->functions.count, sizeof(*open));
	struct tree_walk walk = { 0 };

	do {
		const struct node *node = &view->tree.nodes.items[walk.node];
		uint32_t first_line = w->first_lines[node->key];

		if (walk.leaving) {
			open[first_line]--;
			continue;
		}
		add_entry(w, node->key, 0, view_self_costs(view, walk.node).sides, true);
		if (walk.node)
			add_entry(w, view->tree.nodes.items[node->parent].key, first_line,
				  costs[walk.node].sides, !open[first_line]);
		open[first_line]++;
	} while (tree_step(&view->tree, &walk));
	free(open);
	free(costs);
}

/* Puts the counted calls, if there are any, in place of the numbers of samples. */
static int take_counted_calls(struct callgrind_writer *w, const struct view_spec *spec, struct error *err)
{
	struct call_counts counts;
	struct graph graph;

	graph_sum(&graph, &w->view);
	int rc = call_counts_find(&counts, spec, &w->view, &graph, err);
	w->has_counted_calls = counts.functions != NULL;
	for (uint32_t i = 0; w->has_counted_calls && i < w->entries.count; i++)
		w->entries.items[i].sides[SIDE_RUN].calls = 0;
	for (uint32_t i = 0; i < counts.calls.count; i++) {
		const struct counted_call *call = &counts.calls.items[i];
		struct cost_line entry = { .line = call->caller, .callee = w->first_lines[call->callee] };

		if (call->counts[SIDE_RUN])
			table_entry(&w->entries, &entry, offsetof(struct cost_line, sides))
				->sides[SIDE_RUN]
				.calls += call->counts[SIDE_RUN];
	}
	call_counts_free(&counts);
	graph_free(&graph);
	return rc;
}

static int compare_entries(const void *left, const void *right, void *context)
{
	const struct cost_line *a = left, *b = right;
	const uint32_t *first_lines = context;

	return COMPARE(first_lines[a->line], first_lines[b->line]) ?: COMPARE(a->line, b->line) ?: COMPARE(a->callee, b->callee);
}

/* Writes KEY=(NUMBER). The format spells a name only where its number first appears. */
static void put_name(struct callgrind_writer *w, const char *key, enum name_space space, const char *name)
{
	uint32_t known = w->names[space].count, index = table_intern(&w->names[space], &name, sizeof(name));

	fprintf(w->out, "%s=(%u)", key, index + 1);
	if (index == known)
		text_put_line(" ", name, w->out);
	else
		fputc('\n', w->out);
}

/* The format's readers identify a function by file and name, so a function without a source file is given its
 * object's path. */
static const char *file_of(const struct function *function)
{
	return function->source ?: function->file;
}

static void put_function(struct callgrind_writer *w, uint32_t first_line, bool is_callee)
{
	const struct function *function = &w->view.functions.items[first_line];

	put_name(w, is_callee ? "cob" : "\nob", SPACE_OBJECT, function->file);
	put_name(w, is_callee ? "cfi" : "fl", SPACE_FILE, file_of(function));
	put_name(w, is_callee ? "cfn" : "fn", SPACE_FUNCTION, function->name);
}

static void put_values(const struct callgrind_writer *w, const struct cost sides[SIDES])
{
	for (enum side side = 0; side < (w->view.has_baseline ? SIDES : 1); side++)
		fprintf(w->out, " %" PRId64, sides[side].value * w->view.counter.period);
	fputc('\n', w->out);
}

static void put_entries(struct callgrind_writer *w)
{
	const struct function *functions = w->view.functions.items;
	const char *file = NULL;

	for (uint32_t i = 0, first_line = NO_INDEX; i < w->entries.count; i++) {
		const struct cost_line *entry = &w->entries.items[i];
		const struct function *line = &functions[entry->line];

		if (first_line != w->first_lines[entry->line]) {
			first_line = w->first_lines[entry->line];
			put_function(w, first_line, false);
			file = file_of(&functions[first_line]);
		}
		if (file != (line->source ?: file_of(&functions[first_line])))
			put_name(w, "fi", SPACE_FILE, file = line->source ?: file_of(&functions[first_line]));
		if (entry->callee) {
			put_function(w, entry->callee, true);
			fprintf(w->out, "calls=%" PRId64 " %u\n", entry->sides[SIDE_RUN].calls ?: 1,
				functions[entry->callee].line);
		}
		fprintf(w->out, "%u", line->line);
		put_values(w, entry->sides);
	}
}

static void put_header(const struct callgrind_writer *w, const struct report *report)
{
	const struct counter *counter = &w->view.counter;
	const struct process *process =
		report->profile->processes.count ? report->profile->processes.items : NULL;
	struct node_costs *costs = view_cumulative_costs(&w->view);
	char event[64];

	snprintf(event, sizeof(event), "%s%s", isalpha((unsigned char)*counter->name) ? "" : "E",
		 counter->name);
	for (char *at = event; *at; at++)
		*at = isalnum((unsigned char)*at) ? *at : '_';
	fputs("# callgrind format\nversion: 1\ncreator: ipp-analyse " IPP_VERSION "\ncmd: ", w->out);
	text_put((process ? process->command ?: process->program : NULL) ?: "unknown", w->out);
	fprintf(w->out, "\ndesc: Unit: %s\ndesc: Calls: %s\n", unit_names[counter->unit],
		w->has_counted_calls ? "as counted; 1 for a call that has samples but was not counted"
				     : "the samples or events below each call, not how often it was made");
	for (uint32_t i = report->notes->captions; i < report_note_count(report); i++)
		text_put_line("desc: Note: ", report->notes->sentences.items[i], w->out);
	fprintf(w->out, "positions: line\nevents: %s%s\nsummary:", event,
		w->view.is_growth_alone ? " Fall"
		: w->view.has_baseline  ? " Baseline"
					: "");
	put_values(w, costs[0].sides);
	free(costs);
}

static int callgrind_write(const struct report *report, struct output *out, struct error *err)
{
	struct callgrind_writer w = { .out = out->stream };
	struct view_spec spec = *report->spec;

	if (report->view->counter.combine != COMBINE_SUM)
		return error_set(
			err, "the readers of --callgrind add values up, so it cannot hold the maxima of %s",
			spec.counter);
	spec.options.by_line = true;
	int rc = view_from_spec(&spec, &w.view, err);
	if (rc == 0) {
		find_first_lines(&w);
		find_entries(&w);
		if (call_counts_replace_events(report))
			rc = take_counted_calls(&w, &spec, err);
	}
	if (rc == 0) {
		array_sort(&w.entries, compare_entries, w.first_lines);
		put_header(&w, report);
		put_entries(&w);
	}
	for (enum name_space space = 0; space < SPACES; space++)
		table_free(&w.names[space]);
	table_free(&w.entries);
	free(w.first_lines);
	view_free(&w.view);
	return rc;
}

const struct format callgrind_format = {
	.option = { "--callgrind", .help = "for KCachegrind and callgrind_annotate" },
	.write = callgrind_write,
	.output = OUTPUT_DATA_WITH_NOTES,
	.view = VIEW_WITH_LINES,
};
