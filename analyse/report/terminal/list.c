/* list.c - the functions that match a pattern, each with its source lines for --list, or with its callers and
 * callees for the prompt's peek. */
#include <inttypes.h>
#include <string.h>

#include "analyse/base/libiberty.h"
#include "analyse/base/names.h"
#include "analyse/base/pattern.h"
#include "analyse/driver/format.h"
#include "analyse/model/inlined.h"
#include "analyse/report/csv.h"
#include "analyse/report/same_code.h"
#include "analyse/report/terminal/screen.h"
#include "analyse/symbols/source_text.h"

enum { CONTEXT_LINES = 5, MOST_LINES_WITHOUT_COST = 40, TAB_WIDTH = 8, CODE_COLUMN = 30 };

/* The rows of a view by line that have a cost, ordered by function, file and line. */
struct costly_lines {
	struct view view;
	ARRAY(struct graph_row) rows; /* their edges are not kept */
};

/* A source file is read once, however many of its functions are listed. */
struct source_file {
	const char *path, *object; /* the key */
	struct source_text text;
	const char *problem;
};

struct source_files {
	TABLE(struct source_file) all;
};

struct match_report {
	const struct report *report;
	struct screen screen;
	struct csv *csv; /* NULL without --csv */
	struct graph functions;
	struct source_files *sources;
	struct costly_lines lines;
	struct costly_lines inlined; /* a row for each place in the code that is inlined at a line */
};

static int compare_functions(const struct function *a, const struct function *b)
{
	return COMPARE((uintptr_t)a->symbol, (uintptr_t)b->symbol)
		       ?: COMPARE((uintptr_t)a->scope, (uintptr_t)b->scope);
}

static int compare_lines(const struct function *a, const struct function *b)
{
	return compare_functions(a, b) ?: string_compare(a->source, b->source) ?: COMPARE(a->line, b->line);
}

/* The places that are inlined at one line come in the order of their ranks, so the costliest is first. */
static int compare_rows(const void *left, const void *right, void *unused)
{
	const struct graph_row *a = left, *b = right;

	(void)unused;
	return compare_lines(a->function, b->function) ?: COMPARE(a->rank, b->rank);
}

/* Returns the index of the first row that `compare` does not put before the function. */
static uint32_t find_first(const struct costly_lines *lines, const struct function *function,
			   int (*compare)(const struct function *, const struct function *))
{
	uint32_t first = 0;

	for (uint32_t high = lines->rows.count; first < high;) {
		uint32_t middle = first + (high - first) / 2;

		if (compare(lines->rows.items[middle].function, function) < 0)
			first = middle + 1;
		else
			high = middle;
	}
	return first;
}

static struct number_text cost_cell(const struct view *view, const struct cost sides[SIDES])
{
	struct number_text cell = { ". " };

	if (cost_change(sides).value)
		snprintf(cell.text, sizeof(cell.text), "%.36s%c",
			 style_change(view, cost_change(sides).value).text,
			 style_is_noise(view, sides) ? '~' : ' ');
	return cell;
}

static void put_code(const char *code, FILE *out)
{
	for (size_t column = 0; *code;) {
		size_t length = strcspn(code, "\t");
		char *part = xstrndup(code, length), *shown = text_printable(part);

		fputs(shown, out);
		column += text_width(shown);
		free(shown);
		free(part);
		for (code += length; *code == '\t'; code++)
			column += (size_t)fprintf(out, "%*s", (int)(TAB_WIDTH - column % TAB_WIDTH), "");
	}
}

/* Writes one line of source. `row` is NULL for a line without cost, and `line` is 0 for a cost whose line is
 * unknown. */
static void put_line(const struct match_report *list, const struct graph_row *row, uint32_t line,
		     const struct source_text *text)
{
	const struct view *view = list->report->view;
	const struct graph_row none = { 0 }, *shown = row ?: &none;
	FILE *out = list->screen.out;

	screen_colour(&list->screen,
		      row && !view->has_baseline ? COLOUR_BOLD : screen_change_colour(view, shown->total));
	fprintf(out, "%10s %10s ", cost_cell(view, shown->self).text, cost_cell(view, shown->total).text);
	if (line)
		fprintf(out, "%6u", line);
	else
		fputs("     ?  (no line is known)", out);
	if (line && line <= text->lines.count) {
		fputs(": ", out);
		put_code(text->lines.items[line - 1], out);
	}
	screen_colour(&list->screen, COLOUR_PLAIN);
	fputc('\n', out);
}

static const char *marked_cost(const struct view *view, const struct cost sides[SIDES])
{
	return strings_format(view->strings, "%s%s", style_change(view, cost_change(sides).value).text,
			      style_is_noise(view, sides) ? "~" : "");
}

/* Says where in inlined code the cost of a line is. These costs are parts of the line's, so they stay out of
 * its columns. */
static void put_inlined(const struct match_report *list, const struct function *line)
{
	const struct view *view = &list->inlined.view;
	const struct graph_row *rows = list->inlined.rows.items;
	uint32_t first = find_first(&list->inlined, line, compare_lines), left_out = 0;
	FILE *out = list->screen.out;

	for (uint32_t i = first; i < list->inlined.rows.count && !compare_lines(rows[i].function, line);
	     i++) {
		const struct inlined_place *place = &view->inlined_places.items[rows[i].function->inlined];

		if (!inlined_place_is_shown(i - first, cost_change_size(rows[i].total),
					    cost_change_size(rows[first].total))) {
			left_out++;
			continue;
		}
		int used = fprintf(out, "%*s^ inlined: flat %s, cum %s ", CODE_COLUMN, "",
				   marked_cost(view, rows[i].self), marked_cost(view, rows[i].total));
		if (place->source)
			used += fprintf(out, "at %s:%" PRIu64 " ",
					name_shorten(path_base(place->source), 0, view->strings),
					place->line);
		used += fprintf(out, "in ");
		screen_end_line(&list->screen, used, list->report,
				demangle(place->symbol, list->report->spec->style, view->strings));
	}
	if (left_out)
		fprintf(out, "%*s^ inlined: %u more %s\n", CODE_COLUMN, "", left_out,
			left_out == 1 ? "place" : "places");
}

static void put_lines_without_cost(const struct match_report *list, uint32_t first, uint32_t last,
				   const struct source_text *text)
{
	for (uint32_t line = first; line <= last && line <= text->lines.count; line++)
		put_line(list, NULL, line, text);
}

/* Does what source_text_load() does for the file of a function's last line, but only lends the text. */
static const char *find_text(const struct match_report *list, const struct function *last,
			     struct source_text *text)
{
	const struct source_file key = { last->source, .object = last->file };
	struct source_file *file = table_entry(&list->sources->all, &key, offsetof(struct source_file, text));

	if (!file->text.bytes && !file->problem)
		file->problem =
			source_text_load(&file->text, last->source, 0, list->report->profile, last->file);
	*text = file->text;
	return file->problem ?: source_text_reach(text, last->line);
}

/* Writes the lines of one function in one source file; `rows` are those that have a cost, in order. */
static void put_file(const struct match_report *list, const struct graph_row *rows, uint32_t count)
{
	const struct function *last = rows[count - 1].function;
	FILE *out = list->screen.out;
	struct source_text text = { 0 };
	uint32_t done = 0;

	if (last->source) {
		const char *problem = find_text(list, last, &text);

		text_put(last->source, out);
		fprintf(out, problem ? " %s, so only line numbers are shown.\n" : "\n", problem);
	}
	for (uint32_t i = 0; i < count; i++) {
		uint32_t line = rows[i].function->line;

		if (text.lines.count && done && line - done > MOST_LINES_WITHOUT_COST) {
			put_lines_without_cost(list, done + 1, done + CONTEXT_LINES, &text);
			fprintf(out, "%28s\n", "...");
			done = 0;
		}
		if (line)
			put_lines_without_cost(
				list, done || line <= CONTEXT_LINES ? done + 1 : line - CONTEXT_LINES,
				line - 1, &text);
		put_line(list, &rows[i], line, &text);
		put_inlined(list, rows[i].function);
		done = line;
	}
	put_lines_without_cost(list, done + 1, done ? done + CONTEXT_LINES : 0, &text);
}

static void put_csv_line(const struct match_report *list, const char *name, const struct graph_row *row,
			 const char *code)
{
	csv_text(list->csv, "function", name);
	csv_source_line(list->csv, row->function);
	csv_cost(list->csv, "self", list->report, row->self, list->functions.total.value);
	csv_cost(list->csv, "total", list->report, row->total, list->functions.total.value);
	csv_text(list->csv, "code", code + strspn(code, " \t"));
	csv_object(list->csv, &list->lines.view, row->function);
	csv_end_row(list->csv);
}

/* As put_file(), but only the lines that have a cost. */
static void put_csv_file(const struct match_report *list, const char *name, const struct graph_row *rows,
			 uint32_t count)
{
	const struct function *last = rows[count - 1].function;
	struct source_text text = { 0 };
	const char *problem = last->source ? find_text(list, last, &text) : NULL;

	if (problem)
		notes_add(list->report->notes, "%s %s, so only line numbers are shown.", last->source,
			  problem);
	for (const struct graph_row *row = rows; row < rows + count; row++) {
		uint32_t line = row->function->line;

		put_csv_line(list, name, row,
			     line && line <= text.lines.count ? text.lines.items[line - 1] : "");
	}
}

static void put_source(const struct match_report *list, const struct graph_row *row)
{
	const struct graph_row *lines = list->lines.rows.items;
	uint32_t count = list->lines.rows.count,
		 first = find_first(&list->lines, row->function, compare_functions);

	for (uint32_t next = first; first < count && !compare_functions(lines[first].function, row->function);
	     first = next) {
		while (next < count && !compare_functions(lines[next].function, row->function) &&
		       lines[next].function->source == lines[first].function->source)
			next++;
		if (list->csv)
			put_csv_file(list, row->function->name, lines + first, next - first);
		else
			put_file(list, lines + first, next - first);
	}
}

static void put_edges(const struct match_report *list, const struct graph_row *row, enum direction direction,
		      struct screen_names *names)
{
	const struct report *report = list->report;
	const struct graph *graph = &list->functions;
	uint32_t count = row->edge_counts[direction];

	for (uint32_t i = 0; i < count; i++) {
		const struct graph_edge *edge =
			graph_edge_at(graph, row, direction, direction == TO_CALLERS ? count - 1 - i : i);
		int used =
			fprintf(list->screen.out, "%10s %8s  %s ", cost_cell(report->view, edge->sides).text,
				style_percent(report, edge->sides, graph->total.value).text,
				direction == TO_CALLERS ? "from " : "calls");

		screen_end_function(&list->screen, used, report, names,
				    graph_edge_end(graph, edge, direction)->function);
	}
}

static void put_neighbours(const struct match_report *list, const struct graph_row *row)
{
	const struct graph *graph = &list->functions;
	struct screen_names names = { 0 };

	for (enum direction direction = 0; direction < DIRECTIONS; direction++) {
		for (uint32_t i = 0; i < row->edge_counts[direction]; i++) {
			const struct graph_edge *edge = graph_edge_at(graph, row, direction, i);

			screen_names_add(&names, graph_edge_end(graph, edge, direction)->function);
		}
	}
	put_edges(list, row, TO_CALLERS, &names);
	put_edges(list, row, TO_CALLEES, &names);
	screen_names_free(&names);
}

/* Adds the notes on the functions that are listed. A listing of lines names no callers or callees, so it also
 * drops the notes on other binaries. */
static void choose_notes(const struct match_report *list, const uint32_t *functions, uint32_t count)
{
	const struct report *report = list->report;
	const struct graph *graph = &list->functions;
	ARRAY(const char *) paths = { 0 };

	for (uint32_t i = 0; i < count; i++) {
		same_code_note_row(report, graph, functions[i], i);
		*array_push(&paths) = graph->rows[functions[i]].function->file;
	}
	if (list->lines.rows.count)
		notes_keep_objects(report->notes, paths.items, paths.count);
	array_free(&paths);
}

typedef void match_writer(const struct match_report *list, const struct graph_row *row);

static void put_sections(const struct match_report *list, const uint32_t *matches, uint32_t shown,
			 match_writer *put)
{
	const struct report *report = list->report;
	const struct graph *graph = &list->functions;
	FILE *out = list->screen.out;
	struct screen_names names = { 0 };

	fprintf(out, "%s\n", style_heading(report, graph->rows[0].total));
	report_notes(report, "", out);
	for (uint32_t i = 0; i < shown; i++)
		screen_names_add(&names, graph->rows[matches[i]].function);
	for (uint32_t i = 0; i < shown; i++) {
		const struct graph_row *row = &graph->rows[matches[i]];

		screen_print(&list->screen, COLOUR_BOLD, "\n== %s",
			     screen_name(report, &names, row->function, screen_room(&list->screen, 3)));
		fprintf(out, "\nflat %s, cum %s\n", style_cost(report, row->self, graph->total.value),
			style_cost(report, row->total, graph->total.value));
		put(list, row);
	}
	screen_names_free(&names);
}

static void put_chosen(const struct match_report *list, const uint32_t *matches, uint32_t count,
		       match_writer *put)
{
	int64_t limit = list->report->options->limit;
	uint32_t shown = limit && limit < count ? (uint32_t)limit : count;

	choose_notes(list, matches, shown);
	if (list->csv) {
		put_csv_line(list, NULL, list->functions.rows, ""); /* the header */
		for (uint32_t i = 0; i < shown; i++)
			put(list, &list->functions.rows[matches[i]]);
		return;
	}
	put_sections(list, matches, shown, put);
	if (shown < count)
		fprintf(list->screen.out, "\n(%u of %u functions)\n", shown, count);
}

static int put_matches(struct match_report *list, match_writer *put, struct error *err)
{
	const struct report *report = list->report;
	struct pattern *pattern = pattern_compile(report->options->argument, err);
	struct graph *graph = &list->functions;
	ARRAY(uint32_t) matches = { 0 };

	if (!pattern)
		return -1;
	graph_build(graph, report->view, false);
	for (uint32_t i = 1; i < report->view->functions.count; i++)
		if (cost_size(graph->rows[i].total) &&
		    (pattern_finds(pattern, graph->rows[i].function->name) ||
		     pattern_finds(pattern, graph->rows[i].function->program)))
			*array_push(&matches) = i;
	array_sort(&matches, graph_compare_ranks, graph->rows);
	int rc = pattern_check(pattern, err);
	if (rc == 0 && !matches.count)
		rc = error_set(err, "no function with any %s matches '%s'", report->view->counter.name,
			       report->options->argument);
	if (rc == 0)
		put_chosen(list, matches.items, matches.count, put);
	array_free(&matches);
	graph_free(graph);
	pattern_free(pattern);
	return rc;
}

/* Call costly_lines_free() even after a failure. */
static int costly_lines_find(struct costly_lines *lines, const struct report *report, bool by_inlined,
			     struct error *err)
{
	struct view_spec spec = *report->spec;
	struct graph graph;

	spec.options.by_line = true;
	spec.options.by_inlined = by_inlined;
	spec.style = NAMES_MANGLED;
	if (view_from_spec(&spec, &lines->view, err) < 0)
		return -1;
	graph_sum(&graph, &lines->view);
	for (uint32_t i = 1; i < lines->view.functions.count; i++)
		if (cost_size(graph.rows[i].total) && (!by_inlined || lines->view.functions.items[i].inlined))
			*array_push(&lines->rows) = graph.rows[i];
	array_sort(&lines->rows, compare_rows, NULL);
	graph_free(&graph);
	return 0;
}

static void costly_lines_free(struct costly_lines *lines)
{
	array_free(&lines->rows);
	view_free(&lines->view);
}

static int list_write(const struct report *report, struct output *out, struct error *err)
{
	struct csv csv = { .out = out->stream };
	struct source_files sources = { 0 };
	struct match_report list = { .report = report,
				     .sources = &sources,
				     .screen = screen_of(out->stream),
				     .csv = report->options->csv ? &csv : NULL };
	int rc = costly_lines_find(&list.lines, report, false, err);

	if (rc == 0 && !report->spec->options.inlines && !list.csv)
		rc = costly_lines_find(&list.inlined, report, true, err);
	rc = rc ?: put_matches(&list, put_source, err);
	for (uint32_t i = 0; i < sources.all.count; i++)
		source_text_free(&sources.all.items[i].text);
	table_free(&sources.all);
	costly_lines_free(&list.inlined);
	costly_lines_free(&list.lines);
	return rc;
}

static int peek_write(const struct report *report, struct output *out, struct error *err)
{
	return put_matches(&(struct match_report){ .report = report, .screen = screen_of(out->stream) },
			   put_neighbours, err);
}

const struct format list_format = {
	.option = { "--list", NULL, "PATTERN", "the source of these functions, with each line's cost",
		    option_set_pattern, .offset = offsetof(struct request, options.argument) },
	.write = list_write,
	.view = VIEW_WITH_LINES,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
	.takes_csv = true,
	.names_functions = true,
	.picks_rows = true,
	.shows_source = true,
};

/* Only the prompt offers this report, so it is not in the table of formats. */
const struct format peek_format = {
	.option.name = "peek", .write = peek_write, .output = OUTPUT_TEXT_WITH_NOTES, .names_functions = true
};
