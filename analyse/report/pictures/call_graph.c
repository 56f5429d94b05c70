/* call_graph.c - boxes and arrows in the DOT language, drawn by Graphviz if a picture is asked for. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "analyse/base/names.h"
#include "analyse/driver/format.h"
#include "analyse/report/pictures/graphviz.h"
#include "analyse/report/same_code.h"
#include "analyse/report/style.h"

enum { DEFAULT_BOXES = 32, NAME_WIDTH = 64, NAME_LINE = 26, TOOLTIP_WIDTH = 1000, LEGEND_LINE = 90 };

struct drawing {
	const struct report *report;
	struct graph graph;
	struct pruned pruned;
	FILE *out;
};

/* Writes text for a quoted string of DOT, in which Graphviz expands backslashes and entities. */
static void put_escaped(const char *printable, size_t length, FILE *out)
{
	for (size_t i = 0; i < length; i++)
		if (printable[i] == '&')
			fputs("&amp;", out);
		else
			fprintf(out, printable[i] == '"' || printable[i] == '\\' ? "\\%c" : "%c",
				printable[i]);
}

/* Breaks lines after one of `breaks` where it can, and ends each with `ending`. A string is continued on a
 * new line of the file each time, since Graphviz limits the length of one piece. */
static void put_wrapped(const char *printable, size_t width, const char *breaks, const char *ending,
			FILE *out)
{
	while (*printable) {
		size_t length = text_prefix(printable, width), cut = length;

		while (printable[length] && cut > length / 3 &&
		       (!strchr(breaks, printable[cut - 1]) || printable[cut] == ':'))
			cut--;
		length = cut > length / 3 ? cut : length;
		put_escaped(printable, length, out);
		printable += length;
		fprintf(out, "%s%s", ending, *printable ? "\\\n" : "");
	}
}

static void put_legend_line(const struct drawing *d, const char *text)
{
	put_wrapped(name_shorten(text, 0, d->report->view->strings), LEGEND_LINE, " ", "\\l", d->out);
}

static void put_legend(const struct drawing *d)
{
	const struct report *report = d->report;
	struct strings *strings = report->view->strings;
	struct cost shown[SIDES] = { 0 };

	for (uint32_t i = 0; i < d->pruned.boxes.count; i++)
		view_add_costs(report->view, shown, d->graph.rows[d->pruned.boxes.items[i]].self);
	fputs("label=\"", d->out);
	put_legend_line(d, strings_format(strings, "%s. %s.", style_programs(report->profile),
					  style_heading(report, d->graph.rows[0].total)));
	put_legend_line(
		d,
		strings_format(strings,
			       "%u of %u functions, whose flat cost is %s; %u small arrows are left out.",
			       d->pruned.boxes.count, d->pruned.function_count,
			       style_cost(report, shown, d->graph.total.value), d->pruned.arrows_left_out));
	put_legend_line(d, report->view->has_baseline
				   ? "Red has grown, blue has shrunk, and grey is unchanged or within noise."
				   : "A box is larger with flat cost, and redder with cumulative cost.");
	put_legend_line(d, "A dashed arrow passes through functions that are left out.");
	for (uint32_t i = 0; i < report_note_count(report); i++)
		put_legend_line(d, strings_format(strings, "Note: %s", report->notes->sentences.items[i]));
	fputs("\";\n", d->out);
}

static double part_of_total(const struct drawing *d, const struct cost sides[SIDES])
{
	return fmin(1, (double)cost_change_size(sides) / (double)cost_size(d->graph.rows[0].total));
}

/* Writes the colours as hue, saturation and value. */
static void put_colours(const struct drawing *d, const struct cost sides[SIDES], bool with_fill)
{
	enum change change = d->report->view->has_baseline ? noise_judge(d->report->view, sides) : CHANGE_UP;
	double hue = change == CHANGE_DOWN ? 0.6 : 0.01;
	double heat = change == CHANGE_UP || change == CHANGE_DOWN ? sqrt(part_of_total(d, sides)) : 0;

	fprintf(d->out, ", color=\"%.2f %.3f %.3f\"", hue, heat, 0.5 + 0.25 * heat);
	if (with_fill)
		fprintf(d->out, ", fillcolor=\"%.2f %.3f 0.98\"", hue, 0.55 * heat);
}

static void put_box(const struct drawing *d, const struct graph_row *row, const char *label,
		    double largest_flat)
{
	const struct report *report = d->report;
	double flat = part_of_total(d, row->self);

	fprintf(d->out, "f%u [label=\"", row->rank);
	put_wrapped(label, report->options->full_names ? NAME_WIDTH : NAME_LINE,
		    row->function->kind == FRAME_PYTHON ? "._ " : ":, _(<", "\\n", d->out);
	fprintf(d->out, "flat %s\\ncum %s\", tooltip=\"",
		flat > 0 ? style_cost(report, row->self, d->graph.total.value) : "0",
		style_cost(report, row->total, d->graph.total.value));
	/* Graphviz copies anything in a tooltip that looks like an entity into the SVG, so semicolons become
	 * colons. */
	const char *tooltip = name_shorten(row->function->name, TOOLTIP_WIDTH, report->view->strings);
	for (size_t length; *tooltip; tooltip += length) {
		length = strcspn(tooltip, ";") ?: 1;
		put_escaped(*tooltip == ';' ? ":" : tooltip, length, d->out);
	}
	fprintf(d->out, "\", fontsize=%.1f", 12 + (flat > 0 ? 12 * sqrt(flat / largest_flat) : 0));
	put_colours(d, row->total, true);
	if (row->function->kind == FRAME_PYTHON)
		fputs(", style=\"filled,rounded\", fontcolor=\"#4a0d66\"", d->out);
	fputs("];\n", d->out);
}

/* Boxes that have no callees would make one wide row below their caller, so they are spread over three rows.
 */
static unsigned arrow_length(const struct drawing *d, const struct arrow *arrow)
{
	for (uint32_t i = 0; i < d->pruned.arrows.count; i++)
		if (d->pruned.arrows.items[i].caller == arrow->callee)
			return 1;
	return 1 + graphviz_earlier_siblings(d->pruned.arrows.items, arrow) / 2 % 3;
}

static void put_arrow(const struct drawing *d, const struct arrow *arrow)
{
	const struct view *view = d->report->view;
	double size = part_of_total(d, arrow->sides);

	fprintf(d->out, "f%u -> f%u [label=\" %s%s\", penwidth=%.2f, weight=%.0f%s",
		d->graph.rows[arrow->caller].rank, d->graph.rows[arrow->callee].rank,
		style_change(view, cost_change(arrow->sides).value).text,
		style_is_noise(view, arrow->sides) ? "~" : "", 1 + 5 * size, 1 + 50 * size,
		arrow->is_direct ? "" : ", style=dashed");
	fprintf(d->out, ", minlen=%u", arrow_length(d, arrow));
	put_colours(d, arrow->sides, false);
	fputs("];\n", d->out);
}

static void put_dot(const void *context, FILE *out)
{
	const struct report *report = context;
	struct drawing d = { .report = report, .out = out };
	int64_t limit = report->options->limit ?: DEFAULT_BOXES;
	double largest_flat = 0;

	graph_build(&d.graph, report->view, false);
	prune(&d.pruned, report->view, &d.graph, limit < UINT32_MAX ? (uint32_t)limit : UINT32_MAX);
	for (uint32_t i = 0; i < d.pruned.boxes.count; i++)
		same_code_note(report, d.graph.rows[d.pruned.boxes.items[i]].function);
	fputs("digraph calls {\n"
	      "graph [fontname=Helvetica, fontsize=14, labelloc=t, labeljust=l, nodesep=0.2, ranksep=0.25];\n"
	      "node [shape=box, style=filled, fontname=Helvetica];\n"
	      "edge [fontname=Helvetica, fontsize=12];\n",
	      out);
	put_legend(&d);
	struct name_label *labels = allocate(d.pruned.boxes.count, sizeof(*labels));
	for (uint32_t i = 0; i < d.pruned.boxes.count; i++) {
		const struct graph_row *row = &d.graph.rows[d.pruned.boxes.items[i]];

		largest_flat = fmax(largest_flat, part_of_total(&d, row->self));
		labels[i] = (struct name_label){ row->function->name, .file = row->function->file };
	}
	style_labels(report, labels, d.pruned.boxes.count, NAME_WIDTH);
	for (uint32_t i = 0; i < d.pruned.boxes.count; i++)
		put_box(&d, &d.graph.rows[d.pruned.boxes.items[i]], labels[i].text, largest_flat);
	free(labels);
	for (uint32_t i = 0; i < d.pruned.arrows.count; i++)
		put_arrow(&d, &d.pruned.arrows.items[i]);
	fputs("}\n", out);
	pruned_free(&d.pruned);
	graph_free(&d.graph);
}

static int call_graph_write(const struct report *report, struct output *out, struct error *err)
{
	const char *type = report->options->argument;

	if (!type || !strcmp(type, "dot")) {
		put_dot(report, out->stream);
		return 0;
	}
	int rc = graphviz_draw(type, put_dot, report, out->stream, err);
	if (rc < 0 && errno == ENOENT)
		error_set(err,
			  "a call graph as %s needs Graphviz, and its program dot is not on PATH; install "
			  "it, or use --graph dot and draw that elsewhere, or use --flame",
			  type);

	return rc;
}

const struct format call_graph_format = {
	.option = { "--graph", NULL, "dot|svg|png", "the call graph; svg and png need Graphviz",
		    option_set_text, .offset = offsetof(struct request, options.argument),
		    .choices = (const char *const[]){ "dot", "svg", "png", NULL } },
	.write = call_graph_write,
	.output = OUTPUT_PICTURE,
	.takes_limit = true,
	.picks_rows = true,
};
