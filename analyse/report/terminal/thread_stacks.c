/* thread_stacks.c - --stacks: where each thread stood, with the threads that stood at one place together. */
#include <inttypes.h>

#include "analyse/driver/format.h"
#include "analyse/model/endings.h"
#include "analyse/report/terminal/screen.h"
#include "analyse/report/terminal/stack_text.h"
#include "analyse/transform/thread_groups.h"

static struct thread_groups find_groups(const struct profile *profile, const struct view *view)
{
	const struct column *column = profile_find_column(profile, COUNTER_THREAD_STACKS);
	ARRAY(struct standing_thread) threads = { 0 };

	for (uint32_t i = 0; i < column->amounts.count; i++) {
		const struct place place = profile->places.items[i];
		const struct labels *labels = &profile->labels.items[place.labels];
		struct standing_thread thread = { view->mapped_nodes.items[place.node],
						  column->amounts.items[i].count,
						  ABSENT,
						  labels->thread,
						  labels->thread_name,
						  NULL };

		if (labels->process != ABSENT) {
			const struct process *process = &profile->processes.items[labels->process];

			thread.rank = process->mpi_rank;
			if (profile->processes.count > 1)
				thread.process =
					strings_format(view->strings, "%s[%" PRId64 "]",
						       process->program ?: "a process", process->pid);
		}
		if (thread.count > 0 && thread.node != NO_INDEX)
			*array_push(&threads) = thread;
	}
	struct thread_groups groups = thread_groups_find(view, threads.items, threads.count);
	array_free(&threads);
	return groups;
}

static void put_endings(const struct report *report, FILE *out)
{
	const struct profile *profile = report->profile;
	struct endings endings =
		endings_find(profile->processes.items, profile->processes.count, profile->strings);

	for (uint32_t i = 0; i < endings.count; i++)
		report_remark(report, out, "Ending: %s", endings.items[i].clause);
	free(endings.items);
}

static void put_heading(const struct report *report, const struct thread_groups *groups, FILE *out)
{
	int64_t threads = 0;

	for (uint32_t i = 0; i < groups->count; i++)
		threads += groups->items[i].threads;
	fprintf(out, "%s %s at %u %s%s\n", text_thousands(threads).text, threads == 1 ? "thread" : "threads",
		groups->count, groups->count == 1 ? "place" : "places",
		groups->count > 1 ? ", the rarest first" : "");
	put_endings(report, out);
	report_notes(report, "", out);
}

static void put_csv_row(struct csv *csv, const struct view *view, const struct thread_group *group)
{
	csv_text(csv, "function", view_node_function(view, group->node)->name);
	csv_number(csv, "threads", group->threads, 0);
	csv_text(csv, "who", group->who);
	csv_flag(csv, "is_spread", group->is_spread);
	stack_text_put_csv(csv, view, group->node, NULL, true);
	csv_end_row(csv);
}

static void put_csv(const struct report *report, const struct view *view, FILE *out)
{
	struct thread_groups groups = find_groups(report->profile, view);
	struct csv csv = { .out = out };

	put_endings(report, out);
	put_csv_row(&csv, view, &(struct thread_group){ 0 });
	for (uint32_t i = 0; i < groups.count && i < (report->options->limit ?: INT64_MAX); i++)
		put_csv_row(&csv, view, &groups.items[i]);
	array_free(&groups);
}

static void put_groups(const struct report *report, const struct view *view, FILE *out)
{
	struct thread_groups groups = find_groups(report->profile, view);
	const struct screen screen = screen_of(out);
	const int64_t limit = report->options->limit ?: INT64_MAX;

	put_heading(report, &groups, out);
	for (uint32_t i = 0; i < groups.count && i < limit; i++) {
		const struct thread_group *group = &groups.items[i];

		fputc('\n', out);
		screen_colour(&screen, COLOUR_BOLD);
		fprintf(out, "## %s %s: ", text_thousands(group->threads).text,
			group->threads == 1 ? "thread" : "threads");
		text_put(group->who, out);
		screen_colour(&screen, COLOUR_PLAIN);
		fputs(group->is_spread ? "\n   (at different places in or below the next function)\n" : "\n",
		      out);
		stack_text_put(view, group->node, NULL, false, true, out);
	}
	if (groups.count > limit)
		fprintf(out, "\nand %" PRId64 " more; --limit shows them\n", groups.count - limit);
	array_free(&groups);
}

static int thread_stacks_write(const struct report *report, struct output *out, struct error *err)
{
	struct view_spec spec = *report->spec;
	struct view view;

	/* A thread that stands in one of ipp's hooks is still a thread. */
	spec.options.by_line = spec.options.maps_nodes = spec.options.no_filter = true;
	int rc = view_from_spec(&spec, &view, err);
	if (rc == 0)
		(report->options->csv ? put_csv : put_groups)(report, &view, out->stream);
	view_free(&view);
	return rc;
}

const struct format thread_stacks_format = {
	.option = { "--stacks", .help = "where each thread stood at a snapshot or a signal" },
	.write = thread_stacks_write,
	.data = DATA_THREAD_STACKS,
	.view = VIEW_NONE,
	.ranks = RANKS_SEPARATE,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.keeps_threads = true,
	.takes_limit = true,
	.takes_csv = true,
	.tells_endings = true,
	.keeps_overhead = true,
};
