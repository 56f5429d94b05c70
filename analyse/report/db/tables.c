#include "analyse/report/db/tables.h"

#include "analyse/base/progress.h"
#include "analyse/model/graph.h"
#include "analyse/report/call_counts.h"
#include "analyse/report/db/rows.h"
#include "analyse/transform/split_functions.h"
#include "analyse/transform/spread.h"
#include "schema.h"

/* `children` has each row's callees, and `parents` its callers; the first column is the other function. */
static void fill_edges(struct table_writer *w, const struct graph *graph, enum direction direction)
{
	for (uint32_t i = 0; i < graph->shown.count; i++) {
		const struct graph_row *row = &graph->rows[graph->shown.items[i]];

		for (uint32_t k = 0; k < row->edge_counts[direction]; k++) {
			const struct graph_edge *edge = graph_edge_at(graph, row, direction, k);
			struct cost cost = cost_change(edge->sides);

			ROW(w, direction == TO_CALLEES ? "children" : "parents",
			    integer(graph_edge_end(graph, edge, direction)->rank), integer(row->rank),
			    integer(cost.value), integer(cost.calls), integer(edge->paths),
			    real(graph_table_percent(graph, edge->sides)));
		}
	}
}

static void fill_igprof_tables(struct table_writer *w, const struct graph *graph)
{
	const struct cost all = view_true_total(w->view, graph->total);
	TABLE(const char *) files = { 0 };

	ROW(w, "summary", text(w, w->view->counter.name), integer(all.value), integer(all.calls),
	    real(report_tick_period(&w->view->counter)));
	for (uint32_t i = 0; i < graph->shown.count; i++) {
		const char *file = graph->rows[graph->shown.items[i]].function->file;
		uint32_t known = files.count;

		if (table_intern(&files, &file, sizeof(file)) == known)
			ROW(w, "files", id(known), text(w, file));
	}
	for (uint32_t i = 0; i < graph->shown.count; i++) {
		const struct function *function = graph->rows[graph->shown.items[i]].function;
		uint32_t file = table_intern(&files, &function->file, sizeof(function->file));

		ROW(w, "symbols", id(graph->shown.items[i]), text(w, function->name), id(file));
	}
	for (uint32_t i = 0; i < graph->shown.count; i++) {
		const struct graph_row *row = &graph->rows[graph->shown.items[i]];
		struct cost self = cost_change(row->self), total = cost_change(row->total);

		ROW(w, "mainrows", integer(row->rank), id(graph->shown.items[i]), integer(self.value),
		    integer(total.value), integer(row->kids), integer(self.calls), integer(total.calls),
		    integer(row->paths), integer(row->paths), real(graph_table_percent(graph, row->total)));
	}
	fill_edges(w, graph, TO_CALLEES);
	fill_edges(w, graph, TO_CALLERS);
	table_free(&files);
}

static void fill_empty_paths(struct table_writer *w, const struct graph *graph)
{
	for (uint32_t i = 0; i < graph->shown.count; i++) {
		const struct graph_row *row = &graph->rows[graph->shown.items[i]];

		if (row->empty_paths)
			ROW(w, "ipp_empty_paths", integer(row->rank), integer(0), integer(row->empty_paths));
		for (uint32_t k = 0; k < row->edge_counts[TO_CALLERS]; k++) {
			const struct graph_edge *edge = graph_edge_at(graph, row, TO_CALLERS, k);

			if (edge->empty_paths)
				ROW(w, "ipp_empty_paths", integer(row->rank),
				    integer(graph_edge_end(graph, edge, TO_CALLERS)->rank),
				    integer(edge->empty_paths));
		}
	}
}

static void fill_records(struct table_writer *w, const struct notes *notes)
{
	const struct profile *p = w->profile;

	for (uint32_t i = 0; i < notes->sentences.count; i++)
		ROW(w, "ipp_notes", id(i), text(w, notes->sentences.items[i]));
	for (uint32_t i = 0; i < p->columns.count; i++)
		rows_add_record(w, "ipp_counters", (struct cell[]){ id(i) }, 1, &p->columns.items[i].counter,
				counter_fields);
	RECORDS(w, "ipp_processes", p->processes, 0, process_fields, id(i))
	RECORDS(w, "ipp_labels", p->labels, 0, labels_fields, id(i), id(record->process))
	RECORDS(w, "ipp_objects", p->objects, 1, object_fields, integer(i))
	RECORDS(w, "ipp_losses", p->losses, 0, loss_fields, id(record->process))
	RECORDS(w, "ipp_heap_points", p->heap_points, 0, heap_point_fields, id(record->process))
	RECORDS(w, "ipp_heap_peaks", p->heap_peaks, 0, heap_peak_fields, id(record->process))
	RECORDS(w, "ipp_heap_sizes", p->heap_sizes, 0, heap_sizes_fields, id(record->process))
	RECORDS(w, "ipp_sizes", p->size_bars, 0, size_bar_fields, id(record->process))
}

static void fill_rank_pairs(struct table_writer *w)
{
	const struct rank_pairs *pairs = &w->profile->rank_pairs;
	struct rank_pair *sorted = rank_pairs_by_rank(pairs);

	for (uint32_t i = 0; i < pairs->table.count; i++)
		ROW(w, "ipp_rank_pairs", integer(sorted[i].from), integer(sorted[i].to),
		    integer(pairs->block), integer(sorted[i].messages), integer(sorted[i].bytes));
	free(sorted);
}

static void fill_frames(struct table_writer *w)
{
	static const char *const roles[] = { [ROLE_ALLOCATOR] = "allocator", [ROLE_PROFILER] = "profiler" };
	TABLE(const char *) sources = { 0 };

	for (uint32_t i = 0; i < w->view->functions.count; i++) {
		const struct function *function = &w->view->functions.items[i];

		ROW(w, "ipp_functions", id(i), text(w, function->name), text(w, function->symbol),
		    text(w, function->file), text(w, roles[function->role]));
	}
	for (uint32_t i = 1; i < w->profile->frames.count; i++) {
		const struct frame *frame = &w->profile->frames.items[i];
		int64_t source = frame->source ? table_intern(&sources, &frame->source, sizeof(frame->source))
					       : ABSENT;

		ROW(w, "ipp_frames", integer(i), id(w->view->frame_functions[i]),
		    text(w, frame_kind_names[frame->kind]), integer_if(frame->object, frame->object),
		    integer((int64_t)(frame->offset - frame->is_return)), id(source),
		    integer_if(frame->line, frame->line),
		    integer_if(frame->inline_parent, frame->inline_parent), text(w, frame->groups),
		    integer(frame->is_guessed), integer((int64_t)frame->symoff));
	}
	for (uint32_t i = 0; i < sources.count; i++)
		ROW(w, "ipp_sources", id(i), text(w, sources.items[i]));
	for (uint32_t i = 0; i < w->profile->source_lines.count; i++) {
		const struct source_line *line = &w->profile->source_lines.items[i];
		uint32_t known = sources.count,
			 source = table_intern(&sources, &line->path, sizeof(line->path));

		if (source == known) /* --hide has taken its only frames */
			ROW(w, "ipp_sources", id(source), text(w, line->path));
		ROW(w, "ipp_source_lines", id(source), integer(line->number), text(w, line->text));
	}
	table_free(&sources);
}

/* Numbers the nodes in pre-order, and returns each one's number, for free(). */
static uint32_t *fill_nodes(struct table_writer *w)
{
	const struct tree *tree = &w->profile->tree;
	const struct node *nodes = tree->nodes.items;
	uint32_t *descendants = allocate(tree->nodes.count, sizeof(uint32_t));
	uint32_t *numbers = allocate(tree->nodes.count, sizeof(uint32_t)), number = 0;

	for (uint32_t node = tree->nodes.count; --node;)
		descendants[nodes[node].parent] += descendants[node] + 1;
	for (struct tree_walk walk = { 0 }; tree_step(tree, &walk);) {
		const struct node *node = &nodes[walk.node];

		if (walk.leaving)
			continue;
		numbers[walk.node] = ++number;
		progress_count(number, tree->nodes.count);
		ROW(w, "ipp_nodes", integer(number), integer_if(node->parent, numbers[node->parent]),
		    integer(node->key), integer(number + descendants[walk.node]),
		    integer(split_part_continues_caller(w->profile, w->view->frame_functions, walk.node)));
	}
	free(descendants);
	return numbers;
}

static int compare_labels(const void *left, const void *right, void *context)
{
	const struct place *places = context;

	return COMPARE(places[*(const uint32_t *)left].labels, places[*(const uint32_t *)right].labels);
}

/* Returns, for free(), the places in the order of their nodes' numbers, and then of their labels. */
static uint32_t *sort_places(const struct profile *profile, const uint32_t *numbers)
{
	const struct place *places = profile->places.items;
	uint32_t *groups = allocate(profile->places.count, sizeof(*groups));

	for (uint32_t i = 0; i < profile->places.count; i++)
		groups[i] = numbers[places[i].node];
	struct grouping by_node = grouping_make(groups, profile->places.count, profile->tree.nodes.count);
	for (const uint32_t *start = by_node.starts; start < by_node.starts + profile->tree.nodes.count;
	     start++)
		sort(by_node.order + start[0], start[1] - start[0], sizeof(*by_node.order), compare_labels,
		     places);
	free(by_node.starts);
	return by_node.order;
}

/* Writes the values in the order of the table's primary key, as db.c needs them. Returns, for
 * free(), the position of each place in that order. */
static uint32_t *fill_values(struct table_writer *w, const uint32_t *numbers)
{
	const struct profile *profile = w->profile;
	uint32_t count = profile->places.count, *sorted = sort_places(profile, numbers);

	for (uint32_t c = 0; c < profile->columns.count; c++) {
		const struct column *column = &profile->columns.items[c];
		bool *is_no_call =
			split_parts_mark_no_calls(profile, w->view->frame_functions, column->counter.name);

		progress_step("writing", column->counter.name);
		for (uint32_t i = 0; i < count; i++) {
			const struct place place = profile->places.items[sorted[i]];
			struct amount amount = column_amount(column, sorted[i]);

			progress_count(i, count);
			if (!amount_is_zero(amount) && !(is_no_call && is_no_call[place.node]))
				ROW(w, "ipp_values", id(c), integer(numbers[place.node]), id(place.labels),
				    integer(amount.count), integer(amount.value / column->counter.period),
				    integer(amount.peak / column->counter.period));
		}
		free(is_no_call);
	}
	uint32_t *order = allocate(count, sizeof(*order));
	for (uint32_t i = 0; i < count; i++)
		order[sorted[i]] = i;
	free(sorted);
	return order;
}

static void fill_rank_values(struct table_writer *w, struct member_costs *per_member)
{
	for (uint32_t member = 0; member < per_member->members.count; member++) {
		progress_update(member, per_member->members.count);
		member_costs_load(per_member, member);
		for (uint32_t i = 0; i < per_member->view.functions.count; i++) {
			const struct share *share = &per_member->shares[i];

			if (share->cumulative || share->self)
				ROW(w, "ipp_rank_values", id(per_member->column),
				    integer(per_member->members.items[member].mpi_rank), id(i),
				    integer(share->self), integer(share->cumulative),
				    integer(share->mpi_self), integer(share->mpi_cumulative),
				    integer(share->idle_self), integer(share->idle_cumulative));
		}
	}
}

static void fill_imbalance(struct table_writer *w, struct member_costs *per_member)
{
	const struct member *members = per_member->members.items;
	struct spreads *spreads = spreads_find(per_member);

	for (enum measure measure = 0; measure < LENGTH(measure_names); measure++)
		for (uint32_t i = 0; i < per_member->view.functions.count; i++) {
			const struct spread *spread = &spreads[i].of[measure];

			if (spread->max &&
			    (measure != MEASURE_MPI || !i || member_costs_is_mpi_call(per_member, i)))
				ROW(w, "ipp_imbalance", id(per_member->column),
				    text(w, measure_names[measure]), id(i), integer(spread->min),
				    integer(members[spread->min_member].mpi_rank), real(spread_mean(spread)),
				    integer(spread->max), integer(members[spread->max_member].mpi_rank));
		}
	free(spreads);
}

/* Fills the tables by rank. member_costs_open() is given the report's baseline so that it numbers the
 * functions as the report's view does. */
static int fill_ranks(struct table_writer *w, const struct profile *baseline, struct error *err)
{
	const struct profile *profile = w->profile;
	struct rank_set ranks = profile_ranks(profile);
	bool has_ranks = ranks.ranges.count && !profile->lacks_rank_costs;
	int rc = 0;

	rank_set_free(&ranks);
	for (uint32_t c = 0; has_ranks && rc == 0 && c < profile->columns.count; c++) {
		struct view_spec spec = { profile, baseline, profile->columns.items[c].counter.name,
					  .style = NAMES_MANGLED };
		struct member_costs per_member;

		rc = member_costs_open(&per_member, &spec, KEY_RANK, err);
		for (uint32_t i = 0; !c && i < per_member.members.count; i++)
			ROW(w, "ipp_ranks", integer(per_member.members.items[i].mpi_rank),
			    integer(!rank_set_has(&profile->summed_ranks,
						  per_member.members.items[i].mpi_rank)));
		fill_rank_values(w, &per_member);
		if (per_member.members.count > 1)
			fill_imbalance(w, &per_member);
		member_costs_close(&per_member);
	}
	return rc;
}

int tables_write(const struct report *report, struct sink *sink, struct error *err)
{
	struct table_writer w = { .sink = sink,
				  .strings = report->profile->strings,
				  .profile = report->profile,
				  .view = report->view };
	struct graph graph;

	if (call_counts_build_graph(&graph, report, err) < 0) {
		graph_free(&graph);
		return -1;
	}
	sink->execute(sink, "BEGIN TRANSACTION;\n");
	sink->execute(sink, schema_drop);
	sink->execute(sink, schema_igprof);
	fill_igprof_tables(&w, &graph);
	rows_flush(&w);
	sink->execute(sink, schema_indexes);
	if (!report->options->igprof) {
		sink->execute(sink, schema_ipp);
		fill_empty_paths(&w, &graph);
	}
	graph_free(&graph);
	if (!report->options->igprof) {
		notes_on_paths(report->notes, report->profile, "");
		notes_on_traffic(report->notes, report->profile);
		fill_records(&w, report->notes);
		fill_rank_pairs(&w);
		fill_frames(&w);
		uint32_t *numbers = fill_nodes(&w);
		uint32_t *place_order = fill_values(&w, numbers);
		time_tables_fill(&w, numbers, place_order);
		free(place_order);
		free(numbers);
		if (fill_ranks(&w, report->spec->baseline, err) < 0)
			return -1;
		rows_flush(&w);
	}
	sink->execute(sink, "END TRANSACTION;\n");
	return 0;
}
