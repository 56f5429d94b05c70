#include "analyse/transform/keys.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

const char *const key_names[KEYS] = { "function", "line",   "file",  "object", "thread", "process",
				      "rank",     "region", "state", "host",   "path" };

int keys_parse(struct keys *keys, const char *text, struct error *err)
{
	do {
		size_t length = strcspn(text, ",");
		enum key key = 0;

		while (key < KEYS &&
		       (strlen(key_names[key]) != length || strncasecmp(text, key_names[key], length) != 0))
			key++;
		if (key == KEYS) {
			error_set(err, "'%.*s' is none of", (int)length, text);
			for (key = 0; key < KEYS; key++)
				error_append(err, "%s %s", key ? "," : "", key_names[key]);
			return -1;
		}
		if (!keys_have(keys, key))
			keys->order[keys->count++] = key;
		text += length;
	} while (*text++);
	return 0;
}

bool keys_have(const struct keys *keys, enum key key)
{
	for (unsigned i = 0; i < keys->count; i++)
		if (keys->order[i] == key)
			return true;
	return false;
}

bool keys_need_lines(const struct keys *keys)
{
	return keys_have(keys, KEY_LINE) || keys_have(keys, KEY_FILE);
}

bool keys_need_labels(const struct keys *keys)
{
	for (unsigned i = 0; i < keys->count; i++)
		if (keys->order[i] >= KEY_THREAD)
			return true;
	return false;
}

struct keys keys_select(const struct keys *keys, bool labels)
{
	struct keys selected = { 0 };

	for (unsigned i = 0; i < keys->count; i++)
		if ((keys->order[i] >= KEY_THREAD) == labels)
			selected.order[selected.count++] = keys->order[i];
	return selected;
}

const char *key_text(enum key key, const struct view *view, const struct function *function)
{
	const struct group *group = &view->groups.items[function->group];
	const char *const texts[KEYS] = {
		[KEY_FUNCTION] = function->name,
		[KEY_FILE] = function->source,
		[KEY_OBJECT] =
			function->file == view->functions.items[0].file ? NULL : path_short(function->file),
		[KEY_THREAD] = group->thread,
		[KEY_PROCESS] = group->process,
		[KEY_RANK] = group->rank,
		[KEY_REGION] = group->region ?: "[none]",
		[KEY_STATE] = group->state,
		[KEY_HOST] = group->host,
		[KEY_PATH] = group->path ?: "[none]",
	};

	if (key == KEY_LINE && function->source)
		return strings_format(view->strings, "%s:%u", path_short(function->source), function->line);
	return texts[key] ?: "?";
}

/* Returns, for free(), each process's program. Its pid is added if several processes ran that program. */
static const char **process_names(const struct profile *profile, bool comparing)
{
	struct program {
		const char *name;
		uint32_t processes;
	};
	TABLE(struct program) programs = { 0 };
	const char **names = allocate(profile->processes.count, sizeof(*names));

	for (int pass = 0; pass < 2; pass++)
		for (uint32_t i = 0; i < profile->processes.count; i++) {
			const struct process *process = &profile->processes.items[i];
			struct program program = { process->program, 0 };
			uint32_t index = table_intern(&programs, &program, sizeof(program.name));

			if (!pass)
				programs.items[index].processes++;
			else if (programs.items[index].processes > 1 && process->pid != ABSENT && !comparing)
				names[i] = strings_format(profile->strings, "%s[%" PRId64 "]",
							  program.name ?: "?", process->pid);
			else
				names[i] = program.name;
		}
	table_free(&programs);
	return names;
}

static const char *thread_name(const struct labels *labels, bool comparing, struct strings *strings)
{
	if (labels->thread != ABSENT)
		return strings_format(strings, "%s#%" PRId64, labels->thread_name ?: "", labels->thread);
	if (labels->tid != ABSENT && !comparing)
		return strings_format(strings, "%s[%" PRId64 "]", labels->thread_name ?: "", labels->tid);
	return labels->thread_name;
}

/* Returns the function for a set of labels. `program` is the name of their process. */
static uint32_t group_function(const struct keys *keys, struct view *view, const struct labels *labels,
			       const struct process *process, const char *program, bool comparing)
{
	struct function function = { .kind = FRAME_MARKER, .file = view->functions.items[0].file };
	struct group group = { 0 };

	if (keys_have(keys, KEY_THREAD))
		group.thread = thread_name(labels, comparing, view->strings);
	if (keys_have(keys, KEY_PROCESS))
		group.process = program;
	if (keys_have(keys, KEY_RANK) && process && process->mpi_rank != ABSENT)
		group.rank = strings_format(view->strings, "%" PRId64, process->mpi_rank);
	if (keys_have(keys, KEY_REGION))
		group.region = labels->region;
	if (keys_have(keys, KEY_STATE))
		group.state = labels->state;
	if (keys_have(keys, KEY_HOST) && process)
		group.host = process->host;
	if (keys_have(keys, KEY_PATH))
		group.path = labels->path;
	function.group = table_intern(&view->groups, &group, sizeof(group));
	for (unsigned k = 0; k < keys->count; k++)
		if (keys->order[k] >= KEY_THREAD)
			function.symbol =
				strings_format(view->strings, "%s%s%s %s", function.symbol ?: "",
					       function.symbol ? ", " : "", key_names[keys->order[k]],
					       key_text(keys->order[k], view, &function));
	return view_function(view, &function);
}

uint32_t *keys_group_functions(const struct keys *keys, struct view *view, const struct profile *profile,
			       bool comparing)
{
	uint32_t *functions = allocate(profile->labels.count, sizeof(*functions));
	const char **programs = process_names(profile, comparing);

	for (uint32_t i = 0; i < profile->labels.count; i++) {
		const int64_t process = profile->labels.items[i].process;

		functions[i] = group_function(keys, view, &profile->labels.items[i],
					      process == ABSENT ? NULL : &profile->processes.items[process],
					      process == ABSENT ? NULL : programs[process], comparing);
	}
	free(programs);
	return functions;
}

uint32_t *keys_group_blocks(const struct keys *keys, struct view *view, const struct profile *profile)
{
	struct rank_group {
		int64_t rank;
		uint32_t function;
	};
	TABLE(struct rank_group) groups = { 0 };
	uint32_t *functions = allocate(profile->rank_blocks.count, sizeof(*functions));

	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process *process = &profile->processes.items[i];
		struct rank_group group = { process->mpi_rank,
					    group_function(keys, view, profile->labels.items, process, NULL,
							   false) };

		table_intern(&groups, &group, sizeof(group.rank));
	}
	for (uint32_t i = 0; i < profile->rank_blocks.count; i++) {
		struct rank_group group = { profile->rank_blocks.items[i].rank, 0 };

		functions[i] = table_entry(&groups, &group, sizeof(group.rank))->function;
	}
	table_free(&groups);
	return functions;
}

/* Returns the key whose value becomes a function's name, or KEYS if all keys are labels. */
static enum key naming_key(const struct keys *keys)
{
	for (enum key key = 0; key < KEY_THREAD; key++)
		if (keys_have(keys, key))
			return key;
	return KEYS;
}

static struct function reduced(const struct keys *keys, const struct view *view, struct function function)
{
	enum key key = naming_key(keys);

	if (key == KEYS)
		return function;
	if (key != KEY_FUNCTION) {
		function.symbol = strings_intern(view->strings, key_text(key, view, &function));
		function.jumper = function.alias = function.program = NULL;
		function.scope = keys_have(keys, KEY_OBJECT) ? function.file_scope : NULL;
	}
	if (!keys_have(keys, KEY_LINE))
		function.line = 0;
	return function;
}

void keys_regroup(const struct keys *keys, struct view *view, bool as_rows)
{
	const struct node *nodes = view->tree.nodes.items;
	uint32_t *functions = allocate(view->tree.nodes.count, sizeof(*functions));
	bool has_groups = keys_need_labels(keys), groups_only = as_rows && naming_key(keys) == KEYS;
	struct mapping {
		uint32_t function, group, result;
	};
	TABLE(struct mapping) mappings = { 0 };

	for (uint32_t node = 1; node < view->tree.nodes.count; node++) {
		uint32_t above = functions[nodes[node].parent];
		struct mapping mapping = { nodes[node].key, as_rows ? view->functions.items[above].group : 0,
					   0 };

		if (has_groups && (!nodes[node].parent || groups_only)) {
			functions[node] = nodes[node].parent ? above : nodes[node].key;
			continue;
		}
		uint32_t index = table_intern(&mappings, &mapping, offsetof(struct mapping, result));
		if (!mappings.items[index].result) {
			struct function function = reduced(keys, view, *view_node_function(view, node));

			function.group = mapping.group;
			mappings.items[index].result = view_function(view, &function);
		}
		functions[node] = mappings.items[index].result;
	}
	view_rebuild(view, functions,
		     groups_only || (naming_key(keys) != KEY_FUNCTION && naming_key(keys) != KEYS)
			     ? REBUILD_COLLAPSE
			     : 0);
	table_free(&mappings);
	free(functions);
}

void keys_extend_names(const struct keys *keys, struct view *view)
{
	for (uint32_t i = 1; i < view->functions.count; i++) {
		struct function *function = &view->functions.items[i];

		for (enum key key = naming_key(keys) + 1; key < KEY_THREAD; key++) {
			const char *text = keys_have(keys, key) ? key_text(key, view, function) : "?";

			if (strcmp(text, "?") != 0)
				function->name = strings_format(view->strings, "%s %s", function->name, text);
		}
	}
}
