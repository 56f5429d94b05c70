#include "analyse/transform/member_costs.h"

#include "analyse/transform/mpi.h"
#include "analyse/transform/spending.h"

enum { WORD_BITS = 64 };

bool member_costs_fits_table(const struct view_spec *spec)
{
	const struct view_options *options = &spec->options;

	for (unsigned i = 0; i < options->keys.count; i++)
		if (options->keys.order[i] != KEY_FUNCTION && options->keys.order[i] != KEY_RANK)
			return false;
	return !options->igprof && !options->no_filter && !options->inlines && !options->by_line &&
	       !options->use_peak && !merge_rules_exist(&spec->merge) && !spec->split_recursion;
}

uint32_t member_costs_function(const struct member_costs *per_member, uint32_t frame)
{
	return per_member->outer_functions[frame];
}

/* Returns the member that is this MPI rank, or NO_INDEX. The members must have been found with KEY_RANK. */
static uint32_t members_with_rank(const struct member_costs *per_member, int64_t rank)
{
	uint32_t count =
		COUNT_UP_TO(per_member->members.items, per_member->members.count, mpi_rank, (uint64_t)rank);

	return count && per_member->members.items[count - 1].mpi_rank == rank ? count - 1 : NO_INDEX;
}

static void find_members(struct member_costs *per_member, enum key over)
{
	const struct profile *profile = per_member->profile;
	uint32_t count = profile->columns.items[per_member->column].amounts.count;
	uint32_t *by_labels = members_find(per_member, profile, over),
		 *places = allocate(count, sizeof(*places));
	uint32_t *blocks = allocate(profile->rank_blocks.count, sizeof(*blocks));

	for (uint32_t i = 0; i < count; i++)
		places[i] = by_labels[profile->places.items[i].labels];
	for (uint32_t i = 0; i < profile->rank_blocks.count; i++)
		blocks[i] = over == KEY_RANK && profile->rank_blocks.items[i].column == per_member->column
				    ? members_with_rank(per_member, profile->rank_blocks.items[i].rank)
				    : NO_INDEX;
	per_member->places = grouping_make(places, count, per_member->members.count);
	per_member->blocks = grouping_make(blocks, profile->rank_blocks.count, per_member->members.count);
	free(by_labels);
}

bool member_costs_is_mpi_call(const struct member_costs *per_member, uint32_t function)
{
	return !per_member->is_no_entry[function] &&
	       mpi_names_call(per_member->view.functions.items[function].symbol);
}

static void find_mpi_entries(struct member_costs *per_member)
{
	const struct tree *tree = &per_member->profile->tree;
	bool *in_call = allocate(tree->nodes.count, sizeof(*in_call));
	bool *is_entry = allocate(per_member->view.functions.count, sizeof(*is_entry));

	per_member->is_no_entry =
		allocate(per_member->view.functions.count, sizeof(*per_member->is_no_entry));
	for (uint32_t node = 1; node < tree->nodes.count; node++) {
		uint32_t function = member_costs_function(per_member, tree->nodes.items[node].key);

		in_call[node] = in_call[tree->nodes.items[node].parent];
		if (!in_call[node] && per_member->parts[node] == COST_IN_MPI &&
		    mpi_names_call(per_member->view.functions.items[function].symbol))
			in_call[node] = is_entry[function] = true;
		per_member->is_no_entry[function] = !is_entry[function];
	}
	free(in_call);
	free(is_entry);
}

static void prepare(struct member_costs *per_member)
{
	const struct profile *profile = per_member->profile;
	const struct tree *tree = &per_member->view.tree;
	uint32_t *open = allocate(per_member->view.functions.count, sizeof(*open));

	per_member->frames = allocate(per_member->view.functions.count, sizeof(*per_member->frames));
	per_member->shares = allocate(per_member->view.functions.count, sizeof(*per_member->shares));
	per_member->is_present = allocate(per_member->view.functions.count, sizeof(bool));
	per_member->is_outermost = allocate(tree->nodes.count, sizeof(*per_member->is_outermost));
	per_member->sums = allocate(tree->nodes.count, sizeof(*per_member->sums));
	per_member->pending = allocate(tree->nodes.count / WORD_BITS + 1, sizeof(*per_member->pending));
	per_member->parts =
		per_member->view.counter.combine == COMBINE_SUM
			? spending_cost_parts(per_member->profile, &per_member->view.counter)
			: allocate(per_member->profile->tree.nodes.count, sizeof(*per_member->parts));
	per_member->outer_functions = allocate(profile->frames.count, sizeof(uint32_t));
	for (uint32_t frame = profile->frames.count; frame--;) {
		const uint32_t function =
			per_member->view
				.frame_functions[profile_outer_frame(profile, frame) - profile->frames.items];

		per_member->outer_functions[frame] = function;
		if (frame && !profile->frames.items[frame].parent_mark)
			per_member->frames[function] = frame;
	}
	for (struct tree_walk walk = { 0 }; tree_step(tree, &walk) && walk.node;)
		if (walk.leaving)
			open[tree->nodes.items[walk.node].key]--;
		else
			per_member->is_outermost[walk.node] = !open[tree->nodes.items[walk.node].key]++;
	per_member->is_outermost[0] = true;
	free(open);
}

int member_costs_open(struct member_costs *per_member, const struct view_spec *spec, enum key over,
		      struct error *err)
{
	const struct profile *profile = spec->run;
	struct view_spec own = *spec;

	*per_member = (struct member_costs){ .profile = profile,
					     .column = profile_find_counter(profile, spec->counter),
					     .use_peak = spec->options.use_peak };
	if (profile->summed_ranks.ranges.count &&
	    (over != KEY_RANK || profile->lacks_rank_costs || !member_costs_fits_table(spec)))
		return profile_refuse_summed(profile, err);
	own.baseline = NULL;
	own.options.peer = spec->baseline;
	own.as_rows = false;
	own.options.maps_nodes = true;
	own.options.keys = keys_select(&spec->options.keys, false);
	if (view_from_spec(&own, &per_member->view, err) < 0)
		return -1;
	prepare(per_member);
	find_mpi_entries(per_member);
	find_members(per_member, over);
	return 0;
}

void member_costs_close(struct member_costs *per_member)
{
	void *arrays[] = {
		per_member->members.items, per_member->frames,        per_member->shares,
		per_member->present.items, per_member->places.order,  per_member->places.starts,
		per_member->blocks.order,  per_member->blocks.starts, per_member->parts,
		per_member->is_outermost,  per_member->sums,          per_member->pending,
		per_member->is_no_entry,   per_member->is_present,    per_member->outer_functions
	};

	for (size_t i = 0; i < LENGTH(arrays); i++)
		free(arrays[i]);
	view_free(&per_member->view);
}

void member_costs_clear(struct member_costs *per_member)
{
	while (per_member->present.count) {
		uint32_t function = per_member->present.items[--per_member->present.count];

		per_member->shares[function] = (struct share){ 0 };
		per_member->is_present[function] = false;
	}
}

static inline void add_share(struct share *sum, struct share part, enum combine combine)
{
	sum->self = combined(combine, sum->self, part.self);
	sum->cumulative = combined(combine, sum->cumulative, part.cumulative);
	sum->mpi_self += part.mpi_self;
	sum->mpi_cumulative += part.mpi_cumulative;
	sum->idle_self += part.idle_self;
	sum->idle_cumulative += part.idle_cumulative;
}

static inline void credit(struct member_costs *per_member, uint32_t function, struct share part)
{
	struct share *share = &per_member->shares[function];

	if (!(part.self | part.cumulative | part.mpi_self | part.mpi_cumulative | part.idle_cumulative))
		return;
	if (!per_member->is_present[function])
		*array_push(&per_member->present) = function;
	per_member->is_present[function] = true;
	add_share(share, part, per_member->view.counter.combine);
}

static struct share share_of(int64_t self, int64_t cumulative, enum cost_part part)
{
	const bool in_mpi = part == COST_IN_MPI, is_idle = part == COST_IDLE;

	return (struct share){ self,
			       cumulative,
			       in_mpi ? self : 0,
			       in_mpi ? cumulative : 0,
			       is_idle ? self : 0,
			       is_idle ? cumulative : 0 };
}

static void mark(struct member_costs *per_member, uint32_t node)
{
	per_member->pending[node / WORD_BITS] |= UINT64_C(1) << node % WORD_BITS;
}

void member_costs_add(struct member_costs *per_member, uint32_t node, struct amount amount)
{
	int64_t value = (per_member->use_peak ? amount.peak : amount.value) / per_member->view.counter.period;
	uint32_t mapped = per_member->view.mapped_nodes.items[node];

	if (mapped == NO_INDEX)
		return;
	add_share(&per_member->sums[mapped], share_of(value, value, per_member->parts[node]),
		  per_member->view.counter.combine);
	mark(per_member, mapped);
}

/* Children come after their parent, so going backwards meets each node once all below it are added. */
void member_costs_sum(struct member_costs *per_member)
{
	const struct node *nodes = per_member->view.tree.nodes.items;

	for (uint32_t word = per_member->view.tree.nodes.count / WORD_BITS + 1; word--;)
		while (per_member->pending[word]) {
			uint32_t bit = WORD_BITS - 1 - (uint32_t)__builtin_clzll(per_member->pending[word]);
			uint32_t node = word * WORD_BITS + bit;
			struct share own = per_member->sums[node];

			per_member->pending[word] ^= UINT64_C(1) << bit;
			per_member->sums[node] = (struct share){ 0 };
			if (node) {
				add_share(&per_member->sums[nodes[node].parent],
					  (struct share){ 0, own.cumulative, 0, own.mpi_cumulative, 0,
							  own.idle_cumulative },
					  per_member->view.counter.combine);
				mark(per_member, nodes[node].parent);
			}
			if (!per_member->is_outermost[node])
				own.cumulative = own.mpi_cumulative = own.idle_cumulative = 0;
			credit(per_member, nodes[node].key, own);
		}
}

void member_costs_load_summed(struct member_costs *per_member, uint32_t member)
{
	int64_t period = per_member->view.counter.period;

	member_costs_clear(per_member);
	for (uint32_t i = per_member->blocks.starts[member]; i < per_member->blocks.starts[member + 1]; i++) {
		const struct rank_block *block =
			&per_member->profile->rank_blocks.items[per_member->blocks.order[i]];

		for (struct rank_walk walk = { 0 }; rank_block_step(block, &walk);) {
			const struct rank_cost *cost = &walk.cost;
			uint32_t function = member_costs_function(per_member, cost->frame);
			const struct share *sum = &per_member->shares[function];
			struct share share =
				share_of(cost->self / period, cost->cumulative / period, cost->part);

			if (cost->part == COST_IDLE) /* another cost has it too */
				share.self = share.cumulative = 0;
			/* Only the blocks of a damaged dump can pass the limit. */
			if (llabs(cost->cumulative) <=
				    PROFILE_MAX_TOTAL - llabs(cost->part == COST_IDLE ? sum->idle_cumulative
										      : sum->cumulative) *
								period &&
			    llabs(cost->self) <=
				    PROFILE_MAX_TOTAL -
					    llabs(cost->part == COST_IDLE ? sum->idle_self : sum->self) *
						    period)
				credit(per_member, function, share);
		}
	}
}

void member_costs_load(struct member_costs *per_member, uint32_t member)
{
	const struct profile *profile = per_member->profile;

	member_costs_load_summed(per_member, member);
	for (uint32_t i = per_member->places.starts[member]; i < per_member->places.starts[member + 1]; i++) {
		uint32_t place = per_member->places.order[i];

		member_costs_add(per_member, profile->places.items[place].node,
				 profile->columns.items[per_member->column].amounts.items[place]);
	}
	member_costs_sum(per_member);
}
