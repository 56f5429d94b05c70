#include "analyse/report/terminal/stack_text.h"

#include <string.h>

static const char *frame_text(const struct view *view, uint32_t node, bool with_place)
{
	const struct function *function = view_node_function(view, node);

	if (!with_place || function->file == view->functions.items[0].file)
		return function->name;
	return function->source ? strings_format(view->strings, "%s at %s:%u", function->name,
						 function->source, function->line)
				: strings_format(view->strings, "%s in %s", function->name, function->file);
}

void stack_text_put(const struct view *view, uint32_t node, const struct stack_cut *cut, bool with_root,
		    bool with_places, FILE *out)
{
	for (uint32_t number = 0; node || with_root || !number; number++) {
		fprintf(out, "#%u ", number);
		text_put_line("", frame_text(view, node, with_places), out);
		if (!node)
			break;
		if (cut && node == cut->node) {
			text_put_line("", cut->rest, out);
			break;
		}
		node = view->tree.nodes.items[node].parent;
	}
}

struct cell {
	ARRAY(char) text;
};

static void add_to_cell(struct cell *cell, const char *frame)
{
	const char *parts[] = { cell->text.count ? " <- " : "", frame };

	for (size_t i = 0; i < LENGTH(parts); i++) {
		const size_t end = cell->text.count, length = strlen(parts[i]);

		array_extend(&cell->text, end + length);
		memcpy(cell->text.items + end, parts[i], length);
	}
}

/* The semicolon of folded stacks would not do: a spreadsheet that splits there would start a cell with each
 * frame, and take @{lib+0x10} for a formula. */
void stack_text_put_csv(struct csv *csv, const struct view *view, uint32_t node, const struct stack_cut *cut,
			bool with_places)
{
	struct cell cell = { 0 };

	do {
		add_to_cell(&cell, frame_text(view, node, with_places));
		if (node && cut && node == cut->node) {
			add_to_cell(&cell, cut->rest);
			break;
		}
	} while ((node = view->tree.nodes.items[node].parent));
	*array_push(&cell.text) = '\0';
	csv_text(csv, "stack", cell.text.items);
	array_free(&cell.text);
}

/* Takes off what keys_extend_names() has added to the name, since those keys have columns of their own. */
static const char *bare_name(const struct keys *keys, const struct view *view,
			     const struct function *function)
{
	const char *name = function->name;

	for (enum key key = KEY_OBJECT; key > KEY_FUNCTION; key--) {
		if (!keys_have(keys, key))
			continue;
		const char *end = strings_format(view->strings, " %s", key_text(key, view, function));

		if (string_ends(name, end))
			name = strings_format(view->strings, "%.*s", (int)(strlen(name) - strlen(end)), name);
	}
	return name;
}

void stack_text_put_keys(struct csv *csv, const struct report *report, uint32_t node, uint32_t outermost)
{
	const struct keys *keys = &report->spec->options.keys;
	struct function function = *view_node_function(report->view, node);

	function.name = bare_name(keys, report->view, &function);
	function.group = view_node_function(report->view, outermost)->group;
	for (unsigned i = 0; i < keys->count; i++)
		csv_text(csv, key_names[keys->order[i]], key_text(keys->order[i], report->view, &function));
	if (!keys->count)
		csv_text(csv, "function", function.name);
}

uint32_t *stack_text_outermost_nodes(const struct view *view)
{
	uint32_t *outermost = allocate(view->tree.nodes.count, sizeof(*outermost));

	for (uint32_t node = 1; node < view->tree.nodes.count; node++)
		outermost[node] = outermost[view->tree.nodes.items[node].parent] ?: node;
	return outermost;
}
