/* summary.c - --summary: one screen with the run, its totals and losses, the top functions and the hottest
 * path. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analyse/driver/format.h"
#include "analyse/model/endings.h"
#include "analyse/model/overhead.h"
#include "analyse/report/same_code.h"
#include "analyse/report/terminal/flat.h"
#include "analyse/report/terminal/resident_lines.h"

enum { LABEL_WIDTH = 12, TOP_ROWS = 10, PATH_ROWS = 10, ENOUGH_SAMPLES = 100 };

/* The hottest path ends before a frame whose cost is less than that of its first frame divided by this. */
enum { PATH_END_RATIO = 50 };

static void put_label(const struct screen *screen, const char *label)
{
	screen_print(screen, COLOUR_BOLD, "%-*s ", LABEL_WIDTH - 1, label);
}

static void put_command(const struct report *report, const struct screen *screen)
{
	const struct process *first = report->profile->processes.items;
	char *command = text_printable(first->command ?: first->program ?: "unknown");
	size_t length = report->options->full_names
				? strlen(command)
				: text_prefix(command, screen_room(screen, LABEL_WIDTH + 3));

	put_label(screen, "Command");
	fprintf(screen->out, "%.*s%s\n", (int)length, command, command[length] ? "..." : "");
	free(command);
}

static void put_endings(const struct profile *profile, const struct screen *screen)
{
	struct endings endings =
		endings_find(profile->processes.items, profile->processes.count, profile->strings);

	for (uint32_t i = 0; i < endings.count; i++) {
		if (endings.count == 1 && endings.items[i].kind == ENDING_UNKNOWN)
			break;
		put_label(screen, i ? "" : "Ending");
		text_put_line("", endings.items[i].clause, screen->out);
	}
	free(endings.items);
}

static void put_run(const struct report *report, const struct screen *screen)
{
	const struct profile *profile = report->profile;
	double duration_ns = 0, threads = 0;
	uint32_t seen_threads = 0;

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process *process = &profile->processes.items[i];

		duration_ns = fmax(duration_ns, (double)process->duration_ns);
		threads += process->threads > 0 ? (double)process->threads : 0;
	}
	for (uint32_t i = 0; i < profile->labels.count; i++)
		seen_threads += profile->labels.items[i].tid != ABSENT && !profile->labels.items[i].path;
	if (profile->processes.count)
		put_command(report, screen);
	put_label(screen, "Duration");
	if (profile_is_ranged(profile))
		fprintf(screen->out, "%s of ",
			amount_text(UNIT_NANOSECONDS, (double)(profile->range.to_ns - profile->range.from_ns))
				.text);
	fputs(duration_ns > 0 ? amount_text(UNIT_NANOSECONDS, duration_ns).text : "unknown", screen->out);
	if (duration_ns > 0 && profile->processes.count > 1)
		fprintf(screen->out, ", the longest of %u processes", profile->processes.count);
	fputc('\n', screen->out);
	put_endings(profile, screen);
	put_label(screen, "Threads");
	fprintf(screen->out, threads > 0 || seen_threads ? "%.0f%s\n" : "unknown\n",
		threads > 0 ? threads : seen_threads, profile_is_ranged(profile) ? " in the whole run" : "");
	resident_lines_put(profile, screen, LABEL_WIDTH);
}

static struct amount program_total(const struct report *report, const struct profile *profile,
				   const struct column *column)
{
	return overhead_split(profile, column, report->notes->keeps_overhead).program;
}

static const char *event_noun(const struct counter *counter)
{
	const enum traffic traffic = traffic_of_counter(counter->name);

	if (traffic < TRAFFICS)
		return traffic_counters[traffic].event;
	return counter->method == METHOD_SAMPLED && counter->interval <= 0 ? "sample"
	       : counter->unit == UNIT_BYTES                               ? "block"
									   : "event";
}

static void put_counters(const struct report *report, const struct screen *screen)
{
	const struct profile *profile = report->profile, *baseline = report->spec->baseline;

	for (uint32_t i = 0; i < profile->columns.count; i++) {
		const struct column *column = &profile->columns.items[i];
		const struct counter *counter = &column->counter;
		const struct column *old = baseline ? profile_find_column(baseline, counter->name) : NULL;
		struct amount total = program_total(report, profile, column);

		put_label(screen, style_name(report, counter->name, screen->width / 2));
		if (profile_is_ranged(profile) && time_counter_may_fall(counter->name))
			fputs("a change of ", screen->out);
		if (counter->unit != UNIT_COUNT || traffic_of_counter(counter->name) == TRAFFICS)
			fprintf(screen->out, "%s %s ", amount_text(counter->unit, (double)total.value).text,
				counter->combine == COMBINE_MAX ? "at most, of" : "in");
		fprintf(screen->out, "%s %s%s", text_thousands(total.count).text, event_noun(counter),
			total.count == 1 ? "" : "s");
		if (old)
			fprintf(screen->out, "; the baseline has %s",
				amount_text(old->counter.unit,
					    (double)program_total(report, baseline, old).value)
					.text);
		fputc('\n', screen->out);
	}
}

static void put_losses(const struct report *report, const struct graph *graph, const struct screen *screen)
{
	const struct profile *profile = report->profile;
	const struct view *view = report->view;
	const struct column *column = profile_find_column(profile, view->counter.name);
	double lost = 0, broken = notes_marked_percent(report->notes, profile, column, "[broken stack]");
	double truncated = notes_marked_percent(report->notes, profile, column, "[stack gap]");
	double guessed = notes_guessed_percent(report->notes, profile, column);

	for (uint32_t i = 0; i < profile->losses.count; i++)
		lost += fmax(0, (double)profile->losses.items[i].count);
	put_label(screen, "Losses");
	if (profile->has_imports && lost + broken + truncated + guessed <= 0)
		fputs("unknown; another tool's profile may not record them\n", screen->out);
	else
		fprintf(screen->out,
			"%s%.0f events lost%s; %.1f%% in broken stacks, %.1f%% in truncated ones%s\n",
			profile->has_imports ? "at least " : "", lost,
			profile_is_ranged(profile) ? " in the whole run" : "", broken, truncated,
			guessed > 0 ? strings_format(profile->strings, ", %.1f%% in guessed ones", guessed)
				    : "");
	for (enum side side = 0; side < (view->is_growth_alone ? 1 : SIDES); side++) {
		bool is_sampled = side == SIDE_RUN ? view->counter.method == METHOD_SAMPLED
						   : view->sample_weights[side] > 0;
		double samples = view->sample_weights[side] > 0 ? (double)graph->rows[0].total[side].value /
									  view->sample_weights[side]
								: 0;

		if (!is_sampled || round(samples) >= ENOUGH_SAMPLES)
			continue;
		screen_print(screen, COLOUR_RED,
			     "Warning: too few samples to trust: %.0f%s. Record a longer run, or sample more "
			     "often.",
			     samples, side == SIDE_RUN ? "" : " in the baseline");
		fputc('\n', screen->out);
	}
}

/* Returns the child with the largest cost or change, or 0 if the node's own is at least as large. */
static uint32_t heaviest_child(const struct view *view, const struct node_costs *costs, uint32_t node)
{
	const struct node *nodes = view->tree.nodes.items;
	int64_t most = llabs(view_self_value(view, node));
	uint32_t best = 0;

	for (uint32_t child = nodes[node].first_child; child; child = nodes[child].next_sibling) {
		int64_t size = llabs(cost_change(costs[child].sides).value);

		if (size > most ||
		    (size == most && best && view_compare_names(&child, &best, (void *)view) < 0)) {
			most = size;
			best = child;
		}
	}
	return best;
}

struct path_step {
	uint64_t depth;
	uint32_t node;
	int64_t leaving; /* how much of its cost does not go on along the path */
};

struct hot_path {
	struct node_costs *costs; /* cumulative, by node */
	ARRAY(struct path_step) steps;
};

static int compare_leaving(const void *left, const void *right, void *unused)
{
	const struct path_step *a = left, *b = right;

	(void)unused;
	return COMPARE(b->leaving, a->leaving) ?: COMPARE(b->depth, a->depth);
}

/* Keeps the PATH_ROWS steps at which most cost leaves the path. The others are only counted. */
static void shorten(struct hot_path *path)
{
	array_sort(&path->steps, compare_leaving, NULL);
	if (path->steps.count > PATH_ROWS)
		path->steps.count = PATH_ROWS;
	array_sort(&path->steps, compare_first_uint64, NULL);
}

static struct hot_path find_path(const struct view *view)
{
	struct node_costs *costs = view_cumulative_costs(view);
	struct hot_path path = { .costs = costs };

	for (uint32_t node = heaviest_child(view, costs, 0), next; node; node = next) {
		next = heaviest_child(view, costs, node);
		if (path.steps.count &&
		    cost_change_size(costs[next].sides) <
			    cost_change_size(costs[path.steps.items[0].node].sides) / PATH_END_RATIO)
			next = 0;
		const struct path_step step = { path.steps.count, node,
						next ? llabs(cost_change(costs[node].sides).value -
							     cost_change(costs[next].sides).value)
						     : INT64_MAX };

		*array_push(&path.steps) = step;
	}
	shorten(&path);
	return path;
}

static void put_path(const struct report *report, const struct hot_path *path, const struct screen *screen)
{
	const struct view *view = report->view;
	struct screen_names names = { 0 };

	for (uint32_t i = 0; i < path->steps.count; i++)
		screen_names_add(&names, view_node_function(view, path->steps.items[i].node));
	if (path->steps.count) {
		fputc('\n', screen->out);
		put_label(screen, view->has_baseline ? "Path of the largest change" : "Hottest path");
		fputs("(outermost first)\n", screen->out);
	}
	for (uint32_t i = 0; i < path->steps.count; i++) {
		uint32_t node = path->steps.items[i].node;
		const struct cost *sides = path->costs[node].sides;
		const uint64_t skipped =
			path->steps.items[i].depth - (i ? path->steps.items[i - 1].depth + 1 : 0);
		int used =
			fprintf(screen->out, "%9s%c %8s  ", style_change(view, cost_change(sides).value).text,
				style_is_noise(view, sides) ? '~' : ' ',
				style_percent(report, sides, path->costs[0].sides[SIDE_RUN].value).text);
		if (skipped)
			used += fprintf(screen->out, "(%" PRIu64 " more) > ", skipped);
		screen_end_function(screen, used, report, &names, view_node_function(view, node));
	}
	screen_names_free(&names);
}

static int summary_write(const struct report *report, struct output *out, struct error *err)
{
	struct screen screen = screen_of(out->stream);
	struct hot_path path = find_path(report->view);
	struct graph graph;

	graph_build(&graph, report->view, false);
	put_run(report, &screen);
	put_counters(report, &screen);
	put_losses(report, &graph, &screen);
	for (uint32_t i = 0; i < path.steps.count; i++)
		same_code_note(report, view_node_function(report->view, path.steps.items[i].node));
	int rc = flat_put_table(
		report, &graph, report->options->limit ?: TOP_ROWS,
		strings_format(report->view->strings, "\n%s\n", style_heading(report, graph.rows[0].total)),
		&screen, err);
	if (rc == 0)
		put_path(report, &path, &screen);
	array_free(&path.steps);
	free(path.costs);
	graph_free(&graph);
	return rc;
}

const struct format summary_format = {
	.option = { "--summary", .help = "one screen: the run, totals, top functions and hottest path" },
	.write = summary_write,
	.data = DATA_ALL_COUNTERS,
	.view = VIEW_ROWS,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
	.picks_rows = true,
	.tells_endings = true,
};
