#include "analyse/transform/member_costs.h"

#include "analyse/transform/members.h"
#include "analyse/transform/mpi.h"

enum { WORD_BITS = 64 };

bool balance_fits_table(const struct recipe *recipe)
{
	const struct view_options *options = &recipe->options;

	for (unsigned i = 0; i < options->keys.count; i++)
		if (options->keys.order[i] != KEY_FUNCTION && options->keys.order[i] != KEY_RANK)
			return false;
	return !options->igprof && !options->no_filter && !options->inlines && !options->by_line &&
	       !options->use_peak && !merge_rules_exist(&recipe->merge) && !recipe->split_recursion;
}

uint32_t balance_function(const struct balance *balance, uint32_t frame)
{
	const struct profile *profile = balance->profile;

	return balance->view.frame_functions[profile_outer_frame(profile, frame) - profile->frames.items];
}

/* `members` has each item's member, or NO_INDEX, and is freed. */
static struct grouping group(uint32_t *members, uint32_t count, uint32_t member_count)
{
	struct grouping grouping = { allocate(count, sizeof(uint32_t)),
				     allocate((size_t)member_count + 2, sizeof(uint32_t)) };

	for (uint32_t i = 0; i < count; i++)
		if (members[i] != NO_INDEX)
			grouping.starts[members[i] + 2]++;
	for (uint32_t i = 2; i < member_count + 2; i++)
		grouping.starts[i] += grouping.starts[i - 1];
	for (uint32_t i = 0; i < count; i++)
		if (members[i] != NO_INDEX)
			grouping.order[grouping.starts[members[i] + 1]++] = i;
	free(members);
	return grouping;
}

static void find_members(struct balance *b, enum key over)
{
	const struct profile *profile = b->profile;
	uint32_t count = profile->columns.items[b->column].amounts.count;
	uint32_t *by_labels = members_find(b, profile, over), *places = allocate(count, sizeof(*places));
	uint32_t *blocks = allocate(profile->rank_blocks.count, sizeof(*blocks));

	for (uint32_t i = 0; i < count; i++)
		places[i] = by_labels[profile->places.items[i].labels];
	for (uint32_t i = 0; i < profile->rank_blocks.count; i++)
		blocks[i] = over == KEY_RANK && profile->rank_blocks.items[i].column == b->column
				    ? members_with_rank(b, profile->rank_blocks.items[i].rank)
				    : NO_INDEX;
	b->places = group(places, count, b->members.count);
	b->blocks = group(blocks, profile->rank_blocks.count, b->members.count);
	free(by_labels);
}

bool balance_is_mpi_call(const struct balance *balance, uint32_t function)
{
	return !balance->is_no_entry[function] &&
	       mpi_names_call(balance->view.functions.items[function].symbol);
}

static void find_mpi_entries(struct balance *b)
{
	const struct tree *tree = &b->profile->tree;
	bool *in_call = allocate(tree->nodes.count, sizeof(*in_call));
	bool *is_entry = allocate(b->view.functions.count, sizeof(*is_entry));

	b->is_no_entry = allocate(b->view.functions.count, sizeof(*b->is_no_entry));
	for (uint32_t node = 1; node < tree->nodes.count; node++) {
		uint32_t function = balance_function(b, tree->nodes.items[node].key);

		in_call[node] = in_call[tree->nodes.items[node].parent];
		if (!in_call[node] && b->in_mpi[node] &&
		    mpi_names_call(b->view.functions.items[function].symbol))
			in_call[node] = is_entry[function] = true;
		b->is_no_entry[function] = !is_entry[function];
	}
	free(in_call);
	free(is_entry);
}

static void prepare(struct balance *b)
{
	const struct tree *tree = &b->view.tree;
	uint32_t *open = allocate(b->view.functions.count, sizeof(*open));

	b->frames = allocate(b->view.functions.count, sizeof(*b->frames));
	b->shares = allocate(b->view.functions.count, sizeof(*b->shares));
	b->is_outermost = allocate(tree->nodes.count, sizeof(*b->is_outermost));
	b->sums = allocate(tree->nodes.count, sizeof(*b->sums));
	b->pending = allocate(tree->nodes.count / WORD_BITS + 1, sizeof(*b->pending));
	b->in_mpi = b->view.counter.combine == COMBINE_SUM
			    ? mpi_mark_nodes(b->profile)
			    : allocate(b->profile->tree.nodes.count, sizeof(bool));
	for (uint32_t frame = b->profile->frames.count; --frame;)
		if (!b->profile->frames.items[frame].parent_mark)
			b->frames[balance_function(b, frame)] = frame;
	for (struct tree_walk walk = { 0 }; tree_step(tree, &walk) && walk.node;)
		if (walk.leaving)
			open[tree->nodes.items[walk.node].key]--;
		else
			b->is_outermost[walk.node] = !open[tree->nodes.items[walk.node].key]++;
	b->is_outermost[0] = true;
	free(open);
}

int balance_open(struct balance *balance, const struct recipe *recipe, enum key over, struct error *err)
{
	const struct profile *profile = recipe->run;
	struct recipe own = *recipe;

	*balance = (struct balance){ .profile = profile,
				     .column = profile_find_counter(profile, recipe->counter),
				     .use_peak = recipe->options.use_peak };
	if (profile->summed_ranks.ranges.count &&
	    (over != KEY_RANK || profile->lacks_rank_costs || !balance_fits_table(recipe)))
		return profile_refuse_summed(profile, err);
	own.baseline = NULL;
	own.options.peer = recipe->baseline;
	own.as_rows = false;
	own.options.maps_nodes = true;
	own.options.keys.count = 0;
	for (unsigned i = 0; i < recipe->options.keys.count; i++)
		if (recipe->options.keys.order[i] < KEY_THREAD)
			own.options.keys.order[own.options.keys.count++] = recipe->options.keys.order[i];
	if (recipe_make(&own, &balance->view, err) < 0)
		return -1;
	prepare(balance);
	find_mpi_entries(balance);
	find_members(balance, over);
	return 0;
}

void balance_close(struct balance *balance)
{
	void *arrays[] = { balance->members.items, balance->frames,        balance->shares,
			   balance->present.items, balance->places.order,  balance->places.starts,
			   balance->blocks.order,  balance->blocks.starts, balance->in_mpi,
			   balance->is_outermost,  balance->sums,          balance->pending,
			   balance->is_no_entry };

	for (size_t i = 0; i < LENGTH(arrays); i++)
		free(arrays[i]);
	view_free(&balance->view);
}

void balance_clear(struct balance *balance)
{
	while (balance->present.count)
		balance->shares[balance->present.items[--balance->present.count]] = (struct share){ 0 };
}

static inline void add_share(struct share *sum, struct share part, enum combine combine)
{
	sum->self = combined(combine, sum->self, part.self);
	sum->cumulative = combined(combine, sum->cumulative, part.cumulative);
	sum->mpi_self += part.mpi_self;
	sum->mpi_cumulative += part.mpi_cumulative;
}

static inline void credit(struct balance *b, uint32_t function, struct share part)
{
	struct share *share = &b->shares[function];

	if (!part.self && !part.cumulative)
		return;
	if (!share->self && !share->cumulative)
		*array_push(&b->present) = function;
	add_share(share, part, b->view.counter.combine);
}

static struct share share_of(int64_t self, int64_t cumulative, bool in_mpi)
{
	return (struct share){ self, cumulative, in_mpi ? self : 0, in_mpi ? cumulative : 0 };
}

static void mark(struct balance *b, uint32_t node)
{
	b->pending[node / WORD_BITS] |= UINT64_C(1) << node % WORD_BITS;
}

void balance_add(struct balance *balance, uint32_t node, struct amount amount)
{
	int64_t value = (balance->use_peak ? amount.peak : amount.value) / balance->view.counter.period;
	uint32_t mapped = balance->view.mapped_nodes.items[node];

	if (mapped == NO_INDEX)
		return;
	add_share(&balance->sums[mapped], share_of(value, value, balance->in_mpi[node]),
		  balance->view.counter.combine);
	mark(balance, mapped);
}

/* Children come after their parent, so going backwards meets each node once all below it are added. */
void balance_sum(struct balance *balance)
{
	const struct node *nodes = balance->view.tree.nodes.items;

	for (uint32_t word = balance->view.tree.nodes.count / WORD_BITS + 1; word--;)
		while (balance->pending[word]) {
			uint32_t bit = WORD_BITS - 1 - (uint32_t)__builtin_clzll(balance->pending[word]);
			uint32_t node = word * WORD_BITS + bit;
			struct share own = balance->sums[node];

			balance->pending[word] ^= UINT64_C(1) << bit;
			balance->sums[node] = (struct share){ 0 };
			if (node) {
				add_share(&balance->sums[nodes[node].parent],
					  (struct share){ 0, own.cumulative, 0, own.mpi_cumulative },
					  balance->view.counter.combine);
				mark(balance, nodes[node].parent);
			}
			if (!balance->is_outermost[node])
				own.cumulative = own.mpi_cumulative = 0;
			credit(balance, nodes[node].key, own);
		}
}

void balance_load_summed(struct balance *balance, uint32_t member)
{
	int64_t period = balance->view.counter.period;

	balance_clear(balance);
	for (uint32_t i = balance->blocks.starts[member]; i < balance->blocks.starts[member + 1]; i++) {
		const struct rank_block *block =
			&balance->profile->rank_blocks.items[balance->blocks.order[i]];

		for (const struct rank_cost *cost = block->costs; cost < block->costs + block->count;
		     cost++) {
			uint32_t function = balance_function(balance, cost->frame);

			/* Only a damaged table can pass the limit. */
			if (cost->cumulative <=
			    PROFILE_MAX_TOTAL - balance->shares[function].cumulative * period)
				credit(balance, function,
				       share_of(cost->self / period, cost->cumulative / period,
						cost->in_mpi));
		}
	}
}

void balance_load(struct balance *balance, uint32_t member)
{
	const struct profile *profile = balance->profile;

	balance_load_summed(balance, member);
	for (uint32_t i = balance->places.starts[member]; i < balance->places.starts[member + 1]; i++) {
		uint32_t place = balance->places.order[i];

		balance_add(balance, profile->places.items[place].node,
			    profile->columns.items[balance->column].amounts.items[place]);
	}
	balance_sum(balance);
}
