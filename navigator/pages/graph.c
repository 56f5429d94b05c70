/* The calls around one function, as boxes and arrows. Graphviz only places numbered boxes: no name goes into
 * it and nothing but numbers is taken from it, so the picture is escaped and themed like any other page. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analyse/base/labels.h"
#include "analyse/base/names.h"
#include "analyse/base/text.h"
#include "analyse/report/pictures/graphviz.h"
#include "navigator/base/attempt.h"
#include "navigator/widgets/format_number.h"
#include "navigator/widgets/layout.h"
#include "navigator/widgets/link.h"
#include "navigator/widgets/recursion.h"

enum { MOST_CALLEES = 11, MOST_CALLERS = 6, MOST_STEPS = 3 };
enum { MOST_EXTRA_ARROWS = 8, NAME_WIDTH = 32, TITLE_WIDTH = 400 };

/* In pixels, which are Graphviz's points. */
enum { PER_INCH = 72, CHARACTER_WIDTH = 7, BOX_PADDING = 16, BOX_HEIGHT = 42, MARGIN = 6 };

/* A call that has less than this part of the function's cost is not drawn. */
#define LEAST_ARROW 0.02

struct box {
	const struct graph_row *row;
	enum direction direction;
	unsigned steps;
	const char *name, *cost;
};

struct drawing {
	const struct page *page;
	ARRAY(struct box) boxes;
	ARRAY(struct arrow) arrows; /* between boxes, not between functions */
	double height;
};

static uint32_t box_of(const struct drawing *d, const struct graph_row *row)
{
	for (uint32_t i = 0; i < d->boxes.count; i++)
		if (d->boxes.items[i].row == row)
			return i;
	return NO_INDEX;
}

static const struct arrow *arrow_of(const struct drawing *d, unsigned long caller, unsigned long callee)
{
	for (uint32_t i = 0; i < d->arrows.count; i++)
		if (d->arrows.items[i].caller == caller && d->arrows.items[i].callee == callee)
			return &d->arrows.items[i];
	return NULL;
}

static void add_box(struct drawing *d, const struct graph_row *row, enum direction direction, unsigned steps)
{
	const struct page *page = d->page;
	const char *cost =
		page->view->has_baseline
			? page_format(page, "%s", format_change(page->view, row->total).text)
			: page_format(page, "%.1f%%, self %.1f%%", slice_percent(page->slice, row->total),
				      slice_percent(page->slice, row->self));
	*array_push(&d->boxes) = (struct box){ row, direction, steps, .cost = cost };
}

static void name_boxes(struct drawing *d)
{
	struct name_label *labels = allocate(d->boxes.count, sizeof *labels);
	for (uint32_t i = 0; i < d->boxes.count; i++) {
		const struct function *function = d->boxes.items[i].row->function;
		labels[i] = (struct name_label){ function->name, .file = function->file };
	}
	labels_shorten(labels, d->boxes.count, NAME_WIDTH, d->page->strings);
	for (uint32_t i = 0; i < d->boxes.count; i++)
		d->boxes.items[i].name = labels[i].text;
	free(labels);
}

static double share_of(const struct drawing *d, const struct cost sides[SIDES])
{
	return fmin(1, (double)cost_change_size(sides) /
			       fmax(1, (double)cost_change_size(d->page->function->total)));
}

static void add_arrow(struct drawing *d, uint32_t caller, uint32_t callee, const struct graph_edge *edge)
{
	*array_push(&d->arrows) =
		(struct arrow){ caller, callee, { edge->sides[SIDE_RUN], edge->sides[SIDE_BASELINE] }, true };
}

/* Adds the box at the end of the largest call that leads further out in that direction. */
static bool add_largest(struct drawing *d, enum direction direction)
{
	const struct graph *graph = &d->page->slice->graph;
	const struct graph_edge *best = NULL;
	uint32_t from = 0;
	for (uint32_t i = 0; i < d->boxes.count; i++) {
		const struct box *box = &d->boxes.items[i];
		for (uint32_t k = 0; (i == 0 || box->direction == direction) && box->steps < MOST_STEPS &&
				     k < box->row->edge_counts[direction];
		     k++) {
			const struct graph_edge *edge = graph_edge_at(graph, box->row, direction, k);
			if (box_of(d, graph_edge_end(graph, edge, direction)) != NO_INDEX)
				continue;
			if (!best || share_of(d, edge->sides) / (1 + box->steps) >
					     share_of(d, best->sides) / (1 + d->boxes.items[from].steps)) {
				best = edge;
				from = i;
			}
			break;
		}
	}
	if (!best || share_of(d, best->sides) < LEAST_ARROW)
		return false;
	const uint32_t to = d->boxes.count;
	add_box(d, graph_edge_end(graph, best, direction), direction, d->boxes.items[from].steps + 1);
	add_arrow(d, direction == TO_CALLEES ? from : to, direction == TO_CALLEES ? to : from, best);
	return true;
}

static void choose(struct drawing *d)
{
	const struct graph *graph = &d->page->slice->graph;
	add_box(d, d->page->function, TO_CALLEES, 0);
	for (unsigned i = 0; i < MOST_CALLEES; i++) {
		add_largest(d, TO_CALLEES);
		if (i < MOST_CALLERS)
			add_largest(d, TO_CALLERS);
	}
	const uint32_t most = d->arrows.count + MOST_EXTRA_ARROWS;
	for (uint32_t from = 0; from < d->boxes.count; from++) {
		const struct graph_row *row = d->boxes.items[from].row;
		for (uint32_t k = 0; k < row->edge_counts[TO_CALLEES] && d->arrows.count < most; k++) {
			const struct graph_edge *edge = graph_edge_at(graph, row, TO_CALLEES, k);
			const uint32_t to = box_of(d, graph_edge_end(graph, edge, TO_CALLEES));
			if (to != NO_INDEX && share_of(d, edge->sides) >= LEAST_ARROW &&
			    !arrow_of(d, from, to))
				add_arrow(d, from, to, edge);
		}
	}
}

static struct number_text arrow_label(const struct drawing *d, const struct arrow *arrow)
{
	const struct view *view = d->page->view;
	return view->has_baseline ? format_change(view, arrow->sides)
				  : format_amount(&view->counter, arrow->sides[SIDE_RUN].value);
}

/* Many callees would make one row that is too wide to read, so from the fourth on they alternate between two
 * rows. */
static unsigned arrow_length(const struct drawing *d, const struct arrow *arrow)
{
	const unsigned larger = graphviz_earlier_siblings(d->arrows.items, arrow);
	return larger < 3 ? 1 : 1 + larger % 2;
}

static void put_dot(const void *context, FILE *out)
{
	const struct drawing *d = context;
	fputs("digraph { nodesep=0.15; ranksep=0.25; node [shape=box, fixedsize=true, label=x];"
	      " edge [fontname=Courier, fontsize=12];\n",
	      out);
	for (uint32_t i = 0; i < d->boxes.count; i++) {
		const double characters = fmax((double)text_width(d->boxes.items[i].name),
					       (double)text_width(d->boxes.items[i].cost));
		fprintf(out, "%u [width=%.3f, height=%.3f];\n", i,
			(characters * CHARACTER_WIDTH + BOX_PADDING) / PER_INCH,
			(double)BOX_HEIGHT / PER_INCH);
	}
	for (uint32_t i = 0; i < d->arrows.count; i++) {
		const struct arrow *arrow = &d->arrows.items[i];
		fprintf(out, "%u -> %u [label=%.*s, weight=%.0f, minlen=%u];\n", arrow->caller, arrow->callee,
			(int)text_width(arrow_label(d, arrow).text) + 1, "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
			1 + 20 * share_of(d, arrow->sides), arrow_length(d, arrow));
	}
	fputs("}\n", out);
}

/* Sets *plain, for free(), to the layout in Graphviz's plain format. */
static int lay_out(const struct drawing *d, char **plain, struct error *err)
{
	size_t size;
	FILE *answer = open_memstream(plain, &size);
	if (!answer)
		return error_set(err, "out of memory");
	const int rc = graphviz_draw("plain", put_dot, d, answer, err);
	if (rc && errno == ENOENT)
		error_set(err,
			  "This picture needs Graphviz, and its program dot is not on the navigator’s PATH.");
	return fclose(answer) != 0 ? error_set(err, "out of memory") : rc;
}

struct point {
	double x, y;
};

static struct point read_point(const struct drawing *d, char **text)
{
	const double x = strtod(*text, text), y = strtod(*text, text);
	return (struct point){ MARGIN + x * PER_INCH, MARGIN + d->height - y * PER_INCH };
}

static void write_box(const struct drawing *d, char *fields)
{
	const struct page *page = d->page;
	const unsigned long index = strtoul(fields, &fields, 10);
	if (index >= d->boxes.count)
		return;
	const struct box *box = &d->boxes.items[index];
	const struct point centre = read_point(d, &fields);
	const double width = strtod(fields, NULL) * PER_INCH;
	html_printf(page->out, "<a class=\"%s%s\"",
		    !index                         ? "own"
		    : box->direction == TO_CALLERS ? "caller"
						   : "callee",
		    box->row->function->kind == FRAME_PYTHON ? " python" : "");
	link_href(page, page_target(page, index ? "graph" : FUNCTION_PAGE, box->row));
	html_printf(page->out,
		    "><title>%s</title><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" rx=\"4\"/>"
		    "<text x=\"%.1f\" y=\"%.1f\">%s</text><text class=\"cost\" x=\"%.1f\" "
		    "y=\"%.1f\">%s</text></a>\n",
		    name_shorten(box->row->function->name, TITLE_WIDTH, page->strings), centre.x - width / 2,
		    centre.y - BOX_HEIGHT / 2.0, width, BOX_HEIGHT, centre.x, centre.y - 3, box->name,
		    centre.x, centre.y + 13, box->cost);
}

static void write_arrow(const struct drawing *d, char *fields)
{
	struct html *out = d->page->out;
	const unsigned long caller = strtoul(fields, &fields, 10), callee = strtoul(fields, &fields, 10);
	const struct arrow *arrow = arrow_of(d, caller, callee);
	if (!arrow)
		return;
	html_printf(out, "<path marker-end=\"url(#head)\" stroke-width=\"%.1f\" d=\"",
		    1 + 4 * share_of(d, arrow->sides));
	for (long i = 0, points = strtol(fields, &fields, 10); i < points && *fields; i++) {
		const struct point point = read_point(d, &fields);
		html_printf(out, "%s%.1f %.1f", i == 0 ? "M" : i == 1 ? "C" : " ", point.x, point.y);
	}
	fields += strspn(fields, " x");
	const struct point label = read_point(d, &fields);
	html_printf(out, "\"/><text class=\"cost\" x=\"%.1f\" y=\"%.1f\">%s</text>\n", label.x, label.y + 4,
		    arrow_label(d, arrow).text);
}

static void write_picture(struct drawing *d, char *plain)
{
	struct html *out = d->page->out;
	char *fields = plain + strcspn(plain, " "), *rest;
	strtod(fields, &fields); /* the scale */
	const double width = strtod(fields, &fields) * PER_INCH + 2 * MARGIN;
	d->height = strtod(fields, NULL) * PER_INCH;
	html_printf(out,
		    "<div class=\"drawing\"><svg class=\"graph\" width=\"%.0f\" viewBox=\"0 0 %.0f "
		    "%.0f\">\n<marker id=\"head\" "
		    "markerUnits=\"userSpaceOnUse\""
		    " markerWidth=\"11\" markerHeight=\"10\" refX=\"1\" refY=\"5\" orient=\"auto\"><polygon "
		    "points=\"0,0 11,5 0,10\"/></marker>\n",
		    width, width, d->height + 2 * MARGIN);
	for (char *line = strtok_r(plain, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		if (string_starts(line, "node "))
			write_box(d, line + strlen("node "));
		else if (string_starts(line, "edge "))
			write_arrow(d, line + strlen("edge "));
	}
	html_printf(out, "</svg></div>\n");
}

static int write_page(struct page *page, struct error *err)
{
	struct drawing d = { .page = page };
	char *plain = NULL;
	attempt_take_long(); /* for Graphviz */
	choose(&d);
	name_boxes(&d);
	layout_begin(page, "Call graph");
	if (lay_out(&d, &plain, err)) {
		layout_message(page, err->message);
	} else {
		recursion_write_note(page);
		layout_lead(page, "The largest calls within three steps. An arrow has the cost of that call "
				  "in the whole profile. Click a box to move there.");
		layout_lead_end(page);
		write_picture(&d, plain);
	}
	free(plain);
	array_free(&d.boxes);
	array_free(&d.arrows);
	return 0;
}

const struct page_type graph_page = { "graph", write_page, PAGE_NEEDS_FUNCTION | PAGE_NEEDS_CALLS,
				      .function_tab = "Graph", .key = "g" };
