/* pprof.c - profile.proto. Each counter's view by line and label is copied into one tree of locations, whose
 * nodes are the samples, so pprof shows the functions that ipp shows. */
#include <string.h>
#include <zlib.h>

#include "analyse/base/protobuf.h"
#include "analyse/driver/format.h"
#include "analyse/model/pprof.h"

/* pprof takes objects of one size without a build id or name for one, so each gets a range of its own. */
#define MAPPING_SIZE (UINT64_C(1) << 32)

struct series {
	struct counter counter;
	ARRAY(struct cost) costs[SIDES]; /* by node, in the counter's unit */
};

struct named_function {
	const char *symbol, *scope, *source;
};

struct exporter {
	const struct report *report;
	struct message profile, part, inner;
	TABLE(const char *) strings, mappings;
	TABLE(struct named_function) functions;
	TABLE(struct function) locations;
	TABLE(struct group) groups;
	struct tree tree; /* a child of the root has a group for its key, and the others a location's id */
	ARRAY(struct series) series;
};

static uint64_t string_index(struct exporter *e, const char *text)
{
	struct strings *strings = e->report->profile->strings;

	text = strings_intern(strings, text_valid(text ?: "", strings));
	return table_intern(&e->strings, &text, sizeof(text));
}

/* NULL unless all files with this path, on both sides, are one build. */
static const char *build_id_of(const struct exporter *e, const char *path)
{
	const struct profile *sides[SIDES] = { e->report->spec->run, e->report->spec->baseline };
	const struct object *found = NULL;

	for (enum side side = 0; side < SIDES; side++)
		for (uint32_t i = 1; sides[side] && i < sides[side]->objects.count; i++) {
			const struct object *object = &sides[side]->objects.items[i];

			if (object->path == path && found && found->build_id != object->build_id)
				return NULL;
			found = object->path == path ? object : found;
		}
	return found ? found->build_id : NULL;
}

static uint64_t mapping_id(struct exporter *e, const char *path)
{
	uint32_t known = e->mappings.count;
	uint64_t id = table_intern(&e->mappings, &path, sizeof(path)) + 1;

	if (id <= known)
		return id;
	message_add_number(&e->part, MAPPING_ID, id);
	message_add_number(&e->part, MAPPING_START, 2 * id * MAPPING_SIZE);
	message_add_number(&e->part, MAPPING_LIMIT, (2 * id + 1) * MAPPING_SIZE);
	message_add_number(&e->part, MAPPING_FILE, string_index(e, path));
	message_add_number(&e->part, MAPPING_BUILD_ID, string_index(e, build_id_of(e, path)));
	for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
		message_add_number(&e->part, field, true);
	message_add_part(&e->profile, PPROF_MAPPING, &e->part);
	return id;
}

static uint64_t function_id(struct exporter *e, const struct function *function)
{
	struct named_function named = { function->symbol, function->scope, function->source };
	uint32_t known = e->functions.count;
	uint64_t id = table_intern(&e->functions, &named, sizeof(named)) + 1;

	if (id <= known)
		return id;
	message_add_number(&e->part, FUNCTION_ID, id);
	message_add_number(&e->part, FUNCTION_NAME, string_index(e, function->name));
	/* Given a symbol that equals the name, pprof would cut all brackets out of it. */
	if (function->symbol != function->name)
		message_add_number(&e->part, FUNCTION_SYMBOL, string_index(e, function->symbol));
	message_add_number(&e->part, FUNCTION_FILE, string_index(e, function->source));
	message_add_part(&e->profile, PPROF_FUNCTION, &e->part);
	return id;
}

static uint32_t location_id(struct exporter *e, const struct view *view, const struct function *function)
{
	uint32_t known = e->locations.count,
		 id = table_intern(&e->locations, function, offsetof(struct function, role)) + 1;

	if (id <= known)
		return id;
	uint64_t mapping =
		function->file == view->functions.items[0].file ? 0 : mapping_id(e, function->file);
	message_add_number(&e->inner, LINE_FUNCTION, function_id(e, function));
	message_add_number(&e->inner, LINE_NUMBER, function->line);
	message_add_number(&e->part, LOCATION_ID, id);
	message_add_number(&e->part, LOCATION_MAPPING, mapping);
	message_add_part(&e->part, LOCATION_LINE, &e->inner);
	message_add_part(&e->profile, PPROF_LOCATION, &e->part);
	return id;
}

static void add_view(struct exporter *e, const struct view *view)
{
	uint32_t *moved = allocate(view->tree.nodes.count, sizeof(*moved));
	struct series *series = array_push(&e->series);

	series->counter = view->counter;
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const struct function *function = view_node_function(view, node);
		uint32_t parent = view->tree.nodes.items[node].parent;

		moved[node] =
			tree_child(&e->tree, moved[parent],
				   parent ? location_id(e, view, function)
					  : table_intern(&e->groups, &view->groups.items[function->group],
							 sizeof(struct group)));
		for (enum side side = 0; side < SIDES; side++) {
			struct cost cost = view_self(view, side, node);

			if (!cost.value && !cost.calls)
				continue;
			array_extend(&series->costs[side], (size_t)moved[node] + 1);
			cost_add(&series->costs[side].items[moved[node]],
				 (struct cost){ cost.value * view->counter.period, cost.calls },
				 view->counter.combine);
		}
	}
	free(moved);
}

static int add_counters(struct exporter *e, struct error *err)
{
	struct view_spec spec = *e->report->spec;
	int rc = 0;

	spec.options.by_line = true;
	spec.options.keys = (struct keys){ { KEY_THREAD, KEY_PROCESS, KEY_RANK, KEY_REGION, KEY_STATE }, 5 };
	for (uint32_t i = 0; rc == 0 && i < spec.run->columns.count; i++) {
		const struct counter *counter = &spec.run->columns.items[i].counter;
		uint32_t old = spec.baseline ? profile_find_counter(spec.baseline, counter->name) : 0;
		struct view view;

		if (old == NO_INDEX ||
		    (spec.baseline && spec.baseline->columns.items[old].counter.unit != counter->unit))
			continue;
		spec.counter = counter->name;
		rc = view_from_spec(&spec, &view, err);
		if (rc == 0)
			add_view(e, &view);
		view_free(&view);
	}
	return rc;
}

static void add_label(struct exporter *e, const char *key, const char *text)
{
	if (!text)
		return;
	message_add_number(&e->inner, LABEL_KEY, string_index(e, key));
	message_add_number(&e->inner, LABEL_TEXT, string_index(e, text));
	message_add_part(&e->part, SAMPLE_LABEL, &e->inner);
}

/* A baseline is written as pprof's own -diff_base writes it: negative, and with a label. */
static void add_sample(struct exporter *e, uint32_t node, enum side side)
{
	const struct node *nodes = e->tree.nodes.items;
	int64_t sign = side == SIDE_RUN ? 1 : -1;
	bool has_value = false;

	for (uint32_t i = 0; i < e->series.count; i++) {
		const struct series *series = &e->series.items[i];
		struct cost cost = node < series->costs[side].count ? series->costs[side].items[node]
								    : (struct cost){ 0 };

		message_add_varint(&e->inner, (uint64_t)(sign * cost.calls));
		message_add_varint(&e->inner, (uint64_t)(sign * cost.value));
		has_value |= cost.calls || cost.value;
	}
	if (!has_value) {
		e->inner.count = 0;
		return;
	}
	message_add_part(&e->part, SAMPLE_VALUES, &e->inner);
	for (; nodes[node].parent; node = nodes[node].parent)
		message_add_varint(&e->inner, nodes[node].key);
	message_add_part(&e->part, SAMPLE_LOCATIONS, &e->inner);
	const struct group *group = &e->groups.items[nodes[node].key];
	add_label(e, key_names[KEY_THREAD], group->thread);
	add_label(e, key_names[KEY_PROCESS], group->process);
	add_label(e, key_names[KEY_RANK], group->rank);
	add_label(e, key_names[KEY_REGION], group->region);
	add_label(e, key_names[KEY_STATE], group->state);
	add_label(e, "pprof::base", side == SIDE_BASELINE ? "true" : NULL);
	message_add_part(&e->profile, PPROF_SAMPLE, &e->part);
}

static struct pprof_name name_of(const struct counter *counter, struct strings *strings)
{
	for (size_t i = 0; i < LENGTH(pprof_names); i++)
		if (!strcmp(counter->name, pprof_names[i].counter))
			return pprof_names[i];
	return (struct pprof_name){ counter->name,
				    strings_format(strings, "%s" PPROF_COUNT_SUFFIX, counter->name),
				    counter->name };
}

static void add_type(struct exporter *e, unsigned field, const char *name, enum unit unit)
{
	message_add_number(&e->part, TYPE_NAME, string_index(e, name));
	message_add_number(&e->part, TYPE_UNIT, string_index(e, unit_names[unit]));
	message_add_part(&e->profile, field, &e->part);
}

static void add_description(struct exporter *e)
{
	const struct profile *profile = e->report->profile;
	const struct counter *chosen = &e->report->view->counter;
	const struct notes *notes = e->report->notes;
	int64_t duration_ns = 0;

	for (uint32_t i = 0; i < e->series.count; i++) {
		const struct counter *counter = &e->series.items[i].counter;

		add_type(e, PPROF_SAMPLE_TYPE, name_of(counter, profile->strings).count, UNIT_COUNT);
		add_type(e, PPROF_SAMPLE_TYPE, name_of(counter, profile->strings).value, counter->unit);
		if (counter->combine == COMBINE_MAX)
			message_add_number(&e->profile, PPROF_COMMENT,
					   string_index(e, strings_format(profile->strings,
									  "%s is each stack's maximum; "
									  "pprof's sums of it mean nothing.",
									  counter->name)));
	}
	for (uint32_t i = 0; i < profile->processes.count; i++)
		duration_ns = combined(COMBINE_MAX, duration_ns, profile->processes.items[i].duration_ns);
	message_add_number(&e->profile, PPROF_DURATION_NANOS, (uint64_t)duration_ns);
	add_type(e, PPROF_PERIOD_TYPE, name_of(chosen, profile->strings).value, chosen->unit);
	message_add_number(&e->profile, PPROF_PERIOD, (uint64_t)chosen->period);
	message_add_number(&e->profile, PPROF_DEFAULT_TYPE,
			   string_index(e, name_of(chosen, profile->strings).value));
	for (uint32_t i = 0; i < notes->sentences.count; i++)
		message_add_number(&e->profile, PPROF_COMMENT,
				   string_index(e, strings_format(profile->strings, PPROF_NOTE "%s",
								  notes->sentences.items[i])));
}

/* pprof takes the first mapping for the program's. */
static void add_program(struct exporter *e)
{
	const struct profile *profile = e->report->profile;

	for (uint32_t i = 1; profile->processes.count && !e->mappings.count && i < profile->objects.count;
	     i++)
		if (!string_compare(path_base(profile->objects.items[i].path),
				    profile->processes.items[0].program))
			mapping_id(e, profile->objects.items[i].path);
}

/* Compresses what the profile's message holds so far, and empties it. */
static void drain(struct exporter *e, z_stream *gzip, int flush, FILE *out)
{
	unsigned char block[16384];

	gzip->next_in = e->profile.items;
	gzip->avail_in = e->profile.count;
	do {
		gzip->next_out = block;
		gzip->avail_out = sizeof(block);
		deflate(gzip, flush);
		fwrite(block, 1, sizeof(block) - gzip->avail_out, out);
	} while (!gzip->avail_out);
	e->profile.count = 0;
}

static void exporter_free(struct exporter *e)
{
	for (uint32_t i = 0; i < e->series.count; i++)
		for (enum side side = 0; side < SIDES; side++)
			array_free(&e->series.items[i].costs[side]);
	array_free(&e->series);
	array_free(&e->profile);
	array_free(&e->part);
	array_free(&e->inner);
	table_free(&e->strings);
	table_free(&e->mappings);
	table_free(&e->functions);
	table_free(&e->locations);
	table_free(&e->groups);
	tree_free(&e->tree);
}

static int pprof_write(const struct report *report, struct output *out, struct error *err)
{
	struct exporter e = { .report = report };
	z_stream gzip = { 0 };

	if (deflateInit2(&gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return error_set(err, "out of memory");
	tree_init(&e.tree);
	string_index(&e, "");
	add_program(&e);
	int rc = add_counters(&e, err);
	if (rc == 0) {
		add_description(&e);
		for (uint32_t node = 1; node < e.tree.nodes.count; node++) {
			for (enum side side = 0; side < SIDES; side++)
				add_sample(&e, node, side);
			if (e.profile.count > 1 << 16)
				drain(&e, &gzip, Z_NO_FLUSH, out->stream);
		}
		for (uint32_t i = 0; i < e.strings.count; i++)
			message_add_bytes(&e.profile, PPROF_STRING, e.strings.items[i],
					  strlen(e.strings.items[i]));
		drain(&e, &gzip, Z_FINISH, out->stream);
	}
	deflateEnd(&gzip);
	exporter_free(&e);
	return rc;
}

const struct format pprof_format = {
	.option = { "--pprof", .help = "profile.proto, with every counter" },
	.write = pprof_write,
	.data = DATA_ALL_COUNTERS,
	.view = VIEW_WITH_LINES,
	.ranks = RANKS_SEPARATE,
	.output = OUTPUT_BINARY,
};
