/* import.c - what the readers of other tools' formats share; import.h says how they use it. */
#include "analyse/read/import/import.h"

#include <inttypes.h>
#include <string.h>

/* A binary input is held in memory, after decompression. */
enum { MAX_BINARY_BYTES = 1 << 30 };

int import_counter(struct import *import, struct counter counter, uint32_t *index, struct error *err)
{
	struct profile *profile = import->profile;
	struct import_counter own = { .column = profile_find_counter(profile, counter.name),
				      .period = counter.unit == UNIT_NANOSECONDS ? counter.period : 1 };

	for (*index = 0; *index < import->counters.count; ++*index)
		if (import->counters.items[*index].column == own.column)
			return 0;
	if (own.column != NO_INDEX) {
		own.earlier_period = profile->columns.items[own.column].counter.period;
		own.periods_differed = profile->columns.items[own.column].periods_differ;
	}
	counter.name = strings_intern(profile->strings, counter.name);
	counter.combine = string_ends(counter.name, "_MAX") ? COMBINE_MAX : COMBINE_SUM;
	counter.interval = counter.interval ?: ABSENT;
	counter.error = ABSENT;
	counter.period = 1;
	if (profile_counter(profile, &counter, &own.column, err) < 0)
		return -1;
	own.is_kept = read_keeps_counter(import->options, profile, own.column);
	*array_push(&import->counters) = own;
	return 0;
}

/* Replaces the period of 1 that import_counter() declared, once all values of the input have been seen. */
static void store_periods(const struct import *import)
{
	for (uint32_t i = 0; i < import->counters.count; i++) {
		const struct import_counter *own = &import->counters.items[i];
		struct column *column = &import->profile->columns.items[own->column];

		column->counter.period = common_period(own->earlier_period, own->period) ?: 1;
		column->periods_differ = own->periods_differed || (own->earlier_period && own->period &&
								   own->earlier_period != own->period);
	}
}

int import_labels(struct import *import, const struct process *process, const struct labels *labels,
		  struct error *err)
{
	struct labels own = labels ? *labels : import->profile->labels.items[0];
	uint32_t index;

	if (profile_process(import->profile, process, import->input->name, &index, err) < 0)
		return -1;
	own.process = index;
	import->labels = import->options->drop_labels ? 0 : profile_labels(import->profile, &own);
	return 0;
}

struct frame import_frame(struct import *import, const char *name, uint32_t object, uint64_t offset)
{
	name = name && *name ? strings_intern(import->profile->strings, name) : NULL;
	bool is_marker = name && !object && *name == '[' && string_ends(name, "]");

	/* A merged dump takes offset 0 to mean a marker or a fact, so no other frame may have it. */
	return (struct frame){ .offset = is_marker ? 0 : offset ?: 1,
			       .recorded_name = name,
			       .object = object,
			       .name = name,
			       .kind = is_marker ? FRAME_MARKER : name || object ? FRAME_NATIVE : FRAME_GENERATED,
			       .resolved = true };
}

uint32_t import_functions(struct import *import, struct frame frame, const struct import_function *functions,
			  uint32_t count)
{
	struct profile *profile = import->profile;
	uint32_t known = profile->frames.count, index = profile_frame(profile, &frame);
	const struct frame *old = &profile->frames.items[index];

	if (!count || (index < known && (old->source || !functions[0].source)))
		return index;
	for (uint32_t i = count; i--;) {
		if (i + 1 < count) {
			frame.inline_parent = profile_inline_parent(profile, &frame);
			frame.name = functions[i].name ?: strings_intern(profile->strings, "[inlined]");
		}
		frame.source = functions[i].source;
		frame.line = frame.source ? functions[i].line : 0;
	}
	profile->frames.items[index] = frame;
	return index;
}

uint32_t import_object(struct import *import, const char *path, const char *build_id)
{
	struct object object = import->profile->objects.items[0];

	if (!path || !*path)
		return 0;
	object.path = strings_intern(import->profile->strings, path);
	if (build_id && *build_id && !build_id[strspn(build_id, "0123456789abcdefABCDEF")])
		object.build_id = strings_intern(import->profile->strings, build_id);
	return profile_object(import->profile, &object);
}

int import_node(struct import *import, uint32_t *node, struct error *err)
{
	struct profile *profile = import->profile;

	*node = 0;
	if (input_check_stack(profile, import->stack.count, err) < 0)
		return -1;
	if (!import->stack.count) {
		struct frame frame = import_frame(import, "[unknown]", 0, 0);

		*array_push(&import->stack) = profile_frame(profile, &frame);
	}
	while (import->stack.count)
		*node = tree_child(&profile->tree, *node, import->stack.items[--import->stack.count]);
	return 0;
}

int import_add(struct import *import, uint32_t counter, uint32_t node, uint64_t count, uint64_t value,
	       struct error *err)
{
	struct profile *profile = import->profile;
	struct import_counter *own = &import->counters.items[counter];

	if (count > PROFILE_MAX_TOTAL || value > PROFILE_MAX_TOTAL)
		return error_set(err, "a value of %s is too large",
				 profile->columns.items[own->column].counter.name);
	own->period = common_period(own->period, (int64_t)value);
	if (!own->is_kept || (!count && !value) ||
	    (!line_filter_passes(&import->options->filter, count, value) &&
	     read_chooses_counter(import->options, profile, own->column)))
		return 0;
	/* The peak of a _LIVE counter is its highest value in the run, which these formats lack. */
	bool has_peak = !string_ends(profile->columns.items[own->column].counter.name, "_LIVE");
	return profile_add(
		profile, own->column, profile_place(profile, (struct place){ node, import->labels }),
		(struct amount){ (int64_t)count, (int64_t)value, has_peak ? (int64_t)value : 0 }, err);
}

int import_next_line(struct import *import, char **line, struct error *err)
{
	int rc;

	while ((rc = lines_next(&import->input->lines, line, err)) > 0 && **line == '#')
		continue;
	return rc;
}

bool import_skip(const char **at, const char *text)
{
	*at += strspn(*at, " \t");
	if (strncasecmp(*at, text, strlen(text)) != 0)
		return false;
	*at += strlen(text);
	return true;
}

bool import_take(const char **at, const char *prefix, unsigned base, uint64_t *number)
{
	return import_skip(at, prefix) && import_skip(at, "") && digits_take(at, base, number);
}

bool import_word(struct import *import, size_t width, uint64_t *number)
{
	*number = 0;
	if (import->size - import->position < width)
		return false;
	for (size_t i = 0; i < width; i++)
		*number |= (uint64_t)import->data[import->position++] << 8 * i;
	return true;
}

static int import_binary(const struct input_format *format, struct import *import, struct error *err)
{
	enum { CHUNK = 1 << 16 };
	ARRAY(char) data = { 0 };
	ssize_t got;

	do {
		array_extend(&data, import->size + CHUNK);
		got = input_stream_read(import->input->lines.input, data.items + import->size, CHUNK, err);
		import->size += got > 0 ? (size_t)got : 0;
	} while (got > 0 && import->size <= MAX_BINARY_BYTES);
	import->data = (const unsigned char *)data.items;
	import->input->cannot_salvage = got != 0;
	import->position = got ? import->size : 0;
	int rc = got < 0 ? -1
		 : got   ? error_set(err, "larger than %d MiB", MAX_BINARY_BYTES >> 20)
			 : format->import(import, err);
	array_free(&data);
	return rc;
}

int import_run(const struct input_format *format, struct input *input, struct error *err)
{
	struct import import = { .input = input, .profile = input->profile, .options = input->options };
	struct strings *strings = input->profile->strings;

	if (input->options->ranks)
		return error_set(err, "holds no MPI ranks for --ranks to choose from (read as %s)",
				 format->name);
	input->profile->dumps++;
	input->profile->has_imports = true;
	int rc = format->is_binary ? import_binary(format, &import, err) : format->import(&import, err);
	if (rc < 0) {
		input->failed_at = format->is_binary
					   ? strings_format(strings, "byte %zu", import.position)
					   : strings_format(strings, "line %" PRIu64, input->lines.number);
		input->hint = strings_format(strings, " (read as %s)", format->name);
	}
	store_periods(&import);
	array_free(&import.stack);
	array_free(&import.counters);
	return rc;
}
