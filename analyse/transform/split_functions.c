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

bool split_part_is_named(const struct frame *frame)
{
	return frame->name && strchr(frame->name, '.') && (frame_is_outlined(frame) || is_split_off(frame));
}

bool split_part_continues_caller(const struct profile *profile, const uint32_t *functions, uint32_t node)
{
	const struct frame *frame = frame_at(profile, node);
	uint32_t caller = profile->tree.nodes.items[node].parent;

	return same_function(profile, functions, node, caller) && split_part_is_named(frame) &&
	       (frame_is_outlined(frame) ||
		(is_split_off(frame) && frame->name != frame_at(profile, caller)->name));
}

bool *split_parts_mark_no_calls(const struct profile *profile, const uint32_t *functions, const char *counter)
{
	const struct node *nodes = profile->tree.nodes.items;
	const bool from_mcount = !strcmp(counter, COUNTER_CALLS);
	struct called_function {
		uint32_t caller, function; /* the key */
		bool is_whole;             /* the caller also enters it other than at a part */
	};
	TABLE(struct called_function) called = { 0 };

	if (!from_mcount && strcmp(counter, COUNTER_CALL_COUNT) != 0)
		return NULL;
	bool *is_no_call = allocate(profile->tree.nodes.count, sizeof(bool));
	/* The parts of a function call the hooks of -pg and -finst too. If the function jumps to its part,
	 * the part seems to be called from the same place as the function, and so is its sibling in the tree.
	 * The first pass finds the siblings. */
	for (int pass = 0; pass < 2; pass++)
		for (uint32_t node = 1; node < profile->tree.nodes.count; node++) {
			const struct frame *frame = frame_at(profile, node);
			const struct called_function key = { nodes[node].parent,
							     functions[frame - profile->frames.items],
							     false };
			bool *is_whole =
				&table_entry(&called, &key, offsetof(struct called_function, is_whole))
					 ->is_whole;

			if (!pass)
				*is_whole |= !is_split_off(frame);
			else
				is_no_call[node] = frame_is_outlined(frame) ||
						   (from_mcount && is_split_off(frame) &&
						    (*is_whole ||
						     split_part_continues_caller(profile, functions, node)));
		}
	table_free(&called);
	return is_no_call;
}
