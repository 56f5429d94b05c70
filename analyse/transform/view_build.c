/* view_build.c - makes a view of one counter: a tree of functions, without the frames that are left out. */

#include "analyse/base/progress.h"
#include "analyse/model/noise.h"
#include "analyse/transform/split_functions.h"
#include "analyse/transform/view_spec.h"

struct side_builder {
	struct view *view;
	const struct profile *profile;
	const struct profile *other; /* the other side's, or NULL */
	const struct view_options *options;
	uint32_t *functions; /* by frame */
};

static bool is_left_out(const struct side_builder *builder, uint32_t function)
{
	return !builder->options->no_filter &&
	       view_folds_role(builder->view, builder->view->functions.items[function].role);
}

static uint32_t outermost(const struct profile *profile, uint32_t frame)
{
	return (uint32_t)(profile_outer_frame(profile, frame) - profile->frames.items);
}

/* What add_nodes() needs of a frame. It is far smaller than the frame, and so stays in the CPU's cache. */
struct frame_use {
	uint32_t outer, function;
	bool is_left_out, may_continue;
};

static struct frame_use *find_frame_uses(const struct side_builder *builder)
{
	const struct profile *profile = builder->profile;
	struct frame_use *uses = allocate(profile->frames.count, sizeof(*uses));

	for (uint32_t frame = 1; frame < profile->frames.count; frame++) {
		const uint32_t outer = outermost(profile, frame);

		uses[frame] = (struct frame_use){
			outer, builder->functions[builder->options->by_inlined ? frame : outer],
			is_left_out(builder, builder->functions[outer]),
			!builder->options->igprof && split_part_is_named(&profile->frames.items[outer])
		};
	}
	return uses;
}

/* Returns, for free(), the node of a tree of functions for each of the profile's. */
static uint32_t *add_nodes(const struct side_builder *builder, struct tree *tree)
{
	const struct profile *profile = builder->profile;
	const struct node *nodes = profile->tree.nodes.items;
	uint32_t *mapped = allocate(profile->tree.nodes.count, sizeof(*mapped));
	struct frame_use *uses = find_frame_uses(builder);
	ARRAY(uint32_t) chain = { 0 }; /* innermost first */

	for (uint32_t node = 1; node < profile->tree.nodes.count; node++) {
		const struct frame_use *use = &uses[nodes[node].key];
		uint32_t at = mapped[nodes[node].parent];

		progress_count(node, profile->tree.nodes.count);
		for (uint32_t frame = nodes[node].key; builder->options->inlines && frame != use->outer;
		     frame = profile->frames.items[frame].inline_parent)
			*array_push(&chain) = builder->functions[frame];
		if (!use->is_left_out &&
		    !(use->may_continue && split_part_continues_caller(profile, builder->functions, node)))
			at = tree_child(tree, at, use->function);
		while (chain.count)
			if (!is_left_out(builder, chain.items[--chain.count]) && !use->is_left_out)
				at = tree_child(tree, at, chain.items[chain.count]);
		mapped[node] = at;
	}
	array_free(&chain);
	free(uses);
	return mapped;
}

/* When a view has groups, the stacks are first made in a tree of their own. Each is then copied below every
 * group that has a value at it. This record maps a stack and a group to the node of that copy. */
struct group_node {
	uint32_t stack, group, node;
};

struct group_nodes {
	struct tree stacks;
	TABLE(struct group_node) copies;
	ARRAY(uint32_t) missing;
};

static uint32_t group_node(struct group_nodes *group_nodes, struct view *view, uint32_t group_function,
			   uint32_t stack)
{
	uint32_t node = 0;

	for (; stack && !node; stack = group_nodes->stacks.nodes.items[stack].parent) {
		struct group_node wanted = { stack, group_function, 0 };
		uint32_t index =
			table_intern(&group_nodes->copies, &wanted, offsetof(struct group_node, node));

		node = group_nodes->copies.items[index].node;
		if (!node)
			*array_push(&group_nodes->missing) = index;
	}
	node = node ?: tree_child(&view->tree, 0, group_function);
	while (group_nodes->missing.count) {
		struct group_node *copy =
			&group_nodes->copies.items[group_nodes->missing.items[--group_nodes->missing.count]];

		node = copy->node =
			tree_child(&view->tree, node, group_nodes->stacks.nodes.items[copy->stack].key);
	}
	return node;
}

/* Whether the node's amounts enter the view. A profiler's own cost does not, and neither
 * do the entries into a part that the compiler split off a function. */
static bool is_counted(const struct side_builder *builder, const bool *is_no_call, uint32_t node)
{
	const struct profile *profile = builder->profile;
	const struct node *nodes = profile->tree.nodes.items;
	uint32_t function = builder->functions[outermost(profile, nodes[node].key)];

	if (is_no_call && is_no_call[node])
		return false;
	return builder->options->no_filter || builder->view->functions.items[function].role != ROLE_PROFILER;
}

/* The summed tree does not say on which host a cost arose, but the root of each rank's flat profile does. */
static void add_rank_totals(const struct side_builder *builder, enum side side, const struct column *column)
{
	const struct profile *profile = builder->profile;
	struct view *view = builder->view;
	uint32_t *groups = keys_group_blocks(&builder->options->keys, view, profile);
	int64_t room = PROFILE_MAX_TOTAL; /* only the blocks of a damaged dump can use it up */

	for (uint32_t i = 0; i < profile->rank_blocks.count; i++) {
		const struct rank_block *block = &profile->rank_blocks.items[i];

		for (struct rank_walk walk = { 0 };
		     &profile->columns.items[block->column] == column && rank_block_step(block, &walk);) {
			const int64_t total = walk.cost.cumulative;

			if (walk.cost.frame || walk.cost.part == COST_IDLE || llabs(total) > room)
				continue;
			room -= view->counter.combine == COMBINE_SUM ? llabs(total) : 0;
			view_add(view, side, groups[i] ? tree_child(&view->tree, 0, groups[i]) : 0,
				 (struct cost){ total / view->counter.period, 0 });
		}
	}
	free(groups);
}

static void add_side(const struct side_builder *builder, enum side side)
{
	const struct profile *profile = builder->profile;
	struct view *view = builder->view;
	const struct column *column = profile_find_column(profile, view->counter.name);
	struct group_nodes group_nodes = { 0 };

	tree_init(&group_nodes.stacks);
	uint32_t *mapped = add_nodes(builder, view->has_groups ? &group_nodes.stacks : &view->tree);
	uint32_t *groups = view->has_groups ? keys_group_functions(&builder->options->keys, view, profile,
								   builder->other)
					    : NULL;
	bool *is_no_call = builder->options->igprof ? NULL
						    : split_parts_mark_no_calls(profile, builder->functions,
										view->counter.name);
	view->sample_weights[side] = noise_sample_weight(
		&column->counter, view->counter.period,
		(struct cost){ column->total.value / view->counter.period, column->total.count });
	if (profile->scale > 0)
		view->sample_weights[side] *= profile->scale;
	const bool uses_totals = view_needs_rank_totals(profile, &builder->options->keys);
	if (uses_totals)
		add_rank_totals(builder, side, column);
	for (uint32_t place = 0; place < column->amounts.count; place++) {
		const struct amount *amount = &column->amounts.items[place];
		uint32_t node = profile->places.items[place].node;
		int64_t value = builder->options->use_peak ? amount->peak : amount->value;

		if (uses_totals &&
		    profile->labels.items[profile->places.items[place].labels].process == ABSENT)
			continue;
		if (is_counted(builder, is_no_call, node))
			view_add(view, side,
				 groups ? group_node(&group_nodes, view,
						     groups[profile->places.items[place].labels],
						     mapped[node])
					: mapped[node],
				 (struct cost){ value / view->counter.period, amount->count });
	}
	for (uint32_t node = 0; builder->options->maps_nodes && node < profile->tree.nodes.count; node++)
		*array_push(&view->mapped_nodes) =
			is_counted(builder, is_no_call, node) ? mapped[node] : NO_INDEX;
	tree_free(&group_nodes.stacks);
	table_free(&group_nodes.copies);
	array_free(&group_nodes.missing);
	free(is_no_call);
	free(groups);
	free(mapped);
}

static bool is_growth(const struct profile *profile, const struct view *view)
{
	return profile && profile_is_ranged(profile) && time_counter_may_fall(view->counter.name);
}

static void lift_falls(struct view *view)
{
	for (uint32_t node = 0; node < view->tree.nodes.count; node++) {
		struct cost lift = { 0 };

		for (enum side side = 0; side < SIDES; side++) {
			struct cost own = view_self(view, side, node);

			if (own.value < 0)
				cost_add(&lift, (struct cost){ -own.value, -own.calls }, COMBINE_SUM);
		}
		for (enum side side = 0; side < SIDES; side++)
			view_add(view, side, node, lift);
		cost_add(&view->lift, lift, COMBINE_SUM);
	}
	view->is_growth_alone = !view->has_baseline;
	if (view->is_growth_alone)
		view->sample_weights[SIDE_BASELINE] = view->sample_weights[SIDE_RUN];
	view->has_baseline = true;
}

void view_build(struct view *view, const struct profile *run, const struct profile *baseline,
		const char *counter, const struct view_options *options)
{
	struct side_builder now = { view, run, baseline ?: options->peer, options, NULL },
			    before = { view, baseline, run, options, NULL };

	view_init(view, run->strings, &profile_find_column(run, counter)->counter);
	view->has_groups = keys_need_labels(&options->keys);
	/* A function gets the file of its first frame, and igprof reads the baseline's frames first. */
	if (baseline && options->igprof)
		before.functions = functions_of_frames(view, baseline, run, options);
	now.functions = functions_of_frames(view, run, now.other, options);
	if (baseline) {
		if (!before.functions)
			before.functions = functions_of_frames(view, baseline, run, options);
		view->has_baseline = true;
		view->counter.period =
			common_period(view->counter.period,
				      profile_find_column(baseline, view->counter.name)->counter.period);
		add_side(&before, SIDE_BASELINE);
		free(before.functions);
	}
	add_side(&now, SIDE_RUN);
	if (is_growth(run, view) || is_growth(baseline, view))
		lift_falls(view);
	view->frame_functions = now.functions;
}
