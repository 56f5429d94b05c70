#include "analyse/model/notes.h"

#include <inttypes.h>
#include <string.h>

void notes_add_sentence(struct notes *notes, const char *interned)
{
	table_intern(&notes->sentences, &interned, sizeof(interned));
}

void notes_free(struct notes *notes)
{
	table_free(&notes->sentences);
}

/* A thousand processes that lost events for one cause make one note. */
static void note_losses(struct notes *notes, const struct profile *profile, const char *prefix)
{
	struct cause {
		const char *counter, *cause;
		int64_t count;
	};
	TABLE(struct cause) causes = { 0 };

	for (uint32_t i = 0; i < profile->losses.count; i++) {
		const struct loss *loss = &profile->losses.items[i];
		struct cause cause = { loss->counter, loss->cause, 0 };
		uint32_t index = table_intern(&causes, &cause, offsetof(struct cause, count));
		int64_t *sum = &causes.items[index].count;

		if (loss->count > 0 && __builtin_add_overflow(*sum, loss->count, sum))
			*sum = INT64_MAX;
	}
	for (uint32_t i = 0; i < causes.count; i++) {
		const struct cause *cause = &causes.items[i];

		notes_add(notes, "%s%" PRId64 " %s of %s %s lost and %s in no total: %s.", prefix,
			  cause->count, cause->count == 1 ? "event" : "events", cause->counter ?: "a counter",
			  cause->count == 1 ? "was" : "were", cause->count == 1 ? "is" : "are",
			  cause->cause ?: "cause unknown");
	}
	table_free(&causes);
}

static void note_counter(struct notes *notes, const struct profile *profile, const struct column *column,
			 const char *prefix)
{
	const struct counter *counter = &column->counter;

	if (counter->interval > 0)
		notes_add(notes, "%s%s is an estimate: the heap was sampled about once in %" PRId64 " bytes.",
			  prefix, counter->name, counter->interval);
	else if (counter->method == METHOD_SAMPLED &&
		 (counter->unit == UNIT_BYTES || counter->unit == UNIT_COUNT))
		notes_add(notes, "%s%s is an estimate from samples.", prefix, counter->name);
	if (counter->error > 0)
		notes_add(notes, "%sThe total of %s is within %" PRId64 " %s of the true one.", prefix,
			  counter->name, counter->error,
			  counter->unit == UNIT_COUNT ? "events" : unit_names[counter->unit]);
	if (column->periods_differ)
		notes_add(notes,
			  "%sThe inputs have different periods for %s, so one tick here is %" PRId64 " %s.",
			  prefix, counter->name, counter->period,
			  counter->unit == UNIT_COUNT ? "events" : unit_names[counter->unit]);
	if (column->dumps < profile->dumps)
		notes_add(notes, "%s%s is in only %u of the %u dumps.", prefix, counter->name, column->dumps,
			  profile->dumps);
	if (!strcmp(counter->name, "MEM_PEAK") && profile->heap_peaks.count > 1)
		notes_add(notes,
			  "%sMEM_PEAK adds up the peaks of %u processes, which need not have coincided.",
			  prefix, profile->heap_peaks.count);
}

/* Returns the percentage of the column's events whose stacks hold the marker. */
static double marked_percent(const struct profile *profile, const struct column *column, const char *marker)
{
	const struct frame *frames = profile->frames.items;
	const struct node *nodes = profile->tree.nodes.items;
	bool by_value = column->counter.combine == COMBINE_SUM, occurs = false;
	int64_t sum = 0, total = by_value ? column->total.value : column->total.count;

	marker = strings_intern(profile->strings, marker);
	for (uint32_t i = 0; i < profile->frames.count; i++)
		occurs |= frames[i].name == marker;
	if (!occurs || !total)
		return 0;

	bool *marked = allocate(profile->tree.nodes.count, sizeof(*marked));
	for (uint32_t node = 1; node < profile->tree.nodes.count; node++)
		marked[node] = marked[nodes[node].parent] || frames[nodes[node].key].name == marker;
	for (uint32_t place = 0; place < column->amounts.count; place++)
		if (marked[profile->places.items[place].node])
			sum += by_value ? column->amounts.items[place].value
					: column->amounts.items[place].count;
	free(marked);
	return 100 * (double)sum / (double)total;
}

/* Markers are rows of every report anyway. A note is for when they are large enough to mislead. */
static void note_markers(struct notes *notes, const struct profile *profile, const struct column *column,
			 const char *prefix)
{
	static const struct {
		const char *marker, *meaning;
	} markers[] = {
		{ "[broken stack]", "has unknown callers" },
		{ "[stack gap]", "lacks the middle of a very deep stack" },
		{ "[unsampled]", "was caught by no sample" },
	};

	for (size_t i = 0; i < LENGTH(markers); i++) {
		double percent = marked_percent(profile, column, markers[i].marker);

		if (percent >= 1)
			notes_add(notes, "%s%.1f%% of %s %s; see %s.", prefix, percent, column->counter.name,
				  markers[i].meaning, markers[i].marker);
	}
}

void notes_collect(struct notes *notes, const struct profile *profile, uint32_t column, bool every_counter,
		   const char *prefix)
{
	note_losses(notes, profile, prefix);
	for (uint32_t i = 0; i < profile->warnings.count; i++)
		notes_add(notes, "%s%s", prefix, profile->warnings.items[i].text);
	for (uint32_t i = 0; i < profile->columns.count; i++)
		if (every_counter || i == column)
			note_counter(notes, profile, &profile->columns.items[i], prefix);
	note_markers(notes, profile, &profile->columns.items[column], prefix);
}
