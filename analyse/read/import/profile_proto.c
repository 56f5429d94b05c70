/* profile_proto.c - reads pprof's profile.proto; model/pprof.h has its field numbers. The fields of a profile
 * may come in any order and refer to one another by id, so the input is walked once for each kind. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "analyse/base/demangle.h"
#include "analyse/base/libiberty.h"
#include "analyse/base/names.h"
#include "analyse/base/pattern.h"
#include "analyse/base/protobuf.h"
#include "analyse/model/pprof.h"
#include "analyse/read/import/import.h"

/* Each sample has one value for each of these. A pair such as alloc_objects and alloc_space becomes one
 * counter. */
struct sample_type {
	const char *name;
	enum unit unit;
	uint64_t scale;   /* converts a value to `unit` */
	uint32_t counter; /* from import_counter(); NO_INDEX if this type is the count of the next */
	uint32_t count;   /* the index of the type that counts this one's events, or NO_INDEX */
};

/* A mapping, a function or a location, which other messages refer to by its id. */
struct definition {
	uint64_t kind, id;         /* the key; `kind` is PPROF_MAPPING, PPROF_FUNCTION or PPROF_LOCATION */
	const char *name, *source; /* of a function */
	uint64_t base;             /* of a mapping: the address of file offset 0 */
	uint32_t index;            /* a mapping's object, or a location's frame */
	bool is_defined;
	bool is_dropped;     /* the profile asks to drop this function, or one of those at this location */
	bool is_partly_kept; /* the dropped function is inlined, and the location's frame is that of its
				callers */
};

struct proto_reader {
	struct import *import;
	struct error *err;
	uint64_t numbers[PPROF_FIELDS]; /* the profile's numeric fields, by field number */
	ARRAY(const char *) strings;
	ARRAY(struct sample_type) types;
	TABLE(struct definition) definitions;
	ARRAY(uint64_t) values; /* of the sample that is being read */
	const char *program, *period_type;
	struct pattern *drop, *keep;        /* NULL if the profile has none */
	ARRAY(struct definition) locations; /* of the sample that is being read, innermost first */
	bool has_unnamed;
};

/* The format has no magic number, and text can parse as a few fields. So the first fields must be ones that
 * a profile has, and one of the first 64 bytes must be a control character below tab. */
static bool recognises(const struct input_start *start)
{
	struct wire wire = { (const unsigned char *)start->bytes,
			     (const unsigned char *)start->bytes + start->size };
	struct wire_field field;
	unsigned fields = 0;

	for (; fields < 4 && wire_next_field(&wire, &field) > 0; fields++)
		if (field.id > PPROF_FIELDS || (field.id <= PPROF_STRING && !field.has_bytes))
			return false;
	for (size_t i = 0; fields >= 2 && i < start->size && i < 64; i++)
		if ((unsigned char)start->bytes[i] < '\t')
			return true;
	return false;
}

static int fail_malformed(const struct proto_reader *reader)
{
	return error_set(reader->err, "truncated or corrupt: a field is malformed");
}

static int for_each_field(struct proto_reader *reader, unsigned id,
			  int (*read)(struct proto_reader *, struct wire))
{
	struct wire wire = { reader->import->data, reader->import->data + reader->import->size };
	struct wire_field field;
	int rc;

	for (reader->import->position = 0; (rc = wire_next_field(&wire, &field)) > 0;
	     reader->import->position = (size_t)(wire.at - reader->import->data))
		if (field.id == id && read(reader, field.bytes) < 0)
			return -1;
	return rc < 0 ? fail_malformed(reader) : 0;
}

static int read_numbers(const struct proto_reader *reader, struct wire wire, uint64_t *numbers, size_t count)
{
	return wire_numbers(wire, numbers, count) < 0 ? fail_malformed(reader) : 0;
}

/* Looks an index up in the string table. The empty string gives NULL. */
static int string_at(const struct proto_reader *reader, uint64_t index, const char **text)
{
	*text = index < reader->strings.count && *reader->strings.items[index] ? reader->strings.items[index]
									       : NULL;
	return index < reader->strings.count
		       ? 0
		       : error_set(reader->err, "truncated or corrupt: a string is missing");
}

static int read_string(struct proto_reader *reader, struct wire wire)
{
	if (wire.end - wire.at > LINES_MAX_LENGTH)
		return error_set(reader->err, "a string is longer than %d MiB", LINES_MAX_LENGTH >> 20);
	char *text = xstrndup((const char *)wire.at, (size_t)(wire.end - wire.at));
	*array_push(&reader->strings) = strings_intern(reader->import->profile->strings, text);
	free(text);
	return 0;
}

static int read_type(struct proto_reader *reader, struct wire wire)
{
	static const struct {
		const char *name;
		enum unit unit;
		uint64_t scale;
	} units[] = {
		{ "nanosecond", UNIT_NANOSECONDS, 1 },
		{ "microsecond", UNIT_NANOSECONDS, 1000 },
		{ "millisecond", UNIT_NANOSECONDS, 1000000 },
		{ "second", UNIT_NANOSECONDS, 1000000000 },
		{ "byte", UNIT_BYTES, 1 },
		{ "kilobyte", UNIT_BYTES, 1 << 10 },
		{ "megabyte", UNIT_BYTES, 1 << 20 },
		{ "nanojoule", UNIT_NANOJOULES, 1 },
	};
	struct sample_type type = { .scale = 1, .count = NO_INDEX };
	uint64_t numbers[TYPE_FIELDS];
	const char *unit;

	if (reader->types.count == 2 * PROFILE_MAX_COUNTERS)
		return error_set(reader->err, "more than %d counters", PROFILE_MAX_COUNTERS);
	if (read_numbers(reader, wire, numbers, TYPE_FIELDS) < 0 ||
	    string_at(reader, numbers[TYPE_NAME], &type.name) < 0 ||
	    string_at(reader, numbers[TYPE_UNIT], &unit) < 0)
		return -1;
	for (size_t i = 0; unit && i < LENGTH(units); i++)
		if (!strncasecmp(unit, units[i].name, strlen(units[i].name))) {
			type.unit = units[i].unit;
			type.scale = units[i].scale;
		}
	type.name = type.name ?: "samples";
	*array_push(&reader->types) = type;
	return 0;
}

static int read_period_type(struct proto_reader *reader, struct wire wire)
{
	uint64_t numbers[TYPE_FIELDS];

	return read_numbers(reader, wire, numbers, TYPE_FIELDS)
		       ?: string_at(reader, numbers[TYPE_NAME], &reader->period_type);
}

static struct pprof_name name_of(const struct proto_reader *reader, const struct sample_type *type)
{
	struct strings *strings = reader->import->profile->strings;

	for (size_t i = 0; i < LENGTH(pprof_names); i++)
		if (!strcmp(type->name, pprof_names[i].value))
			return pprof_names[i];
	char *upper = xstrdup(type->name);
	for (char *at = upper; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	struct pprof_name name = { strings_intern(strings, upper),
				   strings_format(strings, "%s" PPROF_COUNT_SUFFIX, type->name), type->name };
	free(upper);
	return name;
}

static int declare_counter(struct proto_reader *reader, struct sample_type *type)
{
	uint64_t period =
		reader->numbers[PPROF_PERIOD] <= PROFILE_MAX_TOTAL ? reader->numbers[PPROF_PERIOD] : 0;
	struct counter counter = { .name = name_of(reader, type).counter, .unit = type->unit };
	uint32_t known = reader->import->counters.count;

	if (type->unit == UNIT_BYTES && period > 1 && !string_compare(reader->period_type, "space"))
		counter.interval = (int64_t)period;
	if (type->scale == 1 && type->name == reader->period_type)
		counter.period = (int64_t)period;
	if (counter.interval || type->unit == UNIT_NANOSECONDS || !strcasecmp(type->name, "samples"))
		counter.method = METHOD_SAMPLED;
	if (import_counter(reader->import, counter, &type->counter, reader->err) < 0)
		return -1;
	return type->counter < known ? error_set(reader->err, "two sample types are both %s", counter.name)
				     : 0;
}

/* ipp's default counter is the first to be declared, so pprof's default goes first. That is the last sample
 * type, unless the profile names another. */
static int declare_counters(struct proto_reader *reader)
{
	struct sample_type *types = reader->types.items;
	uint32_t first = reader->types.count - 1;
	const char *preferred;

	if (!reader->types.count)
		return error_set(reader->err, "truncated or corrupt: there is no sample type");
	if (string_at(reader, reader->numbers[PPROF_DEFAULT_TYPE], &preferred) < 0)
		return -1;
	for (uint32_t i = 0; i < reader->types.count; i++) {
		if (i && types[i - 1].unit == UNIT_COUNT && types[i - 1].count == NO_INDEX &&
		    !string_compare(types[i - 1].name, name_of(reader, &types[i]).count)) {
			types[i].count = i - 1;
			types[i - 1].counter = NO_INDEX;
		}
		if (types[i].name == preferred)
			first = i;
	}
	first += types[first].counter == NO_INDEX;
	int rc = declare_counter(reader, &types[first]);
	for (uint32_t i = 0; rc == 0 && i < reader->types.count; i++)
		if (i != first && types[i].counter != NO_INDEX)
			rc = declare_counter(reader, &types[i]);
	return rc;
}

static int add_definition(struct proto_reader *reader, struct definition item)
{
	uint32_t known = reader->definitions.count;

	item.is_defined = true;
	return table_intern(&reader->definitions, &item, offsetof(struct definition, name)) == known
		       ? 0
		       : error_set(reader->err, "an id is defined twice");
}

static int find_definition(struct proto_reader *reader, unsigned kind, uint64_t id, struct definition *item)
{
	*item = (struct definition){ .kind = kind, .id = id };

	*item = *table_entry(&reader->definitions, item, offsetof(struct definition, name));
	return item->is_defined ? 0 : error_set(reader->err, "truncated or corrupt: an id is not defined");
}

static int read_mapping(struct proto_reader *reader, struct wire wire)
{
	uint64_t numbers[MAPPING_FIELDS];
	const char *path, *build_id;

	if (read_numbers(reader, wire, numbers, MAPPING_FIELDS) < 0 ||
	    string_at(reader, numbers[MAPPING_FILE], &path) < 0 ||
	    string_at(reader, numbers[MAPPING_BUILD_ID], &build_id) < 0)
		return -1;
	if (!reader->definitions.count && path)
		reader->program = strings_intern(reader->import->profile->strings, path_base(path));
	return add_definition(reader,
			      (struct definition){ PPROF_MAPPING, numbers[MAPPING_ID],
						   .base = numbers[MAPPING_START] - numbers[MAPPING_OFFSET],
						   .index = import_object(reader->import, path, build_id) });
}

static int read_pattern(struct proto_reader *reader, unsigned field, struct pattern **pattern)
{
	const char *text;

	if (string_at(reader, reader->numbers[field], &text) < 0)
		return -1;
	return text && !(*pattern = pattern_compile(text, reader->err)) ? -1 : 0;
}

/* The writer of a profile can ask that some functions, such as its allocator's, be dropped with all that they
 * call. Its patterns are meant for demangled names without their parameters. */
static bool is_dropped(const struct proto_reader *reader, const char *symbol)
{
	if (!reader->drop || !symbol)
		return false;
	char *name = xstrdup(demangle(symbol, NAMES_CXXFILT, reader->import->profile->strings));
	const char *close = name, *list;

	while ((list = name_next_list(name, close, &close)) && *list != '(')
		continue;
	if (list)
		name[list - name] = '\0';
	bool matches =
		pattern_covers(reader->drop, name) && !(reader->keep && pattern_covers(reader->keep, name));
	free(name);
	return matches;
}

static int read_function(struct proto_reader *reader, struct wire wire)
{
	struct definition item = { .kind = PPROF_FUNCTION };
	uint64_t numbers[FUNCTION_FIELDS];

	if (read_numbers(reader, wire, numbers, FUNCTION_FIELDS) < 0 ||
	    string_at(reader, numbers[FUNCTION_SYMBOL] ?: numbers[FUNCTION_NAME], &item.name) < 0 ||
	    string_at(reader, numbers[FUNCTION_FILE], &item.source) < 0)
		return -1;
	item.id = numbers[FUNCTION_ID];
	item.is_dropped = is_dropped(reader, item.name);
	return add_definition(reader, item);
}

static uint32_t hash_text(const char *text)
{
	return text ? (uint32_t)hash_bytes(text, strlen(text)) : 0;
}

static uint32_t add_frame(struct proto_reader *reader, const struct definition *mapping, uint64_t address,
			  const struct import_function *lines, uint32_t count)
{
	uint32_t pseudo_offset = 0; /* tells a function's lines apart if the location has no address */

	for (uint32_t i = 0; i < count; i++)
		pseudo_offset = pseudo_offset * 31 + lines[i].line +
				(i + 1 < count ? hash_text(lines[i].name) : 0) + hash_text(lines[i].source);
	struct frame frame = import_frame(reader->import, count ? lines[count - 1].name : NULL,
					  mapping->index, address ? address - mapping->base : pseudo_offset);
	reader->has_unnamed |= !frame.name;
	return import_functions(reader->import, frame, lines, count);
}

/* A location's lines come innermost first; the last is the function that the others were inlined into. */
static int read_location(struct proto_reader *reader, struct wire wire)
{
	uint64_t numbers[LOCATION_FIELDS], line[LINE_FIELDS];
	ARRAY(struct import_function) lines = { 0 };
	struct definition mapping = { 0 }, function = { 0 };
	struct wire_field field;
	uint32_t dropped = 0; /* how many of the lines */
	int rc = read_numbers(reader, wire, numbers, LOCATION_FIELDS);

	if (rc == 0 && numbers[LOCATION_MAPPING])
		rc = find_definition(reader, PPROF_MAPPING, numbers[LOCATION_MAPPING], &mapping);
	while (rc == 0 && wire_next_field(&wire, &field) > 0) {
		if (field.id != LOCATION_LINE)
			continue;
		rc = read_numbers(reader, field.bytes, line, LINE_FIELDS)
			     ?: find_definition(reader, PPROF_FUNCTION, line[LINE_FUNCTION], &function);
		*array_push(&lines) = (struct import_function){ function.name, function.source,
								line[LINE_NUMBER] <= UINT32_MAX
									? (uint32_t)line[LINE_NUMBER]
									: 0 };
		dropped = function.is_dropped ? lines.count : dropped;
		if (lines.count > PROFILE_MAX_DEPTH)
			rc = profile_refuse_depth(reader->err);
	}
	if (rc == 0) {
		struct definition location = { PPROF_LOCATION, numbers[LOCATION_ID],
					       .is_dropped = dropped != 0 };
		uint64_t address = numbers[LOCATION_ADDRESS];

		location.is_partly_kept = dropped && dropped < lines.count;
		location.index = location.is_partly_kept
					 ? add_frame(reader, &mapping, address, lines.items + dropped,
						     lines.count - dropped)
					 : add_frame(reader, &mapping, address, lines.items, lines.count);
		rc = add_definition(reader, location);
	}
	array_free(&lines);
	return rc;
}

static int read_label(struct proto_reader *reader, struct wire wire, struct process *process,
		      struct labels *labels)
{
	uint64_t numbers[LABEL_FIELDS];
	const char *key, *text;

	if (read_numbers(reader, wire, numbers, LABEL_FIELDS) < 0 ||
	    string_at(reader, numbers[LABEL_KEY], &key) < 0 ||
	    string_at(reader, numbers[LABEL_TEXT], &text) < 0)
		return -1;
	if (!string_compare(key, "thread"))
		labels->thread_name = text;
	else if (!string_compare(key, "process"))
		process->program = text;
	else if (!string_compare(key, "rank") && !(text && digits_parse_decimal(text, &process->mpi_rank)))
		process->mpi_rank = ABSENT;
	return 0;
}

/* Reads a sample's values or its locations. */
static int read_packed_list(struct proto_reader *reader, struct wire_field field)
{
	struct definition location;
	uint64_t number;
	int rc;

	while ((rc = wire_next_varint(&field.bytes, &number)) > 0) {
		if (field.id == SAMPLE_VALUES && number > INT64_MAX)
			return error_set(reader->err,
					 "a value is negative, as in the difference of two profiles; "
					 "give one of them to -b");
		if (reader->values.count > reader->types.count || reader->locations.count > PROFILE_MAX_DEPTH)
			break; /* read_sample() reports the excess */
		if (field.id == SAMPLE_VALUES)
			*array_push(&reader->values) = number;
		else if (find_definition(reader, PPROF_LOCATION, number, &location) < 0)
			return -1;
		else
			*array_push(&reader->locations) = location;
	}
	return rc < 0 ? fail_malformed(reader) : 0;
}

/* As in pprof, a stack ends before the outermost dropped function that has a caller which is not dropped. */
static void push_locations(struct proto_reader *reader)
{
	const struct definition *locations = reader->locations.items;
	uint32_t end = reader->locations.count;

	while (end && locations[end - 1].is_dropped)
		end--;
	while (end && !locations[end - 1].is_dropped)
		end--;
	end -= end && locations[end - 1].is_partly_kept;
	for (uint32_t i = end; i < reader->locations.count; i++)
		*array_push(&reader->import->stack) = locations[i].index;
}

static int read_sample(struct proto_reader *reader, struct wire wire)
{
	struct labels labels = reader->import->profile->labels.items[0];
	struct process process;
	struct wire_field field;
	uint32_t node;
	int rc;

	record_clear(&process, process_fields);
	process.program = reader->program;
	if (reader->numbers[PPROF_DURATION_NANOS] && reader->numbers[PPROF_DURATION_NANOS] <= INT64_MAX)
		process.duration_ns = (int64_t)reader->numbers[PPROF_DURATION_NANOS];
	reader->values.count = reader->locations.count = 0;
	while ((rc = wire_next_field(&wire, &field)) > 0)
		if ((field.id == SAMPLE_LABEL && read_label(reader, field.bytes, &process, &labels) < 0) ||
		    (field.id <= SAMPLE_VALUES && read_packed_list(reader, field) < 0))
			return -1;
	if (rc < 0)
		return fail_malformed(reader);
	if (reader->locations.count > PROFILE_MAX_DEPTH)
		return profile_refuse_depth(reader->err);
	push_locations(reader);
	if (import_node(reader->import, &node, reader->err) < 0 ||
	    import_labels(reader->import, &process, &labels, reader->err) < 0)
		return -1;
	if (reader->values.count != reader->types.count)
		return error_set(reader->err, "a sample does not have one value for each sample type");
	for (uint32_t i = 0; rc == 0 && i < reader->values.count; i++) {
		const struct sample_type *type = &reader->types.items[i];
		uint64_t value, count = type->count != NO_INDEX    ? reader->values.items[type->count]
					: type->unit == UNIT_COUNT ? reader->values.items[i]
								   : 0;

		if (__builtin_mul_overflow(reader->values.items[i], type->scale, &value))
			value = UINT64_MAX;
		if (type->counter != NO_INDEX)
			rc = import_add(reader->import, type->counter, node, count, value, reader->err);
	}
	return rc;
}

/* ipp-analyse writes its notes into a profile as comments. They become warnings again. */
static int read_comments(struct proto_reader *reader, struct wire wire)
{
	const char *text;

	for (uint64_t index; wire_next_varint(&wire, &index) > 0;) {
		if (string_at(reader, index, &text) < 0)
			return -1;
		if (text && string_starts(text, PPROF_NOTE))
			profile_warn(reader->import->profile, "%s", text + strlen(PPROF_NOTE));
	}
	return 0;
}

static int read_proto(struct import *import, struct error *err)
{
	struct proto_reader reader = { .import = import, .err = err };

	/* Every sample needs the tables of strings, types and locations, so damage to those leaves nothing to
	 * salvage. */
	import->input->cannot_salvage = true;
	int rc = for_each_field(&reader, PPROF_STRING, read_string);
	rc = rc
		     ?: read_numbers(&reader, (struct wire){ import->data, import->data + import->size },
				     reader.numbers, PPROF_FIELDS);
	rc = rc ?: for_each_field(&reader, PPROF_SAMPLE_TYPE, read_type);
	rc = rc ?: for_each_field(&reader, PPROF_PERIOD_TYPE, read_period_type);
	rc = rc ?: declare_counters(&reader);
	rc = rc ?: for_each_field(&reader, PPROF_MAPPING, read_mapping);
	rc = rc ?: read_pattern(&reader, PPROF_DROP_FRAMES, &reader.drop);
	rc = rc ?: read_pattern(&reader, PPROF_KEEP_FRAMES, &reader.keep);
	rc = rc ?: for_each_field(&reader, PPROF_FUNCTION, read_function);
	rc = rc ?: pattern_check(reader.drop, err) ?: pattern_check(reader.keep, err);
	rc = rc ?: for_each_field(&reader, PPROF_LOCATION, read_location);
	rc = rc ?: for_each_field(&reader, PPROF_COMMENT, read_comments);
	import->input->cannot_salvage = rc < 0;
	rc = rc ?: for_each_field(&reader, PPROF_SAMPLE, read_sample);
	if (reader.has_unnamed)
		profile_warn(import->profile,
			     "%s has addresses without names; pprof -proto can add them from the binary.",
			     import->input->name);
	array_free(&reader.strings);
	array_free(&reader.types);
	table_free(&reader.definitions);
	array_free(&reader.values);
	array_free(&reader.locations);
	pattern_free(reader.drop);
	pattern_free(reader.keep);
	return rc;
}

const struct input_format profile_proto_input_format = {
	.name = "profile.proto", .recognises = recognises, .import = read_proto, .is_binary = true
};
