/* resolve.c - chooses the frames that need names, and groups them by object for object_frames.c. */
#include "analyse/symbols/resolve.h"

#include <sys/stat.h>

#include "analyse/base/progress.h"
#include "analyse/symbols/object_frames.h"

/* The warnings name this many objects whose files cannot be used, and only count the rest. */
enum { MAX_NAMED_WARNINGS = 10 };

static bool lacks_names(const struct object_frames *group)
{
	for (uint32_t i = 0; i < group->count; i++)
		if (!object_frames_at(group, i)->resolved)
			return true;
	return false;
}

static int compare_frames(const void *left, const void *right, void *context)
{
	const struct object_frames *group = context;
	const struct frame *frames = group->profile->frames.items, *a = &frames[*(const uint32_t *)left],
			   *b = &frames[*(const uint32_t *)right];

	return COMPARE(group->originals[a->object], group->originals[b->object])
		       ?: COMPARE(a->offset - a->is_return, b->offset - b->is_return);
}

static bool may_read(const struct object *object, const struct symbol_options *options)
{
	return object_is_identified(object) ? options->use_identified : options->use_unidentified;
}

static void resolve_paths(struct profile *profile, const struct symbol_options *options)
{
	for (uint32_t i = 1; i < profile->objects.count; i++) {
		struct object *object = &profile->objects.items[i];

		if (options->real_paths || (!object_is_identified(object) && options->use_unidentified))
			object->path = locate_real_path(object->path, profile->strings);
	}
}

static void check_folders(struct profile *profile, const struct symbol_options *options)
{
	struct stat file;

	for (uint32_t i = 0; i < options->folders.count; i++)
		if (stat(options->folders.items[i], &file) != 0 || !S_ISDIR(file.st_mode))
			profile_warn_locally(profile, "--symbol-path %s is not a folder.",
					     options->folders.items[i]);
}

/* Returns, for free(), whether each original object has OpenMP constructs. */
static bool *mark_constructs(const struct profile *profile, const uint32_t *originals)
{
	const struct node *nodes = profile->tree.nodes.items;
	const uint32_t marker = profile_constructs_node(profile);
	bool *marks = allocate(profile->objects.count, sizeof(*marks));

	for (uint32_t node = marker ? nodes[marker].first_child : 0; node; node = nodes[node].next_sibling)
		marks[originals[profile->frames.items[nodes[node].key].object]] = true;
	return marks;
}

static struct grouping group_stored_functions(const struct profile *profile, const uint32_t *originals)
{
	uint32_t *objects = allocate(profile->stored_functions.count, sizeof(*objects));

	for (uint32_t i = 0; i < profile->stored_functions.count; i++)
		objects[i] = originals[profile->stored_functions.items[i].object];
	return grouping_make(objects, profile->stored_functions.count, profile->objects.count);
}

void symbols_resolve(struct profile *profile, const struct symbol_options *options)
{
	ARRAY(uint32_t) frames = { 0 };
	uint32_t unusable_objects = 0;
	uint32_t *originals = profile_originals(profile);
	struct grouping copies =
		grouping_make(profile_originals(profile), profile->objects.count, profile->objects.count);
	struct grouping stored_functions = group_stored_functions(profile, originals);
	bool *has_constructs = mark_constructs(profile, originals);
	struct build_id_index index = { .options = options, .strings = profile->strings };
	struct debuginfod servers = { .profile = profile };
	const bool has_servers = debuginfod_is_wanted();

	check_folders(profile, options);
	resolve_paths(profile, options);
	for (uint32_t i = 1; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		/* A merged dump marks its frames as resolved, but --symbol-path or a server may lead to debug
		 * files that were not at hand during the merge. Another tool's profile may give an object's
		 * build id without its vaddr, and then the offsets of its named frames are no addresses in
		 * the file.
		 */
		const struct object *object = &profile->objects.items[frame->object];
		bool has_addresses = !object->build_id || object->vaddr != ABSENT || !profile->has_imports;
		bool has_more_files = options->folders.count || (has_servers && object->build_id);
		bool may_learn_more = !frame->resolved || (has_more_files && !frame->source && has_addresses);

		if (frame->kind == FRAME_NATIVE && frame->object && may_learn_more && !frame->inline_parent &&
		    !frame->parent_mark && may_read(object, options))
			*array_push(&frames) = i;
	}
	array_sort(&frames, compare_frames,
		   &(struct object_frames){ .profile = profile, .originals = originals });
	for (uint32_t first = 0, next = 0; first < frames.count; first = next) {
		uint32_t object = originals[profile->frames.items[frames.items[first]].object];

		while (next < frames.count &&
		       originals[profile->frames.items[frames.items[next]].object] == object)
			next++;
		struct object_frames group = { .profile = profile,
					       .object = &profile->objects.items[object],
					       .frames = frames.items + first,
					       .count = next - first,
					       .originals = originals,
					       .copies = &copies,
					       .stored_functions = &stored_functions,
					       .index = &index,
					       .servers = &servers };
		progress_step("naming", group.object->path);
		struct symbol_options own = *options;

		own.lines |= own.lines_of_constructs && has_constructs[object];
		const char *problem = object_frames_resolve(&group, &own);
		group.has_files = !problem;
		stored_functions_name(&group, options);
		if (problem && lacks_names(&group) && ++unusable_objects <= MAX_NAMED_WARNINGS)
			profile_warn_locally(profile,
					     "%s %s, so only the names stored in the dump are used for it.%s",
					     group.object->path, problem, stored_functions_excuse(&group));
	}
	if (unusable_objects > MAX_NAMED_WARNINGS)
		profile_warn_locally(profile,
				     "The same holds for %u more files; --symbol-path can point at copies.",
				     unusable_objects - MAX_NAMED_WARNINGS);
	debuginfod_close(&servers);
	build_id_index_free(&index);
	array_free(&frames);
	free(has_constructs);
	grouping_free(&stored_functions);
	grouping_free(&copies);
	free(originals);
}
