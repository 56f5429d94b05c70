/* facts.c - reads the facts of a dump, which hold all that it says besides its call trees: the process, the
 * counters, the labels and so on. A new kind of fact is one function and one row of fact_readers. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "analyse/base/digits.h"
#include "analyse/base/libiberty.h"
#include "analyse/read/dump/dump_reader.h"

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

int facts_read_fields(const struct fact *fact, void *record, const struct field *fields)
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
	fact->reader->input->cannot_salvage = true;
	return error_set(fact->err,
			 "format version %" PRId64 " needs a newer ipp-analyse; this one reads version %d",
			 version, DUMP_VERSION);
}

static int read_merged(const struct fact *fact)
{
	fact->reader->is_merged = true;
	return 0;
}

static int read_dump_count(const struct fact *fact)
{
	return digits_parse_decimal(fact->value, &fact->reader->merged_dumps)
		       ? 0
		       : error_set(fact->err, "'%.40s' is not a number of dumps", fact->value);
}

int facts_enter_process(struct dump_reader *reader, const struct process *process, struct error *err)
{
	const struct read_options *options = reader->options;
	uint32_t index;

	if (process->mpi_rank > RANK_MAX || process->mpi_size > RANK_MAX)
		return error_set(err, "an MPI rank or size is above %d", RANK_MAX);
	if (times_leave_axis(reader, err) < 0)
		return -1;
	reader->processes++;
	reader->is_skipping = options->ranks && !rank_set_has(options->ranks, process->mpi_rank);
	reader->spill = process->mpi_rank != ABSENT ? options->spill : NULL;
	reader->process = ABSENT;
	if (reader->is_skipping) {
		profile_note_unread(reader->profile, process->start_ns, process->duration_ns);
		return 0;
	}
	if (profile_process(reader->profile, process, reader->input->name, &index, err) < 0) {
		reader->input->cannot_salvage = true;
		return -1;
	}
	reader->kept_processes++;
	record_clear(&reader->labels, labels_fields);
	reader->labels.process = reader->process = index;
	reader->labels_path = 0;
	reader->labels_index = NO_INDEX;
	return 0;
}

static int read_process(const struct fact *fact)
{
	struct process process;

	if (facts_read_fields(fact, &process, process_fields) < 0)
		return -1;
	return facts_enter_process(fact->reader, &process, fact->err);
}

/* Only the first declaration of a counter in a dump counts. The column is NO_INDEX if the counter is left
 * out. */
static int declare_counter(struct dump_reader *reader, const struct counter *counter, bool is_timed,
			   uint32_t *column, struct error *err)
{
	const struct read_options *options = reader->options;
	struct profile *profile = reader->profile;

	*column = profile_find_counter(profile, counter->name);
	if (*column != NO_INDEX && reader->periods[*column])
		return 0;
	if (is_timed && counter->combine != COMBINE_SUM)
		return error_set(err, "%s is a maximum, and so cannot have times", counter->name);
	if (!is_timed && (options->has_range || (options->drop_thread_stacks &&
						 !strcasecmp(counter->name, COUNTER_THREAD_STACKS)))) {
		*column = NO_INDEX;
		reader->leaves_out_counters = true;
		table_intern(&profile->left_out, &counter->name, sizeof(counter->name));
		return profile->left_out.count <= PROFILE_MAX_COUNTERS
			       ? 0
			       : error_set(err, "more than %d counters", PROFILE_MAX_COUNTERS);
	}
	if (profile_counter(reader->profile, counter, column, err) < 0)
		return -1;
	reader->periods[*column] = counter->period;
	reader->is_timed[*column] = is_timed;
	profile->columns.items[*column].timed_dumps += is_timed;
	return 0;
}

int facts_find_counter(struct dump_reader *reader, const char *name, struct counter_slot *slot,
		       struct error *err)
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
	if (declare_counter(reader, &counter, false, &slot->column, err) < 0)
		return -1;
	slot->period = 1;
	if (slot->column == NO_INDEX)
		return 0;
	slot->is_timed = reader->is_timed[slot->column] && reader->options->time_spill;
	slot->may_fall = reader->is_ranged && time_counter_may_fall(name) &&
			 reader->profile->columns.items[slot->column].counter.combine == COMBINE_SUM;
	slot->is_kept = read_keeps_counter(reader->options, reader->profile, slot->column);
	slot->is_chosen = read_chooses_counter(reader->options, reader->profile, slot->column);
	slot->period = reader->periods[slot->column];
	return 0;
}

static int read_counter(const struct fact *fact)
{
	struct extent {
		int64_t timed, dumps;
	} extent;
	static const struct field extent_fields[] = {
		{ "timed", offsetof(struct extent, timed), FIELD_NUMBER, NULL },
		{ "dumps", offsetof(struct extent, dumps), FIELD_NUMBER, NULL },
		{ 0 },
	};
	struct fact copy = { fact->reader, xstrdup(fact->value), fact->file, fact->err };
	struct counter counter;
	uint32_t column;
	int rc = facts_read_fields(&copy, &extent, extent_fields);

	free(copy.value);
	if (rc < 0 || facts_read_fields(fact, &counter, counter_fields) < 0)
		return -1;
	if (!counter.name || counter.period == 0)
		return error_set(fact->err, "a counter needs a name, and a period above 0");
	if (counter.period == ABSENT)
		counter.period = 1;
	if (declare_counter(fact->reader, &counter, extent.timed == 1, &column, fact->err) < 0)
		return -1;
	if (column != NO_INDEX && extent.dumps != ABSENT)
		fact->reader->merged_dumps_with[column] = extent.dumps;
	return 0;
}

static int read_object(const struct fact *fact)
{
	struct object object;

	if (facts_read_fields(fact, &object, object_fields) < 0)
		return -1;
	if (!object.path)
		object.path = fact->file->path;
	if (*object.path)
		fact->file->object = profile_object(fact->reader->profile, &object);
	return 0;
}

/* The next two facts mean nothing without the object fact that must come before them. */
static bool has_object(const struct fact *fact)
{
	return fact->file->object && fact->file->object != NO_INDEX;
}

static int read_function(const struct fact *fact)
{
	struct stored_function function = { .object = fact->file->object };

	if (facts_read_fields(fact, &function, stored_function_fields) < 0)
		return -1;
	if (has_object(fact) && function.start != ABSENT && function.size > 0 && function.name &&
	    *function.name)
		table_intern(&fact->reader->profile->stored_functions, &function, sizeof(function));
	return 0;
}

static int read_names_unread(const struct fact *fact)
{
	struct profile *profile = fact->reader->profile;
	struct unread_names names = { fact->file->object,
				      strings_intern(profile->strings, syntax_unescape(fact->value)) };

	if (has_object(fact))
		table_intern(&profile->unread_names, &names, sizeof(names));
	return 0;
}

static int read_labels(const struct fact *fact)
{
	struct dump_reader *reader = fact->reader;
	int rc = facts_read_fields(fact, &reader->labels, labels_fields);

	reader->labels_path = dump_reader_path(reader, reader->labels.path);
	reader->labels.path = NULL;
	reader->labels_index = NO_INDEX;
	return rc;
}

/* Defines a function that reads a fact into a record of the current process, for profile->list. */
#define DEFINE_LIST_READER(function, list, fields)                          \
	static int function(const struct fact *fact)                        \
	{                                                                   \
		typeof(*fact->reader->profile->list.items) record;          \
		int rc = facts_read_fields(fact, &record, fields);          \
		record.process = fact->reader->process;                     \
		if (rc == 0 && !fact->reader->is_skipping)                  \
			*array_push(&fact->reader->profile->list) = record; \
		return rc;                                                  \
	}

DEFINE_LIST_READER(read_loss, losses, loss_fields)
DEFINE_LIST_READER(read_heap_point, heap_points, heap_point_fields)
DEFINE_LIST_READER(read_heap_peak, heap_peaks, heap_peak_fields)
DEFINE_LIST_READER(read_heap_sizes, heap_sizes, heap_sizes_fields)
DEFINE_LIST_READER(read_resident, resident_parts, resident_parts_fields)

static int read_warning(const struct fact *fact)
{
	profile_warn(fact->reader->profile, "%s", syntax_unescape(fact->value));
	return 0;
}

/* A merged dump has this fact if one of its inputs came from another tool. The value is "lineless" if that
 * tool's format gives no source lines. */
static int read_imported(const struct fact *fact)
{
	fact->reader->profile->has_imports = true;
	fact->reader->profile->has_lineless_input |= !strcmp(fact->value, "lineless");
	return 0;
}

static int read_end(const struct fact *fact)
{
	fact->reader->has_ended = true;
	return times_leave_axis(fact->reader, fact->err);
}

static const struct {
	const char *key;
	int (*read)(const struct fact *fact);
} fact_readers[] = {
	{ "format", read_format },
	{ "merged", read_merged },
	{ "dumps", read_dump_count },
	{ "process", read_process },
	{ "counter", read_counter },
	{ "object", read_object },
	{ "function", read_function },
	{ "names-unread", read_names_unread },
	{ "labels", read_labels },
	{ "frame", frames_read_frame_fact },
	{ "inline", frames_read_inline_fact },
	{ "loss", read_loss },
	{ "warning", read_warning },
	{ "heap-point", read_heap_point },
	{ "heap-peak", read_heap_peak },
	{ "heap-sizes", read_heap_sizes },
	{ "sizes", traffic_read_sizes_fact },
	{ "mpi-peers", traffic_read_peers_fact },
	{ "path-groups", traffic_read_groups_fact },
	{ "time-axis", times_read_axis_fact },
	{ "times", times_read_times_fact },
	{ "time-error", times_read_error_fact },
	{ "time-range", times_read_range_fact },
	{ "rank-times", times_read_rank_fact },
	{ "resident", read_resident },
	{ "resident-sizes", times_read_resident_sizes_fact },
	{ "summed-ranks", rank_costs_read_ranks_fact },
	{ "rank-costs", rank_costs_read_costs_fact },
	{ "rank-idle", rank_costs_read_idle_fact },
	{ "imported", read_imported },
	{ "end", read_end },
};

/* A fact with an unknown key is skipped, so that new facts need no new version of the format. */
int facts_apply(struct dump_reader *reader, char *text, struct file_slot *file, struct error *err)
{
	char *value = strchrnul(text, '=');

	if (*value)
		*value++ = '\0';
	for (size_t i = 0; i < LENGTH(fact_readers); i++)
		if (!strcmp(text, fact_readers[i].key))
			return fact_readers[i].read(&(struct fact){ reader, value, file, err });
	return 0;
}
