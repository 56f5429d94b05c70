/* messages.c - --messages: the MPI calls by name and by caller, their sizes, and the heaviest pairs of ranks.
 */
#include "analyse/driver/format.h"
#include "analyse/report/terminal/traffic_tables.h"

enum { CALL_ROWS = 6, CLIENT_ROWS = 8, PAIR_ROWS = 5 };

static void add_call(struct text_table *table, const struct traffic_row *row)
{
	text_table_count(table, "calls", row->costs[TRAFFIC_MPI_TIME].calls);
	text_table_amount(table, "bytes", UNIT_BYTES, row->costs[TRAFFIC_MPI_BYTES]);
	text_table_mean(table, row->costs[TRAFFIC_MPI_BYTES]);
	text_table_name(table, "call", row->call->name);
}

static void add_client(struct text_table *table, const struct traffic_row *row)
{
	add_call(table, row);
	text_table_name(table, "from function", row->client ? row->client->name : "?");
}

static void put_csv_cells(struct csv *csv, const struct traffic_report *traffic,
			  const struct traffic_row *row)
{
	const struct cost sent = row->costs[TRAFFIC_MPI_BYTES];

	csv_text(csv, "call", row->call ? row->call->name : NULL);
	csv_text(csv, "function", row->client ? row->client->name : NULL);
	csv_object(csv, &traffic->calls.view, row->client);
	csv_amount(csv, "sent", UNIT_BYTES, sent.value);
	csv_number(csv, "sends", sent.calls, 0);
}

static void put_pairs(const struct traffic_report *traffic)
{
	const struct profile *profile = traffic->report->profile;
	const struct rank_pairs *pairs = &profile->rank_pairs;
	struct rank_pair *sorted = rank_pairs_by_bytes(pairs);
	struct text_table table = { .report = traffic->report };
	int64_t ranks = 0;

	for (uint32_t i = 0; i < profile->processes.count; i++)
		ranks = combined(COMBINE_MAX, ranks, profile->processes.items[i].mpi_size);
	for (; table.rows < pairs->table.count && table.rows < (traffic->report->options->limit ?: PAIR_ROWS);
	     table.rows++) {
		const struct rank_pair *pair = &sorted[table.rows];
		const struct cost sent = { pair->bytes, pair->messages };

		text_table_amount(&table, "bytes", UNIT_BYTES, sent);
		text_table_percent(&table, "bytes%", (double)pair->bytes, (double)pairs->bytes);
		text_table_count(&table, "messages", pair->messages);
		text_table_mean(&table, sent);
		text_table_name(&table, pairs->block > 1 ? "from ranks" : "from rank",
				rank_block_text(pair->from, pairs->block, ranks, profile->strings));
		text_table_name(&table, "to",
				rank_block_text(pair->to, pairs->block, ranks, profile->strings));
	}
	text_table_put(&table, pairs->table.count, &traffic->screen);
	if (pairs->table.count)
		fprintf(traffic->screen.out, "(collective calls are in no pair%s)\n",
			pairs->block > 1 ? "; there were too many pairs to keep single ranks apart" : "");
	free(sorted);
}

static void put_messages(const struct traffic_report *traffic)
{
	const struct cost *total = traffic->total.costs;

	if (traffic->report->options->csv) {
		traffic_put_csv(traffic, TRAFFIC_BY_CALL | TRAFFIC_BY_CLIENT, put_csv_cells);
		return;
	}
	struct rank_set ranks = profile_ranks(traffic->report->profile);
	fprintf(traffic->screen.out, "MPI: %s in %s call%s, with %s in send buffers",
		amount_text(UNIT_NANOSECONDS, (double)total[TRAFFIC_MPI_TIME].value).text,
		text_thousands(total[TRAFFIC_MPI_TIME].calls).text,
		total[TRAFFIC_MPI_TIME].calls == 1 ? "" : "s",
		amount_text(UNIT_BYTES, (double)total[TRAFFIC_MPI_BYTES].value).text);
	if (rank_set_size(&ranks) > 1)
		fprintf(traffic->screen.out, ", summed over %s ranks",
			text_thousands(rank_set_size(&ranks)).text);
	fputc('\n', traffic->screen.out);
	rank_set_free(&ranks);
	report_notes(traffic->report, "", traffic->screen.out);
	traffic_put_rows(traffic, TRAFFIC_BY_CALL, CALL_ROWS, add_call);
	traffic_put_rows(traffic, TRAFFIC_BY_CALL | TRAFFIC_BY_CLIENT, CLIENT_ROWS, add_client);
	traffic_put_sizes(traffic, (const char *[TRAFFICS]){ [TRAFFIC_MPI_BYTES] = "calls" });
	put_pairs(traffic);
}

static int messages_write(const struct report *report, struct output *out, struct error *err)
{
	return traffic_report_write(report, TRAFFIC_MPI_TIME, put_messages, out->stream, err);
}

const struct format messages_format = {
	.option = { "--messages", .help = "MPI calls, sizes of messages and pairs of ranks, from ipp --mpi" },
	.write = messages_write,
	.data = DATA_MESSAGES,
	.view = VIEW_NONE,
	.output = OUTPUT_TEXT_WITH_NOTES,
	.takes_limit = true,
	.takes_csv = true,
};
