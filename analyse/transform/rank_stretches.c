#include "analyse/transform/rank_stretches.h"

#include "analyse/model/times.h"
#include "analyse/transform/mpi.h"
#include "analyse/transform/view_spec.h"

int stretch_builder_open(struct stretch_builder *builder, struct profile *profile, struct error *err)
{
	/* The allocators' frames are kept, so that the tree is the same whichever counter comes first. */
	struct view_spec spec = { profile, .counter = profile->columns.items[0].counter.name,
				  .options = { .no_filter = true, .maps_nodes = true },
				  .style = NAMES_MANGLED };

	*builder = (struct stretch_builder){ .profile = profile };
	if (!profile->summed_ranks.ranges.count)
		return 0;
	if (view_from_spec(&spec, &builder->view, err) < 0)
		return -1;
	dominant_init(&builder->dominant, &builder->view);
	builder->in_mpi = mpi_mark_nodes(profile);
	for (uint32_t i = 0; i < profile->columns.count; i++)
		builder->may_fall[i] = time_counter_may_fall(profile->columns.items[i].counter.name);
	return 0;
}

static int compare_parts(const void *left, const void *right, void *unused)
{
	const struct stretch_part *a = left, *b = right;

	(void)unused;
	return COMPARE(a->group, b->group) ?: COMPARE(a->node, b->node);
}

/* Orders two stacks by their frames, and so without regard to the order in which they were read. */
static int compare_stacks(const struct profile *profile, uint32_t left, uint32_t right)
{
	const struct node *nodes = profile->tree.nodes.items;
	int order = 0;

	for (; !order && left && right && left != right;
	     left = nodes[left].parent, right = nodes[right].parent) {
		const struct frame *a = &profile->frames.items[nodes[left].key];
		const struct frame *b = &profile->frames.items[nodes[right].key];

		order = COMPARE(a->offset, b->offset)
				?: record_compare(&profile->objects.items[a->object],
						  &profile->objects.items[b->object], object_fields)
				?: string_compare(a->recorded_name, b->recorded_name)
				?: string_compare(a->origin, b->origin) ?: COMPARE(a->is_guessed, b->is_guessed);
	}
	return order ?: COMPARE(left != 0, right != 0);
}

/* The dominant stack is one of functions. Of the stacks of frames that it stands for, this picks the
 * heaviest. The parts are sorted by node. */
static uint32_t dominant_node(struct stretch_builder *builder, const struct stretch_part *parts,
			      uint32_t count)
{
	const uint32_t *mapped = builder->view.mapped_nodes.items;
	uint32_t best = 0;
	int64_t most = 0;

	for (uint32_t i = 0; i < count; i++)
		dominant_add(&builder->dominant, mapped[parts[i].node], parts[i].value);
	uint32_t wanted = dominant_take(&builder->dominant);
	for (uint32_t i = 0; i < count;) {
		uint32_t node = parts[i].node;
		int64_t value = 0;

		for (; i < count && parts[i].node == node; i++)
			value += parts[i].value;
		if (mapped[node] == wanted &&
		    (COMPARE(most, value) ?: compare_stacks(builder->profile, node, best)) < 0) {
			best = node;
			most = value;
		}
	}
	return best;
}

static void end_process(struct stretch_builder *builder)
{
	const struct stretch_part *parts = builder->parts.items;

	array_sort(&builder->parts, compare_parts, NULL);
	for (uint32_t first = 0, end = 0; first < builder->parts.count; first = end) {
		struct rank_stretch stretch = builder->groups.items[parts[first].group];

		for (; end < builder->parts.count && parts[end].group == parts[first].group; end++) {
			stretch.value += parts[end].value;
			stretch.mpi_value += builder->in_mpi[parts[end].node] ? parts[end].value : 0;
		}
		stretch.node = dominant_node(builder, parts + first, end - first);
		packed_list_add(&builder->profile->rank_stretches, &stretch, sizeof(stretch));
	}
	table_free(&builder->groups);
	builder->groups = (typeof(builder->groups)){ 0 };
	builder->parts.count = 0;
}

void stretch_builder_add(struct stretch_builder *builder, const struct labels *labels,
			 const struct spilled_amount *part, int64_t time_ns)
{
	if (builder->may_fall[part->column] || part->amount.value <= 0 ||
	    builder->view.mapped_nodes.items[part->node] == NO_INDEX)
		return;
	if (builder->groups.count && builder->groups.items[0].process != labels->process)
		end_process(builder);
	if (!builder->groups.count)
		builder->axis = times_stretch_axis(builder->profile, labels->process);
	struct rank_stretch key = { labels->process, labels->state, part->column,
				    time_axis_bin(&builder->axis, time_ns), .thread = labels->thread == 1 };
	uint32_t group = table_intern(&builder->groups, &key, offsetof(struct rank_stretch, value));
	*array_push(&builder->parts) = (struct stretch_part){ group, part->node, part->amount.value };
}

void stretch_builder_close(struct stretch_builder *builder)
{
	end_process(builder);
	array_free(&builder->parts);
	free(builder->in_mpi);
	dominant_free(&builder->dominant);
	view_free(&builder->view);
}
