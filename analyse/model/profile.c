#include "analyse/model/profile.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

void profile_init(struct profile *profile, struct strings *strings)
{
	struct object no_object;
	struct labels no_labels = { .process = ABSENT };

	*profile = (struct profile){ .strings = strings, .oldest_input_ns = ABSENT };
	tree_init(&profile->tree);
	record_clear(&no_object, object_fields);
	no_object.path = strings_intern(strings, "");
	profile_object(profile, &no_object);
	record_clear(&no_labels, labels_fields);
	profile_labels(profile, &no_labels);
	profile_inline_parent(profile, &(struct frame){ .kind = FRAME_MARKER });
}

void profile_init_part(struct profile *part, const struct profile *whole)
{
	*part = *whole;
	tree_init(&part->tree);
	part->rank_blocks = (typeof(part->rank_blocks)){ 0 };
	part->lacks_rank_costs = whole->summed_ranks.ranges.count > 0;
	part->kept_labels = NULL;
	part->whole = whole;
	part->frames = (typeof(part->frames)){ 0 };
	part->places = (typeof(part->places)){ 0 };
	part->columns = (typeof(part->columns)){ 0 };
	part->warnings = (typeof(part->warnings)){ 0 };
	part->moved_places = (typeof(part->moved_places)){ 0 };
	part->first_places = (typeof(part->first_places)){ 0 };
	part->more_places = (typeof(part->more_places)){ 0 };
	for (uint32_t i = 0; i < whole->frames.count; i++)
		*array_push(&part->frames) = whole->frames.items[i];
	for (uint32_t i = 0; i < whole->warnings.count; i++)
		profile_add_warning(part, whole->warnings.items[i].text, whole->warnings.items[i].is_local);
	for (uint32_t i = 0; i < whole->columns.count; i++) {
		struct column *column = array_push(&part->columns);

		*column = whole->columns.items[i];
		column->amounts = (typeof(column->amounts)){ 0 };
		column->times = (typeof(column->times)){ 0 };
		column->total = column->falls = (struct amount){ 0 };
	}
}

void profile_free(struct profile *profile)
{
	for (uint32_t i = 0; i < profile->columns.count; i++) {
		array_free(&profile->columns.items[i].amounts);
		array_free(&profile->columns.items[i].times);
	}
	array_free(&profile->moved_places);
	tree_free(&profile->tree);
	table_free(&profile->frames);
	array_free(&profile->places);
	array_free(&profile->columns);
	for (uint32_t i = 0; i < profile->rank_blocks.count; i++)
		array_free(&profile->rank_blocks.items[i].bytes);
	array_free(&profile->rank_blocks);
	table_free(&profile->warnings);
	array_free(&profile->first_places);
	table_free(&profile->more_places);
	free(profile->kept_labels);
	if (profile->whole) /* a part has only borrowed the rest */
		return;
	table_free(&profile->objects);
	table_free(&profile->stored_functions);
	table_free(&profile->unread_names);
	table_free(&profile->processes);
	table_free(&profile->labels);
	array_free(&profile->losses);
	array_free(&profile->heap_points);
	array_free(&profile->heap_peaks);
	array_free(&profile->heap_sizes);
	path_groups_free(&profile->paths);
	array_free(&profile->size_bars);
	table_free(&profile->rank_pairs.table);
	array_free(&profile->resident_parts);
	packed_list_free(&profile->resident_points);
	array_free(&profile->start_offsets);
	array_free(&profile->process_axes);
	packed_list_free(&profile->rank_stretches);
	table_free(&profile->left_out);
	array_free(&profile->source_lines);
	rank_set_free(&profile->summed_ranks);
	table_free(&profile->first_dumps);
}

uint32_t profile_object(struct profile *profile, const struct object *object)
{
	uint32_t index = table_intern(&profile->objects, object, offsetof(struct object, checksum));
	const char **checksum = &profile->objects.items[index].checksum;

	if (object->checksum && object->checksum != *checksum)
		*checksum = *checksum ? strings_intern(profile->strings, CHECKSUM_MIXED) : object->checksum;
	return index;
}

uint32_t profile_labels(struct profile *profile, const struct labels *labels)
{
	return table_intern(&profile->labels, labels, sizeof(*labels));
}

uint32_t profile_place(struct profile *profile, struct place place)
{
	uint32_t fresh = profile->places.count;

	array_extend(&profile->first_places, (size_t)place.node + 1);
	uint32_t *first = &profile->first_places.items[place.node];
	if (!*first) {
		*first = fresh + 1;
	} else if (profile->places.items[*first - 1].labels == place.labels) {
		return *first - 1;
	} else {
		struct place_link link = { place, fresh };
		uint32_t found = table_entry(&profile->more_places, &link, sizeof(place))->index;

		if (found != fresh)
			return found;
	}
	*array_push(&profile->places) = place;
	return fresh;
}

uint32_t profile_labels_with_path(struct profile *profile, uint32_t labels, uint32_t path)
{
	struct labels own = profile->labels.items[labels];

	own.path = path_groups_name(&profile->paths, path);
	return path ? profile_labels(profile, &own) : labels;
}

void profile_regroup_paths(struct profile *profile)
{
	if (!profile->paths.level)
		return;
	const struct profile old = *profile;
	uint32_t *labels = allocate(old.labels.count, sizeof(*labels));
	uint32_t *places = allocate(old.places.count, sizeof(*places));

	profile->labels = (typeof(old.labels)){ 0 };
	profile->places = (typeof(old.places)){ 0 };
	profile->first_places = (typeof(old.first_places)){ 0 };
	profile->more_places = (typeof(old.more_places)){ 0 };
	for (uint32_t i = 0; i < old.labels.count; i++) {
		struct labels own = old.labels.items[i];

		own.path = path_groups_name(&profile->paths,
					    path_groups_add(&profile->paths, own.path, profile->strings));
		labels[i] = profile_labels(profile, &own);
	}
	for (uint32_t i = 0; i < old.places.count; i++)
		places[i] = profile_place(profile, (struct place){ old.places.items[i].node,
								   labels[old.places.items[i].labels] });
	/* No place moves to a later index, so the amounts can be moved within their array. */
	for (uint32_t c = 0; c < profile->columns.count; c++) {
		struct column *column = &profile->columns.items[c];

		for (uint32_t i = 0; i < column->amounts.count; i++) {
			struct amount amount = column->amounts.items[i];

			column->amounts.items[i] = (struct amount){ 0 };
			amount_add(&column->amounts.items[places[i]], amount, column->counter.combine);
		}
		if (column->amounts.count > profile->places.count)
			column->amounts.count = profile->places.count;
	}
	table_free(&old.labels);
	array_free(&old.places);
	array_free(&old.first_places);
	table_free(&old.more_places);
	free(labels);
	free(places);
}

void profile_drop_traffic(struct profile *profile)
{
	profile->lacks_traffic |= profile->size_bars.count || profile->rank_pairs.table.count;
	profile->size_bars.count = 0;
	if (!profile->whole)
		table_free(&profile->rank_pairs.table);
	profile->rank_pairs = (struct rank_pairs){ 0 };
}

static int detail_level(const struct frame *frame)
{
	return frame->resolved * 4 + (frame->source != NULL) * 2 + (frame->name != NULL);
}

uint32_t profile_frame(struct profile *profile, const struct frame *frame)
{
	struct frame keyed = *frame;

	keyed.origin = frame_is_named(frame) ? strings_format(profile->strings, "%u %u %s", frame->kind,
							      frame->line, frame->source ?: "")
					     : NULL;
	if (frame->kind == FRAME_GENERATED && frame->symoff)
		keyed.origin = strings_format(profile->strings, "%" PRIx64, frame->symoff);
	uint32_t index = table_intern(&profile->frames, &keyed, offsetof(struct frame, name));
	if (detail_level(frame) > detail_level(&profile->frames.items[index]))
		profile->frames.items[index] = keyed;
	return index;
}

uint32_t profile_inline_parent(struct profile *profile, const struct frame *frame)
{
	struct frame parent = *frame;

	parent.parent_mark = (uint64_t)profile->frames.count + 1;
	parent.resolved = true;
	return table_intern(&profile->frames, &parent, offsetof(struct frame, name));
}

const char *object_identity(const struct object *object, struct strings *strings)
{
	if (object->build_id || object->size == ABSENT || object->mtime_ns == ABSENT)
		return object->build_id;
	return strings_format(strings, "%" PRId64 " %" PRId64, object->size, object->mtime_ns);
}

uint32_t *profile_originals(const struct profile *profile)
{
	struct build {
		const char *id;
		uint32_t object;
	};
	TABLE(struct build) builds = { 0 };
	const struct object *objects = profile->objects.items;
	uint32_t *originals = allocate(profile->objects.count, sizeof(*originals));

	for (int pass = 0; pass < 2; pass++)
		for (uint32_t i = 0; i < profile->objects.count; i++) {
			struct build build = { objects[i].build_id, i };
			uint32_t *first = &table_entry(&builds, &build, sizeof(build.id))->object;

			if (strcmp(objects[i].path, objects[*first].path) < 0)
				*first = i;
			originals[i] = build.id ? *first : i;
		}
	table_free(&builds);
	return originals;
}

struct rank_set profile_ranks(const struct profile *profile)
{
	struct rank_set ranks = { 0 };

	rank_set_add_part(&ranks, &profile->summed_ranks, &profile->summed_ranks, true);
	for (uint32_t i = 0; i < profile->processes.count; i++)
		if (profile->processes.items[i].mpi_rank != ABSENT)
			rank_set_add(&ranks, profile->processes.items[i].mpi_rank,
				     profile->processes.items[i].mpi_rank);
	return ranks;
}

int profile_refuse_depth(struct error *err)
{
	return error_set(err, "a stack is deeper than %d frames", PROFILE_MAX_DEPTH);
}

int profile_refuse_summed(const struct profile *profile, struct error *err)
{
	return error_set(
		err,
		"this needs the separate stacks of %s, but a merge of a job of over %d ranks keeps only "
		"their "
		"sum and each rank's flat profile%s, for --flat and --imbalance; use the original dumps",
		rank_set_phrase(&profile->summed_ranks, profile->strings), RANKS_WITH_TREES,
		profile_is_ranged(profile) && profile->lacks_rank_costs ? " of the whole run" : "");
}

struct frame frame_bare(const struct frame *frame)
{
	struct frame bare = *frame;

	bare.name = bare.source = NULL;
	bare.inline_parent = 0;
	bare.resolved = false;
	return bare;
}

int profile_process(struct profile *profile, const struct process *process, const char *input,
		    uint32_t *index, struct error *err)
{
	uint32_t known = profile->first_dumps.count;

	if (process->start_ns == ABSENT) {
		*index = table_intern(&profile->processes, process, sizeof(*process));
		return 0;
	}
	struct first_dump now = { process->run,
				  process->host,
				  process->pid,
				  process->start_ns,
				  profile->processes.count,
				  strings_intern(profile->strings, input) };
	uint32_t found = table_intern(&profile->first_dumps, &now, offsetof(struct first_dump, process));
	const struct first_dump *first = &profile->first_dumps.items[found];
	if (found < known) {
		if (record_compare(process, &profile->processes.items[first->process], process_fields))
			return error_set(
				err,
				"%s holds another snapshot of process %" PRId64 ", and adding the two "
				"would count their common part twice; give one, or compare them with -b",
				first->input, process->pid);
		/* A job that is given twice makes one warning, not one for each rank. */
		const char *who =
			process->mpi_rank != ABSENT
				? "an MPI rank"
				: strings_format(profile->strings, "process %" PRId64, process->pid);
		profile_warn(profile,
			     "The same dump of %s was given more than once, and is counted each time.", who);
	}
	*index = table_intern(&profile->processes, process, sizeof(*process));
	return 0;
}

int64_t common_period(int64_t a, int64_t b)
{
	while (b) {
		int64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

int profile_counter(struct profile *profile, const struct counter *counter, uint32_t *column,
		    struct error *err)
{
	*column = profile_find_counter(profile, counter->name);
	if (*column == NO_INDEX) {
		if (profile->columns.count == PROFILE_MAX_COUNTERS)
			return error_set(err, "more than %d counters", PROFILE_MAX_COUNTERS);
		*column = profile->columns.count;
		*array_push(&profile->columns) = (struct column){ .counter = *counter, .dumps = 1 };
		return 0;
	}

	struct column *merged = &profile->columns.items[*column];
	struct counter *ours = &merged->counter;
	if (ours->unit != counter->unit || ours->combine != counter->combine)
		return error_set(err, "the counter %s measures something else in an earlier dump",
				 ours->name);
	if (counter->error != ABSENT) {
		if (counter->error > PROFILE_MAX_TOTAL - ours->error)
			return error_set(err, "the error bound of %s is too large", ours->name);
		ours->error = counter->error + (ours->error == ABSENT ? 0 : ours->error);
	}
	if (counter->method == METHOD_SAMPLED)
		ours->method = METHOD_SAMPLED;
	ours->interval = combined(COMBINE_MAX, ours->interval, counter->interval);
	merged->periods_differ |= ours->period != counter->period;
	ours->period = common_period(ours->period, counter->period);
	merged->dumps++;
	return 0;
}

uint32_t profile_find_counter(const struct profile *profile, const char *name)
{
	for (uint32_t i = 0; i < profile->columns.count; i++)
		if (!name || !strcasecmp(name, profile->columns.items[i].counter.name))
			return i;
	return NO_INDEX;
}

const struct column *profile_find_column(const struct profile *profile, const char *name)
{
	uint32_t column = profile_find_counter(profile, name);

	return column == NO_INDEX ? NULL : &profile->columns.items[column];
}

uint32_t profile_choose_counter(const struct profile *profile, const char *name)
{
	uint32_t column = profile_find_counter(profile, name);

	for (uint32_t i = 0; name && column == NO_INDEX && i < profile->columns.count; i++) {
		const char *own = profile->columns.items[i].counter.name;

		if (!strncasecmp(own, name, strlen(name)) &&
		    !strcmp(own + strlen(name), COUNTER_SAMPLES_SUFFIX))
			column = i;
	}
	return column;
}

bool profile_left_out(const struct profile *profile, const char *name)
{
	for (uint32_t i = 0; i < profile->left_out.count; i++)
		if (!strcasecmp(name, profile->left_out.items[i]))
			return true;
	return false;
}

static void widen(int64_t *start, int64_t *end, int64_t other_start, int64_t other_end)
{
	if (other_end && (!*end || other_start < *start))
		*start = other_start;
	*end = combined(COMBINE_MAX, *end, other_end);
}

void profile_widen_range(struct profile *profile, struct time_range range)
{
	profile->joins_ranges |= profile->range.to_ns && range.to_ns;
	widen(&profile->range.from_ns, &profile->range.to_ns, range.from_ns, range.to_ns);
}

void profile_note_unread(struct profile *profile, int64_t start_ns, int64_t duration_ns)
{
	if (process_has_times(&(struct process){ .start_ns = start_ns, .duration_ns = duration_ns }))
		widen(&profile->unread_start_ns, &profile->unread_end_ns, start_ns, start_ns + duration_ns);
}

void column_add_time_error(struct column *column, struct time_error error)
{
	struct time_error *sum = &column->time_error;

	sum->stack = combined(COMBINE_MAX, sum->stack, error.stack);
	if (__builtin_add_overflow(sum->estimated, error.estimated, &sum->estimated))
		sum->estimated = INT64_MAX;
}

/* The sum of the sizes so far is the total, with the falls counted upwards. */
static inline bool has_room(int64_t total, int64_t falls, int64_t more)
{
	int64_t room = PROFILE_MAX_TOTAL - (total - 2 * falls);

	return more <= room && more >= -room;
}

int profile_add(struct profile *profile, uint32_t column, uint32_t place, struct amount amount,
		struct error *err)
{
	struct column *to = &profile->columns.items[column];

	if (!has_room(to->total.count, to->falls.count, amount.count) ||
	    !has_room(to->total.value, to->falls.value, amount.value) ||
	    amount.peak > PROFILE_MAX_TOTAL - to->total.peak)
		return error_set(err, "the total of %s is too large", to->counter.name);
	to->falls.count += amount.count < 0 ? amount.count : 0;
	to->falls.value += amount.value < 0 ? amount.value : 0;
	amount_add(&to->total, amount, to->counter.combine);
	array_extend(&to->amounts, (size_t)place + 1);
	amount_add(&to->amounts.items[place], amount, to->counter.combine);
	return 0;
}

int profile_copy_amounts(struct profile *part, struct place to, const struct profile *whole, uint32_t from,
			 struct error *err)
{
	uint32_t place = profile_place(part, to);

	if (whole->process_axes.count) {
		array_extend(&part->moved_places, (size_t)from + 1);
		part->moved_places.items[from] = place + 1;
	}
	for (uint32_t column = 0; column < whole->columns.count; column++) {
		struct amount amount = column_amount(&whole->columns.items[column], from);

		if (!amount_is_zero(amount) && profile_add(part, column, place, amount, err) < 0)
			return -1;
	}
	return 0;
}

void profile_add_warning(struct profile *profile, const char *text, bool is_local)
{
	struct warning warning = { text, is_local };

	table_intern(&profile->warnings, &warning, offsetof(struct warning, is_local));
}

uint32_t profile_constructs_node(const struct profile *profile)
{
	const struct node *nodes = profile->tree.nodes.items;
	uint32_t node = nodes[0].first_child;

	while (node &&
	       string_compare(profile->frames.items[nodes[node].key].name, MARKER_OPENMP_CONSTRUCTS) != 0)
		node = nodes[node].next_sibling;
	return node;
}

bool frame_is_outlined(const struct frame *frame)
{
	return frame->name && *frame->name &&
	       (strstr(frame->name, "._omp_") || strstr(frame->name + 1, ".omp_outlined"));
}
