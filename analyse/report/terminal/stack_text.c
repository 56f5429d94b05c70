#include "analyse/report/terminal/stack_text.h"

#include "analyse/base/text.h"

void stack_text_put(const struct view *view, uint32_t node, bool with_root, bool with_places, FILE *out)
{
	for (uint32_t number = 0; node || with_root || !number; number++) {
		const struct function *function = view_node_function(view, node);

		fprintf(out, "#%u ", number);
		text_put(function->name, out);
		if (with_places && function->file != view->functions.items[0].file) {
			fputs(function->source ? " at " : " in ", out);
			text_put(function->source ?: function->file, out);
			if (function->source)
				fprintf(out, ":%u", function->line);
		}
		fputc('\n', out);
		if (!node)
			break;
		node = view->tree.nodes.items[node].parent;
	}
}
