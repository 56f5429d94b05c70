#include "navigator/widgets/name_hints.h"

#include "navigator/widgets/function_name.h"

enum { HINT_WIDTH = 60 };

void name_hints_add(struct name_hints *hints, const struct html *out, const struct slice *slice,
		    const struct graph_row *row)
{
	const struct hinted_function function = { row->function->name, row->function->file,
						  slice_key(slice, row)->nth };
	const uint32_t index = table_intern(&hints->functions, &function, sizeof function);
	*array_push(&hints->places) = (struct hint_place){ out->size, index };
}

void name_hints_insert(const struct name_hints *hints, struct html *out, struct strings *strings)
{
	struct name_label *labels = allocate(hints->functions.count, sizeof *labels);
	bool has_hint = false;
	for (uint32_t i = 0; i < hints->functions.count; i++) {
		const struct hinted_function *function = &hints->functions.items[i];
		/* A namesake within one binary has the number that its address has, on every page. */
		labels[i] = (struct name_label){ function->name, function->file,
						 function_name_folded(function->name, strings),
						 function->nth ? strings_format(strings, "#%s", function->nth)
							       : NULL };
		has_hint |= function->nth != NULL;
	}
	if ((labels_tell_apart(labels, hints->functions.count, HINT_WIDTH, strings) || has_hint) &&
	    !out->failed) {
		struct html hinted = { 0 };
		size_t copied = 0;
		for (uint32_t i = 0; i < hints->places.count; i++) {
			const struct hint_place *place = &hints->places.items[i];
			html_trusted(&hinted, out->bytes + copied, place->offset - copied);
			copied = place->offset;
			if (labels[place->function].hint)
				html_printf(&hinted, " data-hint=\"%s\"", labels[place->function].hint);
		}
		html_trusted(&hinted, out->bytes + copied, out->size - copied);
		html_clear(out);
		*out = hinted;
	}
	free(labels);
}

void name_hints_free(struct name_hints *hints)
{
	table_free(&hints->functions);
	array_free(&hints->places);
}
