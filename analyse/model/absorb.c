#include "analyse/model/absorb.h"

#include <string.h>

/* Each array gives, for an index in `from`, the one in `into`. */
struct absorption {
	struct profile *into, *from;
	uint32_t *objects, *frames, *nodes, *processes, *labels, *columns, *paths;
};

static void adopt_text(const struct absorption *a, const char **text)
{
	*text = strings_intern(a->into->strings, *text);
}

static void adopt_record(const struct absorption *a, void *record, const struct field *fields)
{
	for (const struct field *field = fields; field->name; field++)
		if (field->type == FIELD_TEXT)
			adopt_text(a, (const char **)((char *)record + field->offset));
}

/* Adopts a record whose first member is the index of a process, and translates that index too. */
static void adopt_process_record(const struct absorption *a, void *record, const struct field *fields)
{
	int64_t *process = record;

	adopt_record(a, record, fields);
	if (*process != ABSENT)
		*process = a->processes[*process];
}

static void absorb_frame(const struct absorption *a, uint32_t index, struct frame frame)
{
	const char **texts[] = { &frame.recorded_name, &frame.groups,  &frame.name,  &frame.jumper,
				 &frame.alias,         &frame.program, &frame.source };

	for (size_t i = 0; i < LENGTH(texts); i++)
		adopt_text(a, texts[i]);
	frame.origin = NULL;
	frame.object = a->objects[frame.object];
	frame.inline_parent = a->frames[frame.inline_parent];
	a->frames[index] = (frame.parent_mark ? profile_inline_parent : profile_frame)(a->into, &frame);
}

static void absorb_stacks(const struct absorption *a)
{
	struct profile *from = a->from;

	for (uint32_t i = 1; i < from->objects.count; i++) {
		adopt_record(a, &from->objects.items[i], object_fields);
		a->objects[i] = profile_object(a->into, &from->objects.items[i]);
	}
	/* A frame that comes before its inline parent cannot be translated yet. It is added bare, so that it
	 * keeps its place in the order, and the second loop fills it in. */
	for (uint32_t i = 1; i < from->frames.count; i++)
		absorb_frame(a, i,
			     from->frames.items[i].inline_parent > i ? frame_bare(&from->frames.items[i])
								     : from->frames.items[i]);
	for (uint32_t i = 1; i < from->frames.count; i++)
		if (from->frames.items[i].inline_parent > i)
			absorb_frame(a, i, from->frames.items[i]);
	for (uint32_t i = 1; i < from->tree.nodes.count; i++)
		a->nodes[i] = tree_child(&a->into->tree, a->nodes[from->tree.nodes.items[i].parent],
					 a->frames[from->tree.nodes.items[i].key]);
}

static void absorb_stored_functions(const struct absorption *a)
{
	for (uint32_t i = 0; i < a->from->stored_functions.count; i++) {
		struct stored_function function = a->from->stored_functions.items[i];

		adopt_record(a, &function, stored_function_fields);
		function.object = a->objects[function.object];
		table_intern(&a->into->stored_functions, &function, sizeof(function));
	}
	for (uint32_t i = 0; i < a->from->unread_names.count; i++) {
		struct unread_names names = a->from->unread_names.items[i];

		adopt_text(a, &names.cause);
		names.object = a->objects[names.object];
		table_intern(&a->into->unread_names, &names, sizeof(names));
	}
}

#define APPEND(a, list, fields)                                             \
	for (uint32_t i = 0; i < (a)->from->list.count; i++) {              \
		adopt_process_record(a, &(a)->from->list.items[i], fields); \
		*array_push(&(a)->into->list) = (a)->from->list.items[i];   \
	}

static int absorb_processes(const struct absorption *a, struct error *err)
{
	struct profile *from = a->from;

	for (uint32_t i = 0, next = 0; i < from->processes.count; i++) {
		bool has_first_dump =
			next < from->first_dumps.count && from->first_dumps.items[next].process == i;
		const char *input = has_first_dump ? from->first_dumps.items[next++].input : "";

		adopt_record(a, &from->processes.items[i], process_fields);
		if (profile_process(a->into, &from->processes.items[i], input, &a->processes[i], err) < 0)
			return error_set(err, "%s: %s", input, err->message);
		if (i < from->process_axes.count && a->processes[i] == a->into->process_axes.count)
			*array_push(&a->into->process_axes) = from->process_axes.items[i];
	}
	for (uint32_t i = 1; i < from->labels.count; i++) {
		adopt_process_record(a, &from->labels.items[i], labels_fields);
		a->labels[i] = profile_labels(a->into, &from->labels.items[i]);
	}
	APPEND(a, losses, loss_fields)
	APPEND(a, heap_points, heap_point_fields)
	APPEND(a, heap_peaks, heap_peak_fields)
	APPEND(a, heap_sizes, heap_sizes_fields)
	APPEND(a, resident_parts, resident_parts_fields)
	return 0;
}

static int absorb_amounts(const struct absorption *a, struct error *err)
{
	struct profile *into = a->into, *from = a->from;

	for (uint32_t c = 0; c < from->columns.count; c++) {
		struct column *column = &from->columns.items[c];

		adopt_record(a, &column->counter, counter_fields);
		if (profile_counter(into, &column->counter, &a->columns[c], err) < 0)
			return -1;
		struct column *sum = &into->columns.items[a->columns[c]];
		sum->dumps += column->dumps - 1;
		sum->timed_dumps += column->timed_dumps;
		sum->periods_differ |= column->periods_differ;
		column_add_time_error(sum, column->time_error);
	}
	for (uint32_t i = 0; i < from->places.count; i++) {
		struct place old = from->places.items[i];
		uint32_t place =
			profile_place(into, (struct place){ a->nodes[old.node], a->labels[old.labels] });

		for (uint32_t c = 0; c < from->columns.count; c++) {
			struct amount amount = column_amount(&from->columns.items[c], i);

			if (!amount_is_zero(amount) &&
			    profile_add(into, a->columns[c], place, amount, err) < 0)
				return -1;
		}
	}
	for (uint32_t i = 0; i < from->rank_blocks.count; i++) {
		struct rank_block block = rank_block_copy(&from->rank_blocks.items[i], a->frames);

		block.column = a->columns[block.column];
		*array_push(&into->rank_blocks) = block;
		array_free(&from->rank_blocks.items[i].bytes);
	}
	from->rank_blocks.count = 0;
	return 0;
}

static int absorb_traffic(const struct absorption *a, struct error *err)
{
	struct profile *into = a->into, *from = a->from;

	APPEND(a, size_bars, size_bar_fields)
	into->lacks_pairs |= from->lacks_pairs;
	path_groups_raise(&into->paths, from->paths.level, into->strings);
	for (uint32_t i = 1; i <= from->paths.names.count; i++)
		a->paths[i] = path_groups_add(&into->paths, path_groups_name(&from->paths, i), into->strings);
	for (uint32_t i = 0; i < from->rank_pairs.table.count; i++)
		if (!rank_pairs_add(&into->rank_pairs, from->rank_pairs.table.items[i],
				    from->rank_pairs.block))
			return error_set(err, "the total of what the ranks have sent is too large");
	return 0;
}

static void absorb_times(const struct absorption *a)
{
	struct profile *into = a->into, *from = a->from;
	struct packed_cursor cursor = packed_list_all(&from->resident_points);

	for (struct resident_point point; resident_points_next(&cursor, &point);) {
		adopt_process_record(a, &point, resident_point_fields);
		resident_points_add(&into->resident_points, point);
	}
	cursor = packed_list_all(&from->rank_stretches);
	for (struct rank_stretch stretch; packed_next(&cursor, &stretch, sizeof(stretch));) {
		adopt_text(a, &stretch.state);
		stretch.process = a->processes[stretch.process];
		stretch.column = a->columns[stretch.column];
		stretch.node = a->nodes[stretch.node];
		packed_list_add(&into->rank_stretches, &stretch, sizeof(stretch));
	}
	for (uint32_t i = 0; i < from->left_out.count; i++) {
		adopt_text(a, &from->left_out.items[i]);
		table_intern(&into->left_out, &from->left_out.items[i], sizeof(const char *));
	}
	adopt_text(a, &from->input_without_axis);
	into->input_without_axis = into->input_without_axis ?: from->input_without_axis;
	into->summed_width_ns = combined(COMBINE_MAX, into->summed_width_ns, from->summed_width_ns);
	profile_widen_range(into, from->range);
	profile_note_unread(into, from->unread_start_ns, from->unread_end_ns - from->unread_start_ns);
}

static uint32_t *copy_of(const uint32_t *numbers, uint32_t count)
{
	return memcpy(allocate(count, sizeof(*numbers)), numbers, count * sizeof(*numbers));
}

static void adopt_spill(const struct absorption *a, struct rank_spill *spill)
{
	if (!spill->segments.count)
		return;
	spill->nodes = copy_of(a->nodes, a->from->tree.nodes.count);
	spill->columns = copy_of(a->columns, a->from->columns.count);
	spill->paths = copy_of(a->paths, a->from->paths.names.count + 1);
	for (uint32_t i = 0; i < spill->segments.count; i++)
		adopt_process_record(a, &spill->segments.items[i].labels, labels_fields);
}

static void absorb_warnings_and_flags(struct profile *into, const struct profile *from)
{
	for (uint32_t i = 0; i < from->warnings.count; i++)
		profile_add_warning(into, strings_intern(into->strings, from->warnings.items[i].text),
				    from->warnings.items[i].is_local);
	rank_set_add_part(&into->summed_ranks, &from->summed_ranks, &(struct rank_set){ 0 }, false);
	into->dumps += from->dumps;
	into->ranged_dumps += from->ranged_dumps;
	into->joins_ranges |= from->joins_ranges;
	into->is_salvaged |= from->is_salvaged;
	into->imported_heaps += from->imported_heaps;
	into->has_imports |= from->has_imports;
	into->has_lineless_input |= from->has_lineless_input;
	into->has_bare_addresses |= from->has_bare_addresses;
	into->lacks_rank_costs |= from->lacks_rank_costs;
	into->lacks_stacks |= from->lacks_stacks;
	/* The casts make ABSENT the latest of all times. */
	if ((uint64_t)from->oldest_input_ns < (uint64_t)into->oldest_input_ns)
		into->oldest_input_ns = from->oldest_input_ns;
}

int profile_absorb(struct profile *into, struct profile *from, struct rank_spill *spill,
		   struct rank_spill *time_spill, struct error *err)
{
	struct absorption a = {
		.into = into,
		.from = from,
		.objects = allocate(from->objects.count, sizeof(uint32_t)),
		.frames = allocate(from->frames.count, sizeof(uint32_t)),
		.nodes = allocate(from->tree.nodes.count, sizeof(uint32_t)),
		.processes = allocate(from->processes.count, sizeof(uint32_t)),
		.labels = allocate(from->labels.count, sizeof(uint32_t)),
		.columns = allocate(from->columns.count, sizeof(uint32_t)),
		.paths = allocate(from->paths.names.count + 1, sizeof(uint32_t)),
	};

	absorb_stacks(&a);
	absorb_stored_functions(&a);
	absorb_warnings_and_flags(into, from);
	int rc = into->tree.nodes.count > PROFILE_MAX_NODES
			 ? error_set(err, "more than %d distinct stacks", PROFILE_MAX_NODES)
			 : absorb_processes(&a, err) ?: absorb_amounts(&a, err) ?: absorb_traffic(&a, err);
	if (rc == 0) {
		absorb_times(&a);
		adopt_spill(&a, spill);
		adopt_spill(&a, time_spill);
	}
	free(a.nodes);
	free(a.columns);
	free(a.paths);
	free(a.objects);
	free(a.frames);
	free(a.processes);
	free(a.labels);
	return rc;
}
