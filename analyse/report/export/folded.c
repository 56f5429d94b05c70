/* folded.c - --folded: one line per stack, as flame graph tools read it. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/driver/format.h"

/* Returns the name, for free(), with control bytes spelled as text_put() does. The format has no escapes, so
 * a semicolon becomes a colon, as it does in the scripts that come with flamegraph.pl. */
static char *folded_name(const char *name)
{
	char *copy = allocate(strlen(name) + 1, strlen("\\xNN"));

	for (char *end = copy; *name; name++)
		if (text_is_control((unsigned char)*name))
			end += sprintf(end, "\\x%02x", (unsigned)*name);
		else
			*end++ = (char)(*name == ';' ? ':' : *name);
	return copy;
}

static int folded_write(const struct report *report, struct output *out, struct error *err)
{
	const struct view *view = report->view;
	uint32_t *order = tree_preorder(&view->tree, view_compare_names, view),
		 *depths = tree_depths(&view->tree);
	char **names = allocate(view->functions.count, sizeof(*names));
	ARRAY(const char *) stack = { 0 }; /* the names down to the current node, by depth */

	(void)err;
	for (uint32_t i = 0; i < view->functions.count; i++)
		names[i] = folded_name(view->functions.items[i].name);
	for (uint32_t i = 0; i < view->tree.nodes.count && !ferror(out->stream); i++) {
		uint32_t node = order[i], depth = depths[node];
		int64_t value = view_self_value(view, node);

		progress_count(i, view->tree.nodes.count);
		array_extend(&stack, (size_t)depth + 1);
		stack.items[depth] = names[view->tree.nodes.items[node].key];
		if (!value)
			continue;
		for (uint32_t level = 1; level < depth; level++) {
			fputs_unlocked(stack.items[level], out->stream);
			putc_unlocked(';', out->stream);
		}
		fprintf(out->stream, "%s %" PRId64 "\n", stack.items[depth], value);
	}
	for (uint32_t i = 0; i < view->functions.count; i++)
		free(names[i]);
	free(names);
	array_free(&stack);
	free(order);
	free(depths);
	return 0;
}

const struct format folded_format = {
	.option = { "--folded", .help = "one line per stack: outer;inner VALUE" },
	.write = folded_write,
	.keeps_overhead = true,
};
