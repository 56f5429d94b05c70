#include "analyse/overview/bodies.h"

static uint32_t function_of(struct bodies *bodies, const struct profile *profile, uint32_t frame)
{
	const struct frame *own = &profile->frames.items[frame];
	const struct body body = { own->object, own->offset - own->symoff, frame };

	return table_intern(&bodies->functions, &body, offsetof(struct body, frame));
}

/* A filter drops the stacks that have no values, but keeps their frames. */
static void read_list(struct bodies *bodies, const struct profile *whole)
{
	while (whole->whole)
		whole = whole->whole;

	const struct node *nodes = whole->tree.nodes.items;
	const uint32_t marker = profile_constructs_node(whole);

	for (uint32_t node = marker ? nodes[marker].first_child : 0; node; node = nodes[node].next_sibling)
		function_of(bodies, whole, nodes[node].key);
	bodies->count = bodies->functions.count;
}

void bodies_find(struct bodies *bodies, const struct profile *profile)
{
	const struct node *nodes = profile->tree.nodes.items;

	*bodies = (struct bodies){ .of_frames = allocate(profile->frames.count, sizeof(uint32_t)),
				   .innermost = allocate(profile->tree.nodes.count, sizeof(uint32_t)) };
	read_list(bodies, profile);
	for (uint32_t frame = 1; bodies->count && frame < profile->frames.count; frame++) {
		const uint32_t function = function_of(bodies, profile, frame);

		bodies->of_frames[frame] = function < bodies->count ? function + 1 : 0;
	}
	for (uint32_t node = 1; bodies->count && node < profile->tree.nodes.count; node++)
		bodies->innermost[node] =
			bodies->of_frames[nodes[node].key] ? node : bodies->innermost[nodes[node].parent];
}

void bodies_free(struct bodies *bodies)
{
	table_free(&bodies->functions);
	free(bodies->of_frames);
	free(bodies->innermost);
}
