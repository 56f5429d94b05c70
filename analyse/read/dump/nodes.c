/* nodes.c - reads a dump's node lines: it resolves their ids, grows the call tree and adds the amounts. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/read/dump/dump_reader.h"

#define FACT_PREFIX "ipp:"

/* Checks that an id is defined exactly once, and before it is used. `definition` is the path or name that the
 * line gives it, or NULL. Ids index arrays, so one far out of sequence is refused, or a short file could use
 * up all memory. */
static inline int check_id(const struct dump_reader *reader, const char *prefix, uint64_t id, bool is_defined,
			   const char *definition, struct error *err)
{
	if (!definition)
		return is_defined ? 0 : error_set(err, "this %s id is used before it is defined", prefix);
	if (is_defined)
		return error_set(err, "this %s id is defined twice", prefix);
	if (id > 65536 + 8 * reader->node_lines || id >= PATH_BIT)
		return error_set(err, "this %s id is far out of sequence", prefix);
	return 0;
}

/* Returns the slot of the line's F id, which the line may define, or NULL after a failure. */
static struct file_slot *find_file(struct dump_reader *reader, const struct node_line *line,
				   struct error *err)
{
	uint64_t id = line->file_id;
	bool is_defined = id < reader->files.count && reader->files.items[id].path;

	if (check_id(reader, "F", id, is_defined, line->path, err) < 0)
		return NULL;
	if (line->path) {
		array_extend(&reader->files, id + 1);
		reader->files.items[id] =
			(struct file_slot){ dump_reader_intern(reader, line->path), NO_INDEX };
	}
	return &reader->files.items[id];
}

/* Returns the text for a fact_slot, and may shorten the original. */
static char *keep_fact(const struct dump_reader *reader, char *text)
{
	/* These facts are nearly all of a large job's merged dump. */
	static const char *const of_summed_ranks[] = { "rank-costs=", "rank-idle=", "rank-times=", NULL };

	if (string_starts_any(text, of_summed_ranks))
		return NULL;
	/* The times can be a third of a dump, so their text is kept only if it is needed. */
	if (!reader->options->time_spill && string_starts(text, "times="))
		text[strlen("times=")] = '\0';
	return xstrdup(text);
}

/* Looks up or defines the line's FN id. *frame is then an item of dump_reader.frames. */
static int find_frame(struct dump_reader *reader, const struct node_line *line, uint32_t *frame,
		      struct error *err)
{
	uint64_t id = line->frame_id;

	*frame = id < reader->frames.count ? reader->frames.items[id] : 0;
	if (check_id(reader, "FN", id, *frame != 0, line->name, err) < 0)
		return -1;
	if (!line->name)
		return 0;
	struct file_slot *file = find_file(reader, line, err);
	if (!file)
		return -1;
	if (reader->is_ipp && line->depth == 1 && !line->offset && string_starts(line->name, FACT_PREFIX)) {
		*frame = FACT_BIT | reader->facts.count;
		*array_push(&reader->facts) =
			(struct fact_slot){ keep_fact(reader, line->name + strlen(FACT_PREFIX)),
					    (uint32_t)line->file_id };
	} else {
		*frame = frames_define(reader, line, file);
	}
	array_extend(&reader->frames, id + 1);
	reader->frames.items[id] = *frame;
	return 0;
}

static int define_counters(struct dump_reader *reader, const struct node_line *line, struct error *err)
{
	for (uint32_t i = 0; i < line->counter_count; i++) {
		const struct counter_item *item = &line->counters[i];
		bool is_defined =
			item->id < reader->counters.count && reader->counters.items[item->id].period;

		if (check_id(reader, "V", item->id, is_defined, item->name, err) < 0)
			return -1;
		if (!item->name)
			continue;
		array_extend(&reader->counters, item->id + 1);
		if (facts_find_counter(reader, dump_reader_intern(reader, item->name),
				       &reader->counters.items[item->id], err) < 0)
			return -1;
	}
	return 0;
}

/* The spill keeps its own labels, so here labels_index only records that it has been given the current ones.
 * A failure to write the spill is not damage to the dump. */
static int add_to_spill(struct dump_reader *reader, const struct spilled_amount *item, struct error *err)
{
	if (reader->labels_index == NO_INDEX)
		rank_spill_label(reader->spill, &reader->labels, NULL);
	reader->labels_index = 0;
	reader->input->cannot_salvage = rank_spill_add(reader->spill, item, err) < 0;
	return reader->input->cannot_salvage ? -1 : 0;
}

static inline bool keeps_item(const struct dump_reader *reader, const struct counter_slot *slot,
			      const struct counter_item *item)
{
	const struct read_options *options = reader->options;

	if (reader->is_skipping || !slot->is_chosen)
		return !reader->is_skipping && slot->is_kept;
	return line_filter_passes(&options->filter, item->count,
				  options->use_peak ? item->peak : item->value);
}

/* Returns false if a number does not fit. A change that is negative is written in two's complement. */
static inline bool scale_item(const struct counter_slot *slot, const struct counter_item *item,
			      struct amount *amount)
{
	amount->count = (int64_t)item->count;
	return (slot->may_fall || (item->count | item->value) <= INT64_MAX) &&
	       !__builtin_mul_overflow((int64_t)item->value, slot->period, &amount->value) &&
	       amount->value != INT64_MIN && !__builtin_mul_overflow(item->peak, slot->period, &amount->peak);
}

static int add_amounts(struct dump_reader *reader, const struct node_line *line, uint32_t node, uint32_t path,
		       struct error *err)
{
	struct profile *profile = reader->profile;
	uint32_t place = NO_INDEX;

	for (uint32_t i = 0; i < line->counter_count; i++) {
		const struct counter_item *item = &line->counters[i];
		const struct counter_slot *slot = &reader->counters.items[item->id];
		struct spilled_amount whole = { node, slot->column, .bin = NO_INDEX, .path = path };
		bool is_kept = keeps_item(reader, slot, item);

		if (is_kept && !scale_item(slot, item, &whole.amount))
			return error_set(err, "a value of %s is too large",
					 profile->columns.items[slot->column].counter.name);
		if (slot->is_timed && times_enqueue(reader, &whole, is_kept, err) < 0)
			return -1;
		if (amount_is_zero(whole.amount) || reader->options->has_range)
			continue;
		if (reader->spill) {
			if (add_to_spill(reader, &whole, err) < 0)
				return -1;
			continue;
		}
		if (reader->labels_index == NO_INDEX)
			reader->labels_index =
				reader->options->drop_labels ? 0 : profile_labels(profile, &reader->labels);
		if (place == NO_INDEX)
			place = profile_place(
				profile,
				(struct place){ node, profile_labels_with_path(profile, reader->labels_index,
									       path) });
		if (profile_add(profile, slot->column, place, whole.amount, err) < 0)
			return -1;
	}
	return 0;
}

/* igprof writes return addresses, except for the address that a sample interrupted. So in its dumps, a node
 * that holds samples gets a copy of the frame with is_return cleared. */
static uint32_t frame_for_line(struct dump_reader *reader, const struct node_line *line, uint32_t frame)
{
	struct profile *profile = reader->profile;

	if (reader->is_ipp || !line->counter_count)
		return frame;
	uint32_t column = reader->counters.items[line->counters[0].id].column;
	if (column == NO_INDEX || profile->columns.items[column].counter.method != METHOD_SAMPLED)
		return frame;
	struct frame interrupted = profile->frames.items[frame];
	interrupted.is_return = false;
	return profile_frame(profile, &interrupted);
}

/* Returns the number of the path that the line's amounts have, or 0. */
static uint32_t path_for_line(struct dump_reader *reader, const struct node_line *line, uint32_t frame)
{
	if (!(frame & PATH_BIT) || !line->counter_count)
		return reader->labels_path;
	struct path_slot *slot = &reader->paths.items[frame & ~PATH_BIT];
	return slot->number = slot->number ?: dump_reader_path(reader, slot->name);
}

static int read_fact(struct dump_reader *reader, const struct node_line *line, uint32_t index,
		     struct error *err)
{
	struct fact_slot fact = reader->facts.items[index];

	for (uint32_t i = 0; i < line->counter_count; i++)
		if (line->counters[i].count || line->counters[i].value || line->counters[i].peak)
			return error_set(err, "a fact cannot have a value");
	if (line->depth != 1)
		return error_set(err, "a fact must be at depth 1");
	if (!line->name && !fact.text)
		return error_set(err, "a fact about a summed rank cannot be repeated by its id");
	char *copy = line->name ? NULL : xstrdup(fact.text);
	int rc = facts_apply(reader, copy ?: line->name + strlen(FACT_PREFIX),
			     &reader->files.items[fact.file], err);
	free(copy);
	reader->stack.count = 1;
	return rc < 0 ? rc : define_counters(reader, line, err);
}

/* Adds the nodes that the current stack lacks to the tree, and returns the innermost. */
static uint32_t complete_stack(struct dump_reader *reader)
{
	uint32_t *nodes = reader->stack.items, depth = reader->stack.count;

	while (nodes[depth - 1] == NO_INDEX)
		depth--;
	for (; depth < reader->stack.count; depth++)
		nodes[depth] = tree_child(&reader->profile->tree, nodes[depth - 1],
					  reader->stack_frames.items[depth]);
	return nodes[depth - 1];
}

/* Returns the node for the line's amounts, or 0 if all of its counters are left out. */
static uint32_t node_for_amounts(struct dump_reader *reader, const struct node_line *line)
{
	for (uint32_t i = 0; i < line->counter_count; i++)
		if (reader->counters.items[line->counters[i].id].column != NO_INDEX)
			return complete_stack(reader);
	return 0;
}

/* Makes the line's frame the innermost of the stack. Returns its node, which is 0 if the line gets none. */
static uint32_t push_frame(struct dump_reader *reader, const struct node_line *line, uint32_t frame)
{
	uint32_t depth = (uint32_t)line->depth, parent = reader->stack.items[depth - 1];

	reader->stack.count = depth;
	if (!reader->leaves_out_counters)
		return *array_push(&reader->stack) = tree_child(&reader->profile->tree, parent, frame);
	*array_push(&reader->stack) = NO_INDEX;
	array_extend(&reader->stack_frames, (size_t)depth + 1);
	reader->stack_frames.items[depth] = frame;
	reader->has_bare_leaf = !line->counter_count;
	return node_for_amounts(reader, line);
}

int nodes_read_line(struct dump_reader *reader, char *text, struct error *err)
{
	struct profile *profile = reader->profile;
	struct node_line line;
	uint32_t frame;

	if (syntax_node(text, reader->base, &line, err) < 0)
		return -1;
	if (reader->has_ended)
		return error_set(err, "a node follows the end of the dump");
	if (line.depth < 1 || line.depth > reader->stack.count)
		return error_set(err, "a node at depth %" PRIu64 " has no parent", line.depth);
	if (input_check_stack(profile, line.depth, err) < 0)
		return -1;
	if (reader->has_bare_leaf && line.depth < reader->stack.count)
		complete_stack(reader);
	reader->has_bare_leaf = false;
	if (reader->node_lines++ == 0) {
		reader->is_ipp = line.name && !line.offset && string_starts(line.name, FACT_PREFIX "format=");
		if (!reader->is_ipp && facts_enter_process(reader, &reader->header_process, err) < 0)
			return -1;
	}
	if (find_frame(reader, &line, &frame, err) < 0)
		return -1;
	if (frame & FACT_BIT)
		return read_fact(reader, &line, frame & ~FACT_BIT, err);
	if (define_counters(reader, &line, err) < 0)
		return -1;

	const bool is_path = frame & PATH_BIT;
	if (is_path && line.depth == 1 && line.counter_count)
		return error_set(err, "a path with a value must stand below a frame");

	/* The library defines each guessed frame, and each of Python's, at depth 1 and without values. Such a
	 * line is no stack, and must not count as a path, unless a callee follows it. */
	if (line.depth == 1 && !line.counter_count && !reader->is_merged && !is_path &&
	    (profile->frames.items[frame].is_guessed || profile->frames.items[frame].kind == FRAME_PYTHON)) {
		reader->stack.count = 1;
		*array_push(&reader->stack) = 0;
		reader->deferred_root = reader->is_skipping ? 0 : frame;
		return 0;
	}
	if (line.depth == 2 && reader->deferred_root)
		reader->stack.items[1] = tree_child(&profile->tree, 0, reader->deferred_root);
	reader->deferred_root = 0;

	/* The tree of summed ranks is built even when its amounts are skipped, because it shows through which
	 * calls those ranks enter MPI. */
	bool is_in_summed_tree = reader->summed_ranks.ranges.count && !reader->processes;
	uint32_t node = 0;
	if (is_path) { /* it is a label of the node above it, and can have no children */
		reader->stack.count = (uint32_t)line.depth;
		node = node_for_amounts(reader, &line);
	} else if (reader->is_skipping && !is_in_summed_tree) {
		reader->stack.count = (uint32_t)line.depth;
		*array_push(&reader->stack) = 0;
	} else {
		node = push_frame(reader, &line, frame_for_line(reader, &line, frame));
	}
	if (is_in_summed_tree && line.counter_count && reader->options->time_spill)
		*array_push(&reader->summed_nodes) = node;
	return add_amounts(reader, &line, node, path_for_line(reader, &line, frame), err);
}
