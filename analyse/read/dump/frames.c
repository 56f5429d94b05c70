/* frames.c - builds the frames of a dump. A node defines a frame's object, offset and name. The frame and
 * inline facts that say more about it come earlier in the dump, so they are queued until that node. */
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/read/dump/dump_reader.h"

/* The fields of a frame fact or an inline fact. */
struct frame_fact {
	int64_t index, line, resolved, is_return, is_guessed;
	const char *name, *recorded_name, *jumper, *alias, *program, *source, *kind, *groups;
};

static const struct field frame_fields[] = {
	{ "index", offsetof(struct frame_fact, index), FIELD_NUMBER, NULL },
	{ "line", offsetof(struct frame_fact, line), FIELD_NUMBER, NULL },
	{ "resolved", offsetof(struct frame_fact, resolved), FIELD_NUMBER, NULL },
	{ "return", offsetof(struct frame_fact, is_return), FIELD_NUMBER, NULL },
	{ "guessed", offsetof(struct frame_fact, is_guessed), FIELD_NUMBER, NULL },
	{ "name", offsetof(struct frame_fact, name), FIELD_TEXT, NULL },
	{ "recorded", offsetof(struct frame_fact, recorded_name), FIELD_TEXT, NULL },
	{ "jumper", offsetof(struct frame_fact, jumper), FIELD_TEXT, NULL },
	{ "alias", offsetof(struct frame_fact, alias), FIELD_TEXT, NULL },
	{ "program", offsetof(struct frame_fact, program), FIELD_TEXT, NULL },
	{ "file", offsetof(struct frame_fact, source), FIELD_TEXT, NULL },
	{ "kind", offsetof(struct frame_fact, kind), FIELD_TEXT, NULL },
	{ "groups", offsetof(struct frame_fact, groups), FIELD_TEXT, NULL },
	{ 0 },
};

static uint32_t line_number(const struct frame_fact *fields)
{
	return fields->line > 0 && fields->line <= UINT32_MAX ? (uint32_t)fields->line : 0;
}

int frames_read_frame_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	uint32_t count = reader->pending_frames.count;
	struct frame_fact fields;

	if (facts_read_fields(fact, &fields, frame_fields) < 0)
		return -1;
	if (fields.index < reader->frames_defined ||
	    (count && fields.index < reader->pending_frames.items[count - 1].index))
		return error_set(fact->err, "frame facts must be in order, and come before their frames");
	if (count && fields.index == reader->pending_frames.items[count - 1].index)
		return error_set(fact->err, "a second fact about one frame");

	struct pending_frame *pending = array_push(&reader->pending_frames);
	pending->index = fields.index;
	pending->has_recorded_name = fields.recorded_name != NULL;
	pending->frame.recorded_name =
		fields.recorded_name && *fields.recorded_name ? fields.recorded_name : NULL;
	pending->frame.is_return = fields.is_return > 0;
	pending->frame.is_guessed = fields.is_guessed > 0;
	pending->frame.resolved = fields.resolved > 0;
	pending->frame.jumper = fields.jumper;
	pending->frame.alias = fields.alias;
	pending->frame.program = fields.program;
	pending->frame.groups = fields.groups && *fields.groups ? fields.groups : NULL;
	pending->frame.source = fields.source;
	pending->frame.line = line_number(&fields);
	pending->is_path = !string_compare(fields.kind, "path");
	for (unsigned kind = 0; fields.kind && frame_kind_names[kind]; kind++)
		if (!strcmp(fields.kind, frame_kind_names[kind])) {
			pending->frame.kind = kind;
			pending->has_kind = true;
		}
	return 0;
}

int frames_read_inline_fact(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	struct frame_fact fields;

	if (facts_read_fields(fact, &fields, frame_fields) < 0)
		return -1;
	if (reader->next_pending_frame == reader->pending_frames.count || !fields.name)
		return error_set(fact->err, "an inline fact needs a name, and a frame fact before it");
	*array_push(&reader->pending_inlines) =
		(struct pending_inline){ fields.name, fields.source, line_number(&fields) };
	reader->pending_frames.items[reader->pending_frames.count - 1].inline_count++;
	return 0;
}

/* True if the profile has this frame with its name and source line, as from an earlier input. */
static bool is_already_resolved(struct profile *profile, const struct frame *frame)
{
	struct frame bare = frame_bare(frame);
	uint32_t index = profile_frame(profile, &bare);
	const struct frame *known = &profile->frames.items[index];

	return known->resolved && known->source && known->name;
}

/* Applies a frame fact and its inline facts. If there are inline facts, *frame ends up as the
 * innermost inlined function, and the functions around it are added as its inline parents. */
static void apply_pending_facts(struct dump_reader *reader, const struct pending_frame *pending,
				struct frame *frame)
{
	if (pending->has_recorded_name)
		frame->recorded_name = pending->frame.recorded_name;
	if (pending->has_kind)
		frame->kind = pending->frame.kind;
	frame->is_return = pending->frame.is_return;
	frame->is_guessed = pending->frame.is_guessed;
	frame->resolved = pending->frame.resolved;
	frame->jumper = pending->frame.jumper;
	frame->alias = pending->frame.alias;
	frame->program = pending->frame.program;
	frame->groups = pending->frame.groups;
	frame->source = pending->frame.source;
	frame->line = pending->frame.line;
	/* Inline parents are never shared, so without this test each merged dump that has the frame would add
	 * another copy of them. */
	if (pending->inline_count && !frame_is_named(frame) && is_already_resolved(reader->profile, frame)) {
		reader->next_pending_inline += pending->inline_count;
		return;
	}
	for (uint32_t i = 0; i < pending->inline_count; i++) {
		const struct pending_inline *inner =
			&reader->pending_inlines.items[reader->next_pending_inline++];

		frame->inline_parent = profile_inline_parent(reader->profile, frame);
		frame->name = inner->name;
		frame->source = inner->source;
		frame->line = inner->line;
	}
}

/* `pending` is the frame's fact, or NULL. */
static uint32_t add_frame(struct dump_reader *reader, const struct node_line *line, struct file_slot *file,
			  const struct pending_frame *pending)
{
	struct profile *profile = reader->profile;
	const struct read_options *options = reader->options;

	if (file->object == NO_INDEX)
		file->object = input_object(profile, file->path);
	struct frame frame = {
		.offset = line->offset,
		.object = file->object,
		.is_return = !reader->is_ipp && line->offset,
		.symoff = line->symoff <= line->offset ? line->symoff : 0,
		.kind = file->object   ? FRAME_NATIVE
			: line->offset ? FRAME_GENERATED
				       : FRAME_MARKER,
	};
	/* A frame without a symbol is called "@?0xADDRESS". That name is dropped, since the address can
	 * differ from run to run and the offset identifies the frame. */
	if (!string_starts(line->name, "@?") || !line->offset)
		frame.name = dump_reader_intern(reader, line->name);
	else if (frame.kind == FRAME_GENERATED && options->name_generated && reader->process != ABSENT &&
		 !reader->is_merged)
		frame.name = options->name_generated(options->context, profile,
						     &profile->processes.items[reader->process],
						     frame.offset - frame.is_return);
	if (frame.name && !*frame.name)
		frame.name = NULL;
	frame.recorded_name = frame.name;
	if (pending)
		apply_pending_facts(reader, pending, &frame);
	return profile_frame(profile, &frame);
}

uint32_t frames_define(struct dump_reader *reader, const struct node_line *line, struct file_slot *file)
{
	const struct pending_frame *pending = NULL;
	uint32_t index;

	if (reader->next_pending_frame < reader->pending_frames.count &&
	    reader->pending_frames.items[reader->next_pending_frame].index == reader->frames_defined)
		pending = &reader->pending_frames.items[reader->next_pending_frame++];
	if (pending && pending->is_path) {
		index = PATH_BIT | reader->paths.count;
		array_push(&reader->paths)->name = xstrdup(syntax_unescape(line->name));
		reader->next_pending_inline += pending->inline_count;
	} else {
		index = add_frame(reader, line, file, pending);
	}
	reader->frames_defined++;
	if (reader->summed_ranks.ranges.count)
		*array_push(&reader->indexed_frames) = index & PATH_BIT ? 0 : index;
	return index;
}
