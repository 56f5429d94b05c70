/* facts.c - what a dump says besides its trees. One row of `facts` per key. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/digits.h"
#include "analyse/read/dump/dump_reader.h"
#include "analyse/read/dump/syntax.h"

struct fact {
	struct reader *reader;
	char *value;
	struct file_slot *file;
	struct error *err;
};

static int set_field(const struct fact *fact, void *record, const struct field *field, const char *text)
{
	void *member = (char *)record + field->offset;

	if (field->type == FIELD_TEXT) {
		*(const char **)member = strings_intern(fact->reader->profile->strings, text);
		return 0;
	}
	if (field->type == FIELD_NUMBER && digits_parse_decimal(text, member))
		return 0;
	for (unsigned i = 0; field->type == FIELD_CHOICE && field->choices[i]; i++)
		if (!strcmp(text, field->choices[i])) {
			*(unsigned *)member = i;
			return 0;
		}
	return error_set(fact->err, "'%.40s' is not a valid %s", text, field->name);
}

static int read_record(const struct fact *fact, void *record, const struct field *fields)
{
	char *rest = fact->value;

	record_clear(record, fields);
	for (char *text; (text = strsep(&rest, ","));) {
		const char *name = strsep(&text, "=");

		for (const struct field *field = fields; text && field->name; field++)
			if (!strcmp(name, field->name) &&
			    set_field(fact, record, field, syntax_unescape(text)) < 0)
				return -1;
	}
	return 0;
}

static int read_format(const struct fact *fact)
{
	int64_t version;

	if (!digits_parse_decimal(fact->value, &version) || version < 1)
		return error_set(fact->err, "'%.40s' is not a format version", fact->value);
	if (version <= DUMP_VERSION)
		return 0;
	fact->reader->is_refusal = true;
	return error_set(fact->err,
			 "format version %" PRId64 " needs a newer ipp-analyse; this one reads version %d",
			 version, DUMP_VERSION);
}

static int read_merged(const struct fact *fact)
{
	fact->reader->is_merged = true;
	return 0;
}

int facts_enter_process(struct reader *reader, const struct process *process, struct error *err)
{
	const struct read_options *options = reader->options;
	uint32_t index;

	if (process->mpi_rank > RANK_MAX || process->mpi_size > RANK_MAX)
		return error_set(err, "an MPI rank or size is above %d", RANK_MAX);
	reader->has_process = true;
	reader->skips = options->ranks && !rank_set_has(options->ranks, process->mpi_rank);
	reader->spill = process->mpi_rank != ABSENT ? options->spill : NULL;
	reader->process = ABSENT;
	if (reader->skips)
		return 0;
	if (profile_process(reader->profile, process, reader->name, &index, err) < 0) {
		reader->is_refusal = true;
		return -1;
	}
	record_clear(&reader->labels, labels_fields);
	reader->labels.process = reader->process = index;
	reader->labels_index = NO_INDEX;
	return 0;
}

static int read_process(const struct fact *fact)
{
	struct process process;

	if (read_record(fact, &process, process_fields) < 0)
		return -1;
	return facts_enter_process(fact->reader, &process, fact->err);
}

static int declare_counter(struct reader *reader, const struct counter *counter, uint32_t *column,
			   struct error *err)
{
	*column = profile_find_counter(reader->profile, counter->name);
	if (*column != NO_INDEX && reader->periods[*column])
		return 0;
	if (profile_counter(reader->profile, counter, column, err) < 0)
		return -1;
	reader->periods[*column] = counter->period;
	return 0;
}

int facts_find_counter(struct reader *reader, const char *name, struct counter_slot *slot, struct error *err)
{
	struct counter counter;
	bool is_time = !strcmp(name, "PERF_TICKS");

	record_clear(&counter, counter_fields);
	counter.name = strings_intern(reader->profile->strings, name);
	counter.combine = string_ends(name, "_MAX") ? COMBINE_MAX : COMBINE_SUM;
	counter.period = 1;
	if (is_time || string_starts(name, "NRG_")) {
		counter.unit = is_time ? UNIT_NANOSECONDS : UNIT_NANOJOULES;
		counter.method = METHOD_SAMPLED;
		counter.period = reader->tick_ns ? reader->tick_ns : 1;
	} else if (string_starts(name, "MEM_") || string_starts(name, "MMAP_")) {
		counter.unit = UNIT_BYTES;
	}
	if (declare_counter(reader, &counter, &slot->column, err) < 0)
		return -1;
	slot->is_kept = read_keeps_counter(reader->options, reader->profile, slot->column);
	slot->is_chosen = read_chooses_counter(reader->options, reader->profile, slot->column);
	slot->period = reader->periods[slot->column];
	return 0;
}

static int read_counter(const struct fact *fact)
{
	struct counter counter;
	uint32_t column;

	if (read_record(fact, &counter, counter_fields) < 0)
		return -1;
	if (!counter.name || counter.period == 0)
		return error_set(fact->err, "a counter needs a name, and a period above 0");
	if (counter.period == ABSENT)
		counter.period = 1;
	return declare_counter(fact->reader, &counter, &column, fact->err);
}

static int read_object(const struct fact *fact)
{
	struct object object;

	if (read_record(fact, &object, object_fields) < 0)
		return -1;
	if (!object.path)
		object.path = fact->file->path;
	if (*object.path)
		fact->file->object = profile_object(fact->reader->profile, &object);
	return 0;
}

static int read_labels(const struct fact *fact)
{
	fact->reader->labels_index = NO_INDEX;
	return read_record(fact, &fact->reader->labels, labels_fields);
}

struct frame_fact {
	int64_t index, line, resolved, is_return;
	const char *name, *recorded_name, *jumper, *source, *kind, *groups;
};

static const struct field frame_fields[] = {
	{ "index", offsetof(struct frame_fact, index), FIELD_NUMBER, NULL },
	{ "line", offsetof(struct frame_fact, line), FIELD_NUMBER, NULL },
	{ "resolved", offsetof(struct frame_fact, resolved), FIELD_NUMBER, NULL },
	{ "return", offsetof(struct frame_fact, is_return), FIELD_NUMBER, NULL },
	{ "name", offsetof(struct frame_fact, name), FIELD_TEXT, NULL },
	{ "recorded", offsetof(struct frame_fact, recorded_name), FIELD_TEXT, NULL },
	{ "jumper", offsetof(struct frame_fact, jumper), FIELD_TEXT, NULL },
	{ "file", offsetof(struct frame_fact, source), FIELD_TEXT, NULL },
	{ "kind", offsetof(struct frame_fact, kind), FIELD_TEXT, NULL },
	{ "groups", offsetof(struct frame_fact, groups), FIELD_TEXT, NULL },
	{ 0 },
};

static uint32_t line_number(const struct frame_fact *said)
{
	return said->line > 0 && said->line <= UINT32_MAX ? (uint32_t)said->line : 0;
}

static int read_frame(const struct fact *fact)
{
	struct reader *reader = fact->reader;
	uint32_t count = reader->frame_notes.count;
	struct frame_fact said;

	if (read_record(fact, &said, frame_fields) < 0)
		return -1;
	if (said.index < reader->frames_defined ||
	    (count && said.index < reader->frame_notes.items[count - 1].index))
		return error_set(fact->err, "frame facts must be in order, and come before their frames");
	if (count && said.index == reader->frame_notes.items[count - 1].index)
		return error_set(fact->err, "a second fact about one frame");

	struct frame_note *note = array_push(&reader->frame_notes);
	note->index = said.index;
	note->has_recorded_name = said.recorded_name != NULL;
	note->frame.recorded_name = said.recorded_name && *said.recorded_name ? said.recorded_name : NULL;
	note->frame.is_return = said.is_return > 0;
	note->frame.resolved = said.resolved > 0;
	note->frame.jumper = said.jumper;
	note->frame.groups = said.groups && *said.groups ? said.groups : NULL;
	note->frame.source = said.source;
	note->frame.line = line_number(&said);
	for (unsigned kind = 0; said.kind && frame_kind_names[kind]; kind++)
		if (!strcmp(said.kind, frame_kind_names[kind])) {
			note->frame.kind = kind;
			note->has_kind = true;
		}
	return 0;
}

static int read_inline(const struct fact *fact)
{
	struct reader *reader = fact->reader;
	struct frame_fact said;

	if (read_record(fact, &said, frame_fields) < 0)
		return -1;
	if (reader->next_frame_note == reader->frame_notes.count || !said.name)
		return error_set(fact->err, "an inline fact needs a name, and a frame fact before it");
	*array_push(&reader->inlines) = (struct inline_note){ said.name, said.source, line_number(&said) };
	reader->frame_notes.items[reader->frame_notes.count - 1].inline_count++;
	return 0;
}

/* Appends the fact's record to a list of the profile, as the current process's. */
#define APPEND(fact, list, fields)                                             \
	({                                                                     \
		typeof(*(fact)->reader->profile->list.items) record_;          \
		int rc_ = read_record(fact, &record_, fields);                 \
		record_.process = (fact)->reader->process;                     \
		if (rc_ == 0 && !(fact)->reader->skips)                        \
			*array_push(&(fact)->reader->profile->list) = record_; \
		rc_;                                                           \
	})

static int read_loss(const struct fact *fact)
{
	return APPEND(fact, losses, loss_fields);
}

static int read_heap_point(const struct fact *fact)
{
	return APPEND(fact, heap_points, heap_point_fields);
}

static int read_heap_peak(const struct fact *fact)
{
	return APPEND(fact, heap_peaks, heap_peak_fields);
}

static int read_heap_sizes(const struct fact *fact)
{
	return APPEND(fact, heap_sizes, heap_sizes_fields);
}

static int read_warning(const struct fact *fact)
{
	struct profile *profile = fact->reader->profile;

	profile_add_warning(profile, strings_intern(profile->strings, syntax_unescape(fact->value)), false);
	return 0;
}

static int read_summed_ranks(const struct fact *fact)
{
	return rank_costs_declare(fact->reader, syntax_unescape(fact->value), fact->err);
}

static int read_rank_costs(const struct fact *fact)
{
	return rank_costs_read(fact->reader, fact->value, fact->err);
}

/* The value says what the tools behind a merged dump could not record. */
static int read_imported(const struct fact *fact)
{
	fact->reader->profile->has_imports = true;
	fact->reader->profile->has_lineless_input |= !strcmp(fact->value, "lineless");
	return 0;
}

static int read_end(const struct fact *fact)
{
	fact->reader->ended = true;
	return 0;
}

static const struct {
	const char *key;
	int (*read)(const struct fact *fact);
} facts[] = {
	{ "format", read_format },
	{ "merged", read_merged },
	{ "process", read_process },
	{ "counter", read_counter },
	{ "object", read_object },
	{ "labels", read_labels },
	{ "frame", read_frame },
	{ "inline", read_inline },
	{ "loss", read_loss },
	{ "warning", read_warning },
	{ "heap-point", read_heap_point },
	{ "heap-peak", read_heap_peak },
	{ "heap-sizes", read_heap_sizes },
	{ "summed-ranks", read_summed_ranks },
	{ "rank-costs", read_rank_costs },
	{ "imported", read_imported },
	{ "end", read_end },
};

int facts_apply(struct reader *reader, char *text, struct file_slot *file, struct error *err)
{
	char *value = strchrnul(text, '=');

	if (*value)
		*value++ = '\0';
	for (size_t i = 0; i < LENGTH(facts); i++)
		if (!strcmp(text, facts[i].key))
			return facts[i].read(&(struct fact){ reader, value, file, err });
	return 0;
}
