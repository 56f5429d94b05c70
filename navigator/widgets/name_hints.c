#include "navigator/widgets/name_hints.h"

#include "navigator/base/attempt.h"
#include "navigator/widgets/function_name.h"

enum { HINT_WIDTH = 60 };

void name_hints_add(struct name_hints *hints, const struct html *out, const struct slice *slice,
		    const struct graph_row *row, struct strings *strings)
{
	/* A page may show one function from several slices, each of which has its own pool. */
	const struct hinted_function function = { strings_intern(strings, row->function->name),
						  strings_intern(strings, row->function->file),
						  strings_intern(strings, slice_key(slice, row)->nth) };
	const uint32_t index = table_intern(&hints->functions, &function, sizeof function);
	*array_push(&hints->places) = (struct hint_place){ out->size, index };
}

static void clear_page(void *page)
{
	html_clear(page);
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
		struct attempt_cleanup cleanup;
		size_t copied = 0;
		attempt_push(&cleanup, clear_page, &hinted);
		for (uint32_t i = 0; i < hints->places.count; i++) {
			const struct hint_place *place = &hints->places.items[i];
			html_trusted(&hinted, out->bytes + copied, place->offset - copied);
			copied = place->offset;
			if (labels[place->function].hint)
				html_printf(&hinted, " data-hint=\"%s\"", labels[place->function].hint);
		}
		html_trusted(&hinted, out->bytes + copied, out->size - copied);
		attempt_pop();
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
