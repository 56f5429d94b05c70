#include "analyse/model/times.h"

#include "analyse/model/runs.h"

struct span {
	int64_t start_ns, end_ns;
};

static const struct span no_span = { TIME_MAX_NS, 0 };

static void widen(struct span *span, struct span part)
{
	span->start_ns = part.start_ns < span->start_ns ? part.start_ns : span->start_ns;
	span->end_ns = part.end_ns > span->end_ns ? part.end_ns : span->end_ns;
}

/* The reader has checked the times of each process that has an axis. */
static struct span span_of(const struct process *process)
{
	return (struct span){ process->start_ns, process->start_ns + (process->duration_ns ?: 1) };
}

bool times_are_recorded(const struct profile *profile)
{
	return !profile->input_without_axis && profile->processes.count &&
	       profile->process_axes.count == profile->processes.count;
}

/* Whether the ranks of which there is only a sum come from several runs. */
static bool sums_several_runs(const struct profile *profile, const struct runs *runs, uint32_t *summed_run)
{
	for (uint32_t i = 0; i < profile->processes.count; i++) {
		if (!rank_set_has(&profile->summed_ranks, profile->processes.items[i].mpi_rank))
			continue;
		if (*summed_run != NO_INDEX && *summed_run != runs->of_process[i])
			return true;
		*summed_run = runs->of_process[i];
	}
	return false;
}

static void fit_axis(struct profile *profile, const struct span *spans, uint32_t count, int64_t origin_ns)
{
	struct rank_set ranks = profile_ranks(profile);
	int64_t width_ns = profile->summed_width_ns, duration_ns = 0;

	for (uint32_t i = 0; i < profile->process_axes.count; i++)
		width_ns = combined(COMBINE_MAX, width_ns, profile->process_axes.items[i].width_ns);
	for (uint32_t i = 0; i < count; i++)
		duration_ns = combined(COMBINE_MAX, duration_ns, spans[i].end_ns - spans[i].start_ns);
	duration_ns = duration_ns < TIME_MAX_NS - origin_ns ? duration_ns : TIME_MAX_NS - origin_ns;
	profile->axis = time_axis_fit(origin_ns, origin_ns + duration_ns, width_ns,
				      rank_set_size(&ranks) > RANKS_WITH_TREES ? TIME_MOST_SUMMED_BINS
									       : TIME_MOST_BINS);
	rank_set_free(&ranks);
}

const char *times_find_axis(struct profile *profile)
{
	struct span job = no_span;
	struct runs runs;
	uint32_t summed_run = NO_INDEX;

	if (!times_are_recorded(profile))
		return strings_format(
			profile->strings,
			"%s has no time axis; only the dumps of ipp have one, from after version "
			"0.1.0 and without --igprof, and a forked child under -pk has none",
			profile->input_without_axis ?: "an input");
	runs_find(&runs, profile);
	if (sums_several_runs(profile, &runs, &summed_run)) {
		runs_free(&runs);
		return "a merged dump has summed the ranks of several runs, whose times cannot be lined up; "
		       "use "
		       "the original dumps, or merge each run by itself";
	}
	struct span *spans = allocate(runs.list.count, sizeof(*spans));
	for (uint32_t i = 0; i < runs.list.count; i++)
		spans[i] = no_span;
	for (uint32_t i = 0; i < profile->processes.count; i++)
		widen(&spans[runs.of_process[i]], span_of(&profile->processes.items[i]));
	if (runs.list.count == 1 && profile->unread_end_ns)
		widen(spans, (struct span){ profile->unread_start_ns, profile->unread_end_ns });
	for (uint32_t i = 0; i < runs.list.count; i++)
		widen(&job, spans[i]);
	/* A sum has no process by which it could be moved, so the other runs are moved to it. */
	fit_axis(profile, spans, runs.list.count,
		 summed_run == NO_INDEX ? job.start_ns : spans[summed_run].start_ns);
	for (uint32_t i = 0; i < profile->processes.count; i++)
		*array_push(&profile->start_offsets) =
			profile->processes.items[i].start_ns - spans[runs.of_process[i]].start_ns;
	free(spans);
	runs_free(&runs);
	return NULL;
}

struct time_axis times_summed_axis(const struct profile *profile)
{
	struct span span = no_span;
	int64_t width_ns = profile->summed_width_ns;

	for (uint32_t i = 0; i < profile->processes.count; i++)
		if (profile->processes.items[i].mpi_rank != ABSENT) {
			widen(&span, span_of(&profile->processes.items[i]));
			width_ns = combined(COMBINE_MAX, width_ns, profile->process_axes.items[i].width_ns);
		}
	return time_axis_fit(span.end_ns ? span.start_ns : 0, span.end_ns, width_ns, TIME_MOST_SUMMED_BINS);
}

struct time_axis times_stretch_axis(const struct profile *profile, int64_t process)
{
	struct span span = span_of(&profile->processes.items[process]);

	return time_axis_fit(span.start_ns, span.end_ns, profile->process_axes.items[process].width_ns,
			     TIME_MOST_SUMMED_BINS);
}

int64_t times_clamp(const struct profile *profile, int64_t process, int64_t time_ns)
{
	if (process == ABSENT)
		return time_ns;
	struct span span = span_of(&profile->processes.items[process]);
	return time_ns < span.start_ns ? span.start_ns : time_ns < span.end_ns ? time_ns : span.end_ns - 1;
}

/* A later run is moved by a whole number of bins, so that each of its bins stays in one piece. */
uint32_t times_bin(const struct profile *profile, int64_t process, int64_t time_ns)
{
	const struct time_axis *axis = &profile->axis;

	if (process == ABSENT)
		return time_axis_bin(axis, time_ns);
	int64_t lag_ns = profile->processes.items[process].start_ns - profile->start_offsets.items[process] -
			 axis->origin_ns;
	int64_t bins = (lag_ns + (lag_ns < 0 ? -axis->width_ns : axis->width_ns) / 2) / axis->width_ns;
	int64_t moved_ns;
	if (__builtin_sub_overflow(times_clamp(profile, process, time_ns), bins * axis->width_ns, &moved_ns))
		moved_ns = INT64_MAX;
	return time_axis_bin(axis, moved_ns);
}

int64_t times_since_origin(const struct profile *profile, int64_t process, int64_t time_ns)
{
	return (time_ns < TIME_MAX_NS ? time_ns : TIME_MAX_NS) +
	       (process == ABSENT ? 0 : profile->start_offsets.items[process]);
}

static const struct profile *loaded_profile(const struct profile *profile)
{
	while (profile->whole)
		profile = profile->whole;
	return profile;
}

/* Follows a place of the loaded profile through the parts that lead to this one. Returns NO_INDEX if one of
 * them has left it out. */
static uint32_t follow_place(const struct profile *profile, uint32_t place)
{
	enum { MOST_PARTS = 8 };
	const struct profile *parts[MOST_PARTS];
	uint32_t count = 0;

	for (; profile->whole && count < MOST_PARTS; profile = profile->whole)
		parts[count++] = profile;
	while (count--)
		place = place < parts[count]->moved_places.count ? parts[count]->moved_places.items[place] - 1
								 : NO_INDEX;
	return place;
}

/* A stable counting sort, by bin or by place. The latter goes by `order` if that is not NULL. */
static void sort_by(struct timed_list *list, bool by_bin, const uint32_t *order, uint32_t keys)
{
	uint32_t *starts = allocate((size_t)keys + 1, sizeof(*starts));
	struct timed_amount *sorted = allocate(list->count, sizeof(*sorted));

	for (int pass = 0; pass < 2; pass++) {
		for (const struct timed_amount *item = list->items; item < list->items + list->count;
		     item++) {
			uint32_t key = by_bin ? item->bin : order ? order[item->place] : item->place;

			if (pass)
				sorted[starts[key]++] = *item;
			else
				starts[key + 1]++;
		}
		for (uint32_t key = 0; !pass && key < keys; key++)
			starts[key + 1] += starts[key];
	}
	free(starts);
	free(list->items);
	*list = (struct timed_list){ sorted, list->count, list->count };
}

struct timed_list times_list(const struct profile *profile, uint32_t column, const uint32_t *place_order)
{
	const struct column *loaded = &loaded_profile(profile)->columns.items[column];
	struct timed_list list = { allocate(loaded->times.count, sizeof(*list.items)), 0,
				   loaded->times.count };
	uint32_t kept = 0;

	for (uint32_t i = 0; i < loaded->times.count; i++) {
		struct timed_amount item = loaded->times.items[i];

		item.place = follow_place(profile, item.place);
		if (item.place != NO_INDEX)
			list.items[list.count++] = item;
	}
	if (place_order)
		sort_by(&list, false, place_order, profile->places.count);
	sort_by(&list, true, NULL, TIME_MOST_BINS);
	if (!place_order)
		sort_by(&list, false, NULL, profile->places.count);
	for (uint32_t i = 0; i < list.count;) {
		struct timed_amount sum = list.items[i++];

		for (; i < list.count && list.items[i].place == sum.place && list.items[i].bin == sum.bin;
		     i++) {
			sum.count += list.items[i].count;
			sum.value += list.items[i].value;
		}
		if (sum.count || sum.value)
			list.items[kept++] = sum;
	}
	list.count = kept;
	return list;
}

uint32_t times_stretch_node(const struct profile *profile, const struct rank_stretch *stretch)
{
	const struct profile *loaded = loaded_profile(profile);
	uint32_t first =
		stretch->node < loaded->first_places.count ? loaded->first_places.items[stretch->node] : 0;
	uint32_t place = first ? follow_place(profile, first - 1) : NO_INDEX;

	return place == NO_INDEX ? 0 : profile->places.items[place].node;
}
