/* merged.c - --merge: the profile as one dump. Everything is sorted before it is written, so the result does
 * not depend on the order of the inputs or on how they were grouped. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/gzip_output.h"
#include "analyse/base/progress.h"
#include "analyse/driver/format.h"
#include "analyse/report/export/merged_times.h"

/* A stack to write. It has a place in the profile, or NO_INDEX if it is a leaf without a value. */
struct stack_entry {
	uint32_t labels_position, position; /* the sort key */
	uint32_t node, place;
};

struct merged_writer {
	const struct profile *profile;
	struct dump_text text;
	struct merged_times times;
	uint32_t *file_ids;           /* by object */
	uint32_t *ids;                /* by frame: its FN id, or 0 while undefined */
	ARRAY(uint32_t) described;    /* the frames in order of their index */
	uint32_t *depths;             /* by node */
	uint32_t *processes, *labels; /* indices, in the order of writing */
	ARRAY(struct stack_entry) entries;
	ARRAY(uint32_t) pending;
};

/* A list of records, to be sorted by the position of their process, if they have one, and then by their
 * fields. */
struct record_list {
	const void *items;
	size_t item_size;
	uint32_t count;
	const struct field *fields;
	const uint32_t *process_positions;
};

#define RECORD_LIST(list, fields, process_positions) \
	((struct record_list){ (list).items, sizeof(*(list).items), (list).count, fields, process_positions })

static const void *item_of(const struct record_list *list, uint32_t index)
{
	return (const char *)list->items + index * list->item_size;
}

/* Returns the position, from 1, at which the record's process is written, or 0 if it has no process. */
static uint32_t process_position(const struct record_list *list, uint32_t index)
{
	int64_t process = list->process_positions ? *(const int64_t *)item_of(list, index) : ABSENT;

	return process == ABSENT ? 0 : list->process_positions[process] + 1;
}

static int compare_items(const void *left, const void *right, void *context)
{
	const struct record_list *list = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(process_position(list, a), process_position(list, b))
		       ?: record_compare(item_of(list, a), item_of(list, b), list->fields);
}

/* Returns, for free(), the indices of the records in sorted order. */
static uint32_t *sorted_indices(struct record_list list)
{
	uint32_t *order = allocate(list.count, sizeof(*order));

	for (uint32_t i = 0; i < list.count; i++)
		order[i] = i;
	sort(order, list.count, sizeof(*order), compare_items, &list);
	return order;
}

/* Returns, for free(), the position of each index in `order`. */
static uint32_t *positions_of(const uint32_t *order, uint32_t count)
{
	uint32_t *sort_positions = allocate(count, sizeof(*sort_positions));

	for (uint32_t i = 0; i < count; i++)
		sort_positions[order[i]] = i;
	return sort_positions;
}

/* An import's period divides its values, and so may be too long for the header. The counter's fact has it. */
static void put_header(const struct profile *profile, FILE *out)
{
	const uint32_t ticks = profile_find_counter(profile, "PERF_TICKS");
	const struct counter *counter = &profile->columns.items[ticks == NO_INDEX ? 0 : ticks].counter;

	fprintf(out, "P=(HEX ID=0 N=(merged) T=%s)\n",
		report_tick_period(counter) > DUMP_MAX_TICK_SECONDS ? "0" : report_tick_text(counter).text);
}

static void put_counters(struct merged_writer *w)
{
	for (uint32_t i = 0; i < w->profile->columns.count; i++) {
		const struct column *column = &w->profile->columns.items[i];

		dump_begin_fact(&w->text, "counter");
		dump_put_fields(&w->text, &column->counter, counter_fields);
		if (column->dumps < w->profile->dumps)
			fprintf(w->text.out, ",dumps=%u", column->dumps);
		fprintf(w->text.out, "%s))+0 V%x=(", times_cover(w->profile, column) ? ",timed=1" : "", i);
		dump_put_escaped(column->counter.name, w->text.out);
		fputs("):(0,0,0)\n", w->text.out);
	}
}

static void put_objects(struct merged_writer *w)
{
	const struct profile *profile = w->profile;
	uint32_t *order = sorted_indices(RECORD_LIST(profile->objects, object_fields, NULL));

	w->file_ids = positions_of(order, profile->objects.count); /* the empty path sorts first */
	for (uint32_t i = 1; i < profile->objects.count; i++) {
		struct object object = profile->objects.items[order[i]];

		fprintf(w->text.out, "C1 FN%x=(F%x=(", w->text.next_id++, i);
		dump_put_escaped(object.path, w->text.out);
		if (object.path == profile->objects.items[order[i - 1]].path)
			fprintf(w->text.out, "#%u", i);
		else
			object.path = NULL;
		fputs(")+0 N=(ipp:object=", w->text.out);
		dump_put_fields(&w->text, &object, object_fields);
		dump_end_fact(&w->text);
	}
	free(order);
}

static int compare_texts(const void *left, const void *right, void *unused)
{
	(void)unused;
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void put_warnings(struct merged_writer *w)
{
	ARRAY(const char *) texts = { 0 };

	for (uint32_t i = 0; i < w->profile->warnings.count; i++)
		if (!w->profile->warnings.items[i].is_local)
			*array_push(&texts) = w->profile->warnings.items[i].text;
	array_sort(&texts, compare_texts, NULL);
	for (uint32_t i = 0; i < texts.count; i++)
		dump_put_plain_fact(&w->text, "warning", texts.items[i]);
	array_free(&texts);
}

static int compare_siblings(const void *left, const void *right, void *context)
{
	const struct merged_writer *w = context;
	const struct node *nodes = w->profile->tree.nodes.items;
	const struct frame *a = &w->profile->frames.items[nodes[*(const uint32_t *)left].key];
	const struct frame *b = &w->profile->frames.items[nodes[*(const uint32_t *)right].key];

	return COMPARE(w->file_ids[a->object], w->file_ids[b->object]) ?: COMPARE(a->offset, b->offset)
		?: string_compare(a->recorded_name, b->recorded_name) ?: COMPARE(a->is_return, b->is_return)
		?: COMPARE(a->is_guessed, b->is_guessed)
		?: string_compare(a->origin, b->origin) ?: string_compare(a->groups, b->groups);
}

static int compare_entries(const void *left, const void *right, void *unused)
{
	const struct stack_entry *a = left, *b = right;

	(void)unused;
	return COMPARE(a->labels_position, b->labels_position) ?: COMPARE(a->position, b->position);
}

static bool has_amount(const struct merged_writer *w, uint32_t column, uint32_t place)
{
	return !amount_is_zero(column_amount(&w->profile->columns.items[column], place)) ||
	       merged_times_has_parts(&w->times, column, place);
}

/* A place can be empty under --salvage, if the amount for which it was made was then refused. */
static bool is_empty(const struct merged_writer *w, uint32_t place)
{
	for (uint32_t i = 0; i < w->profile->columns.count; i++)
		if (has_amount(w, i, place))
			return false;
	return true;
}

static void list_entries(struct merged_writer *w)
{
	const struct profile *profile = w->profile;
	uint32_t *order = tree_preorder(&profile->tree, compare_siblings, w);
	uint32_t *positions = positions_of(order, profile->tree.nodes.count),
		 *sort_positions = positions_of(w->labels, profile->labels.count);
	bool *has_value = allocate(profile->tree.nodes.count, sizeof(*has_value));

	for (uint32_t i = 0; i < profile->places.count; i++) {
		struct place place = profile->places.items[i];

		if (is_empty(w, i))
			continue;
		has_value[place.node] = true;
		*array_push(&w->entries) = (struct stack_entry){ sort_positions[place.labels],
								 positions[place.node], place.node, i };
	}
	/* Leaves without a value are written too, since --paths counts them. */
	for (uint32_t node = 1; node < profile->tree.nodes.count; node++)
		if (!profile->tree.nodes.items[node].first_child && !has_value[node])
			*array_push(&w->entries) =
				(struct stack_entry){ sort_positions[0], positions[node], node, NO_INDEX };
	array_sort(&w->entries, compare_entries, NULL);
	free(order);
	free(positions);
	free(has_value);
	free(sort_positions);
}

static void put_source(struct merged_writer *w, const struct frame *frame)
{
	if (frame->source)
		dump_put_text_field(&w->text, "file", frame->source);
	if (frame->line)
		fprintf(w->text.out, ",line=%u", frame->line);
	dump_end_fact(&w->text);
}

static void put_frame_facts(struct merged_writer *w, uint32_t index, uint32_t frame)
{
	const struct frame *frames = w->profile->frames.items, *inner = &frames[frame];
	const struct frame *outer = profile_outer_frame(w->profile, frame);
	ARRAY(uint32_t) inlined = { 0 };

	dump_begin_fact(&w->text, "frame");
	fprintf(w->text.out, "index=%u,kind=%s%s%s", index, frame_kind_names[inner->kind],
		inner->resolved ? ",resolved=1" : "", inner->is_return ? ",return=1" : "");
	if (inner->is_guessed)
		fputs(",guessed=1", w->text.out);
	if (inner->recorded_name != outer->name)
		dump_put_text_field(&w->text, "recorded", inner->recorded_name ?: "");
	if (inner->jumper)
		dump_put_text_field(&w->text, "jumper", inner->jumper);
	if (inner->alias)
		dump_put_text_field(&w->text, "alias", inner->alias);
	if (inner->program)
		dump_put_text_field(&w->text, "program", inner->program);
	if (inner->groups)
		dump_put_text_field(&w->text, "groups", inner->groups);
	put_source(w, outer);
	for (; frames[frame].inline_parent; frame = frames[frame].inline_parent)
		*array_push(&inlined) = frame;
	while (inlined.count) {
		inner = &frames[inlined.items[--inlined.count]];
		dump_begin_fact(&w->text, "inline");
		fputs("name=", w->text.out);
		dump_put_escaped(inner->name, w->text.out);
		put_source(w, inner);
	}
	array_free(&inlined);
}

/* Lists in `pending`, innermost first, the nodes to write for this node's stack. A dump repeats only the
 * frames below the part that a stack shares with the one before it. */
static void find_pending(struct merged_writer *w, uint32_t node)
{
	uint32_t depth = w->depths[node];

	w->pending.count = 0;
	do {
		*array_push(&w->pending) = node;
		node = w->profile->tree.nodes.items[node].parent;
	} while (--depth >= w->text.written.count || w->text.written.items[depth] != node);
	w->text.written.count = depth + 1;
	for (uint32_t i = w->pending.count; i--;)
		*array_push(&w->text.written) = w->pending.items[i];
}

/* Frames are described before any tree, in the order in which the trees will define them. */
static void put_frames(struct merged_writer *w)
{
	const struct node *nodes = w->profile->tree.nodes.items;
	bool *met = allocate(w->profile->tree.nodes.count, sizeof(*met));
	bool *described = allocate(w->profile->frames.count, sizeof(*described));

	for (uint32_t i = 0; i < w->entries.count; i++) {
		for (uint32_t node = w->entries.items[i].node; node && !met[node];
		     node = nodes[node].parent) {
			met[node] = true;
			*array_push(&w->pending) = nodes[node].key;
		}
		while (w->pending.count) {
			uint32_t frame = w->pending.items[--w->pending.count];

			if (described[frame])
				continue;
			put_frame_facts(w, w->described.count, frame);
			*array_push(&w->described) = frame;
			described[frame] = true;
		}
	}
	free(met);
	free(described);
}

static void put_node(struct merged_writer *w, uint32_t node)
{
	uint32_t key = w->profile->tree.nodes.items[node].key;
	const struct frame *frame = profile_outer_frame(w->profile, key);
	bool is_new = !w->ids[key];

	if (is_new)
		w->ids[key] = w->text.next_id++;
	dump_put_number("C", w->depths[node], 16, w->text.out);
	dump_put_number(" FN", w->ids[key], 16, w->text.out);
	if (is_new) {
		const char *name = frame->name;

		fprintf(w->text.out, "=(F%x+%" PRIx64 " N=(", w->file_ids[frame->object], frame->offset);
		if (!name && frame->offset)
			fprintf(w->text.out, "@?0x%" PRIx64, frame->offset);
		/* The first character is escaped, so that a reader does not take the name for a fact, or for
		 * igprof's mark of an unnamed frame. */
		if (name && (string_starts(name, "ipp:") || (string_starts(name, "@?") && frame->offset)))
			fprintf(w->text.out, "%%%02x", (unsigned)*name++);
		dump_put_escaped(name ?: "", w->text.out);
		fputs("))", w->text.out);
	}
	dump_put_number("+", (int64_t)frame->symoff, 16, w->text.out);
}

static void put_entry(struct merged_writer *w, const struct stack_entry *entry)
{
	find_pending(w, entry->node);
	while (w->pending.count) {
		put_node(w, w->pending.items[--w->pending.count]);
		if (w->pending.count)
			putc_unlocked('\n', w->text.out);
	}
	for (uint32_t i = 0; i < w->profile->columns.count; i++) {
		const struct column *column = &w->profile->columns.items[i];
		struct amount amount = column_amount(column, entry->place);

		if (!has_amount(w, i, entry->place))
			continue;
		merged_times_after_amount(&w->times, i, entry->place);
		dump_put_number(" V", i, 16, w->text.out);
		dump_put_number(":(", amount.count, 16, w->text.out);
		dump_put_number(",", amount.value / column->counter.period, 16, w->text.out);
		dump_put_number(",", amount.peak / column->counter.period, 16, w->text.out);
		putc_unlocked(')', w->text.out);
	}
	putc_unlocked('\n', w->text.out);
}

static void put_processes(struct merged_writer *w, const uint32_t *process_positions)
{
	const struct profile *p = w->profile;
	struct record_list labels = RECORD_LIST(p->labels, labels_fields, process_positions);
	struct {
		const char *key;
		struct record_list list;
		uint32_t *order, next;
	} lists[] = {
		{ .key = "loss", RECORD_LIST(p->losses, loss_fields, process_positions) },
		{ .key = "heap-point", RECORD_LIST(p->heap_points, heap_point_fields, process_positions) },
		{ .key = "heap-peak", RECORD_LIST(p->heap_peaks, heap_peak_fields, process_positions) },
		{ .key = "heap-sizes", RECORD_LIST(p->heap_sizes, heap_sizes_fields, process_positions) },
		{ .key = "sizes", RECORD_LIST(p->size_bars, size_bar_fields, process_positions) },
		{ .key = "resident", RECORD_LIST(p->resident_parts, resident_parts_fields, process_positions) },
	}, *end = lists + LENGTH(lists);
	uint32_t next = 0;

	for (typeof(end) l = lists; l < end; l++)
		l->order = sorted_indices(l->list);
	for (uint32_t position = 0; position <= p->processes.count; position++) {
		const int64_t process = position ? w->processes[position - 1] : ABSENT;

		if (position)
			dump_put_fact(&w->text, "process", &p->processes.items[process], process_fields);
		merged_times_begin_process(&w->times, process);
		for (typeof(end) l = lists; l < end; l++)
			while (l->next < l->list.count &&
			       process_position(&l->list, l->order[l->next]) == position)
				dump_put_fact(&w->text, l->key, item_of(&l->list, l->order[l->next++]),
					      l->list.fields);
		for (; next < w->entries.count; next++) {
			const struct stack_entry *entry = &w->entries.items[next];
			uint32_t index = w->labels[entry->labels_position];

			if (process_position(&labels, index) != position)
				break;
			if (!next || entry[-1].labels_position != entry->labels_position)
				dump_put_fact(&w->text, "labels", &p->labels.items[index], labels_fields);
			progress_count(next, w->entries.count);
			put_entry(w, entry);
			if (entry->place != NO_INDEX)
				merged_times_after_line(&w->times, entry->node, !position);
		}
		merged_times_end_process(&w->times, process);
	}
	for (typeof(end) l = lists; l < end; l++)
		free(l->order);
}

static int put_dump(const struct profile *profile, FILE *out, struct error *err)
{
	struct merged_writer w = { .profile = profile,
				   .text = { .out = out },
				   .ids = allocate(profile->frames.count, sizeof(uint32_t)),
				   .depths = tree_depths(&profile->tree),
				   .processes = sorted_indices(
					   RECORD_LIST(profile->processes, process_fields, NULL)) };
	uint32_t *process_positions = positions_of(w.processes, profile->processes.count);
	bool has_sum = profile->summed_ranks.ranges.count;
	int rc = 0;

	w.labels = sorted_indices(RECORD_LIST(profile->labels, labels_fields, process_positions));
	array_extend(&w.text.written, 1);
	put_header(profile, out);
	dump_put_plain_fact(&w.text, "format", strings_format(profile->strings, "%d", DUMP_VERSION));
	dump_put_plain_fact(&w.text, "merged", "");
	if (profile->dumps != (profile->processes.count ?: 1))
		dump_put_plain_fact(&w.text, "dumps", strings_format(profile->strings, "%u", profile->dumps));
	if (profile->has_imports)
		dump_put_plain_fact(&w.text, "imported", profile->has_lineless_input ? "lineless" : "");
	if (has_sum)
		dump_put_plain_fact(&w.text, "summed-ranks",
				    rank_set_text(&profile->summed_ranks, UINT32_MAX, profile->strings));
	if (profile_is_ranged(profile))
		dump_put_fact(&w.text, "time-range", &profile->range, time_range_fields);
	merged_times_init(&w.times, profile, &w.text, process_positions);
	put_counters(&w);
	put_warnings(&w);
	if (profile->paths.level)
		dump_put_plain_fact(&w.text, "path-groups",
				    strings_format(profile->strings, "%u", profile->paths.level));
	merged_pairs_put(&w.text, &profile->rank_pairs);
	put_objects(&w);
	merged_functions_put(&w.text, profile, w.file_ids);
	list_entries(&w);
	put_frames(&w);
	put_processes(&w, process_positions);
	for (uint32_t i = 0; has_sum && rc == 0 && i < profile->columns.count; i++)
		rc = merged_ranks_put(&w.text, profile, &profile->columns.items[i], w.described.items,
				      w.described.count, err);
	merged_times_put_errors(&w.times);
	dump_put_plain_fact(&w.text, "end", "");
	merged_times_free(&w.times);

	void *arrays[] = { w.file_ids,           w.ids,           w.depths,
			   w.processes,          w.labels,        w.entries.items,
			   w.text.written.items, w.pending.items, w.described.items,
			   process_positions };
	for (size_t i = 0; i < LENGTH(arrays); i++)
		free(arrays[i]);
	return rc;
}

static int merged_write(const struct report *report, struct output *out, struct error *err)
{
	if (!string_ends(out->name, ".gz"))
		return put_dump(report->profile, out->stream, err);
	/* A large job is compressed quickly, since higher levels save little on its numbers and take longer
	 * than reading the job. */
	FILE *stream = gzip_output_open(out->stream, report->profile->rank_blocks.count > 0);
	int rc = put_dump(report->profile, stream, err);

	fclose(stream);
	return rc;
}

const struct format merged_format = {
	.option = { "--merge", .help = "one dump of all inputs, which needs no binaries" },
	.write = merged_write,
	.data = DATA_WHOLE_PROFILE,
	.view = VIEW_NONE,
	.output = OUTPUT_DUMP,
	.times = TIMES_AS_RECORDED,
	.keeps_threads = true,
	.keeps_overhead = true,
};
