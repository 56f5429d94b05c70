#include "analyse/report/pictures/flame_index.h"

#include <string.h>

#include "analyse/base/names.h"

/* The index may be about as large as the frames of a full picture. An undrawn frame takes about ENTRY_BYTES.
 */
enum { MOST_BYTES = 8 << 20, ENTRY_BYTES = 10 };

static bool is_hidden(const struct flame_index *index, uint32_t node)
{
	return index->widths[node] > 0 && index->widths[node] <= index->limit;
}

void flame_index_init(struct flame_index *index, const struct view *view, const double *widths, double limit,
		      size_t title_width)
{
	size_t bytes = 0;

	*index = (struct flame_index){ view, widths, limit,
				       .numbers = allocate(view->functions.count, sizeof(uint32_t)) };
	for (uint32_t node = 1; node < view->tree.nodes.count && bytes <= MOST_BYTES; node++) {
		const char *name = view_node_function(view, node)->name;
		uint32_t *number = &index->numbers[view->tree.nodes.items[node].key];

		bytes += is_hidden(index, node) ? ENTRY_BYTES : 0;
		if (*number || widths[node] <= 0)
			continue;
		name = name_shorten(name, 0, view->strings);
		if (is_hidden(index, node) || (title_width && strlen(name) > title_width)) {
			*array_push(&index->names) = name;
			*number = index->names.count;
			bytes += strlen(name);
		}
	}
	index->is_omitted = bytes > MOST_BYTES;
}

void flame_index_free(struct flame_index *index)
{
	free(index->numbers);
	array_free(&index->names);
}

void flame_index_write_node(const struct flame_index *index, uint32_t node, FILE *out)
{
	const struct node *nodes = index->view->tree.nodes.items;
	uint32_t at = nodes[node].first_child, depth = 1;
	bool has_begun = false;

	if (index->is_omitted)
		return;
	if (index->numbers[nodes[node].key])
		fprintf(out, " data-name=\"%u\"", index->numbers[nodes[node].key]);
	while (at) {
		if (is_hidden(index, at)) {
			fprintf(out, "%s%u,%u,%.7g", has_begun ? " " : " data-hidden=\"", depth,
				index->numbers[nodes[at].key], index->widths[at]);
			has_begun = true;
		}
		if (is_hidden(index, at) && nodes[at].first_child) {
			at = nodes[at].first_child;
			depth++;
			continue;
		}
		for (; depth > 1 && !nodes[at].next_sibling; depth--)
			at = nodes[at].parent;
		at = nodes[at].next_sibling;
	}
	if (has_begun)
		fputc('"', out);
}

void flame_index_write_names(const struct flame_index *index, const struct flame_canvas *canvas)
{
	if (index->is_omitted || !index->names.count)
		return;
	canvas->put(canvas->out,
		    strings_format(canvas->strings, "<metadata class=\"names\" data-width=\"%.17g\">",
				   index->widths[0]),
		    true);
	for (uint32_t i = 0; i < index->names.count; i++) {
		canvas->put(canvas->out, "\n", true);
		canvas->put(canvas->out, index->names.items[i], false);
	}
	canvas->put(canvas->out, "</metadata>\n", true);
}
