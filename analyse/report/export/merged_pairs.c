/* merged_pairs.c - the mpi-peers facts of a merged dump, which belong to blocks of ranks and not to
 * processes. */
#include "analyse/report/export/dump_text.h"

void merged_pairs_put(struct dump_text *dump, const struct rank_pairs *pairs)
{
	enum { PER_FACT = 1024 };
	struct rank_pair *sorted = rank_pairs_by_rank(pairs);

	for (uint32_t i = 0, written = 0; i < pairs->table.count; i++) {
		if (!written) {
			dump_begin_fact(dump, "mpi-peers");
			dump_put_number("from=", sorted[i].from, 10, dump->out);
			dump_put_number(",block=", pairs->block, 10, dump->out);
		}
		dump_put_number(written++ ? " " : ",sent=", sorted[i].to, 10, dump->out);
		dump_put_number(":", sorted[i].messages, 10, dump->out);
		dump_put_number(":", sorted[i].bytes, 10, dump->out);
		if (written == PER_FACT || i + 1 == pairs->table.count ||
		    sorted[i + 1].from != sorted[i].from) {
			dump_end_fact(dump);
			written = 0;
		}
	}
	free(sorted);
}
