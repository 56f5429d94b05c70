/* merged_ranks.c - the flat profiles that a merged dump keeps of ranks whose trees were summed. */
#include "analyse/report/export/dump_text.h"

#include <inttypes.h>

#include "analyse/base/progress.h"
#include "analyse/transform/member_costs.h"

/* A function, and the first of its frames in the dump. */
struct indexed_function {
	uint32_t function, index;
};

static void put_rank_costs(struct dump_text *dump, const struct member_costs *per_member, int64_t rank,
			   const struct indexed_function *functions, uint32_t count, bool is_of_idle)
{
	enum { PER_FACT = 1000 };
	uint32_t written = 0;

	for (uint32_t i = 0; i < count; i++) {
		const struct share *share = &per_member->shares[functions[i].function];
		const struct rank_cost first = share_part(share, is_of_idle ? COST_IDLE : COST_OUTSIDE_MPI);
		const int64_t numbers[] = { first.self, first.cumulative, is_of_idle ? 0 : share->mpi_self,
					    is_of_idle ? 0 : share->mpi_cumulative };

		if (!(numbers[0] | numbers[1] | numbers[2] | numbers[3]))
			continue;
		if (written % PER_FACT == 0) {
			dump_begin_fact(dump, is_of_idle ? "rank-idle" : "rank-costs");
			fprintf(dump->out, "mpi-rank=%" PRId64, rank);
			dump_put_text_field(dump, "counter", per_member->view.counter.name);
			fputs(",costs=", dump->out);
		}
		if (i)
			dump_put_number(written % PER_FACT ? " " : "", functions[i].index, 10, dump->out);
		else
			fputs("root", dump->out);
		for (size_t k = 0; k < (numbers[2] || numbers[3] ? 4 : 2); k++)
			dump_put_signed(":", numbers[k], dump->out);
		if (++written % PER_FACT == 0)
			dump_end_fact(dump);
	}
	if (written % PER_FACT)
		dump_end_fact(dump);
}

int merged_ranks_put(struct dump_text *dump, const struct profile *profile, const struct column *column,
		     const uint32_t *frames, uint32_t frame_count, struct error *err)
{
	struct view_spec spec = { .run = profile, .counter = column->counter.name, .style = NAMES_MANGLED };
	ARRAY(struct indexed_function) functions = { 0 };
	struct member_costs per_member;
	int rc = member_costs_open(&per_member, &spec, KEY_RANK, err);
	bool *listed = allocate(per_member.view.functions.count, sizeof(*listed));

	array_extend(&functions, 1);
	for (uint32_t i = 0; rc == 0 && i < frame_count; i++) {
		uint32_t function = member_costs_function(&per_member, frames[i]);

		if (!listed[function])
			*array_push(&functions) = (struct indexed_function){ function, i };
		listed[function] = true;
	}
	for (uint32_t i = 0; rc == 0 && i < per_member.members.count; i++) {
		progress_update(i, per_member.members.count);
		member_costs_load_summed(&per_member, i);
		for (int is_of_idle = 0; is_of_idle <= (per_member.shares[0].idle_cumulative != 0);
		     is_of_idle++)
			put_rank_costs(dump, &per_member, per_member.members.items[i].mpi_rank,
				       functions.items, functions.count, is_of_idle);
	}
	free(listed);
	array_free(&functions);
	member_costs_close(&per_member);
	return rc;
}
