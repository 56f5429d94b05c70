#include "analyse/model/level_sum.h"

#include <math.h>

#include "analyse/model/checkpoint_age.h"

/* The sums are in floating point, since the numbers of a database may be of any size. */
uint32_t level_bin(const struct time_axis *axis, const struct process *process, int64_t offset_ns,
		   int64_t time_ns)
{
	if (process->duration_ns >= 0 && time_ns >= process->duration_ns && !process_is_checkpoint(process))
		time_ns = process->duration_ns - 1;
	const double since_ns =
		fmin((double)offset_ns + (double)time_ns, (double)(axis->end_ns - axis->origin_ns));
	return time_axis_bin(axis, axis->origin_ns + (int64_t)fmax(0, since_ns));
}

/* Keeps the process at its latest size up to and including this bin. */
static void hold_until(struct level_sum *sum, uint32_t bin)
{
	sum->highest = fmax(sum->highest, sum->latest);
	for (; sum->bin < bin; sum->bin++) {
		sum->levels[sum->bin] += sum->highest;
		sum->highest = sum->latest;
	}
}

void level_sum_finish(struct level_sum *sum)
{
	if (!sum->process)
		return;
	hold_until(sum, sum->last_bin);
	sum->levels[sum->bin] += sum->highest;
	sum->process = NULL;
}

static void enter(struct level_sum *sum, const struct process *process, uint32_t bin, uint32_t last_bin)
{
	level_sum_finish(sum);
	*sum = (struct level_sum){ sum->axis, sum->levels, sum->processes + 1, process, bin, last_bin, 0, 0 };
}

void level_sum_add_reading(struct level_sum *sum, const struct process *process, int64_t offset_ns,
			   int64_t time_ns, int64_t size)
{
	const uint32_t bin = level_bin(sum->axis, process, offset_ns, time_ns);

	if (process != sum->process)
		enter(sum, process, bin, level_bin(sum->axis, process, offset_ns, TIME_MAX_NS));
	hold_until(sum, bin);
	sum->latest = (double)size;
}

void level_sum_add_heap(struct level_sum *sum, const struct process *process, int64_t offset_ns,
			int64_t time_ns, int64_t heap)
{
	if (process != sum->process)
		enter(sum, process, level_bin(sum->axis, process, offset_ns, 0), 0);
	sum->latest = (double)heap;
	hold_until(sum, level_bin(sum->axis, process, offset_ns, time_ns));
}
