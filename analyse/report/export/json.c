/* json.c - --json: igprof's rows and edges as JSON, with the notes. */
#include <inttypes.h>

#include "analyse/driver/format.h"
#include "analyse/report/call_counts.h"

static void put_strings(const char *key, const char *const *texts, uint32_t count, FILE *out)
{
	fprintf(out, ",\n\"%s\": ", key);
	text_put_json_list(texts, count, out);
}

static void put_rows(const struct graph *graph, FILE *out)
{
	const char **names = allocate(graph->shown.count, sizeof(*names));
	TABLE(const char *) files = { 0 };

	fputs(",\n\"mainrows\": [", out);
	for (uint32_t i = 0; i < graph->shown.count; i++) {
		const struct graph_row *row = &graph->rows[graph->shown.items[i]];
		struct cost self = cost_change(row->self), total = cost_change(row->total);

		names[i] = row->function->name;
		fprintf(out,
			"%s\n[%u, %u, %u, %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64
			", %u, %u, %7.2f]",
			i ? "," : "", row->rank, i,
			table_intern(&files, &row->function->file, sizeof(const char *)), self.value,
			total.value, row->kids, self.calls, total.calls, row->paths, row->paths,
			graph_table_percent(graph, row->total));
	}
	fputc(']', out);
	put_strings("files", files.items, files.count, out);
	put_strings("symbols", names, graph->shown.count, out);
	table_free(&files);
	free(names);
}

static void put_edges(const struct graph *graph, enum direction direction, FILE *out)
{
	const char *separator = "";

	fprintf(out, ",\n\"%s\": [", direction == TO_CALLERS ? "callers" : "callees");
	for (uint32_t i = 0; i < graph->shown.count; i++) {
		const struct graph_row *row = &graph->rows[graph->shown.items[i]];

		for (uint32_t k = 0; k < row->edge_counts[direction]; k++) {
			const struct graph_edge *edge = graph_edge_at(graph, row, direction, k);
			struct cost cost = cost_change(edge->sides);

			fprintf(out, "%s\n[%u, %u, %" PRId64 ", %" PRId64 ", %u, %7.2f]", separator,
				row->rank, graph_edge_end(graph, edge, direction)->rank, cost.value,
				cost.calls, edge->paths, graph_table_percent(graph, edge->sides));
			separator = ",";
		}
	}
	fputc(']', out);
}

static int json_write(const struct report *report, struct output *out, struct error *err)
{
	struct graph graph;

	if (call_counts_build_graph(&graph, report, err) < 0) {
		graph_free(&graph);
		return -1;
	}
	fputs("{\n\"summary\": {\n   \"counter\": ", out->stream);
	text_put_json(report->view->counter.name, out->stream);
	fprintf(out->stream,
		",\n   \"total_counts\": %" PRId64 ",\n   \"total_freq\": %" PRId64
		",\n   \"tick_period\": %s\n}",
		view_true_total(report->view, graph.total).value,
		view_true_total(report->view, graph.total).calls,
		report_tick_text(&report->view->counter).text);
	put_rows(&graph, out->stream);
	put_edges(&graph, TO_CALLERS, out->stream);
	put_edges(&graph, TO_CALLEES, out->stream);
	if (!report->options->igprof)
		put_strings("notes", report->notes->sentences.items, report->notes->sentences.count,
			    out->stream);
	fputs("\n}\n", out->stream);
	graph_free(&graph);
	return 0;
}

const struct format json_format = {
	.option = { "--json", "-js", .help = "the rows and edges of --text, for scripts" },
	.write = json_write,
	.output = OUTPUT_DATA_WITH_NOTES,
};
