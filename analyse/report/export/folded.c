/* folded.c - one line per stack, as flame graph tools read it. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/driver/format.h"

/* The format has no escapes, so a semicolon in a name becomes a colon, as in its makers' own tools. */
static const char *folded_name(const struct view *view, const char *name)
{
	char *text = NULL;
	size_t size;
	FILE *copy = open_memstream(&text, &size);

	if (!copy)
		return NULL;
	text_put(name, copy);
	bool failed = fclose(copy) != 0;
	for (char *at = text; !failed && (at = strchr(at, ';'));)
		*at = ':';
	name = failed ? NULL : strings_intern(view->strings, text);
	free(text);
	return name;
}

static void put_stacks(const struct view *view, const char *const *names, FILE *out)
{
	uint32_t *order = tree_preorder(&view->tree, view_compare_names, view),
		 *depths = tree_depths(&view->tree);
	ARRAY(const char *) stack = { 0 };

	for (uint32_t i = 0; i < view->tree.nodes.count && !ferror(out); i++) {
		uint32_t node = order[i], depth = depths[node];
		int64_t value = view_self_value(view, node);

		progress_count(i, view->tree.nodes.count);
		array_extend(&stack, (size_t)depth + 1);
		stack.items[depth] = names[view->tree.nodes.items[node].key];
		if (!value)
			continue;
		for (uint32_t level = 1; level < depth; level++) {
			fputs_unlocked(stack.items[level], out);
			putc_unlocked(';', out);
		}
		fprintf(out, "%s %" PRId64 "\n", stack.items[depth], value);
	}
	array_free(&stack);
	free(order);
	free(depths);
}

static int folded_write(const struct report *report, struct output *out, struct error *err)
{
	const struct view *view = report->view;
	const char **names = allocate(view->functions.count, sizeof(*names));
	int rc = 0;

	for (uint32_t i = 0; rc == 0 && i < view->functions.count; i++)
		if (!(names[i] = folded_name(view, view->functions.items[i].name)))
			rc = error_set(err, "out of memory");
	if (rc == 0)
		put_stacks(view, names, out->stream);
	free(names);
	return rc;
}

const struct format folded_format = {
	.option = { "--folded", .help = "one line per stack: outer;inner VALUE" },
	.write = folded_write,
};
