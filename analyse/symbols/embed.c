/* embed.c - copies the text of a profile's source files into it, so that a database needs no other file. It
 * ranks the files by cost, and copies as many as fit. */

#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/symbols/source_text.h"

enum { MAX_NAMED_FILES = 3, EMBED_MAX_BYTES = 64 << 20 };

struct source_file {
	const char *path;
	const char *object_path;
	uint32_t last_line;
	double weight;
	const char *problem;
};

/* Returns, for free(), a weight for each node: its share of each counter's total, summed over the counters
 * and over its descendants. */
static double *node_weights(const struct profile *profile)
{
	double *weights = allocate(profile->tree.nodes.count, sizeof(*weights));

	for (uint32_t c = 0; c < profile->columns.count; c++) {
		const struct column *column = &profile->columns.items[c];

		for (uint32_t i = 0; column->total.value && i < column->amounts.count; i++)
			weights[profile->places.items[i].node] +=
				(double)column->amounts.items[i].value / (double)column->total.value;
	}
	for (uint32_t node = profile->tree.nodes.count; --node;)
		weights[profile->tree.nodes.items[node].parent] += weights[node];
	return weights;
}

static int compare_weights(const void *left, const void *right, void *unused)
{
	const struct source_file *a = left, *b = right;

	(void)unused;
	return COMPARE(b->weight, a->weight) ?: strcmp(a->path, b->path);
}

/* Returns how many files the stacks refer to, and in *list, for free(), those files by falling weight. */
static uint32_t list_files(const struct profile *profile, struct source_file **list)
{
	const struct frame *frames = profile->frames.items;
	TABLE(struct source_file) files = { 0 };
	double *weights = node_weights(profile);

	for (uint32_t node = 1; node < profile->tree.nodes.count; node++)
		for (uint32_t i = profile->tree.nodes.items[node].key; i; i = frames[i].inline_parent) {
			struct source_file fresh = { .path = frames[i].source,
						     .object_path =
							     profile->objects.items[frames[i].object].path };

			/* Python calls code that has no file <string> or the like. */
			if (!fresh.path || (frames[i].kind == FRAME_PYTHON && *fresh.path == '<'))
				continue;
			uint32_t index = table_intern(&files, &fresh, sizeof(fresh.path));
			files.items[index].weight += weights[node];
			if (frames[i].line > files.items[index].last_line)
				files.items[index].last_line = frames[i].line;
		}
	array_sort(&files, compare_weights, NULL);
	free(weights);
	free(files.index.slots);
	*list = files.items;
	return files.count;
}

/* Returns NULL, or a phrase saying why the file is left out. */
static const char *embed_file(struct profile *profile, const struct source_file *file, size_t *room_bytes)
{
	struct source_text text;
	const char *problem =
		source_text_load(&text, file->path, file->last_line, profile, file->object_path);
	size_t size = text.lines.count * sizeof(struct source_line);

	for (uint32_t i = 0; i < text.lines.count; i++)
		size += strlen(text.lines.items[i]);
	if (!problem && size > *room_bytes)
		problem = "would take the text past 64 MiB";
	for (uint32_t i = 0; !problem && i < text.lines.count; i++)
		*array_push(&profile->source_lines) =
			(struct source_line){ file->path,
					      strings_intern(profile->strings, text.lines.items[i]), i + 1 };
	*room_bytes -= problem ? 0 : size;
	source_text_free(&text);
	return problem;
}

/* Gives one warning for all the files that have the same problem as the first, and clears their problems. */
static void warn_of_problem(struct profile *profile, struct source_file *files, uint32_t count)
{
	struct strings *strings = profile->strings;
	const char *problem = files->problem, *names = NULL;
	uint32_t found = 0;

	for (uint32_t i = 0; i < count; i++) {
		if (files[i].problem != problem)
			continue;
		if (found++ < MAX_NAMED_FILES)
			names = names ? strings_format(strings, "%s, %s", names, files[i].path)
				      : files[i].path;
		files[i].problem = NULL;
	}
	if (found > MAX_NAMED_FILES)
		names = strings_format(strings, "%s and %u more", names, found - MAX_NAMED_FILES);
	profile_warn_locally(profile, "There is no source text for %s: %s %s.", names,
			     found == 1 ? "it" : "each", problem);
}

void embed_sources(struct profile *profile)
{
	struct source_file *files;
	uint32_t count = list_files(profile, &files);
	size_t room_bytes = EMBED_MAX_BYTES;

	progress_step("reading", "the sources");
	for (uint32_t i = 0; i < count; i++) {
		progress_update(i, count);
		files[i].problem = embed_file(profile, &files[i], &room_bytes);
	}
	for (uint32_t i = 0; i < count; i++)
		if (files[i].problem)
			warn_of_problem(profile, files + i, count - i);
	if (!count && !profile->has_unread_dwarf)
		profile_warn_locally(profile, "There is no source text, since no frame has a "
					      "source line; those need a build with -g.");
	free(files);
}
