#include "analyse/read/dump/dump.h"

#include <inttypes.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/base/lines.h"
#include "analyse/read/dump/dump_reader.h"
#include "analyse/read/dump/syntax.h"

#define FACT_BIT (UINT32_C(1) << 31)
#define FACT_PREFIX "ipp:"

enum { PEEK_CHUNK = 2048 };

/* Ids may skip numbers, but not so many that a short file needs a huge table. */
static int check_new_id(const struct reader *reader, const char *space, uint64_t id, bool defined,
			struct error *err)
{
	if (defined)
		return error_set(err, "this %s id is defined twice", space);
	if (id > 65536 + 8 * reader->node_lines || id >= FACT_BIT)
		return error_set(err, "this %s id is far out of sequence", space);
	return 0;
}

static const char *intern_text(const struct reader *reader, char *text)
{
	return strings_intern(reader->profile->strings, reader->is_ipp ? syntax_unescape(text) : text);
}

static struct file_slot *find_file(struct reader *reader, const struct node_line *node, struct error *err)
{
	uint64_t id = node->file_id;
	bool defined = id < reader->files.count && reader->files.items[id].path;

	if (node->path) {
		if (check_new_id(reader, "F", id, defined, err) < 0)
			return NULL;
		array_extend(&reader->files, id + 1);
		reader->files.items[id] = (struct file_slot){ intern_text(reader, node->path), NO_INDEX };
	} else if (!defined) {
		error_set(err, "this F id is used before it is defined");
		return NULL;
	}
	return &reader->files.items[id];
}

static bool is_described(struct profile *profile, const struct frame *frame)
{
	struct frame bare = frame_bare(frame);
	uint32_t index = profile_frame(profile, &bare);
	const struct frame *known = &profile->frames.items[index];

	return known->resolved && known->source && known->name;
}

/* Applies what the facts said of the frame, which then becomes the innermost of its inlined functions. */
static void annotate(struct reader *reader, struct frame *frame)
{
	const struct frame_note *note = &reader->frame_notes.items[reader->next_frame_note++];

	if (note->has_recorded_name)
		frame->recorded_name = note->frame.recorded_name;
	if (note->has_kind)
		frame->kind = note->frame.kind;
	frame->is_return = note->frame.is_return;
	frame->resolved = note->frame.resolved;
	frame->jumper = note->frame.jumper;
	frame->groups = note->frame.groups;
	frame->source = note->frame.source;
	frame->line = note->frame.line;
	/* Each of a thousand merged dumps would otherwise leave its own copy of the inline parents. */
	if (note->inline_count && !frame_is_named(frame) && is_described(reader->profile, frame)) {
		reader->next_inline += note->inline_count;
		return;
	}
	for (uint32_t i = 0; i < note->inline_count; i++) {
		const struct inline_note *inner = &reader->inlines.items[reader->next_inline++];

		frame->inline_parent = profile_inline_parent(reader->profile, frame);
		frame->name = inner->name;
		frame->source = inner->source;
		frame->line = inner->line;
	}
}

static uint32_t define_frame(struct reader *reader, const struct node_line *node, struct file_slot *file)
{
	struct profile *profile = reader->profile;
	const struct read_options *options = reader->options;

	if (file->object == NO_INDEX) {
		struct object object = profile->objects.items[0];

		object.path = file->path;
		file->object = profile_object(profile, &object);
	}
	struct frame frame = {
		.offset = node->offset,
		.object = file->object,
		.is_return = !reader->is_ipp && node->offset,
		.symoff = node->symoff <= node->offset ? node->symoff : 0,
		.kind = file->object   ? FRAME_NATIVE
			: node->offset ? FRAME_GENERATED
				       : FRAME_MARKER,
	};
	/* The run-time address in place of a name differs from run to run, and the offset says as much. */
	if (!string_starts(node->name, "@?") || !node->offset)
		frame.name = intern_text(reader, node->name);
	else if (frame.kind == FRAME_GENERATED && options->name_generated && reader->process != ABSENT &&
		 !reader->is_merged)
		frame.name = options->name_generated(options->context, profile,
						     &profile->processes.items[reader->process],
						     frame.offset - frame.is_return);
	if (frame.name && !*frame.name)
		frame.name = NULL;
	frame.recorded_name = frame.name;
	if (reader->next_frame_note < reader->frame_notes.count &&
	    reader->frame_notes.items[reader->next_frame_note].index == reader->frames_defined)
		annotate(reader, &frame);
	reader->frames_defined++;
	uint32_t index = profile_frame(profile, &frame);
	if (reader->summed_ranks.ranges.count)
		*array_push(&reader->indexed_frames) = index;
	return index;
}

/* Gives what the line's FN id stands for. */
static int find_frame(struct reader *reader, const struct node_line *node, uint32_t *frame, struct error *err)
{
	uint64_t id = node->frame_id;

	*frame = id < reader->frames.count ? reader->frames.items[id] : 0;
	if (!node->name)
		return *frame ? 0 : error_set(err, "this FN id is used before it is defined");
	if (check_new_id(reader, "FN", id, *frame != 0, err) < 0)
		return -1;
	struct file_slot *file = find_file(reader, node, err);
	if (!file)
		return -1;
	if (reader->is_ipp && node->depth == 1 && !node->offset && string_starts(node->name, FACT_PREFIX)) {
		*frame = FACT_BIT | reader->facts.count;
		*array_push(&reader->facts) = (struct fact_slot){ xstrdup(node->name + strlen(FACT_PREFIX)),
								  (uint32_t)node->file_id };
	} else {
		*frame = define_frame(reader, node, file);
	}
	array_extend(&reader->frames, id + 1);
	reader->frames.items[id] = *frame;
	return 0;
}

static int define_counters(struct reader *reader, const struct node_line *node, struct error *err)
{
	for (uint32_t i = 0; i < node->counter_count; i++) {
		const struct counter_item *item = &node->counters[i];
		bool defined = item->id < reader->counters.count && reader->counters.items[item->id].period;

		if (!item->name && !defined)
			return error_set(err, "this V id is used before it is defined");
		if (!item->name)
			continue;
		if (check_new_id(reader, "V", item->id, defined, err) < 0)
			return -1;
		array_extend(&reader->counters, item->id + 1);
		if (facts_find_counter(reader, intern_text(reader, item->name),
				       &reader->counters.items[item->id], err) < 0)
			return -1;
	}
	return 0;
}

static int add_to_spill(struct reader *reader, const struct spilled_amount *item, struct error *err)
{
	if (reader->labels_index == NO_INDEX)
		rank_spill_label(reader->spill, &reader->labels);
	reader->labels_index = 0;
	reader->is_refusal = rank_spill_add(reader->spill, item, err) < 0;
	return reader->is_refusal ? -1 : 0;
}

static int add_amounts(struct reader *reader, const struct node_line *line, uint32_t node, struct error *err)
{
	struct profile *profile = reader->profile;
	uint32_t place = NO_INDEX;

	for (uint32_t i = 0; i < line->counter_count; i++) {
		const struct counter_item *item = &line->counters[i];
		const struct counter_slot *slot = &reader->counters.items[item->id];
		struct amount amount;

		if (slot->is_chosen
			    ? !line_filter_passes(&reader->options->filter, item->count,
						  reader->options->use_peak ? item->peak : item->value)
			    : !slot->is_kept)
			continue;
		if (__builtin_add_overflow(item->count, 0, &amount.count) ||
		    __builtin_mul_overflow(item->value, slot->period, &amount.value) ||
		    __builtin_mul_overflow(item->peak, slot->period, &amount.peak))
			return error_set(err, "a value of %s is too large",
					 profile->columns.items[slot->column].counter.name);
		if (amount_is_zero(amount))
			continue;
		if (reader->spill) {
			if (add_to_spill(reader, &(struct spilled_amount){ node, slot->column, amount },
					 err) < 0)
				return -1;
			continue;
		}
		if (reader->labels_index == NO_INDEX)
			reader->labels_index =
				reader->options->drop_labels ? 0 : profile_labels(profile, &reader->labels);
		if (place == NO_INDEX)
			place = profile_place(profile, (struct place){ node, reader->labels_index });
		if (profile_add(profile, slot->column, place, amount, err) < 0)
			return -1;
	}
	return 0;
}

/* igprof's frames are return addresses, apart from the one that a sample interrupted. */
static uint32_t frame_as_used(struct reader *reader, const struct node_line *line, uint32_t frame)
{
	struct profile *profile = reader->profile;

	if (reader->is_ipp || !line->counter_count)
		return frame;
	uint32_t column = reader->counters.items[line->counters[0].id].column;
	if (profile->columns.items[column].counter.method != METHOD_SAMPLED)
		return frame;
	struct frame interrupted = profile->frames.items[frame];
	interrupted.is_return = false;
	return profile_frame(profile, &interrupted);
}

static int read_fact(struct reader *reader, const struct node_line *line, uint32_t index, struct error *err)
{
	struct fact_slot fact = reader->facts.items[index];

	for (uint32_t i = 0; i < line->counter_count; i++)
		if (line->counters[i].count || line->counters[i].value || line->counters[i].peak)
			return error_set(err, "a fact cannot have a value");
	if (line->depth != 1)
		return error_set(err, "a fact must be at depth 1");
	char *text = xstrdup(fact.text);
	int rc = facts_apply(reader, text, &reader->files.items[fact.file], err);
	free(text);
	reader->stack.count = 1;
	return rc < 0 ? rc : define_counters(reader, line, err);
}

static int read_node(struct reader *reader, char *text, struct error *err)
{
	struct profile *profile = reader->profile;
	struct node_line line;
	uint32_t frame;

	if (syntax_node(text, reader->base, &line, err) < 0)
		return -1;
	if (reader->ended)
		return error_set(err, "a node follows the end of the dump");
	if (line.depth < 1 || line.depth > reader->stack.count)
		return error_set(err, "a node at depth %" PRIu64 " has no parent", line.depth);
	if (line.depth > PROFILE_MAX_DEPTH)
		return profile_refuse_depth(err);
	if (profile->tree.nodes.count > PROFILE_MAX_NODES)
		return error_set(err, "more than %d distinct stacks", PROFILE_MAX_NODES);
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

	/* Even without its values, a sum shows by which calls its ranks enter MPI. */
	bool is_of_sum = reader->summed_ranks.ranges.count && !reader->has_process;
	uint32_t node = reader->skips && !is_of_sum
				? 0
				: tree_child(&profile->tree, reader->stack.items[line.depth - 1],
					     frame_as_used(reader, &line, frame));
	reader->stack.count = (uint32_t)line.depth;
	*array_push(&reader->stack) = node;
	return reader->skips ? 0 : add_amounts(reader, &line, node, err);
}

/* Forgets one dump, ready for the next in the stream. */
static void reader_reset(struct reader *reader)
{
	array_free(&reader->files);
	array_free(&reader->counters);
	array_free(&reader->frames);
	for (uint32_t i = 0; i < reader->facts.count; i++)
		free(reader->facts.items[i].text);
	array_free(&reader->facts);
	array_free(&reader->indexed_frames);
	rank_set_free(&reader->summed_ranks);
	array_free(&reader->stack);
	array_free(&reader->frame_notes);
	array_free(&reader->inlines);
	*reader = (struct reader){ .profile = reader->profile,
				   .options = reader->options,
				   .name = reader->name };
}

static int read_header(struct reader *reader, char *text, struct error *err)
{
	struct header_line header;

	reader_reset(reader);
	if (syntax_header(text, &header, err) < 0)
		return -1;
	reader->base = header.base;
	reader->tick_ns = header.tick_ns;
	record_clear(&reader->header_process, process_fields);
	reader->header_process.pid = header.pid <= INT64_MAX ? (int64_t)header.pid : ABSENT;
	reader->header_process.program = strings_intern(reader->profile->strings, path_base(header.program));
	reader->labels = reader->profile->labels.items[0];
	reader->process = ABSENT;
	reader->skips = reader->options->ranks != NULL;
	reader->profile->dumps++;
	array_extend(&reader->stack, 1);
	return 0;
}

static int end_dump(struct reader *reader, struct error *err)
{
	struct counter_slot slot;

	if (!reader->base)
		return error_set(err, "empty, so not a dump");
	if (reader->is_ipp && !reader->ended)
		return error_set(err, "truncated: the dump lacks its last line");
	if (!reader->node_lines)
		return error_set(err, "truncated or empty: nothing follows the header");
	/* igprof names a counter only when it has a value. */
	if (!reader->is_ipp && !reader->counters.count && reader->tick_ns)
		return facts_find_counter(reader, "PERF_TICKS", &slot, err);
	return 0;
}

static int read_line(struct reader *reader, char *text, struct error *err)
{
	if (reader->base && !string_starts(text, "P=("))
		return read_node(reader, text, err);
	if (reader->base && end_dump(reader, err) < 0)
		return -1;
	return read_header(reader, text, err);
}

static int read_lines(struct reader *reader, struct lines *lines, struct error *err)
{
	char *text;
	int rc;

	while ((rc = lines_next(lines, &text, err)) > 0)
		if (read_line(reader, text, err) < 0)
			return lines->unfinished && reader->base && !reader->is_refusal
				       ? error_set(err, "truncated: %s", err->message)
				       : -1;
	if (rc < 0 && !reader->base && lines->number == 1)
		return error_set(err, "not a readable dump: %s", err->message);
	return rc < 0 ? -1 : end_dump(reader, err);
}

int dump_read(struct profile *profile, struct lines *lines, const char *name,
	      const struct read_options *options, struct error *err)
{
	struct reader reader = { .profile = profile, .options = options, .name = name };

	lines->shorten = syntax_drop_leak_records;
	int rc = read_lines(&reader, lines, err);
	if (rc < 0 && options->salvage && !reader.is_refusal) {
		profile_warn(profile,
			     "Only part of %s was salvaged; everything from line %" PRIu64
			     " on is missing (%s).",
			     name, lines->number, err->message);
		rc = 0;
	} else if (rc < 0) {
		error_set(err, "%s: line %" PRIu64 ": %s%s", name, lines->number, err->message,
			  reader.node_lines > 1 && !reader.is_refusal
				  ? " (--salvage reports what comes before)"
				  : "");
	}
	reader_reset(&reader);
	return rc;
}

bool dump_peek(FILE *stream, struct strings *strings, struct process *process)
{
	struct profile profile;
	struct reader reader = { .profile = &profile, .options = &(struct read_options){ 0 }, .name = "" };
	struct lines lines;
	struct error ignored; /* dump_read() will meet it again */
	char *text;

	profile_init(&profile, strings);
	lines_open(&lines, stream);
	lines.chunk = PEEK_CHUNK;
	while (!profile.processes.count && profile.tree.nodes.count == 1 && !reader.is_merged)
		if (lines_next(&lines, &text, &ignored) <= 0 || read_line(&reader, text, &ignored) < 0)
			break;
	bool found = profile.sightings.count > 0;
	if (found)
		*process = profile.processes.items[0];
	reader_reset(&reader);
	lines_close(&lines);
	profile_free(&profile);
	return found;
}

enum dump_kind dump_recognise(FILE *stream)
{
	struct lines lines;
	struct error ignored;
	enum dump_kind kind = DUMP_NONE;
	char *text;

	lines_open(&lines, stream);
	lines.chunk = PEEK_CHUNK;
	if (lines_next(&lines, &text, &ignored) > 0 && string_starts(text, "P=("))
		kind = strstr(text, "ID=0 N=(merged)") ? DUMP_MERGED : DUMP_RECORDED;
	lines_close(&lines);
	return kind;
}
