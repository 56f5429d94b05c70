/* sampled.c - gives each thread, or each summed rank, a track whose nested slices are the dominant stack of
 * each bin, and each process counters for its heap and its resident size. */
#include "analyse/trace/sampled.h"

#include <inttypes.h>

#include "analyse/model/amount_text.h"
#include "analyse/model/dominant.h"
#include "analyse/model/times.h"
#include "analyse/trace/chrome_events.h"
#include "analyse/transform/rank_rows.h"
#include "analyse/transform/timed_view.h"

/* A cost on a track. The labels are the track's, and so have no region or state. */
struct track_cost {
	struct labels labels;
	uint32_t bin, node;
	int64_t value;
};

struct sampled_trace {
	const struct profile *profile;
	const struct view *view;
	struct chrome_events events;
	struct dominant dominant;
	ARRAY(struct track_cost) costs;
	uint64_t *pids;          /* by process: its number in the events, or 0 */
	uint32_t open;           /* the innermost node whose slice is open */
	ARRAY(uint32_t) opening; /* innermost first */
};

static int compare_processes(const struct profile *profile, int64_t a, int64_t b)
{
	if (a == b || a == ABSENT || b == ABSENT)
		return COMPARE(a, b);
	const struct process *first = &profile->processes.items[a], *second = &profile->processes.items[b];
	return COMPARE(first->mpi_rank, second->mpi_rank) ?: COMPARE(first->start_ns, second->start_ns) ?: COMPARE(a, b);
}

static int compare_tracks(const struct profile *profile, const struct labels *a, const struct labels *b)
{
	return compare_processes(profile, a->process, b->process)
		       ?: COMPARE(a->thread, b->thread)
		       ?: a->thread == ABSENT ? string_compare(a->thread_name, b->thread_name) : 0;
}

static int compare_costs(const void *left, const void *right, void *profile)
{
	const struct track_cost *a = left, *b = right;

	return compare_tracks(profile, &a->labels, &b->labels) ?: COMPARE(a->bin, b->bin);
}

/* A summed rank is shown in its process that has run longest. Returns whether there are any. */
static bool add_summed_ranks(struct sampled_trace *trace, uint32_t column)
{
	struct main_process {
		int64_t rank, process;
	};
	const struct profile *profile = trace->profile;
	TABLE(struct main_process) mains = { 0 };
	struct rank_rows rows = rank_rows_find(profile);
	struct labels labels = profile->labels.items[0];

	for (uint32_t i = 0; rows.count && i < profile->processes.count; i++) {
		struct main_process own = { profile->processes.items[i].mpi_rank, i };
		struct main_process *known = table_entry(&mains, &own, sizeof(own.rank));

		if (profile->processes.items[i].duration_ns >
		    profile->processes.items[known->process].duration_ns)
			*known = own;
	}
	for (uint32_t i = 0; i < rows.count; i++) {
		const struct rank_row *row = &rows.items[i];

		uint32_t node = trace->view->mapped_nodes.items[row->node];
		int64_t value = row->value / (row->bins.end - row->bins.first);

		if (row->column != column || node == NO_INDEX)
			continue;
		labels.process =
			table_entry(&mains, &((struct main_process){ row->rank, 0 }), sizeof(row->rank))
				->process;
		for (uint32_t bin = row->bins.first; value && bin < row->bins.end; bin++)
			*array_push(&trace->costs) =
				(struct track_cost){ labels, bin, node,
						     value / trace->view->counter.period ?: 1 };
	}
	table_free(&mains);
	array_free(&rows);
	return trace->costs.count > 0;
}

static const char *process_title(const struct profile *profile, int64_t index)
{
	if (index == ABSENT)
		return strings_format(profile->strings, "the sum of %s (sampled)",
				      rank_set_phrase(&profile->summed_ranks, profile->strings));
	const struct process *process = &profile->processes.items[index];
	return strings_format(
		profile->strings, "%s%s (pid %" PRId64 " on %s, sampled)",
		process->mpi_rank == ABSENT
			? ""
			: strings_format(profile->strings, "rank %" PRId64 ": ", process->mpi_rank),
		process->program ?: "?", process->pid, process->host ?: "?");
}

static void start_track(struct sampled_trace *trace, const struct labels *labels, bool starts_process)
{
	struct strings *strings = trace->profile->strings;
	const char *title = labels->thread_name ?: "all threads";

	if (labels->thread != ABSENT)
		title = strings_format(strings, "thread %" PRId64 ": %s", labels->thread,
				       labels->thread_name ?: "?");
	chrome_events_track(&trace->events,
			    starts_process ? process_title(trace->profile, labels->process) : NULL, title);
	if (labels->process != ABSENT)
		trace->pids[labels->process] = trace->events.pid;
}

static void put_step(struct sampled_trace *trace, char phase, uint32_t node, uint32_t edge)
{
	chrome_events_begin(&trace->events, phase, (uint64_t)time_axis_edge_ns(&trace->profile->axis, edge));
	fputs(",\"cat\":\"sampled\",\"name\":", trace->events.out);
	text_put_json(view_node_function(trace->view, node)->name, trace->events.out);
	fputc('}', trace->events.out);
}

/* Ends and begins slices until the node's stack is open. A parent has a lower number than its children. */
static void move_to(struct sampled_trace *trace, uint32_t node, uint32_t edge)
{
	const struct node *nodes = trace->view->tree.nodes.items;

	while (node != trace->open)
		if (node > trace->open) {
			*array_push(&trace->opening) = node;
			node = nodes[node].parent;
		} else {
			put_step(trace, 'E', trace->open, edge);
			trace->open = nodes[trace->open].parent;
		}
	while (trace->opening.count) {
		trace->open = trace->opening.items[--trace->opening.count];
		put_step(trace, 'B', trace->open, edge);
	}
}

static void put_tracks(struct sampled_trace *trace)
{
	const struct track_cost *costs = trace->costs.items;

	for (uint32_t i = 0; i < trace->costs.count && !ferror(trace->events.out); i++) {
		const struct track_cost *at = &costs[i];
		const bool has_more = i + 1 < trace->costs.count &&
				      !compare_tracks(trace->profile, &at->labels, &at[1].labels);

		if (!i || compare_tracks(trace->profile, &at[-1].labels, &at->labels))
			start_track(trace, &at->labels, !i || at[-1].labels.process != at->labels.process);
		dominant_add(&trace->dominant, at->node, llabs(at->value));
		if (has_more && at[1].bin == at->bin)
			continue;
		move_to(trace, dominant_take(&trace->dominant), at->bin);
		if (!has_more || at[1].bin != at->bin + 1)
			move_to(trace, 0, at->bin + 1);
	}
}

static void put_level(struct sampled_trace *trace, int64_t process, const char *name, int64_t time_ns,
		      int64_t bytes)
{
	if (process == ABSENT || time_ns < 0 || bytes < 0)
		return;
	if (!trace->pids[process]) {
		struct labels labels = trace->profile->labels.items[0];

		labels.process = process;
		start_track(trace, &labels, true);
	}
	struct chrome_events events = { trace->events.out, trace->pids[process], trace->pids[process], true };
	chrome_events_begin(&events, 'C',
			    (uint64_t)combined(COMBINE_MAX, trace->profile->range.from_ns,
					       times_since_origin(trace->profile, process, time_ns)));
	fprintf(events.out, ",\"name\":\"%s\",\"args\":{\"bytes\":%" PRId64 "}}", name, bytes);
}

/* A viewer holds a level until the next, and a point of the heap stands for the time before it. */
static void put_levels(struct sampled_trace *trace)
{
	const struct profile *profile = trace->profile;
	const struct heap_point *heap = profile->heap_points.items;

	for (uint32_t i = 0; i < profile->heap_points.count; i++)
		put_level(trace, heap[i].process, "heap",
			  i && heap[i - 1].process == heap[i].process ? heap[i - 1].time_ns : 0,
			  heap[i].heap);
	struct packed_cursor cursor = packed_list_all(&profile->resident_points);
	for (struct resident_point point; resident_points_next(&cursor, &point);)
		put_level(trace, point.process, "resident", point.time_ns, point.size);
}

static void put_trace(const struct report *report, const struct timed_view *timed, FILE *out)
{
	const struct profile *profile = report->profile;
	struct sampled_trace trace = { profile, &timed->view,
				       .pids = allocate(profile->processes.count, sizeof(uint64_t)) };
	const bool has_ranks = add_summed_ranks(&trace, timed->column);

	notes_add(report->notes,
		  "There is no trace of ipp --trace, so this one is sampled: a slice is the stack with the "
		  "most %s in each "
		  "%s, and not a call.",
		  timed->view.counter.name,
		  amount_text(UNIT_NANOSECONDS, (double)profile->axis.width_ns).text);
	for (uint32_t i = 0; i < timed->costs.count; i++) {
		const struct timed_cost *cost = &timed->costs.items[i];

		if (!has_ranks || profile->labels.items[cost->labels].process != ABSENT)
			*array_push(&trace.costs) = (struct track_cost){ profile->labels.items[cost->labels],
									 cost->bin, cost->node, cost->value };
	}
	array_sort(&trace.costs, compare_costs, profile);
	dominant_init(&trace.dominant, trace.view);
	chrome_events_open(&trace.events, out);
	put_tracks(&trace);
	put_levels(&trace);
	chrome_events_close(&trace.events, (uint64_t)profile->axis.origin_ns, report->notes);
	dominant_free(&trace.dominant);
	array_free(&trace.costs);
	array_free(&trace.opening);
	free(trace.pids);
}

static int sampled_write(const struct report *report, struct output *out, struct error *err)
{
	struct timed_view timed;
	int rc = timed_view_init(&timed, report->spec, err);

	if (rc == 0)
		put_trace(report, &timed, out->stream);
	timed_view_free(&timed);
	return rc;
}

const struct format sampled_trace_format = {
	.option = { .name = "--trace" },
	.write = sampled_write,
	.data = DATA_TIMED_COUNTER,
	.view = VIEW_NONE,
	.times = TIMES_ON_AXIS,
};
