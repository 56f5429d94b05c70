#include "analyse/read/import/import.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "analyse/base/libiberty.h"

char *import_first_line(const char *bytes, size_t size)
{
	char *text = xstrndup(bytes, size), *at = text + (string_starts(text, "\xef\xbb\xbf") ? 3 : 0);

	while (*(at += strspn(at, " \t\r\n")) == '#')
		at += strcspn(at, "\r\n");
	size_t length = strcspn(at, "\r\n");
	while (length && isblank((unsigned char)at[length - 1]))
		length--;
	at[length] = '\0';
	return memmove(text, at, length + 1);
}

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

/* The periods are known only now. */
static void settle_periods(const struct import *import)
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

	if (process && profile_process(import->profile, process, import->name, &index, err) < 0)
		return -1;
	own.process = process ? index : ABSENT;
	import->labels = import->options->drop_labels || !process ? 0 : profile_labels(import->profile, &own);
	return 0;
}

uint32_t import_object(struct import *import, const char *path)
{
	struct object object = import->profile->objects.items[0];

	object.path = strings_intern(import->profile->strings, path ?: "");
	return profile_object(import->profile, &object);
}

struct frame import_frame(struct import *import, const char *name, uint32_t object, uint64_t offset)
{
	name = name && *name ? strings_intern(import->profile->strings, name) : NULL;
	bool is_marker = name && !object && *name == '[' && string_ends(name, "]");

	/* In a merged dump, only markers and facts have offset 0. */
	return (struct frame){ .offset = is_marker ? 0 : offset ?: 1,
			       .recorded_name = name,
			       .object = object,
			       .name = name,
			       .kind = is_marker ? FRAME_MARKER : name || object ? FRAME_NATIVE : FRAME_GENERATED,
			       .resolved = true };
}

int import_node(struct import *import, uint32_t *node, struct error *err)
{
	struct profile *profile = import->profile;

	*node = 0;
	if (import->stack.count > PROFILE_MAX_DEPTH)
		return profile_refuse_depth(err);
	if (profile->tree.nodes.count > PROFILE_MAX_NODES)
		return error_set(err, "more than %d distinct stacks", PROFILE_MAX_NODES);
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
	bool has_peak = !string_ends(profile->columns.items[own->column].counter.name, "_LIVE");
	return profile_add(
		profile, own->column, profile_place(profile, (struct place){ node, import->labels }),
		(struct amount){ (int64_t)count, (int64_t)value, has_peak ? (int64_t)value : 0 }, err);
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

static int read_whole(const struct importer *importer, struct import *import, struct error *err)
{
	enum { CHUNK = 1 << 16 };
	ARRAY(char) data = { 0 };
	ssize_t got;

	do {
		array_extend(&data, import->size + CHUNK);
		got = input_stream_read(import->lines->input, data.items + import->size, CHUNK, err);
		import->size += got > 0 ? (size_t)got : 0;
	} while (got > 0 && import->size <= IMPORT_MAX_SIZE);
	import->data = (const unsigned char *)data.items;
	import->is_refusal = got != 0;
	import->position = got ? import->size : 0;
	int rc = got < 0 ? -1
		 : got   ? error_set(err, "larger than %d MiB", IMPORT_MAX_SIZE >> 20)
			 : importer->read(import, err);
	array_free(&data);
	return rc;
}

int import_run(const struct importer *importer, struct profile *profile, struct lines *lines,
	       const char *name, const struct read_options *options, struct error *err)
{
	struct import import = { .profile = profile, .options = options, .name = name, .lines = lines };

	profile->dumps++;
	profile->has_imports = true;
	int rc = importer->is_binary ? read_whole(importer, &import, err) : importer->read(&import, err);
	const char *place = importer->is_binary
				    ? strings_format(profile->strings, "byte %zu", import.position)
				    : strings_format(profile->strings, "line %" PRIu64, lines->number);
	settle_periods(&import);
	array_free(&import.stack);
	array_free(&import.counters);
	if (rc == 0)
		return 0;
	if (!options->salvage || import.is_refusal)
		return error_set(err, "%s: %s: %s (read as %s)", name, place, err->message, importer->name);
	profile_warn(profile, "Only part of %s was salvaged; everything from %s on is missing (%s).", name,
		     place, err->message);
	return 0;
}
