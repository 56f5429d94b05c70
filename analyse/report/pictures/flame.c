/* flame.c - the flame graph as an SVG file, with share/flame.js inside to make it zoom. */

#include <string.h>

#include "analyse/base/names.h"
#include "analyse/driver/format.h"
#include "analyse/report/pictures/flame_index.h"
#include "analyse/report/style.h"

enum { ROW_HEIGHT = 17 }; /* in pixels */
enum { TITLE_WIDTH = 400, CAPTION_WIDTH = 160, MOST_FRAMES = 20000 };

/* A frame that has this part of the whole width, or less, is left out. */
#define LEAST_FRAME 0.0002

static const char script[] = {
#include "flame.js.inc"
	0
};

struct box {
	uint32_t node, depth;
	double x, width;
};

struct flame {
	const struct report *report;
	struct node_costs *costs;
	double *widths;     /* by node */
	double limit;       /* the width that a frame must exceed to be drawn */
	bool *is_drawn;     /* by function */
	const char **hints; /* likewise */
	struct flame_index index;
	ARRAY(struct box) boxes;
	ARRAY(const char *) captions;
	uint32_t depth, left_out;
};

/* The text must already be printable, as that of name_shorten() is. */
static void put_xml(void *out, const char *printable, bool is_markup)
{
	for (; *printable; printable++)
		if (!is_markup && strchr("<>&\"", *printable))
			fprintf(out, "&#%d;", *printable);
		else
			putc_unlocked(*printable, out);
}

static int compare_widths(const void *left, const void *right, void *unused)
{
	(void)unused;
	return COMPARE(*(const double *)right, *(const double *)left);
}

/* Returns the width that a frame must exceed, so that the picture has at most MOST_FRAMES. */
static double width_limit(const double *widths, uint32_t count)
{
	ARRAY(double) wide = { 0 };
	double limit = LEAST_FRAME * widths[0];

	for (uint32_t node = 0; node < count; node++)
		if (widths[node] > limit)
			*array_push(&wide) = widths[node];
	array_sort(&wide, compare_widths, NULL);
	if (wide.count > MOST_FRAMES && wide.items[MOST_FRAMES] < widths[0])
		limit = wide.items[MOST_FRAMES];
	array_free(&wide);
	return limit;
}

static void lay_out(struct flame *flame)
{
	const struct view *view = flame->report->view;
	uint32_t *order = tree_preorder(&view->tree, view_compare_names, view),
		 *depths = tree_depths(&view->tree);
	const double *widths = flame->widths, limit = flame->limit;
	ARRAY(double) next = { 0 }; /* by depth, where the next frame starts */

	for (uint32_t i = 0; i < view->tree.nodes.count; i++) {
		uint32_t node = order[i], depth = depths[node];

		if (widths[node] <= limit) {
			flame->left_out += widths[node] > 0;
			continue;
		}
		flame->is_drawn[view->tree.nodes.items[node].key] = true;
		array_extend(&next, (size_t)depth + 2);
		*array_push(&flame->boxes) =
			(struct box){ node, depth, next.items[depth] / widths[0], widths[node] / widths[0] };
		next.items[depth + 1] = next.items[depth];
		next.items[depth] += widths[node];
		flame->depth = depth > flame->depth ? depth : flame->depth;
	}
	if (flame->left_out)
		*array_push(&flame->captions) =
			strings_format(view->strings,
				       "%u frames of at most %.2g%% of the width are left out; --focus shows "
				       "those of one function.",
				       flame->left_out, 100 * limit / widths[0]);
	array_free(&next);
	free(depths);
	free(order);
}

static void add_caption(struct flame *flame, const char *text)
{
	struct strings *strings = flame->report->view->strings;

	for (text = name_shorten(text, 0, strings); *text; text += text_prefix(text, CAPTION_WIDTH))
		*array_push(&flame->captions) =
			strings_format(strings, "%.*s", (int)text_prefix(text, CAPTION_WIDTH), text);
}

/* A function has the same colour everywhere. Python's are violet, and the others warm. With a baseline, the
 * colour shows a function's change. */
static const char *fill_of(const struct view *view, const struct function *function,
			   const struct cost sides[SIDES])
{
	enum change change = noise_judge(view, sides);
	uint32_t hash = 0;

	for (const char *at = function->name; *at; at++)
		hash = (hash ^ (unsigned char)*at) * 16777619U;
	if (view->has_baseline ? change == CHANGE_NONE || change == CHANGE_NOISE
			       : function->kind == FRAME_MARKER)
		return "#dddddd";
	if (!view->has_baseline && function->kind == FRAME_PYTHON)
		return strings_format(view->strings, "#%02x%02x%02x", 215 + (hash >> 24) % 20,
				      155 + (hash >> 12) % 40, 235 + (hash >> 8) % 16);
	if (!view->has_baseline)
		return strings_format(view->strings, "#%02x%02x%02x", 240 + (hash >> 8) % 16,
				      135 + (hash >> 12) % 90, 70 + (hash >> 24) % 50);
	unsigned pale = (unsigned)(215 - 110 * (double)cost_change_size(sides) / (double)cost_size(sides));
	return change == CHANGE_UP ? strings_format(view->strings, "#ff%02x%02x", pale, pale)
				   : strings_format(view->strings, "#%02x%02xff", pale, pale + 30);
}

static void put_frame(const struct flame *flame, const struct flame_canvas *canvas, const struct box *box)
{
	const struct report *report = flame->report;
	const struct function *function = view_node_function(report->view, box->node);
	const struct cost *sides = flame->costs[box->node].sides;
	const char *name = box->node ? function->name : "all";
	struct flame_frame frame = { box->x, box->width, box->depth, .name = name, .sign = "" };

	frame.title = style_name(report, name, TITLE_WIDTH);
	frame.cost = style_cost(report, sides, flame->costs[0].sides[SIDE_RUN].value);
	frame.fill = fill_of(report->view, function, sides);
	frame.hint = flame->hints[report->view->tree.nodes.items[box->node].key];
	fputs("<g class=\"frame\"", canvas->out);
	flame_index_write_node(&flame->index, box->node, canvas->out);
	flame_frame_write(canvas, &frame);
	fputs("</g>\n", canvas->out);
}

static int flame_write(const struct report *report, struct output *output, struct error *err)
{
	FILE *out = output->stream;
	const struct view *view = report->view;
	struct flame flame = { report, .costs = view_cumulative_costs(view), .widths = view_widths(view),
			       .is_drawn = allocate(view->functions.count, sizeof(bool)) };

	(void)err;
	add_caption(&flame, strings_format(view->strings, "%s. %s.", style_programs(report->profile),
					   style_heading(report, flame.costs[0].sides)));
	if (view->has_baseline)
		add_caption(&flame, "Red has grown, blue has shrunk, and grey is unchanged or within noise. "
				    "A stack is as wide as its larger side.");
	if (view->counter.combine == COMBINE_MAX)
		add_caption(&flame, "Widths add up the maxima of the stacks.");
	for (uint32_t i = 0; i < report_note_count(report); i++)
		add_caption(&flame,
			    strings_format(view->strings, "Note: %s", report->notes->sentences.items[i]));
	flame.limit = width_limit(flame.widths, view->tree.nodes.count);
	lay_out(&flame);
	flame_index_init(&flame.index, view, flame.widths, flame.limit,
			 report->options->full_names ? 0 : TITLE_WIDTH);

	uint32_t top = (flame.captions.count + 3) * ROW_HEIGHT;
	struct flame_canvas canvas = { put_xml,
				       out,
				       view->strings,
				       top,
				       ROW_HEIGHT,
				       report->options->full_names ? 0 : FLAME_LABEL_WIDTH,
				       .writes_empty_text = true };
	flame.hints = flame_frame_hints(&canvas, view, flame.is_drawn);
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"flame\" width=\"100%%\" height=\"%u\"%s "
		"font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" font-size=\"11.5\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
		top + (flame.depth + 2) * ROW_HEIGHT, flame.index.is_omitted ? " data-partial=\"\"" : "");
	for (uint32_t i = 0; i < flame.captions.count; i++) {
		fprintf(out, "<text x=\"%d\" y=\"%u\"%s>", FLAME_PADDING, (i + 1) * ROW_HEIGHT,
			i ? "" : " font-weight=\"bold\"");
		put_xml(out, flame.captions.items[i], false);
		fputs("</text>\n", out);
	}
	fprintf(out,
		"<text class=\"search\" x=\"%d\" y=\"%u\" fill=\"#0b57d0\" cursor=\"pointer\"></text>\n"
		"<text class=\"status\" x=\"%d\" y=\"%u\"></text>\n<g cursor=\"pointer\">\n",
		FLAME_PADDING, top - 2 * ROW_HEIGHT, FLAME_PADDING, top - ROW_HEIGHT + 6);
	for (uint32_t i = 0; i < flame.boxes.count; i++)
		put_frame(&flame, &canvas, &flame.boxes.items[i]);
	fputs("</g>\n", out);
	flame_index_write_names(&flame.index, &canvas);
	fprintf(out, "<script><![CDATA[\n%s]]></script>\n", script);
	fputs("</svg>\n", out);
	array_free(&flame.boxes);
	array_free(&flame.captions);
	flame_index_free(&flame.index);
	free(flame.hints);
	free(flame.is_drawn);
	free(flame.widths);
	free(flame.costs);
	return 0;
}

const struct format flame_format = {
	.option = { "--flame", .help = "a flame graph, as SVG for a browser" },
	.write = flame_write,
	.output = OUTPUT_DATA_WITH_NOTES,
};
