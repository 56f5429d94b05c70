/* profile_proto.c - pprof's profile.proto. Its parts may come in any order and refer to one another, so the
 * file is walked once for each kind. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "analyse/base/libiberty.h"
#include "analyse/base/protobuf.h"
#include "analyse/model/pprof.h"
#include "analyse/read/import/import.h"

struct sample_type {
	const char *name;
	enum unit unit;
	uint64_t scale;
	uint32_t counter; /* NO_INDEX for a type that is another's count */
	uint32_t count;   /* the type that is its count, or NO_INDEX */
};

/* A mapping, a function or a location. */
struct item {
	uint64_t kind, id;
	const char *name, *source;
	uint64_t base;
	uint32_t index; /* of an object or a frame */
	bool is_defined;
};

struct proto {
	struct import *import;
	struct error *err;
	uint64_t numbers[PPROF_FIELDS];
	ARRAY(const char *) strings;
	ARRAY(struct sample_type) types;
	TABLE(struct item) items;
	ARRAY(uint64_t) values;
	const char *program, *period_type;
	bool has_unnamed;
};

/* Text can pass for a few fields, so every field must be one that a profile has, and some byte must not be
 * text. */
static bool recognises(const struct start *start)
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

static int malformed(const struct proto *p)
{
	return error_set(p->err, "truncated or corrupt: a field is malformed");
}

static int for_each(struct proto *p, unsigned id, int (*read)(struct proto *, struct wire))
{
	struct wire wire = { p->import->data, p->import->data + p->import->size };
	struct wire_field field;
	int rc;

	for (p->import->position = 0; (rc = wire_next_field(&wire, &field)) > 0;
	     p->import->position = (size_t)(wire.at - p->import->data))
		if (field.id == id && read(p, field.bytes) < 0)
			return -1;
	return rc < 0 ? malformed(p) : 0;
}

static int numbers_of(const struct proto *p, struct wire wire, uint64_t *numbers, size_t count)
{
	return wire_numbers(wire, numbers, count) < 0 ? malformed(p) : 0;
}

/* The empty string is NULL. */
static int string_at(const struct proto *p, uint64_t index, const char **text)
{
	*text = index < p->strings.count && *p->strings.items[index] ? p->strings.items[index] : NULL;
	return index < p->strings.count ? 0 : error_set(p->err, "truncated or corrupt: a string is missing");
}

static int read_string(struct proto *p, struct wire wire)
{
	if (wire.end - wire.at > LINES_MAX_LENGTH)
		return error_set(p->err, "a string is longer than %d MiB", LINES_MAX_LENGTH >> 20);
	char *text = xstrndup((const char *)wire.at, (size_t)(wire.end - wire.at));
	*array_push(&p->strings) = strings_intern(p->import->profile->strings, text);
	free(text);
	return 0;
}

static int read_type(struct proto *p, struct wire wire)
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

	if (p->types.count == 2 * PROFILE_MAX_COUNTERS)
		return error_set(p->err, "more than %d counters", PROFILE_MAX_COUNTERS);
	if (numbers_of(p, wire, numbers, TYPE_FIELDS) < 0 ||
	    string_at(p, numbers[TYPE_NAME], &type.name) < 0 || string_at(p, numbers[TYPE_UNIT], &unit) < 0)
		return -1;
	for (size_t i = 0; unit && i < LENGTH(units); i++)
		if (!strncasecmp(unit, units[i].name, strlen(units[i].name))) {
			type.unit = units[i].unit;
			type.scale = units[i].scale;
		}
	type.name = type.name ?: "samples";
	*array_push(&p->types) = type;
	return 0;
}

static int read_period_type(struct proto *p, struct wire wire)
{
	uint64_t numbers[TYPE_FIELDS];

	return numbers_of(p, wire, numbers, TYPE_FIELDS) ?: string_at(p, numbers[TYPE_NAME], &p->period_type);
}

static struct pprof_name name_of(const struct proto *p, const struct sample_type *type)
{
	struct strings *strings = p->import->profile->strings;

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

static int declare(struct proto *p, struct sample_type *type)
{
	uint64_t period = p->numbers[PPROF_PERIOD] <= PROFILE_MAX_TOTAL ? p->numbers[PPROF_PERIOD] : 0;
	struct counter counter = { .name = name_of(p, type).counter, .unit = type->unit };
	uint32_t known = p->import->counters.count;

	if (type->unit == UNIT_BYTES && period > 1 && !string_compare(p->period_type, "space"))
		counter.interval = (int64_t)period;
	if (type->scale == 1 && type->name == p->period_type)
		counter.period = (int64_t)period;
	if (counter.interval || type->unit == UNIT_NANOSECONDS || !strcasecmp(type->name, "samples"))
		counter.method = METHOD_SAMPLED;
	if (import_counter(p->import, counter, &type->counter, p->err) < 0)
		return -1;
	return type->counter < known ? error_set(p->err, "two sample types are both %s", counter.name) : 0;
}

/* The default comes first. For pprof, that is the last type unless another is named. */
static int declare_counters(struct proto *p)
{
	struct sample_type *types = p->types.items;
	uint32_t first = p->types.count - 1;
	const char *preferred;

	if (!p->types.count)
		return error_set(p->err, "truncated or corrupt: there is no sample type");
	if (string_at(p, p->numbers[PPROF_DEFAULT_TYPE], &preferred) < 0)
		return -1;
	for (uint32_t i = 0; i < p->types.count; i++) {
		if (i && types[i - 1].unit == UNIT_COUNT && types[i - 1].count == NO_INDEX &&
		    !string_compare(types[i - 1].name, name_of(p, &types[i]).count)) {
			types[i].count = i - 1;
			types[i - 1].counter = NO_INDEX;
		}
		if (types[i].name == preferred)
			first = i;
	}
	first += types[first].counter == NO_INDEX;
	int rc = declare(p, &types[first]);
	for (uint32_t i = 0; rc == 0 && i < p->types.count; i++)
		if (i != first && types[i].counter != NO_INDEX)
			rc = declare(p, &types[i]);
	return rc;
}

static int define(struct proto *p, struct item item)
{
	uint32_t known = p->items.count;

	item.is_defined = true;
	return table_intern(&p->items, &item, offsetof(struct item, name)) == known
		       ? 0
		       : error_set(p->err, "an id is defined twice");
}

static int find(struct proto *p, unsigned kind, uint64_t id, struct item *item)
{
	*item = (struct item){ .kind = kind, .id = id };
	uint32_t index = table_intern(&p->items, item, offsetof(struct item, name));

	*item = p->items.items[index];
	return item->is_defined ? 0 : error_set(p->err, "truncated or corrupt: an id is not defined");
}

static int read_mapping(struct proto *p, struct wire wire)
{
	uint64_t numbers[MAPPING_FIELDS];
	const char *path;

	if (numbers_of(p, wire, numbers, MAPPING_FIELDS) < 0 ||
	    string_at(p, numbers[MAPPING_FILE], &path) < 0)
		return -1;
	if (!p->items.count && path)
		p->program = strings_intern(p->import->profile->strings, path_base(path));
	return define(p, (struct item){ PPROF_MAPPING, numbers[MAPPING_ID],
					.base = numbers[MAPPING_START] - numbers[MAPPING_OFFSET],
					.index = import_object(p->import, path) });
}

static int read_function(struct proto *p, struct wire wire)
{
	struct item item = { .kind = PPROF_FUNCTION };
	uint64_t numbers[FUNCTION_FIELDS];

	if (numbers_of(p, wire, numbers, FUNCTION_FIELDS) < 0 ||
	    string_at(p, numbers[FUNCTION_SYMBOL] ?: numbers[FUNCTION_NAME], &item.name) < 0 ||
	    string_at(p, numbers[FUNCTION_FILE], &item.source) < 0)
		return -1;
	item.id = numbers[FUNCTION_ID];
	return define(p, item);
}

/* A location's lines come innermost first; the last is the function that the others were inlined into. */
struct place_line {
	struct item function;
	uint32_t line;
};

static uint32_t add_frame(struct proto *p, const struct item *mapping, uint64_t address,
			  const struct place_line *lines, uint32_t count)
{
	struct profile *profile = p->import->profile;
	uint32_t made_up = 0; /* keeps the lines of a function apart where there are no addresses */

	for (uint32_t i = 0; i < count; i++)
		made_up = made_up * 31 + lines[i].line +
			  (i + 1 < count ? htab_hash_string(lines[i].function.name ?: "") : 0) +
			  htab_hash_string(lines[i].function.source ?: "");
	struct frame frame = import_frame(p->import, count ? lines[count - 1].function.name : NULL,
					  mapping->index, address ? address - mapping->base : made_up);
	uint32_t known = profile->frames.count, index = profile_frame(profile, &frame);
	p->has_unnamed |= !frame.name;
	for (uint32_t i = count; index == known && i--;) {
		if (i + 1 < count) {
			frame.inline_parent = profile_inline_parent(profile, &frame);
			frame.name = lines[i].function.name ?: strings_intern(profile->strings, "[inlined]");
		}
		frame.source = lines[i].function.source;
		frame.line = frame.source ? lines[i].line : 0;
		profile->frames.items[index] = frame;
	}
	return index;
}

static int read_location(struct proto *p, struct wire wire)
{
	uint64_t numbers[LOCATION_FIELDS], line[LINE_FIELDS];
	ARRAY(struct place_line) lines = { 0 };
	struct item mapping = { 0 };
	struct wire_field field;
	int rc = numbers_of(p, wire, numbers, LOCATION_FIELDS);

	if (rc == 0 && numbers[LOCATION_MAPPING])
		rc = find(p, PPROF_MAPPING, numbers[LOCATION_MAPPING], &mapping);
	while (rc == 0 && wire_next_field(&wire, &field) > 0) {
		if (field.id != LOCATION_LINE)
			continue;
		struct place_line *next = array_push(&lines);
		rc = numbers_of(p, field.bytes, line, LINE_FIELDS)
			     ?: find(p, PPROF_FUNCTION, line[LINE_FUNCTION], &next->function);
		next->line = line[LINE_NUMBER] <= UINT32_MAX ? (uint32_t)line[LINE_NUMBER] : 0;
		if (lines.count > PROFILE_MAX_DEPTH)
			rc = profile_refuse_depth(p->err);
	}
	if (rc == 0)
		rc = define(p, (struct item){ PPROF_LOCATION, numbers[LOCATION_ID],
					      .index = add_frame(p, &mapping, numbers[LOCATION_ADDRESS],
								 lines.items, lines.count) });
	array_free(&lines);
	return rc;
}

static int read_label(struct proto *p, struct wire wire, struct process *process, struct labels *labels)
{
	uint64_t numbers[LABEL_FIELDS];
	const char *key, *text;

	if (numbers_of(p, wire, numbers, LABEL_FIELDS) < 0 || string_at(p, numbers[LABEL_KEY], &key) < 0 ||
	    string_at(p, numbers[LABEL_TEXT], &text) < 0)
		return -1;
	if (!string_compare(key, "thread"))
		labels->thread_name = text;
	else if (!string_compare(key, "process"))
		process->program = text;
	else if (!string_compare(key, "rank") && !(text && digits_parse_decimal(text, &process->mpi_rank)))
		process->mpi_rank = ABSENT;
	return 0;
}

static int read_list(struct proto *p, struct wire_field field)
{
	struct item location;
	uint64_t number;
	int rc;

	while ((rc = wire_next_varint(&field.bytes, &number)) > 0) {
		if (field.id == SAMPLE_VALUES && number > INT64_MAX)
			return error_set(p->err, "a value is negative, as in the difference of two profiles; "
						 "give one of them to -b");
		if (p->values.count > p->types.count || p->import->stack.count > PROFILE_MAX_DEPTH)
			break; /* read_sample() says which */
		if (field.id == SAMPLE_VALUES)
			*array_push(&p->values) = number;
		else if (find(p, PPROF_LOCATION, number, &location) < 0)
			return -1;
		else
			*array_push(&p->import->stack) = location.index;
	}
	return rc < 0 ? malformed(p) : 0;
}

static int read_sample(struct proto *p, struct wire wire)
{
	struct labels labels = p->import->profile->labels.items[0];
	struct process process;
	struct wire_field field;
	uint32_t node;
	int rc;

	record_clear(&process, process_fields);
	process.program = p->program;
	if (p->numbers[PPROF_DURATION_NANOS] && p->numbers[PPROF_DURATION_NANOS] <= INT64_MAX)
		process.duration_ns = (int64_t)p->numbers[PPROF_DURATION_NANOS];
	p->values.count = 0;
	while ((rc = wire_next_field(&wire, &field)) > 0)
		if ((field.id == SAMPLE_LABEL && read_label(p, field.bytes, &process, &labels) < 0) ||
		    (field.id <= SAMPLE_VALUES && read_list(p, field) < 0))
			return -1;
	if (rc < 0)
		return malformed(p);
	if (import_node(p->import, &node, p->err) < 0 ||
	    import_labels(p->import, &process, &labels, p->err) < 0)
		return -1;
	if (p->values.count != p->types.count)
		return error_set(p->err, "a sample does not have one value for each sample type");
	for (uint32_t i = 0; rc == 0 && i < p->values.count; i++) {
		const struct sample_type *type = &p->types.items[i];
		uint64_t value, count = type->count != NO_INDEX    ? p->values.items[type->count]
					: type->unit == UNIT_COUNT ? p->values.items[i]
								   : 0;

		if (__builtin_mul_overflow(p->values.items[i], type->scale, &value))
			value = UINT64_MAX;
		if (type->counter != NO_INDEX)
			rc = import_add(p->import, type->counter, node, count, value, p->err);
	}
	return rc;
}

static int read_comments(struct proto *p, struct wire wire)
{
	struct profile *profile = p->import->profile;
	const char *text;

	for (uint64_t index; wire_next_varint(&wire, &index) > 0;) {
		if (string_at(p, index, &text) < 0)
			return -1;
		if (text && string_starts(text, PPROF_NOTE))
			profile_add_warning(
				profile, strings_intern(profile->strings, text + strlen(PPROF_NOTE)), false);
	}
	return 0;
}

static int read_proto(struct import *import, struct error *err)
{
	struct proto p = { .import = import, .err = err };

	/* Without its tables, nothing of a profile can be read. */
	import->is_refusal = true;
	int rc = for_each(&p, PPROF_STRING, read_string);
	rc = rc
		     ?: numbers_of(&p, (struct wire){ import->data, import->data + import->size }, p.numbers,
				   PPROF_FIELDS);
	rc = rc ?: for_each(&p, PPROF_SAMPLE_TYPE, read_type);
	rc = rc ?: for_each(&p, PPROF_PERIOD_TYPE, read_period_type);
	rc = rc ?: declare_counters(&p);
	rc = rc ?: for_each(&p, PPROF_MAPPING, read_mapping);
	rc = rc ?: for_each(&p, PPROF_FUNCTION, read_function);
	rc = rc ?: for_each(&p, PPROF_LOCATION, read_location);
	rc = rc ?: for_each(&p, PPROF_COMMENT, read_comments);
	import->is_refusal = rc < 0;
	rc = rc ?: for_each(&p, PPROF_SAMPLE, read_sample);
	if (p.has_unnamed)
		profile_warn(import->profile,
			     "%s has addresses without names; pprof -proto can add them from the binary.",
			     import->name);
	array_free(&p.strings);
	array_free(&p.types);
	table_free(&p.items);
	array_free(&p.values);
	return rc;
}

const struct importer pprof_importer = { "profile.proto", true, recognises, read_proto };
