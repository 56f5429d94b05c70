/* merged_ranks.c - the flat profiles that a merged dump keeps of ranks whose trees were summed. */
#include "analyse/report/export/dump_text.h"

#include <inttypes.h>

#include "analyse/base/progress.h"
#include "analyse/transform/member_costs.h"

/* A function, and the first of its frames in the dump. */
struct indexed_function {
	uint32_t function, index;
};

enum { PER_FACT = 1000, MOST_NUMBERS = 4, LONGEST_ITEM = (1 + MOST_NUMBERS) * (1 + DUMP_LONGEST_NUMBER) };

struct cost_writer {
	struct dump_text *dump;
	struct member_costs per_member;
	ARRAY(struct indexed_function) functions; /* the first is the root */
	char *items; /* room for those of one fact, each of which starts with a space */
};

static void put_fact(const struct cost_writer *w, int64_t rank, bool is_of_idle, const char *end)
{
	dump_begin_fact(w->dump, is_of_idle ? "rank-idle" : "rank-costs");
	fprintf(w->dump->out, "mpi-rank=%" PRId64, rank);
	dump_put_text_field(w->dump, "counter", w->per_member.view.counter.name);
	fputs(",costs=", w->dump->out);
	fwrite(w->items + 1, 1, (size_t)(end - w->items - 1), w->dump->out);
	dump_end_fact(w->dump);
}

static void put_rank_costs(const struct cost_writer *w, int64_t rank, bool is_of_idle)
{
	uint32_t written = 0;
	char *at = w->items;

	for (uint32_t i = 0; i < w->functions.count; i++) {
		const struct share *share = &w->per_member.shares[w->functions.items[i].function];
		const struct rank_cost first = share_part(share, is_of_idle ? COST_IDLE : COST_OUTSIDE_MPI);
		const int64_t numbers[MOST_NUMBERS] = { first.self, first.cumulative,
							is_of_idle ? 0 : share->mpi_self,
							is_of_idle ? 0 : share->mpi_cumulative };

		if (!(numbers[0] | numbers[1] | numbers[2] | numbers[3]))
			continue;
		*at++ = ' ';
		at = i ? dump_spell_number(at, w->functions.items[i].index, 10) : stpcpy(at, "root");
		for (size_t k = 0; k < (numbers[2] || numbers[3] ? 4 : 2); k++) {
			*at++ = ':';
			at = dump_spell_signed(at, numbers[k]);
		}
		if (++written % PER_FACT == 0) {
			put_fact(w, rank, is_of_idle, at);
			at = w->items;
		}
	}
	if (written % PER_FACT)
		put_fact(w, rank, is_of_idle, at);
}

int merged_ranks_put(struct dump_text *dump, const struct profile *profile, const struct column *column,
		     const uint32_t *frames, uint32_t frame_count, struct error *err)
{
	struct view_spec spec = { .run = profile, .counter = column->counter.name, .style = NAMES_MANGLED };
	struct cost_writer w = { .dump = dump, .items = allocate(PER_FACT, LONGEST_ITEM) };
	struct member_costs *per_member = &w.per_member;
	int rc = member_costs_open(per_member, &spec, KEY_RANK, err);
	bool *listed = allocate(per_member->view.functions.count, sizeof(*listed));

	array_extend(&w.functions, 1);
	for (uint32_t i = 0; rc == 0 && i < frame_count; i++) {
		uint32_t function = member_costs_function(per_member, frames[i]);

		if (!listed[function])
			*array_push(&w.functions) = (struct indexed_function){ function, i };
		listed[function] = true;
	}
	for (uint32_t i = 0; rc == 0 && i < per_member->members.count; i++) {
		progress_update(i, per_member->members.count);
		member_costs_load_summed(per_member, i);
		for (int is_of_idle = 0; is_of_idle <= (per_member->shares[0].idle_cumulative != 0);
		     is_of_idle++)
			put_rank_costs(&w, per_member->members.items[i].mpi_rank, is_of_idle);
	}
	free(listed);
	free(w.items);
	array_free(&w.functions);
	member_costs_close(per_member);
	return rc;
}
