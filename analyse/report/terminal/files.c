/* files.c - --files: the files by their time, the functions that use them, and the sizes of requests. */
#include "analyse/driver/format.h"
#include "analyse/report/terminal/traffic_tables.h"

enum { FILE_ROWS = 10, CLIENT_ROWS = 8 };

static void add_file(struct text_table *table, const struct traffic_row *row)
{
	text_table_amount(table, "read", UNIT_BYTES, row->costs[TRAFFIC_IO_READ]);
	text_table_count(table, "reads", row->costs[TRAFFIC_IO_READ].calls);
	text_table_mean(table, row->costs[TRAFFIC_IO_READ]);
	text_table_amount(table, "written", UNIT_BYTES, row->costs[TRAFFIC_IO_WRITTEN]);
	text_table_count(table, "writes", row->costs[TRAFFIC_IO_WRITTEN].calls);
	text_table_mean(table, row->costs[TRAFFIC_IO_WRITTEN]);
	text_table_count(table, "opens", row->costs[TRAFFIC_IO_OPENS].value);
	text_table_count(table, "syncs", row->costs[TRAFFIC_IO_SYNCS].value);
	text_table_name(table, "file", row->path ?: "[none]");
}

static void add_client(struct text_table *table, const struct traffic_row *row)
{
	struct cost moved = row->costs[TRAFFIC_IO_READ];

	cost_add(&moved, row->costs[TRAFFIC_IO_WRITTEN], COMBINE_SUM);
	text_table_count(table, "calls", row->costs[TRAFFIC_IO_TIME].calls);
	text_table_amount(table, "bytes", UNIT_BYTES, moved);
	text_table_name(table, "call",
			row->in_mpi ? strings_format(table->report->profile->strings, "%s in %s",
						     row->call->name, row->in_mpi->name)
				    : row->call->name);
	text_table_name(table, "from function", row->client ? row->client->name : "?");
	text_table_name(table, "file", row->path ?: "[none]");
}

static void put_csv_cells(struct csv *csv, const struct traffic_report *traffic,
			  const struct traffic_row *row)
{
	(void)traffic;
	csv_text(csv, "path", row->path);
	csv_amount(csv, "read", UNIT_BYTES, row->costs[TRAFFIC_IO_READ].value);
	csv_number(csv, "reads", row->costs[TRAFFIC_IO_READ].calls, 0);
	csv_amount(csv, "written", UNIT_BYTES, row->costs[TRAFFIC_IO_WRITTEN].value);
	csv_number(csv, "writes", row->costs[TRAFFIC_IO_WRITTEN].calls, 0);
	csv_number(csv, "opens", row->costs[TRAFFIC_IO_OPENS].value, 0);
	csv_number(csv, "syncs", row->costs[TRAFFIC_IO_SYNCS].value, 0);
}

static void put_files(const struct traffic_report *traffic)
{
	const struct cost *total = traffic->total.costs;
	const uint32_t processes = traffic->report->profile->processes.count;

	if (traffic->report->options->csv) {
		traffic_put_csv(traffic, TRAFFIC_BY_PATH, put_csv_cells);
		return;
	}
	fprintf(traffic->screen.out, "I/O: %s in %s call%s, with %s read and %s written",
		amount_text(UNIT_NANOSECONDS, (double)total[TRAFFIC_IO_TIME].value).text,
		text_thousands(total[TRAFFIC_IO_TIME].calls).text,
		total[TRAFFIC_IO_TIME].calls == 1 ? "" : "s",
		amount_text(UNIT_BYTES, (double)total[TRAFFIC_IO_READ].value).text,
		amount_text(UNIT_BYTES, (double)total[TRAFFIC_IO_WRITTEN].value).text);
	if (processes > 1)
		fprintf(traffic->screen.out, ", summed over %s processes", text_thousands(processes).text);
	fputc('\n', traffic->screen.out);
	report_notes(traffic->report, "", traffic->screen.out);
	traffic_put_rows(traffic, TRAFFIC_BY_PATH, FILE_ROWS, add_file);
	traffic_put_rows(traffic, TRAFFIC_BY_CALL | TRAFFIC_BY_CLIENT | TRAFFIC_BY_PATH, CLIENT_ROWS,
			 add_client);
	traffic_put_sizes(traffic, (const char *[TRAFFICS]){
					   [TRAFFIC_IO_READ] = "reads", [TRAFFIC_IO_WRITTEN] = "writes" });
}

static int files_write(const struct report *report, struct output *out, struct error *err)
{
	return traffic_report_write(report, TRAFFIC_IO_TIME, put_files, out->stream, err);
}

const struct format files_format = {
	.option = { "--files", .help = "time, bytes and requests by file and by caller, from ipp --io" },
	.write = files_write,
	.data = DATA_FILES,
	.view = VIEW_NONE,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
	.takes_csv = true,
};
