#include "analyse/model/overhead.h"

bool frame_is_overhead(const struct frame *frame)
{
	return frame->kind == FRAME_MARKER && !string_compare(frame->name, MARKER_OVERHEAD);
}

bool place_is_overhead(const struct profile *profile, uint32_t place)
{
	return frame_is_overhead(
		&profile->frames.items[profile->tree.nodes.items[profile->places.items[place].node].key]);
}

struct split_total overhead_split(const struct profile *profile, const struct column *column,
				  bool keeps_overhead)
{
	struct split_total total = { 0 };

	if (keeps_overhead)
		return (struct split_total){ .program = column->total };
	for (uint32_t place = 0; place < column->amounts.count; place++)
		if (!amount_is_zero(column->amounts.items[place]))
			amount_add(place_is_overhead(profile, place) ? &total.overhead : &total.program,
				   column->amounts.items[place], column->counter.combine);
	return total;
}
