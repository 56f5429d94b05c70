#include "analyse/transform/place_times.h"

#include <string.h>

#include "analyse/base/progress.h"
#include "analyse/model/times.h"
#include "analyse/transform/rank_stretches.h"

enum { BINS_IN_GROUP = 8 };

/* Finds a place's items in a column's times. The parts of a place come in the order of their bins, so one
 * look-up serves several, where one for each would mostly miss the CPU's caches. */
struct bin_group {
	uint32_t place;
	uint16_t column, number;
	uint32_t items[BINS_IN_GROUP]; /* each an index plus one, or 0 */
};

struct placer {
	struct profile *profile;
	const struct time_placing *placing;
	struct rank_spill *ranks;
	struct time_axis summed_axis;
	struct stretch_builder stretches;
	struct amount sizes[PROFILE_MAX_COUNTERS]; /* the sums of the sizes of the parts so far */
	TABLE(struct bin_group) groups;
	uint32_t last_group;
	struct error *err;
};

/* Acts on those parts of one segment that are in the range. */
typedef int segment_action(struct placer *placer, const struct spill_segment *segment,
			   const struct spilled_amount *parts, uint32_t count);

static int64_t time_of(const struct spill_segment *segment, const struct spilled_amount *part)
{
	return segment->axis.start_ns + part->bin * segment->axis.width_ns;
}

static bool is_wanted(const struct placer *placer, const struct spill_segment *segment,
		      const struct spilled_amount *part)
{
	const struct profile *profile = placer->profile;
	const struct column *column = &profile->columns.items[part->column];

	if (!placer->placing->has_range)
		return column->timed_dumps == column->dumps;
	uint32_t bin = times_bin(profile, segment->labels.process, time_of(segment, part));
	return bin >= profile->bins.first && bin < profile->bins.end;
}

static int for_each_segment(struct placer *placer, segment_action *act)
{
	const struct time_placing *placing = placer->placing;

	progress_step("adding", "the times");
	for (struct rank_spill *spill = placing->spills; spill < placing->spills + placing->count; spill++)
		for (uint32_t i = 0; i < spill->segments.count; i++) {
			const struct spill_segment *segment = &spill->segments.items[i];
			uint32_t kept = 0;

			progress_update(i, spill->segments.count);
			if (rank_spill_read(spill, i, placer->err) < 0)
				return -1;
			for (uint32_t k = 0; k < spill->items.count; k++)
				if (is_wanted(placer, segment, &spill->items.items[k]))
					spill->items.items[kept++] = spill->items.items[k];
			if (kept && act(placer, segment, spill->items.items, kept) < 0)
				return -1;
		}
	return 0;
}

static bool is_of_rank(const struct profile *profile, const struct spill_segment *segment)
{
	return segment->labels.process != ABSENT &&
	       profile->processes.items[segment->labels.process].mpi_rank != ABSENT;
}

static uint32_t place_of(struct profile *profile, const struct spilled_amount *part, uint32_t labels)
{
	return profile_place(
		profile, (struct place){ part->node, profile_labels_with_path(profile, labels, part->path) });
}

static int add_amounts(struct placer *placer, const struct spill_segment *segment,
		       const struct spilled_amount *parts, uint32_t count)
{
	struct profile *profile = placer->profile;
	bool is_spilled = placer->placing->sums_ranks && is_of_rank(profile, segment);
	uint32_t labels =
		is_spilled || placer->placing->drop_labels ? 0 : profile_labels(profile, &segment->labels);
	int rc = 0;

	if (is_spilled)
		rank_spill_label(placer->ranks, &segment->labels, NULL);
	for (uint32_t i = 0; rc == 0 && i < count; i++) {
		struct spilled_amount item = parts[i];

		item.bin = NO_INDEX;
		/* Nothing tells how high a stack's holdings went within the range. */
		if (time_counter_may_fall(profile->columns.items[item.column].counter.name))
			item.amount.peak = 0;
		rc = is_spilled ? rank_spill_add(placer->ranks, &item, placer->err)
				: profile_add(profile, item.column, place_of(profile, &item, labels),
					      item.amount, placer->err);
	}
	return rc;
}

int place_times_as_amounts(struct profile *profile, const struct time_placing *placing,
			   struct rank_spill *ranks, struct error *err)
{
	return for_each_segment(&(struct placer){ profile, placing, ranks, .err = err }, add_amounts);
}

/* Keeps the sum of the sizes below the limit, so that no sum of some of the parts can overflow. */
static bool add_size(int64_t *sum, int64_t part)
{
	if (part > PROFILE_MAX_TOTAL - *sum || part < *sum - PROFILE_MAX_TOTAL)
		return false;
	*sum += llabs(part);
	return true;
}

/* Returns the item of the column's times that has this key, which is added if there is none. */
static struct timed_amount *find_shared(struct placer *placer, uint32_t column, struct timed_amount key)
{
	const struct bin_group wanted = {
		key.place, (uint16_t)column, (uint16_t)(key.bin / BINS_IN_GROUP), { 0 }
	};
	const size_t key_size = offsetof(struct bin_group, items);
	struct column *owner = &placer->profile->columns.items[column];

	if (!placer->groups.count ||
	    memcmp(&placer->groups.items[placer->last_group], &wanted, key_size) != 0)
		placer->last_group = table_intern(&placer->groups, &wanted, key_size);
	uint32_t *item = &placer->groups.items[placer->last_group].items[key.bin % BINS_IN_GROUP];
	if (!*item) {
		*array_push(&owner->times) = key;
		*item = owner->times.count;
	}
	return &owner->times.items[*item - 1];
}

/* Likewise, for a place of one process. Its parts with one key nearly always come in a row, and times_list()
 * joins those that do not. */
static struct timed_amount *find_own(struct column *column, struct timed_amount key)
{
	const struct timed_amount *last =
		column->times.count ? &column->times.items[column->times.count - 1] : NULL;

	if (!last || last->place != key.place || last->bin != key.bin)
		*array_push(&column->times) = key;
	return &column->times.items[column->times.count - 1];
}

static int add_times(struct placer *placer, const struct spill_segment *segment,
		     const struct spilled_amount *parts, uint32_t count)
{
	struct profile *profile = placer->profile;
	const int64_t process = segment->labels.process;
	const bool is_summed = placer->placing->sums_ranks && profile->summed_ranks.ranges.count &&
			       is_of_rank(profile, segment);
	struct labels labels = segment->labels;

	if (is_summed)
		labels.process = labels.tid = ABSENT;
	uint32_t index = placer->placing->drop_labels ? 0 : profile_labels(profile, &labels);
	const bool is_shared = profile->processes.count > 1 && profile->labels.items[index].process == ABSENT;
	for (const struct spilled_amount *part = parts; part < parts + count; part++) {
		struct column *column = &profile->columns.items[part->column];
		struct timed_amount key = { .place = place_of(profile, part, index), .bin = part->bin };
		int64_t time_ns = times_clamp(profile, process, time_of(segment, part));

		if (!add_size(&placer->sizes[part->column].count, part->amount.count) ||
		    !add_size(&placer->sizes[part->column].value, part->amount.value))
			return error_set(placer->err, "the changes of %s over time are too large",
					 column->counter.name);
		if (placer->placing->use == TIMES_ON_AXIS)
			key.bin = times_bin(profile, process, time_ns);
		else if (labels.process == ABSENT)
			key.bin = time_axis_bin(&placer->summed_axis, time_ns);
		struct timed_amount *sum =
			is_shared ? find_shared(placer, part->column, key) : find_own(column, key);
		sum->count += part->amount.count;
		sum->value += part->amount.value;
		if (is_summed)
			stretch_builder_add(&placer->stretches, &segment->labels, part, time_ns);
	}
	return 0;
}

int place_times(struct profile *profile, const struct time_placing *placing, struct error *err)
{
	struct placer placer = { profile, placing, .summed_axis = times_summed_axis(profile), .err = err };
	int rc =
		stretch_builder_open(&placer.stretches, profile, err) ?: for_each_segment(&placer, add_times);

	stretch_builder_close(&placer.stretches);
	table_free(&placer.groups);
	return rc;
}
