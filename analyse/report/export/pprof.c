/* pprof.c - --pprof: profile.proto. Each counter's view by line and label is copied into one tree of
 * locations, whose nodes are the samples, so pprof shows the functions that ipp shows. */
#include <string.h>
#include <zlib.h>

#include "analyse/base/protobuf.h"
#include "analyse/driver/format.h"
#include "analyse/model/pprof.h"
#include "analyse/symbols/binary.h"

/* pprof merges mappings of equal size that have no build id or name, so each object gets an address range of
 * its own. */
#define MAPPING_SIZE (UINT64_C(1) << 32)

struct function_key {
	const char *symbol, *scope, *source;
};

struct path_build {
	const char *path; /* the key */
	const char *build_id;
	bool has_several; /* the run and the baseline have several builds there */
};

struct pprof_writer {
	const struct report *report;
	/* The whole message, the field of it that is being built, and a field of that. */
	struct message profile, part, inner;
	TABLE(const char *) strings, mappings;
	TABLE(struct path_build) builds;
	TABLE(struct function_key) functions;
	TABLE(struct function) locations;
	TABLE(struct group) groups;
	struct tree tree; /* a child of the root has a group for its key, and the others a location's id */
	/* A view per counter, with only that counter and its costs: by node of `tree`, and in the counter's
	 * unit rather than in periods. */
	ARRAY(struct view) series;
};

static uint64_t string_index(struct pprof_writer *w, const char *text)
{
	struct strings *strings = w->report->profile->strings;

	text = strings_intern(strings, text_valid(text ?: "", strings));
	return table_intern(&w->strings, &text, sizeof(text));
}

/* A profile of bare addresses, such as gperftools', has no build ids. Its names come from the files on disk
 * that are older than it is, so their build ids are the ones that go with those names. */
static const char *build_id_on_disk(const struct profile *profile, const char *path)
{
	struct binary binary;

	if (!profile->has_bare_addresses || !binary_open(&binary, path))
		return NULL;
	bool is_older = profile->oldest_input_ns != ABSENT && binary.mtime_ns <= profile->oldest_input_ns;
	const char *build_id = is_older ? strings_intern(profile->strings, binary.build_id) : NULL;
	binary_close(&binary);
	return build_id;
}

static void list_builds(struct pprof_writer *w, const struct profile *profile)
{
	for (uint32_t i = 1; profile && i < profile->objects.count; i++) {
		const struct path_build own = { profile->objects.items[i].path,
						profile->objects.items[i].build_id, false };
		struct path_build *build = table_entry(&w->builds, &own, sizeof(own.path));

		build->has_several |= build->build_id != own.build_id;
	}
}

/* Returns the build id of the object at this path, or NULL if there are several. */
static const char *build_id_of(const struct pprof_writer *w, const char *path)
{
	const struct path_build *build = table_find(&w->builds, &path, sizeof(path));

	return !build || build->has_several ? NULL : build->build_id ?: build_id_on_disk(w->report->profile, path);
}

static uint64_t mapping_id(struct pprof_writer *w, const char *path)
{
	uint32_t known = w->mappings.count;
	uint64_t id = table_intern(&w->mappings, &path, sizeof(path)) + 1;

	if (id <= known)
		return id;
	message_add_number(&w->part, MAPPING_ID, id);
	message_add_number(&w->part, MAPPING_START, 2 * id * MAPPING_SIZE);
	message_add_number(&w->part, MAPPING_LIMIT, (2 * id + 1) * MAPPING_SIZE);
	message_add_number(&w->part, MAPPING_FILE, string_index(w, path));
	message_add_number(&w->part, MAPPING_BUILD_ID, string_index(w, build_id_of(w, path)));
	for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
		message_add_number(&w->part, field, true);
	message_add_part(&w->profile, PPROF_MAPPING, &w->part);
	return id;
}

static uint64_t function_id(struct pprof_writer *w, const struct function *function)
{
	struct function_key named = { function->symbol, function->scope, function->source };
	uint32_t known = w->functions.count;
	uint64_t id = table_intern(&w->functions, &named, sizeof(named)) + 1;

	if (id <= known)
		return id;
	message_add_number(&w->part, FUNCTION_ID, id);
	message_add_number(&w->part, FUNCTION_NAME, string_index(w, function->name));
	/* The symbol is left out if it equals the name, since pprof would then cut all brackets out of the
	 * name. */
	if (function->symbol != function->name)
		message_add_number(&w->part, FUNCTION_SYMBOL, string_index(w, function->symbol));
	message_add_number(&w->part, FUNCTION_FILE, string_index(w, function->source));
	message_add_part(&w->profile, PPROF_FUNCTION, &w->part);
	return id;
}

static uint32_t location_id(struct pprof_writer *w, const struct view *view, const struct function *function)
{
	uint32_t known = w->locations.count,
		 id = table_intern(&w->locations, function, offsetof(struct function, role)) + 1;

	if (id <= known)
		return id;
	uint64_t mapping =
		function->file == view->functions.items[0].file ? 0 : mapping_id(w, function->file);
	message_add_number(&w->inner, LINE_FUNCTION, function_id(w, function));
	message_add_number(&w->inner, LINE_NUMBER, function->line);
	message_add_number(&w->part, LOCATION_ID, id);
	message_add_number(&w->part, LOCATION_MAPPING, mapping);
	message_add_part(&w->part, LOCATION_LINE, &w->inner);
	message_add_part(&w->profile, PPROF_LOCATION, &w->part);
	return id;
}

static void add_view(struct pprof_writer *w, const struct view *view)
{
	uint32_t *node_map = allocate(view->tree.nodes.count, sizeof(*node_map));
	struct view *series = array_push(&w->series);

	series->counter = view->counter;
	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		const struct function *function = view_node_function(view, node);
		uint32_t parent = view->tree.nodes.items[node].parent;

		node_map[node] =
			tree_child(&w->tree, node_map[parent],
				   parent ? location_id(w, view, function)
					  : table_intern(&w->groups, &view->groups.items[function->group],
							 sizeof(struct group)));
		for (enum side side = 0; side < SIDES; side++) {
			struct cost cost = view_self(view, side, node);

			cost.value *= view->counter.period;
			view_add(series, side, node_map[node], cost);
		}
	}
	free(node_map);
}

static int add_counters(struct pprof_writer *w, struct error *err)
{
	struct view_spec spec = *w->report->spec;
	int rc = 0;

	spec.options.by_line = true;
	spec.options.keys =
		(struct keys){ { KEY_THREAD, KEY_PROCESS, KEY_RANK, KEY_REGION, KEY_STATE, KEY_PATH }, 6 };
	for (uint32_t i = 0; rc == 0 && i < spec.run->columns.count; i++) {
		const struct counter *counter = &spec.run->columns.items[i].counter;
		const struct column *old =
			spec.baseline ? profile_find_column(spec.baseline, counter->name) : NULL;
		struct view view;

		if (spec.baseline && (!old || old->counter.unit != counter->unit))
			continue;
		spec.counter = counter->name;
		rc = view_from_spec(&spec, &view, err);
		if (rc == 0)
			add_view(w, &view);
		view_free(&view);
	}
	return rc;
}

static void add_label(struct pprof_writer *w, const char *key, const char *text)
{
	if (!text)
		return;
	message_add_number(&w->inner, LABEL_KEY, string_index(w, key));
	message_add_number(&w->inner, LABEL_TEXT, string_index(w, text));
	message_add_part(&w->part, SAMPLE_LABEL, &w->inner);
}

/* A baseline is written as pprof's own -diff_base writes it: negative, and with a label. */
static void add_sample(struct pprof_writer *w, uint32_t node, enum side side)
{
	const struct node *nodes = w->tree.nodes.items;
	int64_t sign = side == SIDE_RUN ? 1 : -1;
	bool has_value = false;

	for (uint32_t i = 0; i < w->series.count; i++) {
		struct cost cost = view_self(&w->series.items[i], side, node);

		message_add_varint(&w->inner, (uint64_t)(sign * cost.calls));
		message_add_varint(&w->inner, (uint64_t)(sign * cost.value));
		has_value |= cost.calls || cost.value;
	}
	if (!has_value) {
		w->inner.count = 0;
		return;
	}
	message_add_part(&w->part, SAMPLE_VALUES, &w->inner);
	for (; nodes[node].parent; node = nodes[node].parent)
		message_add_varint(&w->inner, nodes[node].key);
	message_add_part(&w->part, SAMPLE_LOCATIONS, &w->inner);
	const struct group *group = &w->groups.items[nodes[node].key];
	add_label(w, key_names[KEY_THREAD], group->thread);
	add_label(w, key_names[KEY_PROCESS], group->process);
	add_label(w, key_names[KEY_RANK], group->rank);
	add_label(w, key_names[KEY_REGION], group->region);
	add_label(w, key_names[KEY_STATE], group->state);
	add_label(w, key_names[KEY_PATH], group->path);
	add_label(w, "pprof::base", side == SIDE_BASELINE && w->report->spec->baseline ? "true" : NULL);
	message_add_part(&w->profile, PPROF_SAMPLE, &w->part);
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

static void add_type(struct pprof_writer *w, unsigned field, const char *name, enum unit unit)
{
	message_add_number(&w->part, TYPE_NAME, string_index(w, name));
	message_add_number(&w->part, TYPE_UNIT, string_index(w, unit_names[unit]));
	message_add_part(&w->profile, field, &w->part);
}

static void add_description(struct pprof_writer *w)
{
	const struct profile *profile = w->report->profile;
	const struct counter *chosen = &w->report->view->counter;
	const struct notes *notes = w->report->notes;
	int64_t duration_ns = 0;

	for (uint32_t i = 0; i < w->series.count; i++) {
		const struct counter *counter = &w->series.items[i].counter;

		add_type(w, PPROF_SAMPLE_TYPE, name_of(counter, profile->strings).count, UNIT_COUNT);
		add_type(w, PPROF_SAMPLE_TYPE, name_of(counter, profile->strings).value, counter->unit);
		if (counter->combine == COMBINE_MAX)
			message_add_number(&w->profile, PPROF_COMMENT,
					   string_index(w, strings_format(profile->strings,
									  "%s is each stack's maximum; "
									  "pprof's sums of it mean nothing.",
									  counter->name)));
	}
	for (uint32_t i = 0; i < profile->processes.count; i++)
		duration_ns = combined(COMBINE_MAX, duration_ns, profile->processes.items[i].duration_ns);
	if (profile_is_ranged(profile))
		duration_ns = profile->range.to_ns - profile->range.from_ns;
	message_add_number(&w->profile, PPROF_DURATION_NANOS, (uint64_t)duration_ns);
	add_type(w, PPROF_PERIOD_TYPE, name_of(chosen, profile->strings).value, chosen->unit);
	message_add_number(&w->profile, PPROF_PERIOD, (uint64_t)chosen->period);
	message_add_number(&w->profile, PPROF_DEFAULT_TYPE,
			   string_index(w, name_of(chosen, profile->strings).value));
	for (uint32_t i = 0; i < notes->sentences.count; i++)
		message_add_number(&w->profile, PPROF_COMMENT,
				   string_index(w, strings_format(profile->strings, PPROF_NOTE "%s",
								  notes->sentences.items[i])));
}

/* Adds the program's mapping before any other, since pprof takes the first mapping for the program. */
static void add_program(struct pprof_writer *w)
{
	const struct profile *profile = w->report->profile;

	/* In perf's samples a process goes by its thread's name, so the first one may match no object. */
	for (uint32_t process = 0; process < profile->processes.count; process++)
		for (uint32_t i = 1; !w->mappings.count && i < profile->objects.count; i++)
			if (!string_compare(path_base(profile->objects.items[i].path),
					    profile->processes.items[process].program))
				mapping_id(w, profile->objects.items[i].path);
}

/* Compresses what the profile's message holds so far, and empties it. */
static void drain(struct pprof_writer *w, z_stream *gzip, int flush, FILE *out)
{
	unsigned char block[16384];

	gzip->next_in = w->profile.items;
	gzip->avail_in = w->profile.count;
	do {
		gzip->next_out = block;
		gzip->avail_out = sizeof(block);
		deflate(gzip, flush);
		fwrite(block, 1, sizeof(block) - gzip->avail_out, out);
	} while (!gzip->avail_out);
	w->profile.count = 0;
}

static void pprof_writer_free(struct pprof_writer *w)
{
	for (uint32_t i = 0; i < w->series.count; i++)
		view_free(&w->series.items[i]);
	array_free(&w->series);
	array_free(&w->profile);
	array_free(&w->part);
	array_free(&w->inner);
	table_free(&w->strings);
	table_free(&w->mappings);
	table_free(&w->builds);
	table_free(&w->functions);
	table_free(&w->locations);
	table_free(&w->groups);
	tree_free(&w->tree);
}

static int pprof_write(const struct report *report, struct output *out, struct error *err)
{
	struct pprof_writer w = { .report = report };
	z_stream gzip = { 0 };

	if (deflateInit2(&gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return error_set(err, "out of memory");
	tree_init(&w.tree);
	string_index(&w, "");
	list_builds(&w, report->spec->run);
	list_builds(&w, report->spec->baseline);
	add_program(&w);
	int rc = add_counters(&w, err);
	if (rc == 0) {
		add_description(&w);
		for (uint32_t node = 1; node < w.tree.nodes.count; node++) {
			for (enum side side = 0; side < SIDES; side++)
				add_sample(&w, node, side);
			if (w.profile.count > 1 << 16)
				drain(&w, &gzip, Z_NO_FLUSH, out->stream);
		}
		for (uint32_t i = 0; i < w.strings.count; i++)
			message_add_bytes(&w.profile, PPROF_STRING, w.strings.items[i],
					  strlen(w.strings.items[i]));
		drain(&w, &gzip, Z_FINISH, out->stream);
	}
	deflateEnd(&gzip);
	pprof_writer_free(&w);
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
