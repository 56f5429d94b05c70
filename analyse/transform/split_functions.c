#include "analyse/transform/split_functions.h"

#include <string.h>

static const struct frame *frame_at(const struct profile *profile, uint32_t node)
{
	return profile_outer_frame(profile, profile->tree.nodes.items[node].key);
}

static bool same_function(const struct profile *profile, const uint32_t *functions, uint32_t a, uint32_t b)
{
	return functions[frame_at(profile, a) - profile->frames.items] ==
	       functions[frame_at(profile, b) - profile->frames.items];
}

static bool is_split_off(const struct frame *frame)
{
	return frame->name && strstr(frame->name, ".part.");
}

bool split_part_continues_caller(const struct profile *profile, const uint32_t *functions, uint32_t node)
{
	const struct frame *frame = frame_at(profile, node);
	uint32_t caller = profile->tree.nodes.items[node].parent;

	return same_function(profile, functions, node, caller) &&
	       (frame_is_outlined(frame) ||
		(is_split_off(frame) && frame->name != frame_at(profile, caller)->name));
}

/* The parts of a function call the hooks of -pg and -finst too. If the function jumps to its part, the part
 * seems to be called from the same place as the function, and so is its sibling in the tree. */
bool split_part_is_no_call(const struct profile *profile, const uint32_t *functions, uint32_t node,
			   const char *counter)
{
	const struct node *nodes = profile->tree.nodes.items;
	bool from_mcount = !strcmp(counter, COUNTER_CALLS);

	if (!from_mcount && strcmp(counter, COUNTER_CALL_COUNT) != 0)
		return false;
	const struct frame *frame = frame_at(profile, node);
	if (!frame->name)
		return false;
	if (frame_is_outlined(frame))
		return true;
	if (!from_mcount || !is_split_off(frame))
		return false;
	for (uint32_t other = nodes[nodes[node].parent].first_child; other; other = nodes[other].next_sibling)
		if (same_function(profile, functions, other, node) && !is_split_off(frame_at(profile, other)))
			return true;
	return split_part_continues_caller(profile, functions, node);
}
